"""Opening the table in a browser."""

import os
import sys
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from boline.cli.call import FILE_COMMANDS, Call, FileCommand
from boline.cli.current import campaign_path, make_current, named_path, remembered_path
from boline.cli.output import show, show_qr_code
from boline.cli.streams.console import remark
from boline.engine.campaign import Campaign
from boline.engine.reply import Reply
from boline.errors import Misuse, Refusal
from boline.plugin.commands import about
from boline.plugin.fields import build
from boline.plugin.system import command_in
from boline.storage.copies import WAY_BACK, Copies
from boline.text import printable

if TYPE_CHECKING:
    from boline.web.server.site import Site

DEFAULT_PORT = 1632
THREAD_TURN = 0.0002
"""Seconds. A page waits this long for a busy thread after each query, and Python's usual 0.005 adds up."""


class Serve(FileCommand, frozen=True):
    """Run the table in a browser: the referee's screen, and a page for each player."""

    usage = "serve"
    example = "serve --lan --open"

    port: Annotated[int, about("The port; 0 takes any that is free.", 0, 65_535)] = DEFAULT_PORT
    lan: Annotated[bool, about("Let phones on this network in, and show a QR code for each player.")] = False
    address: Annotated[str, about("With --lan, which of this machine's addresses the links use.")] = ""
    open: Annotated[bool, about("Open the referee's screen in a browser.")] = False

    def run(self, call: Call) -> None:
        from boline.web.app import Server
        from boline.web.server.listening import listen
        from boline.web.server.site import Site

        sys.setswitchinterval(THREAD_TURN)
        path, address = named_path(call.path) or remembered_path(), self._address()
        with listen(self.port, lan=self.lan) as listener:
            origin = f"http://{address}:{listener.getsockname()[1]}"
            campaign = Campaign(path) if os.path.lexists(path) else None
            site = Site(campaign, origin, lan=self.lan, founder=partial(_found, call))
            with closing(site), suppress(KeyboardInterrupt):
                invitation = _invitation(site, path)
                Server(site, lambda: self._announce(invitation, call)).run([listener])

    def _address(self) -> str:
        from boline.web.server.listening import LOOPBACK, lan_addresses

        if not self.lan:
            if self.address:
                raise Misuse("--address goes with --lan.")
            return LOOPBACK
        addresses = lan_addresses()
        if not addresses:
            raise Refusal("This machine is on no network, so no phone can reach it; join one, or leave out --lan.")
        if self.address and self.address not in addresses:
            raise Refusal(f"{self.address} is not an address of this machine, which has {', '.join(addresses)}.")
        return self.address or addresses[0]

    def _announce(self, invitation: Reply, call: Call) -> None:
        if self.lan and not call.json:
            _show_with_codes(invitation)
        else:
            show(invitation, as_json=call.json)
        if self.open:
            import threading
            import webbrowser

            # Opening some browsers does not return until they close.
            threading.Thread(target=webbrowser.open, args=[invitation.result["referee"]], daemon=True).start()


def _found(call: Call, way: str, fields: dict[str, Any]) -> Campaign:
    """Make a campaign for the start page, just as the terminal would, and make it the current one."""
    from boline.cli.files import import_campaign
    from boline.web.pages.referee.files import Upload

    # A page sends a file's contents, and may never name a path on this machine.
    command = build(Upload if way == Upload.command() else command_in(FILE_COMMANDS[way], way), fields)
    assert isinstance(command, Upload | FileCommand)
    reply = import_campaign(command.file, call) if isinstance(command, Upload) else command.run(call)
    assert isinstance(reply, Reply)
    path = reply.result.get("path") or campaign_path(call.path)
    remark(printable(make_current(path)))
    return Campaign(path)


def _invitation(site: "Site", path: str) -> Reply:
    from boline.dice.source import REFEREE

    referee, players, projector = site.link(REFEREE), site.player_links(), site.projector_link()
    lines = [f"{name}: {link}" for name, link in players.items()]
    if site.founded:
        lines += [f"Projector: {projector}", "", f"The referee's screen: {referee}"]
    else:
        lines.append(f"There is no campaign {f'at {path}' if path else 'yet'}. Start one here: {referee}")
        if path and Copies(path).under_this_name():
            lines.append(f"Or stop the table: {WAY_BACK}.")
    if site.lan:
        lines.append("A link is a key to its seat, and this network can read the traffic: use one that you trust.")
    else:
        lines.append("Only this machine can reach the table; --lan lets phones in.")
    lines.append("Ctrl-C stops it.")
    return Reply("\n".join(lines), {"referee": referee, "players": players, "projector": projector})


def _show_with_codes(invitation: Reply) -> None:
    """An invitation opens with a line for each player, and that player's code goes under it."""
    links = invitation.result["players"].values()
    *lines, rest = invitation.text.split("\n", len(links))
    for line, link in zip(lines, links, strict=True):
        show(Reply(line, {}), as_json=False)
        show_qr_code(link)
    show(Reply(rest, {}), as_json=False)

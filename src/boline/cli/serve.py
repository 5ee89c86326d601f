"""The `serve` command, and the campaigns on this machine that it offers the referee."""

import os
import sys
from contextlib import closing, suppress
from typing import Annotated, Any

from boline.cli.output import remark, show, show_qr_code
from boline.cli.perform import Call, FileCommand, campaign_path, current_path, earlier_paths, make_current, named_path
from boline.cli.script import build_demo
from boline.engine.campaign import Campaign
from boline.engine.reply import Reply
from boline.errors import Misuse
from boline.plugin.commands import about
from boline.storage.copies import WAY_BACK, Copies
from boline.text import printable
from boline.web.server.campaigns import Campaigns

DEFAULT_PORT = 1632
THREAD_TURN = 0.0002
"""The seconds that a page waits for a busy thread after each query. Python's usual 0.005 adds up."""


class LocalCampaigns(Campaigns):
    """The campaigns in the working folder or beside the named one, and every one that has been current."""

    def __init__(self, named: str) -> None:
        super().__init__(os.path.dirname(named), build_demo)
        self._named = named

    def other_paths(self) -> list[str]:
        return [*earlier_paths(), *super().other_paths()]

    def remember(self, path: str) -> None:
        remark(printable(make_current(path)))

    def new_path(self, title: str) -> str:
        # Once that file has been served, its place is kept for it even if it goes missing.
        awaited = self._named and not self.served and not os.path.lexists(self._named)
        return self._named if awaited else super().new_path(title)


class Serve(FileCommand, frozen=True):
    """Run the web app: the referee's screen, and a page for each player."""

    usage = "serve"
    example = "serve --lan --open"

    port: Annotated[int, about("The port; 0 takes any that is free.", 0, 65_535)] = DEFAULT_PORT
    lan: Annotated[bool, about("Let phones on this network in, and show a QR code for each player.")] = False
    address: Annotated[str, about("With --lan, which of this machine's addresses the links use.")] = ""
    public_url: Annotated[str, about("The https:// address at which a proxy or a tunnel offers the web app.")] = ""
    links: Annotated[bool, about("Only print the links, for a web app that is already running.")] = False
    open: Annotated[bool, about("Open the referee's screen in a browser.")] = False

    def run(self, call: Call) -> None:
        import signal

        from boline.web.server.site import Site
        from boline.web.serving import LOOPBACK, Server, lan_address, listen, public_address

        if self.public_url and self.lan:
            raise Misuse("Leave out --lan: with --public-url, phones on this network go through the proxy too.")
        public = self.public_url and public_address(self.public_url)
        if self.address and not self.lan:
            raise Misuse("--address goes with --lan.")
        address = lan_address(self.address) if self.lan else LOOPBACK
        if self.links:
            origin = public or f"http://{address}:{self.port}"
            with closing(Site(Campaign(campaign_path(call.path)), origin, lan=self.lan)) as site:
                links = site.links()
            self._announce(call, links, self._advice(links, ""))
            return
        # A service's output is kept in a log, which others may read.
        logged = bool(public) and not (call.json or sys.stdout.isatty())
        path = campaign_path(call.path) if logged else current_path(call.path)
        sys.setswitchinterval(THREAD_TURN)
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a service stops as tidily as with Ctrl-C
        with listen(self.port, lan=self.lan) as listener:
            port = listener.getsockname()[1]
            campaign = Campaign(path) if logged or os.path.lexists(path) else None
            origin = public or f"http://{address}:{port}"
            site = Site(campaign, origin, lan=self.lan, campaigns=LocalCampaigns(named_path(call.path)))
            with closing(site), suppress(KeyboardInterrupt):
                links = site.links()
                proxy = [f"The proxy should pass requests to http://{LOOPBACK}:{port}."] if public else []
                if logged:
                    links["players"], lines = {}, [f"Boline is at {origin}/; add --links to print its links.", *proxy]
                else:
                    lines = [*self._advice(links, path), *proxy, "Ctrl-C stops it."]
                Server(site, lambda: self._announce(call, links, lines)).run([listener])

    def _advice(self, links: dict[str, Any], path: str) -> list[str]:
        """The lines that follow the players' links."""
        if links["projector"]:
            lines = [f"Projector: {links['projector']}", "", f"The referee's screen: {links['referee']}"]
        else:
            lines = [f"There is no campaign {f'at {path}' if path else 'yet'}. Start one here: {links['referee']}"]
            if path and Copies(path).under_this_name():
                lines.append(f"Or stop the server: {WAY_BACK}.")
        if self.public_url:
            return [*lines, "A link lets anyone in from anywhere: send each to its owner alone."]
        if self.lan:
            return [*lines, "A link lets anyone in, and this network can read the traffic: use one that you trust."]
        return [*lines, "Only this machine can reach Boline; --lan lets phones in."]

    def _announce(self, call: Call, links: dict[str, Any], lines: list[str]) -> None:
        """Print each player's link, with a QR code if phones can reach it, and then these lines."""
        players = {f"{name}: {link}": link for name, link in links["players"].items()}
        if (self.lan or self.public_url) and not call.json:
            for line, link in players.items():
                show(Reply(line, {}), as_json=False)
                show_qr_code(link)
        else:
            lines = [*players, *lines]
        show(Reply("\n".join(lines), links), as_json=call.json)
        if self.open:
            import threading
            import webbrowser

            # Opening some browsers does not return until they close.
            threading.Thread(target=webbrowser.open, args=[links["referee"]], daemon=True).start()

"""The rules as Boline plays them."""

import os
from importlib import import_module
from typing import Annotated

from boline.engine.views.briefing import SwitchView, switches
from boline.errors import Refusal
from boline.plugin.commands import Answer, Query, about
from boline.plugin.system import System, registry_of
from boline.text import fold, suggestion
from boline.world.world import World


def rules_page(system: System) -> str:
    """A system's rules, as Markdown."""
    with open(os.path.join(import_module(system.package).__path__[0], "rules.md"), encoding="utf-8") as file:
        return file.read()


def _topics(world: World) -> dict[str, str]:
    """Each system's page, and each section of one."""
    topics = {}
    for name, system in registry_of(world).systems.items():
        topics[name] = page = rules_page(system)
        for part in page.split("\n## ")[1:]:
            heading = fold(part.partition("\n")[0])
            topics[heading] = f"{topics.get(heading, '')}\n## {part}".lstrip()
    return topics


def _switch_lines(switch: SwitchView) -> list[str]:
    usual = "" if switch.value == switch.default else f" (usually {switch.default})"
    return [f"{switch.name} = {switch.value}{usual}", f"  {switch.help}"]


class ShowRules(Query, frozen=True):
    """The switches in force, or the rules on one topic."""

    usage = "rules [TOPIC...]"
    example = "rules research"
    players = True

    topic: Annotated[str, about("A system, a switch, or a subject like research.")] = ""

    def answer(self, world: World) -> Answer:
        # `--help` loads every command, and should not pay for a Markdown parser.
        from boline.engine.queries.plain_text import plain_text

        topics, wanted = _topics(world), fold(self.topic)
        in_force = [each for each in switches(world) if wanted in ("", each.name, *each.name.split("."))]
        pages = [topics[wanted]] if wanted in topics else []
        if wanted and not pages and not in_force:
            pages = [text for name, text in topics.items() if wanted in name]
        if wanted and not pages and not in_force:
            pages = [
                text for name, text in topics.items() if name not in registry_of(world).systems and wanted in fold(text)
            ]
        if wanted and not pages and not in_force:
            hint = suggestion(self.topic, [*topics, *registry_of(world).switches]) or " `rules` lists the topics."
            raise Refusal(f'There are no rules on "{self.topic}".{hint}')
        lines = [
            *(f"{plain_text(page)}\n" for page in pages),
            *(line for switch in in_force for line in _switch_lines(switch)),
        ]
        if not wanted:
            lines += ["", f"Topics for `rules TOPIC`: {', '.join(topics)}."]
        return Answer("\n".join(lines).strip(), {"switches": {each.name: each.value for each in in_force}})

"""Exporting and importing house rules as a short TOML file, to share with other referees."""

from collections.abc import Iterator
from typing import Annotated, Any, TypedDict

from boline.engine.reply import Download, download
from boline.errors import Refusal
from boline.game.house_rules import change_rules
from boline.game.rulebook import Common
from boline.plugin.commands import Answer, Edit, Query, about
from boline.registry import REGISTRY, systems_in_play
from boline.text import count, fold, join, listed, printable, say
from boline.world import World

LARGEST = 2**20
MOST_RULES = 1_000
_HEADING = "# House rules for Boline: only what differs from the published ones. `boline import rules FILE` reads it.\n"


class ExportRules(Query, frozen=True):
    """Export the house rules that have been changed, as TOML that `import rules` reads back."""

    usage = "export rules"
    players = True

    def answer(self, world: World) -> Answer[Download]:
        from msgspec import toml

        changes, tables = world.settings.switches, dict[str, Any]()
        shown = [*systems_in_play(world), Common.prefix]
        for name, rule in REGISTRY.house_rules(changes).items():
            if changes.get(name, rule.default) != rule.default and (world.refereeing or rule.dotted[0] in shown):
                *path, key = rule.dotted
                table = tables
                for part in path:
                    table = table.setdefault(part, {})
                value = rule.parse(changes[name])
                table[key] = changes[name] if value is None else value
        text = f"{_HEADING}\n{toml.encode(tables).decode()}"
        return download(text, f"{world.settings.title} rules", "toml", secrets=False)


class RulesRead(TypedDict):
    read: int
    changed: dict[str, str]
    preview: bool


class ImportRules(Edit, frozen=True):
    """Import house rules from a TOML file. If any rule is wrong, nothing changes."""

    usage = "import rules FILE"
    example = "import rules harsh-rules.toml"

    file: Annotated[bytes, about("The file, or - for standard input.", largest=LARGEST)]
    filename: Annotated[str, about("What to call the file in the journal.")] = ""
    replace: Annotated[bool, about("Put every other rule back as it was published.")] = False
    preview: Annotated[bool, about("Say what would change, and change nothing.")] = False

    def play(self, world: World) -> RulesRead:
        typed, before = _read(self.file), world.settings.switches
        changed = change_rules(world, ({"all": "default"} if self.replace else {}) | typed)
        named = {REGISTRY.house_rule(name, before).name for name, value in typed.items() if fold(value) != "default"}
        lines = [f"{count(len(typed), 'rule')} read, and {len(changed):,} changed."]
        if kept := [name for name in world.settings.switches if name not in named]:
            verb = "stay" if kept[1:] else "stays"
            lines.append(say("Your own {} {}; --replace takes only the file's.", listed(kept), verb))
        if self.preview:
            lines.append("This is a preview, and nothing is kept.")
        world.tell_referee("import", join(" ", lines))
        return {"read": len(typed), "changed": changed, "preview": self.preview}


def _read(file: bytes) -> dict[str, str]:
    """Each rule in a TOML file by its dotted name, with its value as it would be typed."""
    from boline.exchange.reading.source import Source, toml_in

    how = 'Each line is like book = 3, with words and dice in plain quotes, like dice = "2d6".'
    try:
        typed = list(_flattened(toml_in(Source(file), "rules", how), ""))
    except RecursionError:
        raise Refusal(f"The rules' headings are nested too deeply. {how}") from None
    if len(typed) > MOST_RULES:
        raise Refusal(f"A file may hold {MOST_RULES:,} rules, and this has {len(typed):,}.")
    spelt = {fold(name): (name, value) for name, value in typed}
    if twice := [name for name, value in typed if spelt[fold(name)][1] != value]:
        raise Refusal(f"The file gives {twice[0]} two values; keep one.")
    return dict(typed)


def _flattened(table: dict[str, Any], heading: str) -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        name = printable(f"{heading}{key}")[:200]
        if isinstance(value, dict):
            yield from _flattened(value, f"{name}.")
        else:
            yield name, printable(str(value))[:200]

"""The commands that choose the magic systems, show their rules, and change the house rules."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Literal

from boline.dice.source import EVERYONE
from boline.errors import Refusal
from boline.game.characters.rules import usual_learning
from boline.game.tables import built_in_name, find_table
from boline.plugin.commands import Answer, Edit, Query, about
from boline.plugin.odds import columns
from boline.plugin.rulebook import HouseRule
from boline.registry import CORE, REGISTRY, Systems, default_system, require_in_play, systems_in_play
from boline.text import Term, fold, join, listed, message, say, suggestion, with_notes
from boline.world import Character, World
from boline.world.characters import BY_REFEREE
from boline.world.classes import class_table
from boline.world.money import as_number, parts_of
from boline.world.world import BASE_MAGIC

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

WIDEST_TABLE = 78


def house_rules(world: World) -> list[HouseRule]:
    """Every house rule of the systems in play, with the value that is in force."""
    return list(REGISTRY.house_rules(world.settings.switches, systems_in_play(world)).values())


class ShowSystems(Query, frozen=True):
    """List the magic systems in play, and the others that are installed."""

    usage = "systems"

    def answer(self, world: World) -> Answer[dict[Literal["in_play", "others"], list[str]]]:
        in_play = systems_in_play(world)
        REGISTRY.load_outside()
        others = {name: system for name, system in REGISTRY.systems.items() if name not in in_play}
        lines = []
        for heading, systems in (("In play", in_play), ("Also installed", others)):
            lines += [heading, *(f"  {name}: {system.title}" for name, system in systems.items())] if systems else []
        lines += [REGISTRY.why_missing(name) for name in {**in_play, **REGISTRY.faults} if name not in REGISTRY.systems]
        lines.append(say("`systems set` changes which are in play, and `rules` with a system's name explains it."))
        return Answer(join("\n", lines), {"in_play": list(in_play), "others": list(others)})


class SetSystems(Edit, frozen=True):
    """Choose the magic systems in play. A system that a caster uses stays in play as well."""

    usage = "systems set SYSTEMS..."
    example = "systems set vancian"
    phrase = "choose the magic systems {systems}"

    systems: Systems

    def play(self, world: World) -> dict[Literal["systems"], list[str]]:
        world.settings.systems = named = REGISTRY.system_names(self.systems)
        titles = "; ".join(REGISTRY.system(name).title for name in named)
        world.announce("systems", f"The magic systems are now: {titles}.")
        others = [each for each in world.records.all(Character) if not each.retired and set(each.systems) - set(named)]
        laymen = [each for each in others if not class_table(world, each.class_name).spell_list]
        for layman in laymen:
            layman.magic, layman.learning = default_system(world, layman), BY_REFEREE
        for layman in laymen:
            layman.learning = usual_learning(world, layman.magic)
        for name, system in systems_in_play(world).items():
            if name not in (*named, BASE_MAGIC):
                users = listed(each.name for each in others if name in each.systems)
                text = say("{} stays in play for {}; `character set` can change that.", system.title, users)
                world.tell_referee("systems", text)
        return {"systems": list(systems_in_play(world))}


class SetSwitch(Edit, frozen=True):
    """Change a house rule. Work that has begun keeps the old rules. `rules all` lists every rule."""

    usage = "set SWITCH VALUE..."
    example = "set common.rest-hours 8"
    phrase = "set the house rule {switch} to {value}"

    switch: Annotated[str, about("The rule.", pick="switch")]
    value: Annotated[str, about("Its new value. Give default to reset a rule, a group, or all.")]

    def play(self, world: World) -> dict[Literal["switch", "value"], str]:
        changed = change_rules(world, {self.switch: self._value(world)})
        if len(changed) > 1:
            return {"switch": self.switch, "value": "default"}
        if not changed:
            try:
                rule = REGISTRY.house_rule(self.switch, world.settings.switches)
            except Refusal:
                raise Refusal(f"No rule under {self.switch} has been changed, so all are as published.") from None
            changed = {rule.name: rule.value}
            world.tell_referee("switch", _named(rule) + f" is already {changed[rule.name] or 'out of the rules'}.")
        ((name, value),) = changed.items()
        if name in world.settings.switches and (system := name.partition(".")[0]) in REGISTRY.systems:
            require_in_play(world, system, name)
        return {"switch": name, "value": value}

    def _value(self, world: World) -> str:
        """The value as typed, except that a table must exist, and goes by its proper name."""
        if fold(self.value) in ("default", "none"):
            return self.value
        if REGISTRY.house_rule(self.switch, world.settings.switches).field.pick != "table":
            return self.value
        table = find_table(world, self.value)
        return table.name if table.id else built_in_name(self.value) or table.name


def change_rules(world: World, typed: Mapping[str, str]) -> dict[str, str]:
    """Tell everyone of each change, and give the new values. A row that has been taken away has an empty one."""
    old, coin = world.settings.switches, world.base.coin
    priced = {name: value for name, value in typed.items() if _names_a_coin(world, name, value)}
    world.follow(REGISTRY.changed(old, {name: value for name, value in typed.items() if name not in priced}))
    # Prices come second, so that they are counted in any new standard coin.
    prices = {name: str(as_number(world.money(value))) for name, value in priced.items()}
    world.follow(new := REGISTRY.changed(world.settings.switches, prices))
    changed, unknown = {}, REGISTRY.systems.keys() - systems_in_play(world, EVERYONE)
    for name, rule in REGISTRY.house_rules(old | new).items():
        if old.get(name, rule.default) != (value := new.get(name, rule.default)):
            tell = world.tell_referee if rule.dotted[0] in unknown else world.announce
            tell("switch", _named(rule) + (f" is now {value}." if value else " is taken away."))
            changed[name] = value
    if world.base.coin != coin:
        world.announce("switch", f"Purses and prices keep their numbers: what was 1 {coin} is now 1 {world.base.coin}.")
    return changed


def _named(rule: HouseRule) -> str:
    return message(Term(rule.name, f'The house rule "{rule.title}"'))


def _names_a_coin(world: World, name: str, value: str) -> bool:
    with suppress(Refusal):
        rule = REGISTRY.house_rule(name, world.settings.switches)
        return rule.field.money and any(coin for _, coin in parts_of(value))
    return False


def plain_text(markdown: str) -> str:
    """A rules page as a terminal shows it."""
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    page = SyntaxTreeNode(MarkdownIt("commonmark", {"html": False}).enable("table").parse(markdown))
    return "\n\n".join("\n".join(_lines(block)) for block in page.children)


def _lines(block: "SyntaxTreeNode") -> list[str]:
    match block.type:
        case "heading":
            return [_words(block).upper()]
        case "bullet_list" | "ordered_list":
            return [f"{item.info}{item.markup} {_words(item)}" for item in block.children]
        case "table":
            return _table([[_words(cell) for cell in row.children] for part in block.children for row in part.children])
        case "code_block" | "fence":
            return [f"    {line}" for line in block.content.splitlines()]
    return [_words(block)]


def _words(node: "SyntaxTreeNode") -> str:
    if node.type == "softbreak":
        return " "
    if node.children:
        return "".join(map(_words, node.children))
    if node.type == "code_inline" and not node.content.startswith("--"):
        # Commands are plain words, like "rest" and "use", and would be lost in a sentence.
        return f"“{node.content}”"
    return node.content


def _table(rows: list[list[str]]) -> list[str]:
    """In columns if they fit a small screen, and otherwise as a point for each row."""
    headings, *body = rows
    lines = columns(rows, "<" * len(headings))
    if max(map(len, lines)) <= WIDEST_TABLE:
        return lines
    # A first heading like "Work" or "For" only names what its cell already says.
    labels = [f"{heading}: " if place or " " in heading else "" for place, heading in enumerate(headings)]
    points = ([label + cell for label, cell in zip(labels, row, strict=True) if cell] for row in body)
    return [f"- {'. '.join(cells)}." for cells in points]


class ShowRules(Query, frozen=True):
    """Show the house rules that have been changed, or look up the rules on a topic."""

    usage = "rules [TOPIC...]"
    example = "rules rest"
    players = True

    topic: Annotated[str, about("A system, a subject like rest, a house rule or its group, or all.")] = ""

    def answer(self, world: World) -> Answer[dict[Literal["switches"], dict[str, str]]]:
        topics, wanted, every = _topics(world), fold(self.topic), house_rules(world)
        named = [each for each in every if wanted in ("", "all") or f".{wanted}." in f".{each.name}."]
        pages = [topics[wanted]] if wanted in topics else []
        if not pages and (other := REGISTRY.systems.get(wanted)):
            pages = [f"{REGISTRY.rules_page(other)}\n\nThis system is not in play in your campaign."]
        if not pages and not named:
            sections = [(name, text) for name, text in topics.items() if text.startswith("## ")]
            pages = [text for name, text in sections if wanted in name]
            pages = pages or [text for _, text in sections if wanted in fold(text)]
            named = [each for each in every if wanted in fold(f"{each.name} {each.label}")]
        if not pages and not named:
            hint = suggestion(self.topic, [*topics, *(each.name for each in every)])
            raise Refusal(f'There are no rules on "{self.topic}".' + (hint or say(" `rules` lists the topics.")))
        # A whole system's page has its numbers in it already.
        briefly = not wanted or wanted in REGISTRY.systems
        rules = "\n".join(line for each in named if each.changed or not briefly for line in _rule_lines(each))
        text = "\n\n".join(filter(None, [*map(plain_text, pages), rules]))
        if not wanted:
            guide = say("`rules all` lists every house rule.\nTopics for `rules TOPIC`: {}.", ", ".join(topics))
            text = f"{text or 'Every rule is as published.'}\n\n" + guide
        return Answer(text, {"switches": {each.name: each.value for each in named}})


def _topics(world: World) -> dict[str, str]:
    """Each system's page, and each section of one."""
    topics = {}
    for system in (*systems_in_play(world).values(), CORE):
        topics[system.name] = page = REGISTRY.rules_page(system, world.settings.switches)
        for part in page.split("\n## ")[1:]:
            heading = fold(part.partition("\n")[0])
            topics[heading] = f"{topics.get(heading, '')}\n## {part}".lstrip()
    return topics


def _rule_lines(rule: HouseRule) -> list[str]:
    usual = f" (published: {rule.default or 'none'})" if rule.changed else ""
    return [f"{rule.name} = {rule.value}{usual}", f"  {with_notes(rule.title, [rule.bounds])}. {rule.why}".rstrip()]

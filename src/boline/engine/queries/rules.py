"""The rules as Boline plays them."""

from typing import Annotated, TypedDict

from boline.engine.views.house_rules import RuleView, house_rules
from boline.errors import Refusal
from boline.plugin.commands import Answer, Query, about
from boline.plugin.system import registry_of
from boline.text import fold, suggestion
from boline.world.world import World


class RulesInForce(TypedDict):
    switches: dict[str, str]


class ShowRules(Query, frozen=True):
    """What the house has changed, or the rules on one topic, with the house's own figures in them."""

    usage = "rules [TOPIC...]"
    example = "rules research"
    players = True

    topic: Annotated[str, about("A system, a subject like research, a house rule or its group, or all.")] = ""

    def answer(self, world: World) -> Answer[RulesInForce]:
        # `--help` loads every command, and should not pay for a Markdown parser.
        from boline.engine.queries.plain_text import plain_text

        topics, wanted, every = _topics(world), fold(self.topic), house_rules(world)
        named = [each for each in every if wanted in ("", "all") or f".{wanted}." in f".{each.name}."]
        pages = [topics[wanted]] if wanted in topics else []
        if not pages and not named:
            sections = [(name, text) for name, text in topics.items() if name not in registry_of(world).systems]
            pages = [text for name, text in sections if wanted in name]
            pages = pages or [text for _, text in sections if wanted in fold(text)]
            named = [each for each in every if wanted in fold(f"{each.name} {each.label}")]
        if not pages and not named:
            hint = suggestion(self.topic, [*topics, *(each.name for each in every)]) or " `rules` lists the topics."
            raise Refusal(f'There are no rules on "{self.topic}".{hint}')
        # A whole system's page has its figures in it already.
        briefly = not wanted or wanted in registry_of(world).systems
        shown = [each for each in named if each.changed or not briefly]
        lines = [*(f"{plain_text(page)}\n" for page in pages), *(line for each in shown for line in _rule_lines(each))]
        if not wanted:
            lines = [*(lines or ["Every rule is as published."]), "", "`rules all` lists every house rule."]
            lines.append(f"Topics for `rules TOPIC`: {', '.join(topics)}.")
        return Answer("\n".join(lines).strip(), {"switches": {each.name: each.value for each in named}})


def _topics(world: World) -> dict[str, str]:
    """Each system's page, and each section of one."""
    topics, registry = {}, registry_of(world)
    for name, system in registry.systems.items():
        topics[name] = page = registry.rules_page(system, world.settings.switches)
        for part in page.split("\n## ")[1:]:
            heading = fold(part.partition("\n")[0])
            topics[heading] = f"{topics.get(heading, '')}\n## {part}".lstrip()
    return topics


def _rule_lines(rule: RuleView) -> list[str]:
    usual = f" (published: {rule.default or 'none'})" if rule.changed else ""
    label = ": ".join(filter(None, [rule.group, rule.label]))
    bounds = f" ({rule.bounds})" if rule.bounds else ""
    return [f"{rule.name} = {rule.value}{usual}", f"  {label}{bounds}. {rule.why}".rstrip()]

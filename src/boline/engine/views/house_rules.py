"""The house rules, beside the published ones. Every player may read them."""

from msgspec import Struct

from boline.plugin.rulebook import rules_in
from boline.plugin.system import registry_of
from boline.world.world import World


class RuleView(Struct, kw_only=True):
    name: str
    system: str
    """Its system's title."""
    group: str
    label: str
    value: str
    default: str
    """Empty for a row of the referee's own."""
    choices: tuple[str, ...]
    bounds: str
    why: str

    @property
    def changed(self) -> bool:
        return self.value != self.default


def house_rules(world: World) -> list[RuleView]:
    changes = world.settings.switches
    return [
        RuleView(
            name=name,
            system=system.title,
            group=rule.group,
            label=rule.label,
            value=changes.get(name, rule.default),
            default=rule.default,
            choices=rule.choices,
            bounds=rule.bounds,
            why=rule.why,
        )
        for system, rulebook in registry_of(world).rulebooks()
        for name, rule in rules_in(rulebook, changes).items()
    ]

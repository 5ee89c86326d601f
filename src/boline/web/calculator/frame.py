"""What stands round each page that needs no link."""

from boline.engine.views.house_rules import house_rules
from boline.web.rendering import render
from boline.world.world import World


def framed(template: str, world: World, here: str, /, **context: object) -> str:
    changed = [rule for rule in house_rules(world) if rule.changed]
    return render(template, here=here, changed=changed, **context)

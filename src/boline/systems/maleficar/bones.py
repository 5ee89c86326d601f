"""Casting the Bones."""

from boline.common.roll_tables import table_in_force
from boline.dice.rows import row_for
from boline.world.characters import Character
from boline.world.world import World

_GLOSSES = {
    "works": "The spell works",
    "works-at-a-price": "The spell works, at a price",
    "fails": "The spell fails",
    "backlash": "The spell fails, and lashes back",
}
_QUESTIONS = {
    "works-at-a-price": "{}'s magic works at a price. What is the price?",
    "backlash": "{}'s magic lashes back. What does it do?",
}


def cast_the_bones(world: World, caster: Character, cause: str, penalty: int = 0) -> str:
    table = table_in_force(world, "bones")
    total = world.dice.total(caster.roll("bones"), table.die)
    result = row_for(table.rows, total.value - penalty).text
    working = f"{total}, less {penalty} = {total.value - penalty}" if penalty else str(total)
    gloss = result.rstrip(".") if table.id else f"{_GLOSSES[result]} (Boline's own stand-in table)"
    why = f", {cause}" if cause else ""
    text = f"{caster.name} Casts the Bones{why}: {working}. {gloss}."
    world.tell(caster, "bones", text, openly=f"{caster.name} Casts the Bones. {gloss}.", outcome=result)
    if not table.id and result in _QUESTIONS:
        world.refer(_QUESTIONS[result].format(caster.name), caster)
    return result

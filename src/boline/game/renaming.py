"""Renaming and removing things."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Literal

from boline.errors import Refusal
from boline.game.characters.rules import find_character
from boline.game.effects.rules import Effect
from boline.game.house_rules import change_rules
from boline.game.names import require_new_name
from boline.game.orders.rules import QueuedAct
from boline.game.spells.rules import find_spell, spells_about, users_of
from boline.game.tables import find_table
from boline.game.things.rules import find_book, find_item, parted, release_belongings
from boline.plugin.commands import Edit, about
from boline.plugin.fields import fields_of
from boline.registry import REGISTRY, require_installed
from boline.text import fold, listed
from boline.world import Character, Named, Ruling, Spell, Thing, World
from boline.world.spells import rulebook

PresentName = Annotated[str, about("Its present name.")]

_FINDERS: dict[str, Callable[[World, str], Named]] = {
    "character": lambda world, name: find_character(world, name, whole=True),
    "book": find_book,
    "item": find_item,
    "spell": find_spell,
    "table": find_table,
}


class NewName(Edit, frozen=True, kw_only=True):
    to: Annotated[str, about("Its new name.")]


class Rename(NewName, frozen=True):
    """Rename a character, a book, an item, a spell, a table or the campaign. The journal keeps the old name."""

    usage = "rename KIND [NAME...]"
    example = 'rename book Picatrix --to "The Aim of the Sage"'
    phrase = "rename the {kind} {name} to {to}"

    kind: Annotated[Literal["character", "book", "item", "spell", "table", "campaign"], about("What it is.")]
    name: PresentName = ""

    def play(self, world: World) -> dict[Literal["name"], str]:
        if self.kind == "campaign":
            world.settings.title = self.to
            world.announce("renamed", f"The campaign is now called {self.to}.")
            return {"name": self.to}
        record = _find_stored(world, self.kind, self.name)
        if isinstance(record, Spell) and record.name in rulebook(world.settings.base):
            raise Refusal(f"{record.name} is built in, and keeps its name.")
        require_new_name(world, self.to, type(record), record)
        old = record.name
        world.records.rename(record, self.to)
        _rename_in_waiting_acts(world, self.kind, record, old)
        _rename_in_rules(world, self.kind, old, self.to)
        news = f"{old} is now called {self.to}."
        if isinstance(record, Spell):
            _rename_spell_everywhere(world, record, old, news)
        else:
            _tell_holder(world, record, "renamed", news)
        return {"name": self.to}


class Remove(Edit, frozen=True):
    """Delete something from the campaign. A deleted character's books and items stay, with no owner."""

    usage = "remove KIND NAME..."
    example = "remove book Picatrix"
    phrase = "remove the {kind} {name}"

    kind: Annotated[Literal["character", "book", "item", "spell", "table"], about("What it is.")]
    name: PresentName

    def play(self, world: World) -> dict[Literal["name"], str]:
        record = _find_stored(world, self.kind, self.name)
        if isinstance(record, Character | Thing) and not fold(self.name).startswith(fold(record.name)):
            raise Refusal(f'Removing takes the whole name, not "{self.name}". Did you mean {record.name}?')
        restored = isinstance(record, Spell) and record.name in rulebook(world.settings.base)
        if isinstance(record, Spell) and not restored and (users := users_of(world, record.name)):
            raise Refusal(f"{record.name} is still in use, by {listed(users[:5])}; remove it there first.")
        if isinstance(record, Character):
            require_installed(world, [record])
            for effect in world.records.all(Effect):
                if effect.owner == record.id or [target.id for target in effect.on] == [record.id]:
                    effect.fall_due(world)
            release_belongings(world, record)
        elif isinstance(record, Thing) and (holder := world.records.get(Character, record.owner)):
            parted(world, holder, record)
        world.settings.replaced = {name: id for name, id in world.settings.replaced.items() if id != record.id}
        _tell_holder(world, record, "removed", f"{record.name} is {'as the rulebook has it' if restored else 'gone'}.")
        _rename_in_rules(world, self.kind, record.name, "default")
        world.records.remove(record)
        return {"name": record.name}


def _find_stored(world: World, kind: str, name: str) -> Named:
    record = _FINDERS[kind](world, name)
    if not record.id:
        raise Refusal(f"{record.name} is built in, and stays as it is.")
    return record


def _rename_spell_everywhere(world: World, spell: Spell, old: str, news: str) -> None:
    """Put a spell's new name wherever the old one stood, and tell those who use it."""
    require_installed(world, world.records.all(Character))
    for kind in REGISTRY.records:
        for record in world.records.of_kind(kind):
            record.rename_spell(old, spell.name)
    if spell.open:
        world.announce("renamed", news)
        return
    world.tell_referee("renamed", news)
    for character in world.records.all(Character):
        if character.id in spell.leave or spell.name in spells_about(world, character):
            world.tell(character, "renamed", f"{character.name} knows {old} as {spell.name} from now on.")


def _rename_in_rules(world: World, kind: str, old: str, new: str) -> None:
    """Give a new value to each house rule that names the thing."""
    changes = world.settings.switches
    naming = (name for name in changes if fold(changes[name]) == fold(old))
    if rules := {name: new for name in naming if REGISTRY.house_rule(name, changes).field.pick == kind}:
        change_rules(world, rules)


def _rename_in_waiting_acts(world: World, kind: str, record: Named, old: str) -> None:
    """Put the new name into each act in a queue of orders or in the inbox, so that it will still find what it names."""

    def renamed(name: str) -> str:
        return record.name if fold(name) == fold(old) else name

    acts = [(order.act, order.owner) for order in world.records.all(QueuedAct)]
    acts += [(it.proposal, it.owner if it.proposal.reason else None) for it in world.records.all(Ruling) if it.proposal]
    picks = (kind, "thing") if isinstance(record, Thing) else (kind,)
    for act, reader in acts:
        if reader is None or _is_known(world, reader, kind, record):
            for field in fields_of(REGISTRY.command(act.command)):
                if field.pick in picks and (value := act.fields.get(field.key)):
                    act.fields[field.key] = [renamed(name) for name in value] if field.many else renamed(value)


def _is_known(world: World, reader: int, kind: str, record: Named) -> bool:
    """Whether a player knows of a record. If not, renaming it in that player's order would betray the new name."""
    with world.ordered_by(reader), suppress(Refusal):
        return _FINDERS[kind](world, record.name) is record
    return False


def _tell_holder(world: World, record: Named, kind: str, text: str) -> None:
    holder = record if isinstance(record, Character) else world.records.get(Character, record.owner)
    if holder:
        world.tell(holder, kind, text, openly=holder is record and kind == "renamed")
    else:
        world.tell_referee(kind, text)

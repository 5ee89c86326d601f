"""Items: placing them, handing things over, and using them."""

from typing import Annotated

from boline.common.curses import touch
from boline.common.effects import take_effect, target_of
from boline.common.lookup import find_actor, find_character, find_item, find_spell, find_thing
from boline.common.schedule import end_sitting, stir
from boline.common.targets import find_targets, query_slips
from boline.engine.actions.books import Owner, require_new_title
from boline.engine.actions.hands import hand_over, place
from boline.engine.results import Given, OfItem, Used
from boline.errors import Refusal
from boline.plugin.commands import Action, Note, ThingName, Who, about
from boline.plugin.fields import set_given
from boline.plugin.hooks import Activation
from boline.plugin.system import registry_of, system_of
from boline.text import count
from boline.world.characters import Character
from boline.world.effects import Target
from boline.world.spells import spell_called
from boline.world.things import Form, Item, charges_words, require_holding
from boline.world.world import World

ItemName = Annotated[str, about("The item.", pick="item")]
Charges = Annotated[int, about("Charges, doses or vials.", 0, 999)]
MakerLevel = Annotated[int, about("Its maker's level, at which a potion or a device works.", 1, 36)]


class AddItem(Action, frozen=True):
    """Put a ready-made item into play."""

    usage = "item add ITEM"
    example = 'item add "Green phial" --form potion --spell Fly --level 5 --owner Greta'
    has_odds = False

    item: Annotated[str, about("The new item's name.")]
    form: Annotated[Form, about("What it is. A device is a wand or the like.")] = "object"
    spell: Annotated[str, about("The spell in it.", pick="spell")] = ""
    charges: Charges = 1
    level: MakerLevel = 1
    owner: Owner = ""
    unidentified: Annotated[bool, about("Keep its spell and charges from the players.")] = False
    note: Note = ""

    def play(self, world: World) -> OfItem:
        require_new_title(world, self.item)
        if bool(self.spell) != (self.form in (*registry_of(world).item_forms, "potion", "device")):
            raise Refusal("A parchment, charm, potion or device needs a --spell, and no other --form can hold one.")
        item = Item(name=self.item, form=self.form, unidentified=self.unidentified, note=self.note)
        item.spell = find_spell(world, self.spell).name if self.spell else ""
        item.charges = [self.level] * self.charges if self.spell or self.form == "holy-water" else []
        world.records.add(item)
        if self.owner:
            place(world, item, find_character(world, self.owner))
        else:
            world.confide("item", f"{item.name} waits to be found.")
        return {"item": item.name}


class SetItem(Action, frozen=True):
    """Change an item."""

    usage = "item set ITEM"
    example = 'item set "Green phial" --identify'
    has_odds = False

    item: ItemName
    charges: Charges | None = None
    level: MakerLevel | None = None
    identify: Annotated[bool, about("Let those who see it know its spell and charges.")] = False
    note: Note | None = None

    def play(self, world: World) -> OfItem:
        item = find_item(world, self.item)
        if self.charges is not None or self.level:
            if not item.spell and item.form != "holy-water":
                raise Refusal(f"{item.name} holds no spell, so it has no charges.")
            level = self.level or max(item.charges, default=1)
            item.charges = [level] * (len(item.charges) if self.charges is None else self.charges)
        set_given(self, item, "note")
        world.confide("item", f"{item.name} is changed; it has {count(len(item.charges), 'charge')}.")
        if self.identify:
            item.unidentified = False
            if holder := world.records.get(Character, item.owner):
                world.tell(holder, "identified", f"{item.name} holds {item.spell or 'no spell'}.")
        return {"item": item.name}


class Give(Action, frozen=True):
    """Hand over a book or an item."""

    usage = "give THING..."
    example = "give Picatrix --to Anselm"
    players = True

    thing: ThingName
    to: Annotated[str, about("Who gets it. With no one, it is put down or lost.", pick="character")] = ""
    stolen: Annotated[bool, about("It is taken by theft.", referee=True)] = False

    def play(self, world: World) -> Given:
        giver = None if world.refereeing else find_actor(world, world.character(world.viewer).name)
        thing = find_thing(world, self.thing, giver)
        taker = find_character(world, self.to) if self.to else None
        if giver:
            require_holding(world, giver, thing)
        holder = world.records.get(Character, thing.owner)
        if not taker and (giver or not holder):
            raise Refusal(f"Say who gets {thing.name}, with --to.")
        if taker and taker is holder:
            raise Refusal(f"{taker.name} already holds {thing.name}.")
        hand_over(world, thing, taker, stolen=self.stolen)
        return {"thing": thing.name, "to": taker.name if taker else None}


class Use(Action, frozen=True):
    """Activate an item, drink a potion, or throw holy water."""

    usage = "use NAME ITEM..."
    example = "use Jost Ward"
    players = True

    name: Who
    item: ItemName
    on: Annotated[str, about("A willing ally who wears it or drinks it; or a wand's target.", pick="target")] = ""

    def play(self, world: World) -> Used:
        user = find_actor(world, self.name)
        item = find_item(world, self.item, user)
        ally, targets = self._targets(world, user, item)
        require_holding(world, user, item)
        if not item.unidentified:
            _require_charge(world, item)
        stir(world, user)
        end_sitting(world, user)
        touch(world, item, user)
        if system := registry_of(world).item_forms.get(item.form):
            activation = registry_of(world).hooks(system).activate(world, user, item, ally)
        else:
            activation = Activation(works=True, level=next(iter(item.charges), 1))
        level = activation.level
        if not activation.works:
            return {"outcome": "inert", "caster_level": level}
        # That an unidentified item is empty comes out only when it would otherwise have worked.
        _require_charge(world, item)
        del item.charges[:1]
        item.unidentified = False
        text = _use_words(user, item, ally, activation)
        witnesses = [user] if ally is user or user.hidden else [user, ally]
        gist = f"{user.name} uses {item.name}{f' on {ally.name}' * (ally is not user)}."
        world.tell(witnesses, "used", text, openly=not item.covert and gist, spell=item.spell, caster_level=level)
        if item.spell:
            take_effect(world, user, spell_called(world, item.spell), level, targets, openly=not item.covert)
            query_slips(world, targets)
        if not item.charges and item.form in ("potion", "holy-water"):
            world.records.remove(item)
        system_of(world, user).used_other_magic(world, user)
        return {"outcome": "activated", "caster_level": level, "spell": item.spell}

    def _targets(self, world: World, user: Character, item: Item) -> tuple[Character, list[Target]]:
        """Who bears it, and what its spell is on. A wand is pointed at whatever its user likes."""
        if item.form in ("device", "holy-water"):
            return user, find_targets(world, filter(None, map(str.strip, self.on.split(","))))
        ally = find_character(world, self.on) if self.on else user
        return ally, [target_of(ally)]


def _require_charge(world: World, item: Item) -> None:
    if not item.charges:
        world.forbid(f"{item.name} has no magic in it to use; the referee can charge it with `item set`.")


def _use_words(user: Character, item: Item, ally: Character, activation: Activation) -> str:
    left = charges_words(item.form, len(item.charges))
    if not item.spell:
        # Holy water holds no spell. Nor, in a player's odds, does an unidentified item, whose charges are unknown.
        return f"{user.name} uses {item.name}{f'; {left} left' if item.form == 'holy-water' else ''}."
    target = "" if item.form == "device" else f" on {ally.name}"
    manner, level = activation.manner, activation.level
    return f"{user.name} uses {item.name}{manner}: {item.spell} takes effect{target}, at level {level}; {left} left."

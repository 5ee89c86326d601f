"""The commands that add, change and use items, and hand things over."""

from typing import Annotated, Literal, NotRequired, TypedDict

from msgspec import field

from boline.errors import Misuse, Refusal, UnknownName
from boline.game.books.commands import AddBook, Owner, first_holder
from boline.game.characters.rules import find_actor, find_character, require_together
from boline.game.effects.rules import find_targets, take_effect, target_of, touch, warn_of_typos
from boline.game.money import Split
from boline.game.names import require_new_name
from boline.game.rulebook import Common
from boline.game.spells.casting import read_scroll
from boline.game.spells.rules import find_spell, find_spells
from boline.game.things.rules import Doses, find_item, find_thing, hand_over, place, portion, things_called
from boline.game.time.rules import end_overlap, mark_active
from boline.plugin.commands import Action, Edit, NoResult, Note, ThingName, Who, about, money
from boline.plugin.fields import set_given
from boline.plugin.system import Activation
from boline.registry import REGISTRY, system_of
from boline.text import comma_parts, count, listed, say, tallied
from boline.world import Character, Item, World
from boline.world.classes import spell_list
from boline.world.money import Sum
from boline.world.spells import spell_called
from boline.world.things import AIMED_FORMS, Form, charges_words, require_holding, spend

ItemName = Annotated[str, about("The item.", pick="item")]
Charges = Annotated[int, about("Charges, doses or vials.", 0, 999)]
Whose = Annotated[str, about("Whose it is, if several have one.", pick="character", referee=True)]
MakerLevel = Annotated[int, about("Its maker's level, at which a potion or a wand works.", 1, 36)]


class AddItem(Edit, frozen=True):
    """Add a ready-made item."""

    usage = "item add ITEM"
    example = 'item add "Green phial" --form potion --spell Fly --level 5 --owner Greta'

    item: Annotated[str, about("The new item's name.")]
    form: Annotated[Form, about("What it is. A device is anything else that works like a wand.")] = "object"
    spell: Annotated[str, about("The spell in it; for a scroll, a list.", pick="spell")] = ""
    charges: Charges = 1
    level: MakerLevel = 1
    owner: Owner = ""
    unidentified: Annotated[bool, about("Keep its spell and charges from the players.")] = False
    note: Note = ""

    def play(self, world: World) -> dict[Literal["item"], str]:
        if all(each.form != self.form for each in things_called(world, self.item, [Item])):
            require_new_name(world, self.item, Item)
        if bool(self.spell) != (self.form in (*REGISTRY.item_forms, "potion", "scroll", "wand", "device")):
            forms = "A parchment, charm, potion, scroll, wand or device"
            raise Refusal(say("{} needs a --spell, and no other --form can hold one.", forms))
        item = Item(name=self.item, form=self.form, unidentified=self.unidentified, note=self.note)
        if self.form == "scroll":
            _write_scroll(world, item, self.spell, self.level, self.charges != 1)
        elif self.spell or self.form == "holy-water":
            item.spell = find_spell(world, self.spell).name if self.spell else ""
            item.charges = [self.level] * self.charges
        world.records.add(item)
        if owner := first_holder(world, self.owner):
            place(world, item, owner)
        else:
            world.tell_referee("item", f"{item.name} waits to be found.")
        return {"item": item.name}


class AddTreasure(Edit, frozen=True, kw_only=True):
    """Add a whole find at once: coins, which are shared out, and a book and items, which one character carries."""

    usage = "treasure"
    example = "treasure --coins 300 --owner Greta --book Herbal --spells Knock,Web --potions Fly --items Crown"
    phrase = "add loot"

    coins: Annotated[Sum, money("How much, like 120 or 5gp.")] = 0
    among: Annotated[tuple[str, ...], about("Who shares the coins, if not the party.", pick="character")] = ()
    owner: Owner = ""
    book: Annotated[str, about("A book's title.")] = ""
    spells: Annotated[tuple[str, ...], about("The spells in the book.", pick="spell")] = ()
    potions: Annotated[tuple[str, ...], about("The spell in each potion.", pick="spell")] = ()
    scrolls: Annotated[tuple[str, ...], about("The spell on each scroll.", pick="spell")] = ()
    items: Annotated[tuple[str, ...], about("Other things, which hold no spell.")] = ()
    unidentified: Annotated[bool, about("Keep the items' spells and charges from the players.")] = False
    wands: Annotated[tuple[str, ...], about("The spell in each wand.", pick="spell")] = ()
    charges: Annotated[int, about("The charges in each wand.", 0, 999)] = 1
    level: MakerLevel = 1
    language: Annotated[str, about("The book's language. With none, everyone can read it.")] = ""
    copies: Annotated[int, about("How many times the book has been copied.", 0, 20)] = 0

    def play(self, world: World) -> NoResult:
        if self.spells and not self.book:
            raise Misuse(say("Give the title of the book that holds those spells, with --book."))
        acts: list[Action] = [Split(self.coins, self.among, reason="loot")] if self.coins else []
        acts += [AddBook(self.book, self.owner, self.spells, self.language, self.copies)] if self.book else []
        magic: dict[Form, tuple[str, ...]] = {"potion": self.potions, "scroll": self.scrolls, "wand": self.wands}
        for form, names in magic.items():
            for spell in find_spells(world, names):
                name = form.capitalize() + ("" if self.unidentified else f" of {spell.name}")
                charges = self.charges if form == "wand" else 1
                acts.append(AddItem(name, form, spell.name, charges, self.level, self.owner, self.unidentified))
        acts += [AddItem(name, owner=self.owner) for name in self.items]
        if not acts:
            raise Misuse(say("Say what was found.") + self.for_example())
        for act in acts:
            act.play(world)
        return {}


class SetItem(Edit, frozen=True):
    """Change an item."""

    usage = "item set ITEM"
    example = 'item set "Green phial" --identify'

    item: ItemName
    charges: Charges | None = None
    level: MakerLevel | None = None
    identify: Annotated[bool, about("Show its spell and charges to the players who can see it.")] = False
    note: Note | None = None
    spell: Annotated[str, about("All the spells that a scroll now holds.", pick="spell")] = ""

    def play(self, world: World) -> dict[Literal["item"], str]:
        item = find_item(world, self.item)
        if item.form == "scroll":
            _write_scroll(world, item, self.spell, self.level or max(item.charges), self.charges is not None)
        elif self.spell:
            raise Refusal(say("Only a scroll's spells can be changed, and {} is none; leave out --spell.", item.name))
        elif self.charges is not None or self.level:
            if not item.spell and item.form != "holy-water":
                raise Refusal(f"{item.name} holds no spell, so it has no charges.")
            level = self.level or max(item.charges, default=1)
            item.charges = [level] * (len(item.charges) if self.charges is None else self.charges)
        set_given(self, item, "note")
        left = count(len(item.charges), "spell" if item.spells else "charge")
        world.tell_referee("item", f"{item.name} is changed; it has {left}.")
        if self.identify:
            item.unidentified = False
            if holder := world.records.get(Character, item.owner):
                world.tell(holder, "identified", f"{item.name} holds {listed(tallied(item.contents) or ['no spell'])}.")
        return {"item": item.name}


def _write_scroll(world: World, scroll: Item, names: str, level: int, charges_given: bool) -> None:
    if charges_given:
        raise Refusal(say("A scroll has no --charges; name a spell in --spell as often as it can be cast."))
    spells = find_spells(world, comma_parts(names))
    scroll.spells = [spell.name for spell in spells] or scroll.spells
    if not scroll.spells:
        raise Refusal(f'A scroll needs a spell, and "{names}" names none.')
    scroll.charges = [level] * len(scroll.spells)


class Give(Action, frozen=True):
    """Hand over a book or an item, or some doses of a potion."""

    usage = "give THING..."
    example = "give Picatrix --to Anselm"
    phrase = "give {thing} to {to} | give away {thing}"
    players = True

    thing: ThingName
    to: Annotated[str, about("Who gets it. With no one, it is put down or lost.", pick="character")] = ""
    stolen: Annotated[bool, about("It is taken by theft.", referee=True)] = False
    doses: Doses | None = None
    source: Whose = field(default="", name="from")

    def play(self, world: World) -> dict[Literal["thing", "to"], str | None]:
        giver = None if world.refereeing else find_actor(world, world.character(world.viewer).name)
        whose = find_character(world, self.source) if self.source else None
        try:
            thing = find_thing(world, self.thing, giver, whose)
        except UnknownName as unknown:
            raise UnknownName(unknown.message + ("" if self.to else say(" Say who gets it with --to."))) from None
        if whose and thing.owner != whose.id:
            raise Refusal(say("{} does not hold {}; leave out --from.", whose.name, thing.name))
        taker = find_character(world, self.to) if self.to else None
        if giver:
            require_holding(world, giver, thing)
            require_together(world, giver, taker or giver)
        holder = world.records.get(Character, thing.owner)
        if not taker and (giver or not holder):
            raise Refusal(say("Say who gets {}, with --to.", thing.name))
        if taker and taker is holder:
            raise Refusal(f"{taker.name} already holds {thing.name}.")
        given = portion(world, thing, self.doses)
        hand_over(world, given, taker, "steals" if self.stolen else "gives", part=given is not thing)
        return {"thing": thing.name, "to": taker.name if taker else None}


class Used(TypedDict):
    outcome: str
    """`activated` or `inert`. If reading a scroll calls for a roll, it is that roll's result, as for `cast`."""
    caster_level: int
    spell: NotRequired[str]


class Use(Action, frozen=True):
    """Activate an item, drink a potion, read a scroll, or throw holy water."""

    usage = "use NAME ITEM..."
    example = "use Jost Ward"
    players = True
    suggests = "on-scrolls"

    name: Who
    item: ItemName
    on: Annotated[str, about("A willing ally to wear or drink it, or the target of its spell.", pick="target")] = ""
    spell: Annotated[str, about("Which of a scroll's spells.", pick="spell")] = ""

    def play(self, world: World) -> Used:
        user = find_actor(world, self.name)
        item = find_item(world, self.item, user)
        if item.form == "scroll":
            spell, level, outcome = read_scroll(world, user, item, self.spell, comma_parts(self.on))
            return {"outcome": "activated" if outcome == "cast" else outcome, "caster_level": level, "spell": spell}
        if self.spell:
            raise Refusal(say("{} is not a scroll, so there is no spell to choose; leave out --spell.", item.name))
        # A potion or a charm works on whoever takes it, but a wand is pointed at whatever its user likes.
        aimed = item.form in AIMED_FORMS
        ally = find_character(world, self.on) if self.on and not aimed else user
        targets = find_targets(world, comma_parts(self.on)) if aimed else [target_of(ally)]
        require_holding(world, user, item)
        if item.form == "wand" and Common.of(world).wands == "casters" and not spell_list(world, user):
            world.forbid(say("{} is no spellcaster, and cannot use a wand; see `rules common.wands`.", user.name))
        if not item.unidentified:
            _require_charge(world, item)
        mark_active(world, user)
        end_overlap(world, user)
        touch(world, item, user)
        if system := REGISTRY.item_forms.get(item.form):
            activation = REGISTRY.hooks(system).activate(world, user, item, ally)
        else:
            activation = Activation(works=True, level=next(iter(item.charges), 1))
        level = activation.level
        if not activation.works:
            return {"outcome": "inert", "caster_level": level}
        # That an unidentified item is empty comes out only when it would otherwise have worked.
        _require_charge(world, item)
        spend(world, item, item.spell)
        item.unidentified = False
        text = _describe_use(user, item, ally, activation)
        witnesses = [user] if ally is user or user.hidden else [user, ally]
        gist = f"{user.name} uses {item.name}{'' if ally is user else f' on {ally.name}'}."
        world.tell(witnesses, "used", text, openly=gist, spell=item.spell, caster_level=level)
        if item.spell:
            take_effect(world, user, spell_called(world, item.spell), level, targets)
            warn_of_typos(world, targets)
        system_of(world, user).used_other_magic(world, user)
        return {"outcome": "activated", "caster_level": level, "spell": item.spell}


def _require_charge(world: World, item: Item) -> None:
    if not item.charges:
        world.forbid(say("{} has no magic in it to use; the referee can charge it with `item set`.", item.name))


def _describe_use(user: Character, item: Item, ally: Character, activation: Activation) -> str:
    left = charges_words(item.form, len(item.charges))
    if not item.spell:
        # Holy water holds no spell. Nor, in a player's odds, does an unidentified item, whose charges are unknown.
        return f"{user.name} uses {item.name}{f'; {left} left' if item.form == 'holy-water' else ''}."
    target = "" if item.form in ("wand", "device") else f" on {ally.name}"
    manner, level = activation.manner, activation.level
    return f"{user.name} uses {item.name}{manner}: {item.spell} takes effect{target}, at level {level}; {left} left."

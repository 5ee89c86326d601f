"""The commands that add and change characters, give them levels and retire them."""

from typing import Annotated, Literal, TypedDict, get_args

from msgspec import field, structs

from boline.errors import Misuse, Refusal
from boline.game.characters.health import FALLEN, disturb, find_living, follow_hit_points
from boline.game.characters.rules import find_character, find_class, find_learning, learning_of, usual_learning
from boline.game.names import require_new_name
from boline.game.spells.rules import find_spell, find_spells, known_to, knows, roll_spell, spells_still_to_gain
from boline.game.things.rules import find_gear, hand_over
from boline.game.time.rules import follow_recovery
from boline.game.works.rules import works_of
from boline.plugin.commands import Action, Edit, Note, Result, SpellName, Who, about, money
from boline.plugin.fields import format_options, set_given
from boline.plugin.system import MagicSystem
from boline.registry import REGISTRY, begin_magic, default_system, system_of
from boline.text import count, listed, say, tallied
from boline.world import Character, Thing, World
from boline.world.base import HIGHEST_SPELL_LEVEL
from boline.world.books import grant, own_book
from boline.world.characters import BY_REFEREE, Condition, Encumbrance, Facility
from boline.world.classes import class_table, is_arcane, is_prayer_list, slots, spell_list, traits_of
from boline.world.money import Sum

HIGHEST_LEVEL = 36

Level = Annotated[int, about("Experience level. A new character has 1; a henchman may have 0.", 0, HIGHEST_LEVEL)]
Score = Annotated[int, about("The ability score. A new character has 10.", 3, 25)]
Target = Annotated[int, about("Overrides the class's saving throw; 0 resets it.", 0, 30)]

_REFEREE_ONLY = ("note", "role")


class SheetEdit(Edit, frozen=True, kw_only=True):
    """The options that `character add` and `character set` share. An option that is left out changes nothing."""

    level: Level | None = None
    intelligence: Score | None = field(default=None, name="int")
    wisdom: Score | None = field(default=None, name="wis")
    hp: Annotated[int, about("Hit points. A new character has the class's average.", -99, 9999)] | None = None
    max_hp: Annotated[int, about("Maximum hit points.", 1, 9999)] | None = None
    purse: Annotated[Sum, money("Coins in the purse.")] | None = None
    magic: Annotated[str, about("The magic system by which the character casts.", pick="system")] | None = None
    learning: Annotated[str, about("How new spells are learnt: a system, or referee.", pick="learning")] | None = None
    spells: Annotated[tuple[str, ...], about("Known spells, written in the book.", pick="spell")] | None = None
    gear: Annotated[tuple[str, ...], about("Magical gear, or none.", pick="gear")] | None = None
    faith: Annotated[str, about("Religion, which some rules ask about.")] | None = None
    languages: Annotated[tuple[str, ...], about("Languages read, or none.")] | None = None
    library: Annotated[Sum, money("The library's value.")] | None = None
    laboratory: Annotated[Sum, money("The laboratory's value.")] | None = None
    supplies: Annotated[Sum, money("Supplies carried over.")] | None = None
    encumbrance: Annotated[Encumbrance, about("How heavily laden.")] | None = None
    conditions: Annotated[tuple[Condition, ...], about("What hinders casting, or none.")] | None = None
    prepared: Annotated[tuple[str, ...], about("The spells held ready now, or none.", pick="spell")] | None = None
    pool: Annotated[int, about("The points left, if the caster pays for spells from a pool.", 0, 9999)] | None = None
    cataclysm: Annotated[int, about("Another name for --pool.", 0, 9999)] | None = None
    magic_save: Target | None = None
    breath_save: Target | None = None
    slots: Annotated[tuple[int, ...], about("Slots by level, like 3,2,1; none resets them.", 0, 99)] | None = None
    role: Annotated[Literal["player", "npc", "hidden"], about("Player character, NPC, or hidden NPC.")] | None = None
    note: Note | None = None

    def apply(self, world: World, character: Character) -> None:
        set_given(self, character, "level", "intelligence", "wisdom", "max_hp", "hp")
        set_given(self, character, "faith", "encumbrance", "role", "note")
        if self.magic:
            (character.magic,) = REGISTRY.system_names([self.magic])
        if self.learning:
            character.learning = find_learning(world, self.learning)
        if self.gear is not None:
            character.gear = find_gear(world, self.gear, character)
        for name in ("languages", "conditions"):
            if (values := getattr(self, name)) is not None:
                setattr(character, name, list(dict.fromkeys(values)))
        if self.max_hp and self.hp is None:
            character.hp = min(character.hp, character.max_hp)
        for against, target in (("magic", self.magic_save), ("breath", self.breath_save)):
            if target:
                character.saves[against] = target
            elif target == 0:
                character.saves.pop(against, None)
        if self.slots is not None:
            if len(self.slots) > HIGHEST_SPELL_LEVEL:
                raise Refusal(say("--slots takes {} levels at the most, not {}.", HIGHEST_SPELL_LEVEL, len(self.slots)))
            character.slots = list(self.slots) or None
        for facility in get_args(Facility):
            if (value := getattr(self, facility)) is not None:
                character.facilities[facility] = world.money(value)
        if self.supplies is not None:
            character.supplies = world.money(self.supplies)
        if self.purse is not None:
            world.earn(character, world.money(self.purse) - character.purse, "set on the sheet")

    def apply_magic(self, world: World, character: Character) -> None:
        """Set the spells, and what the magic system keeps. This waits until any change of system is complete."""
        for spell in find_spells(world, self.spells or ()):
            grant(world, character, spell.name)
        if (points := self.cataclysm if self.pool is None else self.pool) is not None:
            system_of(world, character).set_pool(world, character, points)
        if self.prepared is not None:
            spells = find_spells(world, self.prepared, known_to(world, character))
            system_of(world, character).hold(world, character, spells)
            for spell in spells:
                if not knows(world, character, spell):
                    world.forbid(say("{} has not learnt {}; add it with --spells.", character.name, spell.name))


class AddCharacter(SheetEdit, frozen=True):
    """Add a character. A magic-user's starting spells are rolled unless you name them."""

    usage = "character add NAME"
    example = "character add Greta --class magic-user --level 3 --int 13 --spells Sleep,Light"

    name: Annotated[str, about("The new character's name.")]
    class_name: Annotated[str, about("Like magic-user, cleric or fighter.", pick="class")] = field(name="class")

    def play(self, world: World) -> dict[Literal["name"], str]:
        return {"name": self.create(world).name}

    def create(self, world: World) -> Character:
        require_new_name(world, self.name, Character)
        table = find_class(world, self.class_name)
        traits = traits_of(world, table)
        level = 1 if self.level is None else self.level
        character = Character(name=self.name, class_name=table.name, level=level, magic="")
        (character.magic,) = REGISTRY.system_names([self.magic]) if self.magic else [default_system(world, character)]
        character.learning = usual_learning(world, character.magic)
        character.free_at, character.woke, character.waited = world.now, world.now, world.clock.waited
        character.hp = character.max_hp = max(1, self.max_hp or self.hp or traits.usual_hp(level))
        set_given(self, world.records.add(character), "role")
        system = f" ({REGISTRY.system(character.magic).title})" if table.spell_list else ""
        text = f"{self.name} joins the campaign: a level {level} {table.name}{system}."
        world.tell(character, "joined", text, openly=True)
        self.apply(world, character)
        require_level(world, character)
        require_admitted(world, character)
        follow_recovery(world, character)
        if is_prayer_list(world, table.spell_list) and "holy-symbol" not in character.gear and self.gear != ():
            character.gear.append("holy-symbol")
        begin_magic(world, character)
        if is_arcane(world, table.spell_list) and level and self.spells is None:
            number = learning_of(world, character).starting_spells(world, character)
            _roll_starting_spells(world, character, traits.starting_spells if number is None else number)
        self.apply_magic(world, character)
        if book := own_book(world, character):
            world.tell(character, "book", f"{book.name} holds {listed(page.spell for page in book.pages)}.")
        return character


class SetCharacter(SheetEdit, frozen=True):
    """Change anything on a character's sheet."""

    usage = "character set NAME"
    example = "character set Greta --encumbrance heavy --conditions gagged"
    phrase = "change the character {name}"

    name: Who
    class_name: Annotated[str, about("The class.", pick="class")] = field(default="", name="class")
    highest_level: Annotated[int, about("No free spells up to this level.", 1, HIGHEST_LEVEL)] | None = None

    def play(self, world: World) -> dict[Literal["name"], str]:
        character = find_character(world, self.name)
        if not (changed := format_options(self)):
            raise Refusal(say(f"Say what to change, like `{self.example}`."))
        old, old_system, old_slots = structs.replace(character), system_of(world, character), slots(world, character)
        if self.class_name:
            character.class_name = find_class(world, self.class_name).name
            if not class_table(world, old.class_name).spell_list:
                character.magic = default_system(world, character)
        # A way of learning that the referee chose outlasts a change of system. The usual one goes with the system.
        follows = not self.learning and old.learning == usual_learning(world, old.magic)
        self.apply(world, character)
        if follows and character.magic != old.magic:
            character.learning = BY_REFEREE  # so that the old way does not keep its own system in play
            character.learning = usual_learning(world, character.magic)
        # What was once overruled is not asked again at every later change.
        if self.level or self.class_name:
            require_level(world, character)
        if self.magic or self.learning or self.class_name:
            require_admitted(world, character)
        if character.magic != old.magic:
            _change_system(world, character, old_system)
        self.apply_magic(world, character)
        if character.learning != old.learning:
            changed["learning"] = f"learning {character.learning}"
        if told := [words for key, words in changed.items() if key not in _REFEREE_ONLY]:
            world.tell(character, "sheet", f"{character.name}'s sheet is changed: {'; '.join(told)}.")
        if kept := [words for key, words in changed.items() if key in _REFEREE_ONLY]:
            world.tell_referee("sheet", f"{character.name}: {'; '.join(kept)}", character)
        self._follow_up(world, character, old)
        fewer = any(slots(world, character).get(level, 0) < number for level, number in old_slots.items())
        if fewer or character.magic != old.magic:
            for spell in system_of(world, character).refit(world, character):
                world.tell(character, "spell-lost", f"{character.name} loses {spell}: no slot fits it.", spell=spell)
        return {"name": character.name}

    def _follow_up(self, world: World, character: Character, old: Character) -> None:
        """Deal with the consequences of new hit points, a lost level, or new conditions."""
        if (character.hp, character.max_hp) != (old.hp, old.max_hp):
            world.tell(character, "sheet", f"{character.name} is at {character.hp}/{character.max_hp} hp.")
            if self.max_hp is None and character.hp > character.max_hp:
                world.tell_referee("sheet", say("That is above the maximum, which --max-hp changes."), character)
        follow_hit_points(world, character, old.hp)
        if self.highest_level:
            character.highest_level = self.highest_level
        elif character.level < old.level:
            character.highest_level = max(old.highest_level, old.level)
            regained = f"Levels up to {character.highest_level} will bring no free spell when they are regained"
            world.tell_referee("level", say("{}; if none was really lost, give --highest-level.", regained), character)
        if hindered := [each for each in ("bound", "gagged") if each in {*character.conditions} - {*old.conditions}]:
            disturb(world, character, f"is {listed(hindered)}")


def _roll_starting_spells(world: World, character: Character, number: int) -> None:
    offered = len(spells_still_to_gain(world, character, 1))
    for _ in range(min(number, offered)):
        grant(world, character, roll_spell(world, character, 1))
    if offered < number:
        few = f"The {spell_list(world, character)} list has {count(offered, 'open spell')} of the first level"
        few += f", and {character.name} should start with {number}"
        text = say("{}; `import spells --open` adds to it, and `character set --spells` to the book.", few)
        world.tell_referee("book", text, character)


def _change_system(world: World, character: Character, old: MagicSystem) -> None:
    """Nothing is lost: long works go on, and spells that the new system does not hold wait in the old one."""
    new, held = system_of(world, character), old.magic(world, character).prepared
    old.end(world, character)
    if not character.retired:
        begin_magic(world, character)
    if held and held != new.magic(world, character).prepared:
        aside = f"What {character.name} held ready is set aside until the system is changed back"
        world.tell(character, "sheet", f"{aside}: {listed(tallied(held))}.")


def require_admitted(world: World, character: Character) -> None:
    """Refuse if either of a character's magic systems will not take such a character."""
    for system in dict.fromkeys([system_of(world, character), learning_of(world, character)]):
        system.admit(world, character)


def require_level(world: World, character: Character) -> None:
    highest = len(class_table(world, character.class_name).levels)
    if character.level > highest:
        world.forbid(f"The {character.class_name} table ends at level {highest}; it has no level {character.level}.")


class NewLevel(TypedDict):
    level: int
    spell: str | None


class LevelUp(Action, frozen=True):
    """Raise a character one level, with the free spell that it brings."""

    usage = "level-up NAME"
    example = "level-up Greta --spell-level 2"
    phrase = "gain a level"

    name: Who
    spell_level: Annotated[int, about("The new spell's level; the highest possible if not given.", 1, 9)] | None = None
    hp: Annotated[int, about("Hit points gained.", 0, 99)] = 0

    def play(self, world: World) -> NewLevel:
        character = find_living(world, self.name)
        if character.level == HIGHEST_LEVEL:
            raise Refusal(f"{character.name} is at level {HIGHEST_LEVEL}, and Boline counts no higher.")
        character.level += 1
        character.hp += self.hp
        character.max_hp += self.hp
        follow_hit_points(world, character, character.hp - self.hp)
        require_level(world, character)
        text = f"{character.name} reaches level {character.level}."
        world.tell(character, "level", text, openly=True, level=character.level)
        if not self.hp:
            hint = say("Hit points stay at {}; raise them with `character set --max-hp`.", character.max_hp)
            world.tell_referee("level", hint, character)
        if character.level <= character.highest_level:
            regained = "That level is regained, so it brings no free spell"
            world.tell_referee("level", say("{}; `character set --highest-level` changes that.", regained), character)
            return {"level": character.level, "spell": None}
        spell = learning_of(world, character).gain_level(world, character, self.spell_level)
        return {"level": character.level, "spell": spell}

    def outcome(self, result: Result) -> str:
        return str(result["spell"] or "no spell")


class Retire(Edit, frozen=True):
    """Take a character out of play, alive or dead, ending all works, orders and wages. The sheet and the story stay."""

    usage = "retire NAME"
    example = "retire Jost"
    phrase = "come back into play{back} | die{dead} | retire"

    name: Who
    back: Annotated[bool, about("Bring the character back instead.")] = False
    dead: Annotated[bool, about("The character has died.")] = False
    heir: Annotated[str, about("Who gets the purse and all else that the character owns.", pick="character")] = ""

    def play(self, world: World) -> dict[Literal["retired", "dead"], bool]:
        character = find_character(world, self.name, whole=True)
        if self.back:
            self._come_back(world, character)
        elif not character.retired or (self.dead and not character.dead):
            self._leave(world, character)
        elif not self.heir:
            state = "is already dead" if character.dead else "has already retired"
            raise Refusal(say("{} {}; --back undoes that, and --heir passes on what is left.", character.name, state))
        follow_recovery(world, character)
        if self.heir:
            _bequeath(world, character, find_character(world, self.heir))
        return {"retired": character.retired, "dead": character.dead}

    def _come_back(self, world: World, character: Character) -> None:
        if self.dead or self.heir:
            raise Misuse(say("--back brings a character into play again, so it takes no --dead or --heir."))
        if not character.retired:
            raise Refusal(f"{character.name} has not retired.")
        character.retired = character.dead = False
        begin_magic(world, character)
        world.tell(character, "retired", f"{character.name} returns to play.", openly=True)

    def _leave(self, world: World, character: Character) -> None:
        character.retired, character.dead = True, self.dead
        for work in works_of(world, character):
            work.abandon(world)
        for order in (each for kind in ("order", "upkeep") for each in world.records.of_kind(kind, owner=character.id)):
            world.records.remove(order)
        for system in REGISTRY.all_hooks():
            system.retire(world, character)
        world.withdraw(character, FALLEN)
        world.tell(character, "retired", f"{character.name} {'is dead' if self.dead else 'retires'}.", openly=True)


def _bequeath(world: World, character: Character, heir: Character) -> None:
    if heir.retired:
        raise Refusal(f"{heir.name} is {heir.fate}, and cannot inherit; name someone who is in play.")
    purse = character.purse
    world.pay(character, purse, "left to an heir")
    world.earn(heir, purse, "inherited")
    gains = [("supplies", character.supplies), *character.facilities.items()]
    heir.supplies += character.supplies
    for facility, value in character.facilities.items():
        heir.facilities[facility] = heir.facilities.get(facility, 0) + value
    character.supplies, character.facilities = 0, {}
    if worth := [f"{what} worth {world.coins(value)}" for what, value in gains if value]:
        world.tell(heir, "inherited", f"{heir.name} inherits: {listed(worth)}.")
    things = [each for each in world.records.owned_by(character.id) if isinstance(each, Thing)]
    for thing in sorted(things, key=lambda thing: thing.id):
        hand_over(world, thing, heir)
    if not (purse or worth or things):
        world.tell_referee("inherited", f"{character.name} has nothing to leave.", character)


class Forget(Edit, frozen=True):
    """Make a character forget a spell. Its pages stay in their books."""

    usage = "forget NAME SPELL..."
    example = "forget Greta Light"

    name: Who
    spell: SpellName

    def play(self, world: World) -> dict[Literal["spell"], str]:
        character, spell = find_character(world, self.name, whole=True), find_spell(world, self.spell)
        had_rolled = [system.forget(world, character, spell) for system in REGISTRY.all_hooks()]
        if not (any(had_rolled) or spell.name in character.learnt or spell.name in character.unwritten):
            raise Refusal(f"{character.name} has not learnt {spell.name}, so there is nothing to forget.")
        character.learnt.pop(spell.name, None)
        character.unwritten = [name for name in character.unwritten if name != spell.name]
        world.tell(character, "forgot", f"{character.name} no longer knows {spell.name}.", spell=spell.name)
        return {"spell": spell.name}

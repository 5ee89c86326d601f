"""The commands that list and show spells, add the campaign's own, and change the base game's."""

from collections import defaultdict
from typing import Annotated, Literal

from msgspec import field

from boline.errors import Refusal
from boline.game.characters.rules import find_actor, find_characters, players, require_learning
from boline.game.names import matching, pick, require_new_name
from boline.game.spells.rules import SpellView, find_spell, is_prayer, read_by, seen_spell, seen_spells, spell_view
from boline.plugin.commands import Answer, Edit, Note, Query, SpellName, Who, about
from boline.plugin.fields import set_given
from boline.text import join, listed, ordinal, say, squeeze
from boline.world import Named, Proposal, Spell, World
from boline.world.books import learnt_page, provide_book, write_page
from boline.world.characters import BY_REFEREE, MAGIC_USER
from boline.world.classes import list_names, spell_list
from boline.world.events import AwaitsReferee, marked
from boline.world.spells import catalogue, catalogued, editable, levels_words, name_for_all

NewName = Annotated[str, about("The new spell's name.")]
Level = Annotated[int, about("The spell's level on its own list.", 1, 9)]
OnList = Annotated[str, about("The list that it is on, like magic-user or cleric.", pick="list")]
Description = Annotated[str, about("What it does, for its card.", prose=True)]


class SpellEdit(Edit, frozen=True, kw_only=True):
    range: Annotated[str, about("Its range, for its card.")] | None = None
    duration: Annotated[str, about("Its duration, for its card.")] | None = None
    description: Description | None = None
    open: Annotated[bool, about("Treat it as a rulebook spell, which everyone knows of.")] | None = None
    ritual: Annotated[bool, about("Whether it suits casting as a ritual.")] | None = None
    leave: Annotated[tuple[str, ...], about("Characters who have permission to research it.", pick="character")] = ()
    note: Note | None = None

    def apply(self, world: World, spell: Spell) -> dict[Literal["spell"], str]:
        set_given(self, spell, "range", "duration", "description", "open", "ritual", "note")
        secrecy = "" if spell.open else ", a secret until met"
        levels = levels_words(spell.levels)
        world.tell_referee("spell", f"{spell.name} ({levels}) is set down in the catalogue{secrecy}.")
        # A spell that a lone player adds would otherwise be a secret from that player.
        for character in [world.character(world.viewer)] if world.solo else find_characters(world, self.leave):
            if character.id not in spell.leave:
                spell.leave.append(character.id)
            world.tell(character, "leave", f"{character.name} may now research {spell.name}.", spell=spell.name)
        return {"spell": spell.name}


class AddSpell(SpellEdit, frozen=True):
    """Add a spell to the campaign. It stays secret until a character meets it."""

    usage = "spell add SPELL"
    example = 'spell add "Moth Light" --level 2 --leave Greta'

    spell: NewName
    level: Level
    on_list: OnList = field(default="magic-user", name="list")

    def play(self, world: World) -> dict[Literal["spell"], str]:
        require_new_name(world, self.spell, Spell)
        levels = {find_list(world, self.on_list): self.level}
        return self.apply(world, world.records.add(Spell(name=self.spell, levels=levels)))


class SetSpell(SpellEdit, frozen=True):
    """Change a spell for this campaign, or make a ruling about it."""

    usage = "spell set SPELL"
    example = "spell set Sleep --level 2"

    spell: SpellName
    level: Level | None = None
    on_list: OnList | None = field(default=None, name="list")
    off_list: Annotated[str, about("A list to take it off.")] | None = None

    def play(self, world: World) -> dict[Literal["spell"], str]:
        spell = editable(world, find_spell(world, self.spell))
        if self.level:
            if not self.on_list and len(spell.levels) > 1:
                raise Refusal(say("{} is on more than one list; say which with --list.", spell.name))
            spell.levels[find_list(world, self.on_list) if self.on_list else next(iter(spell.levels))] = self.level
        elif self.on_list:
            raise Refusal(say("Give {}'s --level on the {} list.", spell.name, self.on_list))
        if self.off_list:
            _take_off(world, spell, self.off_list)
        return self.apply(world, spell)


def find_list(world: World, name: str) -> str:
    lists = [Named(name=each) for each in list_names(world)]
    advice = say(" There are {}; `import base` adds a class with its own.", listed(each.name for each in lists))
    return pick(world, name, "spell list", lambda: lists, likely=lambda: [lists], advice=advice).name


def _take_off(world: World, spell: Spell, typed: str) -> None:
    """Take a spell and its reverse off a list. If the reverse is then on no list, it gets the spell's other lists."""
    if (on_list := find_list(world, typed)) not in spell.levels:
        raise Refusal(f"{spell.name} is not on the {on_list} list; it is {levels_words(spell.levels)}.")
    if len(spell.levels) == 1:
        raise Refusal(say("{} is on no other list. To move it, give its new --list and --level too.", spell.name))
    del spell.levels[on_list]
    for reverse in catalogue(world):
        if reverse.reverse_of == spell.name and on_list in reverse.levels:
            left = {name: level for name, level in reverse.levels.items() if name != on_list}
            editable(world, reverse).levels = left or dict(spell.levels)


class ProposeSpell(Edit, frozen=True):
    """Ask the referee's permission to research a spell that the character has invented."""

    usage = "spell propose NAME SPELL"
    example = 'spell propose Greta "Moth Light" --level 2 --description "A pale glow that only the caster sees."'
    players = True

    name: Who
    spell: NewName
    level: Level
    description: Description = ""

    def play(self, world: World) -> dict[Literal["outcome"], str]:
        deviser = find_actor(world, self.name)
        if (seen := seen_spell(world, self.spell)) and seen.open:
            raise Refusal(f"{seen.name} is a rulebook spell, and needs no permission.")
        leave: dict[str, object] = {"spell": self.spell, "leave": [deviser.name]}
        spell = f"{self.spell}, at level {self.level}"
        question = [f"May {deviser.name} research {spell}?"]
        question += [f"“{self.description}”"] if self.description else []
        if catalogued(world, self.spell):
            proposal = Proposal("spell set", leave)
            question.append("The campaign already has a spell of that name, and a yes gives permission for that one.")
        else:
            on_list = spell_list(world, deviser) or MAGIC_USER
            new_spell = {"level": self.level, "list": on_list, "description": self.description}
            proposal = Proposal("spell add", leave | new_spell)
        proposal.refusal = f"{deviser.name} may not research {spell}."
        world.tell(deviser, "proposed", f"{deviser.name} asks permission to research {spell}.")
        world.ask_referee(" ".join([*question, "Yes or no?"]), deviser, proposal, asked=True)
        return {"outcome": "awaits-referee"}


class LearnSpell(Edit, frozen=True):
    """Learn a spell with no roll and no downtime. A player needs the referee's approval."""

    usage = "spell learn NAME SPELL..."
    example = "spell learn Greta Knock"
    phrase = "learn {spell}"
    players = True

    name: Who
    spell: SpellName

    def play(self, world: World) -> dict[Literal["outcome", "spell"], str]:
        learner = find_actor(world, self.name)
        require_learning(world, learner, BY_REFEREE)
        spell = find_spell(world, self.spell, read_by(world, learner))
        if not spell_list(world, learner):
            world.forbid(f"{learner.name} is no spellcaster, and cannot learn {spell.name}.")
        has_page = spell.name in learner.unwritten or learnt_page(world, learner, spell.name)
        if has_page or is_prayer(world, learner, spell):
            raise Refusal(f"{learner.name} already knows {spell.name}.")
        if world.must_ask:
            raise AwaitsReferee("needs permission")
        if learner.book is None:
            provide_book(world, learner)
        text = f"{learner.name} learns {spell.name}, {write_page(world, learner, spell.name)}."
        public = f"{learner.name} learns {name_for_all(world, spell.name)}."
        world.tell(learner, "learnt", text, openly=public, spell=spell.name)
        return {"outcome": "learnt", "spell": spell.name}


def secret_names(world: World, spells: list[Spell]) -> set[str]:
    """Those of these spells that only the referee has heard of."""
    secrets = {spell.name for spell in spells if world.refereeing and not spell.open}
    for player in players(world) if secrets else []:
        secrets -= {spell.name for spell in seen_spells(world.seen_by(player.id))}
    return secrets


class Spells(Query, frozen=True):
    """List the spells in the catalogue."""

    usage = "spells [MATCHING...]"
    example = "spells --list cleric --level 2"
    players = True

    matching: Annotated[str, about("Part of a name.")] = ""
    on_list: Annotated[str, about("Only this list, like magic-user or cleric.")] = field(default="", name="list")
    level: Annotated[int, about("Only this level.", 1, 9)] | None = None

    def answer(self, world: World) -> Answer[dict[Literal["spells"], list[SpellView]]]:
        seen = seen_spells(world)
        spells = [spell for spell in seen if squeeze(self.matching) in squeeze(spell.name)]
        lists = matching(self.on_list, [*{name for spell in seen for name in spell.levels}], name_of=str)
        secrets, groups, found = secret_names(world, spells), defaultdict(list), {}
        for spell in spells:
            for on_list, level in spell.levels.items():
                if (on_list in lists or not self.on_list) and self.level in (None, level):
                    groups[on_list, level, spell.name in secrets].append(spell.name)
                    found[spell.name] = spell_view(world, spell)
        lines = [
            marked(f"{on_list}, {ordinal(level)}: {'; '.join(names)}", secret)
            for (on_list, level, secret), names in sorted(groups.items())
        ]
        return Answer(join("\n", lines) or "No spell matches.", {"spells": [*found.values()]})


class ShowSpell(Query, frozen=True):
    """Show one spell's details."""

    usage = "spell show SPELL..."
    example = "spell show Sleep"
    players = True

    spell: SpellName

    def answer(self, world: World) -> Answer[SpellView]:
        spell = find_spell(world, self.spell)
        view = spell_view(world, spell)
        return Answer(marked(join("\n", view.lines()), secret_names(world, [spell])), view)

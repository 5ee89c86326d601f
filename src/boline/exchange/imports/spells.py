"""The `import spells` command: matching names to known spells, and merging the file into the catalogue."""

import re
from collections import defaultdict
from difflib import get_close_matches
from functools import cached_property
from typing import Annotated, Literal

from msgspec import field, structs

from boline.errors import Refusal
from boline.exchange.imports.classes import take_up_lists
from boline.exchange.imports.common import ColumnChoices, Facts, Import, Imported, ImportReport, require_name
from boline.exchange.reading.cells import class_name
from boline.exchange.reading.notes import quoted, refuse_any, try_each
from boline.exchange.reading.spells import ANY_LIST, ReadSpell, read_spells
from boline.game.names import word_forms
from boline.game.renaming import Rename
from boline.plugin.commands import about
from boline.text import count, fold, listed, say
from boline.world import Spell, World
from boline.world.characters import MAGIC_USER
from boline.world.classes import class_names, class_table
from boline.world.measures import is_instant, time_amounts
from boline.world.spells import catalogue, editable, extent_of, rulebook
from boline.world.world import BASE_MAGIC

NUMBERS = re.compile(r"\d+|\b[ivx]{1,4}\b")
SMALL_WORDS = ("of", "the", "from", "to", "ft", "foot", "feet", "r", "radius")
TEXTS = ("range", "duration", "description", "note")
READ_MAGIC = "read magic"
NOT_SPELLS = {
    READ_MAGIC: "there is no Read Magic in these rules",
    "one clerical spell a day": "it is a placeholder, not a spell",
}


class ImportWithSpells(Import, frozen=True, kw_only=True):
    """The options of every import that meets spells' names."""

    column: ColumnChoices = ()
    near: Annotated[Literal["known", "new"], about("How to treat names that resemble a known spell's.")] | None = None
    new: Annotated[tuple[str, ...], about("Names to treat as new spells, despite a resemblance.")] = ()
    known: Annotated[tuple[str, ...], about("Names to treat as the known spells that they resemble.")] = ()

    def answer_for(self, name: str) -> str | None:
        """Whether the referee has said that a name is a "known" spell's or a "new" one's."""
        # In a terminal, a list of names is split even at the commas inside a name.
        parts = set(map(fold, name.split(",")))
        answers = {"new": set(map(fold, self.new)), "known": set(map(fold, self.known))}
        return next((answer for answer, names in answers.items() if fold(name) in names or parts <= names), self.near)


class SpellsImported(Imported):
    reverses: int


class ImportSpells(ImportWithSpells, frozen=True, kw_only=True):
    """Bring in spells from CSV, TSV, xlsx, ods, Markdown or JSON. A known spell takes the file's text and levels."""

    usage = "import spells FILE"
    example = "import spells hedge-magic.csv --open"

    on_list: Annotated[str, about("The list for spells that name none.")] | None = field(default=None, name="list")
    level: Annotated[int, about("The level for spells that have none in the file or the rulebook.", 1, 9)] | None = None
    open: Annotated[bool, about("Treat them as rulebook spells. Otherwise a new one is a secret until met.")] = False
    fill_down: Annotated[bool, about("A blank list or level is the one above it, as with merged cells.")] = False
    add_lists: Annotated[bool, about("Keep a spell on the lists that the file does not name for it.")] = False

    def play(self, world: World) -> SpellsImported:
        source, report = self.opened()
        importer = SpellImport(world, report, self)
        spells = read_spells(source, self.column, importer.lists, fill_down=self.fill_down)
        importer.add_file(spells, self)
        names = [spell.name for spell in spells if not spell.is_aside]
        reverses = len(spells) - len(names)
        read = count(len(names), "spell") + (f" and {count(reverses, 'reverse')}" if reverses else "")
        return {"reverses": reverses, **report.tell(world, names, read)}


def _keys(name: str) -> list[str]:
    """The keys under which a name is filed. Names that differ only in spacing are one: Fireball is Fire Ball."""
    return [fold(name), *("".join(words) for words in word_forms(name))]


def _typos(name: str) -> list[str]:
    """The keys that a name shares with its near misses: its words in any order, and its letters with one left out."""
    bare = fold(re.sub(r"[(\[].*", "", name)) or fold(name)
    words = sorted(word.removesuffix("s") for word in re.split(r"[\s\-/]+", bare) if word not in SMALL_WORDS)
    letters = re.sub(r"\W", "", NUMBERS.sub("", bare))[:40]
    shorter = [letters[:cut] + letters[cut + 1 :] for cut in range(len(letters)) if len(letters) > 4]
    # Summon II is no typo for Summon I.
    return [f"{NUMBERS.findall(bare)}{form}" for form in (" ".join(words), letters, *shorter) if form]


class SpellImport:
    """One import's view of the catalogue, which is indexed once so that the work grows in step with the file."""

    def __init__(self, world: World, report: ImportReport, command: ImportWithSpells) -> None:
        self.world, self.report, self.notes, self.command = world, report, report.notes, command
        self.printed = rulebook(world.settings.base)
        self.known = catalogue(world)
        self.index = {key: spell for spell in self.known for key in _keys(spell.name)}
        # Two spells may differ only in a space, and each still answers to its own name.
        self.index |= {fold(spell.name): spell for spell in self.known}
        self.reverses: dict[str, list[str]] = defaultdict(list)
        for spell in self.known:
            self.reverses[spell.reverse_of].append(spell.name)
        self.casts_from = {name: class_table(world, name).spell_list for name in class_names(world)}
        self.moved: set[str] = set()
        """The reverses that have been reported as moving with their spells."""
        self.lists = {*self.casts_from, *(on_list for spell in self.known for on_list in spell.levels)}

    def find(self, name: str) -> Spell | None:
        return next((self.index[key] for key in _keys(name) if key in self.index), None)

    @cached_property
    def _by_typo(self) -> dict[str, str]:
        return {key: spell.name for spell in reversed(self.known) for key in _typos(spell.name)}

    def near_miss(self, read: ReadSpell) -> str:
        """The name of the known spell that an unknown one may be a mistake for, if there is one."""
        if self.find(read.name) or fold(read.name) in NOT_SPELLS or 0 in read.levels.values():
            return ""
        names = [self._by_typo[key] for key in _typos(read.name) if key in self._by_typo]
        # The rulebook's names are few, and get a closer look. Another class's list has many that are merely like them.
        if any(name == ANY_LIST or name in self.casts_from for name in read.levels or [ANY_LIST]):
            alike = [fold(name) for name in self.printed if name[0] == read.name[0].upper()]
            names += get_close_matches(fold(read.name), alike, 1, 0.84)
        near = self.find(names[0]) if names else None
        return near.name if near and (near.reverse_of or not read.reverse_of) else ""

    def identify(self, spells: list[ReadSpell]) -> None:
        """File each other name for a known spell under that spell. The referee is asked about near misses."""
        written, doubts = {fold(read.name) for read in spells}, {}
        for read in spells:
            original = self.find(read.reverse_of) if read.reverse_of else None
            reverses = self.reverses[original.name] if original else []
            answer = self.command.answer_for(read.name)
            if answer != "new" and not self.find(read.name) and len(reverses) == 1 and fold(reverses[0]) not in written:
                self.index[fold(read.name)] = self.index[fold(reverses[0])]
            elif answer != "new" and (near := self.near_miss(read)):
                self.index[fold(read.name)] = self.index[fold(near)]
                if not answer:
                    doubts[read.name] = f"{read.place}: is {quoted(read.name)} the known spell {near}, or a new one?"
            if (known := self.find(read.name)) and fold(known.name) != fold(read.name):
                self.notes.assume(f"{quoted(read.name)} is taken as {known.name}.")
        advice = say("Give --near known or --near new for all of them, or name some with --known or --new.")
        refuse_any(list(doubts.values()), advice)

    def is_spell(self, read: ReadSpell, *, has_read_magic: bool) -> bool:
        """Whether these rules have such a spell. If not, it is reported as skipped."""
        if has_read_magic and fold(read.name) == READ_MAGIC:
            return True
        is_cantrip = read.levels and set(read.levels.values()) == {0}
        reason = "these rules have no spells of level 0" if is_cantrip else NOT_SPELLS.get(fold(read.name))
        if reason:
            self.notes.skip_at(read.place, read.name, reason)
        return not reason

    def add_file(self, spells: list[ReadSpell], options: ImportSpells) -> None:
        """Bring in a file of spells. All the rows that name one spell are merged into it together."""
        named = {name or class_name(options.on_list or "") for read in spells for name in read.levels or [ANY_LIST]}
        self.casts_from |= {name: name for name in take_up_lists(self.world, self.report, named)}
        has_read_magic = BASE_MAGIC in self.world.settings.systems or bool(self.find(READ_MAGIC))
        if not (spells := [read for read in spells if self.is_spell(read, has_read_magic=has_read_magic)]):
            raise Refusal("The file holds no spells that these rules use. They have no Read Magic and no level 0.")
        self.identify(spells)
        self._ask_about_blanks(spells, options)
        rows: dict[str, list[ReadSpell]] = defaultdict(list)
        # A reverse takes its levels from its spell, so that comes first.
        for read in sorted(spells, key=lambda read: bool(read.reverse_of)):
            known = self.find(read.name)
            rows[known.name if known else _keys(read.name)[-1]].append(read)
        sources = {options.filename, *(spell.source for spell in self.known if spell.name in rows)} - {"", "-"}
        missing = (spell for spell in self.known if spell.name not in rows and spell.reverse_of not in rows)
        gone = [spell.name for spell in missing if spell.source in sources]
        self.notes.assume("Imported before and not in this file, but still in the campaign: {}.", gone)
        try_each(rows.values(), lambda its: self._store(self._merged(its, options), its), lambda its: its[0].place)

    def _ask_about_blanks(self, spells: list[ReadSpell], options: ImportSpells) -> None:
        """A merged cell is saved in a CSV as one value over blanks, so a blank may mean either that or nothing."""
        doubts, met, last_list, last_level = [], set(), MAGIC_USER, 1
        for read in (read for read in spells if read.place.startswith(("Line", "Row"))):
            on_list, level = next(iter(read.levels.items()), (ANY_LIST, None))
            above = [f"the {last_list} list"] if not (on_list or options.on_list) and last_list != MAGIC_USER else []
            above += [f"level {last_level}"] if not (level or options.level) and last_level != 1 else []
            if above and not (read.reverse_of or self.find(read.name) or fold(read.name) in met):
                doubts.append(f"{read.place}: {quoted(read.name)} has a blank under {listed(above)}.")
            met.add(fold(read.name))
            last_list, last_level = on_list or last_list, level or last_level
        advice = say("If a blank means the same as above, give --fill-down. Otherwise give --list or --level.")
        refuse_any(doubts, advice)

    def add_carried(self, read: ReadSpell, on_list: str, *, hidden: bool) -> Spell:
        """A spell on a character's sheet. It fills blanks in the catalogue, but one sheet changes no known levels."""
        if not (known := self.find(read.name)):
            options = ImportSpells(b"", filename=self.command.filename, on_list=on_list or MAGIC_USER)
            self.report.added.append(f"the spell {read.name}")
            return self._indexed(self.world.records.add(self._merged([read], options)))
        # Players read a known spell's card, so a hidden character's sheet adds nothing to it.
        given = [part for part in (["note"] if hidden else TEXTS) if getattr(read, part)]
        blanks = [part for part in given if not known.on_list(part, on_list)]
        if blanks:
            known = self._indexed(editable(self.world, known))
            self.report.changed.append(f"{known.name}: {listed(blanks)}.")
        for part in blanks:
            setattr(known, part, getattr(read, part))
        return known

    def _indexed(self, spell: Spell) -> Spell:
        self.index |= {key: spell for key in _keys(spell.name) if self.index.get(key, spell).name == spell.name}
        return spell

    def _merged(self, rows: list[ReadSpell], options: ImportSpells) -> Spell:
        """A new spell, or a copy of the known one, with all that these rows say about it."""
        require_name(rows[0].name)
        old = self.find(rows[0].name) or Spell(name=rows[0].name, levels={}, source=options.filename or "a paste")
        spell = structs.replace(old, open=old.open or options.open)
        reversed_name = next((read.reverse_of for read in rows if read.reverse_of), "")
        original = self.find(reversed_name) if reversed_name else None
        if reversed_name and original is not old:
            spell.reverse_of = original.name if original else reversed_name
        if original and original is not old and all(read.is_aside or not read.levels for read in rows):
            spell.levels = old.levels | original.levels
        else:
            spell.levels = self._levels(old, rows, options)
        for part in ("range", "duration"):
            texts = {on_list: getattr(extent_of(self.world, old, on_list), part) for on_list in spell.levels}
            stated = [(name, getattr(read, part)) for read in rows for name in self._lists_of(read, spell)]
            given = {name: text for name, text in reversed(stated) if text}
            # One row for a rulebook spell gives its first list's text, as an export does, and that changes nothing.
            is_usual = given.keys() == texts.keys() and {*given.values()} == {getattr(extent_of(self.world, old), part)}
            if texts | given != texts and (old.by_list or not is_usual):
                spell.set_by_list(part, texts | given)
        for part in ("description", "note"):
            # A spell on two lists is one spell here, and neither of its descriptions is to be lost.
            given_text = "\n\n".join(dict.fromkeys(filter(None, (getattr(read, part) for read in rows))))
            setattr(spell, part, given_text or getattr(old, part))
        if all(read.is_labels for read in rows):
            spell.description = _with_labels(old.description, spell.description)
        self._hide_moved_text(spell, rows, f"{spell.note} {original.note if original else ''}")
        return spell

    def _lists_of(self, read: ReadSpell, spell: Spell) -> list[str]:
        """The lists that a row is about. One that names none is about all of the spell's."""
        return [self.casts_from.get(name) or name for name in read.levels if name] or list(spell.levels)

    def _levels(self, old: Spell, rows: list[ReadSpell], options: ImportSpells) -> dict[str, int]:
        """The spell's level on each list that the rows name, and on each that the rulebook gives it."""
        printed = self.printed[old.name].levels if old.name in self.printed else {}
        stated, named = dict[str, int](), set()
        given = (pair for read in rows for pair in (read.levels or {ANY_LIST: None}).items())
        for on_list, level in (pair for pair in given if pair[1] != 0):
            level = level or (None if printed else options.level)
            on_list = on_list or class_name(options.on_list or "" if level or not printed else "")
            on_list = self.casts_from.get(on_list) or on_list  # An elf's spell is a magic-user's.
            named.add(on_list)
            on_list = on_list or self._usual_list(old, level)
            require_name(on_list)
            if level and on_list not in self.casts_from.values():
                self.notes.assume("Kept, though no class casts from it: {}. See `import base`.", [quoted(on_list)])
            if not (level or old.levels or stated):
                self.notes.assume("No level given, so level 1: {}. `spell set --level` changes that.", [old.name])
            if level and stated.get(on_list, level) != level:
                raise Refusal(f"{old.name} is given both level {stated[on_list]} and level {level} ({on_list}).")
            known = old.levels | stated
            stated[on_list] = level or known.get(on_list) or min(known.values(), default=1)
        named.discard(ANY_LIST)
        left = [name for name in old.levels if named and not options.add_lists and name not in named | set(printed)]
        names = [f"{old.name} ({name})" for name in left]
        self.notes.assume("Taken off a list that the file does not name: {}. --add-lists keeps it.", names)
        if named and printed and named.isdisjoint(printed) and not options.add_lists:
            self.notes.assume("Still on the rulebook's list too: {}. `spell set --off-list` ends that.", [old.name])
        return {name: level for name, level in (old.levels | stated).items() if name not in left}

    def _usual_list(self, spell: Spell, level: int | None) -> str:
        """The list meant by a row that names none."""
        if not spell.levels:
            self.notes.assume("Put on the magic-user list: {}. Give --list for another.", [spell.name])
            return MAGIC_USER
        fitting = [name for name, its in spell.levels.items() if level in (its, None) or len(spell.levels) == 1]
        if not fitting:
            raise Refusal(say("{} is on several lists. Say which has it at level {}, with --list.", spell.name, level))
        return fitting[0]

    def _hide_moved_text(self, spell: Spell, rows: list[ReadSpell], private: str) -> None:
        """A blank cell leaves the old text, except for lines that the file has moved into the private note."""
        private_words = set(re.findall(r"\w+", private.casefold()))
        for part in ("range", "duration", "description") if private_words else ():
            given, kept = "\n".join(getattr(read, part) for read in rows), []
            for line in getattr(spell, part).split("\n"):
                # Text that is moved is often touched up on the way.
                moved = [word in private_words for word in re.findall(r"\w+", line.casefold())]
                if line in given or 3 * sum(moved) <= 2 * len(moved):
                    kept.append(line)
                else:
                    self.notes.assume("Players no longer see text that is now in the private note: {}.", [spell.name])
            setattr(spell, part, "\n".join(kept).strip())

    def _store(self, spell: Spell, rows: list[ReadSpell]) -> None:
        """Keep a merged spell, and report what has changed. An imported spell takes the file's spelling."""
        old = self.find(spell.name)
        name = rows[0].name if spell.source and spell.name not in self.printed else spell.name
        before, facts = _facts(old) if old else {}, _facts(spell) | {"name": name}
        self.report.show(facts)
        if before != facts or name not in self.moved:
            self.report.compare(before, facts)
        if not old:
            self._indexed(self.world.records.add(spell))
        elif spell != old or name != old.name:
            self._replace(old, spell)
        if name != spell.name:
            Rename(kind="spell", name=spell.name, to=name).play(self.world)
            self.index |= dict.fromkeys(_keys(name), spell)
        if not (old or spell.open):
            self.notes.assume("Secret until a character meets them: {}. --open lets everyone know of them.", [name])
        for part in TEXTS:
            if old and getattr(spell, part) and not (rows[0].is_aside or any(getattr(read, part) for read in rows)):
                self.notes.assume("Blank in the file, and so left as it was: {}.", [f"the {part} of {name}"])
        if any(read.duration and not (is_instant(read.duration) or time_amounts(read.duration, 1)) for read in rows):
            self.notes.assume("Durations that are kept as words, and not timed: {}.", [name])

    def _replace(self, old: Spell, spell: Spell) -> None:
        """Put `spell` in the place of `old`. Its reverses change level and list with it."""
        spell.id, spell.leave = editable(self.world, old).id, list(old.leave)
        self._indexed(self.world.records.put(spell))
        for reverse in filter(None, map(self.find, self.reverses[old.name] if old.levels != spell.levels else [])):
            levels = {on_list: level for on_list, level in reverse.levels.items() if on_list not in old.levels}
            moved = structs.replace(reverse, levels=levels | spell.levels)
            self.report.compare(_facts(reverse), _facts(moved))
            self.moved.add(moved.name)
            self._replace(reverse, moved)


def _with_labels(description: str, labelled: str) -> str:
    """Lines such as "Page: 9" take the place of their like, and leave the rest of a description."""
    new = {line.partition(": ")[0]: line for line in labelled.split("\n") if labelled != description}
    lines = [new.pop(line.partition(": ")[0], line) for line in description.split("\n")]
    return "\n\n".join(["\n".join(lines), "\n".join(new.values())]).strip()


def _facts(spell: Spell) -> Facts:
    return {
        "name": spell.name,
        **{f"{on_list} level": level for on_list, level in spell.levels.items()},
        "reverse of": spell.reverse_of,
        "range": spell.range,
        "duration": spell.duration,
        **{f"{on_list} {part}": text for part, texts in spell.by_list.items() for on_list, text in texts.items()},
        "status": "open" if spell.open else "secret",
        "description": [spell.description] if spell.description else [],
        "private note": [spell.note] if spell.note else [],
    }

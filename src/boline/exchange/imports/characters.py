"""The `import character` and `import party` commands. They use the same actions that a referee would type."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Annotated, Any, Literal

from msgspec import field, structs

from boline.errors import Refusal
from boline.exchange.imports.classes import borrowing_class
from boline.exchange.imports.common import Facts, Imported, ImportReport, require_name
from boline.exchange.imports.spells import READ_MAGIC, ImportWithSpells, SpellImport
from boline.exchange.reading import cells, foundry
from boline.exchange.reading.cells import NO, YES, keyword, one_line
from boline.exchange.reading.entries import NOTES, EntryReader, FileEntry
from boline.exchange.reading.notes import LONGEST_LIST, MOST_CHARACTERS, Notes, choose, hold_to, quoted, some, try_each
from boline.exchange.reading.source import Source
from boline.exchange.reading.spells import ANY_LIST, ReadSpell, bare_name, move_secrets, spells_in
from boline.game.characters.commands import AddCharacter, SetCharacter
from boline.game.characters.rules import find_class
from boline.game.things.rules import kinds_of_gear
from boline.plugin.commands import about
from boline.plugin.fields import build
from boline.registry import REGISTRY, system_of
from boline.text import count, fold, listed, say, slug, tallied
from boline.world import Character, ClassTable, Spell, World
from boline.world.characters import MAGIC_USER
from boline.world.classes import class_table, known_class, level_stats
from boline.world.money import METALS, coin_named, worth
from boline.world.world import BASE_MAGIC

PURSE = "purse money coins coin cash wealth funds"


def _in_coins(headings: str, coins: Iterable[str] = (*METALS, *METALS.values())) -> str:
    """Headings that name a coin, as "Money (gp)" and "Wealth in gold" do."""
    return " ".join(f"{word}{joint}{coin}" for word in headings.split() for joint in ("", "in") for coin in coins)


COLUMNS = {
    "name": "charactername character pc name",
    "class": "class classname characterclass classlevel profession",
    "level": "level lvl lv lev characterlevel",
    "int": "int intelligence",
    "wis": "wis wisdom",
    "scores": "attr attributes abilities",
    "hp": "hp hitpoints currenthp hits",
    "max-hp": "maxhp hpmax maximumhp maxhitpoints",
    "purse": PURSE,
    **{
        coin: f"{coin} {metal} {metal}pieces {metal}coins {_in_coins(PURSE, (coin, metal))}"
        for metal, coin in METALS.items()
    },
    "faith": "faith religion deity god",
    "languages": "languages language tongues",
    "magic": "magic wayofmagic magicsystem",
    "spells": "spells spellsknown knownspells spellbook spell",
    "gear": "gear equipment items inventory",
    "library": f"library {_in_coins('library')}",
    "laboratory": f"laboratory lab {_in_coins('laboratory lab')}",
    "role": "role characterrole pcnpc pcornpc visibility charactertype type kind side",
    "hidden": "hidden ishidden",
    NOTES: "notes",
}
NUMBERS = {"level": (0, 99), "int": (1, 99), "wis": (1, 99), "hp": (-999, 9_999), "max-hp": (1, 9_999)}
CLASS_AND_LEVEL = re.compile(r"(\D+?) ?(\d{1,2})")
# 5/8, 5 of 8 or 5 (8). A word processor makes one sign of the first.
HP_AND_MOST = re.compile(r"([^/⁄]{0,20}?)(?:(?:[/⁄]| of )(.*)|\((\d+)\))")
SPELL_LEVEL = re.compile(r"(?i)\b((?:(?:level|lvl|l)\.? ?)?\d(?:st|nd|rd|th)?(?:[ -]level)?(?: spells)?) ?(?::|[-–—] )")
# The most secret comes first, and wins where a row says two things.
ROLE_WORDS = {
    "hidden": "hidden secret private unknown gm dm referee gmonly dmonly "
    "monster villain enemy enemies foe boss antagonist adversary hostile",
    "npc": "npc nonplayer nonplayercharacter henchman henchmen henchwoman hireling retainer follower",
    "player": "player pc playercharacter character party visible public",
}
ROLES = {word + plural: role for role, words in ROLE_WORDS.items() for word in words.split() for plural in ("", "s")}
# What the base games' equipment lists call the same things.
OTHER_NAMES = {"staff": r"\bquarterstaff\b", "holy-symbol": r"\bcrucifix\b|\bcross$"}
DEFAULTS = {"int": "INT 10", "wis": "WIS 10", "hp": "the class's average hit points"}
ARRIVALS = {"hidden": "Hidden from the players", "npc": "NPCs, known to all", "player": "Players' characters"}
STRANGE_ROLE = (
    "Taken as hidden, since a role should be player, npc or hidden: {}. If the column means something else, "
    "import with --role player, or keep it as a private note with --column notes=HEADING."
)
Role = Annotated[Literal["player", "npc", "hidden"], about("The role of everyone imported, whatever the file says.")]


class CharacterImport(ImportWithSpells, frozen=True, kw_only=True):
    magic: Annotated[str, about("The magic system of casters who have none in the file.", pick="system")] | None = None
    role: Role | None = None


class ImportCharacter(CharacterImport, frozen=True, kw_only=True):
    """Bring in a character from Foundry (OSE or LotFP) or randomcharacter. An existing character is updated."""

    usage = "import character FILE"
    example = "import character hilde.json --name Hilde"
    phrase = "import a character"

    name: Annotated[str, about("The character's name, in place of the file's.")] | None = None
    class_name: Annotated[str, about("The class to use.", pick="class")] | None = field(default=None, name="class")

    def play(self, world: World) -> Imported:
        source, report = self.opened()
        entry, *others = party = read_characters(source, self.column)
        if others:
            advice = say("with --name, or use `import party`")
            entry = party[choose([each["name"] for each in party], self.name or "", "character", advice)]
        elif self.name:
            entry.fields["name"] = self.name
        if self.class_name:
            entry.fields["class"] = find_class(world, self.class_name).name
        if not entry["name"]:
            raise Refusal(say("The file gives the character no name. Give one with --name."))
        return _keep_all(world, report, [entry], self)


class ImportParty(CharacterImport, frozen=True, kw_only=True):
    """Bring in a party from a spreadsheet, one character to a row. Existing characters are updated."""

    usage = "import party FILE"
    example = "import party company.xlsx --preview"
    phrase = "import a party"

    def play(self, world: World) -> Imported:
        source, report = self.opened()
        return _keep_all(world, report, read_characters(source, self.column), self)


def read_characters(source: Source, columns: Sequence[str] = ()) -> list[FileEntry]:
    """The characters in a spreadsheet, in Foundry's actors or in randomcharacter's JSON."""
    reader = EntryReader(source, COLUMNS, columns)
    if not source.is_json:
        entries = list(reader.named(reader.under_headings(reader.from_sheets(), _role_heading), "character"))
    elif all(map(foundry.is_document, objects := source.objects("characters", "party"))):
        reader.report()
        entries = list(map(foundry.actor_entry, objects))
    else:
        entries = reader.from_json(objects)
        if not all(entry["class"] for entry in entries):
            raise Refusal("This JSON is not a Foundry actor, a character from randomcharacter, or a list with classes.")
    if not entries:
        raise Refusal("The file holds no characters.")
    hold_to(MOST_CHARACTERS, len(entries), "characters")
    party = list(map(_tidied, entries))
    # Where a file marks the players' characters, one that it leaves unmarked may be anyone.
    unmarked = "hidden" if "player" in map(_role_in, party) else ""
    for entry in party:
        entry.fields.update({"role": _role_in(entry) or unmarked, "role-as-written": entry["role"]})
    return party


def _tidied(entry: FileEntry) -> FileEntry:
    """The entry without its blanks, and with a field for each value that shares a cell with another."""
    # randomcharacter lists the ability scores together. Its saves include their modifiers, and so are not read.
    fields = dict(re.findall(r"\b(int|wis)\s+(\d+)", entry["scores"].lower()))
    fields |= {key: text for key, text in entry.fields.items() if not cells.is_blank(text)}
    if "level" not in fields and (found := CLASS_AND_LEVEL.fullmatch(entry["class"])):
        fields["class"], fields["level"] = found.groups()
    fields |= {"name": one_line(entry["name"]), "class": cells.class_name(fields.get("class", ""))}
    return structs.replace(entry, fields=fields)


def _keep_all(world: World, report: ImportReport, party: list[FileEntry], command: CharacterImport) -> Imported:
    """Add or update each character, and tell the referee."""
    importer, spells = SpellImport(world, report, command), dict[str, list[ReadSpell]]()

    def prepare(entry: FileEntry) -> None:
        if fold(entry["name"]) in spells:
            raise Refusal(f"{entry['name']} is in the file twice.")
        entry.fields["role"] = _role(world, report.notes, entry, command.role)
        spells[fold(entry["name"])] = _spells(entry, importer)

    try_each(party, prepare)
    # All the doubtful names are asked about at once.
    importer.identify([spell for carried in spells.values() for spell in carried])
    names = try_each(party, lambda entry: _keep(importer, entry, spells[fold(entry["name"])], command.magic))
    return report.tell(world, names, count(len(names), "character"))


def _namesake(world: World, entry: FileEntry) -> Character | None:
    return next(iter(world.records.all(Character, name=entry["name"])), None)


def _role_named(text: str) -> str:
    return ROLES.get(keyword(text).removeprefix("is"), "")


def _role_heading(text: str) -> dict[str, str]:
    """What "Henchmen" or "The secret villains" says of the rows below it."""
    each = {_role_named(word) for word in text[:100].lower().split() if word not in ("the", "our", "and", "&")}
    said = {_role_named(text)} - {""} or (each if "" not in each else set())
    return next(({"role": role} for role in ROLE_WORDS if role in said), {})


def _role_in(entry: FileEntry) -> str:
    """Only the role column can make a player's character. Any column, heading or sheet can make the referee's."""
    stated = _role_named(entry["role"])
    signs = {_role_named(entry.sheet), _role_named(entry["class"]), entry.above.get("role")}
    if (entry["role"] and not stated) or entry["hidden"].lower() not in NO:
        signs.add("hidden")
    for heading, text in entry.others.items():
        signs.add(_role_named(heading if text.lower() in YES else text))
        if _role_named(heading) == "player" and text.lower() in ("no", "false"):
            signs.add("hidden")
    return next((role for role in ROLE_WORDS if role == stated or role in signs - {"player"}), "")


def _role(world: World, notes: Notes, entry: FileEntry, chosen: str | None) -> str:
    """The character's role, which is reported before all else. No file reveals or hides an existing character."""
    name, old, said, written = entry["name"], _namesake(world, entry), entry["role"], entry["role-as-written"]
    role = chosen or (old.role if old else said or "player")
    if not old or role != old.role:
        notes.assume(ARRIVALS[role] + ": {}. --role changes that.", [name])
    if not chosen and not old and written and not _role_named(written):
        notes.assume(STRANGE_ROLE, [f"{quoted(written)} ({name})"])
    if not chosen and said not in ("", role):
        notes.assume("Roles stay as they were, not as in the file: {}. --role changes them.", [f"{name} ({role})"])
    notes.assume("The file's notes are the referee's alone: {}.", [name] if entry[NOTES] else [])
    return role


def _keep(importer: SpellImport, entry: FileEntry, spells: list[ReadSpell], magic: str | None) -> str:
    require_name(entry["name"])
    world, report, old = importer.world, importer.report, _namesake(importer.world, entry)
    own_magic = entry["magic"].replace("&", "and")
    casts_by = own_magic or magic or (old.magic if old else world.settings.systems[0])
    has_read_magic = bool(spells) and BASE_MAGIC in REGISTRY.system_names([casts_by])
    # Foundry leaves a level at 0 if nobody fills it in, so a known spell is kept, but is the last to take a slot.
    known = [each for each in spells if importer.find(each.name) and fold(each.name) != READ_MAGIC]
    wanted = [each for each in spells if each in known or importer.is_spell(each, has_read_magic=has_read_magic)]
    wanted.sort(key=lambda each: 0 in each.levels.values())
    table = _class(world, report, entry, casts=entry["casts"] == "yes" or bool(wanted))
    carried = [importer.add_carried(each, table.spell_list, hidden=entry["role"] == "hidden") for each in wanted]
    options = _options(world, report.notes, entry, table)
    options["spells"] = list(dict.fromkeys(spell.name for spell in carried if not (old and spell.name in old.learnt)))
    if own_magic or (magic and table.spell_list):
        [options["magic"]] = REGISTRY.system_names([casts_by])
    before = _sheet(world, old) if old else {}
    if not old:
        character = build(AddCharacter, {"name": entry["name"], **options}).create(world)
        held = [spell for each, spell in zip(wanted, carried, strict=True) for _ in range(each.held)]
        _hold(world, report, character, held)
        if table.spell_list == MAGIC_USER and not carried:
            report.notes.assume("The file has no spells for {}. `character set --spells` gives some.", [character.name])
    else:
        character = old
        # Only what differs is set, so that the same file twice changes nothing.
        if changes := {key: value for key, value in options.items() if value not in ([], before.get(key, 0))}:
            build(SetCharacter, {"name": old.name, **changes}).play(world)
    report.show(_sheet(world, character))
    report.compare(before, _sheet(world, character))
    return character.name


def _sheet(world: World, character: Character) -> Facts:
    """All that an import can set, keyed by the options of `character set`."""
    return {
        "name": character.name,
        "role": character.role,
        "class": character.class_name,
        **{key: getattr(character, key) for key in ("level", "hp", "max_hp", "faith")},
        "int": character.intelligence,
        "wis": character.wisdom,
        **{key: world.coins(value) for key, value in ({"purse": character.purse} | character.facilities).items()},
        **{f"{against}_save": target for against, target in character.saves.items()},
        "magic": character.magic if class_table(world, character.class_name).spell_list else "",
        "spells": list(character.learnt),
        "gear": list(character.gear),
        "languages": list(character.languages),
        "note": [character.note] if character.note else [],
    }


def _list(text: str) -> list[str]:
    found = cells.parts(text)
    hold_to(LONGEST_LIST, len(found), "things in one list")
    return found


def _spells(entry: FileEntry, importer: SpellImport) -> list[ReadSpell]:
    """A Foundry actor's spells, or those in a cell like "1st: Sleep (x2), Light*; 2nd: Web."."""
    for item in entry.spells:
        move_secrets(item, html=True)
    text = re.sub(r"\([^()]*\)", lambda aside: re.sub("[,;/:]", " ", aside[0]), entry["spells"])
    pieces, parts = ["", *SPELL_LEVEL.split(text)], []
    for label, piece in zip(pieces[::2], pieces[1::2], strict=True):
        level = cells.level(label.lower().removesuffix(" spells"))
        names = filter(None, map(bare_name, _list(re.sub(r"[|•·]|(?<=\w\w)/| / ", ",", piece))))
        parts += [ReadSpell(name, {} if level is None else {ANY_LIST: level}, place=entry.place) for name in names]
        hold_to(LONGEST_LIST, len(parts), "things in one list")
    return [spell for [spell] in try_each(entry.spells, spells_in)] + _listed_spells(parts, importer)


def _listed_spells(parts: list[ReadSpell], spells: SpellImport) -> list[ReadSpell]:
    """The spells of a list that was split at commas. "Light, Continual" is one spell, and "Sleep and Web" is two."""
    found: list[ReadSpell] = []
    for part in parts:
        names = re.split(r" (?:and|&) ", part.name.removeprefix("and "))
        pairs = [" and ".join(pair) for pair in pairwise(names)]
        names = names if any(map(spells.find, [*names, *pairs])) else [" and ".join(names)]
        for place, name in enumerate(names):
            joined = spells.find(f"{found[-1].name}{' and' if place else ','} {name}") if found else None
            if joined and (place or "," in joined.name or not spells.find(name)):
                found[-1].name = joined.name
            else:
                found.append(structs.replace(part, name=name))
    return found


def _class(world: World, report: ImportReport, entry: FileEntry, *, casts: bool) -> ClassTable:
    """The class that the file names, or else the character's present one."""
    name, who, is_monster = entry["class"], entry["name"], entry["monster"] == "yes"
    if not name and (old := _namesake(world, entry)):
        return class_table(world, old.class_name)
    if not name and (is_monster or cells.level(entry["level"]) == 0):
        name = MAGIC_USER if casts and is_monster else "fighter"
        report.notes.assume(say("{} has no class, and is taken as a {}. Give --class for another.", who, name))
    if not name:
        raise Refusal(say("{} has no class. Fill it in, or use `import character` with --class.", who))
    return known_class(world, name) or borrowing_class(world, report, name, casts=casts)


def _options(world: World, notes: Notes, entry: FileEntry, table: ClassTable) -> dict[str, Any]:
    """What the file says, as the options of `character add`."""
    name, old, numbers = entry["name"], _namesake(world, entry), _numbers(entry)
    things = _list(re.sub(r"(?<=\d),(?=\d{3}\b)", "", entry["gear"]))
    coins = [thing for thing in things if re.fullmatch(rf"\d+ ?{cells.COIN}", thing.lower())]
    things = [thing for thing in things if thing not in coins] + entry.things
    gear = [kind for kind in kinds_of_gear(world) if any(_is_gear(thing, kind) for thing in things)]
    if other := [thing for thing in things if not any(_is_gear(thing, kind) for kind in gear)]:
        notes.skip(f"{name}'s ordinary equipment, which Boline does not track: {some(other)}.")
    # Hit points alone raise the maximum if they are above it. A new character's 0 was never filled in.
    if old and "hp" in numbers:
        numbers.setdefault("max-hp", max(numbers["hp"], old.max_hp))
    elif numbers.get("hp") == 0 and "max-hp" not in numbers:
        del numbers["hp"]
    if numbers.get("hp", 1) <= 0:
        notes.assume(f"{name} is at {numbers['hp']} hit points, and can do nothing until healed.")
    if not old and (supplied := [default for key, default in DEFAULTS.items() if key not in numbers]):
        notes.assume(f"{name} has {listed(supplied)}, as the file does not say.")
    options: dict[str, Any] = {
        "class": table.name,
        **{key.replace("-", "_"): number for key, number in numbers.items()},
        **_sums(world, entry, coins),
        "role": entry["role"],
        "faith": one_line(entry["faith"]),
        "languages": _list(entry["languages"]),
        "gear": list(dict.fromkeys([*(old.gear if old else []), *gear])),
    }
    # The referee's own note on a character is added to, never replaced.
    if entry[NOTES] not in (own := old.note if old else ""):
        options["note"] = f"{own}\n\n{entry[NOTES]}".strip()
    for against, usual in level_stats(world, table, numbers.get("level", 1)).saves.items():
        if 0 < (target := cells.whole(entry[f"{against}-save"]) or 0) < 100:
            options[f"{against}_save"] = 0 if target == usual else target
            if target != usual:
                notes.assume(f"{name} keeps the file's {against} save of {target}, not the class's {usual}.")
    return {key: value for key, value in options.items() if value not in ("", [])}


def _numbers(entry: FileEntry) -> dict[str, int]:
    texts = {key: entry[key] for key in NUMBERS}
    if both := HP_AND_MOST.fullmatch(cells.plain_digits(texts["hp"])):
        most = both[2] or both[3] or texts["max-hp"]
        if cells.whole(texts["max-hp"]) not in (None, 0, cells.whole(most)):
            raise Refusal(f"the hit points are {texts['hp']}, but the most is given as {texts['max-hp']}. Correct one.")
        texts["hp"], texts["max-hp"] = both[1], most
    # A template has 0/0, or a bare stroke, where nobody has filled in the hit points.
    if cells.whole(texts["max-hp"]) == 0:
        texts |= {key: "" for key in ("hp", "max-hp") if cells.whole(texts[key]) == 0}
    numbers = {}
    for key in (key for key, text in texts.items() if text.strip()):
        bare = re.sub(r" ?\([^()]*\)$", "", texts[key])  # a score may have its modifier: "15 (+1)"
        number = cells.level(bare) if key == "level" else cells.whole(bare)
        numbers[key] = cells.bounded(number, texts[key], key, *NUMBERS[key])
    return {"hp": numbers["max-hp"]} | numbers if "max-hp" in numbers else numbers


def _is_gear(thing: str, kind: str) -> bool:
    own_name = rf"\b{slug(kind).replace('-', '.{1,2}')}\b"
    return any(re.search(name, fold(thing)) for name in (own_name, OTHER_NAMES.get(kind, own_name)))


def _sums(world: World, entry: FileEntry, loose_coins: list[str]) -> dict[str, str]:
    """The purse and each facility. A bare number is in the coin that its heading names last."""
    # Counted in copper and then rounded, as a few coppers may be less than a hundredth of the standard coin.
    copper, worths = Counter[str](), world.base.coins
    for key in filter(entry.fields.get, ("purse", *METALS.values(), "library", "laboratory")):
        words = map(coin_named, re.findall(r"[^\W\d_]+", f"{key} {entry.headings.get(key, '')}"))
        *_, coin = world.base.coin, *(word for word in words if word in METALS.values() or word in worths)
        sum_of = "purse" if key in METALS.values() else key
        copper[sum_of] += worth(cells.written_out(entry[key]), coin, "cp", worths)
    for thing in loose_coins:
        copper["purse"] += worth(thing, "", "cp", worths)
    return {key: world.coins(round(total * worths["cp"] / worths[world.base.coin])) for key, total in copper.items()}


def _hold(world: World, report: ImportReport, character: Character, spells: list[Spell]) -> None:
    """A new character arrives with the castings that the sheet had left, as far as the magic system allows."""
    system, held, left = system_of(world, character), list[Spell](), list[str]()
    for spell in spells:
        try:
            system.hold(world, character, [*held, spell])
            held.append(spell)
        except Refusal:
            left.append(spell.name)
    if held:
        system.hold(world, character, held)
    if left:
        report.notes.skip(f"{character.name} knows these, but does not have them ready: {some(tallied(left))}.")

"""Picking a thing by the name that someone typed. Every kind of thing is matched in the same ways.

Callers offer only what the viewer knows of, so something hidden and something absent get the same refusal.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import TypeVar

from boline.errors import Refusal, UnknownName
from boline.plugin.commands import Action
from boline.plugin.fields import fields_of, given_fields
from boline.text import fold, listed, nearest, say
from boline.world import Book, Item, Named, Proposal, Spell, Thing, World
from boline.world.spells import catalogued, spellings

T = TypeVar("T")
N = TypeVar("N", bound=Named)
Match = Callable[[list[str], list[str]], bool]
"""Whether the words that were typed fit the words of a name."""

MOST_OFFERED = 5
MOST_WORDS_IN_A_NAME = 8
TYPO_LIKENESS = 0.8
"""How like a name some words must be, to be taken for that name misspelt."""
_SMALL_WORDS = {"a", "and", "from", "of", "the", "to", "with"}


@lru_cache(maxsize=1024)
def word_forms(name: str) -> list[list[str]]:
    """The words of a name, in each order in which it may be written."""
    forms = (re.findall(r"[^\s/.‐‑–-]+", form) for form in spellings(name.replace("&", " and ")))
    return [words for words in forms if words]


def _same_letters(typed: list[str], words: list[str]) -> bool:
    return "".join(typed) == "".join(words)


def _whole_words(typed: list[str], words: list[str]) -> bool:
    return any(words[at : at + len(typed)] == typed for at in range(len(words)))


def _beginnings(typed: list[str], words: list[str]) -> bool:
    """The beginnings of words in their order, though some words may be left out: "prot evil"."""
    left = iter(words)
    return all(any(word.startswith(part) for word in left) for part in typed)


def _initials(typed: list[str], words: list[str]) -> bool:
    return " ".join(typed) in ("".join(word[0] for word in words if word not in small) for small in ((), _SMALL_WORDS))


def _opening_or_initials(typed: list[str], words: list[str]) -> bool:
    return (words[0].startswith(typed[0]) and _beginnings(typed, words)) or _initials(typed, words)


IN_FULL: Sequence[Match] = (_same_letters,)
BY_WORD = (*IN_FULL, _whole_words)
SHORTENED = (*BY_WORD, _opening_or_initials, _beginnings)
INITIALS = (_initials,)


def matching(
    typed: str, things: Sequence[T], ways: Sequence[Match] = SHORTENED, name_of: Callable[[T], str] = attrgetter("name")
) -> list[T]:
    """The things that fit, in the first of these ways in which any does."""

    def fits(way: Match, thing: T) -> bool:
        return any(way(parts, words) for parts in word_forms(typed) for words in word_forms(name_of(thing)))

    return next(filter(None, ([thing for thing in things if fits(way, thing)] for way in ways)), [])


def with_name(typed: str, called: Callable[[str], list[T]]) -> list[T]:
    """The things with exactly this name, or for "Ward#2" the second. `called` lists namesakes, oldest first."""
    if found := called(typed):
        return found
    numbered = re.fullmatch(r"(.+)#0*([1-9][0-9]{0,8})", typed)
    return called(numbered[1])[int(numbered[2]) - 1 :][:1] if numbered else []


def addresses(names: list[str]) -> list[str]:
    """Each name as a command must give it. The names come oldest first, and any that are shared get a number."""
    total, so_far, named = Counter(map(fold, names)), Counter[str](), []
    for name in names:
        so_far[fold(name)] += 1
        named.append(name if total[fold(name)] == 1 else f"{name}#{so_far[fold(name)]}")
    return named


def pick(
    world: World,
    typed: str,
    kind: str,
    known: Callable[[], list[N]],
    *,
    called: Callable[[str], list[N]] = lambda name: [],
    likely: Callable[[], Iterable[list[N]]] = tuple,
    ways: Sequence[Match] = BY_WORD,
    advice: str = "",
) -> N:
    """The one thing that a typed name means. If it fits nothing, or several things, the refusal says so.

    An exact name comes first, and `called` finds it without reading all that is `known`. Next, a shortened name is
    tried in each of the `likely` groups, such as what a character holds. Last, it is tried on all that is known, in
    the stricter `ways`. The `advice` ends a refusal that has no name to suggest.
    """
    # Books and items are numbered together, so `called` gives both even when only one kind will do.
    found = [each for each in with_name(typed, called) if kind in (each.kind, "thing")]
    if len(found) > 1:
        found = next(filter(None, ([each for each in found if each in group] for group in likely())), found)
    found = found or next(filter(None, (matching(typed, group) for group in likely())), [])
    found = found or matching(typed, known(), ways)
    if not found:
        near = _likeliest(typed, [each.name for group in likely() for each in group], [each.name for each in known()])
        noun = "book or item" if kind == "thing" else kind
        raise UnknownName(say('No {} is called "{}".{}', noun, typed, f" Did you mean {near}?" if near else advice))
    names = list(dict.fromkeys(each.name for each in found))
    if len({*map(fold, names)}) > 1:
        offered = [*names[:MOST_OFFERED], "others"] if names[MOST_OFFERED:] else names
        raise Refusal(f'"{typed}" could be {listed(offered, "or")}; give more of the name, in quotes.')
    if found[1:]:
        numbered = (f'"{it.name}#{at}"' for at, it in enumerate(called(names[0]) or found, 1) if it in found)
        raise Refusal(f'Several things are called "{names[0]}"; say {listed(numbered, "or")}. The oldest comes first.')
    return note_meaning(world, kind, typed, found[0])


def _likeliest(typed: str, likely: list[str], known: list[str]) -> str:
    """The name to suggest. A likely name comes first, unless what was typed plainly stands for another."""
    if near := nearest(typed, likely, TYPO_LIKENESS):
        return near
    if len(shortened := matching(typed, known, name_of=str)) == 1:
        return shortened[0]
    by_word = {word: name for name in likely for words in word_forms(name) for word in words}
    near = nearest(typed, likely) or by_word.get(nearest(typed, by_word, 0.75), "")
    return near if near and not nearest(typed, known, TYPO_LIKENESS) else nearest(typed, known)


def regrouped(parts: Sequence[str], is_name: Callable[[Sequence[str]], bool]) -> Iterator[str]:
    """The entries of a list, with each run of them that is really one name joined up again."""
    while parts:
        lengths = range(min(len(parts), MOST_WORDS_IN_A_NAME), 1, -1)
        length = next((length for length in lengths if is_name(parts[:length])), 1)
        yield " ".join(parts[:length])
        parts = parts[length:]


def whole_names(parts: Iterable[str], called: Callable[[str], list[N]]) -> Iterator[str]:
    """A typed list is split at every comma. This rejoins a name that has one, like "Wenzel, the Younger"."""

    def is_name(run: Sequence[str]) -> bool:
        return not all(map(called, run)) and any("," in each.name for each in with_name(" ".join(run), called))

    return regrouped(list(parts), is_name)


def note_meaning(world: World, kind: str, typed: str, found: N) -> N:
    """Remember what a typed name stood for. A number stays, since it tells namesakes apart."""
    world.meant[kind, typed] = typed if "#" in typed else found.name
    world.named.add(found.name if isinstance(found, Spell) else found.id)
    return found


def as_meant(action: Action, rehearsal: World) -> Proposal:
    """An action to be stored, with each name written out as a rehearsal of the action understood it.

    A short name or a number may mean something else later, or to the referee.
    """
    given = given_fields(action)
    for field in fields_of(type(action)):
        if field.pick and (value := given.get(field.key)):
            names = _written_out(value if field.many else [value], field.pick, rehearsal)
            given[field.key] = names if field.many else names[0]
    # A thing that an earlier order is still to make has no id yet.
    numbered = {name: id for name, id in rehearsal.numbered.items() if id <= rehearsal.store.last_id()}
    return Proposal(action.command(), given, numbered=numbered)


def _written_out(parts: Sequence[str], kind: str, world: World) -> list[str]:
    names = regrouped(parts, lambda run: (kind, " ".join(run)) in world.meant)
    return [world.meant.get((kind, name), name) for name in names]


def require_findable(name: str) -> None:
    """Refuse a new name that could not be typed in a list, where "none" stands for the empty list."""
    if fold(name) in ("", "none"):
        raise Refusal(f'"{name}" will not do as a name; choose another.')


def require_new_name(world: World, name: str, kind: type[Named], renamed: Named | None = None) -> None:
    """Refuse a name that another record of this kind has. Books and items may share one, if the referee overrules."""
    require_findable(name)
    others: Sequence[Named | None] = world.records.all(kind, name=name)
    if kind is Spell:
        others = [catalogued(world, spelling) for spelling in spellings(name)]
    elif issubclass(kind, Thing):
        # A lone player must not learn of a hidden namesake.
        things = [*world.records.all(Book, name=name), *world.records.all(Item, name=name)]
        others = [each for each in things if world.refereeing or each.owner == world.viewer]
    for other in others:
        if other and other is not renamed:
            if not isinstance(other, Thing):
                raise Refusal(f"There is already a {other.kind} called {other.name}; choose another name.")
            world.forbid(f"There is already something called {other.name}; choose another name.")

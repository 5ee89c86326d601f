"""The opposed roll with real dice, told die by die."""

from collections.abc import Iterable

from boline.dice.chain import Chain, Hand
from boline.dice.weights import Weights, certain
from boline.systems.maleficar.learning.opposed import Aids, Contest
from boline.systems.maleficar.rulebook import MaleficarRules
from boline.world.characters import Character
from boline.world.world import World

_OWN_AIDS = {"study": "re-rolled for the weeks:", "money": "re-rolled for the money:", "extra": "extra die:"}


def roll_contest(world: World, rules: MaleficarRules, learner: Character, aids: Aids) -> tuple[Hand, Hand, list[str]]:
    """The learner's final dice, the opposing ones, and how each side's came to be."""
    thrown: dict[str, list[int]] = {}

    def throw(name: str, count: int, sides: int) -> Weights[Hand]:
        hand = bytes(sorted(world.dice.faces(learner.roll(name), count, sides)))
        thrown.setdefault(name, []).extend(hand)
        return certain(hand)

    chain = Chain[Hand](throw, lambda hands, then: then(hands.only()))
    ((own, opposing),) = Contest(rules, chain, bytes, bytes).sides(aids)
    helps = [f"{words} {_faces(thrown[name])}" for name, words in _OWN_AIDS.items() if name in thrown]
    removed = thrown["opposing"][len(opposing) :]
    hindrances = [f"the copy removes the {_faces(removed)}"] if removed else []
    hindrances += [f"re-rolled for the induction: {_faces(thrown['induction'])}"] if "induction" in thrown else []
    lines = [_side("Own", thrown["own"], helps, own), _side("Opposing", thrown["opposing"], hindrances, opposing)]
    return own, opposing, lines


def _side(whose: str, first: list[int], changes: list[str], last: Hand) -> str:
    steps = [f"{whose} dice {_faces(first)}", *changes]
    return "; ".join([*steps, f"leaving {_faces(last)}"] if changes else steps) + "."


def _faces(faces: Iterable[int]) -> str:
    return ", ".join(map(str, faces)) or "none"

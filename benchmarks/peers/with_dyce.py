"""The Maleficar's roll in dyce, in the same stages as in icepool, with every stage cached.

Stages are joined by `aggregate_weighted`, which `expand` itself ends in. It never prunes, and it is quicker than
`expand` with pruning off, since it keeps no account of each path's chance.
"""

from fractions import Fraction
from functools import cache

from dyce import H, P
from dyce.h import aggregate_weighted

D6 = H(6)
THREE = H.from_counts((3 @ P(D6)).rolls_with_counts())
LOWEST = THREE.apply(min)
FLOORS = {"spontaneous": 13, "half-cost": 10, "memory": 7, "book": 0, "demands": -6, "complication": -9, "failure": -12}


def then(outcomes, step):
    return aggregate_weighted((step(outcome), ways) for outcome, ways in outcomes.items())


@cache
def kept(face, choose):
    return D6.apply(choose, face)


def joined(pool, face):
    return tuple(sorted((*pool, face)))


@cache
def study(pool, longer):
    if longer:
        return kept(pool[0], max).apply(lambda face: joined(pool[1:], face))
    return kept(pool[-1], min).apply(lambda face: joined(pool[:-1], face))


@cache
def studied(weeks):
    if weeks == 4:
        return THREE
    return then(studied(weeks - 1 if weeks > 4 else weeks + 1), lambda pool: study(pool, weeks > 4))


@cache
def with_extra(pool):
    return D6 + sum(pool) if len(set(pool)) < 3 else sum(pool)


@cache
def bought(dice, others):
    return bought(dice[1:], others).apply(joined, kept(dice[0], max)) if dice else H({others: 1})


@cache
def funded(pool, below, spend):
    pools = bought(pool[:below], pool[below:])
    return then(pools, with_extra) if spend == "double" else pools.apply(sum)


@cache
def own(weeks, spend, lowest):
    if spend == "none":
        return studied(weeks).apply(sum)
    return then(studied(weeks), lambda pool: funded(pool, sum(face < lowest for face in pool), spend))


@cache
def inducted_total(pool):
    return inducted_total(pool[1:]) + kept(pool[0], min) if pool[1:] else kept(pool[0], min)


@cache
def against(lowest, deciphered, inducted):
    pools = H({pool: ways for pool, ways in THREE.items() if lowest in (None, pool[0])})
    return then(pools, lambda pool: (inducted_total if inducted else sum)(pool[:2] if deciphered else pool))


@cache
def band(variance):
    return next((name for name, floor in FLOORS.items() if variance >= floor), "zone")


def learning_odds(level, spell_level, weeks, spend, deciphered, inducted):
    def margin(lowest):
        return own(weeks, spend, lowest) - against(lowest, deciphered, inducted)

    margins = margin(None) if spend == "none" else then(LOWEST, margin)
    bands = margins.apply(lambda margin: band(margin + level - spell_level))
    total = bands.total
    return {name: Fraction(ways, total) for name, ways in bands.items()}

"""The Maleficar's roll in icepool: sorted pools from `Pool.expand`, moved on by `Die.map`, with every stage cached.

The tests use it as an independent check, so it takes nothing from Boline.
"""

from fractions import Fraction
from functools import cache

from icepool import Die, Pool, d6

THREE = d6.pool(3).expand()
FLOORS = {"spontaneous": 13, "half-cost": 10, "memory": 7, "book": 0, "demands": -6, "complication": -9, "failure": -12}


@cache
def kept(face, choose):
    return d6.map(lambda new: choose(face, new), star=False)


@cache
def study(pool, longer):
    if longer:
        return kept(pool[0], max).map(lambda face: tuple(sorted((face, *pool[1:]))), star=False)
    return kept(pool[-1], min).map(lambda face: tuple(sorted((face, *pool[:-1]))), star=False)


@cache
def studied(weeks):
    if weeks == 4:
        return THREE
    return studied(weeks - 1 if weeks > 4 else weeks + 1).map(lambda pool: study(pool, weeks > 4), star=False)


@cache
def with_extra(pool):
    return sum(pool) + d6 if len(set(pool)) < 3 else sum(pool)


@cache
def bought(pool, below):
    return Pool([*(kept(face, max) for face in pool[:below]), *pool[below:]]).expand() if below else Die([pool])


@cache
def funded(pool, below, spend):
    return bought(pool, below).map(with_extra if spend == "double" else sum, star=False)


@cache
def own(weeks, spend, lowest):
    if spend == "none":
        return studied(weeks).map(sum, star=False)
    return studied(weeks).map(lambda pool: funded(pool, sum(face < lowest for face in pool), spend), star=False)


@cache
def inducted_total(pool):
    return inducted_total(pool[1:]) + kept(pool[0], min) if pool[1:] else kept(pool[0], min)


@cache
def against(lowest, deciphered, inducted):
    pools = Die({pool: ways for pool, ways in THREE.items() if lowest in (None, pool[0])})
    return pools.map(lambda pool: (inducted_total if inducted else sum)(pool[:2] if deciphered else pool), star=False)


LOWEST = d6.pool(3).lowest(1).sum()


@cache
def band(variance):
    return next((name for name, floor in FLOORS.items() if variance >= floor), "zone")


def learning_odds(level, spell_level, weeks, spend, deciphered, inducted):
    def margin(lowest):
        return own(weeks, spend, lowest) - against(lowest, deciphered, inducted)

    margins = margin(None) if spend == "none" else LOWEST.map(margin, star=False)
    bands = margins.map(lambda margin: band(margin + level - spell_level), star=False)
    return {name: Fraction(ways, bands.denominator()) for name, ways in bands.items()}

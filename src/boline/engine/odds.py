"""Showing odds: as text with bars for the terminal, and as plain data for JSON."""

import re
from bisect import bisect_left, bisect_right
from fractions import Fraction
from itertools import accumulate
from math import gcd

from boline.dice.exact import Weights
from boline.engine.reply import Reply
from boline.plugin.commands import as_plain
from boline.plugin.odds import Odds, bar, columns, decimal_places, percent
from boline.text import indented, join, say
from boline.world.events import marked

MOST_ROWS = 24
LONGEST_FRACTION = 24
LONGEST_LABEL = 40
_HEIGHTS = " ▁▂▃▄▅▆▇█"


def odds_reply(odds: Odds) -> Reply:
    outcomes = odds.outcomes.chances()
    risks = {name: risk.chance(bool) for name, risk in odds.risks.items()}
    lines = [*odds.drawing, *odds.notes]
    if odds.foregone:
        heading = "This would happen:" if odds.spreads else "No dice are rolled. This would happen:"
        lines += [heading, *indented(odds.foregone)]
    elif len(outcomes) == 1 and not (odds.counted or risks or odds.spreads):
        (outcome,) = odds.labelled.weights
        lines.append("This can be done, and no dice are rolled." if outcome == "done" else f"Certain: {outcome}.")
    elif set(outcomes) != {"done"} and not odds.counted:
        many_and_uneven = len(outcomes) > 9 and len(set(outcomes.values())) > 1
        lines += ["Outcomes", *_chance_lines(fewer(odds.labelled), scaled=many_and_uneven)]
    if risks:
        lines += ["Risks", *_chance_lines(risks)]
    if odds.spreads and not odds.counted:
        rows = [[name, _sparkline(spread), summary(spread)] for name, spread in odds.spreads.items()]
        lines += ["Ranges", *columns(rows, "<<<")]
    spreads = {name: dict(sorted(spread.chances().items())) for name, spread in odds.spreads.items()}
    result = {"outcomes": outcomes, "spreads": spreads, "risks": risks, "notes": odds.notes, **odds.facts}
    if odds.foregone:
        result["foregone"] = odds.foregone
    return Reply(marked(join("\n", lines), odds.secret), as_plain(result))


def summary(spread: Weights[int]) -> str:
    """A distribution in words, such as "2 to 12; 7.0 on average" or "10.0% chance of 2 to 6; 0.40 on average"."""
    least, most = min(spread.weights), max(spread.weights)
    if least == most:
        return f"{least:,}"
    mean = float(spread.mean())
    average = f"{mean:,.{decimal_places(mean)}f} on average"
    if len(shown := _without_usual_zero(spread)) == len(spread.weights):
        return f"{least:,} to {most:,}; {average}"
    span = f"{most:,}" if len(shown) == 1 else f"{min(shown):,} to {most:,}"
    return f"{percent(spread.chance(bool))} chance of {span}; {average}"


def _chance_lines(chances: dict[str, Fraction], *, scaled: bool = False) -> list[str]:
    """A table of chances. With `scaled`, the longest bar is full, so that many thin bars still show their shape."""
    full = max(chances.values()) if scaled else 1
    exact = all(len(str(chance)) <= LONGEST_FRACTION for chance in chances.values())
    rows = [[name, bar(each / full), percent(each), str(each) if exact else ""] for name, each in chances.items()]
    if max(map(len, chances)) > LONGEST_LABEL:
        lines = columns([[*cells, name] for name, *cells in rows], "<><<")
    else:
        lines = columns(rows, "<<><")
    return lines if exact else [*lines, say("  The exact fractions are long; --json has them.")]


def fewer(outcomes: Weights[str]) -> dict[str, Fraction]:
    """The chances in at most `MOST_ROWS` rows. Numbers are grouped into ranges; otherwise the rarest share a row."""
    if len(outcomes.weights) <= MOST_ROWS:
        return outcomes.chances()
    if all(re.fullmatch(r"[+-]?\d+(\.\d+)?", name) for name in outcomes.weights):
        labels = {name: f"{run[0]} to {run[-1]}" if run[1:] else name for run in _runs(outcomes) for name in run}
        gathered = outcomes.map(labels.__getitem__).chances()
        return {label: gathered[label] for label in labels.values()}
    likeliest = sorted(outcomes.weights, key=lambda name: -outcomes.weights[name])[: MOST_ROWS - 1]
    others = f"{len(outcomes.weights) - len(likeliest):,} others"
    gathered = outcomes.map(lambda name: name if name in likeliest else others).chances()
    return {name: gathered[name] for name in (*likeliest, others)}


def _runs(outcomes: Weights[str]) -> list[list[str]]:
    """Split numeric outcomes into equal runs, plus a run for each tail that has under one chance in a thousand."""
    names = sorted(outcomes.weights, key=float)
    so_far = [1000 * weight for weight in accumulate(outcomes.weights[name] for name in names)]
    first, last = bisect_left(so_far, outcomes.total), bisect_right(so_far, 999 * outcomes.total) + 1
    body = names[first:last]
    size = -(-len(body) // (MOST_ROWS - 4))
    return [names[:first], *(body[start : start + size] for start in range(0, len(body), size)), names[last:]]


def _without_usual_zero(spread: Weights[int]) -> dict[int, int]:
    """The weights, leaving out 0 if that is the usual result, since it would dwarf the rest."""
    if 2 * spread.weights.get(0, 0) < spread.total:
        return spread.weights
    return {value: weight for value, weight in spread.weights.items() if value}


def _sparkline(spread: Weights[int]) -> str:
    """A distribution's shape in one line of bars, from its lowest value to its highest."""
    weights = _without_usual_zero(spread)
    if len(weights) < 2:
        return ""
    least = min(weights)
    step = gcd(*(value - least for value in weights))
    places = (max(weights) - least) // step + 1
    width = step * -(-places // MOST_ROWS)
    heights = [0] * ((max(weights) - least) // width + 1)
    for value, weight in weights.items():
        heights[(value - least) // width] += weight
    return "".join(_HEIGHTS[-(-8 * height // max(heights))] for height in heights)

"""Odds put into words, bars and plain data."""

from fractions import Fraction

from msgspec import to_builtins

from boline.dice.weights import Weights
from boline.table.reply import Reply
from boline.world.odds import Odds

BAR = 24


def percent(chance: Fraction) -> str:
    """Never 0% for what can happen, nor 100% for what can fail."""
    if 0 < chance < Fraction(1, 1000):
        return "<0.1%"
    return ">99.9%" if Fraction(999, 1000) < chance < 1 else f"{float(chance):.1%}"


def bar(share: Fraction | float) -> str:
    whole, eighths = divmod(round(share * BAR * 8), 8)
    return ("█" * whole + " ▏▎▍▌▋▊▉"[eighths]).strip().ljust(BAR)


def odds_reply(odds: Odds) -> Reply:
    outcomes = odds.outcomes.chances()
    risks = {name: risk.chance(bool) for name, risk in odds.risks.items()}
    width = max(map(len, [*outcomes, *risks]))
    lines = [*odds.notes]
    for chances in (outcomes, risks):
        lines += [f"  {name:{width}}  {bar(each)} {percent(each):>6}  {each}" for name, each in chances.items()]
    lines += [f"{name.capitalize()}: {_summary(spread)}" for name, spread in odds.spreads.items()]
    spreads = {name: dict(sorted(spread.chances().items())) for name, spread in odds.spreads.items()}
    result = {"outcomes": outcomes, "spreads": spreads, "risks": risks, "notes": odds.notes, **odds.facts}
    return Reply("\n".join(lines), to_builtins(result, enc_hook=str, str_keys=True))


def _summary(spread: Weights[int]) -> str:
    least, most = min(spread.weights), max(spread.weights)
    return f"{least:,}" if least == most else f"{least:,} to {most:,}, {float(spread.mean()):,.1f} on average"

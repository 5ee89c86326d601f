"""Sums of money, which are kept in hundredths of a coin."""

COIN = 100


def hundredths(amount: float) -> int:
    return round(amount * COIN)


def as_number(hundredths: int) -> int | float:
    return hundredths / COIN if hundredths % COIN else hundredths // COIN


def coins(hundredths: int, coin: str) -> str:
    return f"{hundredths / COIN:,.2f} {coin}" if hundredths % COIN else f"{hundredths // COIN:,} {coin}"


def shares_of(total: int, weights: list[int]) -> list[int]:
    """Each share is rounded down, and the hundredths left over go one each to the first."""
    whole = sum(weights)
    shares = [total * weight // whole for weight in weights]
    over = total - sum(shares)
    return [share + (place < over) for place, share in enumerate(shares)]

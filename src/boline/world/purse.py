"""Purses. Every coin that moves is told as a `purse` event, and those events are the ledger."""

from boline.world.characters import Character
from boline.world.money import as_number
from boline.world.world import World


def afford(world: World, character: Character, price: int, purpose: str) -> None:
    if price > character.purse:
        world.forbid(
            f"{character.name} needs {world.coins(price)} for {purpose}, and the purse holds "
            f"{world.coins(character.purse)}; the referee can add to it with `earn`."
        )


def pay(world: World, character: Character, price: int, purpose: str) -> int:
    """Gives what was paid, for even an overruled refusal cannot take a purse below nothing."""
    afford(world, character, price, purpose)
    paid = min(price, character.purse)
    _move(world, character, -paid, purpose)
    return paid


def earn(world: World, character: Character, amount: int, reason: str) -> None:
    _move(world, character, amount, reason)


def _move(world: World, character: Character, amount: int, reason: str) -> None:
    if amount:
        character.purse += amount
        verb = "gains" if amount > 0 else "pays"
        text = f"{character.name} {verb} {world.coins(abs(amount))} ({reason}); purse {world.coins(character.purse)}."
        world.tell(
            character, "purse", text, amount=as_number(amount), balance=as_number(character.purse), reason=reason
        )

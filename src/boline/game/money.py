"""The commands that earn, pay and share out money, and sell things."""

from typing import Annotated, Literal, TypedDict

from msgspec import field

from boline.errors import Refusal
from boline.game.characters.rules import find_character, find_characters, find_owner, players
from boline.game.things.rules import Doses, called, find_thing, hand_over, portion
from boline.plugin.commands import Action, Edit, ThingName, Who, about, money
from boline.text import listed, say
from boline.world import Character, World
from boline.world.events import AwaitsReferee
from boline.world.money import Sum, as_number, shares_of
from boline.world.things import require_holding

Amount = Annotated[Sum, money("How much, like 120 or 5gp.")]
Reason = Annotated[str, about("What it is for, as the ledger will show it.")]
Payer = Annotated[str, about("Whose purse it comes from, if it is not new treasure.", pick="character")]
Names = tuple[str, ...]


class Earn(Action, frozen=True):
    """Add to a purse."""

    usage = "earn NAME AMOUNT..."
    example = 'earn Greta 250 --for "a share of the plate"'

    name: Who
    amount: Amount
    reason: Reason = field(default="", name="for")

    def play(self, world: World) -> dict[Literal["purse"], float]:
        character = find_character(world, self.name)
        world.earn(character, world.money(self.amount), self.reason or "earnings")
        return {"purse": as_number(character.purse)}


class Pay(Action, frozen=True):
    """Spend from a purse, or hand money to another character."""

    usage = "pay NAME AMOUNT..."
    example = "pay Greta 12.5 --for lodging"
    players = True

    name: Who
    amount: Amount
    reason: Reason = field(default="", name="for")
    to: Annotated[str, about("The character who receives it.", pick="character")] = ""

    def play(self, world: World) -> dict[Literal["purse"], float]:
        payer = find_owner(world, self.name)
        payee = find_character(world, self.to) if self.to else None
        usual = f"to {payee.name}" if payee and not payee.hidden else "expenses"
        paid = world.pay(payer, world.money(self.amount), self.reason or usual)
        if payee:
            usual = "a payment" if payer.hidden else f"from {payer.name}"
            world.earn(payee, paid, self.reason or usual)
        return {"purse": as_number(payer.purse)}


class Sold(TypedDict):
    thing: str
    purse: float


class Sell(Edit, frozen=True):
    """Sell a book or an item. It stays in the campaign, with no owner. A player needs the referee's approval."""

    usage = "sell NAME THING..."
    example = "sell Greta Picatrix --for 300"
    players = True

    name: Who
    thing: ThingName
    price: Annotated[Sum, money("The whole price.")] = field(name="for")
    doses: Doses | None = None
    to: Annotated[str, about("A character who buys it, and pays.", pick="character")] = ""

    def play(self, world: World) -> Sold:
        seller = find_owner(world, self.name)
        whole, price = find_thing(world, self.thing, seller), world.money(self.price)
        buyer = find_character(world, self.to) if self.to else None
        if whole.owner != seller.id:
            raise Refusal(say("{} does not hold {}; hand it over first, with `give`.", seller.name, whole.name))
        if buyer is seller:
            raise Refusal(f"{seller.name} already holds {whole.name}; name another buyer, or none.")
        require_holding(world, seller, whole)
        thing = portion(world, whole, self.doses)
        if world.needs_approval:
            raise AwaitsReferee("needs a buyer who will pay that price")
        what = called(thing, part=thing is not whole)
        if buyer:
            price = world.pay(buyer, price, f"bought {what}")
        hand_over(world, thing, buyer, part=thing is not whole, verb="sells")
        thing.sold = not buyer
        world.earn(seller, price, f"sold {what}")
        return {"thing": thing.name, "purse": as_number(seller.purse)}


class Split(Edit, frozen=True):
    """Share out money. Any odd hundredths go to the characters who are named first."""

    usage = "split AMOUNT [AMONG...]"
    example = 'split 1000 --half Jost --for "the plate"'
    phrase = "split {amount} among {among} | split {amount}"
    players = True

    amount: Amount
    among: Annotated[Names, about("Who shares, if not the party.", pick="character")] = ()
    half: Annotated[Names, about("Who gets a half share, as a henchman does.", pick="character")] = ()
    without: Annotated[Names, about("Who is left out.", pick="character")] = field(default=(), name="except")
    payer: Payer = field(default="", name="from")
    reason: Reason = field(default="", name="for")

    def play(self, world: World) -> dict[Literal["shares"], dict[str, float]]:
        if not (self.payer or world.refereeing):
            raise Refusal(say("A player can share out only from the character's own purse; name it with --from."))
        payer, total = find_owner(world, self.payer) if self.payer else None, world.money(self.amount)
        if not total:
            raise Refusal("There is no money to share; give a larger AMOUNT.")
        halves = self._halves(world)
        if payer:
            total = world.pay(payer, total, self.reason or "shared out")
        shares = list(zip(halves, shares_of(total, [number for _, number in halves]), strict=True))
        for (sharer, number), share in shares:
            world.earn(sharer, share, self.reason or ("a share" if number == 2 else "a half share"))
        if not world.refereeing and payer:
            # A player is not told of the other purses, and would otherwise not see where the money went.
            each = listed(f"{world.coins(share)} to {sharer.name}" for (sharer, _), share in shares)
            world.tell(payer, "shared", f"{payer.name} shares out {each}.")
        return {"shares": {sharer.name: as_number(share) for (sharer, _), share in shares}}

    def _halves(self, world: World) -> list[tuple[Character, int]]:
        """Each character who shares, with the number of half shares that the character takes."""
        half, out = ({each.id: each for each in find_characters(world, names)} for names in (self.half, self.without))
        named = {each.id: each for each in find_characters(world, self.among) or players(world)} | half
        if not (sharers := [each for each in named.values() if each.id not in out]):
            raise Refusal("No one is left to share it; name them after the sum.")
        for each in sharers:
            # A refusal must not tell a player that an NPC has retired or died.
            if each.retired and world.refereeing:
                world.forbid(f"{each.name} is {each.fate}, and takes no share; leave that name out.")
        return [(each, 1 if each.id in half else 2) for each in sharers]

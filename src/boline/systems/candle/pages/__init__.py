"""The web pages of Book and Candle, and its panel on the referee's printed screen."""

from textwrap import shorten

from boline.game.pages import Block, Given, PlayerAsker, SystemPages, WebPage
from boline.plugin.fields import fields_of
from boline.systems.candle.casting import CandleMagic
from boline.systems.candle.kit import SaveKit
from boline.systems.candle.rulebook import CandleRules
from boline.systems.candle.state import Kit
from boline.text import printed_bonus, spaced
from boline.world import World
from boline.world.money import hundredths


class RitePage(WebPage[PlayerAsker]):
    def opening(self, asker: PlayerAsker, given: Given) -> Given:
        magic = asker.sheet.magic
        assert isinstance(magic, CandleMagic)
        kit = (magic.kit or Kit()).only(magic.trappings)
        candles = max(kit.candles, CandleRules.under(asker.changes).min_candles)
        usual = {"candles": candles, "book": kit.book, "salt": kit.salt, "incense": kit.incense}
        return {**given, **usual, "with": list(kit.devices), "spell": next(iter(asker.sheet.known), "")}

    def figures(self, asker: PlayerAsker, given: Given) -> dict[str, object]:
        kit = {field.key: given[field.key] for field in fields_of(SaveKit) if field.key in given}
        return super().figures(asker, given) | {"kit": kit}


_EXAMPLE = {"level": 3, "spell_level": 2, "book": True}
# The printed page has room for a list of trappings with this many letters.
ROOM_FOR_TRAPPINGS = 330


class CandlePages(SystemPages):
    phone = (
        RitePage(
            "/rite", "candle/rite.html", "prepare", "candle/rite_quote.html", "Rite", "Perform a rite", repeats=True
        ),
    )
    calculator = (
        WebPage("/", "candle/calculator.html", "try rite", "candle/calculator_quote.html", "Rite", defaults=_EXAMPLE),
    )
    readying = "prepare"
    set_up = ("gear",)

    def suits(self, command: str, player: PlayerAsker, *, follows: bool, learns: bool) -> bool:
        useful = CandleRules.under(player.changes).stars if command == "stars" else bool(player.sheet.known)
        return isinstance(player.sheet.magic, CandleMagic) and useful

    def panel(self, world: World) -> list[Block]:
        rules = CandleRules.of(world)
        bonus, feet, extra, backlash = rules.modifiers, rules.distances, rules.extra_minutes, rules.backlash
        fellow = "A fellow" if rules.fellows_counted == 1 else f"Each of {rules.fellows_counted} fellows"
        modifiers = [
            ("Each candle" + ("" if rules.max_candles is None else f", up to {rules.max_candles}"), bonus.candle),
            ("A learnt page, in hand", bonus.book),
            ("An apprentice", bonus.apprentice),
            (f"{fellow} of {rules.fellow_share}% of the level", bonus.fellow),
            ("A ring of salt", bonus.salt),
            (f"Incense, {world.coins(hundredths(rules.incense_price))} per SL", bonus.incense),
            *([("Good stars", bonus.good_stars), ("Ill stars", bonus.ill_stars)] if rules.stars else []),
            (f"INT {rules.high_int} or more", bonus.high_int),
            (f"INT {rules.highest_int} or more", bonus.highest_int),
            ("The caster's lowest spell level", bonus.lowest_level),
            ("The caster's highest", bonus.highest_level),
            ("Hushed voices", bonus.quiet),
            (f"Hostile holy ground, {feet.holy_ground:,} ft per SL", bonus.holy_ground),
            (f"A foe, {feet.foe:,} ft per SL", bonus.foe),
            (f"A magical foe, {feet.magical_foe:,} ft per SL", bonus.magical_foe),
            ("That level's allotment is cast, per SL", bonus.allotment_cast),
        ]
        minutes = [
            ("The rite, per SL", str(rules.minutes_per_level)),
            (f"Each candle beyond {extra.free_candles}", printed_bonus(extra.candle)),
            ("Each helper but the apprentice", printed_bonus(extra.assistant)),
            (f"In salt, each person beyond {extra.free_in_salt}", printed_bonus(extra.salt)),
            ("Hushed voices, per SL", printed_bonus(extra.quiet)),
        ]
        threshold = "SL" if backlash.threshold == 1 else f"{backlash.threshold} × SL"
        unless = ", unless the rite is for a free slot" if rules.safe_allotment else ""
        harm = f"{backlash.dice}d{backlash.sides} per SL{unless}"
        failure = [
            f"A miss bars the spell until dawn. If the die shows {threshold} or less it also deals {harm}.",
            f"Helpers save to escape it ({printed_bonus(backlash.lesser_assistant)} if of lower level).",
            f"Each trapping{', and the book,' if rules.book_is_device else ''} saves or is lost.",
            *([f"Roll on the table {backlash.table} too."] if backlash.table else []),
        ]
        trappings = ", ".join(f"{spaced(name)} {printed_bonus(each)}" for name, each in rules.trappings.items())
        more = f"… The rules page lists all {len(rules.trappings)} trappings."
        note = shorten(f"Trappings: {trappings}.", ROOM_FOR_TRAPPINGS, placeholder=more, break_on_hyphens=False)
        rows = [(words, printed_bonus(each)) for words, each in modifiers]
        return [
            Block("The rite: save against magic", rows, notes=[note], numbers=True),
            Block("Minutes", minutes, numbers=True),
            Block("Failure and backlash", notes=failure),
        ]


PAGES = CandlePages()

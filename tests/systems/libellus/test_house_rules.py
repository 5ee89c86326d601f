"""Every house rule of the Libellus: that play follows it, that odds follow play, and that its bounds can be borne."""

from contextlib import suppress
from fractions import Fraction

import pytest

from boline.cli.grammar import parse
from boline.cli.script import split_words
from boline.dice.exact import explore
from boline.dice.source import Dice
from boline.errors import Forbidden, Refusal
from boline.game.time.rules import advance
from boline.plugin.rulebook import rules_in
from boline.registry import REGISTRY
from boline.systems.libellus.pages import PAGES
from boline.systems.libellus.rulebook import LibellusRules
from boline.world.calendar import DAY
from boline.world.characters import Character
from boline.world.world import World

RULES = {name.removeprefix("libellus."): rule for name, rule in rules_in(LibellusRules).items()}
PARTY = (
    "set common.healing 0",
    "character add Greta --class magic-user --level 3 --int 13 --hp 900 --purse 90000 --spells Sleep,Web"
    " --library 2000 --laboratory 9000",
    "character add Anselm --class cleric --level 2 --faith Catholic --purse 900 --spells Bless",
    "character add Jost --class fighter --level 6 --purse 9000 --spells Sleep",
    "book add Codex --owner Greta --spells Knock,Fly --faulty Fly",
    "book add Glossa --owner Greta --spells Shield --language Greek",
    "item add Slip --form parchment --spell Knock --owner Greta",
)
RESEARCH, POTION = "research Greta Knock --supplies 420", "make potion Greta Web --supplies 400"
COPY, STUDY = "transcribe Greta Knock --from Codex", "study Greta Knock --from Codex"
LAY = ("set libellus.lay-rituals on", "ritual Jost Sleep --supplies 900")
SCHOLAR, ALCHEMIST = "hire Greta scholar", "hire Greta alchemist"
EXPLOSION = "wait 99d --roll laboratory=1 --roll breath=20 --roll blast=4"
WARD = ("item add Ward --form charm --spell Shield --owner Jost", "use Jost Ward --roll save=20")
BLESSING = ("memorise Anselm Bless", "wait 6d", "make holy-water Anselm")
EXPOSED = (
    SCHOLAR,
    f"{COPY} --scholar --roll fault=100",
    "wait 9d",
    'study Greta Knock --from "Greta\'s spellbook" --roll save=20',
    "memorise Greta Knock",
    "cast Greta Knock --roll error=1",
)
ROWS = {
    "ritual": ("ritual Greta Web --supplies 600",),
    "scratch": (RESEARCH,),
    "item": ("research Greta Knock --from Slip --supplies 400",),
    "faulty-copy": (
        *EXPOSED,
        "dismiss Greta scholar",
        'research Greta Knock --from "Greta\'s spellbook" --supplies 99',
    ),
    "good-copy": ("research Greta Knock --from Codex --supplies 99",),
    "transcription": (COPY,),
    "talisman": ("make talisman Greta Web --supplies 700",),
    "potion": (POTION,),
}
WITH_ODDS = ("research", "ritual", "make potion", "make talisman", "make curse", "transcribe", "study")
# Each rule, another value for it, and play that should then go differently.
SCENES = {
    "starting-spells.magic-user": (5, "character add Ida --class magic-user", "show Ida"),
    "starting-spells.elf": (0, "character add Ida --class elf", "show Ida"),
    "memorising.hours-per-level": (3, "memorise Greta Web"),
    "memorising.hours-between": (1, "memorise Greta Web", "memorise Greta Sleep"),
    "loads.cleric": ("light", "memorise Anselm Bless", "character set Anselm --encumbrance heavy", "cast Anselm Bless"),
    "loads.magic-user": ("heavy", "memorise Greta Web", "character set Greta --encumbrance heavy", "cast Greta Web"),
    "lay-rituals": ("on", LAY[1]),
    "own-copy-learnt": ("off", f"{STUDY} --roll save=20", COPY, "wait 9d", 'book show "Greta\'s spellbook"'),
    "short-acts-curse": ("on", "memorise Greta Web --interrupted"),
    "non-casters.levels-added": (0, *LAY),
    "non-casters.divisor": (3, *WARD),
    "non-casters.least-level": (5, *WARD),
    "new-levels.spells": (2, "level-up Greta"),
    "new-levels.cleric-from": (3, "level-up Anselm --spell-level 2 --force"),
    "study.hours-per-level": (2, STUDY),
    "study.aid-hours": (2, "study Greta Shield --from Glossa --aid-hours 1"),
    "study.bonus": (1, "book add Notes --owner Greta --spells Web", "study Greta Web --from Notes --roll save=9"),
    "copy-fault": (50, f"{COPY} --roll fault=30", "wait 9d", 'book show "Greta\'s spellbook"'),
    "working-day": (4, f"{COPY} --roll time=5", "wait 1d"),
    "scholar.error": (0, *EXPOSED),
    "scholar.translation-time": (3, SCHOLAR, f"{COPY} --scholar --translate"),
    "scholar.translation-error": (0, SCHOLAR, f"{COPY} --scholar --translate", *EXPOSED[2:]),
    "curse-spells": ("any", "make curse Greta Web --on Codex --trigger thief --supplies 700"),
    "space.library": (250, "show Greta"),
    "space.laboratory": (250, "show Greta"),
    "loot": ("1d4x25", "loot Greta library 1000 --roll loot=2"),
    "laboratory.saved": ("1d4+30", POTION, "wait 99d --roll laboratory=20"),
    "laboratory.failed": ("1d4+50", POTION, "wait 99d --roll laboratory=2"),
    "laboratory.explodes-on": (3, POTION, "wait 99d --roll laboratory=3"),
    "laboratory.explosion": ("1d4", POTION, EXPLOSION),
    "laboratory.blast": ("1d4+9", POTION, EXPLOSION),
    "laboratory.blast-if-saved": (0, POTION, EXPLOSION),
    "laboratory-wear": (10, POTION, "wait 99d"),
    "explosion-spoils": ("off", f"{POTION} --roll time=2", EXPLOSION),
    "wages.scholar": (7, SCHOLAR),
    "wages.alchemist": (7, ALCHEMIST),
    "wages.days": (7, SCHOLAR, "wait 8d"),
    "scholar-help": ("1d4 days", SCHOLAR, RESEARCH),
    "alchemist-help": ("1d2 weeks", ALCHEMIST, f"{POTION} --roll time=6 --roll help=1"),
    "help-leaves": (3, SCHOLAR, f"{RESEARCH} --roll time=2,2,2"),
    "holy-water.hours": (5, *BLESSING),
    "holy-water.cost": (0, *BLESSING),
    "leftovers": ("100", f"{RESEARCH} --roll time=1,1,1", "wait 9d --roll surplus=9"),
    "interruption-days": (0, f"{RESEARCH} --roll time=1,1,1", "interrupt Greta", "resume Greta", "wait 4d"),
    "curse-chance": (60, POTION, "abandon Greta --roll curse=50"),
    "least-roll": (3, f"{POTION} --roll time=1"),
    "facility": ("required", "research Greta Fly --supplies 900"),
    "doubling": (3, f"{POTION} --no-laboratory"),
    "show-durations": ("on", f"{RESEARCH} --as Greta"),
}
for row, lines in ROWS.items():
    SCENES |= {
        f"works.{row}.dice": ("1d3+20", *lines),
        f"works.{row}.cost": (7, *lines, "wait 2d", "abandon Greta --roll surplus=100"),
        f"works.{row}.facility": (5000, *lines),
        f"works.{row}.resumes": ("off" if LibellusRules().row(row).resumes else "on", *lines, "interrupt Greta"),
    }


@pytest.fixture
def party(new_game):
    def gather(*changes):
        game = new_game()
        game(*PARTY, *(f"set libellus.{change}" for change in changes))
        return game

    return gather


def happenings(game, lines):
    """What comes of play, in figures and not in words."""
    seen = []
    for line in lines:
        try:
            reply = game(line)
            seen.append((reply.result, [event.kind for event in reply.events]))
        except Refusal:
            seen.append("refused")
    sheet = game.sheet("Greta"), game.sheet("Anselm")
    return seen, [each[key] for each in sheet for key in ("hp", "purse", "supplies", "laboratory", "known", "work")]


class Only(Dice):
    """Every face of some rolls, and a middling face for the rest."""

    def __init__(self, dice, names):
        self.dice, self.names = dice, names

    def faces(self, roll, count, sides):
        return (sides // 2 + 1,) * count

    def die(self, roll, sides, by=None):
        return self.dice.die(roll, sides, by) if roll.name in self.names else super().die(roll, sides)

    def total(self, roll, text):
        return self.dice.total(roll, text) if roll.name in self.names else super().total(roll, text)


def played(game, act, rolls, read):
    """The exact spread of something that is read from the real act, played to its end."""

    def play(dice):
        world = World(stored.store, stored.viewer, Only(dice, rolls.split()))
        (worker,) = world.records.all(Character, name=act.name)
        hp, laboratory = worker.hp, worker.facilities.get("laboratory", 0)
        result = {**act.play(world), **world.secret_results}
        advance(world, world.instant + 200 * DAY * 60)
        result |= {"damage": hp - worker.hp, "wear": (laboratory - worker.facilities.get("laboratory", 0)) // 100}
        kinds = [event.kind for event in world.events]
        book = world.records.of_kind("book", owner=worker.id)[0]
        return read(result | {"kinds": kinds, "page": book.pages[-1]})

    with game.campaign.reading() as stored:
        return explore(play).chances()


def assert_odds_are_play(game, line):
    act = parse(split_words(line)).command
    odds = game.campaign.odds(act)
    if line.startswith("study"):
        assert played(game, act, "save", lambda end: end["outcome"]) == odds.outcomes.chances()
        return
    spreads = {"days": "time help", "wear": "laboratory wear", "damage": "laboratory blast breath"}
    for name, rolls in ({"hours": "time"} if "hours" in odds.spreads else spreads).items():
        if name in odds.spreads:
            assert played(game, act, rolls, lambda end, name=name: end[name]) == odds.spreads[name].chances()
    if "hours" in odds.spreads:
        risks = played(game, act, "fault", lambda end: 100 if end["page"].faulty else end["page"].slip)
        assert sum(risk * chance for risk, chance in risks.items()) / 100 == odds.risks["Knock faulty"].chance(bool)
        return
    ends = played(game, act, "time help laboratory save curse", lambda end: frozenset(end["kinds"]))
    for kind, risk in {"failed": "failure", "curse": "curse", "explosion": "explosion"}.items():
        quoted = odds.risks[risk].chance(bool) if risk in odds.risks else 0
        # The risks of a work that can be resumed are those of seeing it through.
        over = {kinds: chance for kinds, chance in ends.items() if "interrupted" not in kinds}
        assert sum(chance for kinds, chance in over.items() if kind in kinds) == quoted * sum(over.values())
    if "curse" not in odds.risks:
        stopped = sum(chance for kinds, chance in ends.items() if "interrupted" in kinds)
        assert stopped == odds.outcomes.chances().get("runs-out", 0)


@pytest.mark.parametrize("name", RULES)
def test_play_follows_each_rule_and_odds_follow_play(party, name):
    value, *lines = SCENES[name]
    usual, changed = party(), party(f"{name} '{value}'")
    differs = False
    for line in lines:
        with suppress(Forbidden):
            if line.startswith(WITH_ODDS):
                assert_odds_are_play(changed, line)
        differs |= happenings(changed, [line]) != happenings(usual, [line])
    assert differs


def extremes(rule):
    if rule.choices:
        return rule.choices[0], rule.choices[-1]
    if rule.name.endswith("-help"):
        return "0 days", "1d18x7 weeks"
    if rule.name.endswith(".dice"):
        return "1d4-200", "1d12+188"
    if rule.tidy:
        return "0", "1d200" if rule.name.endswith("blast") else "1d500x20" if "laboratory" in rule.name else "1d101-1"
    return rule.field.least, rule.field.most


ACTS = ("research Greta Knock --from Codex", "make potion Greta Web", "ritual Greta Web")


def use_everything(game):
    """A rule may refuse an act, but nothing may crash, and what needs no leave must answer."""
    for line in (SCHOLAR, ALCHEMIST, "odds loot Greta library 99", "level-up Greta", STUDY, *BLESSING, *WARD):
        happenings(game, [line])
    for act in ACTS:
        start = f"{act} --supplies {200 * bool(game.result(f'odds {act} --force')['daily_cost'])} --force"
        happenings(game, [f"advise {act}", start, "odds interrupt Greta", "wait 3d", "interrupt Greta"])
        happenings(game, ["odds resume Greta --as Greta", "advise resume Greta --as Greta", "abandon Greta"])
    happenings(game, [f"odds {COPY}", COPY, "interrupt Greta", "odds resume Greta", "resume Greta", "wait 99d"])
    for line in ("try research", "odds try work potion", "advise try work ritual", "try work transcription"):
        assert game(line).text
    assert "{" not in REGISTRY.rules_page(REGISTRY.systems["libellus"], game.result("rules all")["switches"])
    with game.campaign.reading() as world:
        assert len(PAGES.panel(world)) == 4


@pytest.mark.parametrize("end", [0, 1], ids=["least", "most"])
@pytest.mark.parametrize("share", range(4))
def test_the_bounds_can_be_borne(party, end, share):
    """Every rule is at its bound with a quarter of the others, so that the rest cannot hide what it breaks."""
    game = party(*(f"{name} '{extremes(rule)[end]}'" for name, rule in list(RULES.items())[share::4]))
    use_everything(game)
    assert game.result("compare --levels 3 --means lavish")["rows"]


def test_a_running_work_keeps_its_rules(party):
    changes = [f"set libellus.{name} '{scene[0]}'" for name, scene in SCENES.items() if not name.startswith("wages")]
    stopped = ("odds interrupt Greta", "wait 20d", "odds resume Greta --as Greta", "advise resume Greta --as Greta")
    for start, lines in [
        (f"{RESEARCH} --roll time=6,6,6", (*stopped, "interrupt Greta", "resume Greta --supplies 900", "wait 99d")),
        (f"{POTION} --roll time=2", ("odds abandon Greta", f"{EXPLOSION} --roll curse=50")),
        (f"{COPY} --roll time=9", ("interrupt Greta", "odds resume Greta", "resume Greta", "wait 4d", "wait 1d")),
    ]:
        usual, changed = party(), party()
        usual(start)
        changed(start, *changes)
        assert happenings(changed, lines) == happenings(usual, lines)


def test_following_the_advice_costs_what_it_said(party):
    changes = ("leftovers 40", "interruption-days 3", "works.scratch.dice 1d4x3", "works.scratch.cost 10")
    spent = 0
    for face in range(1, 5):
        game = party(*changes)
        advised = game.result("advise research Greta Knock")["rows"][0]["purchases"][0]
        game(f"research Greta Knock --supplies {advised['supplies']} --roll time={face}", "wait 99d")
        for top_up in advised["top_ups"]:
            if game.sheet("Greta")["work"]:
                game(f"resume Greta --supplies {top_up}", "wait 99d")
        assert "Knock" in game.sheet("Greta")["known"]
        spent += 90000 - game.sheet("Greta")["purse"] - game.sheet("Greta")["supplies"]
    assert advised["cost"] == Fraction(spent, 4)


def test_the_calculator_quotes_what_play_does(party):
    game = party("laboratory-wear 10", "works.potion.cost 35")
    tried = game.result("odds try work potion --level 3 --spell-level 2 --int 13 --laboratory 9000 --supplies 400")
    real = game.result(f"odds {POTION}")
    assert tried == real | {"notes": [*real["notes"], tried["notes"][-1]]}
    assert (tried["daily_cost"], tried["stock"], max(map(int, tried["spreads"]["wear"]))) == (35, 400, 1000)


def test_the_odds_of_resuming_give_the_cost_and_the_stock(party):
    game = party()
    game("research Greta Knock --supplies 100 --roll time=6,6,6", "wait 9d")
    odds = game.result("odds resume Greta --supplies 50 --as Greta")
    assert (odds["daily_cost"], odds["stock"]) == (30, 60)


def test_a_faulty_copys_own_cost_does_not_betray_the_fault(party):
    seen = []
    for faulty in ("", "--faulty Light"):
        game = party("works.faulty-copy.cost 90", "works.faulty-copy.resumes off")
        game(f"book add Folio --owner Greta --spells Light {faulty}")
        lines = ("research Greta Light --from Folio --supplies 100", "interrupt Greta", "odds resume Greta")
        seen.append([game(f"{line} --as Greta").text for line in lines])
    assert seen[0] == seen[1]


@pytest.mark.parametrize(
    ("change", "words"),
    [("loot 1d200", "0 to 100"), ("works.scratch.dice 1d100", "50 different"), ("laboratory.blast 1d4-2", "from 0")],
)
def test_dice_have_bounds(game, change, words):
    assert words in game.refused(f"set libellus.{change}")


def test_time_and_help_together_must_stay_small_enough_for_advice(game):
    game("set libellus.scholar-help '1d100 days'")
    assert "smaller dice" in game.refused("set libellus.works.scratch.dice 1d50")


def test_a_renamed_spell_retitles_its_work_and_nothing_else_in_the_title(party):
    game = party()
    game("spell add Gloam --level 1", "book add 'Gloam Lore' --owner Greta --spells Gloam")
    game("research Greta Gloam --from 'Gloam Lore' --supplies 500", "rename spell Gloam --to Dusk")
    assert "research into Dusk from Gloam Lore" in game("wait 9d").text

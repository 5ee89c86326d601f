"""The Maleficar's house rules. Mor and Haste are 3rd level, so the variance is Mor's dice less the opposing ones."""

from fractions import Fraction

import pytest
from msgspec import json

import boline
from boline import verbs
from boline.dice.exact import explore
from boline.errors import Refusal
from boline.plugin.commands import CalculatorContext
from boline.plugin.rulebook import rules_in
from boline.registry import REGISTRY
from boline.systems.maleficar.opposed import Aids
from boline.systems.maleficar.rulebook import MaleficarRules
from boline.systems.maleficar.study import MaleficarStudy, roll_contest
from boline.world.characters import Character

RULES = {name.removeprefix("maleficar."): rule for name, rule in rules_in(MaleficarRules).items()}


@pytest.fixture(autouse=True)
def _maleficar(game):
    game("character add Mor --class magic-user --magic maleficar --level 3 --purse 9000000 --spells Light,Knock")


def study(own, opposing, plan="", rolls=""):
    wait = f"wait --until next --roll own={own} --roll opposing={opposing} {rolls}"
    return [f"learn Mor Haste {plan}", wait, "show Mor --spell Haste"]


def fact(kind, name):
    return lambda replies: next(event.facts[name] for reply in replies for event in reply.events if event.kind == kind)


def key(name):
    return lambda replies: replies[-1].result[name]


def says(words):
    return lambda replies: words in replies[-1].text


BAND, VARIANCE, OUTCOME, REFUSED = key("band"), key("variance"), key("outcome"), "refused"
HALVED, ZONE = study("6,6,6", "2,2,3"), study("1,1,1", "6,6,6", rolls="--roll zone=6")
ANOTHERS_BOOK = ["book add Skull --owner Mor --spells Knock", 'remove book "Mor\'s spellbook"']
SCENARIOS = {
    # The new value; what is played and what is looked at; and what is seen as published, and then under the rule.
    "cataclysm": ("1d6+1", ["wait 1d --roll cataclysm=1,2,3", "show Mor"], key("cataclysm"), 6, 9),
    "cost": (3, ["cast Mor Knock"], key("cost"), 2, 6),
    "bones-dice": ("3d6+4", ["bones Mor --roll bones=3,3,4"], OUTCOME, "fails", "works"),
    "bones.works": (13, ["bones Mor --roll bones=4,4,5"], OUTCOME, "works-at-a-price", "works"),
    "bones.works-at-a-price": (8, ["bones Mor --roll bones=3,3,4"], OUTCOME, "fails", "works-at-a-price"),
    "bones.fails": (3, ["bones Mor --roll bones=1,1,1"], OUTCOME, "backlash", "fails"),
    "weeks": (2, ["learn Mor Haste"], key("days"), 28, 14),
    "parallel-study": ("on", ["learn Mor Haste", "learn Mor Fly"], key("days"), REFUSED, 28),
    "own-dice": ("2d8", study("5,5,5", "1,1,1"), VARIANCE, 12, 7),
    "opposing-dice": ("2d4", study("5,5,5", "4,4,4"), VARIANCE, 3, 7),
    "weeks-dropped": (1, ["learn Mor Haste --weeks 2"], key("days"), 14, REFUSED),
    "weeks-added": (5, ["learn Mor Haste --weeks 9"], key("days"), REFUSED, 63),
    "single-price": (0, ["learn Mor Haste --spend single", "show Mor"], key("purse"), 8999700, 9000000),
    "double-price": (500, ["learn Mor Haste --spend double"], fact("purse", "amount"), -600, -1500),
    "extra-die": (10, study("4,4,4", "1,2,2", "--spend double", "--roll extra=9"), VARIANCE, REFUSED, 16),
    "copy-removes": (2, ["book add Skull --owner Mor --spells Haste", *study("4,4,4", "1,2,3")], VARIANCE, 9, 11),
    "bands.spontaneous": (11, HALVED, BAND, "half-cost", "spontaneous"),
    "bands.half-cost": (12, HALVED, BAND, "half-cost", "memory"),
    "bands.memory": (0, study("3,3,3", "3,3,3"), BAND, "book", "memory"),
    "bands.book": (1, study("3,3,3", "3,3,3"), BAND, "book", "demands"),
    "bands.demands": (-2, study("3,3,3", "4,4,4"), BAND, "demands", "complication"),
    "bands.complication": (-8, study("3,3,3", "6,6,6"), BAND, "complication", "failure"),
    "bands.failure": (-15, ZONE, BAND, "zone", "failure"),
    "tie": ("void", study("3,3,3", "3,3,3"), BAND, "book", "demands"),
    "half-cost": (0, [*HALVED, "cast Mor Haste"], key("cost"), 2, 0),
    "rounding": ("down", [*HALVED, "cast Mor Haste"], key("cost"), 2, 1),
    "book": ("own", [*ANOTHERS_BOOK, "cast Mor Knock --from Skull"], OUTCOME, "cast", REFUSED),
    "book-rounds": (3, ["cast Mor Knock"], says("taking 3 extra rounds"), False, True),
    "failure-penalty": (2, [*ZONE, "cast Mor Light --roll bones=6,6,6"], OUTCOME, "works", "works-at-a-price"),
    "zone-die": (4, ZONE, fact("zone", "days"), None, REFUSED),
    "zone-permanent": (7, ZONE, fact("zone", "days"), None, 6),
    "zone-feet": (5, ZONE, fact("zone", "radius"), 300, 15),
    "demands": ("per-die", study("1,2,5", "4,4,4"), key("drain"), 2, 3),
    "demand-faces.ritual": (6, study("1,2,5", "4,4,4"), says("Ritual:"), True, False),
    "demand-faces.component": (4, study("1,2,3", "4,4,4"), key("drain"), 2, 3),
    "complications.side-effect": (11, study("3,4,4", "6,6,6"), key("complication"), "insanity", "side-effect"),
    "complications.insanity": (12, study("3,4,4", "6,6,6"), key("complication"), "insanity", "transmutation"),
    "complications.transmutation": (10, study("3,3,3", "6,6,6"), key("complication"), "transmutation", "body-horror"),
}


def seen(game, lines, look):
    try:
        return look([game(line) for line in lines])
    except Refusal:
        return REFUSED


@pytest.mark.parametrize("name", RULES)
def test_each_rule_changes_play(game, new_game, name):
    value, lines, look, published, changed = SCENARIOS[name]
    housed = new_game()
    housed("character add Mor --class magic-user --magic maleficar --level 3 --purse 9000000 --spells Light,Knock")
    housed(f"set maleficar.{name} {value}")
    assert (seen(game, lines, look), seen(housed, lines, look)) == (published, changed)


def chances(game, line):
    return {outcome: Fraction(chance) for outcome, chance in game.result(f"odds {line}")["outcomes"].items()}


@pytest.mark.parametrize("name", RULES)
def test_play_meets_the_odds_under_each_rule(game, name):
    """Every total of the Bones is played, and every variance of a plain study that the dice can give."""
    rules = {f"maleficar.{name}": str(SCENARIOS[name][0])}
    game(f"set maleficar.{name} {SCENARIOS[name][0]}")
    book, bands = MaleficarRules.under(rules), {}
    throws = [every_total(dice) for dice in (book.own_dice, book.opposing_dice)]
    played = {}
    for own, (own_faces, chance) in throws[0].items():
        for opposing, (opposing_faces, against) in throws[1].items():
            if own - opposing not in played:
                dice = {"own": own_faces, "opposing": opposing_faces}
                result = boline.reckon(verbs.TryLearn(level=3, spell_level=3), rules=rules, faces=dice).result
                played[own - opposing] = result["outcome"]
            bands[played[own - opposing]] = bands.get(played[own - opposing], 0) + chance * against
    assert chances(game, "learn Mor Haste") == chances(game, "try learn --level 3 --spell-level 3") == bands
    plans = game.result("advise learn Mor Haste")["plans"]
    plain = next(plan for plan in plans if (plan["weeks"], plan["spend"]) == (book.weeks, "none") and plan["available"])
    assert {band: Fraction(chance) for band, chance in plain["outcomes"].items()} == bands
    works = sum(chance for outcome, chance in chances(game, "bones Mor").items() if outcome.startswith("works"))
    compared = next(row for row in game.result("compare --levels 3")["rows"] if row["system"] == "maleficar")
    assert compared["extra"] == pytest.approx(float(works), abs=1e-5)


def every_total(dice):
    """For each total, some faces that give it, and its chance."""
    found = {}
    count, sides = map(int, dice.split("d"))
    for faces, chance in explore(lambda source: source.faces(None, count, sides)).chances().items():
        found[sum(faces)] = faces, found.get(sum(faces), (0, 0))[1] + chance
    return found


@pytest.mark.parametrize(
    ("changes", "aids"),
    [
        ({"own-dice": "2d3", "opposing-dice": "2d4", "extra-die": "2", "weeks": "2"}, (3, "double", True, True)),
        ({"own-dice": "3d2", "opposing-dice": "1d5", "weeks-dropped": "5", "weeks": "6"}, (1, "single", True, False)),
        ({"own-dice": "1d3", "opposing-dice": "3d3", "copy-removes": "2", "weeks-added": "4"}, (8, "none", True, True)),
        ({"own-dice": "2d2", "opposing-dice": "2d3", "copy-removes": "0", "tie": "void"}, (4, "double", True, True)),
    ],
)
def test_every_face_of_every_aid_gives_the_odds(changes, aids):
    changes |= {"bands.spontaneous": "3", "bands.half-cost": "2", "bands.memory": "1", "bands.demands": "-1"}
    changes = {f"maleficar.{name}": value for name, value in changes.items()}
    rules, learner = MaleficarRules.under(changes), Character(name="Mor", class_name="magic-user", magic="maleficar")

    def band(dice):
        own, opposing, _ = roll_contest(
            CalculatorContext(REGISTRY.record_type, changes, dice).scratch(), rules, learner, Aids(*aids)
        )
        return rules.variances.read(sum(own) - sum(opposing))

    study = verbs.TryLearn(**dict(zip(("weeks", "spend", "deciphered", "inducted"), aids, strict=True)))
    assert explore(band).chances() == boline.reckon_odds(study, rules=changes).outcomes.chances()


FEW_DICE, LIKE_DICE = ("0", "10d2+80"), ("1d1", "2d20")
EXTREMES = {"cataclysm": FEW_DICE, "bones-dice": FEW_DICE, "own-dice": LIKE_DICE, "opposing-dice": LIKE_DICE}


@pytest.mark.parametrize("end", [0, -1])
@pytest.mark.parametrize("name", RULES)
def test_everything_runs_at_each_bound(game, tmp_path, name, end):
    rule, (group, _, _) = RULES[name], name.rpartition(".")
    value = str(EXTREMES.get(name, rule.choices or (rule.field.least, rule.field.most))[end])
    # Figures that must agree move together.
    with_it = [each for each in RULES if each.startswith(f"{group}.")] if group else [name]
    with_it = ["single-price", "double-price"] if name.endswith("-price") and not group else with_it
    changes = {f"maleficar.{each}": value for each in with_it}
    rules = MaleficarRules.under(changes)
    (tmp_path / "rules.toml").write_text("\n".join(f'{each} = "{value}"' for each in changes))
    game(f"import rules '{tmp_path / 'rules.toml'}'")
    assert game.campaign.do(verbs.Learn("Mor", "Haste", rules.most_weeks, "double", inducted=True)).result["days"]
    assert sum(chances(game, f"aid Mor --weeks {rules.fewest_weeks}").values()) == 1
    game(
        "advise learn Mor Haste", "wait --until next", "show Mor --spell Haste", "odds cast Mor Knock", "cast Mor Knock"
    )
    game("try learn --spell-level 11 --deciphered", "try learn --level 36", "compare --levels 2")
    assert "The variance" in game("print screen").text
    assert "{" not in game("rules maleficar").text


def test_a_running_study_keeps_its_rules(game):
    game("learn Mor Haste --spend single")
    before = game.result("odds aid Mor --spend double"), game.result("advise learn Mor Haste")
    for rule in ("weeks 20", "own-dice 1d2", "double-price 900", "bands.failure -100", "zone-feet 1"):
        game(f"set maleficar.{rule}")
    assert (game.result("odds aid Mor --spend double"), game.result("advise learn Mor Haste")) == before
    assert "from 1 to 7" in game.refused("aid Mor --weeks 20")
    ended = game("wait 4w --roll own=1,1,1 --roll opposing=6,6,6 --roll money=1,1,1")
    assert (fact("zone", "radius")([ended]), "study" in [roll.name for roll in ended.rolls]) == (300, False)


def test_a_stored_study_that_names_no_weeks_and_no_rules_is_as_published():
    stored = json.decode('{"spell": "Web", "began": 0, "aids": {}}', type=MaleficarStudy)
    world = CalculatorContext(REGISTRY.record_type, {"maleficar.weeks": "9", "maleficar.tie": "void"}, None).scratch()
    assert (stored.aids.weeks, stored.rulebook(world).weeks, stored.rulebook(world).tie) == (4, 4, "void")


def test_the_usual_weeks_re_roll_nothing_and_the_odds_say_what_they_are(game):
    game("set maleficar.weeks 2", "set maleficar.half-cost 25")
    for line in ("learn Mor Haste", "try learn"):
        facts = game.result(f"odds {line}")
        assert (facts["weeks"], facts["usual_weeks"], list(facts["week_range"])) == (2, 2, [1, 5])
        assert "25% cost" in facts["meanings"]["half-cost"]
        assert list(facts["clean_bands"]) == ["spontaneous", "half-cost", "memory", "book"]
    assert "study" not in [roll.name for roll in game("learn Mor Haste", "wait 14d").rolls]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("bands.book 8", "maleficar.bands.memory (7)"),
        ("single-price 201", "maleficar.double-price"),
        ("own-dice 6d6", "exact odds"),
        ("own-dice 3d6+1", "plain dice"),
        ("opposing-dice 4d6kh3", "plain dice"),
    ],
)
def test_figures_that_make_no_sense_are_refused(game, setting, cause):
    assert cause in game.refused(f"set maleficar.{setting}")


def test_the_bones_table_is_shown_as_the_house_has_it(game):
    def spans():
        return [(row["low"], row["high"]) for row in game.result("table show bones")["rows"]]

    assert spans() == [(3, 7), (8, 10), (11, 13), (14, 18)]
    game("set maleficar.bones-dice 1d20", "set maleficar.bones.works 16")
    assert spans() == [(1, 7), (8, 10), (11, 15), (16, 20)]

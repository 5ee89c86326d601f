import json
from contextlib import suppress

import pytest
from msgspec.structs import replace

from boline import Campaign, Refusal, read_calendar
from boline.cli.main import run
from boline.exchange.archive import restore
from boline.exchange.calendars import ChangeCalendar

REALM = """
name = "Marches"
era = "AR"
date = "812-01-29"
weekday = "Forge"
weekdays = ["Plough", "Forge", "Market", "Bell"]
sunday = "bell"
leap-every = 4
months = [
  { name = "Thaw", days = 30 },
  { name = "Lantern Night", days = 1, festival = true },
  { name = "Seed", days = 28 },
  { name = "King's Day", days = 0, leap-days = 1, festival = true },
  { name = "Frost", days = 31 },
]
"""


def foundry(**changes):
    calendar = {
        "name": "Vale",
        "currentDate": {"year": 6, "month": 2, "day": 4, "seconds": 0},
        "leapYear": {"rule": "custom", "customMod": 3, "startingYear": 1},
        "months": [
            {"name": "Dawn", "numberOfDays": 10, "numberOfLeapYearDays": 11, "startingWeekday": None},
            {"name": "Feast", "numberOfDays": 2, "intercalary": True, "intercalaryInclude": False},
            {"name": "Dusk", "numberOfDays": 10, "numberOfLeapYearDays": 10, "numericRepresentationOffset": 1},
        ],
        "weekdays": [{"name": name} for name in ("1st", "2nd", "3rd", "4th", "5th", "6th", "7th")],
        "year": {"prefix": "Year ", "postfix": " of the Vale", "yearZero": 2, "firstWeekday": 3},
        "time": {"hoursInDay": 24, "minutesInHour": 60, "secondsInMinute": 60},
        "moons": [{"name": "Moon"}],
    }
    return calendar | changes


def export(*calendars):
    return json.dumps({"exportVersion": 2, "calendars": calendars}).encode()


@pytest.fixture
def realm(new_game):
    opened = read_calendar(REALM.encode())
    return new_game(date=opened.date, calendar=opened.calendar)


@pytest.fixture
def file(tmp_path):
    def saved(text):
        (tmp_path / "calendar.toml").write_text(text, encoding="utf-8")
        return f'"{tmp_path / "calendar.toml"}"'

    return saved


def test_festivals_stand_outside_the_week_and_the_months(realm):
    days = [realm.result("show")["full_date"], *(realm("wait 1d", "show").result["full_date"] for _ in range(3))]
    assert days == ["Forge 29 Thaw 812 AR", "Market 30 Thaw 812 AR", "Lantern Night 812 AR", "Bell 1 Seed 812 AR"]
    assert realm.result("wait 1mo")["date"] == "0812-05-01"
    assert realm.result('wait --until "Lantern Night 813"')["date"] == "0813-02-01"
    assert realm.result("wait 1mo")["date"] == "0813-03-28"
    assert "King's Day, which has 0 days in 813" in realm.refused("wait --until 813-04-01")
    assert "Did you mean Frost?" in realm.refused('wait --until "3 Forst 813"')


def test_what_is_told_and_exported_follows_the_calendar(realm):
    realm("character add Ida --class magic-user --purse 500", "hire Ida scholar", "wait 31d")
    assert "due on 29 Frost 812 AR" in realm("show Ida").text
    assert "## Seed 812 AR\n\n### 28 Seed 812 AR" in realm('export chronicle --from "1 Seed 812 AR"').text
    assert '"0812-03-28","06:00","Ida",-100' in realm("export ledger").text
    assert "\n28 Seed 812 AR\n" in realm("recap Ida --from 812-03-01").text


def test_holy_water_is_blessed_on_the_day_that_stands_for_sunday(realm):
    realm("character add Odo --class cleric --faith Catholic --purse 50 --prepared Bless", "wait 2d")
    assert "(Bell, in this calendar), and this is Lantern Night 812 AR" in realm.refused("make holy-water Odo")
    assert realm("wait 1d", "make holy-water Odo").result["outcome"] == "blessed"


@pytest.mark.parametrize("source", [REALM.encode(), export(foundry(name="The “Vale”"))])
@pytest.mark.parametrize("days", [0, 2, 500])
def test_a_calendar_comes_back_out_as_it_went_in(new_game, source, days):
    opened = read_calendar(source)
    game = new_game(date=opened.date, calendar=opened.calendar)
    again = read_calendar(game(*[f"wait {days}d"] * bool(days), "export calendar").text.encode())
    assert (again.calendar, again.date, again.notes) == (opened.calendar, game.result("show")["date"], [])


def test_the_gregorian_can_be_edited_into_another_calendar(game):
    own = read_calendar(game("export calendar").text.replace("March", "Windmonth").encode()).calendar
    assert own.weekday(own.read("1 Windmonth 2000")) == "Wednesday"


def test_a_correction_passes_no_time_and_can_be_undone(realm, file):
    realm("wait 10d", "effect add Truce --for 30d")
    reply = realm(f"import calendar {file(REALM.replace('days = 30', 'days = 31').replace('AR', 'AK'))}")
    assert (reply.result["long_date"], reply.result["weekday"]) == ("8 Seed 812 AK", "Market")
    assert "--date 812-01-29" in reply.text
    assert realm.result("effects")["effects"][0]["seconds_left"] == 30 * 86_400
    assert realm("undo", "show").result["full_date"] == "Market 8 Seed 812 AR"


def test_a_campaign_under_way_can_take_one_up(game, file, tmp_path):
    game(f"import calendar {file(REALM)} --preview")
    assert game.result("show")["date"] == "1632-03-01"
    assert game(f"import calendar {file(REALM)}", "wait 2d").result["date"] == "0812-02-01"
    archive = game("export campaign").text
    with Campaign(restore(archive.encode(), lambda _: str(tmp_path / "copy.boline")).path) as copy:
        assert copy.briefing().long_date == "Lantern Night 812 AR"
    document = json.loads(archive)
    next(each for each in document["records"] if each["kind"] == "settings")["record"]["calendar"]["weekdays"] = []
    with pytest.raises(Refusal, match="weekdays"):
        restore(json.dumps(document).encode(), lambda _: str(tmp_path / "bad.boline"))


def test_a_simple_calendar_export():
    opened = read_calendar(export(foundry()))
    rules, day = opened.calendar, opened.calendar.read(opened.date)
    assert rules.in_words(day) == "6 Dusk Year 6 of the Vale"
    assert [year for year in range(9) if rules.is_leap(year)] == [1, 4, 7]
    # Since year 2 began on the 4th: four years of 20 weekdays, a leap day, Dawn, and four days of Dusk.
    assert rules.weekday(day) == rules.weekdays[(3 + 4 * 20 + 1 + 10 + 4) % 7] == "1st"
    weekday, sunday, left_out = opened.notes
    assert "is 1st" in weekday
    assert "7th, stands for Sunday" in sunday
    assert "moons" in left_out


def test_what_the_referee_says_comes_before_the_file():
    opened = read_calendar(
        export(foundry(), foundry(name="Deep")), date="9-2-1", weekday="2ND", sunday="1st", which="deep"
    )
    rules = opened.calendar
    assert (rules.name, rules.sunday, rules.weekday(rules.read("9-3-2"))) == ("Deep", "1st", "2nd")
    assert opened.notes == ["Left out: its moons."]


def test_the_shortest_file_says_all_that_it_assumed():
    opened = read_calendar(b'months = [{name = "Only", days = 10}]', "my-world.toml")
    assert (opened.calendar.name, opened.date) == ("My World", "0001-01-01")
    assert len(opened.notes) == 3
    assert "1 Only 1 is Monday" in opened.notes[2]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (export(foundry(time={"hoursInDay": 20})), "20 hours in a day"),
        (export(foundry(time={"minutesInHour": 100})), "100 minutes in an hour"),
        (export(foundry(leapYear={"rule": "lunar"})), '"lunar"'),
        (export(foundry(months=[{"name": "Dawn"}])), "numberOfDays"),
        (export(foundry(), foundry(name="Deep")), r'2\. "Deep"\nChoose .* --which'),
        (b'{"spells": []}', "no calendar"),
        (f"hours = 20{REALM}", '"hours", which Boline cannot keep'),
        (REALM.replace("leap-every", "leap-evry"), "Did you mean leap-every"),
        (REALM.replace("leap-every = 4", ""), "King's Day has leap days"),
        (REALM.replace("leap-days = 1, ", ""), "no month differs"),
        (REALM.replace("= 4", "= [4, 6]"), "multiple"),
        (REALM.replace("= 4", "= 0"), "leap rule"),
        (REALM.replace("days = 28", 'days = "many"'), 'Month 3: days takes a whole number, not "many"'),
        (REALM.replace(", days = 28", ""), "Month 3 needs its days"),
        (REALM.replace("days = 28", "days = -1"), "0 days or more in Seed"),
        (REALM.replace("days = 28", "days = 99999"), "5,000 days"),
        (REALM.replace('"Market"', '"forge"'), "Forge twice"),
        (REALM.replace('"bell"', '"Belle"'), "Did you mean Bell"),
        (REALM.replace("812-01-29", "812-01-31"), "Thaw, which has 30 days"),
        (REALM.replace("days = 30", 'days = 30, starts-on = "Bell"'), "cannot be Forge"),
        (REALM.replace("28 },", "28 }"), "line 13"),
        ('months = [{name = "Yule", days = 3, festival = true}]', "no festival"),
        ('months = ["Thaw"]', "months is written like"),
    ],
)
def test_what_cannot_be_kept_is_refused_by_name(source, cause):
    with pytest.raises(Refusal, match=cause):
        read_calendar(source if isinstance(source, bytes) else source.encode())


@pytest.mark.parametrize("value", [30.5, "many", [7]])
@pytest.mark.parametrize("key", ["numberOfDays", "numberOfLeapYearDays", "startingWeekday", "intercalaryInclude"])
def test_a_wrong_value_in_an_exports_month_is_refused_by_its_key(key, value):
    with pytest.raises(Refusal, match=f"{key} takes"):
        read_calendar(export(foundry(months=[{"name": "Dawn", "numberOfDays": 30, key: value}])))


def test_an_export_may_write_its_values_as_text():
    month = {"name": "Dawn", "numberOfDays": "30", "intercalary": "false"}
    [dawn] = read_calendar(export(foundry(months=[month]))).calendar.months
    assert (dawn.days, dawn.festival, dawn.in_week) == (30, False, True)


@pytest.mark.parametrize("value", [None, "x", 1.5, -1, 10**30, True, [], [7], {}, {"x": []}])
def test_any_wrong_value_in_an_export_is_refused_or_read_as_a_sound_calendar(value):
    def spoilt(document):
        yield value
        if isinstance(document, dict):
            yield from (document | {key: each} for key, part in document.items() for each in spoilt(part))
        elif isinstance(document, list):
            yield from ([each, *document[1:]] for each in spoilt(document[0]))

    for document in spoilt({"calendars": [foundry()]}):
        with suppress(Refusal):
            opened = read_calendar(json.dumps(document).encode())
            assert opened.calendar.in_digits(opened.calendar.read(opened.date)) == opened.date


def test_new_takes_a_file_and_leaves_none_if_it_is_refused(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "realm.toml").write_text(REALM)
    assert run(["new", "Bad", "--calendar", "realm.toml", "--date", "812-09-01"]) == 1
    assert run(["new", "Bad", "--calendar", "julain"]) == 1
    assert run(["new", "Bad", "--weekday", "Monday"]) == 2
    assert not list(tmp_path.glob("*.boline"))
    assert run(["new", "Realm", "--calendar", "realm.toml", "--date", "1 Seed -5"]) == 0
    assert "1 Seed -5 AR" in capsys.readouterr().out


@pytest.mark.parametrize(
    "months",
    [
        "Thaw 30, Lantern Night 1 festival, Seed 28, King's Day 0/1, festival; Frost 31 days",
        "Thaw\t30\nLantern Night, 1 (Festival)\n\nSeed: 28\nKing's Day 0 / 1 festival\nFrost 31.",
        "Thaw - 30\nLantern Night – 1 – festival\nSeed—28\nKing's Day - 0/1 festival\nFrost = 31",
        "1. Thaw 30\nLantern Night 1 festival\n2) Seed: 28\n- King's Day 0/1 festival\n3.Frost 31",
        "1. Thaw 30, 2. Lantern Night 1 festival, 3. Seed 28, 4. King's Day 0/1 festival, 5. Frost 31",
        "Thaw (30 days), Lantern Night (1 day, festival), Seed (28); King's Day (0/1 days) (festival), Frost(31 days)",
    ],
)
def test_a_calendar_is_typed_in_as_well(game, realm, months):
    week = ("Plough", "Forge", "Market", "Bell")
    typed = ChangeCalendar(name="Marches", months=months, weekdays=week, leap_every=(4,), era="AR")
    game.campaign.do(replace(typed, date="29 Thaw 812", weekday="forge"))
    assert game("export calendar").text == realm("export calendar").text


def test_one_thing_is_changed_and_the_rest_stays(realm):
    realm("calendar change --sunday Market", 'calendar change --era "Year {year}"')
    assert realm.result("show")["full_date"] == "Forge 29 Thaw Year 812"
    realm(
        "calendar change --weekday Bell", "calendar change --months 'Melt 30, L 1 festival, S 28, K 0/1 festival, F 31'"
    )
    assert realm.result("show")["full_date"] == "Bell 29 Melt Year 812"
    assert 'sunday = "Market"' in realm("export calendar").text
    assert "say what to change" in realm.refused("calendar change")
    assert '"Thaw" is not a month' in realm.refused("calendar change --months Thaw")


def test_new_months_leave_the_gregorian_name_and_leap_rule_behind(game):
    reply = game("calendar change --months 'Wet 100, Dry 100' --date 5-01-01")
    assert "By the Magdeburg calendar, today is Monday 1 Wet 5;" in reply.text
    assert "leap" not in game("export calendar").text


def test_a_date_may_have_strokes_if_its_year_comes_first(game):
    for date in ("1493/10/01", "1493.10.1"):
        assert "1 Thaw 1493" in game(f"calendar change --months '{'Frost 3, ' * 9}Thaw 3' --date {date} --preview").text
    assert "is not a date" in game.refused("calendar change --months 'Thaw 30' --date 01/01/12")


OWN = 'calendar change --months "Ash 30, Oak 30" --weekdays Plough,Forge,Bell'
OWN += " --sunday Forge --date 812-02-30 --weekday Forge"


@pytest.mark.parametrize("months", ["Ash 30, Oak 28", "Ash 31, Elm 30", "Ash 30"])
def test_a_change_that_loses_todays_date_asks_for_another(game, months):
    game(OWN)
    assert "--date" in game.refused(f'calendar change --months "{months}"')
    assert game.result(f'calendar change --months "{months}" --date 812-01-05')["weekday"] == "Forge"


@pytest.mark.parametrize(
    ("change", "today"),
    [
        ('--months "Ash 30, Elm 30"', "Forge 30 Elm 812"),
        ('--months "Ash 30, Elm 30" --name Other', "Forge 30 Elm 812"),
        ('--months "Oak 30, Ash 30"', "Forge 30 Oak 812"),
        ('--months "Ash 31, Oak 30"', "Forge 30 Oak 812"),
        ("--weekdays Sow,Forge,Bell", "Forge 30 Oak 812"),
        ("--weekdays Plough,Anvil,Bell", "Anvil 30 Oak 812"),
        ("--weekdays Forge,Plough,Market,Bell", "Forge 30 Oak 812"),
    ],
)
def test_a_change_keeps_today_and_the_holy_day(game, change, today):
    game(OWN, f"calendar change {change}")
    assert game.result("show")["full_date"] == today
    assert f'sunday = "{today.split()[0]}"' in game("export calendar").text


def test_a_corrected_file_with_an_old_date_keeps_today_or_asks(game, line):
    exported = game(OWN, "calendar change --date 812-01-01", "export calendar").text
    today = game("wait 59d", "show").result["full_date"]
    assert "--date" in game.refused(line("calendar", exported.replace('"Oak", days = 30', '"Oak", days = 28')))
    game(line("calendar", exported.replace('"Ash", days = 30', '"Ash", days = 31')))
    assert game.result("show")["full_date"] == today
    assert "--date" in game.refused(line("calendar", 'months = [{ name = "Thaw", days = 20 }]'))


@pytest.mark.parametrize("months", ["Thaw 28-29", "Thaw 28 (29)"])
def test_two_lengths_are_not_read_as_part_of_a_months_name(game, months):
    assert "is not a month and its days" in game.refused(f'calendar change --months "{months}" --date 5-01-01')


def test_a_date_with_no_year_is_in_this_year(realm):
    assert realm.result('wait --until "Lantern Night"')["date"] == "0812-02-01"
    assert realm.result('wait --until "3 Seed"')["date"] == "0812-03-03"
    assert realm.result('wait --until "Seed 5th"')["date"] == "0812-03-05"
    assert "has passed" in realm.refused('wait --until "1 Thaw"')
    assert realm.result('calendar change --date "9 Frost"')["date"] == "0812-05-09"
    assert read_calendar(REALM.encode(), date="2 Seed").date == "0812-03-02"


@pytest.mark.parametrize(
    ("options", "today"), [("", "1 Wet 1"), ("--date 812-01-05", "5 Wet 812"), ('--date "5 Dry"', "5 Dry 1")]
)
def test_a_campaign_that_starts_with_its_own_calendar_never_mentions_the_default_date(new_game, options, today):
    game = new_game(date="1632-01-01")
    assert "1632" not in game.refused('calendar change --months "Wet 9, Dry 9" --date soon')
    reply = game(f'calendar change --months "Wet 9, Dry 9" {options}')
    assert reply.result["long_date"] == today
    assert "1632" not in reply.text + game("log").text + game.refused("wait --until 5th")


@pytest.mark.parametrize(
    ("zero", "leap_from", "year", "leap_days"),
    # The last column is what Simple Calendar's `dateToDays` counts between the two years, worked out by hand.
    [(0, 0, 10, 3), (0, 1, 10, 4), (0, 3, 10, 3), (0, 4, 10, 3), (0, -4, 10, 4), (2, 2, 11, 2), (0, 10, 10, 4)],
)
def test_weekdays_agree_with_simple_calendar_wherever_its_leap_years_start(zero, leap_from, year, leap_days):
    calendar = foundry(
        year={"yearZero": zero, "firstWeekday": 0},
        leapYear={"rule": "custom", "customMod": 4, "startingYear": leap_from},
        currentDate={"year": year},
    )
    opened = read_calendar(export(calendar))
    rules = opened.calendar
    assert rules.weekday(rules.read(opened.date)) == rules.weekdays[((year - zero) * 20 + leap_days) % 7]

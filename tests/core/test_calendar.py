import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boline.errors import Refusal
from boline.world import calendar


@settings(derandomize=True)
@given(st.dates())
def test_gregorian_dates_agree_with_the_standard_library(date):
    dawn = calendar.dawn_on(date.isoformat(), "gregorian")
    assert calendar.iso_date(dawn, "gregorian") == date.isoformat()
    assert calendar.weekday(dawn) == calendar.WEEKDAYS[date.weekday()]
    epoch = calendar.dawn_on("0001-01-01", "gregorian")
    assert (dawn - epoch) // calendar.DAY == (date - datetime.date.min).days


@pytest.mark.parametrize(
    ("julian", "gregorian"),
    [
        ("1582-10-05", "1582-10-15"),
        ("1632-11-06", "1632-11-16"),
        ("1700-02-29", "1700-03-11"),
        ("1752-09-03", "1752-09-14"),
    ],
)
def test_the_two_calendars_name_the_same_days(julian, gregorian):
    dawn = calendar.dawn_on(julian, "julian")
    assert calendar.iso_date(dawn, "gregorian") == gregorian
    assert calendar.iso_date(dawn, "julian") == julian


@pytest.mark.parametrize(
    "date",
    ["1700-02-29", "1632-02-30", "1632-13-01", "1632-00-10", "0000-01-01", "30 February 1632", "1 Thermidor 1632"],
)
def test_a_date_that_does_not_exist_is_refused(date):
    with pytest.raises(Refusal, match=date):
        calendar.dawn_on(date, "gregorian")


@pytest.mark.parametrize(
    ("span", "minutes"), [("30m", 30), ("3t", 30), ("6H", 360), ("2 days", 2880), ("1w 1d", 11520), ("1y", 525600)]
)
def test_spans(span, minutes):
    assert calendar.parse_span(span, 6) == minutes * 60


@pytest.mark.parametrize("span", ["3", "-1d", "1.5h", "3 months", "d"])
def test_a_span_that_cannot_be_read_is_refused(span):
    with pytest.raises(Refusal, match="not a span"):
        calendar.parse_span(span, 6)


def test_the_game_day_turns_at_six_and_the_date_at_midnight(game):
    assert game.result("wait 23h") == {"minutes": 1380, "seconds": 82800, "date": "1632-03-02", "time": "05:00"}
    assert game.result("wait --until dawn") == {"minutes": 60, "seconds": 3600, "date": "1632-03-02", "time": "06:00"}
    assert game.result("wait --until dawn")["minutes"] == 1440
    assert game.result("wait --until 1632-04-01")["date"] == "1632-04-01"
    assert "has passed" in game.refused("wait --until 1632-03-31")
    assert "100 years" in game.refused("wait 101y")

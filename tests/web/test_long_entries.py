"""One wait can hold any number of events, and no page grows with them."""

import pytest

from boline.dice.source import EVERYONE, REFEREE
from boline.engine.history import excerpts
from boline.engine.recovery import check, restore
from boline.errors import Refusal

REFEREES = ["/referee/", "/referee/journal", "/referee/ledger", "/referee/character?name=Greta"]


def sizes(table, years):
    greta, referee = table.client("Greta"), table.client()
    answer = referee.post("/referee/do/wait", json={"fields": {"span": [f"{years}y"]}})
    pages = [*map(referee.get, REFEREES), *(greta.get(f"/player/greta/{page}") for page in ("", "goods", "story"))]
    table.game("undo")
    return [len(each.raise_for_status().content) for each in (answer, *pages)]


@pytest.fixture
def payroll(game, serve):
    game("character add Greta --class magic-user --purse 9000000", *["hire Greta scholar"] * 10)
    return serve(game)


def test_no_page_grows_with_a_wait(payroll):
    assert sizes(payroll, 20) == pytest.approx(sizes(payroll, 2), rel=0.05)


def test_what_is_left_off_can_be_reached(payroll):
    payroll.game("wait 2y")
    referee, rows = payroll.client(), payroll.game("ledger --all").result["rows"]
    assert "more, in <a" in referee.get("/referee/journal").text
    leaves = [referee.get("/referee/ledger", params={"skip": skip}).text for skip in range(0, len(rows), 50)]
    assert sum(leaf.count("<b>Greta</b>") for leaf in leaves) == len(rows)
    assert ["Further back" in leaf for leaf in leaves] == [True] * (len(leaves) - 1) + [False]
    chronicle = referee.get("/referee/download/export/chronicle")
    assert chronicle.text.count("wages for 30 days") == sum("wages" in row["reason"] for row in rows)


def test_the_ledgers_last_counts_rows(payroll):
    payroll.game("wait 2y")
    assert payroll.game("ledger --last 7").result["rows"] == payroll.game("ledger --all").result["rows"][-7:]


def test_kept_excerpts_show_each_viewer_just_what_the_entry_would(game):
    for name in ("Greta", "Jost", "Spy"):
        game(f"character add {name} --class magic-user --purse 90000 --library 5000", *[f"hire {name} scholar"] * 3)
        game(f"research {name} Knock --supplies 900")
    game("character add Idle --class fighter", "character set Spy --role hidden", "wait 3y")

    def shown():
        for viewer in (REFEREE, EVERYONE, "Greta", "Jost", "Idle"):
            with game.campaign.reading(viewer) as world:
                yield excerpts(world, last=3)
        yield from (game(line).text for line in ("ledger --all", "ledger Jost --all"))

    kept = list(shown())
    assert kept[2][-1].left_off
    assert game.campaign.file.db.execute("DELETE FROM excerpts").rowcount
    assert list(shown()) == kept
    with pytest.raises(Refusal, match="filed wrongly"):
        check(str(game.path))


def test_excerpts_go_and_come_back_with_their_entry(game):
    game("character add Greta --class fighter --purse 90000", "hire Greta scholar", "wait 20y", "undo", "earn Greta 1")
    assert [row["amount"] for row in game("ledger --last 2").result["rows"]] == [-100, 1]
    restore(game.path, 1)
    assert "is sound" in check(str(game.path)).text


def test_a_players_briefing_reads_no_other_character(game):
    game(*(f"character add Guest{number} --class fighter" for number in range(5)), "retire Guest1")
    game(
        "rename character Guest3 --to Tomáš",
        "character set Guest4 --role hidden",
        "undo",
        "character set Guest2 --role npc",
    )
    game.campaign.file.db.execute("UPDATE records SET seal = 0 WHERE kind = 'character' AND name != 'guest0'")
    assert game.campaign.briefing("Guest0").party == ["Guest0", "Tomáš", "Guest4"]

"""One wait can hold any number of events, and no page grows with them."""

import pytest

REFEREES = ["/referee/", "/referee/journal", "/referee/ledger", "/referee/character?name=Greta"]


def sizes(table, years):
    greta, referee = table.client("Greta"), table.client()
    answer = referee.post("/referee/do/wait", json={"fields": {"span": [f"{years}y"]}})
    seat = greta.get(table.site.player_links()["Greta"], follow_redirects=True).url.path.rstrip("/")
    pages = [*map(referee.get, REFEREES), *(greta.get(f"{seat}/{page}") for page in ("", "goods", "story"))]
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

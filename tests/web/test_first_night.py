"""The manual's first night, followed step by step."""

import re
from pathlib import Path

from playwright.sync_api import expect
from web.harness import control, notice, tap

from boline.cli.script import build_demo
from boline.web.server.campaigns import Campaigns

GUIDE = Path(__file__).parents[2] / "docs" / "guides" / "first-night.md"


def test_the_first_night_goes_as_the_manual_says(serve, visit, tmp_path):
    screen = visit(serve(None, campaigns=Campaigns(tmp_path, build_demo)).link())
    seen = []

    def press(page, name, within=None):
        scope = page.locator(within or "body")
        control(scope, name).wait_for()
        seen.append(page.locator("body").text_content())
        tap(page, name, scope)
        seen.append(page.locator("body").text_content())

    press(screen, "Start a campaign")
    screen.get_by_label("Title").fill("Bamberg")
    screen.get_by_label("Book and Candle").check()
    press(screen, "Begin")
    crispin, jost = (screen.get_by_role("group", name=f"Character {number}") for number in (1, 2))
    sheet = {"Name": "Crispin", "Level": "3", "Int": "16", "HP": "9", "Spells known": "Sleep, Light, Web"}
    for label, value in sheet.items():
        crispin.get_by_label(label, exact=True).fill(value)
    crispin.get_by_label("Class").select_option("magic-user")
    jost.get_by_label("Name", exact=True).fill("Jost")
    jost.get_by_label("Class").select_option("fighter")
    press(screen, "Add them and play")
    screen.wait_for_url("**/referee/")

    press(screen, "Links")
    phone = visit(screen.get_by_label("Crispin: link").input_value(), phone=True)
    press(screen, "Screen")

    press(phone, "Rite", "nav")
    phone.get_by_role("radio", name="Web").check()
    for _ in range(2):
        press(phone, "One candle more")
    for label in ("The book", "Salt", "Real dice"):
        phone.get_by_label(label).check()
    expect(phone.get_by_role("row", name="Prepared")).to_contain_text("70")
    expect(phone.get_by_role("row", name="Backlash")).to_contain_text("10")
    press(phone, "Prepare")
    for die, result in (("d12", "6"), ("d20", "12")):
        expect(phone.locator("#dice")).to_contain_text(die)
        phone.get_by_label("Die 1").fill(result)
        press(phone, "Use these")
    expect(screen.get_by_role("heading", level=1)).to_contain_text("06:20")

    press(screen, "Light a torch")
    press(phone, "Cast", "nav")
    phone.get_by_text("On…").click()
    phone.get_by_label("Or anyone or anything").fill("the guards")
    press(phone, "Cast", "#dialog")
    expect(screen.locator("#in-effect").get_by_text("6 turns left")).to_have_count(2)
    press(screen, "Wait one turn")
    expect(screen.locator("#in-effect").get_by_text("5 turns left")).to_have_count(2)

    form = screen.locator("#dialog")
    press(screen, "Hurt")
    form.get_by_label("Crispin").check()
    form.get_by_label("Points").fill("4")
    press(screen, "Hurt", "#dialog")
    expect(phone.locator("#dateline")).to_contain_text("5/9")
    press(screen, "Undo", "#undo")
    expect(phone.locator("#dateline")).to_contain_text("9/9")
    press(screen, "Journal")
    press(screen, "Screen")

    press(screen, "Add loot")
    form.get_by_label("Coins").fill("300")
    form.get_by_label("Potions").fill("Fly")
    form.get_by_label("Who carries it").select_option("Crispin")
    press(screen, "Add loot", "#dialog")
    expect(notice(screen)).to_contain_text("Jost gains 150 sp")
    expect(phone.get_by_role("button", name=re.compile("Use.*Potion of Fly"))).to_be_visible()

    press(phone, "Works", "nav")
    phone.get_by_label("The spell to learn").select_option("Shield")
    press(phone, "Ask to learn it")
    press(phone, "Learn a spell", "#dialog")
    press(screen, "Yes")
    expect(notice(screen)).to_contain_text("Crispin learns Shield")

    press(screen, "Wait until dawn")
    expect(notice(screen)).to_contain_text("Torch ends")
    press(screen, "Ready as yesterday")
    expect(notice(screen)).to_contain_text("candles +2, book +4, salt +2")
    assert (tmp_path / "bamberg.boline").exists()

    labels = re.findall(r"(?<!\*)\*(?![*\s])([^*]+)\*(?!\*)", " ".join(GUIDE.read_text(encoding="utf-8").split()))
    assert {label for label in labels if label not in " ".join(seen)} == set()

"""The whole product, from a folder of static files."""

import io
import re
import zipfile
from pathlib import Path

from devices import act, ready, sample, table_in
from playwright.sync_api import expect
from web.harness import tap

PARTY = (("Greta", "libellus", "Sleep"), ("Crispin", "candle", "Web"), ("Zofia", "maleficar", "Light"))
NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
)


def workbook(*rows):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    table = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    body = f'<office:spreadsheet><table:table table:name="Spells">{table}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as ods:
        ods.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        ods.writestr("META-INF/manifest.xml", "<manifest/>")
        ods.writestr(
            "content.xml",
            f"<office:document-content {NAMESPACES}><office:body>{body}</office:body></office:document-content>",
        )
    return file.getvalue()


def go(table, name, heading):
    table.get_by_role("link", name=name, exact=True).first.click()
    ready(table.locator("h1").first.filter(has_text=heading))


def choose_spells(table, name, content):
    tap(table, "Import spells")
    table.get_by_role("dialog").get_by_label("File").set_input_files({"name": name, "mimeType": "", "buffer": content})
    return table.get_by_role("dialog")


def test_a_morning_under_each_system_with_no_network(device, host):
    page, table = device.open(host.address)
    assert sum(size for _, size in host.given) <= 8_580_000
    assert not [path for path, _ in host.given if "importers" in path]
    host.close()
    device.close()

    page, table = device.open(host.address)
    table.get_by_role("link", name="Start a campaign").click()
    ready(table.get_by_label("Title", exact=True)).fill("Ulm")
    table.get_by_role("button", name="Begin").click()
    form = ready(table.locator("#party"))
    expect(page.locator("#tally")).to_have_text("This campaign is not saved to a file.")
    expect(page.locator("#safari")).to_be_hidden()
    for row, (name, magic, spell) in enumerate(PARTY, 1):
        form.locator(f"[name=name-{row}]").fill(name)
        form.locator(f"[name=class-{row}]").select_option("magic-user")
        form.locator(f"[name=magic-{row}]").select_option(magic)
        form.locator("summary").nth(row - 1).click()
        for field, value in {"level": "3", "hp": "9", "purse": "500", "spells": spell}.items():
            form.locator(f"[name={field}-{row}]").fill(value)
    table.get_by_role("button", name="Add them and play").click()
    ready(table.locator("#note-text"))

    page.goto(f"{host.address}#/player/greta/memorise")
    ready(table.get_by_label("1st-level slot 1")).select_option("Sleep")
    act(table, "Memorise these", "Greta memorises Sleep")

    page.goto(f"{host.address}#/player/crispin/rite")
    ready(table.get_by_role("radio", name="Web")).check()
    expect(table.locator("#rite-figures")).to_contain_text("%")
    table.get_by_label("Real dice").check()
    tap(table, "Prepare")
    table.get_by_label("Die 1").fill("7")  # the stars
    tap(table, "Use these")
    expect(table.locator("#dice-title")).to_contain_text("d20")
    table.get_by_label("Die 1").fill("20")
    act(table, "Use these", "rite for Web")
    table.get_by_label("Real dice").uncheck()

    go(table, "Back to your screen", "1 January 1632")
    for name, _, spell in PARTY:
        act(table, f"Cast {spell} for {name}", f"{name} casts {spell}")
    expect(page).to_have_title("Ulm · Boline")
    go(table, "Links", "Links")
    expect(table.get_by_role("main")).to_contain_text("boline serve --lan --campaign ulm.boline")
    expect(table.get_by_role("main")).not_to_contain_text("Revoke")
    expect(page.locator("#tally")).to_be_visible()
    with device.context.expect_page() as projector:
        table.get_by_role("link", name="The projector").click()
    expect(table_in(projector.value).get_by_role("main")).to_contain_text("Greta")
    expect(projector.value.locator("#tally")).to_contain_text("not saved to a file")
    expect(projector.value.locator("#tally")).to_be_hidden()

    # The reader of spreadsheets was never wanted while there was a network.
    page.bring_to_front()
    go(table, "Files", "Files")
    form = choose_spells(table, "spells.ods", workbook(("Name", "Level"), ("Ash Cloud", "2")))
    tap(table, "Import spells", form)
    expect(form).to_contain_text("Try again with a network")


def test_addresses_on_a_first_visit_and_with_back_and_reload(device, host):
    page, table = device.open(f"{host.address}table/compare/?up_to=7")
    expect(table.locator("[name=up_to]")).to_have_value("7")
    table.locator("[name=up_to]").press("ArrowDown")
    expect(page).to_have_url(re.compile(r"/#/compare/\?.*up_to=6"))
    for tab, path in (("Dice", "calculator/dice"), ("Rules", "rules/")):
        table.get_by_role("navigation").get_by_role("link", name=tab, exact=True).click()
        expect(page).to_have_url(f"{host.address}#/{path}")
    page.evaluate("history.back()")
    expect(page).to_have_url(f"{host.address}#/calculator/dice")
    with page.expect_event("load"):
        page.evaluate("location.reload()")
    expect(table_in(page).locator("nav [aria-current]")).to_have_text("Dice")
    page.evaluate("history.back()")
    expect(page).to_have_url(re.compile(r"/#/compare/\?.*up_to=6"))
    page, table = device.open(f"{host.address}#/rules/candle")
    expect(page).to_have_title(re.compile("Book and Candle"))


def test_files_in_and_out(device, host):
    page, table = sample(device, host)
    go(table, "Files", "Files")
    sheet = workbook(("Name", "Level"), ("Ash Cloud", "2"))
    act(table, "Import spells", "Ash Cloud", choose_spells(table, "spells.ods", sheet))
    # The readers are now here for good.
    host.close()
    page.reload()
    table = table_in(page)
    text = "Name,Level\nFlèche ardente,2\nÉpée dansante,3\n".encode("cp1252")
    act(table, "Import spells", "Flèche ardente", choose_spells(table, "spells.csv", text))

    tap(table, "Print screen")
    with device.context.expect_page() as printed:
        table.get_by_role("button", name="Open to print").click()
    expect(printed.value.locator("body")).to_contain_text("The Ashes of Magdeburg")
    printed.value.close()
    page.goto(f"{host.address}#/referee/ledger")
    with page.expect_download() as ledger:
        ready(table.get_by_role("link", name="Download it all")).click()
    assert "Greta" in Path(ledger.value.path()).read_text("utf-8")


def test_every_page_and_download_answers_and_orders_get_their_forecast(device, host):
    """The site leaves out whatever Python it is thought not to need."""
    page, table = sample(device, host)
    go(table, "Commands", "Commands")
    crawl = """async () => {
        const found = new Map([[location.pathname, location.href]]), statuses = {};
        for (const [path, address] of found) {
            const response = await fetch(address);
            statuses[path] = response.status;
            const page = new DOMParser().parseFromString(await response.text(), "text/html");
            for (const each of page.querySelectorAll("a[href^='/'], form[method=get][action]")) {
                const next = new URL(each.getAttribute("href") ?? each.getAttribute("action"), address);
                if (!found.has(next.pathname)) found.set(next.pathname, next.href);
            }
            await new Promise((resolve) => setTimeout(resolve, 10)); // within the limit on requests
        }
        return statuses;
    }"""
    statuses = table.evaluate(crawl)
    assert {path: status for path, status in statuses.items() if status not in (200, 400, 422)} == {}
    for path in ("versions", "download/export/campaign", "download/export/chronicle", "download/export/rules"):
        assert statuses[re.sub(r"^http://[^/]+", "", f"{host.address}table/referee/{path}")] == 200

    page.goto(f"{host.address}#/referee/orders")
    expect(ready(table.locator(".lanes > li").first)).to_be_visible()
    expect(table.get_by_text("counted from 400 plays").first).to_be_visible()

"""Previewing an import on the web, and correcting it in the grid."""

import pytest
from playwright.sync_api import expect
from web.harness import both_browsers, notice, photograph, scrolls_sideways, serious_findings, tap


class ImportForm:
    def __init__(self, table, visit, what, **options):
        self.page, self.what = visit(table.link(), **options), what
        tap(self.page, "Files")
        tap(self.page, what)
        self.dialog = self.page.get_by_role("dialog")
        self.answer = self.dialog.get_by_role("status")

    def field(self, label):
        return self.dialog.get_by_label(label, exact=True)

    def preview(self, text):
        self.field("Or paste it").fill(text)
        tap(self.page, "Preview")
        expect(self.answer).not_to_be_empty()

    def choose(self, name, data):
        self.field("File").set_input_files({"name": name, "mimeType": "text/csv", "buffer": data})
        expect(self.answer).not_to_be_empty()

    def type(self, label, text):
        self.field(label).fill(text)
        self.field(label).blur()

    def press(self, line, button):
        tap(self.page, button, self.dialog.locator(f'tbody[data-place="Line {line}"]'))

    def finish(self):
        tap(self.page, self.what, self.dialog)
        expect(notice(self.page)).to_contain_text("Read ")


def rows_of(table, name):
    return [row["text"] for row in table.game.result(f'table show "{name}"')["rows"]]


@both_browsers
def test_a_tables_cells_and_rows_are_corrected(table, visit):
    form = ImportForm(table, visit, "Import table")
    expect(form.dialog.locator("label:visible")).to_have_text(["File", "Or paste it", "Replace"])
    form.preview("Rains\n\n1. Frogs\n2. Hial\n3. Crème\n4. brûlée\n5. Ash\n\nSoot, at night")
    expect(form.field("Name")).to_have_value("Rains")
    form.type("Line 4, column 2", "Hail, <b>hard</b>")
    form.press(6, "Drop")
    expect(form.answer).to_contain_text("No row has 4, after line 5")
    form.press(6, "Restore")
    form.type("Line 6, column 1", "")
    form.press(6, "Join up")
    form.type("Line 7, column 1", "4")
    form.press(8, "Restore")
    expect(form.answer).to_contain_text("Line 8: the row has no roll")
    form.type("Line 8, column 1", "5-6")
    expect(form.answer).to_contain_text("a d6 table of 5 rows")
    expect(form.answer).not_to_contain_text("--die")
    assert "Rains" not in table.game("tables").text
    assert serious_findings(form.page) == []
    photograph(form.page, "import-table")
    form.finish()
    assert rows_of(table, "Rains") == ["Frogs", "Hail, <b>hard</b>", "Crème brûlée", "Ash", "Soot, at night"]


def test_a_preview_leaves_the_rows_as_they_were_written(table, visit):
    form, row = ImportForm(table, visit, "Import table"), 'Say `rest` --force to the "FILE" on 1632-03-01'
    form.preview(f"Omens\nd2;Omen\n1;{row}\n2;Frogs")
    expect(form.answer).to_contain_text(row)
    expect(form.answer).not_to_contain_text("--column")


@both_browsers
def test_columns_are_chosen_from_menus(table, visit):
    form = ImportForm(table, visit, "Import table")
    form.preview("Moods,,\nA,B,Mood\n1,1-2,Sour\n2,3+,Sweet")
    expect(form.answer).to_contain_text("2 roll columns")
    form.field("Column 1 holds").select_option("")
    form.field("Column 2 holds").select_option("roll")
    form.field("Die").fill("d8")
    form.field("Die").press("Enter")
    expect(form.answer).to_contain_text("3 to 8  Sweet")
    assert "Moods" not in table.game("tables").text
    form.finish()
    assert table.game.result("table roll Moods --roll table=8")["text"] == "Sweet"


def test_one_of_several_tables_is_chosen_and_never_overwrites_by_its_title(table, visit):
    text = "Pets\n1. Goat\n2. Eel\n\nIlls\n1. Itch\n2. Ague"
    form = ImportForm(table, visit, "Import table")
    form.preview(text)
    form.dialog.get_by_label("Which do you want?").select_option("Ills")
    expect(form.field("Name")).to_have_value("Ills")
    form.finish()
    assert rows_of(table, "Ills") == ["Itch", "Ague"]
    form = ImportForm(table, visit, "Import table")
    form.preview("Ills\n1. Gout\n2. Pox")
    expect(form.answer).to_contain_text("no title")


def test_a_doubtful_line_must_be_answered(table, visit):
    form = ImportForm(table, visit, "Import table", phone=True, viewport={"width": 390, "height": 844})
    form.preview("Omens\n\n1. A crow.\n2. A bell that rings for\nSaint Odo.")
    tap(form.page, "Import table", form.dialog)
    assert "Omens" not in table.game("tables").text
    assert not scrolls_sideways(form.page)
    photograph(form.page, "import-question")
    form.field("Part of the row above").click()
    form.finish()
    assert rows_of(table, "Omens") == ["A crow.", "A bell that rings for Saint Odo."]


@both_browsers
def test_spells_are_given_columns_and_near_misses_are_answered(table, visit):
    form = ImportForm(table, visit, "Import spells", viewport={"width": 1366, "height": 768})
    rows = 'Zauber,Stufe,Text,Twist\nMagic Missle,1,Darts,\n"Slep",2,Naps,It lies\nMoth Light,1,Glows,\nOops,9,,'
    form.choose("hedge.csv", rows.encode())
    for column, use in ((1, "name"), (2, "level"), (4, "notes")):
        form.field(f"Column {column} holds").select_option(use)
    form.press(5, "Drop")
    expect(form.dialog.get_by_role("group", name="the known spell")).to_have_count(2)
    photograph(form.page, "import-spells")
    form.field("It is Magic Missile").check()
    form.field("It is a new spell").last.check()
    expect(form.answer).to_contain_text("To be added: Slep and Moth Light.")
    assert serious_findings(form.page) == []
    form.finish()
    assert table.game.result('spell show "Magic Missile"')["description"] == "Darts"
    assert table.game.result("spell show Slep")["note"] == "It lies"
    assert "hedge.csv" in table.game("log --last 1").text


def test_the_encoding_is_corrected_and_a_stale_preview_goes(table, visit):
    form = ImportForm(table, visit, "Import spells")
    form.choose("far.csv", "Name,Level\n魔法,2\n".encode("shift_jis"))
    expect(form.dialog).to_contain_text("If letters look wrong")
    form.dialog.get_by_text("More options").click()
    form.type("Encoding", "shift_jis")
    expect(form.answer).to_contain_text("魔法 (magic-user level 2")
    expect(form.answer).to_contain_text("Secret until")
    form.field("Open").check()
    expect(form.answer).not_to_contain_text("Secret until")
    form.field("Or paste it").fill("Name\nAsh")
    expect(form.answer).to_be_hidden()


@pytest.mark.parametrize("what", ["Import table", "Import spells"])
def test_the_sample_sheet_imports(table, visit, what):
    form = ImportForm(table, visit, what)
    with form.page.expect_download() as download:
        form.dialog.get_by_role("link", name="sample sheet").click()
    form.choose("sample.csv", download.value.path().read_bytes())
    form.finish()


def test_only_the_referee_has_the_grid(table):
    sent = {"fields": {"file": "MSBhCjIgYg=="}}
    assert "<textarea" in table.client().post("/referee/grid/import/table", json=sent).text
    assert table.client().post("/referee/grid/import/party", json=sent).status_code == 404
    assert table.client("Greta").post("/player/greta/grid/import/table", json=sent).status_code == 403


OMENS = {
    "Cold Hearth": "No fire will light for 2 hours.",
    "Late Bell": "3 churches ring thirteen.",
    "Sour Milk": "Every pail in the village turns.",
    "Clear Water": "The well shows tomorrow, or 1d4 days on.",
}


def each_omen(layout):
    return "\n".join(layout.format(n=n, name=name, text=text) for n, (name, text) in enumerate(OMENS.items(), 1))


LAYOUTS = {
    "numbered list": f"<ol>{each_omen('<li><b>{name}.</b> {text}</li>')}</ol>",
    "list of paragraphs": f"<ol>{each_omen('<li><p><b>{name}</b></p><p>{text}</p></li>')}</ol>",
    "bullets": f"<ul>{each_omen('<li>{name}: {text}</li>')}</ul>",
    "table": f"<table><tr><th>d4<th>Name<th>Effect{each_omen('<tr><td>{n}<td>{name}<td>{text}')}</table>",
    "table with no header": f"<table>{each_omen('<tr><td><p>{n}</p><td><p>{name}</p><p>{text}</p>')}</table>",
    "numbered paragraphs": each_omen("<p><b>{n}. {name}</b><br>\n{text}</p>"),
    "numbered headings": each_omen("<h3>{n}. {name}</h3><p>{text}</p>"),
    "bold names over paragraphs": each_omen("<p><strong>{n}) {name}</strong></p><p>{text}</p>"),
    "one paragraph of lines": f"<p>{each_omen('{n} - {name}: {text}<br>')}</p>",
    "a div for each line": each_omen("<div><b>{n}.</b>&nbsp;{name}</div><div>{text}</div><div><br></div>"),
    "paragraphs with no numbers": each_omen("<p><i>{name}.</i> {text}</p>"),
    "preformatted": "<pre>" + each_omen(" {n}  {name}: {text}") + "</pre>",
}
POST = """<header><h1>Notes from the Fens</h1><ul><li><a href="#">Home</a><li><a href="#">About</a></ul></header>
<p>12 March 2031</p><p>We played our 2nd game this week, and 3 omens came up.</p>
<main><h2>d4 Omens</h2>{}</main>
<p>Tell me how it goes in your game!</p><p>Labels: omens, tables</p><h4>2 comments:</h4><p>I like the bell.</p>"""
# In a whole post, nothing shows whether the paragraphs after these belong to the table.
ASKED_ABOUT = {"numbered headings", "bold names over paragraphs", "paragraphs with no numbers"}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_blogs_table_is_copied_and_comes_out_right_or_asks(table, visit, layout):
    form = ImportForm(table, visit, "Import table")
    blog = form.page.context.new_page()
    blog.set_content(POST.format(LAYOUTS[layout]))
    for copied in ("main", "body"):
        blog.evaluate("(part) => getSelection().selectAllChildren(document.querySelector(part))", copied)
        blog.keyboard.press("ControlOrMeta+C")
        form.field("Or paste it").fill("")
        form.field("Or paste it").press("ControlOrMeta+V")
        expect(form.answer).not_to_be_empty()
        asks = form.dialog.locator(".question").count() or "Read a d4 table" not in form.answer.inner_text()
        assert bool(asks) == (copied == "body" and layout in ASKED_ABOUT), form.answer.inner_text()
        if not asks:
            lines = form.answer.inner_text().split("\n")
            for number, (name, text) in enumerate(OMENS.items(), 1):
                [row] = [line.strip() for line in lines if line.strip().startswith(f"{number}  ")]
                assert row.removeprefix(f"{number}  {name}").removesuffix(text).strip() in ("", ".", ":", "–")

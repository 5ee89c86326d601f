"""Roll tables as they come out of browsers, PDFs, wikis and spreadsheets."""

import json

import pytest
from exchange.roll_tables import read_tables
from exchange.workbooks import xlsx

from boline.errors import Refusal
from boline.exchange.reading.source import Source


def source_of(content, name=""):
    return Source(content if isinstance(content, bytes) else content.encode(), name)


def read(content, filename="", **options):
    [table] = read_tables(source_of(content, filename), **options)
    return table


def results(content, **options):
    return [row.text for row in read(content, **options).rows]


def spans(content, **options):
    table = read(content, **options)
    return table.die, [(row.low, row.high, row.text) for row in table.rows]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("Find,Weight\nBone,2\nAsh,1\nTin,1", {}),
        ("weight;item\n2;Bone\n1;Ash\n0;Gold\n1;Tin\n4;Total", {}),
        ("| Find | Chance |\n|---|---|\n| Bone | 50% |\n| Ash | 25.0% |\n| Tin | 25% |", {"die": None}),
        ("Find\tOdds\nBone\t1/2\nAsh\t1/4\nTin\t1/4", {}),
        ("Find,Weight\nBone,0.666666666666667\nAsh,0.333333333333333\nTin,3.33333333E-01", {}),
        ('Find,Weight\nBone,"2,000"\nAsh,"1,000"\nTin,"1,000"', {}),
        ("Find;Probability\nBone;0,5\nAsh;0,25\nTin;0,25", {}),
        ("Find,Gewicht\nBone,2\nAsh,1\nTin,1", {"column": "weight=Gewicht"}),
        ("Bone,2\nAsh,1\nTin,1", {"column": "weight=2"}),
        ("2x Bone\n1x Ash\n1x Tin", {"column": "weight=1"}),
        ("Bone (2)\nAsh (1)\nTin (1)", {"column": "weight=2"}),
        ("Find,%\nBone,50\nAsh,25\nTin,25", {}),
        ("2 Bone\n1 Ash\n1 Tin", {"column": "weight=1"}),
        (xlsx({"A": [["Find", "Weight"], ["Bone", 0.5], ["Ash", 0.25], ["Tin", 0.25]]}), {}),
    ],
    ids=lambda content: content[:20] if isinstance(content, str) else "",
)
def test_weights(content, options):
    table = read(content, **options)
    sides = int(table.die[1:])
    assert {row.text: (row.high - row.low + 1) / sides for row in table.rows} == {"Bone": 0.5, "Ash": 0.25, "Tin": 0.25}


@pytest.mark.parametrize("weight", ["", "some"])
def test_a_missing_weight_is_named(weight):
    with pytest.raises(Refusal, match='Line 2: "Bone" has no weight'):
        read(f"Find,Weight\nBone,{weight}\nAsh,1\nTin,2")


def test_a_weight_beside_a_roll_is_part_of_the_result():
    assert results("d2,Find,Weight\n1,Anvil,90\n2,Pin,1") == ["Anvil – Weight: 90", "Pin – Weight: 1"]
    assert results("Weight,d2,Find\n90,1,Anvil\n1,2,Pin") == ["Anvil – Weight: 90", "Pin – Weight: 1"]


@pytest.mark.parametrize("text", ["Bone,3\nAsh,2\nTin,1", "3 Bone\n2 Ash\n1 Tin", "Find,N\nBone,5\nAsh,1\nTin,1"])
def test_numbers_that_may_be_weights_are_asked_about(text):
    with pytest.raises(Refusal, match="--column weight="):
        read(text)


@pytest.mark.parametrize(
    "wrapped",
    [
        "10 feet from the door",
        "2-12 rats at the door",
        "3 rounds at the door",
        "1 turn at the door",
        "50% of the door",
        "2d6 rats at the door",
    ],
)
@pytest.mark.parametrize("mark", ["", "."])
def test_a_line_wrapped_by_a_pdf(wrapped, mark):
    text = (
        f"d4 Omen\n1{mark} A crow\n2{mark} A shape stands\n{wrapped}\n"
        f"3{mark} Sour milk\n4{mark} A bell rings for\n9 days"
    )
    assert results(text) == ["A crow", f"A shape stands {wrapped}", "Sour milk", "A bell rings for 9 days"]


PDF = (
    "d3\n1 The caster coughs up a small and very poi-\nsonous toad.\n"
    "2 Every candle within a mile burns blue at\nonce.\n"
    "3 The nearest well is found to be full of ink.\nNobody minds."
)


@pytest.mark.parametrize(
    ("text", "first", "without", "within"),
    [
        (PDF, 2, "The nearest well is found to be full of ink.", "is found to be full of ink. Nobody minds."),
        ("1) A goat\n2) An eel\nby a reader", 1, "An eel", "An eel by a reader"),
        ("1. A goat.\n2. An eel of\nSaint Odo.", 1, "An eel of", "An eel of Saint Odo."),
        ("1 A shape\nSaint Odo knows\n2 A bell for\n9 days", 1, "A bell for", "A bell for 9 days"),
        ("1 Ash\n2 Elm\n3 Oak\n\n4 Comments", 1, "Oak", "Comments"),
        ("1. Ash\n2. Elm\n3. Oak\n4 Comments", 1, "Oak", "Comments"),
        ("1. Ash\n2. Roll again:\n\nOak or elm", 1, "Roll again:", "Roll again: Oak or elm"),
        ("1. Ash\n2. Elm\n\n- It falls", 1, "Elm", "Elm - It falls"),
        ("1 Ash\n2 Elm\n3 Bells for\n4 days", 1, "Bells for", "days"),
    ],
)
def test_a_doubtful_last_line_is_asked_about(text, first, without, within):
    last = text.count("\n") + 1
    with pytest.raises(Refusal, match=rf"Is line {last}, .*--lines {first}-{last},.*--lines {first}-{last - 1}"):
        read(text)
    assert results(text, lines=f"{first}-{last - 1}")[-1] == without
    assert results(text, lines=f"{first}-{last}")[-1].endswith(within)


def test_a_word_broken_over_lines_is_joined():
    assert results(PDF, lines="2-6")[0] == "The caster coughs up a small and very poi-sonous toad."


def test_rows_with_names_keep_their_sentences():
    text = "1. Ash\nIt burns.\n\n2. Elm\nIt falls.\n\n3. Oak\nIt stands.\n\nThanks for reading."
    assert results(text) == ["Ash – It burns.", "Elm – It falls.", "Oak – It stands."]


@pytest.mark.parametrize(
    "text", ["1 Ash 4 Oak\n2 Elm 5 Yew\n3 Fir 6 Box", "1. Ash   4. Oak\n2. Elm   5. Yew\n3. Fir   6. Box"]
)
def test_a_page_in_two_columns(text):
    assert results(text) == ["Ash", "Elm", "Fir", "Oak", "Yew", "Box"]


@pytest.mark.parametrize(
    "footer",
    [
        "Posted by the keeper at 3:46 PM\n2 comments:\nLabels: tables, magic",
        "\n12 Comments\nLeave a reply",
        "Share this:\nLike this:\n1 Response",
        "\n25 April 2022\n\nposted in tables | permalink",
        "Tags: osr, d4\n\n7 thoughts on “Omens”",
    ],
)
def test_a_blogs_footer_is_left_out_and_reported(footer):
    source = source_of(f"Omens\n1. A crow\n2. A moon that\nhangs\n3. Milk\n4. A bell\n{footer}")
    [table] = read_tables(source)
    assert [row.text for row in table.rows] == ["A crow", "A moon that hangs", "Milk", "A bell"]
    assert all(any(line in note for note in source.notes.skipped) for line in footer.split("\n"))


@pytest.mark.parametrize("footer", ["\n12 Comments\nLeave a reply", "Share this:\n1 Response", "\n25 April 2022"])
def test_a_footer_that_is_numbered_like_the_rows_is_asked_about(footer):
    text = f"1 A crow\n2 A moon\n3 Milk\n4 A bell\n{footer}"
    with pytest.raises(Refusal, match=r"[Ll]ine 6"):
        read(text)
    assert results(text, lines="1-4") == ["A crow", "A moon", "Milk", "A bell"]


@pytest.mark.parametrize(
    "text",
    [
        "| \nd2\n | \nPet\n |\n| --- | --- |\n| \n1\n | \nA goat\n |\n| \n2\n | \nAn eel\n |\n\nThe end",
        "|\n\nd2\n\n|\n\nPet\n\n|\n|---|---|\n|\n\n1\n\n|\n\nA goat\n\n|\n|\n\n2\n\n|\n\nAn eel\n\n|",
        "| d2\n| Pet\n|---\n| 1\n| A goat\n| 2\n| An eel",
        "| d2 |\n| Pet |\n| 1 |\n| A goat |\n| 2 |\n| An eel |",
        "| d2 | Pet |\n|---|---|\n| 1 | A\ngoat |\n| 2 | An\n\neel |",
        "| d2 | Pet\n|---|---\n| 1 | A goat\n| 2 | An eel\nThe end",
        "d2 | Pet\n--|--\n1 | A [[goat]]\n2 | An [[Fish#Eel\\|eel]]\n^pets",
        "| 1 | A goat |\n|---|---|\n| 2 | An eel |",
        "d2\tPet\n1\tA\ngoat\n2\tAn\neel",
        "Chance,Pet\n1-1,A goat\n2,An eel",
        "1. A [[beasts/goat|goat]]\n2. An [[eel]]",
        "1 ...... A goat\n2 . . . . . An eel",
        "|d2|Pet|\n|-|-|\n|1|![[goat.png]] A ==goat==|\n|2|An eel %%a witch | or not%%|",
        "<table><tr><th>d2<th>Pet<tr><td>1<td><p>A <b>goat</b></p><tr><td>2<td>An<br>eel</table>",
        "Words.\n\n<TABLE>\n<tr>\n<td>1</td>\n<td>A goat</td>\n</tr>\n<tr><td>2</td><td>An eel</td></tr>\n</TABLE>",
        "<h3>Pets</h3><ol><li>A goat</li><li>An\n<i>eel</i></li></ol><p>Share this</p>",
        "<ol><li>A goat</ol><ol start=2><li>An eel</ol>",
        "> | d2 | Pet |\n> |---|---|\n> | 1 | A goat |\n> | 2 | An eel |",
    ],
)
def test_a_table_as_converters_and_wikis_write_it(text):
    assert spans(text) == ("d2", [(1, 1, "A goat"), (2, 2, "An eel")])


@pytest.mark.parametrize(
    "text", ["1,2 Ash\n3,4 Elm\n5,6 Oak", "1, 2 Ash\n3 or 4 Elm\n5/6 Oak", "1-2 Ash\n3 & 4: Elm\n5,6. Oak"]
)
def test_rolls_written_as_pairs(text):
    assert spans(text) == ("d6", [(1, 2, "Ash"), (3, 4, "Elm"), (5, 6, "Oak")])


ROWS = "| d2 | Pet |\n|---|---|\n| 1 | Goat |\n| 2 | Eel |\n"


@pytest.mark.parametrize(
    "text",
    [
        f"# Witches\n\n## Contents\n- Pets\n\n**Familiars**\n\n{ROWS}",
        f"# Familiars\n\n## Contents\n\n- [Pets](#pets)\n\n{ROWS}",
        f'### <span id="pets">Familiars</span>\n\n{ROWS}',
        f'## <a name="pets"></a><b>Familiars</b>\n{ROWS}',
        f"Table 3: Familiars\n\n{ROWS}",
        f"---\ntags: [a]\n---\nFamiliars\n=========\nA witch has one.\n\nShe feeds it.\n\nIt bites.\n\n{ROWS}",
        "Familiars\nd2 Pet\n1 Goat\n2 Eel",
        "Home\nAbout\nMonday, 25 April\n\nSome words first.\n\nFamiliars\n\nRoll a d2.\n\n1. Goat\n2. Eel",
        "<html><h1>Blog</h1><table><caption>Familiars</caption><tr><td>1<td>Goat<tr><td>2<td>Eel</table></html>",
        "<table><tr><th colspan=2>Familiars<tr><th>d2<th>Pet<tr><td>1<td>Goat<tr><td>2<td>Eel</table>",
        "Familiars,\nd2,Pet\n1,Goat\n2,Eel",
        xlsx({"Familiars": [["d2", "Pet"], [1, "Goat"], [2, "Eel"]], "About": [["Made in spring"], ["By us"]]}),
    ],
    ids=lambda content: content[:25] if isinstance(content, str) else "workbook",
)
def test_a_table_is_named_by_its_caption(text):
    table = read(text)
    assert (table.name, [row.text for row in table.rows]) == ("Familiars", ["Goat", "Eel"])


def foundry(name, *texts):
    rows = [{"text": text, "range": [place, place]} for place, text in enumerate(texts, 1)]
    return {"name": name, "formula": f"1d{len(texts)}", "results": rows}


PACK = [foundry("Pets", "Goat", "Eel"), foundry("Ills", "Itch", "Ague", "Gout")]


@pytest.mark.parametrize(
    "content",
    [
        "Pets\n1. Goat\n2. Eel\n\nIlls\n1. Itch\n2. Ague\n3. Gout",
        "Pets\n1 Goat\n2 Eel\nIlls\n1 Itch\n2 Ague\n3 Gout",
        f"## Pets\n{ROWS}\n## Prices\n|Cost|Thing|\n|-|-|\n|5|Rope|\n|90|Mule|\n\n"
        "## Ills\n|d3|Ill|\n|-|-|\n|1|Itch|\n|2|Ague|\n|3|Gout|",
        f"## Pets\n{ROWS}\n## Ills\nRoll a d3.\n1. Itch\n2. Ague\n3. Gout",
        "Pets,\nd2,Result\n1,Goat\n2,Eel\n,\nIlls,\nd3,Result\n1,Itch\n2,Ague\n3,Gout",
        "Pets,\nd2,Result\n1,Goat\n2,Eel\nIlls,\nd3,Result\n1,Itch\n2,Ague\n3,Gout",
        "Pets\n1\tGoat\n2\tEel\n\nIlls\n1\tItch\n2\tAgue\n3\tGout",
        "d2,Pets,,d3,Ills\n1,Goat,,1,Itch\n2,Eel,,2,Ague\n,,,3,Gout",
        json.dumps(PACK),
        "\n".join(map(json.dumps, [*PACK, {"name": "A folder"}])),
        xlsx({"Pets": [[1, "Goat"], [2, "Eel"]], "Ills": [[1, "Itch"], [2, "Ague"], [3, "Gout"]]}),
    ],
    ids=lambda content: content[:25] if isinstance(content, str) else "workbook",
)
def test_several_tables_are_listed_and_chosen(content):
    with pytest.raises(Refusal, match=r'(?s)2 tables.*1\. "Pets".*2\. "Ills".*--table all'):
        read(content)
    both = read_tables(source_of(content), which="all")
    assert {table.name: [row.text for row in table.rows] for table in both} == {
        "Pets": ["Goat", "Eel"],
        "Ills": ["Itch", "Ague", "Gout"],
    }
    assert read(content, which="ills") == read(content, which="2") == read(content, name="Ills") == both[1]


def test_a_fault_in_one_table_does_not_keep_out_another():
    text = f"## Pets\n{ROWS}\n## Ills\n|d6|Ill|\n|-|-|\n|1|Itch|\n|2|Ague|"
    assert results(text, which="Pets") == ["Goat", "Eel"]
    source = source_of(text)
    assert [table.name for table in read_tables(source, which="all")] == ["Pets"]
    assert source.notes.skipped[0].startswith("Ills: No row has 3-6")
    with pytest.raises(Refusal, match=r"(?s)Pets: No row has 3-8.*Ills: No row has 3-8"):
        read(text, which="all", die="d8")


def test_a_numbered_list_of_contents_is_offered_beside_the_table():
    with pytest.raises(Refusal, match="2 tables"):
        read("Contents\n1 Witches\n2 Familiars\n3 See also\n\nFamiliars\nd2 Pet\n1 Goat\n2 Eel")


def test_a_table_that_carries_on_under_a_second_header_is_one():
    assert results("|d4|Pet|\n|-|-|\n|1|a|\n|2|b|\n\n|d4|Pet|\n|-|-|\n|3|c|\n|4|d|") == ["a", "b", "c", "d"]


LIST = ["1 eye weeps", "Hair falls out", "2 crows follow", "Milk sours", "10 coins melt", "Dogs howl"]


@pytest.mark.parametrize(
    "layout",
    ["{}", "Curses\n\n{}", "Some words.\n\nCurses\n\n{}\n\nPosted in spring\nShare this", "# Curses\n{}"],
)
@pytest.mark.parametrize("joint", ["\n", "\n    "])
@pytest.mark.parametrize("lines", [LIST, [*LIST[:4], "Coins melt", LIST[5]], [f"Curse {n}" for n in "abcdef"]])
def test_a_list_that_lost_its_numbers(layout, joint, lines):
    text = layout.format(joint[1:] + joint.join(lines))
    assert results(text, die="d6") == results(text, usual_die="d6") == lines
    with pytest.raises(Refusal, match=r"--die d[67]"):
        read(text)
    for options in ({"die": "d20"}, {"usual_die": "d20"}):
        with pytest.raises(Refusal, match="20"):
            read(text, **options)


def test_a_stray_line_in_place_of_a_missing_row_is_pointed_out():
    read_tables(source := source_of("d4 Omens\nA crow\nA bell\nSour milk\nThanks for reading!"))
    assert '"A crow" is the first result, and "Thanks for reading!" the last' in source.notes.assumed[0]


@pytest.mark.parametrize("layout", ["Omens\n{}", "{}\nThanks for reading!"])
def test_a_line_beside_an_indented_list_does_not_make_up_its_number(layout):
    text = layout.format("    A crow\n    A bell\n    Sour milk")
    with pytest.raises(Refusal, match="needs 4 rows"):
        read(text, die="d4")
    assert results(text, die="d3") == ["A crow", "A bell", "Sour milk"]


@pytest.mark.parametrize("title", ["Omens", "## Table 3: Omens", "<h2>Omens</h2>"])
@pytest.mark.parametrize("rows", ["1. A crow\n2. A bell", "|d2|Omen|\n|-|-|\n|1|A crow|\n|2|A bell|"])
def test_a_title_is_reported_as_skipped_only_if_it_is_not_used(title, rows):
    text = f"{title}<ol><li>A crow<li>A bell</ol>" if "<" in title else f"{title}\n\n{rows}"
    [table] = read_tables(source := source_of(text))
    assert (table.name, source.notes.skipped) == ("Omens", [])
    read_tables(source := source_of(text), name="Signs")
    assert "Omens" in source.notes.skipped[0]


def test_a_list_takes_the_totals_of_its_die():
    assert spans("Roll 2d2\n\nAsh\nElm\nOak") == ("2d2", [(2, 2, "Ash"), (3, 3, "Elm"), (4, 4, "Oak")])
    assert read("\n".join(["Ash"] * 36), die="d66").rows[6].low == 21


@pytest.mark.parametrize(
    ("content", "filename"),
    [("| Tree |\n|---|\n| Ash |\n| Elm |", ""), ('"Ash"\nElm', "a.csv"), (xlsx({"A": [["Ash"], ["Elm"]]}), "")],
    ids=["markdown", "csv", "workbook"],
)
def test_one_column(content, filename):
    assert [row.text for row in read(content, filename, die="d2").rows] == ["Ash", "Elm"]


def test_bullets_amid_prose_are_no_table():
    with pytest.raises(Refusal, match="No roll table"):
        read("---\ntags:\n  - a\n  - b\n---\nSalt keeps.\n\nIt is used for:\n\n- Circles\n- Fish\n\nIt is dear.")


@pytest.mark.parametrize("gap", [" ", "    ", "\t"])
def test_two_roll_columns_in_plain_text(gap):
    text = "Moods\n\nd6_2d4_Mood\n1-3_2-4_Sour as milk\n4-6_5-8_Sweet".replace("_", gap)
    with pytest.raises(Refusal, match='"d6" and "2d4"'):
        read(text)
    assert spans(text, column="2") == ("2d4", [(2, 4, "Sour as milk"), (5, 8, "Sweet")])


@pytest.mark.parametrize(
    "text",
    [
        "d2,Omen,GM notes\n1,Crow,A spy\n2,Bell,A lie",
        "d2,Secret,Omen\n1,A spy,Crow\n2,A lie,Bell",
        "Weight,Omen,For the referee\n1,Crow,A spy\n1,Bell,A lie",
        "| Omen | DM only |\n|-|-|\n| Crow | A spy |\n| Bell | A lie |",
    ],
)
def test_the_referees_column_stays_out_of_a_result(text):
    [table] = read_tables(source := source_of(text), die="d2")
    assert [row.text for row in table.rows] == ["Crow", "Bell"]
    assert any("as players may see" in note for note in source.notes.assumed)


def test_the_referees_column_is_a_result_if_it_is_alone_or_chosen():
    assert results("d2,Secret\n1,A spy\n2,A lie") == ["A spy", "A lie"]
    assert results("d2,Omen,GM\n1,Crow,A spy\n2,Bell,A lie", column="Omen,GM")[0] == "Crow – GM: A spy"


def test_a_column_of_results_can_be_chosen():
    assert results("d2,Fen,Wood\n1,Toad,Boar\n2,Newt,Wolf", column="wood") == ["Boar", "Wolf"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("1 a\n2 b", {"column": "Fen"}, '--column "Fen" does not pick'),
        ("d2,x\n1,a\n2,b", {"column": "7"}, '--column "7" does not pick'),
        ("1. a\n2. b\n3. c\n5 E", {}, 'Is line 4, "5 E", part of the table'),
        ("1 a\n2 b", {"die": "d6"}, "No row has 3-6"),
        ("1 a\n2 b", {"which": "Ills"}, 'No table is called "Ills"'),
        ("x,Weight\na,1\nb,2", {"die": "d6"}, "No row has 4-6"),
        (json.dumps(PACK[0]), {"column": "2"}, "leave out --column"),
        (json.dumps(PACK[0]), {"lines": "1-2"}, "leave out --column and --lines"),
        ("-4 to -1 a\n0 b\n1-4 c", {}, "does not settle its die"),
    ],
)
def test_no_option_is_ignored(content, options, message):
    with pytest.raises(Refusal, match=message):
        read(content, **options)


def test_fudge_dice():
    assert read("4dF,Luck\n-4 to -1,Ill\n0,Even\n+1 to +4,Good").die == "4df"


@pytest.mark.parametrize(
    "date", ["2-Mar", "Feb-03", "03/02/2026", "2/3/26", "02.03.2026", "2026-03-02", "02. Mar", "02. Mrz", "03-févr."]
)
def test_a_range_that_became_a_date(date):
    assert spans(f"d4;Foe;Number\n1;Rats;{date}\n{date};Bats;1\n4;Owls;1")[1][:2] == [
        (1, 1, "Rats – Number: 2-3"),
        (2, 3, "Bats – Number: 1"),
    ]


@pytest.mark.parametrize("date", ["Nov-45", "1945-11-01", "11/1/1945"])
def test_a_range_that_became_a_month_and_year(date):
    assert spans(f"d100;Foe\n1 to 10;Rats\n{date};Bats\n46-00;Owls")[1][1] == (11, 45, "Bats")


def test_a_row_with_no_roll_carries_on_the_one_above():
    assert results("d2,Omen\n1,A crow\n,on a gate\n2,A bell") == ["A crow on a gate", "A bell"]


def test_html_keeps_its_merged_cells_inner_lists_and_marks():
    assert results("<table><tr><td>1<td rowspan=2>*a* | b &amp;amp;<tr><td>2</table>") == ["*a* | b &amp;"] * 2
    assert results("<ol><li>Roll:<ol><li>a<li>b</ol><li>Ash</ol>") == ["Roll: 1. a 2. b", "Ash"]
    assert spans("<p>2d2</p><ol><li value=2>Ash<li>Elm<li>Oak</ol>")[1][0] == (2, 2, "Ash")


def test_html_in_a_cell_is_not_a_page():
    assert results('1,"Ash\n<ol><li>a<li>b</ol>"\n2,Elm\n3,Oak') == ["Ash <ol><li>a<li>b</ol>", "Elm", "Oak"]


def test_merged_html_cannot_grow_without_bound():
    with pytest.raises(Refusal, match="merged cells repeated"):
        read(f"<table><tr><td rowspan=999>{'a' * 40_000}{'<tr><td>1' * 999}</table>")


def test_a_packs_later_lines_correct_and_delete():
    old, new = ({"_id": "a", **foundry("Pets", "Goat", pet)} for pet in ("Cat", "Eel"))
    pack = [old, {"_id": "b", **PACK[1]}, new, {"$$deleted": True, "_id": "b"}]
    assert results("\n".join(map(json.dumps, pack))) == ["Goat", "Eel"]


@pytest.mark.parametrize(
    "content",
    [
        "1 A goat %%the\nkiller%%\n2 An eel",
        "1 A goat\n<!--\n2 The killer\n-->\n2 An eel",
        "1 A <span class=secret>killer</span> goat\n2 An eel",
        'd2,Pet\n1,"A goat %%the\nkiller%%"\n2,An eel',
        xlsx({"A": [[1, "A %%killer%% goat"], [2, "An eel"]]}),
        json.dumps(foundry("Pets", '<p>A goat</p><section class="secret">The killer</section>', "An eel")),
    ],
    ids=lambda content: content[:25] if isinstance(content, str) else "workbook",
)
def test_comments_and_secret_sections_are_left_out_and_reported(content):
    [table] = read_tables(source := source_of(content))
    assert [row.text for row in table.rows] == ["A goat", "An eel"]
    assert any("killer" in note for note in source.notes.skipped)


@pytest.mark.parametrize(
    "text", ["1. Ash\n2. Elm\n\nRare\n\n3. Oak\n4. Yew", "<p>1 Ash<p>2 Elm<p>Rare<p>3 Oak<p>4 Yew"]
)
def test_a_lone_paragraph_between_rows_is_asked_about(text):
    with pytest.raises(Refusal, match=r'"Rare", part of the table.*delete it'):
        read(text)
    assert results(text, lines="1-9")[1] == "Elm Rare"


def test_a_cell_across_an_html_table_belongs_to_the_row_above():
    rows = "<table><tr><th>d2<th>Tree<tr><td>1<td>Ash<tr><td colspan=2>It burns.<tr><td>2<td>Elm"
    assert results(f"{rows}</table>") == ["Ash It burns.", "Elm"]
    with pytest.raises(Refusal, match="has no roll"):
        read(f"{rows}<tr><td colspan=2>It falls.</table>")


def test_an_html_table_that_only_sets_rows_side_by_side():
    text = "<table><tr><td>1. Ash<td>4. Oak<tr><td>2. Elm<td>5. Yew<tr><td>3. Fir<td>6. Box</table>"
    assert results(text) == ["Ash", "Elm", "Fir", "Oak", "Yew", "Box"]


def test_a_table_with_no_header_is_not_lost_beside_a_longer_list():
    with pytest.raises(Refusal, match="2 tables"):
        read("<table><tr><td>1<td>Ash<tr><td>2<td>Elm</table><p>1. a<p>2. b<p>3. c<p>4. d")


def test_a_weight_after_a_result_of_several_words():
    assert spans("A big bone (2)\nAsh (1)", column="weight=2") == ("d3", [(1, 2, "A big bone"), (3, 3, "Ash")])

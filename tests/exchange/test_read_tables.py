import json
from contextlib import suppress
from itertools import pairwise

import pytest
from exchange.roll_tables import read_tables
from exchange.workbooks import ods, xlsx
from hypothesis import given, settings
from hypothesis import strategies as st

from boline.dice.notation import flat_die
from boline.errors import Refusal
from boline.exchange.reading.source import Source

PETS = ("d6", [(1, 2, "a goat"), (3, 3, "3 hens, loose"), (4, 6, "an eel")])


def read(content, **options):
    [table] = read_tables(Source(content if isinstance(content, bytes) else content.encode()), **options)
    return table.die, [(row.low, row.high, row.text) for row in table.rows]


@pytest.mark.parametrize(
    "content",
    [
        "1-2 a goat\n3 3 hens, loose\n4-6 an eel",
        "Pets\n\n01 – 02. a goat\n03. 3 hens, loose\n04—06: an eel\n\nThanks for reading.\n*Or not.",
        "- **1-2** a goat\n- **3** 3 hens, loose\n- **4 to 6** an [eel](x_(y))",
        "1-2\na goat\n\n3\n3 hens, loose\n\n4-6\n\nan eel\n\nPosted in spring",
        "(1-2) a\ngoat\n(3) 3 hens,\nloose\n(4-6) an\neel",
        "6 pets for a witch\n1-2 a goat\n3 3 hens, loose\n4-6 an eel",
        "4-6 an eel\n3 3 hens, loose\n1-2 a goat",
        "1-2 a goat\n  3 3 hens, loose\n4-6 an eel",
        "1-2\ta goat\n3\t3 hens, loose\n4-6\tan eel",
        'd6,Pet\n1-2,a goat\n3,"3 hens, loose"\n4-6,an eel',
        "Roll,Pet\n1-2,a goat\n3,3 hens, loose\n4-6,an eel",
        "Exported;2024\nPet;1D6\na goat;1 or 2\n3 hens, loose;3.0\n;\nan eel;4-6",
        "Min;Max;Pet\n1;2;a goat\n3;;3 hens, loose\n4;6;an eel",
        "d6;Pet\n02-Jan;a goat\n3;3 hens, loose\n2024-06-04;an eel",
        "d6;Pet;d6;Pet\n1-2;a goat;4-6;an eel\n3;3 hens, loose;;",
        "# Pets\n12 days pass.\n\n|Cost|Weight|\n|-|--|\n|5|9|\n\n"
        "| d6 | Pet |\n|:-:|---|\n| 1-2 | a *goat* |\n| 3 | 3 hens, loose |\n| 4-6 | an eel |\n| | |\n\nThe end.",
        xlsx({"A": [["Pets"], [], ["d6", "Pet"], ["1-2", "a goat"], [3, "3 hens, loose"], ["4-6", "an eel"]]}),
        ods({"A": [["", "1-2", "a goat"], ["", 3, "3 hens, loose"], ["", "4-6", "an eel"]]}),
    ],
    ids=lambda content: content[:30] if isinstance(content, str) else "workbook",
)
def test_the_ways_of_writing_one_table(content):
    assert read(content) == PETS


@pytest.mark.parametrize(
    ("text", "die", "spans"),
    [
        ("01-96 a\n97-00 b", "d100", [(1, 96), (97, 100)]),
        ("01-99 a\n00 b", "d100", [(1, 99), (100, 100)]),
        ("d%,x\n1-99,a\n0,b", "d100", [(1, 99), (100, 100)]),
        ("1-8 a\n9-0 b", "d10", [(1, 8), (9, 10)]),
        ("Roll d100\n00-49 a\n50-99 b", "d100-1", [(0, 49), (50, 99)]),
        ("2-6 a\n7 b\n8-12 c", "2d6", [(2, 6), (7, 7), (8, 12)]),
        ("Roll 1d8+1d12\n2-6 a\n7-20 b", "1d8+1d12", [(2, 6), (7, 20)]),
        ("d6-4\n−3 to −1 a\n0 b\n+1–+2 c", "d6-4", [(-3, -1), (0, 0), (1, 2)]),
        ("d6 Result\n-3--1 a\n0-2 b\n3-8 c", "d6", [(-3, -1), (0, 2), (3, 8)]),
        ("3d6\n7 or less a\n8-13 b\n14+ c", "3d6", [(3, 7), (8, 13), (14, 18)]),
        ("2d6,x\n<2,a\n2-12,b\n≥13,c", "2d6", [(1, 1), (2, 12), (13, 13)]),
        ("4d6kh3,x\n3 to 9,a\n10 to 18,b", "4d6kh3", [(3, 9), (10, 18)]),
        ("1-2 a\n3 -6 b", "d6", [(1, 2), (3, 6)]),
        ("d6\n1-5 a\n6+ b", "d6", [(1, 5), (6, 6)]),
        (
            "d66\n" + "\n".join(f"{n}1-{n}6 x" for n in range(1, 7)),
            "d66",
            [(n + 1, n + 6) for n in range(10, 70, 10)],
        ),
    ],
)
def test_dice_and_ranges(text, die, spans):
    found, rows = read(text)
    assert (found, [row[:2] for row in rows]) == (die, spans)


@pytest.mark.parametrize(
    ("text", "results"),
    [
        ("1 - a goat\n2 - 1d4 bats\n3 - 12 wolves", ["a goat", "1d4 bats", "12 wolves"]),
        ("1 a goat\n2 -4 to hit\n3 +1 to hit", ["a goat", "-4 to hit", "+1 to hit"]),
        ("1 Lose 4 HP\n2 Lose 5 sp\n3 Lose 6 days", ["Lose 4 HP", "Lose 5 sp", "Lose 6 days"]),
        ("1. a\n1. b\n1. c", ["a", "b", "c"]),
        ("Pets\n* a\n* b\n* c", ["a", "b", "c"]),
        ("1. roll:\n   1. x\n   2. y\n2. b\n3. c", ["roll: 1. x 2. y", "b", "c"]),
        ("1 a\n2 b\n3 c\nPosted by a reader", ["a", "b", "c"]),
        ("d3,Name,Effect,Cost\n1,a,x,5\n2,b,,\n3,c,z,7", ["a – x – Cost: 5", "b", "c – z – Cost: 7"]),
        ("1 2*3*4 <b>\n2 a_b_c\n3 =1+1", ["2*3*4 <b>", "a_b_c", "=1+1"]),
    ],
)
def test_results(text, results):
    assert read(text) == ("d3", [(place, place, result) for place, result in enumerate(results, 1)])


def test_a_list_that_lost_its_numbers_needs_the_die():
    with pytest.raises(Refusal, match="--die d3"):
        read("a\nb\nc")
    with pytest.raises(Refusal, match=r"needs 3 rows, but lines 1-4 hold 4.*--lines"):
        read("Title\na\nb\nc", die="d3")
    assert read("Title\na\nb\nc", die="d3", lines="2-4")[1][0] == read("d3 Title\na\nb\nc")[1][0] == (1, 1, "a")


def test_open_ends_need_a_die():
    text = "7 or less a\n8-13 b\n14 and up c"
    with pytest.raises(Refusal, match="--die"):
        read(text)
    assert read(text, die="d20")[1][-1] == (14, 20, "c")
    assert read(text, usual_die="3d6")[0] == "3d6"


def test_every_fault_is_named_by_line():
    with pytest.raises(Refusal) as refusal:
        read("d20 Ills\n1-7 a\n7-8 b\n1-2 x\n3-6 y\n12-9 c\n13-15 d\n16-18\n")
    for fault in (
        "Lines 2 and 3: 7 is in two rows",
        "Line 4 starts the numbering again",
        "Line 6: 12-9 runs backwards",
        "Line 8: 16-18 has no result",
        "No row has 9-12, after line 3",
        "No row has 19-20, after line 8",
    ):
        assert fault in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2-10 a\n11-20 b", "--die"),
        ("1-5 a\n6-9 b\n10+ c", "--die"),
        ("d6,x\n2-3,a\n4-6,b", "No row has 1, before line 2"),
        ("Roll,x\n1,a\n2,b\n3-4O,c", 'Line 4: "3-4O"'),
        ("d2,x\n1,a\n2,#REF!", "Line 3: 2 holds the spreadsheet error #REF!"),
        ('x,Weight\na,"1,000"\nb,500', "Line 2: 1,000 may be in thousands"),
        ("x;Weight\na;500\nb;1.000", "Line 3: 1.000 may be in thousands"),
        ('{"name": "x"}', "no Foundry RollTable"),
        ('{"results": [{"range": [1]}]}', "Result 1"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(Refusal, match=message):
        read(text)


def test_two_roll_columns():
    text = "|A: d2|B: d4|Pet|\n|--|--|--|\n|1|1|a|\n||2-3|b|\n|2|4|c|"
    with pytest.raises(Refusal, match=r'"A: d2" and "B: d4".*--column'):
        read(text)
    for choice in ("B: d4", "b", "d4", "2"):
        assert read(text, column=choice) == ("d4", [(1, 1, "a"), (2, 3, "b"), (4, 4, "c")])
    assert read(text, column="A") == ("d2", [(1, 1, "a"), (2, 2, "c")])


@pytest.mark.parametrize("gap", [" ", ",", "|"])
def test_two_tables(gap):
    text = "d2 Pet\n1 a\n2 b\n\nd4 Ill\n1-2 x\n3-4 y".replace(" ", gap)
    with pytest.raises(Refusal, match=r'(?s)2 tables.*Pet", at lines 2-3.*Ill", at lines 6-7.*--table'):
        read(text)
    for choice in ({"lines": "6-7"}, {"which": "2"}):
        assert read(text, **choice) == ("d4", [(1, 2, "x"), (3, 4, "y")])


@pytest.mark.parametrize("key", ["text", "name", "description"])
def test_foundry_old_and_new(key):
    results = [{"name": "", "range": [low, str(high)], key: f"<p>{text}</p>"} for low, high, text in PETS[1]]
    assert read(json.dumps({"name": "Pets", "formula": "1d6", "results": results[::-1]})) == PETS


PIECES = [*'0123456789-–+,;|\t\n\n\n .:*#<>()"d%a', "00", "d6", "2d6", "d0", " or less", " to ", "Roll", "min", "max"]


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=50).map("".join))
def test_any_text_gives_a_sound_table_or_a_refusal(text):
    with suppress(Refusal):
        _, rows = read(text)
        assert all(low <= high and result for low, high, result in rows)
        assert all(before[1] < after[0] for before, after in pairwise(rows))


@settings(max_examples=150, deadline=None)
@given(
    st.lists(st.tuples(st.integers(1, 9), st.from_regex(r"[A-Z][a-z]{4,8}( [a-z]{1,5})?", fullmatch=True)), min_size=2),
    st.sampled_from(["-", "–", " — ", " to "]),
    st.sampled_from(["{} {}", "{}. {}", "{}\t{}", "{};{}", "| {} | {} |", "{}\n{}", "**{}:** {}"]),
)
def test_a_written_table_reads_back(entries, dash, layout):
    rows = []
    for width, text in entries:
        low = rows[-1][1] + 1 if rows else 1
        rows.append((low, low + width - 1, text))
    lines = [layout.format(low if low == high else f"{low}{dash}{high}", text) for low, high, text in rows]
    assert read("\n".join(lines)) == (flat_die(rows[-1][1]), rows)

"""The words inside HTML and Markdown."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boline.errors import Refusal
from boline.exchange.reading.cells import LONGEST_CELL
from boline.exchange.reading.markup import from_html, from_markdown, without_secrets


@pytest.mark.parametrize(
    ("html", "words"),
    [
        ('<p title="a > b">Ash</p>', "Ash"),
        ("<p>Ash<!-- <p>an old draft</p> --></p>", "Ash"),
        ("<style>p { color: red }</style>Ash<script>if (a < b) go()</script>", "Ash"),
        ("&lt;b&gt; &amp;amp; caf&eacute;&nbsp;&#8212; AT&T", "<b> &amp; café — AT&T"),
        ("if a < b and b > c", "if a < b and b > c"),
        ("if a <b, it fails", "if a <b, it fails"),
        ("<caster's name> at <https://example.org>", "<caster's name> at <https://example.org>"),
        ("<![if word]>Ash<o:p></o:p><![ odd ]>", "Ash"),
        ("one\ntwo<br/>three", "one\ntwo\nthree"),
        ("<p>one\n<b>two</b>\nthree</p>", "one two three"),
        ("<table><tr><th>d6<th>Pet<tr><td>1</td> <td>eel</td></tr></table>", "d6 | Pet\n1 | eel"),
    ],
)
def test_html(html, words):
    assert from_html(html) == words


@pytest.mark.parametrize(
    ("html", "kept", "secrets"),
    [
        ('a\n<section title="x > y" class="secret">b</section>\nc', "a\n \nc", ["b"]),
        ("<section class=secret>a<!-- </section> -->b</section>c", "c", ["ab"]),
        ('<p title="class=secret">a</p>', '<p title="class=secret">a</p>', []),
        ("a<!-- <p class=secret>b</p> -->c", "a c", []),
        ("a<!-- <p class=secret>b</p>", "a", ["<!-- <p class=secret>b</p>"]),
        ("a secret, if x <y", "a secret, if x <y", []),
    ],
)
def test_secret_sections(html, kept, secrets):
    assert without_secrets(html) == (kept, secrets)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("**a *very* old** eel", "a very old eel"),
        ("_snake_case_words_ and snake_case_words", "snake_case_words and snake_case_words"),
        ("[an eel [large]](eels_(fish).html) ![a *goat*](g.png)", "an eel [large] a goat"),
        ("1d6*10 gp or 2d4*5 sp, in a pit 10` by 5`", "1d6*10 gp or 2d4*5 sp, in a pit 10` by 5`"),
        ("`a *b*` \\*c\\* \\(d\\)", "a *b* *c* (d)"),
        ("salt &amp; iron&#10;&#8238;& ash", "salt & iron & ash"),
        ("a < b<BR />c <name><!-- check this -->", "a < b c <name>"),
    ],
)
def test_markdown(line, words):
    assert from_markdown(line) == words


@pytest.mark.parametrize("unit", ["<a ", "<!--", "<a b='", "<?", "</"])
def test_the_longest_cell_of_unclosed_markup_stays_words(unit):
    text = (unit * (LONGEST_CELL // len(unit))).strip()
    assert from_html(text) == from_markdown(text) == text


def test_an_endless_character_number_is_refused():
    for text in (f"&#{'9' * 5_000};", f"<a &#{'9' * 5_000};"):
        with pytest.raises(Refusal, match="too long"):
            from_html(text)


PIECES = [*"<>/!-[]()*_`&#;\"'= \n\\a", "<p", "<![", "<!", "<!--", "<style>", "</p>", "</>", "&#"]


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_no_markup_lets_a_secret_out(before):
    text = f'{before} <section class="secret">Lies</section>'
    assert "Lies" not in without_secrets(text)[0]

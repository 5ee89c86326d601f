"""The words inside HTML and Markdown."""

import re
from html import unescape

from boline.exchange.reading.cells import clean

BLOCK = re.compile(r"</?(?:p|div|h[1-6]|ul|ol|table|blockquote|section|hr)\b[^<>]*>", re.IGNORECASE)
LINE_END = re.compile(r"<(?:br|/tr)\b[^<>]*>", re.IGNORECASE)
ITEM = re.compile(r"<li\b[^<>]*>", re.IGNORECASE)
CELL_END = re.compile(r"</t[dh]>(?!\s*</tr)", re.IGNORECASE)
TAG = re.compile(r"</?[a-z][a-z0-9]*(?:\s[^<>]*)?/?>", re.IGNORECASE)
SECRET = re.compile(r"""<(\w+)\s[^<>]*?\bclass\s*=\s*(?:["'][^"'<>]*?)?\bsecret\b[^<>]*>""", re.IGNORECASE)
FOUNDRY_LINK = re.compile(r"(?:@\w+\[[^\[\]]*\]|\[\[[^\[\]]*\]\])\{([^{}]*)\}")
FOUNDRY_ROLL = re.compile(r"\[\[(?:/\w+ )?([^\[\]]*)\]\]")
MARKDOWN_LINK = re.compile(r"!?\[([^\[\]]*)\]\((?:[^()]|\([^()]*\))*\)")
EMPHASIS = re.compile(r"(?<![\w*\\])(\*{1,3}|_{1,3}|`)(?=\S)([^*_`]+)(?<=\S)\1(?![\w*])")
ESCAPE = re.compile(r"\\([|*_.\[\]#+-])")


def from_html(text: str) -> str:
    """Paragraphs of plain text, with Foundry's links and inline rolls reduced to their labels."""
    text = FOUNDRY_ROLL.sub(r"\1", FOUNDRY_LINK.sub(r"\1", text))
    if BLOCK.search(text):
        text = " ".join(text.split())
    text = ITEM.sub("\n- ", LINE_END.sub("\n", BLOCK.sub("\n\n", CELL_END.sub(" | ", text))))
    return clean(unescape(TAG.sub("", text)))


def without_secrets(text: str) -> tuple[str, list[str]]:
    """HTML without Foundry's secret sections, and the words in those. One that is never closed runs to the end."""
    secrets = []
    while found := SECRET.search(text):
        depth, end = 0, len(text)
        for tag in re.finditer(rf"<(/?){found[1]}\b[^<>]*>", text[found.start() :], re.IGNORECASE):
            depth += -1 if tag[1] else 1
            if not depth:
                end = found.start() + tag.end()
                break
        secrets.append(from_html(text[found.start() : end]))
        text = f"{text[: found.start()]} {text[end:]}".strip()
    return text, secrets


def from_markdown(text: str) -> str:
    text = EMPHASIS.sub(r"\2", MARKDOWN_LINK.sub(r"\1", text))
    return ESCAPE.sub(r"\1", LINE_END.sub(" ", text))

"""The shape of the source. `lint-imports` holds the layers; these hold what it cannot say."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

import boline

SOURCE = Path(boline.__file__).parent


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("boline", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) - {module} for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def test_a_class_name_has_one_meaning():
    trees = (ast.parse(path.read_text("utf-8")) for path in SOURCE.rglob("*.py"))
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, times in names.items() if times > 1] == []


SYSTEMS_WORDS = re.compile(
    r"cataclysm|scholar|laborator|poppet|athame|talisman|incense|catholic|libellus|candle|maleficar"
    r"|\brites?\b|\bbones\b|\bstars\b",
    re.IGNORECASE,
)
DOCUMENTED = "(?:cataclysm|scholar|laboratory|poppet)"
"""These are the names of documented options, JSON keys and stored fields."""
AS_A_NAME = re.compile(rf"""(["']){DOCUMENTED}\1|(?:\.|\bby_){DOCUMENTED}\b|\b{DOCUMENTED}(?:=|: )""")
ABOUT_THE_OPTION = re.compile(rf"""--{DOCUMENTED}\b|^\s*{DOCUMENTED}: Annotated|^\s*"{DOCUMENTED}": f?"{DOCUMENTED} """)
"""An option's own help, a message that names it, and the headings that an import reads as that option."""
MAY_NAME_SYSTEMS = ("systems", "web/vendor", "storage/upgrade.py")
LISTS_THE_BUILT_IN = ("THREE_POSTS = ", '"learning_odds": ')


def systems_words_in(line):
    if ABOUT_THE_OPTION.search(line) or line.strip().startswith(LISTS_THE_BUILT_IN):
        return []
    return SYSTEMS_WORDS.findall(AS_A_NAME.sub("", line))


def test_shared_code_uses_a_systems_word_only_as_a_documented_name():
    files = [path for path in SOURCE.rglob("*") if path.suffix in (".py", ".html", ".js", ".css", ".md")]
    found = [
        f"{path.relative_to(SOURCE)}:{number}: {line.strip()}"
        for path in files
        if not any(path.is_relative_to(SOURCE / place) for place in MAY_NAME_SYSTEMS)
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
        if systems_words_in(line)
    ]
    assert not found, "\n".join(found)


@pytest.mark.parametrize("line", ['"A scholar copies it."', "# like an athame", "def wear_laboratory():", '"candle"'])
def test_a_systems_word_in_a_message_a_comment_or_a_new_name_is_noticed(line):
    assert systems_words_in(line)

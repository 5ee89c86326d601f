"""Importing ten times the spells, as whole commands and as the action alone. In step with size is 10x or less.

python benchmarks/importing.py [ROUNDS]
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from timing import BOLINE, medians, run

import boline
from boline.verbs import ImportSpells

SIZES = (500, 5_000)
DESCRIPTION = "A pale flame, cold to the touch, follows the caster until dawn. " * 4


def spell_list(size):
    rows = [
        f'Moth Light {number},{("MU", "Cleric")[number % 2]},{number % 9 + 1},30 feet,"{DESCRIPTION}"'
        for number in range(size)
    ]
    return "\n".join(["Name,Class,Level,Range,Description", *rows]).encode()


def trial(size, *, whole, twice):
    """Seconds for one import into a new campaign, or for the second of two."""
    with tempfile.TemporaryDirectory() as folder:
        path, file = Path(folder, "bench.boline"), Path(folder, "spells.csv")
        file.write_bytes(spell_list(size))
        action = ImportSpells(file=file.read_bytes())
        with boline.Campaign.create(path, "Bench") as campaign:
            if twice:
                campaign.do(action)
            if not whole:
                began = time.perf_counter()
                reply = campaign.do(action)
                seconds = time.perf_counter() - began
                assert len(reply.result["unchanged" if twice else "added"]) == size
                return seconds
        return run([BOLINE, "import", "spells", str(file), "--campaign", str(path)])


def main(rounds=3):
    print(f"{'':28}{SIZES[0]:>8,}{SIZES[1]:>9,}   ratio")
    for title, whole, twice in (
        ("the action", False, False),
        ("the action, a second time", False, True),
        ("the whole command", True, False),
    ):
        small, large = medians([partial(trial, size, whole=whole, twice=twice) for size in SIZES], rounds)
        print(f"{title:28}{small:7.3f}s{large:8.3f}s{large / small:7.1f}x")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

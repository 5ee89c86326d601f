"""Exporting and restoring ten times the spells. In step with size is about 10x or less.

python benchmarks/exporting.py [ROUNDS]
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from campaigns import play
from importing import spell_list
from timing import medians

from boline.engine.campaign import Campaign
from boline.exchange.archive import restore
from boline.verbs import ImportSpells


def with_spells(path, size):
    with Campaign.create(path, "Bench") as campaign:
        campaign.do(ImportSpells(file=spell_list(size)))


def exporting(path, line):
    with Campaign(path) as campaign:
        began = time.process_time()
        play(campaign, line)
        return time.process_time() - began


def restoring(path):
    with Campaign(path) as campaign:
        text = play(campaign, "export campaign").text
    copy, data = path.with_suffix(".copy"), text.encode()
    began = time.process_time()
    restore(data, lambda title: copy)
    seconds = time.process_time() - began
    with Campaign(copy) as campaign:
        assert play(campaign, "export campaign").text == text
    copy.unlink()
    return seconds


def compare(things, sizes, make, lines, rounds):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{size}.boline") for size in sizes]
        for path, size in zip(paths, sizes, strict=True):
            make(path, size)
        print(f"{things:20}{sizes[0]:>8,}{sizes[1]:>9,}   ratio")
        trials = {line: partial(exporting, line=line) for line in lines} | {"import campaign": restoring}
        for title, trial in trials.items():
            small, large = medians([partial(trial, path) for path in paths], rounds)
            print(f"  {title:18}{small:7.3f}s{large:8.3f}s{large / small:7.1f}x", flush=True)


def main(rounds=3):
    print("Processor time, in one process.")
    compare("Spells", (500, 5_000), with_spells, ["export spells", "export campaign"], rounds)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

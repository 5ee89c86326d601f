"""Whole commands against `d20` rolling one die, on a new campaign and on a ten-year one.

python benchmarks/commands.py [ROUNDS]
"""

import random
import shlex
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from campaigns import build, everyday_line, play
from timing import BOLINE, D20, medians, peak_megabytes, run

import boline
from boline import verbs
from boline.errors import Refusal

ACTS = [
    "cast Odile Web",
    "cast Tycho Light",
    "cast Zofia Knock",
    "cast Odile Web --as Odile",
    "memorise Benno Bless Command",
    'prepare Tycho "Time Stop" --book --with athame --candles 3',
    "study Odile Haste --from Almagest",
    "research Odile Levitate --supplies 900",
    "transcribe Odile --from Almagest --all",
    "make potion Odile Fly --name Vapour --supplies 900",
    "learn Zofia Web --spend double",
    "use Hob Amulet",
    "give Almagest --to Benno",
    "pay Hob 3",
    "level-up Odile",
    "character add Wenzel --class magic-user",
    "wait 3t",
]
OTHERS = [
    "wait 3w",
    "generate grimoire",
    "roll 3d6",
    "show",
    "show --as Odile",
    "show Odile",
    "books",
    "inbox",
    "log",
    "log --as Odile",
    "recap Odile",
    "ledger Odile",
    "rules",
    "--help",
]


def trial(line, path, measure=run):
    def once():
        with boline.Campaign(path) as campaign:
            head = campaign.journal.head
            figure = measure([BOLINE, *shlex.split(line)], BOLINE_CAMPAIGN=str(path))
            if campaign.journal.head > head:
                play(campaign, "undo")
        return figure

    return once


def time_commands(title, lines, new, large, rounds):
    print(f"\n{title:62} new/d20  large/d20  large/new     MB")
    for line in lines:
        peak = trial(line, large, peak_megabytes)()
        d20, small, big = medians([lambda: run(D20), trial(line, new), trial(line, large)], rounds)
        print(f"  {line:60} {small / d20:7.2f} {big / d20:10.2f} {big / small:10.2f} {peak:6.0f}", flush=True)


def time_current_campaign(folder, new, rounds):
    """With no --campaign and no variable, Boline must also look up the current one."""
    homes = {"XDG_STATE_HOME": str(folder), "HOME": str(folder), "BOLINE_CAMPAIGN": ""}
    run([BOLINE, "open", str(new)], **homes)
    d20, earn = medians([lambda: run(D20), lambda: run([BOLINE, "earn", "Hob", "1"], **homes)], rounds)
    print(f"\n`earn Hob 1` on the current campaign: {earn / d20:.2f} of d20, which took {d20 * 1000:.0f} ms")


def time_library(new, large, rounds):
    def call(path, use):
        def once():
            with boline.Campaign(path) as campaign:
                began = time.perf_counter()
                use(campaign)
                return time.perf_counter() - began

        return once

    calls = {
        "do(Earn)": lambda campaign: campaign.do(verbs.Earn("Hob", 1)),
        "odds(Study)": lambda campaign: campaign.odds(verbs.Study("Odile", "Haste", source="Almagest")),
        "sheet": lambda campaign: campaign.sheet("Odile"),
        "briefing, as a player": lambda campaign: campaign.briefing("Odile"),
        "log, the last 10": lambda campaign: campaign.log(last=10),
    }
    print(f"\n{'From Python':62} large/new")
    for name, use in calls.items():
        small, big = medians([call(new, use), call(large, use)], rounds * 5)
        print(f"  {name:60} {big / small:9.2f}")


def time_script(folder):
    """A script of lines that were all accepted once, with their dice typed in so that they are again."""
    path, chance, lines = folder / "script.boline", random.Random(), []
    build(path, characters=25, books=45)
    shutil.copy(path, folder / "rehearsal.boline")
    with boline.Campaign(folder / "rehearsal.boline") as campaign, campaign.together():
        books = [book["title"] for book in play(campaign, "books").result["books"] if not book["holder"]]
        while len(lines) < 20_000:
            with suppress(Refusal):
                line = everyday_line(chance, [f"Guest {number}" for number in range(20)], books)
                rolls = [roll for roll in play(campaign, line).rolls if roll.name != "cataclysm"]
                lines.append(" ".join([line, *(f'--roll "{typed(roll)}"' for roll in rolls)]))
    (folder / "script.txt").write_text("\n".join(lines))
    hundred = sum(run(D20) for _ in range(100))
    seconds = run([BOLINE, "run", str(folder / "script.txt")], BOLINE_CAMPAIGN=str(path))
    print(f"\n`run` of 20,000 lines: {seconds / hundred:.2f} of 100 runs of d20")


def typed(roll):
    return f"{roll.whose + '.' if roll.whose else ''}{roll.name}={','.join(map(str, roll.faces))}"


def time_long_wait(folder, rounds):
    """Twenty works, which all end within a year: a longer wait has more days, but no more events."""
    path = folder / "works.boline"
    build(path)
    with boline.Campaign(path) as campaign:
        for number in range(20):
            play(campaign, f"character add Adept{number} --class magic-user --purse 9000 --spells Sleep")
            play(campaign, f"research Adept{number} Passwall --supplies 6000")
    d20, year, decade = medians([lambda: run(D20), trial("wait 1y", path), trial("wait 10y", path)], rounds)
    print(
        f"With twenty works running, `wait 10y` takes {decade / year:.2f} of `wait 1y`, and {decade / d20:.2f} of d20"
    )


def time_effects(folder, rounds):
    """Half of them end within the minute that the clock is in, so a round's wait must read those."""
    quiet, busy = folder / "quiet.boline", folder / "busy.boline"
    for path in (quiet, busy):
        build(path)
    with boline.Campaign(busy) as campaign, campaign.together():
        for number in range(200):
            play(campaign, f"effect add Brand{number} --on Hob --for {f'{2 + number % 7}r' if number % 2 else '6t'}")
    lines = ("cast Odile Web", "cast Odile Web --as Odile", "wait 1r", "effects", "show")
    ordinary, *others = medians([trial("pay Hob 3", quiet), *(trial(line, busy) for line in lines)], rounds)
    print("\nWith 200 effects running, against an ordinary act")
    for line, seconds in zip(lines, others, strict=True):
        print(f"  {line:60} {seconds / ordinary:7.2f}")


def main(rounds):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        new, large = folder / "new.boline", folder / "large.boline"
        build(new)
        build(large, entries=50_000, characters=200, books=500)
        print(f"The large campaign: 50,000 entries, 200 characters, 500 books; {large.stat().st_size / 2**20:.0f} MB")
        time_commands("Acts", ACTS, new, large, rounds)
        time_commands("Other commands", OTHERS, new, large, rounds)
        time_current_campaign(folder, new, rounds)
        time_library(new, large, rounds)
        time_script(folder)
        time_long_wait(folder, rounds)
        time_effects(folder, rounds)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 9)

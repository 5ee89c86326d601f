"""All 84 Maleficar plans beside icepool and dyce; then `odds` and `advise` against an ordinary command.

python benchmarks/odds.py [ROUNDS]

Every figure is the least processor time of its rounds, each in a fresh process, and the trials take turns.
"""

import json
import os
import resource
import shlex
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from campaigns import build, play
from peers.all_plans import LIBRARIES
from timing import BOLINE, ENVIRONMENT, run

import boline

ORDINARY = "earn Hob 1"
TARGETS = {"odds": 1.5, "advise": 2.0}
SETTING = """\
character add Ines --class magic-user --level 18 --int 15 --purse 900000 --library 500 --laboratory 500 --spells "Shield,Time Stop"
character add Kasimir --class magic-user --level 18 --purse 900000 --library 9000 --spells Shield
character add Lorenz --class magic-user --level 18 --purse 900000 --laboratory 9000 --spells "Shield,Time Stop"
character add Mirela --class magic-user --level 18 --magic maleficar --purse 9000 --cataclysm 0 --spells "Shield,Time Stop"
character add Nuno --class magic-user --level 18 --purse 9000 --spells "Shield,Time Stop"
character set Tycho --gear athame,boline,staff,focus
book add Picatrix --owner Ines --spells "Sleep,Shape Change"
item add Scroll --form parchment --spell "Shape Change" --charges 1 --owner Ines
item add Slip --form parchment --spell Sleep --charges 1 --owner Ines
set libellus.curse-spells any
memorise Nuno Shield "Time Stop"
research Kasimir "Shape Change" --supplies 30
make potion Lorenz "Time Stop" --name Stillness --supplies 9000
learn Mirela "Shape Change"
wait 2d
character set Mirela --cataclysm 0
"""  # noqa: E501
# Each is tried with first-level spells and with ninth-level ones.
SPELLS = [{"known": "Shield", "new": "Sleep", "rite": "Light", "item": "Slip", "level": 1}]
SPELLS += [{"known": "'Time Stop'", "new": "'Shape Change'", "rite": "'Time Stop'", "item": "Scroll", "level": 9}]
ADVISED = [
    "research Ines {new} --supplies 900",
    "research Ines {new} --from Picatrix --supplies 900 --as Ines",
    "research Ines {new} --from {item} --supplies 900",
    "ritual Ines {known} --supplies 900",
    "make talisman Ines {known} --material charm --name Ward --supplies 900",
    "make potion Ines {known} --name Draught --supplies 900",
    "make curse Ines {known} --on Picatrix --trigger thief --supplies 900",
    "prepare Tycho {rite}",
    "learn Zofia {known}",
    "try rite --level 18 --spell-level {level}",
    "try research --spell-level {level} --library 500",
    "try work potion --spell-level {level}",
    "try learn --spell-level {level}",
]
OTHERS = [
    "learn Zofia {known} --weeks 7 --spend double --inducted",
    "prepare Tycho {rite} --with athame,boline,staff,focus --fellows Odile,Ines",
    "memorise Ines {known}",
    "cast Nuno {known}",
    "cast Mirela {known}",
    "drop Nuno {known}",
    "study Ines {new} --from Picatrix",
    "transcribe Ines {new} --from Picatrix",
    "use Ines {item}",
    "level-up Odile --spell-level {level}",
    "use Hob Amulet",
    "resume Kasimir --supplies 900 --as Kasimir",
    "interrupt Lorenz",
    "abandon Lorenz",
    "aid Mirela --spend double",
    "bones Mirela",
    "cut Mirela",
    "stars",
    "loot Ines library 1500",
    "table roll components",
    "roll 100d6",
]


def least(trials, rounds):
    """Each trial's least result. The first round only warms up."""
    results = [[trial() for trial in trials] for _ in range(rounds + 1)][1:]
    return [min(column) for column in zip(*results, strict=True)]


def time_plans(rounds):
    answers = []

    def cold(library):
        script = Path(__file__).with_name("peers") / "all_plans.py"
        figures = json.loads(subprocess.check_output([sys.executable, script, library], env=ENVIRONMENT))
        answers.append(figures["answers"])
        return figures["work"], figures["whole"]

    times = dict(zip(LIBRARIES, least([partial(cold, library) for library in LIBRARIES], rounds), strict=True))
    if any(answer != answers[0] for answer in answers):
        raise SystemExit("The libraries do not agree.")
    print(f"All {len(answers[0])} plans, cold; the libraries agree     ms  over Boline   with imports")
    for library, (work, whole) in times.items():
        ratios = f"{work / times['boline'][0]:12.1f} {whole / times['boline'][1]:14.1f}"
        print(f"  {library:37} {work * 1000:6.1f} {ratios}")


def processor_time(line, path):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run([BOLINE, *shlex.split(line)], BOLINE_CAMPAIGN=os.fspath(path))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def time_commands(word, acts, path, rounds):
    print(f"\n{f'`{word}` over `{ORDINARY}`':82} level 1  level 9")
    worst = 0
    for act in acts:
        lines = [ORDINARY, *dict.fromkeys(f"{word} {act.format(**spells)}" for spells in SPELLS)]
        ordinary, *times = least([partial(processor_time, line, path) for line in lines], rounds)
        print(f"  {act:80}", "".join(f"{each / ordinary:7.2f}  " for each in times), flush=True)
        worst = max(worst, max(times) / ordinary)
    print(f"  The worst is {worst:.2f}, against a target of {TARGETS[word]}.")


def main(rounds):
    time_plans(rounds)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "odds.boline"
        build(path)
        with boline.Campaign(path) as campaign:
            for line in SETTING.splitlines():
                play(campaign, line)
        time_commands("odds", ADVISED + OTHERS, path, rounds)
        time_commands("advise", [act.replace(" --supplies 900", "") for act in ADVISED], path, rounds)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 7)

"""Whole processes, timed in turn with a yardstick so that both meet the same machine."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

BOLINE = str(Path(sys.executable).with_name("boline"))
D20 = [sys.executable, "-c", "import d20; d20.roll('1d20')"]
# An installed program has its bytecode cached.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


# A child's peak counts the memory of the process that started it, so a very small one does the starting.
LAUNCHER = """import os, sys
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ)
print(os.wait4(child, 0)[2].ru_maxrss, file=sys.stderr)"""


def _finished(words, environment):
    done = subprocess.run(words, env=ENVIRONMENT | environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if done.returncode:
        raise SystemExit(f"{words} failed: {done.stderr.decode()}")
    return done


def run(words, **environment):
    """Seconds on the clock."""
    began = time.perf_counter()
    _finished(words, environment)
    return time.perf_counter() - began


def peak_megabytes(words, **environment):
    peak = int(_finished([sys.executable, "-S", "-c", LAUNCHER, *words], environment).stderr)
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def medians(trials, rounds):
    """Each trial's median seconds. The trials take turns, and the first round only warms up."""
    times = [[trial() for trial in trials] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*times, strict=True)]

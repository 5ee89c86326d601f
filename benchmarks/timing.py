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


def run(words, **environment):
    """Seconds on the clock, and the peak memory in MB."""
    began = time.perf_counter()
    child = subprocess.Popen(words, env=ENVIRONMENT | environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    complaint = child.stderr.read()
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - began
    child.returncode = os.waitstatus_to_exitcode(status)
    child.stderr.close()
    if child.returncode:
        raise SystemExit(f"{words} failed: {complaint.decode()}")
    return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def medians(trials, rounds):
    """Each trial's median seconds. The trials take turns, and the first round only warms up."""
    times = [[trial() for trial in trials] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*times, strict=True)]

"""Whatever goes through the whole history: its peak memory, and its time at 200,000 entries against 20,000.

python benchmarks/history.py [FOLDER]

The campaigns are slow to build, so those in a FOLDER are kept and used again.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
from campaigns import build
from timing import BOLINE, peak_megabytes, run

from boline.engine.campaign import Campaign

SIZES = (20_000, 200_000)
LINES = (
    "log --all",
    "log --all --json",
    "ledger --all --json",
    "recap --pooled --days 40000 --json",
    "export chronicle --output {work}/chronicle.md",
    "export chronicle --party",
    "export ledger",
    "export campaign --json",
    "export campaign --output {work}/all.json",
    "import campaign {work}/all.json --campaign {work}/imported.boline",
    "check",
    "strike {recent}",
    "strike {oldest}",
    "undo {tenth}",
)
DOWNLOADS = (
    *(f"/referee/download/export/{each}" for each in ("chronicle", "ledger", "campaign")),
    "/api/commands/log?all=true",
)


def earnings(path):
    """The last and the first entries that only bring money."""
    with Campaign(path) as campaign:
        numbers = range(1, campaign.journal.head + 1)
        for order in (reversed(numbers), numbers):
            yield next(number for number in order if campaign.journal.command(number).startswith("earn "))


def measured(source, size):
    with tempfile.TemporaryDirectory() as work:
        path = shutil.copy(source, work)
        recent, oldest = earnings(path)
        # The day's first act also keeps a copy.
        ordinary = min(run([BOLINE, "earn", "Hob", "1"], BOLINE_CAMPAIGN=path) for _ in range(3))
        for line in LINES:
            words = line.format(work=work, recent=recent, oldest=oldest, tenth=size // 10).split()
            began = time.perf_counter()
            peak = peak_megabytes([BOLINE, *words], BOLINE_CAMPAIGN=path)
            yield peak, time.perf_counter() - began, ordinary


def serving(source):
    """The server's peak in MB, over all the long downloads. It needs Linux."""
    with tempfile.TemporaryDirectory() as work:
        words = [BOLINE, "serve", "--port", "0", "--json", "--campaign", shutil.copy(source, work)]
        with subprocess.Popen(words, stdout=subprocess.PIPE) as server:
            try:
                link = httpx.URL(json.loads(server.stdout.readline())["result"]["referee"])
                headers = {"authorization": f"Bearer {link.path.rpartition('/')[2]}"}
                with httpx.Client(headers=headers, timeout=None, trust_env=False) as client:
                    client.get(link)
                    for address in DOWNLOADS:
                        with client.stream("GET", link.join(address)) as response:
                            assert sum(map(len, response.raise_for_status().iter_bytes()))
                return int(Path(f"/proc/{server.pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 2**10
            finally:
                server.terminate()


def main(folder):
    paths = [Path(folder, f"{size}.boline") for size in SIZES]
    for path, size in zip(paths, SIZES, strict=True):
        if not path.exists():
            build(path, entries=size, characters=25, books=50, seed=1)
    print(f"{'':44}{'Peak MB':>12}{'Times as long':>15}{'Ordinary acts':>15}")
    for line, small, large in zip(LINES, *map(measured, paths, SIZES), strict=True):
        title = line.partition(" {work}")[0]
        print(
            f"{title:44}{small[0]:6.0f}{large[0]:6.0f}{large[1] / small[1]:15.1f}{large[1] / large[2]:15.1f}",
            flush=True,
        )
    if sys.platform == "linux":
        print(f"{'the server, over all the downloads':44}{serving(paths[0]):6.0f}{serving(paths[1]):6.0f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if sys.argv[1:] else scratch)

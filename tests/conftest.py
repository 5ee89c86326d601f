import gc
import itertools
import os
import shutil
import time

import pytest
from playing import Game, QuickGame

from boline.cli.script import build_demo
from boline.storage.copies import DAY
from boline.storage.file import CampaignFile


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test reads or changes the real current campaign. Windows' folders ignore HOME, so platformdirs is told."""
    monkeypatch.delenv("BOLINE_CAMPAIGN", raising=False)
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "home"))


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(request, monkeypatch):
    """Only the tests of storage need their files to survive a crash."""
    connect = CampaignFile._open

    def connect_without_syncing(file):
        connect(file)
        file.db.execute("PRAGMA synchronous = OFF")

    if request.path.parent.name != "storage":
        monkeypatch.setattr(CampaignFile, "_open", connect_without_syncing)
        monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture
def new_game(tmp_path, request):
    # The tests of storage and of the web app look at a campaign's automatic copies.
    game_class = Game if request.path.parent.name in ("storage", "web") else QuickGame
    games, numbers = [], itertools.count()

    def start(**options):
        games.append(game_class(tmp_path / f"game-{next(numbers)}.boline", **options))
        return games[-1]

    yield start
    for game in games:
        game.campaign.close()


@pytest.fixture
def game(new_game):
    """An empty campaign at dawn on Monday 1 March 1632."""
    return new_game()


@pytest.fixture(scope="session")
def pristine(tmp_path_factory):
    path = tmp_path_factory.mktemp("pristine") / "demo.boline"
    build_demo(str(path))
    return path


@pytest.fixture
def kept(pristine, tmp_path):
    """The path of a closed copy of the sample campaign, alone in its folder."""
    (tmp_path / "kept").mkdir()
    return shutil.copy(pristine, tmp_path / "kept" / "magdeburg.boline")


@pytest.fixture
def days(monkeypatch):
    """Call it to let real days pass."""
    real, passed = time.time, [0]

    monkeypatch.setattr(time, "time", lambda: real() + passed[0] * DAY)
    return lambda count: passed.__setitem__(0, passed[0] + count)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that start a browser, which are run separately."""
    for item in items:
        if {"launch", "browser_name", "pdf_pages"} & set(item.fixturenames):
            item.add_marker("browser")


def pytest_collection_finish():
    """Spare the garbage collector from walking through every module and test again and again."""
    gc.freeze()


def pytest_runtest_setup():
    """Garbage is quickest to free while it is young. This is set for each test, since mypy changes it."""
    gc.set_threshold(2_000, 20, 100)

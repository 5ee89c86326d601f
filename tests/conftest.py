import itertools

import pytest
from game import Game


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test reads or changes the real current campaign. Windows' folders ignore HOME, so platformdirs is told."""
    monkeypatch.delenv("BOLINE_CAMPAIGN", raising=False)
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "home"))


@pytest.fixture
def new_game(tmp_path):
    games, numbers = [], itertools.count()

    def start(**options):
        games.append(Game(tmp_path / f"game-{next(numbers)}.boline", **options))
        return games[-1]

    yield start
    for game in games:
        game.campaign.close()


@pytest.fixture
def game(new_game):
    """An empty campaign at dawn on Monday 1 March 1632."""
    return new_game()

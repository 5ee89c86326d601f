import pytest
from playing import Game


@pytest.fixture
def game_class():
    """Here, each campaign is made from nothing and keeps its daily copies."""
    return Game

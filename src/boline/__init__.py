"""Boline: three house systems of old-school magic, with a campaign keeper and exact odds.

Every command starts by importing this package, so each name is imported only when it is first used. Type checkers read
the names from __init__.pyi, which `make docs` writes.
"""

_HOMES = {
    "Campaign": "engine.campaign",
    "EVERYONE": "dice.source",
    "FacesWanted": "dice.source",
    "Misuse": "errors",
    "Odds": "plugin.odds",
    "REFEREE": "dice.source",
    "Refusal": "errors",
    "Reply": "engine.reply",
    "Version": "engine.recovery",
    "learning_odds": "systems.maleficar.opposed",
    "read_calendar": "exchange.calendars",
    "reckon": "engine.campaign",
    "reckon_odds": "engine.campaign",
    "restore": "engine.recovery",
    "versions": "engine.recovery",
}
__all__ = [*_HOMES, "verbs"]


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name == "verbs":
        return import_module("boline.verbs")
    if name not in _HOMES:
        raise AttributeError(f"module 'boline' has no attribute {name!r}")
    return getattr(import_module(f"boline.{_HOMES[name]}"), name)

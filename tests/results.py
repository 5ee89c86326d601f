"""Holding each result to the type that its command declares."""

import sys
from functools import cache
from typing import get_args

import msgspec


@cache
def declared(command):
    method = next(
        getattr(command, name) for name in ("play", "answer", "report", "recall", "calculate") if hasattr(command, name)
    )
    hint = method.__annotations__["return"]
    hint = eval(hint, vars(sys.modules[method.__module__])) if isinstance(hint, str) else hint
    return hint if method.__name__ == "play" else get_args(hint)[0]


def require_as_declared(command, result):
    """An act that is put to the referee has only that outcome, and her yes has the keys of any act."""
    if result != {"outcome": "awaits-referee"} and command.command() != "answer":
        assert msgspec.convert(result, declared(type(command))) == result

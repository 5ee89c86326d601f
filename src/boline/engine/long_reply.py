"""A reply that may be as long as the whole history, and so is given in pieces."""

from collections.abc import Iterable, Iterator
from typing import Any, Generic, cast

from msgspec import json, structs, to_builtins

from boline.engine.reply import R_co, Reply
from boline.plugin.commands import Answer, Result
from boline.storage.spool import Spool


class LongReply(Generic[R_co]):
    """It is complete once it is made, so that however slowly it is read, it holds no lock on the campaign."""

    def __init__(self, text: Iterable[str], result: R_co) -> None:
        """Each piece of the text but the last ends a line. A long list in the result is a `Spool`."""
        self._text = Spool(text, str)
        self.result = result

    def text_pieces(self) -> Iterator[str]:
        return map("".join, self._text.batches())

    def json_pieces(self) -> Iterator[bytes]:
        """What `--json` prints."""
        yield b'{"ok":true,"text":"'
        yield from (json.encode(piece)[1:-1] for piece in self.text_pieces())
        yield b'","result":{'
        for place, (key, value) in enumerate(cast("Result", self.result).items()):
            yield b"," * bool(place) + json.encode(key) + b":"
            yield from _list_pieces(value) if isinstance(value, Spool) else [json.encode(value)]
        others = {key: value for key, value in structs.asdict(Reply("", {})).items() if key not in ("text", "result")}
        yield b"}," + json.encode(others)[1:]

    def whole(self) -> Answer[R_co]:
        return Answer("".join(self._text), to_builtins(self.result, enc_hook=list))


def _list_pieces(items: Spool[Any]) -> Iterator[bytes]:
    yield b"["
    for place, batch in enumerate(items.batches()):
        yield b"," * bool(place) + json.encode(batch)[1:-1]
    yield b"]"


def joined(lines: Iterable[str], ending: str = "\n") -> Iterator[str]:
    """The pieces of `ending.join(lines)`."""
    lines = iter(lines)
    held = next(lines, "")
    for line in lines:
        yield held + ending
        held = line
    yield held

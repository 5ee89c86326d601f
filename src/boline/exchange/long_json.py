"""Reading a JSON object that holds one very long list, however it is laid out. A fault is a ValueError."""

import codecs
import re
from collections.abc import Iterator
from json import JSONDecodeError, JSONDecoder, detect_encoding
from typing import IO

from msgspec import Raw, json

from boline.storage.progress import counted
from boline.storage.spool import Spool

CHUNK = 2**18
LONGEST_VALUE = 512 * 2**20
_LONGEST_TOKEN = 16
"""A value that is cut off, unless in a string, seems to end or to go wrong within this many characters of the cut."""
_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = JSONDecoder()


def split_object(opening: bytes, file: IO[bytes], long_key: str) -> tuple[bytes, Spool[Raw]]:
    """The object with that list left empty, and the list. Anything but an object counts as an empty one.

    `opening` is what has already been read of the file, which may be a pipe.
    """
    text, members, long = _Text(opening, file), dict[str, Raw](), Spool[Raw]((), Raw)
    if text.peek() == "{":
        for _ in text.places("{", "}"):
            key = json.decode(text.value(), type=str)
            text.take(":")
            if key == long_key and text.peek() == "[":
                items = (text.value() for _ in text.places("[", "]"))
                members[key], long = Raw(b"[]"), Spool(counted(items, f"Reading the {key}"), Raw)
            else:
                members[key] = text.value()
        if text.peek():
            raise text.fault("there is more after its end")
    return json.encode(members), long


class _Text:
    """A window that moves through the file. The standard library finds where each value ends."""

    def __init__(self, opening: bytes, file: IO[bytes]) -> None:
        self._file = file
        self._decoder = codecs.getincrementaldecoder(detect_encoding(opening))()
        self._window = self._decoder.decode(opening)
        self._at = self._passed = 0

    def peek(self) -> str:
        """The next character that is not a space; none at the end."""
        while True:
            space = _SPACE.match(self._window, self._at)
            assert space
            self._at = space.end()
            if self._at < len(self._window) or not self._widen():
                return self._window[self._at : self._at + 1]

    def take(self, mark: str) -> None:
        if (found := self.peek()) != mark:
            raise self.fault(f'"{mark}" is expected' if found else "it is truncated")
        self._at += 1

    def places(self, opening: str, closing: str) -> Iterator[None]:
        """Stops before each member of a list or an object, which the caller must read."""
        self.take(opening)
        if self.peek() != closing:
            yield
            while self.peek() == ",":
                self._at += 1
                yield
        self.take(closing)

    def value(self) -> Raw:
        self.peek()
        while True:
            near_the_cut = len(self._window) - _LONGEST_TOKEN
            try:
                end = _DECODER.raw_decode(self._window, self._at)[1]
            except JSONDecodeError as error:
                if error.pos < near_the_cut and not error.msg.startswith("Unterminated"):
                    self._at = error.pos
                    raise self.fault("it is malformed") from None
                if not self._widen():
                    raise self.fault("it is truncated") from None
                continue
            if end - self._at > LONGEST_VALUE:
                raise self._too_long()
            if end < near_the_cut or not self._widen():
                start, self._at = self._at, end
                return Raw(self._window[start:end].encode())

    def fault(self, what: str) -> ValueError:
        return ValueError(f"{what}, at character {self._passed + self._at + 1:,}")

    def _too_long(self) -> ValueError:
        return self.fault(f"one part of it is larger than the limit of {LONGEST_VALUE // 2**20} MB")

    def _widen(self) -> bool:
        """False at the end of the file. The window doubles, so that a long value is not parsed many times."""
        unread = len(self._window) - self._at
        if unread > LONGEST_VALUE:
            raise self._too_long()
        chunk = self._file.read(max(CHUNK, unread))
        more = self._decoder.decode(chunk, final=not chunk)
        if chunk:
            self._window, self._passed, self._at = self._window[self._at :] + more, self._passed + self._at, 0
        return bool(chunk)

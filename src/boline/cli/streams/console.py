"""The standard streams, made to behave alike on every system."""

import errno
import io
import os
import stat
import sys
from contextlib import suppress
from typing import TextIO

# ENABLE_PROCESSED_OUTPUT and ENABLE_VIRTUAL_TERMINAL_PROCESSING, of Windows' SetConsoleMode.
_OBEY_ESCAPE_CODES = 0x1 | 0x4


class Unwritten(Exception):
    """A stream would not take all that it was given. The message is the system's reason."""


def prepare_streams() -> None:
    """Pipes and files are UTF-8 whatever the code page. A terminal keeps the encoding that it can show."""
    sys.stdin = _reopened(sys.stdin, "r")
    sys.stdout = _reopened(sys.stdout, "w")
    sys.stderr = _reopened(sys.stderr, "w")


def _reopened(stream: TextIO | None, mode: str) -> TextIO:
    # Python gives None for a stream that the shell has closed.
    descriptor = stream.fileno() if stream else os.open(os.devnull, os.O_RDWR)
    encoding = stream.encoding if stream and stream.isatty() else "utf-8"
    # A buffer finishes a short write or raises. Without one, as under PYTHONUNBUFFERED, the rest is silently lost.
    return io.TextIOWrapper(open(descriptor, f"{mode}b", closefd=False), encoding, "replace", line_buffering=True)


def write(stream: TextIO, content: str | bytes) -> None:
    """Bytes keep their line endings. A reader that has stopped reading, as `head` does, is no fault."""
    try:
        if isinstance(content, bytes):
            stream.buffer.write(content)
        else:
            stream.write(content)
        stream.flush()
    except OSError as fault:
        unread = _is_closed_pipe(stream, fault)
        # What is left in the buffer would fail again when Python exits.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        if not unread:
            raise Unwritten(fault.strerror) from None


def _is_closed_pipe(stream: TextIO, fault: OSError) -> bool:
    """Windows says EINVAL for a closed pipe, but also for some faults of a disk."""
    if fault.errno == errno.EINVAL:
        return stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode)
    return fault.errno == errno.EPIPE


def remark(text: str, end: str = "\n") -> None:
    """Write to standard error. If that fails, there is nowhere left to say so."""
    with suppress(Unwritten):
        write(sys.stderr, text + end)


def obeys_escape_codes(stream: TextIO) -> bool:
    """A Windows console prints them as they are until it is asked not to, and an old one refuses."""
    if not stream.isatty() or os.environ.get("TERM") == "dumb":
        return False
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        console = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        is_console = kernel.GetConsoleMode(console, ctypes.pointer(mode))
        return bool(is_console and kernel.SetConsoleMode(console, mode.value | _OBEY_ESCAPE_CODES))
    return True

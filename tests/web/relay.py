"""A TCP relay on loopback between a browser and the table, which can fail as a network does."""

import socket
import threading
from contextlib import suppress

import httpx


class Relay:
    """Set `fault` to what is to befall the next order.

    "lose": it arrives, and the network goes down before its answer. "hang": it arrives, and its answer never does.
    "hold": it does not arrive until `deliver`.
    With `buffering`, a stream of events is passed on only when it has ended, as some tunnels do.
    """

    def __init__(self, table):
        self.fault, self.buffering = None, False
        self.has_failed = threading.Event()
        """Set once an order or its answer has been kept back."""
        self._table, self._down, self._sockets, self._held = table, False, [], b""
        self._far = ("127.0.0.1", httpx.URL(table.origin).port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.origin = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def link(self, who="referee"):
        return self._table.link(who).replace(self._table.origin, self.origin)

    def cut(self):
        self._down = True
        _end(*self._sockets)

    def mend(self):
        self._down = False

    def deliver(self):
        """Let the order that was held arrive at last, and give the first line of its answer."""
        with socket.create_connection(self._far, timeout=20) as far:
            far.sendall(self._held)
            return far.makefile().readline().strip()

    def close(self):
        _end(self._listener)
        self.cut()
        for each in (self._listener, *self._sockets):
            each.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                self._sockets.append(near)
                if self._down:
                    _end(near)
                    continue
                self._sockets.append(far := socket.create_connection(self._far))
                faults = []
                for carry in (self._requests, self._answers):
                    threading.Thread(target=carry, args=[near, far, faults], daemon=True).start()

    def _requests(self, near, far, faults):
        with suppress(OSError):
            while data := near.recv(1 << 16):
                if self.fault and data.startswith(b"POST") and b"/withdraw/" not in data.partition(b"\r")[0]:
                    faults.append(self.fault)
                    self.fault = None
                if "hold" in faults:
                    self._held += data
                    self.has_failed.set()
                else:
                    far.sendall(data)
        _end(far)

    def _answers(self, near, far, faults):
        held = b""
        with suppress(OSError):
            while data := far.recv(1 << 16):
                if held or (self.buffering and b"content-type: text/event-stream" in data):
                    data, held = (held + data, b"") if _has_ended(held + data) else (b"", held + data)
                if "lose" in faults:
                    self.cut()
                elif faults:
                    self.has_failed.set()
                else:
                    near.sendall(data)
        if not faults:
            _end(near)


def _has_ended(response):
    return response.endswith(b"\r\n0\r\n\r\n") or b"transfer-encoding: chunked" not in response.lower()


def _end(*sockets):
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)

"""The connection to a container's process 1, once the engine has handed it over."""

import socket
import struct
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

_STREAM_HEADER = struct.Struct(">BxxxI")


class Attachment:
    """A container's standard streams. The engine sends output and errors down one socket, in frames."""

    def __init__(self, attached: Any, rlimits: Mapping[str, int]) -> None:
        self.rlimits = rlimits
        self._attached = attached
        self._socket: socket.socket = getattr(attached, "_sock", attached)  # Wrapped, except over TLS.
        self._lock = threading.Lock()
        self._output_left = 0
        self._errors = b""

    def send(self, data: bytes, timeout: float) -> None:
        self._socket.settimeout(timeout)
        self._socket.sendall(data)

    def receive(self, size: int, timeout: float) -> bytes:
        deadline = time.monotonic() + timeout
        while not self._output_left:
            stream, length = _STREAM_HEADER.unpack(self._take(_STREAM_HEADER.size, deadline))
            if stream == 1:
                self._output_left = length
            else:
                self._errors = (self._errors + self._take(length, deadline))[-2000:]
        data = self._take(min(size, self._output_left), deadline)
        self._output_left -= len(data)
        return data

    def complaint(self) -> str:
        return self._errors.decode(errors="replace").strip()

    def kill(self) -> None:
        """The guest exits when we hang up. Should it not, the container is removed by force afterwards."""
        with self._lock, suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        with self._lock:
            self._attached._response.close()
            self._socket.close()

    def _take(self, size: int, deadline: float) -> bytes:
        data = b""
        while len(data) < size:
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            self._socket.settimeout(left)
            if not (part := self._socket.recv(size - len(data))):
                raise ConnectionError
            data += part
        return data

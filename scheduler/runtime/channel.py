"""Messages between the scheduler and a child: one line of JSON each, over a socket."""

import json
import socket
from contextlib import suppress

from scheduler.model.spec import Json


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self.ended = False
        self._buffer = bytearray()

    def fileno(self) -> int:
        return self.socket.fileno()

    def send(self, **message: object) -> None:
        # Either side may die at any moment. The other learns of it when it next reads.
        with suppress(OSError):
            self.socket.sendall(json.dumps(message).encode() + b"\n")

    def receive(self) -> list[Json]:
        """Read once, and return the messages that are now whole."""
        try:
            chunk = self.socket.recv(1 << 18)
        except OSError:
            chunk = b""
        self.ended = not chunk
        self._buffer += chunk
        if b"\n" not in chunk:
            return []
        *lines, self._buffer = self._buffer.split(b"\n")
        return [json.loads(line) for line in lines]

    def wait(self) -> list[Json]:
        """Block until a message comes. No message means that the other side has gone."""
        while not (messages := self.receive()) and not self.ended:
            pass
        return messages

    def stop_sending(self) -> None:
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        self.socket.close()

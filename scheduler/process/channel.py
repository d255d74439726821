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
        self._outbox = bytearray()
        self._last_sent = False

    def fileno(self) -> int:
        return self.socket.fileno()

    def queue(self, **message: object) -> None:
        """Keep a message for `flush`. A process that has a loop to run must never wait for the other side."""
        self._outbox += json.dumps(message).encode() + b"\n"

    def flush(self) -> bool:
        """Send as much as the socket takes just now, and say whether that was all."""
        try:
            while self._outbox:
                del self._outbox[: self.socket.send(self._outbox, socket.MSG_DONTWAIT)]
            if self._last_sent:
                self.socket.shutdown(socket.SHUT_WR)
        except BlockingIOError:
            return False
        except OSError:
            self._outbox.clear()
        return True

    def send(self, **message: object) -> None:
        """Send a message, and wait until the socket has taken it."""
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
        messages = []
        for line in lines:
            with suppress(ValueError, TypeError):  # a DAG file may write to any descriptor that it finds open
                messages.append(dict(json.loads(line)))
        return messages

    def wait(self) -> list[Json]:
        """Block until a message comes. No message means that the other side has gone."""
        while not (messages := self.receive()) and not self.ended:
            pass
        return messages

    def stop_sending(self) -> None:
        """Tell the other side that no more is coming, once what is queued has gone out."""
        self._last_sent = True
        self.flush()

    def close(self) -> None:
        self.socket.close()

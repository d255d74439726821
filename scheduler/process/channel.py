"""Carries messages between a parent and a child: one line of JSON each, over a socket."""

import json
import socket
from contextlib import suppress

from scheduler.process.messages import Message, from_json, to_json

_READ_BYTES = 256 * 1024


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self.ended = False  # the other side sends no more
        self._partial_line = bytearray()
        self._unread: list[Message] = []
        self._outbox = bytearray()
        self._shut_when_flushed = False

    def fileno(self) -> int:
        return self.socket.fileno()

    def send(self, *messages: Message) -> None:
        """Send messages, and wait until the socket has taken them."""
        # Either side may die at any moment. The other learns of it when it next reads.
        with suppress(OSError):
            self.socket.sendall(b"".join(map(_line, messages)))

    def queue(self, message: Message) -> None:
        """Keep a message for `flush`. A process that has a loop to run must never wait for the other side."""
        self._outbox += _line(message)

    def flush(self) -> bool:
        """Send as much as the socket takes just now, and say whether that was all."""
        try:
            while self._outbox:
                sent = self.socket.send(self._outbox, socket.MSG_DONTWAIT)
                del self._outbox[:sent]
            if self._shut_when_flushed:
                self.socket.shutdown(socket.SHUT_WR)
        except BlockingIOError:
            return False
        except OSError:
            self._outbox.clear()
        return True

    def stop_sending(self) -> None:
        """Tell the other side that no more is coming, once what is queued has gone out."""
        self._shut_when_flushed = True
        self.flush()

    def receive(self) -> list[Message]:
        """Read once, and return the messages that are now whole."""
        self._read()
        return self.take_unread()

    def wait(self) -> Message | None:
        """Block until there is a message, and return it. None means that the other side has gone."""
        while not self._unread and not self.ended:
            self._read()
        return self._unread.pop(0) if self._unread else None

    def take_unread(self) -> list[Message]:
        """Return the messages that came along with the one that `wait` returned."""
        messages = self._unread
        self._unread = []
        return messages

    def _read(self) -> None:
        try:
            chunk = self.socket.recv(_READ_BYTES)
        except OSError:
            chunk = b""
        self.ended = not chunk
        self._partial_line += chunk
        if b"\n" not in chunk:
            return
        *lines, self._partial_line = self._partial_line.split(b"\n")
        for line in lines:
            # Anything else is passed over, since a DAG file may write to any descriptor that it finds open.
            with suppress(ValueError):
                if message := from_json(json.loads(line)):
                    self._unread.append(message)

    def close(self) -> None:
        self.socket.close()


def _line(message: Message) -> bytes:
    return json.dumps(to_json(message)).encode() + b"\n"

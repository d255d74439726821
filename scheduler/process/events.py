"""The one `select` in which a process that has children sleeps."""

import selectors
from collections.abc import Callable
from typing import Protocol

from scheduler.process.channel import Channel
from scheduler.process.messages import Message


class Readable(Protocol):
    def fileno(self) -> int: ...


class Events:
    def __init__(self) -> None:
        self._selector = selectors.PollSelector()  # It has no descriptor of its own for a fork to inherit.

    def watch(self, source: Readable, handle: Callable[[], object]) -> None:
        self._selector.register(source, selectors.EVENT_READ, handle)

    def forget(self, source: Readable) -> None:
        self._selector.unregister(source)

    def send(self, channel: Channel, message: Message) -> None:
        """Send on a channel that is watched. What doesn't fit now goes out as the other side makes room."""
        channel.queue(message)
        if not channel.flush():
            self._listen_for(channel, selectors.EVENT_READ | selectors.EVENT_WRITE)

    def _listen_for(self, channel: Channel, events: int) -> None:
        self._selector.modify(channel, events, self._selector.get_key(channel).data)

    def wait(self, seconds: float | None) -> None:
        """Sleep until a source can be read or the time is up, and call the handlers."""
        timeout = None if seconds is None else max(seconds, 0)
        for key, events in self._selector.select(timeout):
            if self._selector.get_map().get(key.fd) != key:
                continue  # An earlier handler has dropped or changed it.
            if events & selectors.EVENT_WRITE and isinstance(key.fileobj, Channel):
                all_sent = key.fileobj.flush()
                if all_sent:
                    self._listen_for(key.fileobj, selectors.EVENT_READ)
            if events & selectors.EVENT_READ:
                key.data()

    def close(self) -> None:
        self._selector.close()

"""The one `select` in which a process that has children sleeps."""

import selectors
from collections.abc import Callable
from typing import Protocol


class Readable(Protocol):
    def fileno(self) -> int: ...


class Events:
    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()

    def watch(self, source: Readable, handle: Callable[[], object]) -> None:
        self._selector.register(source, selectors.EVENT_READ, handle)

    def forget(self, source: Readable) -> None:
        self._selector.unregister(source)

    def wait(self, seconds: float) -> None:
        """Sleep until a source can be read or the time is up, and call the handlers."""
        for key, _ in self._selector.select(max(seconds, 0)):
            key.data()

    def close(self) -> None:
        self._selector.close()

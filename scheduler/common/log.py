"""What the daemon and the executors write their events to. A face turns them into lines."""

from typing import Protocol


class Log(Protocol):
    def info(self, event: str, **details: object) -> None: ...

    def warning(self, event: str, **details: object) -> None: ...

    def error(self, event: str, **details: object) -> None: ...

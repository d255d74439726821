"""The lease: a file that says for how long this host's attempts may go on, where another host could retry them.

It is extended after each contact with the database, and ends so early that an attempt has had its grace and is dead
before anyone can give it up. Supervisors enforce it, so that holds also when whoever should extend it is dead, frozen
or blocked on a dead connection.

A worker holds a lock on its lease, so its death ends that at once. A scheduler's lease outlives it, and its keeper
goes on extending it: see `executors/keeper.py`.
"""

import fcntl
import os
import socket
import struct
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from scheduler.common.project import Project

SLACK_SECONDS = 2  # from the end of an attempt's grace to when it may be given up
_SHORTEST_SECONDS = 4
_INSTANT = struct.Struct("d")  # on the monotonic clock, which all processes of a machine share


def schedulers_seconds(project: Project) -> float:
    return max(project.settings.lost_host_wait, _SHORTEST_SECONDS)


@dataclass(frozen=True)
class Lease:
    path: str
    is_workers: bool = False

    @classmethod
    def of_worker(cls, spool: Path) -> Self:
        return cls(str(spool / "lease"), is_workers=True)

    @classmethod
    def of_scheduler(cls, project: Project) -> Self:
        return cls(str(project.state / f"lease-{socket.gethostname()}"))  # Hosts may share the folder, but no clock.

    def hold(self) -> int:
        """Show that this process looks after the lease, until the descriptor that is returned is closed."""
        descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        return descriptor

    def is_held(self) -> bool:
        with suppress(FileNotFoundError), open(self.path, "r+b") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def extend(self, until: float) -> None:
        with open(os.open(self.path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.write(_INSTANT.pack(until))

    def seconds_left(self) -> float:
        content = b""  # It is empty for a moment after it is made.
        with suppress(FileNotFoundError):
            content = Path(self.path).read_bytes()
        return float(_INSTANT.unpack(content.ljust(_INSTANT.size, b"\0"))[0]) - time.monotonic()

    def has_ended(self) -> bool:
        return self.seconds_left() <= 0 or (self.is_workers and not self.is_held())

    @property
    def why_ended(self) -> str:
        if self.is_workers:
            return "stopped: its worker died, or lost touch with the database"
        return "stopped: its host was out of touch with the database for lost_host_wait"

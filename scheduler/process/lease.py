"""The lease: a file by which a worker tells its supervisors for how long their attempts may go on.

The worker extends it after each heartbeat, to end well before the scheduler could give the worker up. Supervisors
enforce it, so the attempts stop in time also when the worker is frozen, or blocked on a dead connection. The
worker holds a lock on the file, so its death ends the lease at once.
"""

import fcntl
import os
import struct
import time
from contextlib import suppress
from pathlib import Path

_NAME = "lease"
_INSTANT = struct.Struct("d")  # on the monotonic clock, which all processes of a machine share
ENDED = "stopped: its worker died, or lost touch with the database"


class Lease:
    def __init__(self, spool: Path) -> None:
        self._file = os.open(spool / _NAME, os.O_RDWR | os.O_CREAT, 0o600)
        fcntl.flock(self._file, fcntl.LOCK_EX)
        self.extend(0)

    def extend(self, until: float) -> None:
        os.pwrite(self._file, _INSTANT.pack(until), 0)
        self.until = until

    def close(self) -> None:
        os.close(self._file)


def _until(spool: Path) -> float | None:
    """Return when the lease ends, or none if its worker is dead."""
    with suppress(FileNotFoundError), open(spool / _NAME, "rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            content = file.read().ljust(_INSTANT.size, b"\0")  # It is empty for a moment after it is made.
            return float(_INSTANT.unpack(content)[0])
    return None


def is_held(spool: Path) -> bool:
    return _until(spool) is not None


def has_ended(spool: Path | None) -> bool:
    """Say whether attempts must stop. Without a spool there is no worker, and no lease to end."""
    if spool is None:
        return False
    until = _until(spool)
    return until is None or time.monotonic() >= until

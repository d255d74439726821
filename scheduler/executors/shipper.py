"""The shipper: a child that copies this host's logs to a shared storage, so that no task or pass waits for that.

Whoever opens a log takes a shared lock on it, and then links it into the outbox. The link goes once the storage has the
whole log and no one has it open. So after an outage or a kill, the outbox has all that is still to be sent.
"""

import fcntl
import os
import select
import shutil
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import BinaryIO

from scheduler.common import storage
from scheduler.common.errors import UserError
from scheduler.common.instants import utcnow
from scheduler.common.project import Project
from scheduler.common.storage import Storage
from scheduler.process import background
from scheduler.process.channel import Channel
from scheduler.process.messages import Failed

_POLL_SECONDS = 0.5
_OPEN_LOG_SECONDS = 10  # between two copies of a log that is still being written, and a second more for each MiB
_PRUNE_SECONDS = 3600


def ship_logs(
    project: Project, channel: Channel, storage_folder: Callable[[], str], prune: Callable[[datetime], None]
) -> None:
    background.begin(channel)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # A service manager that stops the scheduler may signal us too.
    os.nice(5)
    shipper, trouble, prune_at = _Shipper(project, cache(storage_folder)), None, 0.0
    while not channel.ended:
        if select.select([channel], [], [], _POLL_SECONDS)[0]:
            channel.receive()
        try:
            shipper.send_all()
            if project.settings.log_retention and not project.spool and time.monotonic() > prune_at:
                prune_at = time.monotonic() + _PRUNE_SECONDS
                prune(utcnow() - timedelta(days=project.settings.log_retention))
            trouble = None
        except UserError as error:
            if not trouble:
                channel.send(trouble := Failed(str(error)))


class _Shipper:
    def __init__(self, project: Project, storage_folder: Callable[[], str]) -> None:
        self._outbox, self._store, self._storage_folder = project.outbox, Storage(project), storage_folder
        self._sent: dict[Path, tuple[int | None, float]] = {}  # of open logs: the size, and when to look again

    def send_all(self) -> None:
        links = sorted(storage.entries(self._outbox))
        self._sent = {link: self._sent.get(link, (None, time.monotonic() + _POLL_SECONDS)) for link in links}
        for link in links:
            with suppress(FileNotFoundError), link.open("rb") as log:  # Another shipper may have been quicker.
                self._send(link, log)

    def _send(self, link: Path, log: BinaryIO) -> None:
        (sent, due), size = self._sent[link], os.fstat(log.fileno()).st_size
        is_closed = _try_lock(log)
        fcntl.flock(log, fcntl.LOCK_UN)
        if is_closed or (size != sent and time.monotonic() > due):
            run, name, offset, _ = link.name.split(" ")
            with self._store.explained():
                path = self._store.path(f"{self._storage_folder()}/{storage.LOGS}/{run}/{name}/{offset}.log")
                if size or not path.exists():  # A later attempt's log begins at the same offset as an empty one.
                    with storage.open_to_write(path) as file:
                        shutil.copyfileobj(log, file)
            self._sent[link] = size, time.monotonic() + _OPEN_LOG_SECONDS + size / 2**20
        if is_closed and _try_lock(log) and os.fstat(log.fileno()).st_size == size:
            link.unlink()


def _try_lock(log: BinaryIO) -> bool:
    with suppress(BlockingIOError):
        fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False

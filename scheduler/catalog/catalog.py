"""Watches the DAG folder, has changed files read, and publishes the results."""

import math
import time
from collections.abc import Callable
from datetime import datetime

from sqlalchemy import Connection

from scheduler.catalog.folder import Folder
from scheduler.catalog.publish import Publisher
from scheduler.catalog.readers import Readers, Reading
from scheduler.common.project import Project
from scheduler.common.records import DagFile
from scheduler.process.events import Events
from scheduler.process.fingerprints import SETTINGS
from scheduler.process.launcher import Launcher
from scheduler.store import dags

SCAN_SECONDS = 1
REREAD_SECONDS = 300
_BATCH_SECONDS = 0.1  # while many files are being read, their results are stored this often


class Catalog:
    def __init__(self, project: Project, launcher: Launcher, events: Events) -> None:
        self._project = project
        self._folder = Folder(project)
        self._readers = Readers(project, launcher, events)
        self._files: dict[str, DagFile] = {}
        self._present: set[str] = set()
        self._vanished: list[str] = []
        self._new_faults: dict[str, str] = {}
        self._gone_at: datetime | None = None
        self._next_scan, self._next_batch = math.inf, 0.0  # no scan before we know what is stored
        self._next_reread = time.monotonic() + REREAD_SECONDS
        self.unread: set[str] = set()  # changed, and not yet published

    def load(self, tx: Connection) -> None:
        """Learn what is stored: at first, and after a transaction that published has failed."""
        self._files = dags.files(tx)
        self._gone_at = dags.next_gone_at(tx)
        self._scan()
        self.look_now()

    def look_now(self) -> None:
        self._next_scan = 0

    def reread_all(self) -> None:
        self._next_reread = 0

    def suspect(self, path: str) -> None:
        if path in self._present:
            self.unread.add(path)
            self._readers.ask([path], first=True)

    @property
    def busy(self) -> bool:
        return self._readers.busy or bool(self._readers.done or self.unread)

    def poll(self) -> float:
        """Do what is due, and return the seconds until the next call is needed."""
        now = time.monotonic()
        if now >= self._next_scan:
            self._scan()
            # A huge folder is looked at less often, rather than all the time.
            self._next_scan = now + max(SCAN_SECONDS, 50 * (time.monotonic() - now))
            if now >= self._next_reread:
                self._next_reread = now + REREAD_SECONDS
                self._readers.ask(sorted(self._present))
        self._readers.poll()
        return _BATCH_SECONDS if self.busy else self._next_scan - now

    def _scan(self) -> None:
        self._present = self._folder.scan(self._files)
        changed = self._folder.changed(self._files, self._present)
        if fresh := [path for path in changed if path not in self.unread or path not in self._readers]:
            self._readers.ask(sorted(fresh), first=True)
        self.unread = changed | {path for path in self.unread if path in self._readers}
        self._new_faults = self._folder.new_faults(self._files)
        self._vanished = self._folder.vanished(self._files, self._present)

    def has_news(self, now: datetime) -> bool:
        if self._readers.done and (not self._readers.busy or time.monotonic() >= self._next_batch):
            return True
        return bool(self._vanished or self._new_faults or (self._gone_at and self._gone_at <= now and not self.unread))

    def publish(self, tx: Connection, now: datetime, log: Callable[..., None]) -> None:
        publisher = Publisher(tx, self._project, self._files, now, log)
        self._next_batch = time.monotonic() + _BATCH_SECONDS
        vanished, self._vanished = self._vanished, []
        for path in vanished:
            publisher.vanish(path)
        while self._new_faults:
            path, error = self._new_faults.popitem()
            publisher.publish(Reading(path, {SETTINGS: ""}, error=error), self._present)  # with none, it has vanished
        while self._readers.done:
            reading = self._readers.done.pop(min(self._readers.done))
            self.unread.discard(reading.path)
            if reading.path in self._present:
                publisher.publish(reading, self._present)
        # A DAG that left one file may be in another that has yet to be read.
        if dags.next_gone_at(tx) != self._gone_at:
            self._scan()
        if not self.unread:
            publisher.tidy()
        self._gone_at = dags.next_gone_at(tx)

    def close(self) -> None:
        self._readers.close()

"""Watches the DAG folder, has changed files read, and publishes the results."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from scheduler.catalog.folder import Folder
from scheduler.catalog.publish import Publisher
from scheduler.catalog.readers import Readers, Reading
from scheduler.catalog.versions import deployed, seconds_to_stand
from scheduler.common.code import Places
from scheduler.common.limits import SETTLE_SECONDS
from scheduler.common.project import Project
from scheduler.common.records import DagFile
from scheduler.process.events import Events
from scheduler.process.launcher import Launcher
from scheduler.process.stamps import SETTINGS, age, unchanged
from scheduler.store import dags

SCAN_SECONDS = 1
REREAD_SECONDS = 300
_BATCH_SECONDS = 0.1  # while many files are being read, their results are stored this often


class _Settling(NamedTuple):
    reading: Reading
    stamps: dict[str, str]  # of the files that must stand still
    until: float


class Catalog:
    def __init__(self, project: Project, launcher: Launcher, events: Events) -> None:
        self._project = project
        self._folder = Folder(project)
        self._readers = Readers(project, launcher, events)
        self._files: dict[str, DagFile] = {}
        self._present: set[str] = set()
        self._found_at_start: set[str] = set()
        self._settling: dict[str, _Settling] = {}  # the readings of what may be half a deploy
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
        self._found_at_start = self._present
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

    @property
    def is_settling(self) -> bool:
        return bool(self._settling)

    def poll(self) -> float:
        """Do what is due, and return the seconds until the next call is needed."""
        now = time.monotonic()
        if now >= self._next_scan:
            self._scan()
            # A huge folder is looked at less often, rather than all the time.
            self._next_scan = now + max(SCAN_SECONDS, 50 * (time.monotonic() - now))
            if now >= self._next_reread:
                self._next_reread = now + REREAD_SECONDS
                self._readers.ask(sorted(self._present - self._settling.keys()))
        for path in [path for path, one in self._settling.items() if one.until <= now]:
            reading, stamps, _ = self._settling.pop(path)
            if unchanged(stamps):
                self._readers.done[path] = replace(reading, has_settled=True)
            else:
                self._readers.ask([path], first=True)
        self._readers.poll()
        return _BATCH_SECONDS if self.busy else self._next_scan - now

    def _scan(self) -> None:
        self._present = self._folder.scan(self._files)
        changed = self._folder.changed(self._files, self._present)
        self._settling = {
            path: one for path, one in self._settling.items() if unchanged(one.stamps) and path in self._present
        }
        waiting = {path for path in self.unread if path in self._readers or path in self._settling}
        self._readers.ask(sorted(changed - waiting), first=True)
        self.unread = changed | waiting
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
            if reading.path in self._present and not self._holds_back(tx, reading):
                publisher.publish(reading, self._present)
        # A DAG that left one file may be in another that has yet to be read.
        if dags.next_gone_at(tx) != self._gone_at:
            self._scan()
        if not self.unread:
            publisher.tidy()
        self._gone_at = dags.next_gone_at(tx)

    def _holds_back(self, tx: Connection, reading: Reading) -> bool:
        """Changed code is published once it has stood still. Until then its DAGs start no run."""
        if (
            reading.error
            or reading.has_settled
            or (reading.path in self._found_at_start and reading.path not in self._files)
        ):
            return False
        own = reading.own_dags(self._project.dags_folder, self._present)
        if not (seconds := seconds_to_stand(tx, reading, own, dags.of_file(tx, reading.path))):
            return False
        places = Places(self._project)
        names = reading.code.manifest.files if seconds == SETTLE_SECONDS else deployed(reading.code.manifest)
        paths = {path for name in names for path in places.paths_of(name)} | {f"{self._folder.root}/{reading.path}"}
        stamps = {path: seen for path, seen in reading.stamps.items() if path in paths or not seen}
        self._settling[reading.path] = _Settling(reading, stamps, time.monotonic() + seconds - age(stamps))
        self.unread.add(reading.path)
        return True

    def close(self) -> None:
        self._readers.close()

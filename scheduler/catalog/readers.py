"""Reads DAG files in child processes, a few at a time."""

import base64
import os
import time
from collections.abc import Container
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

import psutil

from scheduler.common.code import Code, Manifest
from scheduler.common.codec import decode
from scheduler.common.limits import READER_MEMORY_BYTES
from scheduler.common.project import Project
from scheduler.core.model.spec import DagSpec, Json
from scheduler.process.channel import Channel
from scheduler.process.events import Events
from scheduler.process.launcher import Launcher
from scheduler.process.messages import Failed, FileRead, ReadFile, Started, Unreadable
from scheduler.process.stamps import SETTINGS, settings_stamp, stamp
from scheduler.process.tree import kill_group

_AT_ONCE = min(os.cpu_count() or 1, 8)
_SLOW_SECONDS = 0.5  # from here on a reader no longer holds up the queue
_MOST_READERS = 32


def id_taken(dag_id: str, owner: str) -> str:
    return f"dag_id {dag_id!r} is already taken by {owner}. Rename one."


class Declared(NamedTuple):
    spec: DagSpec
    file: str  # where the statement that made it stands
    line: int
    fingerprints: dict[str, str]


@dataclass
class Reading:
    path: str
    stamps: dict[str, str]
    dags: list[Declared] = field(default_factory=list)
    source_hash: str = ""
    error: str | None = None
    findings: list[Json] = field(default_factory=list)
    code: Code = field(default_factory=lambda: Code(Manifest("")))
    has_settled: bool = False  # its files have stood for long enough
    references: list[Json] = field(default_factory=list)  # for `dags check`: the other DAGs that its tasks name

    def own_dags(self, folder: Path, dag_files: Container[str]) -> list[Declared]:
        """A file that imports another DAG file doesn't thereby declare that file's DAGs."""
        made_in = ((dag, dag.file.removeprefix(f"{folder}/")) for dag in self.dags)
        return [dag for dag, path in made_in if path == self.path or path not in dag_files]


@dataclass
class _Reader:
    channel: Channel
    stamps: dict[str, str]
    began: float
    pid: int | None = None


class Readers:
    def __init__(self, project: Project, launcher: Launcher, events: Events, *, check: bool = False) -> None:
        """With `check`, a reading has every kind of finding, and not just those that backfills repeat."""
        self._check = check
        self._project, self._launcher, self._events = project, launcher, events
        self._queue: dict[str, None] = {}
        self._readers: dict[str, _Reader] = {}
        self.done: dict[str, Reading] = {}

    def __contains__(self, path: str) -> bool:
        return path in self._queue or path in self._readers or path in self.done

    @property
    def busy(self) -> bool:
        return bool(self._queue or self._readers)

    def ask(self, paths: list[str], *, first: bool = False) -> None:
        asked = dict.fromkeys(path for path in paths if path not in self._readers and path not in self.done)
        self._queue = asked | self._queue if first else self._queue | asked

    def read_all(self, paths: list[str]) -> list[Reading]:
        self.ask(paths)
        self.poll()
        while self.busy:
            self._events.wait(0.1)
            self.poll()
        return [self.done[path] for path in paths]

    def poll(self) -> None:
        now, limit = time.monotonic(), self._project.settings.parse_timeout
        slow = {path: reader for path, reader in self._readers.items() if now - reader.began > _SLOW_SECONDS}
        for path, reader in slow.items():
            # A reader times itself out and names the line. This is for one that is stuck outside Python.
            if now - reader.began > limit + 3:
                if not reader.pid:
                    self._launcher.close()  # the fork server is stuck, and the next start makes a new one
                self._fail(path, f"reading the file timed out after {limit:g} seconds (parse_timeout).")
            elif reader.pid and _memory(reader.pid) > READER_MEMORY_BYTES:
                gibibytes = READER_MEMORY_BYTES >> 30
                self._fail(path, f"reading the file took over {gibibytes} GiB of memory. Load data in a task.")
        while self._queue and len(self._readers) < min(_AT_ONCE + len(slow), _MOST_READERS):
            self._start(next(iter(self._queue)))

    def _start(self, path: str) -> None:
        files = self._project.dags_folder / path, self._project.retry_mark
        stamps = {file: stamp(file) for file in map(str, files)}
        stamps[SETTINGS] = settings_stamp(self._project)
        channel = self._launcher.start(ReadFile(path, all_checks=self._check))
        del self._queue[path]
        self._readers[path] = _Reader(channel, stamps, time.monotonic())
        self._events.watch(channel, lambda: self._hear(path))

    def _hear(self, path: str) -> None:
        reader = self._readers[path]
        for message in reader.channel.receive():
            match message:
                case Started(pid):
                    reader.pid = pid
                case FileRead() | Failed() | Unreadable():
                    try:
                        self._end(path, _reading(path, message))
                    except (KeyError, TypeError, ValueError) as error:
                        self._fail(path, f"what it declares can't be understood: {error}")
                    return
        if reader.channel.ended:
            self._fail(path, "the process that read the file died, as in a crash or a kill.")

    def _fail(self, path: str, cause: str) -> None:
        reader = self._readers[path]
        if reader.pid:
            kill_group(reader.pid)
        self._end(path, Reading(path, reader.stamps, error=f"{path}: {cause}"))

    def _end(self, path: str, reading: Reading) -> None:
        reader = self._readers.pop(path)
        self._events.forget(reader.channel)
        reader.channel.close()
        if reading.error:
            reading.stamps = reader.stamps | reading.stamps
        self.done[path] = reading

    def close(self) -> None:
        for path in list(self._readers):
            self._fail(path, "stopped")
        self.done.clear()


def read_files(project: Project, paths: list[str], *, check: bool = False) -> list[Reading]:
    with (
        closing(Launcher(project)) as launcher,
        closing(Events()) as events,
        closing(Readers(project, launcher, events, check=check)) as readers,
    ):
        return readers.read_all(paths)


def _reading(path: str, answer: FileRead | Failed | Unreadable) -> Reading:
    if isinstance(answer, Unreadable):
        raise ValueError(answer.error)
    stamps = answer.stamps or {}
    if isinstance(answer, Failed):
        return Reading(path, stamps, error=answer.error)
    return Reading(
        path,
        stamps,
        dags=[Declared(decode(DagSpec, dag.spec), dag.file, dag.line, dag.fingerprints) for dag in answer.dags],
        source_hash=answer.source_hash,
        findings=[asdict(finding) | {"dag_ids": list(finding.dag_ids)} for finding in answer.findings],
        code=Code(answer.manifest, {name: base64.b64decode(text) for name, text in answer.contents.items()}),
        references=[asdict(reference) for reference in answer.references],
    )


def _memory(pid: int) -> int:
    with suppress(psutil.Error):
        return int(psutil.Process(pid).memory_info().rss)
    return 0

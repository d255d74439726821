"""The stored rows of all else than runs, windows and backfills. Field names are column names."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from scheduler.core.model.spec import Json

WORKER_PREFIX = "celery@"


class WorkerState(StrEnum):
    READY = "ready"
    NO_BROKER = "no_broker"
    DRAINING = "draining"
    SILENT = "silent"  # never stored: its heartbeat is late


@dataclass(slots=True, kw_only=True)
class DagFile:
    path: str  # relative to the DAG folder
    stamps: dict[str, str]  # of the file and the project modules that it imports, as last read
    error: str | None = None
    findings: list[Json] = field(default_factory=list)  # where its tasks read the wall clock
    wanted_ids: list[str] = field(default_factory=list)  # DAG ids that it declares, but that another file has
    error_since: datetime | None = None  # it has had one error or another since then


@dataclass(slots=True, kw_only=True)
class DagVersion:
    """A version of its file's code that a DAG has had."""

    dag_id: str
    version: str  # the digest of its manifest
    fingerprints: str  # the digest of the list of its tasks' fingerprints
    first_seen: datetime
    commit: str | None = None
    subject: str | None = None


@dataclass(slots=True, kw_only=True)
class Callback:
    """A callback that no attempt could run: a DAG's, or that of a task whose process died."""

    id: int = 0
    dag_id: str
    backfill_id: int | None
    body: Json  # its workload
    not_before: datetime
    token: str | None = None  # once it is started
    host: str | None = None


@dataclass(slots=True, kw_only=True)
class Worker:
    name: str  # of one process; it is the host of its attempts
    host: str
    pid: int
    queues: list[str]
    concurrency: int
    timeout: float  # its own worker_timeout, by which it has stopped its attempts
    state: WorkerState = WorkerState.NO_BROKER
    lacks: dict[str, str] = field(default_factory=dict)  # the DAG files that it can't run just now, and why
    heartbeat: datetime | None = field(default=None, compare=False)


@dataclass(slots=True, kw_only=True)
class Watcher:
    asset: str
    name: str
    token: str | None = None  # while its trigger runs
    host: str = ""
    code_version: str | None = None
    not_before: datetime
    trouble: str | None = None  # why it last ended, if it failed


@dataclass(slots=True, kw_only=True)
class Deadline:
    dag_id: str
    logical_date: datetime
    position: int  # among the DAG's deadlines
    due: datetime
    missed: bool = False


@dataclass(slots=True, kw_only=True)
class Change:
    """An entry of the audit log."""

    id: int = 0
    at: datetime
    actor: str
    via: str
    action: str  # named as the command that does it
    dag_id: str | None
    target: str | None
    note: str | None
    form: str | None  # the key of the page's form that asked, by which a repeat of it is known


@dataclass(slots=True, kw_only=True)
class Token:
    name: str
    hash: str
    read_only: bool
    dags: list[str] | None = None  # patterns of the only DAGs that it may change
    created_at: datetime


class LogKey(NamedTuple):
    dag_id: str
    run_id: str
    task_id: str
    map_index: int
    try_number: int


@dataclass(frozen=True, kw_only=True)
class Control:
    revision: int
    host: str | None
    pid: int | None
    parallelism: int | None
    reserved_live_slots: int | None
    executor: str | None
    dags_folder: str | None
    project_id: str | None  # names its folder in the storage, which other projects may use too
    started_at: datetime | None
    last_pass: datetime | None

"""Everything that a parent and a child say to each other over a channel.

The parent opens with its `Project` and one job. The child answers as follows, or with `Failed` in place of its result.

    ReadFile     Started, FileRead
    Supervise    Started, Preloading for each module, FileLoaded, and then Ended, Declined or PassedOn for each Offer
    RunTriggers  Started, FileLoaded, and then Fired for each Watch, also after a StopTrigger
    Keep         Started
    ShipLogs     Started, and Failed whenever an outage begins
    RunAttempt   nothing: the outcome goes into the claim
    TestTask     TaskTested
    RenderTask   TaskRendered
"""

from dataclasses import dataclass
from typing import get_args

from scheduler.common.code import Manifest
from scheduler.common.codec import decode, encode
from scheduler.common.project import Project
from scheduler.common.workloads import Outcome, Result, Workload
from scheduler.core.model.spec import Json
from scheduler.process.lease import Lease


@dataclass(frozen=True, order=True)
class Finding:
    file: str
    line: int
    rule: str
    message: str
    dag_ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class DagReference:
    """A task's mention of another DAG. Only all the files together show whether that DAG exists."""

    file: str
    line: int
    task_id: str
    dag_id: str  # the other DAG
    tasks: tuple[str, ...] = ()  # the tasks that it names in the other DAG


# From the parent to the child.


@dataclass
class ReadFile:
    path: str
    all_checks: bool  # as for `dags check`. Otherwise only reads of the wall clock are looked for.


@dataclass
class Supervise:
    path: str
    version: str | None
    may_fork: bool
    preload: tuple[str, ...] = ()
    lease: Lease | None = None
    warm: tuple[str, ...] = ()  # It imports these too, and takes only the tasks that begin by importing them.


@dataclass
class RunTriggers:
    path: str | None  # the DAG file that its triggers need
    version: str | None
    threads: bool  # Each trigger gets one of its own.
    mark: str  # the file in which it notes which trigger is running


@dataclass
class StopTrigger:
    token: str
    reason: str | None


@dataclass
class Watch:
    workload: Workload
    stop: StopTrigger | None


@dataclass(frozen=True)
class Keep:
    lease: Lease


@dataclass(frozen=True)
class ShipLogs:
    pass


@dataclass
class RunAttempt:
    token: str
    claim_descriptor: int  # inherited from the supervisor
    deadline: float | None  # on the monotonic clock


@dataclass
class TestTask:
    workload: Workload
    deadline: float | None  # on the monotonic clock


@dataclass
class RenderTask:
    workload: Workload


@dataclass
class Offer:
    """Asks a supervisor to start the attempt whose claim has this token."""

    token: str
    may_pass_on: bool = True


# From the child to the parent.


@dataclass
class Started:
    pid: int  # so that the parent can kill a child that is stuck


@dataclass
class Failed:
    error: str
    stamps: dict[str, str] | None = None  # of the files whose change may mend it


@dataclass
class DeclaredDag:
    spec: Json  # a `DagSpec` in the form in which it is stored
    file: str
    line: int
    fingerprints: dict[str, str]


@dataclass
class FileRead:
    dags: list[DeclaredDag]
    findings: list[Finding]
    references: list[DagReference]
    stamps: dict[str, str]
    source_hash: str
    manifest: Manifest
    contents: dict[str, str]  # in Base64


@dataclass
class Preloading:
    """If the supervisor now fails or dies, it is this module's fault and not the file's."""

    module: str


@dataclass
class FileLoaded:
    """The supervisor has loaded its file, so `parse_timeout` no longer applies to it."""


@dataclass
class Ended:
    """The supervisor is done with this attempt. Its claim says how it went."""

    token: str


@dataclass
class PassedOn:
    """The attempt is for the file's supervisor that has these libraries warm."""

    token: str
    warm: tuple[str, ...]


@dataclass
class Declined:
    """The supervisor's copy of the file may be out of date, so a new supervisor must take the attempt."""

    token: str


@dataclass
class Fired:
    token: str
    outcome: Outcome


@dataclass
class TaskTested:
    outcome: Outcome


@dataclass
class TaskRendered:
    fields: dict[str, str]


@dataclass
class Unreadable:
    """Never sent. It stands for a message that came with a field missing or of the wrong type."""

    error: str


Job = ReadFile | Supervise | RunTriggers | Keep | ShipLogs | RunAttempt | TestTask | RenderTask
_Supervising = Preloading | FileLoaded | Ended | Declined | PassedOn
Answer = Started | Failed | FileRead | _Supervising | Fired | TaskTested | TaskRendered
Message = Project | Job | Offer | Watch | StopTrigger | Answer | Unreadable

_KINDS: dict[str, type[Message]] = {kind.__name__: kind for kind in get_args(Message)}


def to_json(message: Message) -> Json:
    return {"kind": type(message).__name__} | encode(message)


def from_json(body: object) -> Message | None:
    """Return none for anything that is no message of a known kind."""
    if not isinstance(body, dict):
        return None
    kind = _KINDS.get(str(body.get("kind")))
    if kind is None:
        return None
    try:
        return decode(kind, body)
    except ValueError as error:
        return Unreadable(str(error))


def prepare_codec() -> None:
    """The codec studies each type when it first meets it. A fork server does that once, for all its children."""
    for name in _KINDS:
        from_json({"kind": name})
    encode(Outcome(Result.SUCCESS))

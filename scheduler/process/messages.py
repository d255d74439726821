"""Everything that a parent and a child say to each other over a channel.

The parent opens with `UseProject` and one job. The child answers as follows, or with `Failed` in place of its result.

    ReadFile     Started, FileRead
    Supervise    Started, Preloading for each module, FileLoaded, and then Ended or Declined for each Offer
    Keep         Started
    RunAttempt   nothing: the outcome goes into the claim
    TestTask     TaskTested
    RenderTask   TaskRendered
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self, get_args

from scheduler.common.codec import decode, encode
from scheduler.common.findings import DagReference, Finding
from scheduler.common.project import Project, Settings
from scheduler.common.workloads import Outcome, Result, Workload
from scheduler.core.model.spec import Json
from scheduler.process import libpq
from scheduler.process.lease import Lease

# From the parent to the child.


@dataclass
class UseProject:
    """The settings hold passwords, so they travel by socket and not by file, argument or environment."""

    settings: Settings
    home: str
    scratch: str | None = None
    spool: str | None = None
    lookups: int | None = None
    libpq: dict[str, str] | None = None

    @classmethod
    def of(cls, project: Project) -> Self:
        scratch = str(project.scratch) if project.scratch else None
        spool = str(project.spool) if project.spool else None
        surroundings = libpq.surroundings() if project.libpq is None else project.libpq
        return cls(project.settings, str(project.home), scratch, spool, project.lookups, surroundings)

    def project(self) -> Project:
        scratch = Path(self.scratch) if self.scratch else None
        spool = Path(self.spool) if self.spool else None
        return Project(Path(self.home), self.settings, scratch, spool, self.lookups, self.libpq)


@dataclass
class ReadFile:
    path: str
    all_checks: bool  # as for `dags check`. Otherwise only reads of the wall clock are looked for.


@dataclass
class Supervise:
    path: str
    may_fork: bool
    preload: tuple[str, ...] = ()
    lease: Lease | None = None


@dataclass
class Keep:
    lease: Lease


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


# From the child to the parent.


@dataclass
class Started:
    pid: int  # so that the parent can kill a child that is stuck


@dataclass
class Failed:
    error: str
    fingerprints: dict[str, str] | None = None  # of the files whose change may mend it


@dataclass
class DeclaredDag:
    spec: Json  # a `DagSpec` in the form in which it is stored
    file: str
    line: int


@dataclass
class FileRead:
    dags: list[DeclaredDag]
    findings: list[Finding]
    references: list[DagReference]
    fingerprints: dict[str, str]
    source_hash: str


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
class Declined:
    """The supervisor's copy of the file may be out of date, so a new supervisor must take the attempt."""

    token: str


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


Job = ReadFile | Supervise | Keep | RunAttempt | TestTask | RenderTask
Answer = Started | Failed | FileRead | Preloading | FileLoaded | Ended | Declined | TaskTested | TaskRendered
Message = UseProject | Job | Offer | Answer | Unreadable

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

"""The claim: one small file for each attempt, by which any scheduler can tell how the attempt stands.

1. After its commit, the scheduler writes the workload to `TOKEN.new`.
2. To start the attempt, a supervisor locks that file and renames it to `TOKEN.run`. The supervisor and
   the attempt share the lock, so it is free only when both are done or dead.
3. The attempt writes its outcome over the workload. If it dies first, the supervisor writes how.
4. The scheduler removes the file once the outcome is committed.

To inspect an attempt, a scheduler first removes `TOKEN.new`. Of that removal and the rename only one can
succeed, so an attempt that is found not to have started never will. No process id is trusted: it is read
only while the lock shows that the attempt lives. The file is padded from the start, so that a full disk
stops an attempt before it begins and not when it has a result to keep.
"""

import errno
import fcntl
import hashlib
import json
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Self

import psutil

from scheduler.common.codec import decode, encode
from scheduler.common.project import Project
from scheduler.common.workloads import Outcome, Result, Workload
from scheduler.core.model.spec import Json

# The file begins with room for a process id. One line of JSON follows: the workload, or later the outcome.
_PID_BYTES = 16
_KILL_FLAG = b"!"  # in the last of those bytes
_KILL_FLAG_OFFSET = _PID_BYTES - 1
_LEAST_BYTES = 4096

LOST = Outcome(Result.FAILED, "lost: its process vanished without a result, as in a kill or a reboot")


def epoch(project: Project) -> str:
    """Name the time in which a missing claim proves something: since the last boot, and since the folder was made."""
    mark = project.claims / ".epoch"
    if not mark.is_symlink():
        with suppress(OSError):
            project.make_state()
            project.claims.mkdir(exist_ok=True)
            mark.symlink_to(secrets.token_hex(4))  # A link is made whole or not at all.
    folder_id = os.readlink(mark) if mark.is_symlink() else ""
    return f"{_boot():x}.{folder_id}"


@cache
def _boot() -> int:
    return int(psutil.boot_time())


def database_id(project: Project) -> str:
    """Tell apart the claims of two databases that have used one folder."""
    return hashlib.sha256(project.settings.database_url.encode()).hexdigest()[:4]


def tokens(project: Project, stage: str) -> list[str]:
    return [path.stem for path in project.claims.glob(f"*.{stage}")]


def offer(project: Project, workload: Workload) -> None:
    body = b" " * _PID_BYTES + json.dumps(encode(workload)).encode() + b"\n"
    with open(f"{project.claims}/{workload.token}.new", "xb", buffering=_LEAST_BYTES) as file:
        file.write(body.ljust(_LEAST_BYTES))


def leave(project: Project, token: str, outcome: Outcome) -> None:
    """Keep a trigger's outcome as an ended attempt's, in case its parent dies before it has stored that."""
    with suppress(OSError), open(f"{project.claims}/{token}.run", "wb") as file:
        file.write(b" " * _PID_BYTES + json.dumps(encode(outcome)).encode() + b"\n")


def exists(project: Project, token: str) -> bool:
    return any(os.path.exists(f"{project.claims}/{token}.{stage}") for stage in ("new", "run"))


def remove(project: Project, token: str) -> None:
    for stage in ("run", "new"):
        with suppress(FileNotFoundError):
            os.unlink(f"{project.claims}/{token}.{stage}")
            return


@dataclass
class Claim:
    descriptor: int
    token: str
    _base: str  # the file's path without its suffix

    @classmethod
    def inherited(cls, project: Project, token: str, descriptor: int) -> Self:
        return cls(descriptor, token, f"{project.claims}/{token}")

    @classmethod
    def open(cls, project: Project, token: str, stage: str) -> Self | None:
        try:
            return cls.inherited(project, token, os.open(f"{project.claims}/{token}.{stage}", os.O_RDWR))
        except FileNotFoundError:
            return None

    def take(self) -> bool:
        """Lock the claim and mark it as started. Return false if a scheduler has withdrawn it."""
        fcntl.flock(self.descriptor, fcntl.LOCK_EX)
        try:
            os.rename(f"{self._base}.new", f"{self._base}.run")
        except FileNotFoundError:
            return False
        return True

    def is_held(self) -> bool:
        try:
            fcntl.flock(self.descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        return False

    def release(self) -> bool:
        """Unlock and close. Say whether a signal may be on its way to the attempt's process."""
        fcntl.flock(self.descriptor, fcntl.LOCK_UN)  # This also unlocks any copy that the task's own forks hold.
        signal_may_come = os.pread(self.descriptor, 1, _KILL_FLAG_OFFSET) == _KILL_FLAG
        self.close()
        return signal_may_come

    def close(self) -> None:
        os.close(self.descriptor)

    def _body(self) -> Json:
        content = os.pread(self.descriptor, os.fstat(self.descriptor).st_size, _PID_BYTES)
        line = content.partition(b"\n")[0]
        try:
            return dict(json.loads(line))
        except ValueError:  # A crash has cut it short.
            return {}

    def workload(self) -> Workload:
        return decode(Workload, self._body())

    def outcome(self) -> Outcome | None:
        body = self._body()
        return decode(Outcome, body) if "result" in body else None

    def pid(self) -> int | None:
        text = os.pread(self.descriptor, _KILL_FLAG_OFFSET, 0).strip()
        return int(text) if text.isdigit() else None

    def write_pid(self) -> None:
        os.pwrite(self.descriptor, str(os.getpid()).encode(), 0)

    def write_outcome(self, outcome: Outcome) -> None:
        body = json.dumps(encode(outcome)).encode() + b"\n"
        while True:
            try:
                # It is opened by name, since the task may have closed our descriptor and reused its number.
                with open(f"{self._base}.run", "r+b", buffering=0) as file:
                    if os.pwrite(file.fileno(), body, _PID_BYTES) == len(body):
                        return
            except OSError as error:
                if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                    return
            time.sleep(0.5)  # The disk is full, and the result is worth the wait.


@contextmanager
def _started(project: Project, token: str) -> Iterator[Claim | None]:
    claim = Claim.open(project, token, "run")
    try:
        yield claim
    finally:
        if claim:
            claim.close()


def inspect(project: Project, token: str) -> Outcome | None:
    """Return how the attempt ended, or none while it runs. Afterwards it can't start."""
    with suppress(FileNotFoundError):
        os.unlink(f"{project.claims}/{token}.new")
    with _started(project, token) as claim:
        if not claim:
            return Outcome(Result.NOT_STARTED)
        return None if claim.is_held() else claim.outcome() or LOST


def body_of(project: Project, token: str) -> Workload | Outcome | None:
    """Return the workload of an attempt that has been started, or its outcome once it has one."""
    with _started(project, token) as claim:
        try:
            return (claim.outcome() or claim.workload()) if claim else None
        except ValueError:  # The outcome is being written over the workload.
            return None


def is_over(project: Project, token: str) -> bool:
    """Say, without interfering, whether someone else's attempt has been started and has ended."""
    with _started(project, token) as claim:
        return claim is not None and not claim.is_held()


def age(project: Project, token: str) -> float:
    """Return the seconds since a running attempt began, which is when it wrote its process id."""
    return time.time() - os.stat(f"{project.claims}/{token}.run").st_mtime


def living_pid(project: Project, token: str, *, to_kill: bool = False) -> int | None:
    """Return the id of the attempt's process, if it is running.

    With `to_kill`, the claim is flagged before its lock is tried, so that the process goes on to no other attempt.
    """
    with _started(project, token) as claim:
        if claim and to_kill:
            os.pwrite(claim.descriptor, _KILL_FLAG, _KILL_FLAG_OFFSET)
        return claim.pid() if claim and claim.is_held() else None

"""The supervisor of one DAG file: it loads the file once, and forks a process for each attempt.

It enforces timeouts, records how a process died, and outlives the scheduler until its attempts have
ended. It takes no new order once its copy of the file may be out of date.
"""

import gc
import importlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import NoReturn

from scheduler.model.instants import utcnow
from scheduler.model.project import Project
from scheduler.model.spec import Json
from scheduler.model.workloads import Outcome, Result, Workload, timed_out
from scheduler.process import launcher, lease
from scheduler.process.channel import Channel
from scheduler.process.claim import Claim
from scheduler.process.events import Events
from scheduler.process.fingerprints import unchanged
from scheduler.process.logs import open_log
from scheduler.process.tree import Tree
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.execution.templates import precompile
from scheduler.sdk.operators.bash import describe_exit
from scheduler.task_runner import shell_runner
from scheduler.task_runner.attempt import closing_line, run_attempt

STORE_MODULE = "scheduler.actions.stored"
_USED_STORE = 86  # an attempt's exit status
_LEASE_SECONDS = 0.25  # between looks at a worker's lease
MOST_SECONDS = 300  # as often as the catalog reads a file anew


@dataclass
class Loaded:
    dags: dict[str, DAG]
    fingerprints: dict[str, str]
    at: datetime
    can_fork: bool


@dataclass
class _Child:
    claim: Claim
    workload: Workload
    log: int
    deadline: float | None
    process: subprocess.Popen[bytes] | None = None
    tree: Tree | None = None  # once it is being stopped
    cause: Outcome | None = None  # why it is being stopped
    line: socket.socket | None = None  # to a runner


def open_descriptors() -> int:
    return len(os.listdir("/dev/fd"))


def safe_to_fork(descriptors_before: int) -> bool:
    """Say whether loading left no connection that attempts would share, and no thread that they would lack."""
    if open_descriptors() > descriptors_before:
        return False
    threads = Path("/proc/self/task")
    if len(os.listdir(threads)) > 1:
        # numpy's threads step aside at the first fork, and the allocator's are made for it.
        if (pid := os.fork()) == 0:
            os._exit(0)
        os.waitpid(pid, 0)
        with suppress(OSError):
            return sum("jemalloc" not in (thread / "comm").read_text() for thread in threads.iterdir()) == 1
        return False
    return True


class Supervisor:
    def __init__(self, project: Project, channel: Channel, loaded: Loaded) -> None:
        self._project, self._channel, self._loaded = project, channel, loaded
        self._children: dict[int, _Child] = {}
        self._idle: dict[int, socket.socket] = {}  # runners between two attempts
        self._dismissed: set[int] = set()
        self._retires_at = time.monotonic() + MOST_SECONDS
        self._used = False
        self._wakeup, self._waker = socket.socketpair()
        self._events = Events()
        self._pid = os.getpid()

    def run(self, early: list[Json]) -> None:
        self._waker.setblocking(False)
        signal.set_wakeup_fd(self._waker.fileno(), warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        # A service manager that stops the scheduler may signal us too. Our attempts' results still matter.
        signal.signal(signal.SIGTERM, lambda *_: None)
        self._events.watch(self._wakeup, self._reap)
        self._events.watch(self._channel, self._hear_scheduler)
        with suppress(OSError):
            tempfile.gettempdir()  # it tries writing a file, and remembers the answer for our children
        gc.freeze()
        for message in early:
            self._offered(message["token"])
        while self._children or not self._channel.ended:
            # Once the scheduler sends no more, its channel isn't watched. What is left to send is tried by the clock.
            wait = self._enforce()
            self._events.wait(min(wait or 0.05, 0.05) if self._channel.ended and not self._channel.flush() else wait)

    def _hear_scheduler(self) -> None:
        for message in self._channel.receive():
            self._offered(message["token"])
        if self._channel.ended:
            self._events.forget(self._channel)

    def _tell(self, **message: object) -> None:
        """Never wait for the scheduler, which may be frozen: the attempts' timeouts are ours to enforce."""
        if self._channel.ended:
            self._channel.queue(**message)
            self._channel.flush()
        else:
            self._events.send(self._channel, **message)

    def _offered(self, token: str) -> None:
        if not (claim := Claim.look(self._project, token, "new")):
            self._tell(ended=token)
            return
        workload = claim.workload()
        # Top-level code such as `today = date.today()` must have run after the run came due.
        current = workload.run_after <= self._loaded.at and time.monotonic() < self._retires_at
        if self._used and not (current and unchanged(self._loaded.fingerprints)):
            claim.close()
            self._tell(declined=token)
            return
        self._used = True
        try:
            if not lease.has_ended(self._project.spool) and claim.take():
                self._start(claim, workload)
                return
        except OSError as error:
            claim.write_outcome(Outcome(Result.NOT_STARTED, f"the task could not be started: {error}"))
        claim.release()
        self._tell(ended=token)

    def _start(self, claim: Claim, workload: Workload) -> None:
        log = open_log(self._project, workload)
        child = _Child(claim, workload, log, workload.timeout and time.monotonic() + workload.timeout)
        try:
            if not self._loaded.can_fork:
                streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
                child.process, channel = launcher.spawn(
                    self._project, "job", claim.descriptor, start_new_session=True, **streams
                )
                launcher.send_job(
                    channel,
                    self._project,
                    "attempt",
                    claim=claim.descriptor,
                    token=claim.token,
                    deadline=child.deadline,
                )
                channel.close()
                pid = child.process.pid
            else:
                pid = self._fork(child)
        except OSError:
            os.close(log)
            raise
        self._children[pid] = child
        if child.line:
            self._events.watch(child.line, lambda: self._hear_runner(pid))

    def _fork(self, child: _Child) -> int:
        """Start the attempt in a fork of this process, or in an idle runner."""
        dag, workload, theirs = self._loaded.dags.get(child.workload.dag_id), child.workload, None
        if task := dag.task_dict.get(workload.task_id) if dag else None:
            precompile(task)
        if task and not workload.event and shell_runner.is_plain_shell(task):
            while self._idle:
                pid, line = self._idle.popitem()
                with suppress(OSError):
                    shell_runner.hand_on(line, child.claim, child.log)
                    child.line = line
                    return pid
                line.close()  # it was killed as it waited
                self._dismissed.add(pid)
            child.line, theirs = socket.socketpair()
        if (pid := os.fork()) == 0:
            self._become(child, theirs)
        if theirs:
            theirs.close()
        return pid

    def _become(self, child: _Child, line: socket.socket | None) -> NoReturn:
        try:
            os.setsid()
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            for other in self._children.values():
                other.claim.close()
                os.close(other.log)
            lines = [*self._idle.values(), *(other.line for other in self._children.values()), child.line]
            for connection in (self._channel.socket, self._wakeup, self._waker, *filter(None, lines)):
                connection.close()
            os.dup2(child.log, 1)
            os.dup2(child.log, 2)
            child.claim.write_pid()
            if random := sys.modules.get("numpy.random"):
                random.seed()  # or every attempt would draw the same numbers
            if line:
                os.close(child.log)
                shell_runner.serve(line, self._project, self._loaded.dags, child.claim, child.workload)
            else:
                run_attempt(self._loaded.dags, child.workload, child.claim.write_outcome, child.deadline)
        finally:
            if os.getppid() != self._pid and os.getpid() == os.getpgid(0):
                os.killpg(0, signal.SIGKILL)  # the supervisor has died, and can't kill what the task left running
            os._exit(_USED_STORE if STORE_MODULE in sys.modules else 0)

    def _enforce(self) -> float | None:
        """Press the attempts that are overdue or whose worker's lease has ended, and return when to look again."""
        now, leased = time.monotonic(), self._project.spool if self._children else None
        waits, cut_off = [_LEASE_SECONDS] if leased else [], lease.has_ended(leased)
        for pid, child in self._children.items():
            overdue = child.deadline and child.deadline <= now
            if (overdue or cut_off) and not child.tree and not child.claim.outcome():
                child.tree = Tree(child.workload.token)
                child.cause = timed_out(child.workload.timeout) if overdue else Outcome(Result.FAILED, lease.ENDED)
            if child.tree:
                child.tree.terminate(pid)
                waits.append(0.1)
            elif child.deadline and not overdue:
                waits.append(min(child.deadline - now, 3600))
        return min(waits, default=None)

    def _hear_runner(self, pid: int) -> None:
        line = self._children[pid].line
        assert line
        self._events.forget(line)
        with suppress(OSError):
            if line.recv(1) and not self._children[pid].tree:  # else it ends, and is reaped like any other
                if self._let_go(self._children.pop(pid)):
                    self._idle[pid] = line
                else:
                    self._dismissed.add(pid)
                    line.close()
                return
        line.close()

    def _reap(self) -> None:
        self._wakeup.recv(4096)
        self._dismissed -= {pid for pid in self._dismissed if os.waitpid(pid, os.WNOHANG)[0]}
        for pid, child in list(self._children.items()):
            if child.process:
                status = child.process.poll()
            else:
                reaped, raw = os.waitpid(pid, os.WNOHANG)
                status = os.waitstatus_to_exitcode(raw) if reaped else None
            if status is not None:
                del self._children[pid]
                self._conclude(pid, child, status)

    def _conclude(self, pid: int, child: _Child, status: int) -> None:
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
        if child.line and child.line.fileno() >= 0:
            self._events.forget(child.line)
            child.line.close()
        outcome = child.claim.outcome()
        if not outcome or (child.tree and not outcome.timed_out):
            cause = child.cause or Outcome(Result.FAILED, f"the task's process {describe_exit(status)}")
            child.claim.write_outcome(outcome := replace(cause, ended_at=utcnow()))
            with suppress(OSError):
                os.write(child.log, closing_line(outcome).encode())
        if child.tree or outcome.result in (Result.FAILED, Result.FAILED_FOR_GOOD):
            (child.tree or Tree(child.workload.token)).sweep(pid)
        self._let_go(child)
        if status == _USED_STORE:
            importlib.import_module(STORE_MODULE)  # once here, and not in each attempt to come

    def _let_go(self, child: _Child) -> bool:
        os.close(child.log)
        spared = child.claim.release()
        self._tell(ended=child.workload.token)
        return spared

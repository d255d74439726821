"""The supervisor of one DAG file: it loads the file once, and forks a process for each attempt.

It enforces timeouts, records how a process died, and outlives the scheduler until its attempts have
ended. It takes no new workload once what the file read as it loaded may be out of date.

Where another host could retry its attempts, it also enforces the lease. They must not run without that, so there they
are tethered to it, and die when it does.
"""

import gc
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
from typing import NoReturn

from scheduler.common.instants import utcnow
from scheduler.common.project import Project
from scheduler.common.workloads import Outcome, Result, Workload, timed_out
from scheduler.parsing.loader import Loader
from scheduler.process import background
from scheduler.process.channel import Channel
from scheduler.process.claim import Claim
from scheduler.process.events import Events
from scheduler.process.lease import Lease
from scheduler.process.logs import open_log
from scheduler.process.messages import Declined, Ended, FileLoaded, Message, Offer, PassedOn, Supervise
from scheduler.process.stamps import unchanged
from scheduler.process.tree import Tree, kill_group
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.execution.templates import precompile
from scheduler.sdk.execution.tether import Tether
from scheduler.sdk.operators.bash import describe_exit
from scheduler.task_runner import fresh_attempt, preloading, shell_runner
from scheduler.task_runner.attempt import run_attempt
from scheduler.task_runner.plain_shell import is_plain_shell
from scheduler.task_runner.seeds import Seeds
from scheduler.task_runner.task_log import closing_line
from scheduler.task_runner.warm_imports import warm_imports

_LIFETIME_SECONDS = 300  # It takes work for as long as the catalog goes without reading a file anew.
_LEASE_POLL_SECONDS = 0.25
_TERMINATE_POLL_SECONDS = 0.1
_FLUSH_POLL_SECONDS = 0.05
_LONGEST_SLEEP_SECONDS = 3600
_STARTING = 0  # in place of a process id


@dataclass
class LoadedFile:
    dags: dict[str, DAG]
    stamps: dict[str, str]
    began_at: datetime
    can_fork: bool
    seeds: Seeds
    served: set[BaseOperator] | None  # If it has warm libraries, it takes no other task.

    def task_of(self, workload: Workload) -> BaseOperator | None:
        dag = self.dags.get(workload.dag_id)
        return dag.task_dict.get(workload.task_id) if dag else None


@dataclass
class _Attempt:
    claim: Claim
    workload: Workload
    log: int
    deadline: float | None  # on the monotonic clock
    interpreter: subprocess.Popen[bytes] | None = None  # if it runs in a fresh one
    runner: socket.socket | None = None  # if it runs in a shell runner
    tree: Tree | None = None  # once it is being terminated
    terminated_for: Outcome | None = None


def supervise(project: Project, channel: Channel, job: Supervise) -> None:
    background.begin(channel)
    began_at = utcnow()
    descriptors_before = preloading.count_descriptors()
    loader = Loader.reporting_to(channel, project, job.path, job.version)
    seeds = Seeds()
    dags = loader.load()
    seeds.note_loaded()
    preloading.look_up_providers()
    can_fork = job.may_fork and preloading.safe_to_fork(descriptors_before)
    if can_fork and job.preload and preloading.runs_python(dags.values()):
        preloading.preload(job.preload, loader, channel)
    # This is asked before the libraries are there, as the file's plain supervisor asked it.
    tasks = (task for dag in dags.values() for task in dag.tasks) if can_fork and job.warm else ()
    served = {task for task in tasks if warm_imports(task) == job.warm}
    if served:
        preloading.preload(job.warm, loader, channel)
    stamps = loader.files.stamps | preloading.stamps_of(job.warm)
    with suppress(OSError, ValueError):
        sys.stdout.flush()  # Otherwise half a line from the file would open every task's log.
    channel.send(FileLoaded())
    file = LoadedFile(dags, stamps, began_at, can_fork, seeds, served if job.warm else None)
    Supervisor(project, channel, file, job.lease).run()
    background.exit_with_group()


class Supervisor:
    def __init__(self, project: Project, channel: Channel, file: LoadedFile, lease: Lease | None) -> None:
        self._project = project
        self._channel = channel
        self._file = file
        self._lease = lease
        self._tethers: dict[int, Tether] = {}  # by process id
        self._attempts: dict[int, _Attempt] = {}  # by process id
        self._idle_runners: dict[int, socket.socket] = {}
        self._dismissed_runners: set[int] = set()  # They have yet to be reaped.
        self._retires_at = time.monotonic() + _LIFETIME_SECONDS
        self._has_taken_work = False
        self._wakeup_reader, self._wakeup_writer = socket.socketpair()
        self._events = Events()
        self._pid = os.getpid()

    def run(self) -> None:
        self._wakeup_writer.setblocking(False)
        signal.set_wakeup_fd(self._wakeup_writer.fileno(), warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        # A service manager that stops the scheduler may signal us too. Our attempts' results still matter.
        signal.signal(signal.SIGTERM, lambda *_: None)
        self._events.watch(self._wakeup_reader, self._reap)
        self._events.watch(self._channel, self._read_channel)
        with suppress(OSError):
            tempfile.gettempdir()  # It tries writing a file, and remembers the answer for our children.
        preloading.fill_caches()
        gc.freeze()

        self._handle(self._channel.take_unread())
        while self._attempts or not self._channel.ended:
            wait = self._enforce_limits()
            # Once the scheduler sends no more, its channel isn't watched. What is left to send is tried by the clock.
            if self._channel.ended and not self._channel.flush():
                wait = min(wait or _FLUSH_POLL_SECONDS, _FLUSH_POLL_SECONDS)
            self._events.wait(wait)

    # Talking to the scheduler

    def _read_channel(self) -> None:
        self._handle(self._channel.receive())
        if self._channel.ended:
            self._events.forget(self._channel)

    def _handle(self, messages: list[Message]) -> None:
        for message in messages:
            if isinstance(message, Offer):
                self._consider(message.token, message.may_pass_on)

    def _tell_scheduler(self, message: Ended | Declined | PassedOn) -> None:
        """Never wait for the scheduler, which may be frozen: the attempts' timeouts are ours to enforce."""
        if self._channel.ended:
            self._channel.queue(message)
            self._channel.flush()
        else:
            self._events.send(self._channel, message)

    # Starting an attempt

    def _consider(self, token: str, may_pass_on: bool) -> None:
        claim = Claim.open(self._project, token, "new")
        if not claim:
            self._tell_scheduler(Ended(token))
            return
        workload = claim.workload()
        # The first workload is never declined, or one whose file keeps changing would never start.
        if self._has_taken_work and not self._is_fresh_enough(workload):
            claim.close()
            self._tell_scheduler(Declined(token))
            return
        self._has_taken_work = True
        if (warm := self._others_libraries(workload, may_pass_on)) is not None:
            claim.close()
            self._tell_scheduler(PassedOn(token, warm))
            return
        try:
            if not (self._lease and self._lease.has_ended()) and claim.take():
                self._start(claim, workload)
                return
        except OSError as error:
            claim.write_outcome(Outcome(Result.NOT_STARTED, f"the task could not be started: {error}"))
        claim.release()
        self._tell_scheduler(Ended(token))

    def _others_libraries(self, workload: Workload, may_pass_on: bool) -> tuple[str, ...] | None:
        """Return what another supervisor has warm, if the attempt is for that one."""
        task = None if workload.event or workload.expand else self._file.task_of(workload)
        if self._file.served is not None:
            return None if task in self._file.served else ()
        return (warm_imports(task) or None) if task and may_pass_on and self._file.can_fork else None

    def _is_fresh_enough(self, workload: Workload) -> bool:
        # Top-level code such as `today = date.today()` must have run after the run came due.
        if workload.run_after > self._file.began_at:
            return False
        return bool(workload.wait or time.monotonic() < self._retires_at) and unchanged(self._file.stamps)

    def _start(self, claim: Claim, workload: Workload) -> None:
        log = open_log(self._project, workload)
        deadline = time.monotonic() + workload.seconds_left if workload.seconds_left else None
        attempt = _Attempt(claim, workload, log, deadline)
        try:
            pid = self._start_process(attempt)
        except OSError:
            os.close(log)
            raise
        self._attempts[pid] = attempt
        if attempt.runner:
            self._events.watch(attempt.runner, lambda: self._read_runner(pid))

    def _start_process(self, attempt: _Attempt) -> int:
        """Start the attempt in a fresh interpreter, a shell runner or a fork, and return its process id."""
        if not self._file.can_fork:
            return self._tethered(attempt)
        if task := self._file.task_of(attempt.workload):
            precompile(task)  # It is done here, so that later forks inherit the result.
        if task and not attempt.workload.event and is_plain_shell(task):
            return self._start_in_runner(attempt)
        return self._tethered(attempt)

    def _start_in_runner(self, attempt: _Attempt) -> int:
        while self._idle_runners:
            pid, runner = self._idle_runners.popitem()
            try:
                shell_runner.hand_over(runner, attempt.claim, attempt.log)
            except OSError:  # It was killed as it waited.
                self._dismiss(pid, runner)
            else:
                attempt.runner = runner
                return pid
        attempt.runner, runners_end = socket.socketpair()
        with runners_end:
            return self._tethered(attempt, runners_end)

    def _tethered(self, attempt: _Attempt, runners_end: socket.socket | None = None) -> int:
        if not self._lease:
            return self._new_process(attempt, runners_end)
        # It is made first, so that a lack of descriptors starts nothing, and listed, so that a fork closes its copy.
        self._tethers[_STARTING] = tether = Tether()
        try:
            pid = self._new_process(attempt, runners_end)
        except OSError:
            tether.close()
            raise
        finally:
            del self._tethers[_STARTING]
        tether.tie(pid)
        self._tethers[pid] = tether
        return pid

    def _new_process(self, attempt: _Attempt, runners_end: socket.socket | None) -> int:
        if not self._file.can_fork:
            attempt.interpreter = fresh_attempt.spawn(self._project, attempt.claim, attempt.log, attempt.deadline)
            return attempt.interpreter.pid
        pid = os.fork()
        if pid == 0:
            self._run_in_fork(attempt, runners_end)
        return pid

    def _run_in_fork(self, attempt: _Attempt, runners_end: socket.socket | None) -> NoReturn:
        try:
            self._stop_being_the_supervisor()
            if attempt.runner:
                attempt.runner.close()
            os.dup2(attempt.log, 1)
            os.dup2(attempt.log, 2)
            attempt.claim.write_pid()
            self._file.seeds.give_to_fork()
            if runners_end:
                os.close(attempt.log)
                shell_runner.serve(runners_end, self._project, self._file.dags, attempt.claim, attempt.workload)
            else:
                run_attempt(self._file.dags, attempt.workload, attempt.claim.write_outcome, attempt.deadline)
        finally:
            supervisor_has_died = os.getppid() != self._pid
            if supervisor_has_died and os.getpid() == os.getpgid(0):
                os.killpg(0, signal.SIGKILL)  # No one else will kill what the task left running.
            os._exit(0)

    def _stop_being_the_supervisor(self) -> None:
        """In a fork, give up the supervisor's session, signal handlers and descriptors."""
        os.setsid()
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        for other in self._attempts.values():
            other.claim.close()
            os.close(other.log)
            if other.runner:
                other.runner.close()
        for runner in self._idle_runners.values():
            runner.close()
        for tether in self._tethers.values():
            tether.close()
        self._channel.close()
        self._wakeup_reader.close()
        self._wakeup_writer.close()

    # Seeing that it ends

    def _enforce_limits(self) -> float | None:
        """Terminate the attempts that are overdue or whose lease has ended. Return when to look again."""
        if not self._attempts:
            return None
        now = time.monotonic()
        lease_ending = self._lease.why_ended if self._lease and self._lease.has_ended() else None
        waits = [_LEASE_POLL_SECONDS] if self._lease else []
        for pid, attempt in self._attempts.items():
            overdue = attempt.deadline is not None and attempt.deadline <= now
            if (overdue or lease_ending) and not attempt.tree and not attempt.claim.outcome():
                attempt.tree = Tree(attempt.workload.token, attempt.workload.grace)
                if overdue:
                    attempt.terminated_for = timed_out(attempt.workload.timeout)
                else:
                    attempt.terminated_for = Outcome(Result.FAILED, lease_ending)
            if attempt.tree:
                attempt.tree.terminate(pid)
                waits.append(_TERMINATE_POLL_SECONDS)
            elif attempt.deadline is not None and not overdue:
                waits.append(min(attempt.deadline - now, _LONGEST_SLEEP_SECONDS))
        return min(waits, default=None)

    def _read_runner(self, pid: int) -> None:
        attempt = self._attempts[pid]
        runner = attempt.runner
        assert runner
        self._events.forget(runner)
        try:
            is_free = bool(runner.recv(1))
        except OSError:
            is_free = False
        if not is_free or attempt.tree:
            runner.close()  # It ends, and is reaped like any other attempt's process.
            return
        del self._attempts[pid]
        signal_may_come = self._release(attempt)
        if signal_may_come:
            self._dismiss(pid, runner)
        else:
            self._idle_runners[pid] = runner

    def _dismiss(self, pid: int, runner: socket.socket) -> None:
        runner.close()
        self._dismissed_runners.add(pid)

    def _reap(self) -> None:
        self._wakeup_reader.recv(4096)
        for pid in list(self._dismissed_runners):
            if _exit_status(pid) is not None:
                self._dismissed_runners.remove(pid)
                self._untether(pid)
        for pid, attempt in list(self._attempts.items()):
            status = attempt.interpreter.poll() if attempt.interpreter else _exit_status(pid)
            if status is not None:
                del self._attempts[pid]
                self._untether(pid)
                self._clean_up_after(pid, attempt, status)

    def _untether(self, pid: int) -> None:
        if pid in self._tethers:
            self._tethers.pop(pid).close()

    def _clean_up_after(self, pid: int, attempt: _Attempt, status: int) -> None:
        kill_group(pid)
        if attempt.runner and attempt.runner.fileno() >= 0:
            self._events.forget(attempt.runner)
            attempt.runner.close()
        outcome = _final_outcome(attempt, status)
        if attempt.tree:
            attempt.tree.sweep(pid)
        elif outcome.result in (Result.FAILED, Result.FAILED_FOR_GOOD):
            Tree(attempt.workload.token).sweep(pid)
        self._release(attempt)
        if outcome.imports and self._file.can_fork:
            self._file.can_fork = preloading.import_for_later(outcome.imports)

    def _release(self, attempt: _Attempt) -> bool:
        """Leave an ended attempt to the scheduler, and say whether a signal may be on its way to its process."""
        os.close(attempt.log)
        signal_may_come = attempt.claim.release()
        self._tell_scheduler(Ended(attempt.workload.token))
        return signal_may_come


def _exit_status(pid: int) -> int | None:
    reaped, status = os.waitpid(pid, os.WNOHANG)
    return os.waitstatus_to_exitcode(status) if reaped else None


def _final_outcome(attempt: _Attempt, status: int) -> Outcome:
    """Return the attempt's own outcome. If it wrote none, or didn't know why it was terminated, write one for it."""
    own = attempt.claim.outcome()
    if own and (own.timed_out or not attempt.tree):
        return own
    cause = attempt.terminated_for or Outcome(Result.FAILED, f"the task's process {describe_exit(status)}")
    outcome = replace(cause, ended_at=utcnow())
    attempt.claim.write_outcome(outcome)
    with suppress(OSError):
        os.write(attempt.log, closing_line(outcome).encode())
    return outcome

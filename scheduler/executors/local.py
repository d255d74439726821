"""Runs attempts as processes on this machine, under one supervisor for each version of a DAG file that is in use."""

import math
import os
import secrets
import select
import socket
import time
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from scheduler.common.log import Log
from scheduler.common.project import Project
from scheduler.common.workloads import Outcome, Result, Workload, timed_out
from scheduler.core.model.spec import GRACE_SECONDS
from scheduler.executors.other_hosts import OtherHosts
from scheduler.executors.triggers import Triggers
from scheduler.process import claim, logs
from scheduler.process.channel import Channel
from scheduler.process.events import Events
from scheduler.process.launcher import Launcher
from scheduler.process.lease import Lease
from scheduler.process.messages import (
    Declined,
    Ended,
    Failed,
    FileLoaded,
    Keep,
    Offer,
    PassedOn,
    Preloading,
    ShipLogs,
    Started,
    Supervise,
)
from scheduler.process.tree import Tree, has_exited, kill_group

_IDLE_SECONDS = 5  # until a supervisor with nothing to do is retired
_MOST_KEPT = 8  # idle supervisors that stay, so that waiting tasks go on at once
_MOST_WARM = 8  # supervisors with warm libraries
_POLL_SECONDS = 0.1
_LAST_LOGS_SECONDS = 10
_LOAD_MARGIN_SECONDS = 5  # A supervisor times its own loading out. After this much more, it is stuck outside Python.


class _File(NamedTuple):
    path: str
    version: str | None
    warm: tuple[str, ...] = ()  # the libraries that its supervisor imports for its tasks


@dataclass(eq=False)
class _Supervisor:
    file: _File
    channel: Channel
    load_deadline: float | None  # until it has loaded its file
    pid: int | None = None
    preloading: str | None = None  # the module that it is importing
    tokens: set[str] = field(default_factory=set)
    idle_since: float = 0
    error: str | None = None


@dataclass
class _Attempt:
    timeout: float | None
    grace: float = GRACE_SECONDS
    deadline: float = math.inf  # when we end it ourselves, since its supervisor may be gone
    polled: bool = False  # No supervisor of ours will report it, so its claim is polled.
    tree: Tree | None = None  # once it is being terminated
    stop_reason: str | None = None  # until it has been written to the attempt's log
    overdue: bool = False
    orphaned: bool = False  # Its supervisor has died, so no one will write how its process ended.


class LocalExecutor:
    workers = None

    def __init__(
        self,
        project: Project,
        launcher: Launcher,
        events: Events,
        log: Log,
        on_load_failure: Callable[[str], None],
        lease: Lease | None = None,
        other_hosts: OtherHosts | None = None,
    ) -> None:
        """`on_load_failure` is given the path of each DAG file that failed to load.

        The caller extends the lease. There is none if no other host could retry our attempts.
        """
        self.host = f"{socket.gethostname()}:{project.home}"
        self.outcomes: dict[str, Outcome] = {}
        self._project = project
        self._launcher = launcher
        self._events = events
        self._log = log
        self._on_load_failure = on_load_failure
        self._preload = list(project.settings.preload)  # less those that have failed
        self._not_warmed: set[str] = set()  # the libraries for which that has failed
        self._database_id = claim.database_id(project)
        self._running: dict[str, _Attempt] = {}
        self._other_hosts = other_hosts
        self._lease = lease
        self._lease_lock = lease.hold() if lease else None
        # The children that are kept running, each with its channel while it is.
        self._helpers: dict[Keep | ShipLogs, Channel | None] = {Keep(lease): None} if lease else {}
        if project.storage_is_shared and not project.scratch:
            self._helpers[ShipLogs()] = None
        self._supervisors: set[_Supervisor] = set()
        self._taking_work: dict[_File, _Supervisor] = {}
        self._next_poll = 0.0
        self.triggers = Triggers(project, launcher, events, self.outcomes)
        self.versions_in_wait: Callable[[], Iterable[str | None]] = self.triggers.versions

    def new_token(self) -> str:
        return f"{claim.epoch(self._project)}-{self._database_id}-{secrets.token_hex(8)}"

    def start(self, workload: Workload) -> None:
        if workload.is_trigger:
            self.triggers.start(workload)
            return
        self._running[workload.token] = _Attempt(workload.timeout, workload.grace)
        try:
            claim.offer(self._project, workload)
        except OSError as error:
            self._not_started(workload.token, error)
        else:
            self._offer(workload.token, _File(workload.path, workload.code_version))

    def _not_started(self, token: str, error: OSError) -> None:
        del self._running[token]
        self.outcomes[token] = Outcome(Result.NOT_STARTED, f"the task could not be started: {error.strerror}")

    def _offer(self, token: str, file: _File, *, may_pass_on: bool = True) -> None:
        try:
            supervisor = self._taking_work.get(file) or self._start_supervisor(file)
        except OSError as error:
            self._not_started(token, error)
            return
        supervisor.tokens.add(token)
        self._events.send(supervisor.channel, Offer(token, may_pass_on))

    def _pass_on(self, token: str, file: _File) -> None:
        has_room = file in self._taking_work or sum(bool(one.warm) for one in self._taking_work) < _MOST_WARM
        can_be_warm = has_room and self._not_warmed.isdisjoint(file.warm)
        self._offer(token, file if can_be_warm else file._replace(warm=()), may_pass_on=False)

    def _start_supervisor(self, file: _File) -> _Supervisor:
        job = Supervise(file.path, file.version, self._launcher.forks, tuple(self._preload), self._lease, file.warm)
        channel = self._launcher.start(job)
        supervisor = _Supervisor(file, channel, self._load_deadline())
        self._events.watch(channel, lambda: self._read_channel(supervisor))
        self._supervisors.add(supervisor)
        self._taking_work[file] = supervisor
        return supervisor

    def _load_deadline(self) -> float:
        return time.monotonic() + self._project.settings.parse_timeout + _LOAD_MARGIN_SECONDS

    def _read_channel(self, supervisor: _Supervisor) -> None:
        for message in supervisor.channel.receive():
            match message:
                case Ended(token):
                    supervisor.tokens.remove(token)
                    supervisor.idle_since = time.monotonic()
                    self._inspect(token)
                case Declined(token):
                    supervisor.tokens.remove(token)
                    self._retire(supervisor)
                    self._offer(token, supervisor.file)
                case PassedOn(token, warm):
                    supervisor.tokens.remove(token)
                    supervisor.idle_since = time.monotonic()
                    self._pass_on(token, supervisor.file._replace(warm=warm))
                case Started(pid):
                    supervisor.pid = pid
                case Preloading(module):
                    supervisor.preloading, supervisor.load_deadline = module, self._load_deadline()
                case FileLoaded():
                    supervisor.preloading = supervisor.load_deadline = None
                case Failed(error):
                    supervisor.error = error
        if supervisor.channel.ended:
            self._after_end_of(supervisor)

    def _after_end_of(self, supervisor: _Supervisor) -> None:
        self._drop(supervisor)
        if module := supervisor.preloading:
            if module in self._preload:
                self._preload.remove(module)
                reason = supervisor.error or "importing it ended or hung the process"
                fix = "tasks go on without it; mend that or take it out of preload, and restart"
                self._log.warning("preload_failed", module=module, reason=reason, fix=fix)
            self._not_warmed.add(module)
            for token in supervisor.tokens:
                self._pass_on(token, supervisor.file)
            return
        if supervisor.load_deadline is not None:
            self._on_load_failure(supervisor.file.path)
        for token in supervisor.tokens:
            self._running[token].orphaned = True
            self._inspect(token, supervisor.error or "the process that was to start the task died")

    def _retire(self, supervisor: _Supervisor) -> None:
        """Give a supervisor no more work. It ends once its attempts have."""
        if self._taking_work.get(supervisor.file) is supervisor:
            del self._taking_work[supervisor.file]
            supervisor.channel.stop_sending()

    def _drop(self, supervisor: _Supervisor) -> None:
        self._retire(supervisor)
        self._supervisors.remove(supervisor)
        self._events.forget(supervisor.channel)
        supervisor.channel.close()

    def _inspect(self, token: str, why_not_started: str | None = None) -> None:
        """Take the attempt's outcome from its claim. If it is still running, poll the claim from now on."""
        attempt = self._running[token]
        outcome = claim.inspect(self._project, token) or self._outlived_by_forks(token, attempt)
        if outcome is None:
            self._begin_polling(token, attempt)
            return
        if outcome.result == Result.NOT_STARTED:
            # Claims aren't synced, so after a power cut, or with their folder removed, a missing one proves nothing.
            if token.startswith(f"{claim.epoch(self._project)}-"):
                outcome = replace(outcome, reason=outcome.reason or why_not_started)
            else:
                outcome = claim.LOST
        if attempt.tree:
            attempt.tree.sweep()
        elif outcome == claim.LOST or (attempt.polled and outcome.result != Result.SUCCESS):
            Tree(token).sweep()  # Its supervisor may not have lived to do this.
        if attempt.overdue and not outcome.timed_out:
            outcome = timed_out(attempt.timeout)
        del self._running[token]
        self.outcomes[token] = outcome

    def _begin_polling(self, token: str, attempt: _Attempt) -> None:
        if attempt.timeout and not attempt.polled:
            seconds_left = attempt.timeout - claim.age(self._project, token)
            # A supervisor that is still there gets the time to end the attempt first.
            attempt.deadline = time.monotonic() + seconds_left + attempt.grace + 1
        attempt.polled = True

    def _outlived_by_forks(self, token: str, attempt: _Attempt) -> Outcome | None:
        """End an attempt whose own process has gone, while processes that it forked still hold its claim."""
        pid = claim.living_pid(self._project, token)
        if not pid or not has_exited(pid):
            return None
        kill_group(pid)
        body = claim.body_of(self._project, token)
        if isinstance(body, Outcome):
            return body
        Tree(token).sweep(pid)
        return claim.LOST if attempt.orphaned else None

    def adopt(self, token: str, host: str, timeout: float | None) -> None:
        if token in self._running or token in self.outcomes or token in self.triggers.running:
            return
        if self._other_hosts and host != self.host and not claim.exists(self._project, token):
            self._other_hosts.adopt(token, host)
            return
        body = claim.body_of(self._project, token)
        self._running[token] = _Attempt(timeout, body.grace if isinstance(body, Workload) else GRACE_SECONDS)
        self._inspect(token)

    def adopt_trigger(self, token: str, workload: Callable[[], Workload]) -> None:
        if token not in self.triggers.running and token not in self.outcomes:
            self.triggers.start(workload())

    def stop(self, token: str, reason: str | None) -> None:
        self.triggers.stop(token, reason)
        attempt = self._running.get(token)
        if attempt and not attempt.tree:
            attempt.tree = Tree(token, attempt.grace)
            attempt.stop_reason = reason
            self._next_poll = 0

    def is_over(self, token: str) -> bool:
        return claim.is_over(self._project, token)

    def poll(self) -> float:
        now = time.monotonic()
        if now >= self._next_poll:
            self._next_poll = now + _POLL_SECONDS
            self._poll_attempts(now)
            self._poll_supervisors(now)
            for job in [job for job, channel in self._helpers.items() if not channel]:
                self._start_helper(job)
            if self._other_hosts:
                self.outcomes |= self._other_hosts.poll()
        is_polling = any(attempt.polled or attempt.tree for attempt in self._running.values())
        return min(_POLL_SECONDS if is_polling else 1, self.triggers.poll())

    def _poll_attempts(self, now: float) -> None:
        for token, attempt in list(self._running.items()):
            if attempt.polled:
                self._inspect(token)
                if now > attempt.deadline:
                    attempt.overdue = True
                    attempt.tree = attempt.tree or Tree(token, attempt.grace)
            if not attempt.tree:
                continue
            if pid := claim.living_pid(self._project, token, to_kill=True):
                self._log_stop_reason(token, attempt)
                attempt.tree.terminate(pid)

    def _log_stop_reason(self, token: str, attempt: _Attempt) -> None:
        if attempt.stop_reason and isinstance(body := claim.body_of(self._project, token), Workload):
            logs.add_line(self._project, body, f"stopping the task: {attempt.stop_reason}")
        attempt.stop_reason = None

    def _start_helper(self, job: Keep | ShipLogs) -> None:
        with suppress(OSError):  # The next poll tries again.
            self._helpers[job] = channel = self._launcher.start(job)
            self._events.watch(channel, lambda: self._read_helper(job, channel))

    def _read_helper(self, job: Keep | ShipLogs, channel: Channel) -> None:
        for message in channel.receive():
            if isinstance(message, Failed):
                self._log.warning("logs_not_stored", cause=message.error, fix="they wait on this host until it can be")
        if channel.ended:
            self._events.forget(channel)
            channel.close()
            self._helpers[job] = None

    def _poll_supervisors(self, now: float) -> None:
        for supervisor in self._supervisors:
            is_stuck = supervisor.load_deadline is not None and now > supervisor.load_deadline
            if is_stuck and supervisor.pid:
                kill_group(supervisor.pid)
            elif is_stuck:  # It was never forked, so it is the fork server that is stuck.
                supervisor.load_deadline = math.inf
                self._launcher.close()
        idle = [one for one in self._taking_work.values() if not one.tokens and now > one.idle_since + _IDLE_SECONDS]
        wanted = set(self.versions_in_wait()) if idle else set()
        kept = [one for one in idle if one.file.version in wanted and not one.file.warm][:_MOST_KEPT]
        for supervisor in idle:
            if supervisor not in kept:
                self._retire(supervisor)

    def forget(self, token: str) -> None:
        del self.outcomes[token]
        claim.remove(self._project, token)

    def sweep(self, running: Container[str]) -> None:
        for path in self._project.claims.glob(f"*-{self._database_id}-*"):
            if path.stem not in running and claim.inspect(self._project, path.stem):
                claim.remove(self._project, path.stem)
        if self._other_hosts:
            self._other_hosts.sweep()

    def close(self) -> None:
        """Let go of the running attempts. They go on, for the next scheduler to adopt."""
        self.triggers.hand_back()
        for supervisor in list(self._supervisors):
            self._drop(supervisor)
        if self._lease_lock is not None:
            os.close(self._lease_lock)  # This comes first, or the keeper would take us for the next scheduler.
        for job, channel in self._helpers.items():
            if channel and isinstance(job, ShipLogs):  # A container may end with us, and its outbox too.
                channel.stop_sending()
                until = time.monotonic() + _LAST_LOGS_SECONDS
                while not channel.ended and select.select([channel], [], [], max(until - time.monotonic(), 0))[0]:
                    channel.receive()
            if channel:
                channel.close()

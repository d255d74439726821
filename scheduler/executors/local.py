"""Runs attempts as processes on this machine, under one supervisor for each DAG file in use."""

import hashlib
import math
import os
import secrets
import signal
import socket
import time
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import dataclass, field, replace

from scheduler.model.project import Project
from scheduler.model.workloads import Outcome, Result, Workload, timed_out
from scheduler.process import claim, logs
from scheduler.process.channel import Channel
from scheduler.process.events import Events
from scheduler.process.launcher import Launcher
from scheduler.process.tree import GRACE_SECONDS, Tree, has_exited

_IDLE_SECONDS = 5  # until a supervisor with nothing to do is let go
_WATCH_SECONDS = 0.1


@dataclass(eq=False)
class _Supervisor:
    path: str
    channel: Channel
    loads_by: float | None
    pid: int | None = None
    tokens: set[str] = field(default_factory=set)
    idle_since: float = 0
    error: str = "the process that was to start the task died"


@dataclass
class _Running:
    timeout: float | None
    deadline: float = math.inf  # when we end it ourselves, since its supervisor may be gone
    watched: bool = False  # no supervisor of ours will report it, so its claim is polled
    tree: Tree | None = None  # once it is being stopped
    stop_reason: str | None = None  # until it has been written to the attempt's log
    overdue: bool = False
    orphaned: bool = False  # its supervisor has died, so no one will write how its process ended


class LocalExecutor:
    workers = None

    def __init__(self, project: Project, launcher: Launcher, events: Events, suspect: Callable[[str], None]) -> None:
        """`suspect` is told of each DAG file that failed to load."""
        self._project, self._launcher, self._events, self._suspect = project, launcher, events, suspect
        self.host = f"{socket.gethostname()}:{project.home}"
        self.outcomes: dict[str, Outcome] = {}
        self._database = hashlib.sha256(project.settings.database_url.encode()).hexdigest()[:4]
        self._running: dict[str, _Running] = {}
        self._elsewhere: dict[str, tuple[str, float]] = {}  # the host, and when we stop waiting for it
        self._supervisors: set[_Supervisor] = set()
        self._taking_work: dict[str, _Supervisor] = {}
        self._next_watch = 0.0

    def new_token(self) -> str:
        return f"{claim.epoch(self._project)}-{self._database}-{secrets.token_hex(8)}"

    def start(self, workload: Workload) -> None:
        self._running[workload.token] = _Running(workload.timeout)
        try:
            claim.offer(self._project, workload)
        except OSError as error:
            self._not_started(workload.token, error)
        else:
            self._hand_over(workload.token, workload.path)

    def _not_started(self, token: str, error: OSError) -> None:
        del self._running[token]
        self.outcomes[token] = Outcome(Result.NOT_STARTED, f"the task could not be started: {error.strerror}")

    def _hand_over(self, token: str, path: str) -> None:
        if not (supervisor := self._taking_work.get(path)):
            try:
                channel = self._launcher.start("supervise", path=path)
            except OSError as error:
                self._not_started(token, error)
                return
            supervisor = fresh = _Supervisor(path, channel, time.monotonic() + self._project.settings.parse_timeout + 5)
            self._events.watch(channel, lambda: self._hear(fresh))
            self._supervisors.add(fresh)
            self._taking_work[path] = fresh
        supervisor.tokens.add(token)
        self._events.send(supervisor.channel, token=token)

    def _hear(self, supervisor: _Supervisor) -> None:
        for message in supervisor.channel.receive():
            if token := message.get("ended"):
                supervisor.tokens.remove(token)
                supervisor.idle_since = time.monotonic()
                self._inspect(token)
            elif token := message.get("declined"):
                supervisor.tokens.remove(token)
                self._retire(supervisor)
                self._hand_over(token, supervisor.path)
            elif "pid" in message:
                supervisor.pid = message["pid"]
            elif "loaded" in message:
                supervisor.loads_by = None
            elif "error" in message:
                supervisor.error = message["error"]
        if supervisor.channel.ended:
            self._drop(supervisor)
            if supervisor.loads_by:
                self._suspect(supervisor.path)
            for token in supervisor.tokens:
                self._running[token].orphaned = True
                self._inspect(token, supervisor.error)

    def _retire(self, supervisor: _Supervisor) -> None:
        if self._taking_work.get(supervisor.path) is supervisor:
            del self._taking_work[supervisor.path]
            supervisor.channel.stop_sending()

    def _drop(self, supervisor: _Supervisor) -> None:
        self._retire(supervisor)
        self._supervisors.remove(supervisor)
        self._events.forget(supervisor.channel)
        supervisor.channel.close()

    def _inspect(self, token: str, why_not_started: str | None = None) -> None:
        running = self._running[token]
        outcome = claim.inspect(self._project, token) or self._outlived_by_forks(token, running)
        if outcome is None:
            if running.timeout and not running.watched:
                left = running.timeout - claim.age(self._project, token)
                running.deadline = time.monotonic() + left + GRACE_SECONDS + 1
            running.watched = True
            return
        if outcome.result == Result.NOT_STARTED:
            # Claims aren't synced, so after a power cut, or with their folder removed, a missing one proves nothing.
            proven = token.startswith(f"{claim.epoch(self._project)}-")
            outcome = replace(outcome, reason=outcome.reason or why_not_started) if proven else claim.LOST
        if running.tree or (running.watched and outcome.result != Result.SUCCESS) or outcome == claim.LOST:
            (running.tree or Tree(token)).sweep()
        if running.overdue and not outcome.timed_out:
            outcome = timed_out(running.timeout)
        del self._running[token]
        self.outcomes[token] = outcome

    def _outlived_by_forks(self, token: str, running: _Running) -> Outcome | None:
        """End an attempt whose own process has gone, while processes that it forked still hold its claim."""
        pid = claim.living_pid(self._project, token)
        if not (pid and has_exited(pid)):
            return None
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
        if isinstance(outcome := claim.body_of(self._project, token), Outcome):
            return outcome
        Tree(token).sweep(pid)
        return claim.LOST if running.orphaned else None

    def adopt(self, token: str, host: str, timeout: float | None) -> None:
        if token in self._running or token in self.outcomes or token in self._elsewhere:
            return
        if host == self.host or claim.exists(self._project, token):
            self._running[token] = _Running(timeout)
            self._inspect(token)
        else:
            self._elsewhere[token] = host, time.monotonic() + self._project.settings.lost_host_wait

    def stop(self, token: str, reason: str | None) -> None:
        if (running := self._running.get(token)) and not running.tree:
            running.tree, running.stop_reason = Tree(token), reason
            self._next_watch = 0

    def is_over(self, token: str) -> bool:
        return claim.is_over(self._project, token)

    def poll(self) -> float:
        now = time.monotonic()
        if now >= self._next_watch:
            self._next_watch = now + _WATCH_SECONDS
            self._watch_attempts(now)
            self._watch_supervisors(now)
        return _WATCH_SECONDS if any(running.watched or running.tree for running in self._running.values()) else 1

    def _watch_attempts(self, now: float) -> None:
        for token, running in list(self._running.items()):
            if running.watched:
                self._inspect(token)
                if now > running.deadline:
                    running.overdue, running.tree = True, running.tree or Tree(token)
            if running.tree and (pid := claim.living_pid(self._project, token, to_kill=True)):
                if running.stop_reason and isinstance(workload := claim.body_of(self._project, token), Workload):
                    logs.add_line(self._project, workload, f"stopping the task: {running.stop_reason}")
                running.stop_reason = None
                running.tree.terminate(pid)
        for token, (host, until) in list(self._elsewhere.items()):
            if now >= until:
                del self._elsewhere[token]
                self.outcomes[token] = Outcome(Result.FAILED, f"lost: it ran on {host}, which has not come back")

    def _watch_supervisors(self, now: float) -> None:
        for supervisor in self._supervisors:
            if supervisor.loads_by and now > supervisor.loads_by and not supervisor.pid:
                supervisor.loads_by = math.inf
                self._launcher.close()  # the fork server is stuck, and the next start makes a new one
            elif supervisor.loads_by and now > supervisor.loads_by and supervisor.pid:
                with suppress(OSError):
                    os.killpg(supervisor.pid, signal.SIGKILL)
            elif not supervisor.tokens and now > supervisor.idle_since + _IDLE_SECONDS:
                self._retire(supervisor)

    def forget(self, token: str) -> None:
        del self.outcomes[token]
        claim.remove(self._project, token)

    def sweep(self, running: Container[str]) -> None:
        for path in self._project.claims.glob(f"*-{self._database}-*"):
            if path.stem not in running and claim.inspect(self._project, path.stem):
                claim.remove(self._project, path.stem)

    def close(self) -> None:
        """Let go of the running attempts. They go on, for the next scheduler to adopt."""
        for supervisor in list(self._supervisors):
            self._drop(supervisor)

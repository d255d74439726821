"""What a process runs while it holds the locks: the catalog, the executor and the engine, around one `select`."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress

from scheduler.catalog.catalog import Catalog
from scheduler.common.errors import extra
from scheduler.common.instants import utcnow
from scheduler.common.log import Log
from scheduler.common.project import Project
from scheduler.core.engine.engine import Engine
from scheduler.core.engine.in_flight import Scope
from scheduler.daemon.retention import Retention
from scheduler.executors import Executor
from scheduler.executors.local import LocalExecutor
from scheduler.executors.other_hosts import OtherHosts
from scheduler.process.events import Events
from scheduler.process.launcher import Launcher
from scheduler.process.lease import Lease, schedulers_seconds
from scheduler.process.wakeup import WakeupPipe
from scheduler.store.locks import Session

POLL_SECONDS = 1  # also bounds how long a jump of the clock goes unnoticed


class Leadership:
    def __init__(self, stack: ExitStack, project: Project, session: Session, log: Log, scope: Scope) -> None:
        """What it opens is closed with `stack`. Attempts that are running then go on."""
        self.events = stack.enter_context(closing(Events()))
        launcher = stack.enter_context(closing(Launcher(project)))
        self.catalog = stack.enter_context(closing(Catalog(project, launcher, self.events)))
        self._lease = None if session.db.file else Lease.of_scheduler(project)
        self._lease_seconds = schedulers_seconds(project)
        self._extend_lease(time.monotonic())  # The locks have just been taken.
        other_hosts = OtherHosts(project, session)
        local = LocalExecutor(project, launcher, self.events, log, self.catalog.suspect, self._lease, other_hosts)
        stack.callback(local.close)
        self.executor: Executor = local
        if project.settings.executor == "celery":
            with extra("celery"):
                from scheduler.executors.celery.executor import CeleryExecutor
            remote = CeleryExecutor(project.settings.broker_url, session, local, self.events, log)
            self.executor = stack.enter_context(closing(remote))
        self.engine = Engine(session, project.settings, self.executor, log, self.catalog, scope)
        local.versions_in_wait = lambda: self.engine.in_flight.versions_in_wait()
        self._wakeup_pipe = stack.enter_context(closing(WakeupPipe(project)))
        self.events.watch(self._wakeup_pipe, self._woken)
        self._next_poll = 0.0
        self._retention = None
        if project.settings.log_retention and scope.is_everything:
            self._retention = Retention(project, session, self.engine)

    def _woken(self) -> None:
        self._next_poll = 0
        if self._wakeup_pipe.about_files():
            self.catalog.look_now()

    def work(self, timed: Callable[[float], None] = lambda _: None) -> float:
        """Do what is due, and return the seconds until more may be."""
        wait = self._poll_children()
        if self._needs_pass():
            began = time.monotonic()
            self.engine.run_pass(utcnow())
            self._extend_lease(began)
            timed(time.monotonic() - began)
            wait = self._poll_children()
        if self._retention and self.engine.in_flight.is_loaded:
            wait = min(wait, self._retention.poll())
        now = utcnow()
        if self.engine.is_due(now):
            return 0
        until_wake = (self.engine.wake_at - now).total_seconds() if self.engine.wake_at else POLL_SECONDS
        return min(wait, until_wake, self._next_poll - time.monotonic())

    def _poll_children(self) -> float:
        return min(self.executor.poll(), self.catalog.poll())

    def _needs_pass(self) -> bool:
        due = self.engine.is_due(utcnow())
        if not due and time.monotonic() < self._next_poll:
            return False
        began = time.monotonic()
        self._next_poll = began + POLL_SECONDS
        if due or self.engine.others_wrote():
            return True
        self._extend_lease(began)
        return False

    def _extend_lease(self, had_locks_at: float) -> None:
        if self._lease:
            with suppress(OSError):  # Its folder may have been removed. The next attempt makes that anew.
                self._lease.extend(had_locks_at + self._lease_seconds)

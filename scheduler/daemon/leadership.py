"""A term: the time for which this process holds the locks, and the loop that it runs meanwhile."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any

from scheduler.catalog.catalog import Catalog
from scheduler.daemon.engine import Engine
from scheduler.daemon.retention import Retention
from scheduler.executors import Executor
from scheduler.executors.local import LocalExecutor
from scheduler.model.errors import extra
from scheduler.model.instants import utcnow
from scheduler.model.project import Project
from scheduler.model.records import Backfill
from scheduler.process.events import Events
from scheduler.process.launcher import Launcher
from scheduler.process.wakeup import WakeupPipe
from scheduler.store.locks import Session

POLL_SECONDS = 1  # also bounds how long a jump of the clock goes unnoticed


class Leadership:
    def __init__(self, stack: ExitStack, project: Project, session: Session, log: Any, only: Backfill | None) -> None:
        """What it opens is closed with `stack`. Attempts that are running then go on."""
        self.events = stack.enter_context(closing(Events()))
        launcher = stack.enter_context(closing(Launcher(project)))
        self.catalog = stack.enter_context(closing(Catalog(project, launcher, self.events)))
        local = stack.enter_context(closing(LocalExecutor(project, launcher, self.events, self.catalog.suspect)))
        self.executor: Executor = local
        if project.settings.executor == "celery":
            with extra("celery"):
                from scheduler.executors.celery.executor import CeleryExecutor
            remote = CeleryExecutor(project.settings.broker_url, session, local, self.events, log)
            self.executor = stack.enter_context(closing(remote))
        self.engine = Engine(session, project.settings, self.executor, log, self.catalog, only)
        self._wakeup_pipe = stack.enter_context(closing(WakeupPipe(project)))
        self.events.watch(self._wakeup_pipe, self._woken)
        self._next_poll = 0.0
        self._retention = (
            Retention(project, session, self.engine) if project.settings.log_retention and not only else None
        )

    def _woken(self) -> None:
        self._next_poll = 0
        if self._wakeup_pipe.about_files():
            self.catalog.look_now()

    def work(self, timed: Callable[[float], None] = lambda _: None) -> float:
        """Do what is due, and return the seconds until more may be."""
        wait = min(self.executor.poll(), self.catalog.poll())
        due = self.engine.is_due(utcnow())
        if due or time.monotonic() >= self._next_poll:
            self._next_poll = time.monotonic() + POLL_SECONDS
            if due or self.engine.others_wrote():
                began = time.monotonic()
                self.engine.run_pass(utcnow())
                timed(time.monotonic() - began)
                wait = min(self.executor.poll(), self.catalog.poll())
        if self._retention and self.engine.loaded:
            wait = min(wait, self._retention.poll())
        now = utcnow()
        if self.engine.is_due(now):
            return 0
        until_wake = (self.engine.wake_at - now).total_seconds() if self.engine.wake_at else POLL_SECONDS
        return min(wait, until_wake, self._next_poll - time.monotonic())

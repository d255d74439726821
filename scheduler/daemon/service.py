"""`minisched scheduler`: stands by, takes over, waits out trouble, and shuts down."""

import os
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from datetime import datetime

from scheduler.common.errors import Unavailable
from scheduler.common.instants import utcnow
from scheduler.common.log import Log
from scheduler.common.project import Project
from scheduler.core.engine.in_flight import EVERYTHING
from scheduler.daemon.leadership import Leadership
from scheduler.process.signals import Signals
from scheduler.store import control, locks
from scheduler.store.database import Database
from scheduler.store.schema import ensure_schema

_RETRY_SECONDS = 0.5


class Service:
    def __init__(self, project: Project, db: Database, log: Log, *, until_idle: bool = False) -> None:
        self._project = project
        self._db = db
        self._log = log
        self._until_idle = until_idle
        self._signals = Signals()
        self._trouble: str | None = None
        self._stop_by: float | None = None
        self._left: list[str] = []
        self._since: datetime | None = None  # when it first took over

    def run(self, timed: Callable[[float], None]) -> None:
        """`timed` is told the seconds that each pass took."""
        with closing(self._signals):
            while not self._out_of_time():
                try:
                    with locks.Session(self._db) as session:
                        if not self._take_over(session) or self._serve(session, timed):
                            break
                except (Unavailable, OSError) as error:
                    self._wait_out(error)
        self._log.info("scheduler_stopped", **({"left_running": self._left} if self._left else {}))

    def _out_of_time(self) -> bool:
        if self._signals.count and self._stop_by is None:
            self._stop_by = time.monotonic() + self._project.settings.shutdown_grace
        if self._stop_by is None:
            return False
        return not self._left or self._signals.count > 1 or time.monotonic() >= self._stop_by

    def _wait_out(self, error: Exception) -> None:
        if isinstance(error, Unavailable):
            error.raise_if_lasting()
        if self._trouble is None:
            self._trouble = str(error)
            expected = isinstance(error, Unavailable | OSError)
            self._log.error("scheduler_waiting", cause=self._trouble, **({} if expected else {"exc_info": error}))
        self._signals.sleep(_RETRY_SECONDS)

    def _take_over(self, session: locks.Session) -> bool:
        """Wait for the locks. Return false if told to stop first."""
        for key, patience, reason in (
            (locks.SCHEDULER, 3, "another scheduler is active on this database"),
            (locks.WORK, 6, "a backfill in the foreground has not handed over; if it is suspended, resume or end it"),
        ):
            tries = 0
            while not session.try_lock(key):
                # Not at the first try: a command that asks whether a scheduler is active holds the lock for an instant.
                tries += 1
                if tries == patience:
                    self._log.info("standing_by", reason=reason)
                if self._signals.count:
                    return False
                self._signals.sleep(0.05 if tries < 3 else _RETRY_SECONDS)
        ensure_schema(self._db)  # a newer minisched may have upgraded it while we stood by
        settings, now = self._project.settings, utcnow()
        self._since = self._since or now
        with session.transaction(writes=True) as tx:
            slots = {name: getattr(settings, name) for name in ("parallelism", "reserved_live_slots", "executor")}
            us = {"host": socket.gethostname(), "pid": os.getpid(), "started_at": self._since}
            control.update(tx, last_pass=now, dags_folder=str(self._project.dags_folder), **us, **slots)
        return True

    def _serve(self, session: locks.Session, timed: Callable[[float], None]) -> bool:
        """Run the loop. Return true when it is time to stop, and false if the locks were lost."""
        with ExitStack() as stack:
            self._project.make_state()
            leadership = Leadership(stack, self._project, session, self._log, EVERYTHING)
            leadership.events.watch(self._signals, self._signals.take)
            leadership.catalog.reread_all()
            if not self._trouble:
                where = {"database": self._db.name, "dags_folder": str(self._project.dags_folder)}
                self._log.info("scheduler_started", **where, parallelism=self._project.settings.parallelism)
            swept = False
            while True:
                if self._signals.count and not leadership.engine.draining:
                    leadership.engine.draining = True
                    session.show_stalled(True)
                    self._log.info("scheduler_stopping", grace_seconds=self._project.settings.shutdown_grace)
                try:
                    wait = leadership.work(timed)
                except Exception as error:
                    session.show_stalled(True)
                    self._wait_out(error)
                    if session.lost or self._out_of_time():
                        return not session.lost
                    leadership.events.wait(0)
                    continue
                in_flight = leadership.engine.in_flight
                if not in_flight.is_loaded:
                    continue
                if self._trouble:
                    session.show_stalled(leadership.engine.draining)
                    self._trouble = None
                    self._log.info("scheduler_resumed")
                if not swept:
                    swept = True
                    tokens = {attempt.token for _, attempt in in_flight.attempts()}
                    tokens |= {one.token for one in leadership.engine.watchers.stored.values() if one.token}
                    leadership.executor.sweep(tokens.union(leadership.engine.callbacks.running))
                self._left = [
                    f"{dag_state.dag.dag_id} {attempt.task_id} {dag_state.runs[attempt.run].run.run_id}"
                    for dag_state, attempt in (in_flight.attempts() if self._signals.count else ())
                    if not dag_state.runs[attempt.run].tasks[attempt.key].has_trigger
                ]
                if (leadership.engine.draining and self._out_of_time()) or (
                    self._until_idle and leadership.engine.is_idle(utcnow())
                ):
                    return True
                leadership.events.wait(min(wait, 0.1) if self._stop_by else wait)

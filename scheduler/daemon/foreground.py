"""Follows one backfill to its end, and does its work while no scheduler does."""

import socket
import time
from collections.abc import Callable
from contextlib import ExitStack, closing

from scheduler.common.errors import Unavailable
from scheduler.common.instants import utcnow
from scheduler.common.log import Log
from scheduler.common.messages import Message, Part, Start
from scheduler.common.project import Project
from scheduler.core.backfills import store as backfills
from scheduler.core.engine.in_flight import Scope
from scheduler.core.model.records import Backfill
from scheduler.core.model.states import BackfillState
from scheduler.daemon.leadership import Leadership
from scheduler.process.signals import Signals
from scheduler.store import control, locks
from scheduler.store.database import Database

_LOOK_SECONDS = 0.1


class Foreground:
    def __init__(
        self, project: Project, db: Database, backfill: Backfill, log: Log, notify: Callable[[Message], None]
    ) -> None:
        self._project = project
        self._db = db
        self._backfill = backfill
        self._log = log
        self._notify = notify
        self._work = ExitStack()
        self._leadership: Leadership | None = None
        self._last_notice: Message = ()

    def follow(self, show: Callable[[], None], *, work: bool = True, wind_up: bool = False) -> bool:
        """Call `show` until the backfill ends or pauses. Return false if a signal came first.

        With `wind_up`, the work is taken up even if the backfill has ended, to settle its last runs.
        """
        with closing(Signals()) as signals, self._work:
            next_look, going = 0.0, True
            while not signals.count:
                try:
                    if (began := time.monotonic()) >= next_look:
                        going = self._look(work, wind_up)
                        show()
                        # Counting a huge backfill takes a while, and must not crowd out its work.
                        next_look = time.monotonic() + max(_LOOK_SECONDS, 10 * (time.monotonic() - began))
                    wait = self._leadership.work() if self._leadership else _LOOK_SECONDS
                    # Runs under way finish, and if the work is ours, only we can see to that.
                    if not going and (not self._leadership or self._leadership.engine.is_idle(utcnow())):
                        show()
                        return True
                    sleep = self._leadership.events.wait if self._leadership else signals.sleep
                    sleep(min(wait, _LOOK_SECONDS))
                except Unavailable as error:
                    error.raise_if_lasting()
                    self._let_go()
                    self._tell_once(f"{error} Waiting for it.")
                    signals.sleep(0.5)
        return False

    def _look(self, work: bool, wind_up: bool) -> bool:
        """Take up or hand over the work, and say whether the backfill is still going."""
        with self._db.read() as tx:
            active, host = locks.scheduler_is_active(self._db, tx), control.get(tx).host
            state = backfills.get(tx, self._backfill.id).state
        going = state in (BackfillState.QUEUED, BackfillState.RUNNING)
        if active and self._leadership:
            self._let_go()
            self._tell_once("A scheduler has started, and takes over from here.")
        elif (going or wind_up) and not active and not self._leadership:
            if not work:
                self._tell_once("No scheduler is running. To go on, ", Start("scheduler"), ".")
            elif host not in (None, socket.gethostname()):
                elsewhere = f"This database's DAGs run on {host}, so waiting for one there."
                self._tell_once(f"No scheduler is running. {elsewhere}")
            else:
                self._take_up()
        return going

    def _take_up(self) -> None:
        session = self._work.enter_context(locks.Session(self._db))
        if session.try_lock(locks.WORK, shared=True) and session.try_lock(self._backfill.id):
            self._leadership = Leadership(self._work, self._project, session, self._log, Scope(self._backfill))
            self._tell_once("No scheduler is running, so this command does the backfill's work.")
        else:
            self._let_go()

    def _let_go(self) -> None:
        self._leadership = None
        self._work.close()

    def _tell_once(self, *message: Part) -> None:
        if message != self._last_notice:
            self._last_notice = message
            self._notify(message)

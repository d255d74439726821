"""Runs passes. What it keeps in memory is a copy of what is stored, and is dropped whenever a pass fails."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy.exc import InterfaceError, InternalError, OperationalError

from scheduler.catalog.catalog import Catalog
from scheduler.daemon.backfill import advance_backfill
from scheduler.daemon.callbacks import Callbacks
from scheduler.daemon.dispatch import dispatch
from scheduler.daemon.live import start_live_runs
from scheduler.daemon.passes import Pass
from scheduler.daemon.record import record
from scheduler.daemon.settle import await_settled_file, settle_runs
from scheduler.executors import Executor
from scheduler.model.project import Settings
from scheduler.model.records import Attempt, Backfill, Task, Worker
from scheduler.rules.board import DagBoard
from scheduler.rules.holds import lacking
from scheduler.rules.slots import Slots, Turns
from scheduler.store import control, pools, snapshots, tasks, xcoms
from scheduler.store.database import take_turn, touch
from scheduler.store.locks import Session

HEARTBEAT = timedelta(seconds=10)
_SET_ASIDE = timedelta(seconds=10)  # after an error in a DAG's step


class _DagFault(Exception):
    pass


class Engine:
    def __init__(
        self,
        session: Session,
        settings: Settings,
        executor: Executor,
        log: Any,
        catalog: Catalog | None = None,
        only: Backfill | None = None,
    ) -> None:
        """With `only`, it does that backfill's work and nothing else."""
        self._session, self._settings, self._executor, self._log = session, settings, executor, log
        self._catalog, self._only = catalog, only
        self._turns = Turns()
        self._set_aside: dict[str, datetime] = {}
        self._faults: dict[str, type] = {}
        self._told: set[object] = set()
        self._beat: datetime | None = None
        self.draining = False  # collect results, but start nothing
        self._forget()

    def _forget(self) -> None:
        self._revision = -1
        self.boards: dict[str, DagBoard] = {}
        self._active: dict[str, DagBoard] = {}  # those with running runs
        self._unread: set[str] = set()
        self._pools: dict[str, int] = {}
        self._workers: Sequence[Worker] | None = None
        self.callbacks = Callbacks(self._executor, self._only.id if self._only else None)
        self._wake: dict[str, datetime] = {}
        self.wake_at: datetime | None = None

    @property
    def loaded(self) -> bool:
        return self._revision >= 0

    def attempts(self) -> Iterator[tuple[DagBoard, Attempt]]:
        for board in self._active.values():
            for attempt in board.attempts.values():
                if not self._only or board.runs[attempt.run].run.paced_by == self._only.id:
                    yield board, attempt

    def is_idle(self, now: datetime) -> bool:
        """Say whether nothing can start, is running or waits to retry."""
        if self.is_due(now) or any(self.attempts()) or self.callbacks.running or (self._catalog and self._catalog.busy):
            return False
        if any(board.dag.settles_at and board.has_work for board in self.boards.values()):
            return False
        for board in self._active.values():
            runs = board.paced(self._only.id) if self._only else board.runs.values()
            if board.can_start and any(progress.delayed or (self._only and progress.ready) for progress in runs):
                return False
        return True

    def is_due(self, now: datetime) -> bool:
        """Say, from memory alone, whether a pass has work to do."""
        held = {attempt.token for board, attempt in self.attempts() if board.dag.dag_id in self._set_aside}
        if not self.loaded or not held.issuperset(self._executor.outcomes) or self._workers != self._executor.workers:
            return True
        if self._catalog and (self._catalog.has_news(now) or self._unread - self._catalog.unread):
            return True
        if not self._only and not (self._beat and timedelta() <= now - self._beat < HEARTBEAT):
            return True
        return bool(self.wake_at and self.wake_at <= now)

    def others_wrote(self) -> bool:
        with self._session.transaction(writes=False) as tx:
            return control.revision(tx) != self._revision

    def run_pass(self, now: datetime) -> None:
        try:
            with self._session.transaction(writes=True) as tx:
                p = Pass(tx, now, self._only.id if self._only else None, self._told)
                revision = take_turn(tx)
                tokens = self._decide(p, revision)
        except BaseException as error:
            self._forget()
            if not isinstance(error, _DagFault):
                raise
            # The others go on without it, in the pass that follows at once.
            self._set_aside[dag_id := error.args[0]] = now + _SET_ASIDE
            if self._faults.get(dag_id) is not type(error.__cause__):
                self._faults[dag_id] = type(error.__cause__)
                self._log.error("dag_step_failed", dag_id=dag_id, exc_info=error.__cause__)
            return
        self._revision = revision
        for order in p.orders:
            self._executor.start(order)
        for attempt in p.stops:
            self._executor.stop(attempt.token, attempt.reason)
        for token in tokens:
            self._executor.forget(token)
        for level, event, details in p.notes:
            getattr(self._log, level)(event, **details)

    def _decide(self, p: Pass, revision: int) -> list[str]:
        """Run the steps, and return the tokens of the outcomes that they took in."""
        due = self._catch_up(p, revision) | {dag_id for dag_id, at in self._wake.items() if at <= p.now}
        self._set_aside = {dag_id: until for dag_id, until in self._set_aside.items() if until > p.now}
        outcomes = dict(self._executor.outcomes)
        for board, attempt in list(self.attempts()):
            if board.dag.dag_id in self._set_aside:
                outcomes.pop(attempt.token, None)
            elif attempt.token in outcomes:
                due.add(board.dag.dag_id)
                with _blame(board):
                    record(p, board, attempt.token, outcomes[attempt.token])
        xcoms.store(p.tx, p.pushed, p.now)
        if self._only:
            due &= {self._only.dag_id}
        for dag_id in sorted(due.difference(self._set_aside)):
            self._wake.pop(dag_id, None)
            with _blame(board := self.boards[dag_id]):
                self._attend(p, board)
            if not board.runs:
                self._active.pop(dag_id, None)
            else:
                self._active[dag_id] = board

        if not self.draining:
            # A DAG that is set aside was loaded but not settled, so none of its tasks is ready.
            slots = Slots(self._active.values(), self._settings, p.pools, p.workers, p.only, self._over(p))
            for board, progress, task, worker in slots.deal(self._turns):
                with _blame(board):
                    dispatch(p, self._executor, board, progress, task, worker)
        self.callbacks.step(p, self.boards, outcomes, draining=self.draining)
        tasks.close_attempts(p.tx, p.closed)
        tasks.open_attempts(p.tx, p.opened)
        for board in self._active.values():
            if unsaved := [progress for progress in board.runs.values() if progress.has_changes]:
                with _blame(board):
                    p.save_tasks(*unsaved)

        self._wake |= p.wake | {dag_id: until for dag_id, until in self._set_aside.items() if dag_id in self.boards}
        self.wake_at = min(filter(None, [self.callbacks.wake_at, *self._wake.values()]), default=None)
        if self._only:
            touch(p.tx, self._only.dag_id)  # another backfill in the foreground may be working on it too
        elif not (self._beat and timedelta() <= p.now - self._beat < HEARTBEAT / 10):
            control.note(p.tx, last_pass=p.now)
            self._beat = p.now
        return list(outcomes)

    def _catch_up(self, p: Pass, revision: int) -> set[str]:
        """Publish what the catalog has read, load what has changed, and return the DAGs that this concerns."""
        published = False
        if self._catalog:
            if not self.loaded:
                self._catalog.load(p.tx)
            if published := self._catalog.has_news(p.now):
                self._catalog.publish(p.tx, p.now, p.note)
        changed: dict[str, DagBoard] = {}
        if published or not self.loaded or revision != self._revision + 1:
            changed = snapshots.boards(p.tx, changed_after=self._revision)
            self.callbacks.load(p)
            self.boards |= changed
            self._active |= changed
            for board, attempt in self.attempts():
                timeout = board.runs[attempt.run].spec.tasks[attempt.task_id].timeout
                self._executor.adopt(attempt.token, attempt.host, timeout)
                if attempt.reason:
                    self._executor.stop(attempt.token, attempt.reason)
            if (sizes := pools.sizes(p.tx)) != self._pools:
                self._pools, changed = sizes, changed | self._active
        if self._workers != self._executor.workers:
            self._workers, changed = self._executor.workers, changed | self._active
        p.pools, p.workers, concerned = self._pools, self._workers, set(changed)
        if self._catalog and (changed or self._unread != self._catalog.unread):
            self._unread = set(self._catalog.unread)
            for dag_id, board in self.boards.items():
                if board.unread != (board.dag.path in self._unread):
                    board.unread = not board.unread
                    concerned.add(dag_id)
        return concerned

    def _over(self, p: Pass) -> set[Task]:
        """In the foreground, return others' tasks that have ended with no scheduler to record it."""
        if not self._only:
            return set()
        ours = {attempt.token for _, attempt in self.attempts()}
        theirs = [(b, a) for b in self._active.values() for a in b.attempts.values() if a.token not in ours]
        own = self.boards[self._only.dag_id]
        if theirs and any(progress.ready for progress in p.runs(own)):
            p.wake_at(own, p.now + timedelta(seconds=1))  # nothing tells us when they end
        return {b.runs[a.run].tasks[a.task_id, a.map_index] for b, a in theirs if self._executor.is_over(a.token)}

    def _attend(self, p: Pass, board: DagBoard) -> None:
        await_settled_file(p, board)
        settle_runs(p, board)
        if self.draining:
            return
        if board.can_start and not self._only:
            start_live_runs(p, board)
        for backfill in sorted(board.backfills.values(), key=lambda b: (self._turns.last(b.id), b.id)):
            if p.only in (None, backfill.id):
                advance_backfill(p, board, backfill)
        if (
            board.runs
            and (trouble := lacking(board.dag, board.spec, p.pools, p.workers))
            and p.is_news(board.dag.dag_id, trouble)
        ):
            p.note("dag_warning", "warning", dag_id=board.dag.dag_id, warning=trouble)


@contextmanager
def _blame(board: DagBoard) -> Iterator[None]:
    try:
        yield
    except (OperationalError, InterfaceError, InternalError):
        raise  # the database's trouble, not this DAG's
    except Exception as error:
        raise _DagFault(board.dag.dag_id) from error

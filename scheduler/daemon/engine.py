"""Runs passes. What it keeps in memory is a copy of what is stored, and is dropped whenever a pass fails."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy.exc import InterfaceError, InternalError, OperationalError

from scheduler.catalog.catalog import Catalog
from scheduler.daemon.steps.advance_backfills import advance_backfill
from scheduler.daemon.steps.advance_runs import await_settled_file, settle_runs
from scheduler.daemon.steps.callbacks import Callbacks
from scheduler.daemon.steps.live_runs import start_live_runs
from scheduler.daemon.steps.record_outcomes import record
from scheduler.daemon.steps.start_tasks import dispatch
from scheduler.daemon.tick import Tick
from scheduler.executors import Executor
from scheduler.model.project import Settings
from scheduler.model.records import Attempt, Backfill, TaskInstance, Worker
from scheduler.rules.blockers import lacking
from scheduler.rules.dag_state import DagState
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
        self.dag_states: dict[str, DagState] = {}
        self._active: dict[str, DagState] = {}  # those with running runs
        self._unread: set[str] = set()
        self._pools: dict[str, int] = {}
        self._workers: Sequence[Worker] | None = None
        self.callbacks = Callbacks(self._executor, self._only.id if self._only else None)
        self._wake: dict[str, datetime] = {}
        self.wake_at: datetime | None = None

    @property
    def loaded(self) -> bool:
        return self._revision >= 0

    def attempts(self) -> Iterator[tuple[DagState, Attempt]]:
        for dag_state in self._active.values():
            for attempt in dag_state.attempts.values():
                if not self._only or dag_state.runs[attempt.run].run.paced_by == self._only.id:
                    yield dag_state, attempt

    def is_idle(self, now: datetime) -> bool:
        """Say whether nothing can start, is running or waits to retry."""
        if self.is_due(now) or any(self.attempts()) or self.callbacks.running or (self._catalog and self._catalog.busy):
            return False
        if any(dag_state.dag.settles_at and dag_state.has_work for dag_state in self.dag_states.values()):
            return False
        for dag_state in self._active.values():
            runs = dag_state.paced(self._only.id) if self._only else dag_state.runs.values()
            if dag_state.can_start and any(active.delayed or (self._only and active.ready) for active in runs):
                return False
        return True

    def is_due(self, now: datetime) -> bool:
        """Say, from memory alone, whether a pass has work to do."""
        held = {attempt.token for dag_state, attempt in self.attempts() if dag_state.dag.dag_id in self._set_aside}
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
                tick = Tick(tx, now, self._only.id if self._only else None, self._told)
                revision = take_turn(tx)
                tokens = self._decide(tick, revision)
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
        for workload in tick.workloads:
            self._executor.start(workload)
        for attempt in tick.stops:
            self._executor.stop(attempt.token, attempt.reason)
        for token in tokens:
            self._executor.forget(token)
        for level, event, details in tick.notes:
            getattr(self._log, level)(event, **details)

    def _decide(self, tick: Tick, revision: int) -> list[str]:
        """Run the steps, and return the tokens of the outcomes that they took in."""
        due = self._catch_up(tick, revision) | {dag_id for dag_id, at in self._wake.items() if at <= tick.now}
        self._set_aside = {dag_id: until for dag_id, until in self._set_aside.items() if until > tick.now}
        outcomes = dict(self._executor.outcomes)
        for dag_state, attempt in list(self.attempts()):
            if dag_state.dag.dag_id in self._set_aside:
                outcomes.pop(attempt.token, None)
            elif attempt.token in outcomes:
                due.add(dag_state.dag.dag_id)
                with _blame(dag_state):
                    record(tick, dag_state, attempt.token, outcomes[attempt.token])
        xcoms.store(tick.tx, tick.pushed, tick.now)
        if self._only:
            due &= {self._only.dag_id}
        for dag_id in sorted(due.difference(self._set_aside)):
            self._wake.pop(dag_id, None)
            with _blame(dag_state := self.dag_states[dag_id]):
                self._attend(tick, dag_state)
            if not dag_state.runs:
                self._active.pop(dag_id, None)
            else:
                self._active[dag_id] = dag_state

        if not self.draining:
            # A DAG that is set aside was loaded but not settled, so none of its tasks is ready.
            slots = Slots(self._active.values(), self._settings, tick.pools, tick.workers, tick.only, self._over(tick))
            for dag_state, active, task, worker in slots.deal(self._turns):
                with _blame(dag_state):
                    dispatch(tick, self._executor, dag_state, active, task, worker)
        self.callbacks.step(tick, self.dag_states, outcomes, draining=self.draining)
        tasks.close_attempts(tick.tx, tick.closed)
        tasks.open_attempts(tick.tx, tick.opened)
        for dag_state in self._active.values():
            if unsaved := [active for active in dag_state.runs.values() if active.has_changes]:
                with _blame(dag_state):
                    tick.save_tasks(*unsaved)

        self._wake |= tick.wake | {
            dag_id: until for dag_id, until in self._set_aside.items() if dag_id in self.dag_states
        }
        self.wake_at = min(filter(None, [self.callbacks.wake_at, *self._wake.values()]), default=None)
        if self._only:
            touch(tick.tx, self._only.dag_id)  # another backfill in the foreground may be working on it too
        elif not (self._beat and timedelta() <= tick.now - self._beat < HEARTBEAT / 10):
            control.note(tick.tx, last_pass=tick.now)
            self._beat = tick.now
        return list(outcomes)

    def _catch_up(self, tick: Tick, revision: int) -> set[str]:
        """Publish what the catalog has read, load what has changed, and return the DAGs that this concerns."""
        published = False
        if self._catalog:
            if not self.loaded:
                self._catalog.load(tick.tx)
            if published := self._catalog.has_news(tick.now):
                self._catalog.publish(tick.tx, tick.now, tick.note)
        changed: dict[str, DagState] = {}
        if published or not self.loaded or revision != self._revision + 1:
            changed = snapshots.dag_states(tick.tx, changed_after=self._revision)
            self.callbacks.load(tick)
            self.dag_states |= changed
            self._active |= changed
            for dag_state, attempt in self.attempts():
                timeout = dag_state.runs[attempt.run].spec.tasks[attempt.task_id].timeout
                self._executor.adopt(attempt.token, attempt.host, timeout)
                if attempt.reason:
                    self._executor.stop(attempt.token, attempt.reason)
            if (sizes := pools.sizes(tick.tx)) != self._pools:
                self._pools, changed = sizes, changed | self._active
        if self._workers != self._executor.workers:
            self._workers, changed = self._executor.workers, changed | self._active
        tick.pools, tick.workers, concerned = self._pools, self._workers, set(changed)
        if self._catalog and (changed or self._unread != self._catalog.unread):
            self._unread = set(self._catalog.unread)
            for dag_id, dag_state in self.dag_states.items():
                if dag_state.unread != (dag_state.dag.path in self._unread):
                    dag_state.unread = not dag_state.unread
                    concerned.add(dag_id)
        return concerned

    def _over(self, tick: Tick) -> set[TaskInstance]:
        """In the foreground, return others' tasks that have ended with no scheduler to record it."""
        if not self._only:
            return set()
        ours = {attempt.token for _, attempt in self.attempts()}
        theirs = [(b, a) for b in self._active.values() for a in b.attempts.values() if a.token not in ours]
        own = self.dag_states[self._only.dag_id]
        if theirs and any(active.ready for active in tick.runs(own)):
            tick.wake_at(own, tick.now + timedelta(seconds=1))  # nothing tells us when they end
        return {b.runs[a.run].tasks[a.task_id, a.map_index] for b, a in theirs if self._executor.is_over(a.token)}

    def _attend(self, tick: Tick, dag_state: DagState) -> None:
        await_settled_file(tick, dag_state)
        settle_runs(tick, dag_state)
        if self.draining:
            return
        if dag_state.can_start and not self._only:
            start_live_runs(tick, dag_state)
        for backfill in sorted(dag_state.backfills.values(), key=lambda b: (self._turns.last(b.id), b.id)):
            if tick.only in (None, backfill.id):
                advance_backfill(tick, dag_state, backfill)
        if (
            dag_state.runs
            and (trouble := lacking(dag_state.dag, dag_state.spec, tick.pools, tick.workers))
            and tick.is_news(dag_state.dag.dag_id, trouble)
        ):
            tick.note("dag_warning", "warning", dag_id=dag_state.dag.dag_id, warning=trouble)


@contextmanager
def _blame(dag_state: DagState) -> Iterator[None]:
    try:
        yield
    except (OperationalError, InterfaceError, InternalError):
        raise  # the database's trouble, not this DAG's
    except Exception as error:
        raise _DagFault(dag_state.dag.dag_id) from error

"""Runs passes. `_run_steps` is a pass."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from scheduler.alerts.step import alert_on_broken_files, store_alerts
from scheduler.assets.step import queue_asset_run
from scheduler.assets.watchers import Watchers
from scheduler.callbacks.step import Callbacks
from scheduler.catalog.catalog import Catalog
from scheduler.common.log import Log
from scheduler.common.project import Settings
from scheduler.core.backfills.advance import advance_plans
from scheduler.core.backfills.wake import wake_readers
from scheduler.core.engine.in_flight import EVERYTHING, InFlight, Scope
from scheduler.core.engine.quarantine import DagFault, Quarantine, blame
from scheduler.core.engine.sync import load_changes, save
from scheduler.core.engine.tick import Tick
from scheduler.core.runs.advance import advance_runs
from scheduler.core.runs.attempts import record_outcomes, start_tasks
from scheduler.core.runs.live import start_live_runs
from scheduler.core.runs.slots import Turns
from scheduler.deadlines.step import check_deadlines
from scheduler.executors import Executor
from scheduler.late_data.step import restate_late_data
from scheduler.store import control
from scheduler.store.database import take_turn
from scheduler.store.locks import Session

HEARTBEAT = timedelta(seconds=10)  # an idle scheduler makes a pass this often, to show that it lives


@dataclass
class Engine:
    _session: Session
    _settings: Settings
    _executor: Executor
    _log: Log
    _catalog: Catalog | None = None
    scope: Scope = EVERYTHING

    def __post_init__(self) -> None:
        self._quarantine = Quarantine(self._log)
        self._turns = Turns()
        self._logged: set[object] = set()
        self._last_beat: datetime | None = None
        self.draining = False  # collect results, but start nothing
        self._forget()

    def _forget(self) -> None:
        """Drop what is in memory. It is only a copy of what is stored, and the next pass loads it again."""
        self.in_flight = InFlight(self.scope)
        self.callbacks = Callbacks(self._executor)
        self.watchers = Watchers()

    def run_pass(self, now: datetime) -> None:
        """Decide in one transaction, and act only once that has committed."""
        try:
            with self._session.transaction(writes=True) as tx:
                revision = take_turn(tx)
                tick = Tick(tx, now, revision, self.scope, self.in_flight, self._executor, self._turns, self._logged)
                self._run_steps(tick)
        except DagFault as fault:
            self._forget()
            self._quarantine.add(fault, now)  # the other DAGs go on without it, in the pass that follows at once
            return
        except BaseException:
            self._forget()
            raise
        self.in_flight.revision = revision
        tick.carry_out(self._log)

    def _run_steps(self, tick: Tick) -> None:
        tick.skipped = self._quarantine.current(tick.now)
        load_changes(tick, self._catalog, self.callbacks, self.watchers)
        record_outcomes(tick)
        self.watchers.step(tick, draining=self.draining)
        for dag_state in tick.due_dags():
            with blame(dag_state):
                advance_runs(tick, dag_state)
                if not self.draining:
                    queue_asset_run(tick, dag_state)
                    start_live_runs(tick, dag_state)
                    restate_late_data(tick, dag_state)
                    check_deadlines(tick, dag_state)
        if not self.draining:
            advance_plans(tick)
        wake_readers(tick)
        if not self.draining:
            start_tasks(tick, self._settings)
        self.callbacks.step(tick, draining=self.draining)
        if self._settings.alert_urls:
            store_alerts(tick)
        save(tick)
        if self._beat_is_due(tick.now, HEARTBEAT / 10):
            self._beat(tick)

    def _beat(self, tick: Tick) -> None:
        control.update(tick.tx, last_pass=tick.now)
        self._last_beat = tick.now
        if self._settings.alert_urls:
            alert_on_broken_files(tick)

    # When the next pass is needed

    @property
    def wake_at(self) -> datetime | None:
        return min(
            filter(None, [self.callbacks.wake_at, self.watchers.wake_at, self.in_flight.next_timer]), default=None
        )

    def is_due(self, now: datetime) -> bool:
        """Say, from memory alone, whether a pass has work to do."""
        if not self.in_flight.is_loaded or self._has_outcomes() or (self.in_flight.backlog and not self.draining):
            return True
        if self.in_flight.workers != self._executor.workers:
            return True
        if self._catalog and (self._catalog.has_news(now) or self.in_flight.unread_files - self._catalog.unread):
            return True
        wake_at = self.wake_at
        return self._beat_is_due(now, HEARTBEAT) or bool(wake_at and wake_at <= now)

    def _has_outcomes(self) -> bool:
        """Those of a DAG in quarantine wait until it is let out."""
        tokens = set(self._executor.outcomes)
        for dag_id in self._quarantine.until if tokens else ():
            if dag_state := self.in_flight.dags.get(dag_id):
                tokens.difference_update(dag_state.attempts)
        return bool(tokens)

    def _beat_is_due(self, now: datetime, interval: timedelta) -> bool:
        if not self.scope.is_everything:
            return False  # a command in the foreground is no scheduler
        return not self._last_beat or not timedelta() <= now - self._last_beat < interval

    def others_wrote(self) -> bool:
        with self._session.transaction(writes=False) as tx:
            return control.revision(tx) != self.in_flight.revision

    def is_idle(self, now: datetime) -> bool:
        """Say whether nothing can start, is running or waits to retry."""
        is_reading = self._catalog and self._catalog.busy
        return not (self.is_due(now) or is_reading or self.callbacks.running or self.in_flight.has_work_to_come())

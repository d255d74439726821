"""Step: run the triggers that watch the assets of unpaused DAGs, and store their events.

Each event ends a workload, and the next one goes on with the same trigger. So a trigger is asked for another event only
once the last is stored.
"""

from dataclasses import replace
from datetime import datetime, timedelta

from scheduler.assets import store as assets
from scheduler.assets.step import emit
from scheduler.common.instants import Window
from scheduler.common.records import WORKER_PREFIX, Watcher
from scheduler.common.workloads import Outcome, Result, Workload
from scheduler.core.engine.tick import Tick
from scheduler.core.model.records import new_run
from scheduler.core.model.spec import DEFAULT_QUEUE
from scheduler.core.model.states import DagStatus, RunType
from scheduler.core.runs.dag_state import DagState
from scheduler.waiting.step import place
from scheduler.workload import make_workload

_PAUSE = {Result.SKIPPED: timedelta(seconds=1), Result.FAILED: timedelta(seconds=10)}  # after it has ended by itself


class Watchers:
    def __init__(self) -> None:
        self.stored: dict[tuple[str, str], Watcher] = {}
        self.wake_at: datetime | None = None
        self._dag_ids: list[str] | None = None

    def load(self, tick: Tick) -> None:
        if not tick.scope.is_everything:
            return
        if self._dag_ids is None:
            self.stored = assets.watchers(tick.tx)
            for one in self.stored.values():
                if one.token:
                    host = one.host if one.host.startswith(WORKER_PREFIX) else tick.executor.host
                    tick.executor.adopt(one.token, host, None)
        self._dag_ids = sorted(name for name, dag_state in tick.in_flight.dags.items() if dag_state.spec.watchers)

    def step(self, tick: Tick, *, draining: bool) -> None:
        if not (self._dag_ids or self.stored):
            return
        dag_states = (tick.in_flight.dags[name] for name in self._dag_ids or ())
        wanted = {
            key: dag_state
            for dag_state in dag_states
            if not dag_state.dag.is_paused and dag_state.dag.status != DagStatus.GONE
            for key in dag_state.spec.watchers
        }
        self.wake_at = None
        for key in sorted(wanted.keys() | self.stored.keys()):
            old, dag_state = self.stored.get(key), wanted.get(key)
            watcher = old or Watcher(asset=key[0], name=key[1], not_before=tick.now)
            if outcome := tick.outcomes.get(watcher.token or ""):
                watcher = _record(tick, watcher, outcome)
            if watcher.token and not (dag_state and dag_state.dag.code_version == watcher.code_version):
                tick.executor.stop(watcher.token, "its DAG has changed")
            elif not watcher.token and dag_state and not draining:
                watcher = self._start(tick, watcher, dag_state)
            if not (watcher.token or dag_state):
                assets.replace_watcher(tick.tx, self.stored.pop(key), None)
            elif watcher != old:
                assets.replace_watcher(tick.tx, watcher, watcher)
                self.stored[key] = watcher

    def _start(self, tick: Tick, watcher: Watcher, dag_state: DagState) -> Watcher:
        dag = dag_state.dag
        if watcher.not_before > tick.now:
            self.wake_at = min(watcher.not_before, self.wake_at or watcher.not_before)
        elif host := place(tick, DEFAULT_QUEUE, dag.path, watcher.host):
            watcher = replace(watcher, token=tick.executor.new_token(), host=host, code_version=dag.code_version)
            tick.workloads.append(_workload(tick, watcher, dag_state))
        return watcher


def _record(tick: Tick, watcher: Watcher, outcome: Outcome) -> Watcher:
    for update in outcome.asset_updates or ():
        tick.log("asset_updated", asset=emit(tick, update, None).name, watcher=watcher.name)
    trouble = outcome.reason if outcome.result == Result.FAILED else None
    if trouble and trouble != watcher.trouble:
        tick.log("watcher_failed", "warning", asset=watcher.asset, watcher=watcher.name, reason=trouble)
    return replace(watcher, token=None, trouble=trouble, not_before=tick.now + _PAUSE.get(outcome.result, timedelta()))


def _workload(tick: Tick, watcher: Watcher, dag_state: DagState) -> Workload:
    run = new_run(dag_state.dag.dag_id, RunType.ASSET_TRIGGERED, Window(tick.now, tick.now))
    run.run_id, run.code_version = "watchers", watcher.code_version
    worker = watcher.host if watcher.host.startswith(WORKER_PREFIX) else None
    workload = make_workload(dag_state.dag.path, dag_state.spec, run, None, watcher.token or "", worker)
    return replace(workload, task_id=watcher.name, watched=watcher.asset)

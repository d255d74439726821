"""Step: have the runs and points that wait for a window look again, if that window has moved in this pass."""

from collections.abc import Iterable

from scheduler.daemon.tick import Tick
from scheduler.model.instants import ALL_TIME, Window
from scheduler.model.records import Backfill
from scheduler.model.states import OPEN_BACKFILL
from scheduler.rules.dag_state import DagState
from scheduler.store import inputs


def wake_readers(tick: Tick) -> None:
    for wake, changed in ((_wake_all, tick.moved), (_wake_cascades, tick.stalled)):
        for dag_id, dates in _by_reader(tick, changed).items():
            dag_state = tick.in_flight.dags.get(dag_id)
            if dag_state and tick.scope.has_dag(dag_id) and wake(tick, dag_state, dates):
                tick.wake_at(dag_state, tick.now)


def _by_reader(tick: Tick, changed: dict[str, Window]) -> dict[str, Window]:
    found: dict[str, Window] = {}
    for dag_id, dates in changed.items():
        # A point may also wait for a run of its own DAG: one in flight on its window, or the one before it.
        for reader in (dag_id, *(edge.downstream for edge in tick.in_flight.lineage.out_of(dag_id))):
            found[reader] = dates.joined(found.get(reader, dates))
    return found


def _wake_cascades(tick: Tick, dag_state: DagState, dates: Window) -> bool:
    parts = (backfill for backfill in dag_state.backfills.values() if backfill.group_id)
    return _wake_points(tick, parts, dates)


def _wake_points(tick: Tick, backfills: Iterable[Backfill], dates: Window) -> bool:
    woken = False
    for backfill in backfills:
        if backfill.state in OPEN_BACKFILL and tick.scope.has_backfill(backfill.id):
            woken |= inputs.wake_points(tick.tx, backfill, dates)
    return woken


def _wake_all(tick: Tick, dag_state: DagState, dates: Window) -> bool:
    dag_id = dag_state.dag.dag_id
    # With no edge left, it has waiters only if its file has just dropped them, and then all its windows have moved.
    if not (tick.in_flight.lineage.into(dag_id) or dates == ALL_TIME):
        return _wake_cascades(tick, dag_state, dates)
    woken = bool(dag_state.queues) and inputs.wake_runs(tick.tx, dag_id, dates)
    return _wake_points(tick, dag_state.backfills.values(), dates) or woken

"""Step: have the runs and points that wait for a window look again, if that window has moved in this pass."""

from scheduler.daemon.tick import Tick
from scheduler.model.instants import ALL_TIME, Window
from scheduler.model.states import OPEN_BACKFILL
from scheduler.rules.dag_state import DagState
from scheduler.store import inputs


def wake_readers(tick: Tick) -> None:
    in_flight = tick.in_flight
    dates_by_reader: dict[str, Window] = {}
    for dag_id, dates in tick.moved.items():
        # A point may also wait for a run of its own DAG: one in flight on its window, or the one before it.
        for reader in (dag_id, *(edge.downstream for edge in in_flight.lineage.out_of(dag_id))):
            dates_by_reader[reader] = dates.joined(dates_by_reader.get(reader, dates))
    for dag_id, dates in dates_by_reader.items():
        dag_state = in_flight.dags.get(dag_id)
        if dag_state and tick.scope.has_dag(dag_id) and _wake(tick, dag_state, dates):
            tick.wake_at(dag_state, tick.now)


def _wake(tick: Tick, dag_state: DagState, dates: Window) -> bool:
    dag_id = dag_state.dag.dag_id
    # With no edge left, it has waiters only if its file has just dropped them, and then all its windows have moved.
    may_wait = bool(tick.in_flight.lineage.into(dag_id)) or dates == ALL_TIME
    woken = may_wait and bool(dag_state.queues) and inputs.wake_runs(tick.tx, dag_id, dates)
    for backfill in dag_state.backfills.values():
        if (may_wait or backfill.group_id) and backfill.state in OPEN_BACKFILL and tick.scope.has_backfill(backfill.id):
            woken |= inputs.wake_points(tick.tx, backfill, dates)
    return woken

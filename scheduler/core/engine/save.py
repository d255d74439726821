"""Step: store what the other steps changed in memory, and set the timer for the next pass."""

from scheduler.core.engine.quarantine import blame
from scheduler.core.engine.tick import Tick
from scheduler.core.runs import task_store as tasks
from scheduler.store.database import touch


def save(tick: Tick) -> None:
    in_flight = tick.in_flight
    tasks.close_attempts(tick.tx, tick.closed)
    tasks.open_attempts(tick.tx, tick.opened)
    for dag_state in in_flight.active_dags.values():
        if changed := [active for active in dag_state.runs.values() if active.has_changes]:
            with blame(dag_state):
                tick.save_tasks(*changed)
    for dag_id in tick.scope.dag_ids:
        touch(tick.tx, dag_id)  # another command in the foreground may be working on it too

    in_flight.timers |= {dag_id: until for dag_id, until in tick.skipped.items() if dag_id in in_flight.dags}
    in_flight.next_timer = min(in_flight.timers.values(), default=None)

"""The first and last steps of a pass: load what has been stored since the last, and store what changed in memory."""

from dataclasses import replace

from scheduler.assets.watchers import Watchers
from scheduler.callbacks.step import Callbacks
from scheduler.catalog.catalog import Catalog
from scheduler.core.engine import snapshots
from scheduler.core.engine.quarantine import blame
from scheduler.core.engine.tick import Tick
from scheduler.core.model.records import Attempt
from scheduler.core.runs import task_store as tasks
from scheduler.core.runs.dag_state import DagState
from scheduler.core.windows import reads
from scheduler.core.windows.graph import Graph
from scheduler.store import dags, pools
from scheduler.store.database import touch
from scheduler.waiting.step import adopt_trigger, wake_sensors


def load_changes(tick: Tick, catalog: Catalog | None, callbacks: Callbacks, watchers: Watchers) -> None:
    in_flight = tick.in_flight
    published = catalog is not None and _publish(tick, catalog)
    others_wrote = tick.revision != in_flight.revision + 1
    if published or others_wrote or not in_flight.is_loaded:
        _load_changed_dags(tick)
        callbacks.load(tick)
        watchers.load(tick)
        sizes = pools.sizes(tick.tx)
        if sizes != in_flight.pools:
            in_flight.pools = sizes
            tick.due.update(in_flight.active_dags)
    if in_flight.workers != tick.executor.workers:
        in_flight.workers = tick.executor.workers
        tick.due.update(in_flight.active_dags)
    if catalog and (tick.due or in_flight.unread_files != catalog.unread):
        _mark_unread(tick, catalog.unread)
    tick.due.update(dag_id for dag_id, at in in_flight.timers.items() if at <= tick.now)


def _publish(tick: Tick, catalog: Catalog) -> bool:
    if not tick.in_flight.is_loaded:
        catalog.load(tick.tx)
    if has_news := catalog.has_news(tick.now):
        catalog.publish(tick.tx, tick.now, tick.log)
    return has_news


def _load_changed_dags(tick: Tick) -> None:
    in_flight = tick.in_flight
    changed = snapshots.dag_states(tick.tx, changed_after=in_flight.revision)
    known = in_flight.records
    has_new_specs = any(name not in known or known[name].spec_id != new.dag.spec_id for name, new in changed.items())
    in_flight.dags |= changed
    in_flight.records |= {name: new.dag for name, new in changed.items()}
    removed = in_flight.dags.keys() - dags.ids(tick.tx) if len(in_flight.dags) > dags.count(tick.tx) else set()
    for dag_id in removed:
        in_flight.forget(dag_id)
    learned = reads.learned_edges(tick.tx) if changed else in_flight.graph.learned
    if has_new_specs or removed or learned != in_flight.graph.learned:
        specs = (dag_state.spec for dag_state in in_flight.dags.values())
        in_flight.graph = (
            Graph(specs, learned) if tick.scope.heeds_edges else Graph(replace(spec, edges=()) for spec in specs)
        )
    for dag_id in changed:
        tick.note_moved(dag_id)  # whoever changed it may have marked a run, or cancelled a backfill
    in_flight.active_dags |= changed
    tick.due.update(changed)
    tick.work_left -= 2 * len(changed)  # Loading a DAG takes about as long as deciding on two windows.
    for dag_state in changed.values():
        for attempt in dag_state.attempts.values():
            if tick.scope.has_run(dag_state.runs[attempt.run].run):
                _adopt(tick, dag_state, attempt)


def _adopt(tick: Tick, dag_state: DagState, attempt: Attempt) -> None:
    active = dag_state.runs[attempt.run]
    if active.tasks[attempt.key].has_trigger:
        adopt_trigger(tick, dag_state, attempt)
    else:
        tick.executor.adopt(attempt.token, attempt.host, active.spec.tasks[attempt.task_id].timeout)
    if attempt.stop:
        tick.executor.stop(attempt.token, attempt.reason)


def _mark_unread(tick: Tick, paths: set[str]) -> None:
    """A DAG whose file has changed starts no run until the new definition is in."""
    tick.in_flight.unread_files = set(paths)
    for dag_id, dag_state in tick.in_flight.dags.items():
        unread = dag_state.dag.path in paths
        if dag_state.unread != unread:
            dag_state.unread = unread
            tick.due.add(dag_id)


def save(tick: Tick) -> None:
    in_flight = tick.in_flight
    tasks.close_attempts(tick.tx, tick.closed)
    tasks.open_attempts(tick.tx, tick.opened)
    for dag_state in in_flight.active_dags.values():
        if changed := [active for active in dag_state.runs.values() if active.has_changes]:
            with blame(dag_state):
                tick.save_tasks(*changed)
    wake_sensors(tick)
    touch(tick.tx, *tick.scope.dag_ids)  # another command in the foreground may be working on them too

    in_flight.timers |= {dag_id: until for dag_id, until in tick.skipped.items() if dag_id in in_flight.dags}
    in_flight.next_timer = min(in_flight.timers.values(), default=None)

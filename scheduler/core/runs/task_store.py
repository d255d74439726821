"""The tasks of runs, and their attempts."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import sqlalchemy as sa

from scheduler.core.model.records import UNMAPPED, Attempt, Run, TaskInstance, TaskKey, TaskStates
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import RunState, Stop, TaskState
from scheduler.core.runs.clearing import is_chosen
from scheduler.store import dags, xcoms
from scheduler.store import tables as t
from scheduler.store.bulk import batches

_c = t.task.c
_TASK_KEY = "run", "task_id", "map_index"
_ATTEMPT_KEY = *_TASK_KEY, "try_number"
_INSERT_TASK, _INSERT_ATTEMPT = t.task.insert(), t.attempt.insert()
_UPDATE_TASK = t.task.update().where(*t.at(t.task, *_TASK_KEY, "state", "try_number"))
_RUNNING_ATTEMPT = [*t.at(t.attempt, *_ATTEMPT_KEY, "token"), t.attempt.c.end_date.is_(None)]
_UPDATE_ATTEMPT = t.attempt.update().where(*_RUNNING_ATTEMPT)
_DELETE_ATTEMPT = t.attempt.delete().where(*_RUNNING_ATTEMPT)
_OF_RUN = t.task.select().where(_c.run == sa.bindparam("run")).order_by(_c.task_id, _c.map_index)
_ATTEMPTS = t.attempt.select().where(t.attempt.c.run == sa.bindparam("run")).order_by(t.attempt.c.try_number)
_STATES = sa.select(_c.run, _c.task_id, _c.map_index, _c.state).where(_c.run.in_(sa.bindparam("runs", expanding=True)))


def of_run(tx: sa.Connection, run: int) -> list[TaskInstance]:
    return t.records(TaskInstance, tx.execute(_OF_RUN, {"run": run}))


def states(tx: sa.Connection, runs: Sequence[int], task_ids: Collection[str] | None = None) -> dict[int, TaskStates]:
    found: dict[int, TaskStates] = defaultdict(dict)
    query = _STATES if task_ids is None else _STATES.where(_c.task_id.in_(task_ids))
    for batch in batches(runs):
        for run, task_id, index, state in tx.execute(query, {"runs": batch}):
            found[run][task_id, index] = state
    return dict(found)


def copies_named(tx: sa.Connection, runs: Sequence[int], map_key: str) -> dict[int, set[TaskKey]]:
    found = defaultdict(set)
    for batch in batches(runs):
        for run, task_id, index, _ in tx.execute(_STATES.where(_c.map_key == map_key), {"runs": batch}):
            found[run].add((task_id, index))
    return dict(found)


def insert(tx: sa.Connection, tasks: Collection[TaskInstance]) -> None:
    if tasks:
        tx.execute(_INSERT_TASK, [t.values(task) for task in tasks])


def delete(tx: sa.Connection, tasks: Collection[TaskInstance]) -> None:
    if tasks:
        tx.execute(t.task.delete().where(*t.at(t.task, *_TASK_KEY)), [t.address(task, *_TASK_KEY) for task in tasks])


def save(tx: sa.Connection, changes: Iterable[tuple[TaskInstance, TaskState, int]]) -> None:
    """Store tasks, each of which must still have the state and the try number given with it."""
    rows = [
        {name: value for name, value in t.values(task).items() if name not in _TASK_KEY}
        | t.address(task, *_TASK_KEY)
        | {"at_state": state, "at_try_number": try_number}
        for task, state, try_number in changes
    ]
    if rows:
        t.expect(tx.execute(_UPDATE_TASK, rows), len(rows))


def lay_out(tx: sa.Connection, spec: DagSpec, run: Run) -> list[TaskInstance]:
    """Give the run today's tasks. In a rerun, those that it had before keep their rows."""
    old = of_run(tx, run.id) if run.clear_number else []
    tries = last_tries(tx, run.id) if run.clear_number else {}
    delete(tx, [task for task in old if task.task_id not in spec.tasks])
    kept = [task for task in old if task.task_id in spec.tasks]
    present = {task.task_id for task in kept}
    selected = set(spec.tasks if run.selected is None else run.selected)
    new = []
    for task_id in spec.tasks:
        if task_id not in present:
            key = task_id, UNMAPPED
            task = waiting(run.id, key, tries.get(key, 0))
            if task_id not in selected:
                task.state = TaskState.EXCLUDED
            new.append(task)
    insert(tx, new)
    return kept + new


def restored(tx: sa.Connection, run: Run) -> list[TaskInstance]:
    """Return a run's tasks, to be changed. If they were cleaned away, they are put back as done."""
    rows = of_run(tx, run.id)
    if run.state == RunState.SUCCESS and run.spec_id and not rows:
        names = dags.spec(tx, run.spec_id).tasks
        rows = [TaskInstance(run=run.id, task_id=name, state=TaskState.SUCCESS) for name in names]
        insert(tx, rows)
    return rows


def clear(
    tx: sa.Connection, run: Run, rows: Iterable[TaskInstance], keys: Collection[TaskKey], spared: Collection[str]
) -> None:
    """Make tasks wait again, with all their retries and none of their XComs.

    A running one is stopped first, unless it is `spared`.
    A mapped task that is chosen as a whole goes back to one row. Its running copies stay until they have stopped.
    """
    chosen = [task for task in rows if is_chosen(task.key, keys)]
    xcoms.forget(tx, chosen)
    ask_to_stop(tx, (task for task in chosen if task.task_id not in spared), Stop.CLEARED, "the task was cleared")
    changes, old_copies, remapped = [], [], set()
    for task in chosen:
        is_old_copy = task.map_index != UNMAPPED and (task.task_id, UNMAPPED) in keys
        if is_old_copy:
            remapped.add(task.task_id)
        if task.is_busy:
            changes.append((replace(task, state=TaskState.RESTARTING), task.state, task.try_number))
        elif is_old_copy:
            old_copies.append(task)
        else:
            anew = replace(waiting(run.id, task.key, task.try_number), map_key=task.map_key, map_item=task.map_item)
            changes.append((anew, task.state, task.try_number))
    save(tx, changes)
    delete(tx, old_copies)
    remapped -= {task.task_id for task in chosen if task.map_index == UNMAPPED}
    if remapped:
        tries = last_tries(tx, run.id)
        insert(tx, [waiting(run.id, (name, UNMAPPED), tries.get((name, UNMAPPED), 0)) for name in remapped])


def waiting(run: int, key: TaskKey, tries: int) -> TaskInstance:
    """Return a task with all its retries, whose tries count on from those it has had."""
    return TaskInstance(run=run, task_id=key[0], map_index=key[1], try_number=tries, tries_before=tries)


def ask_to_stop(tx: sa.Connection, tasks: Iterable[TaskInstance], stop: Stop, reason: str) -> None:
    """Have the scheduler stop those of the tasks that are running."""
    if busy := [t.address(task, *_TASK_KEY) for task in tasks if task.is_busy]:
        running = t.attempt.update().where(*t.at(t.attempt, *_TASK_KEY), t.attempt.c.end_date.is_(None))
        tx.execute(running.values(stop=stop, reason=reason), busy)


def attempts(tx: sa.Connection, run: int, key: TaskKey | None = None) -> list[Attempt]:
    query = _ATTEMPTS.filter_by(task_id=key[0], map_index=key[1]) if key else _ATTEMPTS
    return t.records(Attempt, tx.execute(query, {"run": run}))


def last_tries(tx: sa.Connection, run: int) -> dict[tuple[str, int], int]:
    """Return each task's latest try, also of tasks that left the graph for a while."""
    return {(attempt.task_id, attempt.map_index): attempt.try_number for attempt in attempts(tx, run)}


def open_attempts(tx: sa.Connection, started: Collection[Attempt]) -> None:
    if started:
        tx.execute(_INSERT_ATTEMPT, [t.values(attempt) for attempt in started])


def close_attempts(tx: sa.Connection, ended: Collection[Attempt]) -> None:
    """Store how attempts ended. One that ended no try has no end, and leaves no trace."""
    closed, void = [], []
    for attempt in ended:
        address = t.address(attempt, *_ATTEMPT_KEY, "token")
        if attempt.end_date:
            closed.append(address | {key: getattr(attempt, key) for key in ("state", "end_date", "reason", "imports")})
        else:
            void.append(address)
    if closed:
        t.expect(tx.execute(_UPDATE_ATTEMPT, closed), len(closed))
    if void:
        t.expect(tx.execute(_DELETE_ATTEMPT, void), len(void))

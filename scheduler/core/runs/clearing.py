"""Which task instances run again together.

A choice is a set of keys. A key with no map index stands for the whole task, which is expanded anew if it is mapped.
"""

from collections.abc import Collection, Iterable

from scheduler.core.model.records import UNMAPPED, TaskInstance, TaskKey, TaskStates
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import ENDED_TASK, FAILED_TASK, TaskState


def whole_tasks(task_ids: Iterable[str]) -> set[TaskKey]:
    return {(task_id, UNMAPPED) for task_id in task_ids}


def task_ids_of(keys: Iterable[TaskKey]) -> set[str]:
    return {task_id for task_id, _ in keys}


def in_states(states: TaskStates, task_ids: Collection[str], wanted: Collection[TaskState]) -> set[TaskKey]:
    return {key for key, state in states.items() if key[0] in task_ids and state in wanted}


def is_chosen(key: TaskKey, keys: Collection[TaskKey]) -> bool:
    return key in keys or (key[0], UNMAPPED) in keys


def count(states: TaskStates, keys: Collection[TaskKey]) -> int:
    """Count the task instances that the keys stand for."""
    without_rows = task_ids_of(keys) - task_ids_of(states)
    return len(without_rows) + sum(is_chosen(key, keys) for key in states)


def only_copies(spec: DagSpec, states: TaskStates, keys: set[TaskKey], named: Collection[TaskKey]) -> set[TaskKey]:
    """Narrow a choice to the copies that were named, and those that pair up with them in a mapped group."""
    found = set()
    for task_id, index in keys:
        wanted = {at for name, at in named if name == task_id or spec.mapped_together(name, task_id)}
        if not wanted or UNMAPPED in wanted:
            found.add((task_id, index))
        else:
            found |= {(task_id, at) for at in wanted if (task_id, at) in states and index in (at, UNMAPPED)}
    return found


def from_copies(spec: DagSpec, named: Collection[TaskKey], among: Collection[str]) -> set[TaskKey]:
    """Return the copies with one name, of those among these tasks, and all that is downstream of them.

    A later mapped task keeps its other copies if it has one of that name too, and takes no value from those before.
    """
    chosen: dict[str, set[int]] = {}
    for task_id, task in spec.tasks.items():
        own = {index for name, index in named if name == task_id}
        parents = chosen.keys() & task.upstream
        paired = {name for name in parents if spec.mapped_together(name, task_id)}
        if (
            any(UNMAPPED in chosen[name] for name in parents)
            or (parents - paired and not own)
            or (parents - paired) & set(task.pulls)
        ):
            chosen[task_id] = {UNMAPPED}
        elif parents or (own and task_id in among):
            chosen[task_id] = own.union(*(chosen[name] for name in paired))
    return {(task_id, index) for task_id, indexes in chosen.items() for index in indexes}


def left_out(spec: DagSpec, states: TaskStates, selected: set[str]) -> set[TaskKey]:
    """Return the selected tasks that a run left out, and those that ran without them."""
    excluded = {task_id for (task_id, _), state in states.items() if state == TaskState.EXCLUDED}
    return whole_tasks(spec.with_downstream(excluded & selected) - (excluded - selected))


def freed(spec: DagSpec, states: TaskStates, task_ids: Iterable[str]) -> set[TaskKey]:
    """Return the tasks after these that never ran, because a task before them failed."""
    return in_states(states, spec.with_downstream(task_ids), [TaskState.UPSTREAM_FAILED]) if states else set()


def with_readers_of_failures(spec: DagSpec, states: TaskStates, failed: set[TaskKey], among: set[str]) -> set[TaskKey]:
    """Add the tasks that went on without the failed ones, as under the trigger rule `all_done`."""
    after = spec.with_downstream(task_ids_of(failed)) & spec.data_tasks & among - task_ids_of(failed)
    went_on = in_states(states, after, [TaskState.SUCCESS, TaskState.SKIPPED])
    return failed | only_copies(spec, states, went_on, failed)


def remade_lists(spec: DagSpec, rows: Iterable[TaskInstance]) -> set[str]:
    """Return the tasks that have run again since a copy took an item of their list."""
    starts = sorted((row.start_date, row.task_id) for row in rows if row.start_date)
    latest = {task_id: at for at, task_id in starts}
    takers = [(at, spec.tasks[task_id]) for at, task_id in starts if task_id in spec.tasks]
    return {source for at, task in takers for source in task.maps_over if latest.get(source, at) > at}


def widen(spec: DagSpec, states: TaskStates, keys: set[TaskKey], remade: Collection[str] = ()) -> set[TaskKey]:
    """Add what has to run again with the chosen task instances. `remade` is from `remade_lists`."""
    while True:
        wider = _with_setups(spec, keys) | _to_expand_anew(spec, states, keys, remade)
        if wider == keys:
            return keys
        keys = wider


def _with_setups(spec: DagSpec, keys: set[TaskKey]) -> set[TaskKey]:
    """Add the setups that work needs, and the teardowns of setups. In a mapped group, copies pair up by index."""
    found = set(keys)
    for task_id, index in keys:
        task = spec.tasks.get(task_id)
        if task and not task.is_teardown:
            for other in (*task.setups, *spec.teardowns_of.get(task_id, ())):
                found.add((other, index if spec.mapped_together(task_id, other) else UNMAPPED))
    return found


def _to_expand_anew(spec: DagSpec, states: TaskStates, keys: set[TaskKey], remade: Collection[str]) -> set[TaskKey]:
    """Return the mapped tasks that have copies left to run, while the list that they came from is made anew.

    If only those copies ran, some would have items of the old list, and some of the new.
    """
    cleared = task_ids_of(keys).union(remade)
    remapped = {task.task_id: task.mapped for task in spec.tasks.values() if not cleared.isdisjoint(task.maps_over)}
    done = ENDED_TASK - FAILED_TASK
    to_run = (key for key, state in states.items() if state not in done or is_chosen(key, keys))
    unfinished = {remapped[task_id] for task_id, _ in to_run if task_id in remapped}
    outdated = whole_tasks(task_id for task_id, expansion in remapped.items() if expansion in unfinished)
    return {key for key in outdated if states.get(key) != TaskState.EXCLUDED}

"""Range runs: which neighbouring windows go into one run, and what a run keeps of those that it replaces."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import groupby
from typing import TypeVar

from scheduler.common.instants import Window
from scheduler.core.model.records import Run, TaskStates
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import RunState, RunType, TaskState

T = TypeVar("T")


def alike(items: Iterable[T], key: Callable[[T], object]) -> list[T]:
    """Return the first items, for as long as they have the same key."""
    return next((list(group) for _, group in groupby(items, key)), [])


def ranges(items: Iterable[T], window_of: Callable[[T], Window], size: int) -> Iterator[list[T]]:
    """Cut windows, given in either order, into runs of up to `size` that leave no time out."""
    group: list[T] = []
    for item in items:
        if group and not (len(group) < size and _adjoin(window_of(group[-1]), window_of(item))):
            yield group
            group = []
        group.append(item)
    if group:
        yield group


def _adjoin(one: Window, other: Window) -> bool:
    return one.end == other.start or other.end == one.start


def fits(run: Run, windows: Sequence[Window]) -> bool:
    """Say whether a run can be run again as it is for just these windows, all of which are its own."""
    if run.run_type == RunType.MARKED or run.windows != len(windows):
        return False
    return run.windows == 1 or run.window == Window(min(windows).start, max(windows).end)


def kept_states(
    spec: DagSpec, had: DagSpec, run: Run, states: TaskStates, rerun: Collection[str]
) -> dict[str, TaskState]:
    """Return the tasks that a run keeps when it takes over some windows of this one, which `had` that graph."""
    by_task: dict[str, set[TaskState]] = defaultdict(set)
    for (task_id, _), state in states.items():
        by_task[task_id].add(state)
    kept = {}
    is_bare = run.state == RunState.SUCCESS and not states  # it was marked, or cleaned
    for task_id in spec.tasks.keys() - rerun:
        if by_task[task_id] == {TaskState.SKIPPED}:
            kept[task_id] = TaskState.SKIPPED
        elif (is_bare and task_id in had.tasks) or by_task[task_id] - {TaskState.SKIPPED} == {TaskState.SUCCESS}:
            kept[task_id] = TaskState.SUCCESS
    return kept

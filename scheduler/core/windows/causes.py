"""Why a window is stale. A cause is stored where it arises, with the tasks that must run again to end it.

Only running those tasks ends it, so it outlives `db clean`, splits, marks and renames. A window that reads a stale one
is stale too, with no cause of its own: `staleness.py` works that out.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from scheduler.common.instants import Window
from scheduler.common.messages import some
from scheduler.core.model.records import UNMAPPED, StaleCause, TaskInstance
from scheduler.core.model.spans import Spans
from scheduler.core.model.spec import DagSpec, Edge, Waiter
from scheduler.core.model.states import ENDED_TASK, FAILED_TASK, MID_TRY, CauseKind, TaskState

_MOST_NAMED = 3
_HAS_OUTPUT = TaskState.SUCCESS, TaskState.SKIPPED, TaskState.RUNNING, *MID_TRY
_TO_RUN = TaskState.WAITING, TaskState.RESTARTING, TaskState.UP_FOR_RETRY


def to_run(rows: Iterable[TaskInstance]) -> set[TaskInstance]:
    """Return the task instances that will begin from nothing."""
    return {row for row in rows if row.state in _TO_RUN}


def reading_tasks(edge: Edge, reader: DagSpec, changed: Collection[str]) -> Collection[str] | None:
    """Return the tasks that read through an edge, or none if all do. `changed` has the upstream tasks that changed."""
    if edge.reads_past:
        return reader.building_on(changed)
    return [edge.task_id] if edge.waiter == Waiter.TASK and edge.task_id in reader.tasks else None


def input_changed(
    edge: Edge, reader: DagSpec, part: Window, changed: Window, reading: Collection[str] | None
) -> StaleCause:
    kind = CauseKind.PAST if edge.reads_past else CauseKind.UPSTREAM
    owing = None if reading is None else sorted(reader.with_downstream(reading))
    return StaleCause(reader.dag_id, *part, kind, edge.upstream, owing, *changed)


def input_unseen(spec: DagSpec, part: Window, sensor: str) -> StaleCause:
    return StaleCause(spec.dag_id, *part, CauseKind.UNSEEN, sensor, sorted(spec.with_downstream([sensor])))


def older_tasks(
    spec: DagSpec, part: Window, rows: Collection[TaskInstance], changed: Collection[TaskInstance]
) -> Iterator[StaleCause]:
    """Yield a cause if some tasks keep what they made, while tasks before them change."""
    kept = [row for row in rows if row.state in _HAS_OUTPUT and row.task_id in spec.data_tasks and row not in changed]
    by_group: dict[str | None, list[TaskInstance]] = defaultdict(list)
    for row in changed:
        if kept and row.task_id in spec.data_tasks and row.task_id not in spec.teardowns_of:  # setups run with any work
            by_group[spec.tasks[row.task_id].mapped].append(row)
    for group, sources in by_group.items():
        after = spec.with_downstream(child for row in sources for child in spec.downstream[row.task_id])
        older = [row for row in kept if row.task_id in after]
        indexes = {row.map_index for row in sources}
        if group and UNMAPPED not in indexes:  # In a mapped group, a copy reads only the copies with its own index.
            older = [row for row in older if spec.tasks[row.task_id].mapped != group or row.map_index in indexes]
        if all(names := {row.map_key for row in sources}):  # Nor do other copies, if it has one of the same name.
            alike = {row.task_id for row in changed if row.map_key in names}
            alike = {name for name in alike if set(spec.tasks[name].pulls).isdisjoint(row.task_id for row in sources)}
            older = [row for row in older if row.task_id not in alike or row.map_key in names]
        if owing := sorted({row.task_id for row in older}):
            inputs = sorted(spec.with_upstream(owing) & {row.task_id for row in sources})
            yield StaleCause(spec.dag_id, *part, CauseKind.TASK, some(inputs, _MOST_NAMED), owing)


def without_inputs(
    spec: DagSpec, part: Window, rows: Iterable[TaskInstance], changed: Iterable[TaskInstance]
) -> Iterator[StaleCause]:
    """Yield a cause if tasks run while one before them is left out. A later window or a sensor may read them."""
    left_out = {row.task_id for row in rows if row.state == TaskState.EXCLUDED} & spec.data_tasks
    after = spec.with_downstream(left_out) & spec.data_tasks if left_out else set()
    if owing := sorted(after.intersection(row.task_id for row in changed)):
        inputs = sorted(spec.with_upstream(owing) & left_out)
        yield StaleCause(spec.dag_id, *part, CauseKind.TASK, some(inputs, _MOST_NAMED), owing)


def failed_tasks(spec: DagSpec, part: Window, rows: Iterable[TaskInstance]) -> Iterator[StaleCause]:
    """Yield a cause for a run that counts as a success, though tasks of it failed."""
    if failed := [row for row in rows if row.state in FAILED_TASK and row.task_id not in spec.teardowns]:
        first = min(failed, key=lambda row: (row.state != TaskState.FAILED, spec.position.get(row.task_id, 0)))
        yield StaleCause(spec.dag_id, *part, CauseKind.FAILED_TASK, first.task_id, [first.task_id])


def made_by_both(
    old: Iterable[StaleCause], periods: Spans, rows: Iterable[TaskInstance], redone: set[str]
) -> Iterator[StaleCause]:
    """Yield a cause for the changed tasks that go on under today's version, while some of their work stays."""
    going_on = {row.task_id for row in rows if row.state not in ENDED_TASK} - redone
    for cause in old:
        if cause.kind == CauseKind.CODE and (both := sorted(going_on.intersection(cause.tasks or ()))):
            yield from (StaleCause(cause.dag_id, *part, CauseKind.MIXED, "", both) for part in periods)


def outside(cause: StaleCause, periods: Spans) -> Iterator[StaleCause]:
    return (replace(cause, start=start, end=end) for start, end in Spans.of(cause.start, cause.end) - periods)


def after_rerun(cause: StaleCause, spec: DagSpec, periods: Spans, redone: set[str]) -> Iterator[StaleCause]:
    """Yield what is left of a cause, once these tasks run again for these windows."""
    yield from outside(cause, periods)
    owing = spec.tasks.keys() & (spec.tasks if cause.tasks is None else cause.tasks)
    left = owing - redone
    # A failure is looked for anew when the run ends, and what was accepted is being changed.
    is_over = cause.kind in (CauseKind.FAILED_TASK, CauseKind.ACCEPTED)
    if not is_over and left and (left == owing or left & spec.data_tasks):
        for start, end in Spans.of(cause.start, cause.end) & periods:
            yield replace(cause, start=start, end=end, tasks=sorted(left))


def joined(causes: Iterable[StaleCause]) -> list[StaleCause]:
    """Make one of neighbours that say the same, so that a restatement of many runs stays one row."""
    found: list[StaleCause] = []
    for cause in sorted(causes, key=lambda one: (one.kind, one.source, one.tasks or [], one.start, one.changed or ())):
        if found and _continues(found[-1], cause):
            last = found.pop()
            start, end = last.changed.joined(cause.changed) if last.changed and cause.changed else (None, None)
            cause = replace(last, end=max(last.end, cause.end), changed_start=start, changed_end=end)
        found.append(cause)
    return found


def _continues(last: StaleCause, cause: StaleCause) -> bool:
    if (last.kind, last.source, last.tasks) != (cause.kind, cause.source, cause.tasks) or last.end < cause.start:
        return False
    if last.changed and cause.changed:
        return last.changed.start <= cause.changed.end and cause.changed.start <= last.changed.end
    return last.changed == cause.changed

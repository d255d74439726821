"""What a run does to staleness: it ends its own causes as it starts, and gives its readers theirs."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import datetime
from functools import partial

from scheduler.common.instants import TICK, Window
from scheduler.core.model.records import Run, StaleCause, TaskInstance, TaskKey
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.spec import DagSpec, Edge, Waiter
from scheduler.core.model.states import OPEN_RUN, OUTDATED, CauseKind, RunState, TaskState
from scheduler.core.windows import causes, reads
from scheduler.core.windows import store as windows
from scheduler.core.windows.lineage import Lineage
from scheduler.core.windows.staleness import Staleness
from scheduler.core.windows.state import SUCCEEDED, WindowState

Rows = Collection[TaskInstance]  # of one run


def note_start(lineage: Lineage, run: Run, spec: DagSpec, rows: Rows, *, gated: bool) -> list[StaleCause]:
    """A run's waiting tasks are about to make their data anew. Return the causes that its readers get.

    `gated` says that its inputs were just found ready. A task that is cleared in a running run has no such proof.
    """
    changed = causes.to_run(rows)
    redone = {row.task_id for row in changed} - {row.task_id for row in set(rows).difference(changed)}
    periods = lineage.graph.grid(run.dag_id).periods_of(run)
    unproven = {edge.upstream for edge in lineage.graph.into(run.dag_id) if not gated and edge.waiter != Waiter.TASK}
    is_todays = run.code_version == lineage.dags[run.dag_id].code_version
    old = lineage.causes(run.dag_id, periods, set(CauseKind) - (set() if is_todays else OUTDATED))
    old = [cause for cause in old if cause.kind != CauseKind.UPSTREAM or cause.source not in unproven]
    left = [rest for cause in old for rest in causes.after_rerun(cause, spec, periods, redone)]
    _store(lineage, [*left, *causes.made_by_both(old, periods, rows, redone)], old)
    for find in (causes.older_tasks, causes.without_inputs):
        _add(lineage, [cause for part in periods for cause in find(spec, part, rows, changed)])
    _add(lineage, _unseen_inputs(lineage, spec, periods, rows, changed))
    return _tell_readers(lineage, run, {row.task_id for row in changed}, partial(_have_read, lineage))


def _unseen_inputs(lineage: Lineage, spec: DagSpec, periods: Spans, rows: Rows, changed: Rows) -> Iterator[StaleCause]:
    """Yield a cause where tasks run again behind a sensor that doesn't, so that nothing can tell what they read."""
    kept = {row.task_id for row in rows if row.state == TaskState.SUCCESS}
    if passed := kept and kept & spec.with_upstream(row.task_id for row in changed):
        for sensor, spans in lineage.unknown_reads(spec, periods).items():
            yield from (causes.input_unseen(spec, part, sensor) for part in spans if sensor in passed)


def note_end(lineage: Lineage, run: Run, spec: DagSpec, rows: Rows) -> list[StaleCause]:
    """Return the causes of the readers that nothing kept from starting while the run wrote."""
    if run.state != RunState.FAILED and any(causes.failed_tasks(spec, run.window, rows)):
        periods = lineage.graph.grid(run.dag_id).periods_of(run)
        _add(lineage, [cause for part in periods for cause in causes.failed_tasks(spec, part, rows)])
    _note_rewrite(lineage, run, spec, rows)
    return _tell_readers(lineage, run, spec.tasks, partial(_did_not_wait, lineage, run))


def note_changed_file(lineage: Lineage, run: Run, task_id: str, name: str) -> None:
    """A task has met a file that wasn't as its version has it, so no rollback can make up for that."""
    periods = lineage.graph.grid(run.dag_id).periods_of(run)
    _store(lineage, [StaleCause(run.dag_id, *part, CauseKind.MIXED, name, [task_id]) for part in periods])


def note_accepted(lineage: Lineage, dag_id: str, spans: Spans) -> None:
    remove(lineage, dag_id, spans, set(CauseKind))
    inherited = spans & Staleness(lineage, dag_id).of(dag_id)
    _store(lineage, [StaleCause(dag_id, *part, CauseKind.ACCEPTED, "", None) for part in inherited])


def note_marked_tasks(lineage: Lineage, run: Run, spec: DagSpec, rows: Rows, keys: Collection[TaskKey]) -> None:
    """A person has changed what some tasks count as. No task has read anything, so that ends only a failure."""
    periods = lineage.graph.grid(run.dag_id).periods_of(run)
    remove(lineage, run.dag_id, periods, [CauseKind.FAILED_TASK])
    marked = {row for row in rows if row.key in keys}
    unseen = {row.task_id for row in marked if row.state != TaskState.FAILED and _is_blind(lineage, run, row)}
    for part in periods:
        _add(lineage, (causes.input_unseen(spec, part, task_id) for task_id in unseen))
        _add(lineage, causes.older_tasks(spec, part, rows, marked))
        if run.state in (RunState.SUCCESS, RunState.PARTIAL):
            _add(lineage, causes.failed_tasks(spec, part, rows))
    _note_rewrite(lineage, run, spec, rows)
    _tell_readers(lineage, run, {task_id for task_id, _ in keys}, partial(_have_read, lineage))


def _is_blind(lineage: Lineage, run: Run, row: TaskInstance) -> bool:
    """Say whether it is a sensor whose input isn't done, or can't be told. One with a template may have no edge yet."""
    edge = next((edge for edge in lineage.graph.into(run.dag_id) if edge.task_id == row.task_id), None)
    if not edge or edge.waiter != Waiter.TASK:
        todays = lineage.graph.specs[run.dag_id].tasks.get(row.task_id)
        return bool(todays and todays.senses_runs)
    needed = NOTHING if edge.is_computed else lineage.needs(edge, lineage.graph.reader_of(run))
    return not needed or bool(needed - lineage.states(edge.upstream, needed).of(*SUCCEEDED))


def _note_rewrite(lineage: Lineage, run: Run, spec: DagSpec, rows: Rows) -> None:
    """A run on no point fills no window, but it writes over one. If it fails, that may be half written."""
    if run.on_point or run.state in OPEN_RUN:
        return
    written = lineage.graph.grid(run.dag_id).covering(lineage.graph.reader_of(run).time)
    remove(lineage, run.dag_id, written, [CauseKind.REWRITE])
    if run.state == RunState.FAILED or any(causes.failed_tasks(spec, run.window, rows)):
        spoiled = lineage.filled(run.dag_id, written)
        _add(lineage, [StaleCause(run.dag_id, *part, CauseKind.REWRITE, run.run_id, None) for part in spoiled])


def note_marked_windows(lineage: Lineage, run: Run, *, replaces: bool) -> None:
    """The windows were loaded some other way. Unless that `replaces` runs, marked readers are taken to fit them."""

    def have_read(edge: Edge, spans: Spans, reading: Collection[str] | None) -> Spans:
        spans = _have_read(lineage, edge, spans, reading)
        grid = lineage.graph.grid(edge.downstream)
        return spans if replaces else spans - lineage.states(edge.downstream, grid.snap(spans)).of(WindowState.MARKED)

    remove(lineage, run.dag_id, lineage.graph.grid(run.dag_id).periods_of(run), set(CauseKind))
    _tell_readers(lineage, run, lineage.graph.specs[run.dag_id].tasks, have_read)


def _tell_readers(
    lineage: Lineage, run: Run, task_ids: Collection[str], among: Callable[[Edge, Spans, Collection[str] | None], Spans]
) -> list[StaleCause]:
    """Give a cause to readers of what these tasks of the run make. `among` chooses from all that read its windows."""
    graph = lineage.graph
    if not (task_ids and (edges := list(filter(graph.joins, graph.out_of(run.dag_id))))):
        return []
    grid = graph.grid(run.dag_id)
    own = grid.periods_of(run)
    if not (written := grid.snap(own) or grid.covering(graph.reader_of(run).time)):
        return []
    found: list[StaleCause] = []
    for edge in edges:
        reader = graph.specs[edge.downstream]
        reading = causes.reading_tasks(edge, reader, task_ids)
        if reading is not None and not reading:
            continue
        if edge.reads_past:  # The later ones build on the next, and so are stale with it.
            following = windows.next_date(lineage.tx, run.dag_id, (own or written).end)
            spans = Spans([grid.period(following)]) if following else NOTHING
        else:
            spans = lineage.readers(edge, written) - (own if edge.downstream == run.dag_id else NOTHING)
        changed = Window(written.start, written.end)
        if spans:
            parts = among(edge, spans, reading)
            found += (causes.input_changed(edge, reader, part, changed, reading) for part in parts)
    _add(lineage, found)
    return found


def _have_read(lineage: Lineage, edge: Edge, spans: Spans, reading: Collection[str] | None) -> Spans:
    if (spans := lineage.filled(edge.downstream, spans)) and reading:
        waiting = reads.yet_to_read(lineage.tx, edge, reading, spans)
        spans -= Spans.union(map(lineage.graph.grid(edge.downstream).periods_of, waiting))
    return spans


def _did_not_wait(lineage: Lineage, run: Run, edge: Edge, spans: Spans, reading: Collection[str] | None) -> Spans:
    """No one waits for a marker's DAG, or for a run that is on no point."""
    if edge.waiter == Waiter.NOBODY or (not run.on_point and lineage.graph.has_windows(run.dag_id)):
        return _have_read(lineage, edge, spans, reading)
    if edge.waiter == Waiter.RUN or edge.reads_past:
        return NOTHING
    early = reads.went_ahead(lineage.tx, edge, spans)
    return spans & Spans.union(map(lineage.graph.grid(edge.downstream).periods_of, early))


def note_overtaken(lineage: Lineage, edge: Edge, date: datetime, upstream_date: datetime) -> None:
    """A sensor has passed on a run that was opened again before it could say so."""
    graph = lineage.graph
    reader, changed = graph.specs[edge.downstream], graph.grid(edge.upstream).period(upstream_date)
    reading = causes.reading_tasks(edge, reader, ())
    periods = graph.grid(edge.downstream).at([date])
    _add(lineage, [causes.input_changed(edge, reader, part, changed, reading) for part in periods])


def _add(lineage: Lineage, new: Iterable[StaleCause]) -> None:
    """Store causes that are news. What was accepted as it read those windows was accepted without knowing of them."""
    _store(lineage, new := list(new))
    if new and (accepting := lineage.dags_with([CauseKind.ACCEPTED])):
        above = set(lineage.graph.above(*accepting))
        stale = {name: lineage.periods_of(name, causes) for name, causes in _by_dag(new).items() if name in above}
        readers = lineage.follow(stale, lambda edge, spans: spans if edge.downstream in above else NOTHING)
        for name, spans in readers.items():
            remove(lineage, name, spans, [CauseKind.ACCEPTED])


def _by_dag(found: Iterable[StaleCause]) -> dict[str, list[StaleCause]]:
    by_dag = defaultdict(list)
    for cause in found:
        by_dag[cause.dag_id].append(cause)
    return by_dag


def _store(lineage: Lineage, new: Iterable[StaleCause], replaced: Collection[StaleCause] = ()) -> None:
    windows.replace_causes(lineage.tx, replaced, ())
    for dag_id, more in _by_dag(new).items():
        near, kinds = Spans((cause.start - TICK, cause.end + TICK) for cause in more), {cause.kind for cause in more}
        old = lineage.causes(dag_id, near, kinds)
        windows.replace_causes(lineage.tx, old, causes.joined([*old, *more]))
        lineage.kinds_of_causes.update((dag_id, kind) for kind in kinds)


def remove(lineage: Lineage, dag_id: str, periods: Spans, kinds: Collection[CauseKind]) -> None:
    old = lineage.causes(dag_id, periods, kinds)
    _store(lineage, [rest for cause in old for rest in causes.outside(cause, periods)], old)

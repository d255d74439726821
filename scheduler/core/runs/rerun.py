"""The one way to open a window again. A backfill, a clear, a mark and the schedule all come here."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

from scheduler.common.instants import Window
from scheduler.core.model.records import Run, TaskInstance, TaskKey, Terms, new_run
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import RunState, Stop
from scheduler.core.runs import clearing
from scheduler.core.runs import store as runs
from scheduler.core.runs import task_store as tasks
from scheduler.core.runs.ranges import fits, kept_states
from scheduler.core.windows import changes
from scheduler.core.windows import store as windows
from scheduler.core.windows.lineage import Lineage
from scheduler.store import dags


def rerun(
    lineage: Lineage,
    dag_id: str,
    earlier: Run | None,
    keys: Collection[TaskKey],
    terms: Terms,
    now: datetime,
    its_windows: Sequence[Window] = (),
    *,
    keep: str | None = None,
) -> Run:
    """Have tasks run again, with all that must go with them but the one to `keep`. Return the run that will.

    That is the `earlier` run itself, unless it is asked for other windows than its own: a part of its range, or windows
    of several runs, for which none is given. A new run then takes those over.
    """
    tx, dag, spec = lineage.tx, lineage.dags[dag_id], lineage.graph.specs[dag_id]
    if earlier and earlier.state == RunState.RUNNING:
        _restart_tasks(lineage, earlier, keys, terms, now, keep)
        return earlier
    if earlier and (not its_windows or fits(earlier, its_windows)):
        _clear(lineage, earlier, spec, keys, keep)
        runs.requeue(tx, earlier, terms, its_windows)
        if its_windows:
            windows.take_over(tx, dag, earlier, its_windows)
        return earlier
    kept = {}
    if earlier:
        states = tasks.states(tx, [earlier.id]).get(earlier.id, {})
        had = dags.spec(tx, earlier.spec_id) if earlier.spec_id else spec
        kept = kept_states(spec, had, earlier, states, spec.with_setups(clearing.task_ids_of(keys) & spec.tasks.keys()))
        if terms.selected is not None:
            terms = terms._replace(selected=sorted(clearing.task_ids_of(keys).union(terms.selected)))
    run = new_run(dag_id, terms.run_type, *its_windows).on(terms)
    runs.take_over(tx, dag, run, its_windows, kept)
    return run


def _restart_tasks(
    lineage: Lineage, run: Run, keys: Collection[TaskKey], terms: Terms, now: datetime, keep: str | None
) -> None:
    """If the run was being stopped it goes on, and what was being stopped starts again."""
    tx, dag, spec = lineage.tx, lineage.dags[run.dag_id], lineage.graph.specs[run.dag_id]
    if not keep and _can_take(spec, run, tasks.of_run(tx, run.id)):
        runs.take_todays_code(tx, run, dag)
    spec = dags.spec(tx, run.spec_id or "")
    if run.stopping:
        stopped = (attempt for attempt in tasks.attempts(tx, run.id) if attempt.stop == Stop.RUN_STOPPED)
        keys = {*keys, *((attempt.task_id, attempt.map_index) for attempt in stopped if not attempt.end_date)}
    _clear(lineage, run, spec, keys, keep)
    runs.go_on(tx, run, terms.selected, now)
    changes.note_start(lineage, run, spec, tasks.lay_out(tx, spec, run), gated=False)


def _can_take(spec: DagSpec, run: Run, rows: Iterable[TaskInstance]) -> bool:
    """A clear gives a running run today's code, unless that has no place for work that is under way."""
    is_in_place = all(row.task_id in spec.tasks for row in rows if row.is_busy)
    return is_in_place and (run.windows == 1 or spec.max_windows_per_run > 1)


def _clear(lineage: Lineage, run: Run, spec: DagSpec, keys: Collection[TaskKey], keep: str | None) -> None:
    rows = tasks.restored(lineage.tx, run)
    wider = clearing.widen(spec, {row.key: row.state for row in rows}, set(keys), clearing.remade_lists(spec, rows))
    # A teardown that is under way gets to its end, unless it alone is cleared.
    spared = set() if clearing.task_ids_of(keys) <= spec.teardowns else spec.teardowns
    tasks.clear(lineage.tx, run, rows, {key for key in wider if key[0] != keep}, spared)

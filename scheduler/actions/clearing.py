"""Making tasks run again."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection

from scheduler.actions.dates import check_order, note_bare_date, one_date
from scheduler.actions.tasks import check_task
from scheduler.actions.views import TaskView, tasks_of_run
from scheduler.actions.workspace import Workspace, select_tasks
from scheduler.model.instants import ALL_TIME, TypedDate, Window
from scheduler.model.messages import Field, SteerBackfill, some
from scheduler.model.records import Run, RunWindow, TaskKey, new_run
from scheduler.model.states import BUSY_TASK, FAILED_TASK, OPEN_RUN, BackfillState, RunState, RunType, TaskState
from scheduler.rules import clearing
from scheduler.rules.ranges import fits, kept_states, ranges
from scheduler.store import backfills, dags, reads, runs, snapshots, staleness, tasks, windows


@dataclass(frozen=True, kw_only=True)
class Clearing:
    dag_id: str
    first: TypedDate | None = None
    last: TypedDate | None = None
    task_regex: str | None = None
    tasks: Collection[TaskKey] = ()  # by name, in place of a regex. With a map index, only that copy.
    upstream: bool = False
    downstream: bool = False
    only_failed: bool = False
    only_running: bool = False
    run_id: str | None = None  # only this run
    note: str | None = None

    @property
    def states(self) -> set[TaskState]:
        """Return the states that a task must be in to be cleared. With none, any will do."""
        return {*(FAILED_TASK if self.only_failed else ()), *(BUSY_TASK if self.only_running else ())}


class RunToClear(NamedTuple):
    run: Run
    keys: set[TaskKey]
    instances: int  # how many task instances the keys stand for
    split: Sequence[Window] = ()  # only these of its windows run again, in a run of their own


def plan_clear(ws: Workspace, request: Clearing) -> list[RunToClear]:
    """Return the runs that the request concerns, oldest first, each with the tasks that it clears."""
    check_order(request.first, request.last)
    _, spec = ws.dag_to_run(request.dag_id, settled=True)
    for task_id, _ in request.tasks:
        check_task(spec, task_id)
    regex = "|".join(f"^{re.escape(task_id)}$" for task_id, _ in request.tasks) or request.task_regex
    chosen = select_tasks(spec, regex, upstream=request.upstream, downstream=request.downstream)
    first, last = (typed.at if typed else None for typed in (request.first, request.last))
    if request.first and request.first == request.last:
        first = last = one_date(spec, request.first)  # the same date twice names one run
    if request.last and last == request.last.at:
        note_bare_date(ws, spec, request.last, Field.END_DATE)
    with ws.db.read() as tx:
        by_run: dict[int, list[RunWindow]] = defaultdict(list)
        for found in windows.between(tx, request.dag_id, Window(first or ALL_TIME.start, last or ALL_TIME.end)):
            if request.run_id in (None, found.run.run_id):
                by_run[found.run.id].append(found)
        states = tasks.states(tx, list(by_run))
        specs = dags.specs(tx, {own[0].run.spec_id or "" for own in by_run.values()})
        size = snapshots.windows_per_run(tx, spec)
        cleared_whole = set() if request.states or request.tasks else set(chosen)
        keeps_a_list = any(not cleared_whole.issuperset(task.maps_over) for task in spec.tasks.values())
        remade = {number: clearing.remade_lists(spec, tasks.of_run(tx, number)) for number in by_run if keeps_a_list}
    planned = []
    for own in by_run.values():
        run, its_windows = own[0].run, [found.window for found in own]
        had, earlier = states.get(run.id, {}), specs.get(run.spec_id or "", spec)
        if request.states:
            keys = clearing.in_states(had, chosen, request.states)
        else:
            keys = clearing.whole_tasks(chosen if had or run.end_date else ())
        if not (keys := clearing.only_copies(spec, had, keys, request.tasks)):
            continue
        # A running run keeps its graph, and one that has ended takes today's.
        graph = earlier if run.state == RunState.RUNNING else spec
        keys = clearing.widen(graph, had, keys, remade.get(run.id, ()))
        if run.state in OPEN_RUN or (fits(run, its_windows) and run.windows <= size):
            planned.append(RunToClear(run, keys, clearing.count(had, keys)))
            if len(own) < run.windows:
                ws.note(f"Run {run.run_id} is in flight, so it is cleared for all of its {run.windows} windows.")
        else:  # what its tasks did was for other windows too, so none of the chosen ones counts as done
            for split in ranges(its_windows, lambda window: window, size):
                planned.append(RunToClear(run, clearing.whole_tasks(chosen), len(chosen), split))
    return planned


def instances(ws: Workspace, planned: Iterable[RunToClear]) -> list[TaskView]:
    """Return the stored task instances that a plan clears, as they are now."""
    return [
        view
        for each in {each.run.id: each for each in planned}.values()
        for view in tasks_of_run(ws, each.run)
        if clearing.is_chosen(view.task.key, each.keys)
    ]


def clear(ws: Workspace, request: Clearing, planned: Collection[RunToClear]) -> None:
    dag_id = request.dag_id
    paused: set[int] = set()
    cleared: list[RunToClear] = []
    with ws.change(dag_id) as tx:
        open_ = {b.id: b for b in backfills.search(tx, dag_id, only_open=True)}
        for each in planned:
            seen, keys, _, split = each
            dates = Window(split[0].start, split[-1].start) if split else seen.dates
            own = [found for found in windows.between(tx, dag_id, dates) if found.run.id == seen.id]
            if len(own) < (len(split) or seen.windows):
                continue  # another run has taken some of the windows over meanwhile
            run = own[0].run
            if (request.states or split) and run.clear_number != seen.clear_number:
                continue  # someone else has cleared it meanwhile, so these tasks are no longer in those states
            paced_by = run.paced_by if run.paced_by in open_ else None
            if split:
                _split_off(tx, run, clearing.task_ids_of(keys), split, paced_by)
            else:
                _clear_run(tx, run, keys, paced_by)
            if paced_by and open_[paced_by].state == BackfillState.PAUSED:
                paused.add(paced_by)
            cleared.append(each)
        if cleared:
            ws.record(tx, "tasks clear", dag_id, _target(cleared), request.note)
    for backfill_id in paused:
        ws.note(
            f"Backfill {backfill_id} is paused, so its runs wait until you ", SteerBackfill("unpause", backfill_id), "."
        )
    ws.mention_scheduler()


def _target(cleared: Sequence[RunToClear]) -> str:
    task_ids = sorted({task_id for each in cleared for task_id, _ in each.keys})
    names = [
        f"{each.run.run_id} at {each.split[0].start.isoformat()}" if each.split else each.run.run_id for each in cleared
    ]
    where = names[0] if len(names) == 1 else f"{len(names):,} runs, {names[0]} to {names[-1]}"
    return f"{some(task_ids, 20)} in {where}"


def _split_off(tx: Connection, earlier: Run, task_ids: set[str], split: Sequence[Window], paced_by: int | None) -> None:
    dag = dags.get(tx, earlier.dag_id)
    spec = dags.spec(tx, dag.spec_id)
    run = new_run(dag.dag_id, RunType.BACKFILL if earlier.run_type == RunType.MARKED else earlier.run_type, *split)
    run.conf = earlier.conf
    run.selected = sorted(task_ids) if len(task_ids) < len(spec.tasks) else None
    run.backfill_id = earlier.backfill_id if paced_by else None
    run.paced_by = paced_by
    states = tasks.states(tx, [earlier.id]).get(earlier.id, {})
    runs.take_over(tx, dag, run, split, kept_states(spec, earlier, states, task_ids))
    if paced_by:
        backfills.hand_points_to(tx, run)


def _clear_run(tx: Connection, run: Run, keys: set[TaskKey], paced_by: int | None) -> None:
    tasks.clear(tx, run, keys)
    selected = None if run.selected is None else sorted(clearing.task_ids_of(keys).union(run.selected))
    if run.state == RunState.RUNNING:
        runs.change(tx, run, selected=selected, clear_number=run.clear_number + 1)
        if reads.fresh_readers(tx, run, run.dates):  # a sensor has read a task. For other runs, their start does this.
            all_dags, lineage = snapshots.lineage(tx)
            staleness.mark_readers(tx, lineage, all_dags.__getitem__, run)
    else:
        runs.requeue(tx, run, selected=selected, paced_by=paced_by, owed=False)

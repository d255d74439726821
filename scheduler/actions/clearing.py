"""Making tasks run again."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection

from scheduler.actions.dates import check_order, note_bare_dates, one_date
from scheduler.actions.tasks import check_task
from scheduler.actions.views import TaskView, tasks_of_run
from scheduler.actions.workspace import Workspace, check_map_key, select_tasks
from scheduler.common.instants import ALL_TIME, DateRange, TypedDate, Window
from scheduler.common.messages import Field, SteerBackfill, counted, some
from scheduler.core.backfills import store as backfills
from scheduler.core.model.records import Plan, Run, RunWindow, TaskKey, TaskStates, Terms
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import BUSY_TASK, FAILED_TASK, OPEN_RUN, BackfillState, RunState, RunType, TaskState
from scheduler.core.runs import clearing
from scheduler.core.runs import task_store as tasks
from scheduler.core.runs.ranges import fits, ranges
from scheduler.core.runs.rerun import rerun
from scheduler.core.windows import store as windows
from scheduler.core.windows.lineage import Lineage
from scheduler.store import dags


@dataclass(frozen=True, kw_only=True)
class Clearing:
    dag_id: str
    first: TypedDate | None = None
    last: TypedDate | None = None
    task_regex: str | None = None
    tasks: Collection[TaskKey] = ()  # by name, in place of a regex. With a map index, only that copy.
    map_key: str | None = None  # only the copies of this name, and what is downstream of them
    upstream: bool = False
    downstream: bool = False
    only_failed: bool = False
    only_running: bool = False
    and_after: bool = False  # the tasks downstream of those that are in these states, whatever their own
    run_id: str | None = None  # only this run
    note: str | None = None

    @property
    def states(self) -> set[TaskState]:
        """Return the states that a task must be in to be cleared. With none, any will do."""
        return {
            *(FAILED_TASK if self.only_failed else ()),
            *([*BUSY_TASK, TaskState.DEFERRED] if self.only_running else ()),
        }


class RunToClear(NamedTuple):
    run: Run
    keys: set[TaskKey]
    instances: int  # how many task instances the keys stand for
    split: Sequence[Window] = ()  # only these of its windows run again, in a run of their own


def plan_clear(ws: Workspace, request: Clearing) -> list[RunToClear]:
    """Return the runs that the request concerns, oldest first, each with the tasks that it clears."""
    check_order(request.first, request.last)
    _, spec = ws.dag_to_run(request.dag_id)
    chosen, map_key = _chosen_tasks(spec, request), check_map_key(spec, request.map_key)
    with ws.db.read() as tx:
        by_run: dict[int, list[RunWindow]] = defaultdict(list)
        for found in windows.between(tx, request.dag_id, _dates(ws, spec, request)):
            if request.run_id in (None, found.run.run_id):
                by_run[found.run.id].append(found)
        states = tasks.states(tx, list(by_run))
        size = Lineage.load(tx).graph.windows_per_run(spec) if spec.max_windows_per_run > 1 else 1
        named = tasks.copies_named(tx, list(by_run), map_key) if map_key else None
        if named is not None and (lacking := len(by_run) - len(named)):
            ws.note(f"{counted(lacking, 'run is', 'runs are')} left alone, with no copy named {map_key!r}.")
        planned = []
        for number, own in by_run.items():
            run, had = own[0].run, states.get(number, {})
            if not (
                keys := _keys(tx, spec, request, chosen, run, had, None if named is None else named.get(number, set()))
            ):
                continue
            its_windows = [found.window for found in own]
            if run.state in OPEN_RUN or (fits(run, its_windows) and run.windows <= size):
                planned.append(RunToClear(run, keys, clearing.count(had, keys)))
                if len(own) < run.windows:
                    ws.note(f"Run {run.run_id} is in flight, so it is cleared for all of its {run.windows} windows.")
            else:  # what its tasks did was for other windows too, so none of the chosen ones counts as done
                whole = clearing.task_ids_of(keys) if map_key else chosen
                splits = ranges(its_windows, lambda window: window, size)
                planned += (RunToClear(run, clearing.whole_tasks(whole), len(whole), split) for split in splits)
    return planned


def _chosen_tasks(spec: DagSpec, request: Clearing) -> set[str]:
    for task_id, _ in request.tasks:
        check_task(spec, task_id)
    regex = "|".join(f"^{re.escape(task_id)}$" for task_id, _ in request.tasks) or request.task_regex
    return select_tasks(spec, regex, upstream=request.upstream, downstream=request.downstream)


def _dates(ws: Workspace, spec: DagSpec, request: Clearing) -> DateRange:
    first, last = request.first, request.last
    if first and first == last and (date := one_date(spec, first)) != first.at:  # the same date twice names one run
        return DateRange(date, date)
    note_bare_dates(ws, spec, first, last, Field.END_DATE)
    return DateRange(first.at if first else ALL_TIME.start, last.at if last else ALL_TIME.end)


def _keys(
    tx: Connection,
    spec: DagSpec,
    request: Clearing,
    names: set[str],
    run: Run,
    had: TaskStates,
    named: set[TaskKey] | None,
) -> set[TaskKey]:
    if named is not None:
        keys = clearing.from_copies(
            spec, {key for key in named if not request.states or had[key] in request.states}, names
        )
    elif request.states:
        keys = clearing.in_states(had, names, request.states)
    else:
        keys = clearing.whole_tasks(names if had or run.end_date else ())
    if request.only_failed and any(name not in spec.tasks and had[name, at] in FAILED_TASK for name, at in had):
        keys |= clearing.whole_tasks(names - clearing.task_ids_of(had))  # A task that failed may have a new name.
    if request.and_after:
        keys |= clearing.whole_tasks(spec.with_downstream(failed := clearing.task_ids_of(keys)) - failed)
    keys = clearing.only_copies(spec, had, keys, request.tasks)
    graph = dags.spec(tx, run.spec_id) if run.spec_id and run.state == RunState.RUNNING else spec
    lists = clearing.whole_tasks(name for task in graph.tasks.values() for name in task.maps_over)
    remade = clearing.remade_lists(graph, tasks.of_run(tx, run.id)) if keys and lists - keys else ()
    return keys and clearing.widen(graph, had, keys, remade)


def instances(ws: Workspace, planned: Iterable[RunToClear]) -> list[TaskView]:
    """Return the stored task instances that a plan clears, as they are now."""
    by_run = {each.run.id: each for each in planned}.values()
    found = ((view, each.keys) for each in by_run for view in tasks_of_run(ws, each.run))
    return [view for view, keys in found if clearing.is_chosen(view.task.key, keys)]


def clear(ws: Workspace, request: Clearing, planned: Collection[RunToClear]) -> None:
    dag_id = request.dag_id
    paused: set[int] = set()
    cleared: list[RunToClear] = []
    with ws.change(dag_id) as tx:
        lineage = Lineage.load(tx)
        plans = {plan.backfill_id: plan for plan in backfills.open_plans(tx, dag_id)}
        for each in planned:
            if not (run := _as_planned(tx, request, each)):
                continue
            plan = plans.get(run.backfill_id or 0)
            again = rerun(lineage, dag_id, run, each.keys, _terms(lineage, run, each, plan), ws.now(), each.split)
            if plan and again is not run:
                backfills.hand_over(tx, plan, run, again)
            if plan and plan.state == BackfillState.PAUSED and again.state == RunState.QUEUED:
                paused.add(plan.backfill_id)
            cleared.append(each)
        if cleared:
            ws.record(tx, "tasks clear", dag_id, _target(cleared), request.note)
    for number in paused:
        ws.note(f"Backfill {number} is paused, so its runs wait until you ", SteerBackfill("unpause", number), ".")
    ws.mention_scheduler()


def _as_planned(tx: Connection, request: Clearing, planned: RunToClear) -> Run | None:
    """Return the run as it is now, unless someone has taken its windows over, or changed what it was chosen for."""
    seen, split = planned.run, planned.split
    dates = DateRange(split[0].start, split[-1].start) if split else seen.dates
    own = [found for found in windows.between(tx, seen.dag_id, dates) if found.run.id == seen.id]
    if len(own) < (len(split) or seen.windows):
        return None
    run = own[0].run
    return None if (request.states or split) and run.clear_number != seen.clear_number else run


def _terms(lineage: Lineage, run: Run, planned: RunToClear, plan: Plan | None) -> Terms:
    """A cleared run keeps its conf. While its backfill is open, it goes under that one's cap."""
    task_ids = clearing.task_ids_of(planned.keys)
    paced_by = plan.backfill_id if plan else None
    if not planned.split:
        selected = None if run.selected is None else sorted(task_ids.union(run.selected))
        return Terms(run.run_type, run.conf, selected, run.backfill_id, paced_by)
    selected = None if task_ids >= lineage.graph.specs[run.dag_id].tasks.keys() else sorted(task_ids)
    run_type = RunType.BACKFILL if run.run_type == RunType.MARKED else run.run_type
    return Terms(run_type, run.conf, selected, paced_by, paced_by)


def _target(cleared: Sequence[RunToClear]) -> str:
    task_ids = sorted({task_id for each in cleared for task_id, _ in each.keys})
    names = [run.run_id + (f" at {split[0].start.isoformat()}" if split else "") for run, _, _, split in cleared]
    where = names[0] if len(names) == 1 else f"{len(names):,} runs, {names[0]} to {names[-1]}"
    return f"{some(task_ids, 20)} in {where}"

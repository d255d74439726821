"""How the runs that a task waits for stand. The engine and the task's own poke both ask here."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from sqlalchemy import Connection

from scheduler.common.instants import ALL_TIME
from scheduler.common.task_waits import AwaitedRuns, Look
from scheduler.core.model.records import Plan, Run
from scheduler.core.model.states import OPEN_BACKFILL, RunState, TaskState
from scheduler.core.runs import store as runs
from scheduler.core.runs import task_store as tasks
from scheduler.core.windows import store as windows
from scheduler.core.windows.gate import to_be_run
from scheduler.core.windows.grid import grid_of
from scheduler.core.windows.lineage import Lineage
from scheduler.core.windows.state import SUCCEEDED, WindowState, states
from scheduler.store import dags

_STANDING: dict[str | None, str] = {
    None: "has no run",
    RunState.PARTIAL: "is partial: a backfill left some of its tasks out",
}


def look(tx: Connection, awaited: AwaitedRuns, plans: Iterable[Plan], lineage: Callable[[], Lineage]) -> Look:
    """`plans` are those of the awaited DAG."""
    for plan in (plan for plan in plans if awaited.reader and plan.state in OPEN_BACKFILL):
        if awaited.reader and awaited.reader[0] == plan.dag_id and plan.overlaps(awaited.reader[1], awaited.reader[1]):
            continue  # Its own backfill may need this run's slot before it can go on.
        if to_come := to_be_run(lineage(), plan, grid_of(plan.schedule).at(awaited.dates)):
            return Look(
                "held", f"{_name(awaited, to_come.start)}, which backfill {plan.backfill_id} has yet to run", {}
            )
    found = {date: _run_at(tx, awaited, date) for date in ([ALL_TIME.start] if awaited.run_id else awaited.dates)}
    versions = {
        run.logical_date if run and awaited.run_id else date: (run.id, run.clear_number) if run else None
        for date, (run, _) in found.items()
    }
    parts = [part for date, (run, state) in found.items() for part in _parts(tx, awaited, date, run, state)]
    for name, state in sorted(parts, key=lambda part: part[1] not in awaited.failed):
        if state in awaited.failed or state in awaited.skipped:
            return Look("failed" if state in awaited.failed else "skipped", f"{state}: {name}", {})
    if lacking := [part for part in parts if part[1] not in awaited.allowed]:
        (name, state), more = lacking[0], f", and {len(lacking) - 1} more" if lacking[1:] else ""
        is_held = awaited.reader and any(run and run.paced_by for run, _ in found.values())
        return Look(
            "held" if is_held else "lacking", f"{name}, which {_STANDING.get(state, f'is {state}')}{more}", versions
        )
    return Look("met", "", versions)


def _run_at(tx: Connection, awaited: AwaitedRuns, date: datetime) -> tuple[Run | None, RunState | None]:
    """After a change of schedule, a window may be done with no run of its own, or undone despite one."""
    run = runs.named(tx, awaited.dag_id, awaited.run_id) if awaited.run_id else runs.at(tx, awaited.dag_id, date)
    if not awaited.run_id and (not run or run.state == RunState.SUCCESS) and (dag := dags.find(tx, awaited.dag_id)):
        grid = grid_of(dags.spec(tx, dag.spec_id).schedule)
        window = states(grid, spans := grid.at([date]), windows.outlines(tx, dag, spans))
        if window.of(WindowState.PARTIAL):
            return None, RunState.PARTIAL
        if not run and window.of(*SUCCEEDED):
            return None, RunState.SUCCESS
    return run, run.state if run else None


def _parts(
    tx: Connection, awaited: AwaitedRuns, date: datetime, run: Run | None, state: RunState | None
) -> Iterator[tuple[str, str | None]]:
    """Yield a name and a state for each thing that is waited for in this run."""
    name = _name(awaited, date)
    rows = tasks.states(tx, [run.id]).get(run.id, {}) if run and awaited.tasks else {}
    if not (run and awaited.tasks) or (state in (RunState.SUCCESS, RunState.PARTIAL) and not rows):  # It was cleaned.
        yield name, state
        return
    for task_id in awaited.tasks:
        own: list[str] = [one for (other, _), one in rows.items() if other == task_id]
        absent = TaskState.WAITING if state == RunState.QUEUED else "not in that run"
        yield from ((f"the task {task_id} of {name}", one) for one in own or [absent])


def _name(awaited: AwaitedRuns, date: datetime) -> str:
    return f"{awaited.dag_id} {awaited.run_id or date.isoformat().removesuffix('T00:00:00+00:00')}"

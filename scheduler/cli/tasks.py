"""`minisched tasks`."""

import sys
from typing import Annotated, Literal

import typer

from scheduler.cli.common import (
    AsOf,
    DagId,
    EndDate,
    MapKey,
    Note,
    StartDate,
    TaskRegex,
    Yes,
    given_fields,
    group,
    optional_date,
    workspace,
)
from scheduler.cli.output import Format, Output, confirm, note, show
from scheduler.common.messages import counted
from scheduler.common.workloads import Result
from scheduler.core.model.records import UNMAPPED
from scheduler.core.model.states import TaskState

app = group("Look at tasks, try one out, and clear them to run again.")

TaskId = Annotated[str, typer.Argument(metavar="TASK", help="The task's id.")]
RunName = Annotated[str, typer.Argument(metavar="RUN", help="A run id or a logical date.")]
Upstream = Annotated[bool, typer.Option("-u", "--upstream", help="Also the tasks upstream of those that match.")]
Downstream = Annotated[bool, typer.Option("-d", "--downstream", help="Also the tasks downstream of those that match.")]
Params = Annotated[str | None, typer.Option("-t", "--task-params", metavar="JSON", help="The run's conf and params.")]
Try = Annotated[int | None, typer.Option("--try", min=1, metavar="N", help="Default: the latest.")]
MapIndex = Annotated[int, typer.Option(metavar="N", show_default=False, help="Which copy of a mapped task.")]


@app.command("list")
def list_(dag_id: DagId, output: Output = Format.TABLE) -> None:
    """List a DAG's tasks, upstream ones first."""
    _, spec = workspace().dag(dag_id)
    rows = [{"task_id": t.task_id, "operator": t.operator, "upstream": list(t.upstream)} for t in spec.tasks.values()]
    if output == Format.TABLE and not sys.stdout.isatty():
        print(*(row["task_id"] for row in rows), sep="\n")  # as Airflow does, for `for task in $(...)`
    else:
        show(rows, output, "task_id operator upstream")


@app.command()
def states_for_dag_run(dag_id: DagId, run: RunName, output: Output = Format.TABLE) -> None:
    """Show the state of each task in a run."""
    from scheduler.actions.tasks import task_states
    from scheduler.cli.rows import task_rows

    with workspace().snapshot(dag_id) as ws:
        rows = task_rows(*task_states(ws, dag_id, run))
    named = "map_key " if any(row["map_key"] for row in rows) else ""
    show(rows, output, f"task_id map_index {named}state try_number start_date? end_date? reason")


@app.command()
def logs(
    dag_id: DagId,
    task_id: TaskId,
    run: RunName,
    try_number: Try = None,
    map_index: MapIndex = UNMAPPED,
    follow: Annotated[bool, typer.Option("-f", "--follow", help="Go on until the attempt ends.")] = False,
) -> None:
    """Print a task's output."""
    from scheduler.actions.logs import read_log

    for chunk in read_log(workspace(), dag_id, task_id, run, try_number, map_index, follow=follow):
        sys.stdout.buffer.write(chunk)
        sys.stdout.buffer.flush()


@app.command()
def test(
    dag_id: DagId, task_id: TaskId, date: AsOf = None, params: Params = None, map_index: MapIndex = UNMAPPED
) -> None:
    """Run one task here and now, as in that date's scheduled run. No run is recorded."""
    from scheduler.actions.tasks import test_task
    from scheduler.actions.workspace import parse_conf

    when, conf = optional_date(date), parse_conf(params)
    outcome = test_task(workspace(), dag_id, task_id, when, conf, map_index)
    note(f"Task {task_id}: {outcome.state}" + (f" ({outcome.reason})" if outcome.reason else ""))
    raise typer.Exit(outcome.result not in (Result.SUCCESS, Result.SKIPPED))


@app.command()
def render(
    dag_id: DagId, task_id: TaskId, run: RunName, map_index: MapIndex = UNMAPPED, try_number: Try = None
) -> None:
    """Print a task's templated fields as they render for a run or a date."""
    from scheduler.actions.tasks import render_task

    for name, text in render_task(workspace(), dag_id, task_id, run, map_index, try_number).items():
        print(f"# {name}\n{text}")


@app.command()
def mark(
    dag_id: DagId,
    task_id: TaskId,
    run: RunName,
    state: Annotated[Literal["success", "failed"], typer.Argument(help="What the task is to count as.")],
    own_note: Note = None,
    output: Output = Format.TABLE,
) -> None:
    """Settle a task by hand. A running one is stopped, and after `success` the tasks that it blocked run."""
    from scheduler.actions.marks import mark
    from scheduler.actions.tasks import task_states
    from scheduler.cli.rows import task_rows

    ws = workspace()
    mark(ws, dag_id, task_id, run, TaskState(state), own_note)
    show(task_rows(*task_states(ws, dag_id, run)), output, "task_id map_index state reason")


@app.command()
def clear(
    ctx: typer.Context,
    dag_id: DagId,
    start_date: StartDate = None,
    end_date: EndDate = None,
    task_regex: TaskRegex = None,
    upstream: Upstream = False,
    downstream: Downstream = False,
    map_key: MapKey = None,
    only_failed: Annotated[bool, typer.Option("-f", "--only-failed", help="Only failed tasks.")] = False,
    only_running: Annotated[bool, typer.Option("-r", "--only-running", help="Only running tasks.")] = False,
    own_note: Note = None,
    dry_run: Annotated[bool, typer.Option("-n", "--dry-run", help="Only print what would be cleared.")] = False,
    yes: Yes = False,
    output: Output = Format.TABLE,
) -> None:
    """Make tasks run again. A running one is stopped first, and earlier logs are kept."""
    from scheduler.actions import clearing

    first, last = optional_date(start_date), optional_date(end_date)
    request = clearing.Clearing(**given_fields(ctx, clearing.Clearing), first=first, last=last, note=own_note)
    ws = workspace()
    planned = clearing.plan_clear(ws, request)
    count = sum(each.instances for each in planned)
    what = f"{counted(count, 'task')} in {counted(len(planned), 'run')}"
    if planned and dry_run:
        note(f"Dry run: {what} would be cleared. Nothing was changed.")
    elif planned:
        confirm(f"Clear {what}?", yes)
        clearing.clear(ws, request, planned)
        note(f"{counted(count, 'task')} cleared.")
    else:
        note("No task matches, so nothing was cleared.")
    rows = [
        {
            "run_id": run.run_id,
            "logical_date": split[0].start if split else run.logical_date,
            "windows": len(split) or run.windows,
            "tasks": sorted({task_id for task_id, _ in keys}),
        }
        for run, keys, _, split in planned
    ]
    sizes = "windows " if any(each.run.windows > 1 for each in planned) else ""
    show(rows, output, f"run_id logical_date {sizes}tasks")

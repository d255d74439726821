"""`minisched dags`."""

import sys
from typing import Annotated

import typer

from scheduler.cli import backfill as backfill_cli
from scheduler.cli import diagnostics
from scheduler.cli.backfill import carry_out, request_of
from scheduler.cli.common import (
    AsOf,
    DagId,
    EndDate,
    Limit,
    Note,
    StartDate,
    TaskRegex,
    Yes,
    complete_dag,
    group,
    optional_date,
    workspace,
)
from scheduler.cli.output import Format, Output, can_ask, confirm, note, show
from scheduler.common.errors import Invalid
from scheduler.common.messages import Field, counted
from scheduler.core.model.states import Reprocess, RunState

app = group("List, pause, trigger and backfill DAGs.")

SkipMissed = Annotated[bool, typer.Option("--skip-missed", help="Start from the next window, and run no closed one.")]
LogicalDate = Annotated[
    str | None, typer.Option("-l", "--logical-date", "-e", "--exec-date", metavar="DATE", help="The default is now.")
]
HowMany = Annotated[int, typer.Option("-n", "--num-executions", min=1, max=100_000, metavar="N", help="How many.")]
Sure = Annotated[bool, typer.Option("-y", "--yes", help="Don't ask first. Off a terminal, it is needed.")]
Dot = Annotated[bool, typer.Option("--dot", help="In Graphviz's language, to pipe into `dot`.")]
Conf = Annotated[str | None, typer.Option("-c", "--conf", metavar="JSON", help="The conf, as an object.")]


@app.command("list")
def list_(output: Output = Format.TABLE) -> None:
    """List the DAGs."""
    from scheduler.actions.dags import list_dags
    from scheduler.cli.rows import dag_row

    ws = workspace()
    show([dag_row(view, ws.project) for view in list_dags(ws)], output, "dag_id schedule is_paused fileloc? warnings")


@app.command()
def list_import_errors(output: Output = Format.TABLE) -> None:
    """List the DAG files that can't be read, and why."""
    from scheduler.actions.dags import import_errors

    ws = workspace()
    rows = [{"filepath": str(ws.project.dags_folder / file.path), "error": file.error} for file in import_errors(ws)]
    show(rows, output, "filepath error")


@app.command()
def list_runs(
    dag: Annotated[
        str | None,
        typer.Argument(metavar="[DAG]", autocompletion=complete_dag, help="The DAG's id. The default is all DAGs."),
    ] = None,
    dag_id: Annotated[
        str | None,
        typer.Option("-d", "--dag-id", metavar="DAG", autocompletion=complete_dag, help="The same, as a flag."),
    ] = None,
    state: Annotated[RunState | None, typer.Option(case_sensitive=False, help="Only runs in this state.")] = None,
    no_backfill: Annotated[bool, typer.Option("--no-backfill", help="Leave out backfill runs.")] = False,
    start_date: StartDate = None,
    end_date: EndDate = None,
    limit: Limit = None,
    output: Output = Format.TABLE,
) -> None:
    """List runs, newest logical date first."""
    from scheduler.actions.runs import list_runs
    from scheduler.cli.rows import run_row

    if dag and dag_id and dag != dag_id:
        raise typer.BadParameter(f"{dag!r} and {dag_id!r} are two DAGs. Name one.")
    first, last = optional_date(start_date), optional_date(end_date)
    found = list_runs(
        workspace(), dag or dag_id, state=state, with_backfills=not no_backfill, first=first, last=last, limit=limit
    )
    columns = f"dag_id{'?' if dag or dag_id else ''} run_id state start_date? end_date? logical_date?"
    show(list(map(run_row, found)), output, columns)


@app.command()
def pause(dag_id: DagId, yes: Yes = False, output: Output = Format.TABLE) -> None:
    """Stop a DAG's schedule. Runs under way, triggers and backfills go on."""
    from scheduler.actions.dags import pause

    pause(workspace(), dag_id)
    show([{"dag_id": dag_id, "is_paused": True}], output, "dag_id is_paused")


@app.command()
def unpause(dag_id: DagId, skip_missed: SkipMissed = False, yes: Yes = False, output: Output = Format.TABLE) -> None:
    """Start a DAG's schedule."""
    from scheduler.actions.dags import unpause

    unpause(workspace(), dag_id, skip_missed=skip_missed)
    show([{"dag_id": dag_id, "is_paused": False}], output, "dag_id is_paused")


@app.command()
def cancel(
    dag_id: DagId, run: Annotated[str, typer.Argument(metavar="RUN", help="A run id or a logical date.")]
) -> None:
    """Take back a triggered run that has not started."""
    from scheduler.actions.runs import cancel

    print(f"Cancelled the run {cancel(workspace(), dag_id, run).run_id}.")


@app.command()
def trigger(
    dag_id: DagId,
    logical_date: LogicalDate = None,
    conf: Conf = None,
    run_id: Annotated[str | None, typer.Option("-r", "--run-id", metavar="ID", help="An id of your own.")] = None,
    output: Output = Format.TABLE,
) -> None:
    """Ask for one run, also of a paused DAG."""
    from scheduler.actions.runs import trigger
    from scheduler.actions.workspace import parse_conf
    from scheduler.cli.rows import run_row

    date, parsed = optional_date(logical_date), parse_conf(conf)
    row = run_row(trigger(workspace(), dag_id, date, parsed, run_id))
    show([row], output, "dag_id run_id state data_interval_start data_interval_end")


@app.command()
def rename(
    old: Annotated[
        str, typer.Argument(metavar="OLD", autocompletion=complete_dag, help="The id that no file declares any longer.")
    ],
    new: Annotated[
        str, typer.Argument(metavar="NEW", autocompletion=complete_dag, help="The id that the file has now.")
    ],
    output: Output = Format.TABLE,
) -> None:
    """Hand a DAG's history, logs and place in its schedule to its new id. Change the file first."""
    from scheduler.admin.retiring import rename

    show([rename(workspace(), old, new)._asdict()], output, "dag_id runs backfills logs")


@app.command()
def delete(dag_id: DagId, yes: Sure = False, output: Output = Format.TABLE) -> None:
    """Remove a DAG that no file declares any longer, with its history and logs."""
    from scheduler.admin import retiring

    ws = workspace()
    show([retiring.history_to_delete(ws, dag_id)._asdict()], output, "dag_id runs backfills logs")
    if not (yes or can_ask()):
        raise Invalid("This would delete all of that for good. To do so, add --yes.")
    confirm("Delete all of that for good?", yes)
    retiring.delete(ws, dag_id)
    note(f"Deleted the DAG {dag_id}.")


@app.command()
def next_execution(dag_id: DagId, count: HowMany = 1) -> None:
    """Print the next instants at which a DAG fires."""
    from scheduler.actions.dags import next_executions

    for instant in next_executions(workspace(), dag_id, count):
        print(instant.isoformat())


@app.command("show")
def show_(dag_id: DagId, dot: Dot = False) -> None:
    """Print a DAG's graph: each task, and the tasks that follow it."""
    from scheduler.cli.graph_text import as_dot, as_text

    print((as_dot if dot else as_text)(workspace().dag(dag_id)[1]))


@app.command()
def test(dag_id: DagId, date: AsOf = None, conf: Conf = None, output: Output = Format.TABLE) -> None:
    """Run a whole DAG here and now, as that date's scheduled run, and print its tasks' output. No run is recorded."""
    from scheduler.actions.dag_test import test_dag
    from scheduler.actions.workspace import parse_conf
    from scheduler.cli.dag_test import OutputLog
    from scheduler.cli.rows import task_rows

    when, parsed = optional_date(date), parse_conf(conf)
    logs = sys.stdout if output in (Format.TABLE, Format.PLAIN) else sys.stderr
    run, tasks = test_dag(workspace(), dag_id, when, parsed, lambda scratch: OutputLog(logs.buffer, scratch))
    show(task_rows(run, tasks), output, "task_id map_index state try_number reason")
    note(f"The run ended as {run.state}.")
    raise typer.Exit(run.state != RunState.SUCCESS)


@app.command()
def backfill(
    ctx: typer.Context,
    dag_id: DagId,
    start_date: StartDate = None,
    end_date: EndDate = None,
    local_days: backfill_cli.LocalDays = False,
    reset_dagruns: Annotated[bool, typer.Option("--reset-dagruns", help="Rerun every run that has ended.")] = False,
    only_failed_tasks: backfill_cli.FailedTasks = False,
    task_regex: TaskRegex = None,
    upstream: backfill_cli.Upstream = False,
    downstream: backfill_cli.Downstream = False,
    max_failures: backfill_cli.MaxFailures = None,
    max_rate: backfill_cli.MaxRate = None,
    run_backwards: backfill_cli.Backwards = False,
    max_active_runs: backfill_cli.Cap = None,
    windows_per_run: backfill_cli.WindowsPerRun = None,
    mark_success: backfill_cli.MarkSuccess = False,
    note: Note = None,
    dry_run: backfill_cli.DryRun = False,
    conf_json: Conf = None,
    yes: Yes = False,
    output: Output = Format.TABLE,
) -> None:
    """Backfill in the foreground, with Airflow 2's flags.

    This is `backfill create --wait`. One date alone stands for both. Ctrl-C pauses the backfill, and the same
    command again resumes it.
    """
    from scheduler.actions.backfill.draft import draft

    first, last = optional_date(start_date or end_date), optional_date(end_date or start_date)
    if not (first and last):
        raise typer.BadParameter("give --start-date, --end-date or both.")
    reprocess = Reprocess.COMPLETED if reset_dagruns else Reprocess.NONE
    request = request_of(ctx, conf_json, first=first, last=last, reprocess=reprocess, to_field=Field.END_DATE)
    ws = workspace()
    drafted = draft(ws, request)
    if reset_dagruns and not dry_run:
        verb = "Mark" if mark_success else "Run"
        confirm(f"{verb} {counted(drafted.total, 'point')}, also any that have succeeded?", yes)
    carry_out(ws, drafted, output, dry_run=dry_run, wait=True)


app.add_typer(diagnostics.app)

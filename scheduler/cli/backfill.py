"""`minisched backfill`."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from scheduler.cli.common import BackfillId, Format, Output, TaskRegex, group, note, workspace
from scheduler.cli.output import show, show_record
from scheduler.model.instants import parse_date
from scheduler.model.states import PointOutcome, Reprocess

if TYPE_CHECKING:
    from scheduler.actions.backfill_requests import Draft
    from scheduler.actions.workspace import Workspace

app = group("Run a DAG for past dates, beside its live schedule.")

COLUMNS = "id dag_id state total succeeded failed running remaining left_alone? from_date? to_date? reason"
DryRun = Annotated[bool, typer.Option("-n", "--dry-run", help="Print what would run, and store nothing.")]
Backwards = Annotated[bool, typer.Option("-B", "--run-backwards", help="Newest point first.")]
FailedTasks = Annotated[
    bool, typer.Option("--rerun-failed-tasks", help="Rerun failed runs, clearing only the tasks that failed.")
]
Cap = Annotated[
    int | None,
    typer.Option(
        "--max-active-runs", metavar="N", help="Runs in flight at once. Default: 10, or the DAG's own cap if smaller."
    ),
]


@app.command()
def create(
    dag_id: Annotated[str, typer.Option("--dag-id", metavar="DAG", help="The DAG's id.")],
    from_date: Annotated[str, typer.Option(metavar="DATE", help="The earliest logical date.")],
    to_date: Annotated[str, typer.Option(metavar="DATE", help="The latest. A bare date is 00:00 UTC.")],
    reprocess_behavior: Annotated[
        Reprocess, typer.Option(case_sensitive=False, help="Which existing runs to rerun: none, failed, or all ended.")
    ] = Reprocess.NONE,
    max_active_runs: Cap = None,
    run_backwards: Backwards = False,
    task_regex: TaskRegex = None,
    rerun_failed_tasks: FailedTasks = False,
    dag_run_conf: Annotated[str | None, typer.Option(metavar="JSON", help="The runs' conf, as an object.")] = None,
    dry_run: DryRun = False,
    wait: Annotated[
        bool, typer.Option("--wait", help="Show progress to the end, and do the work if no scheduler is running.")
    ] = False,
    output: Output = Format.TABLE,
) -> None:
    """Ask for a run of each closed window in a range of dates.

    \b
    minisched backfill create --dag-id orders_daily --from-date 2026-10-01 --to-date 2026-10-04
    """
    first, last = parse_date(from_date), parse_date(to_date)
    from scheduler.actions.backfill_requests import Request, draft
    from scheduler.actions.workspace import parse_conf

    request = Request(
        dag_id=dag_id,
        first=first,
        last=last,
        reprocess=reprocess_behavior,
        only_failed_tasks=rerun_failed_tasks,
        max_active_runs=max_active_runs,
        run_backwards=run_backwards,
        task_regex=task_regex,
        conf=parse_conf(dag_run_conf),
    )
    ws = workspace()
    carry_out(ws, draft(ws, request), output, dry_run=dry_run, wait=wait)


def carry_out(ws: "Workspace", drafted: "Draft", output: Format, *, dry_run: bool, wait: bool) -> None:
    from scheduler.actions import backfill_requests, backfills

    if dry_run:
        _dry_run(ws, drafted, output)
        return
    backfill = backfill_requests.create(ws, drafted, attach=wait)
    if wait:
        from scheduler.cli.progress import follow

        follow(ws, backfill, output, COLUMNS)
    else:
        show([backfills.describe(ws, backfill.id)], output, COLUMNS)
        ws.mention_scheduler()


def _dry_run(ws: "Workspace", drafted: "Draft", output: Format) -> None:
    from scheduler.actions.backfill_requests import preview

    rows, tally = [], Counter[PointOutcome]()
    for step in preview(ws, drafted):
        tally[step.outcome] += 1
        if step.runs:
            start, end = step.window
            action = "rerun" if step.run else "create"
            rows.append(
                {"logical_date": start, "data_interval_start": start, "data_interval_end": end, "action": action}
            )
    show(rows, output, "logical_date data_interval_start? data_interval_end action")
    exist, in_flight = tally[PointOutcome.ALREADY_EXISTS], tally[PointOutcome.IN_FLIGHT]
    note(
        f"Dry run: {tally[PointOutcome.CREATED]} to create, {tally[PointOutcome.RERUN]} to rerun, "
        f"{exist + in_flight} left alone ({exist} already exist, {in_flight} in flight). Nothing was stored."
    )


@app.command("list")
def list_(
    dag_id: Annotated[str | None, typer.Option("-d", "--dag-id", metavar="DAG", help="Only this DAG's.")] = None,
    output: Output = Format.TABLE,
) -> None:
    """List backfills, newest first."""
    from scheduler.actions.backfills import list_backfills

    show(list_backfills(workspace(), dag_id), output, COLUMNS)


@app.command("show")
def show_(backfill_id: BackfillId, output: Output = Format.TABLE) -> None:
    """Show a backfill's request, its counts and each point's outcome."""
    from scheduler.actions import backfills

    ws = workspace()
    if output == Format.TABLE:
        show_record(backfills.describe(ws, backfill_id))
        print()
    show(backfills.points(ws, backfill_id), output, "logical_date outcome run_id? state")


@app.command()
def pause(backfill_id: BackfillId, output: Output = Format.TABLE) -> None:
    """Start no further run of a backfill. Running ones finish."""
    from scheduler.actions import backfills

    show([backfills.pause(workspace(), backfill_id)], output, COLUMNS)


@app.command()
def unpause(backfill_id: BackfillId, output: Output = Format.TABLE) -> None:
    """Let a paused backfill go on."""
    from scheduler.actions import backfills

    show([backfills.unpause(workspace(), backfill_id)], output, COLUMNS)


@app.command()
def cancel(backfill_id: BackfillId, output: Output = Format.TABLE) -> None:
    """End a backfill. Running runs finish, and points not reached stay as they were."""
    from scheduler.actions import backfills

    show([backfills.cancel(workspace(), backfill_id)], output, COLUMNS)

"""`minisched backfill`."""

import sys
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scheduler.cli.common import (
    BackfillId,
    MapKey,
    Note,
    OneDag,
    TaskRegex,
    complete_dag,
    given_fields,
    group,
    workspace,
)
from scheduler.cli.output import Format, Output, note, show, show_record
from scheduler.common.instants import parse_date
from scheduler.core.model.spec import Json
from scheduler.core.model.states import Reprocess
from scheduler.wording.figures import duration

if TYPE_CHECKING:
    from scheduler.actions.backfill.request import Request
    from scheduler.actions.backfill.status import BackfillStatus
    from scheduler.actions.workspace import Workspace
    from scheduler.core.model.records import Backfill

app = group("Run a DAG for past dates, beside its live schedule.")

_COLUMNS = "id dag_id state progress? total succeeded failed running remaining"
_COLUMNS += " time_left? pace? left_alone? from_date? to_date? reason"
DryRun = Annotated[bool, typer.Option("-n", "--dry-run", help="Print what would run, and store nothing.")]
Backwards = Annotated[bool, typer.Option("-B", "--run-backwards", help="Newest point first.")]
FailedTasks = Annotated[bool, typer.Option("--rerun-failed-tasks", help="Rerun only the tasks that failed.")]
_CAP_HELP = "Runs in flight at once. Default: 10, or the DAG's own cap if smaller."
Cap = Annotated[int | None, typer.Option("--max-active-runs", metavar="N", help=_CAP_HELP)]
MaxFailures = Annotated[int | None, typer.Option(metavar="N", help="Pause after N failed runs.")]
MaxRate = Annotated[str | None, typer.Option(metavar="RATE", help="Space out run starts, as in 30/hour.")]
Upstream = Annotated[bool, typer.Option("--upstream", help="Also the tasks upstream of those that match.")]
Downstream = Annotated[bool, typer.Option("--downstream", help="Also the tasks downstream of those that match.")]

WindowsPerRun = Annotated[int | None, typer.Option(metavar="N", help="Default: the DAG's max_windows_per_run.")]
LocalDays = Annotated[bool, typer.Option("--local-days", help="Take bare dates as whole days in the DAG's zone.")]
Reprocessing = Annotated[Reprocess, typer.Option(case_sensitive=False, help="Which existing runs to rerun.")]
Cascade = Annotated[bool, typer.Option("--cascade", help="Also run the windows, and the tasks, that read these.")]
FillUpstream = Annotated[bool, typer.Option("--fill-upstream", help="First run the upstream windows that these lack.")]
Wait = Annotated[bool, typer.Option("--wait", help="Show progress to the end. With no scheduler, do the work.")]
Kill = Annotated[bool, typer.Option("--kill", help="Also stop its running tasks. Their runs fail.")]
MarkSuccess = Annotated[bool, typer.Option("-m", "--mark-success", help="Record the windows as done, and run nothing.")]


def in_words(row: Json) -> Json:
    """Return a backfill's row with its figures as a person reads them."""
    pace, left = row["runs_per_hour"], row["seconds_left"]
    pace = pace and f"{pace:,.{int(pace < 10)}f}/hour"
    others = {name: value for name, value in row.items() if name not in ("percent", "runs_per_hour", "seconds_left")}
    return others | {"progress": f"{row['percent']}%", "pace": pace, "time_left": duration(left)}


def show_backfills(found: "list[BackfillStatus]", output: Format) -> None:
    from scheduler.cli.rows import backfill_row

    rows = list(map(backfill_row, found))
    columns = _COLUMNS.replace("succeeded", "succeeded marked") if any(one.marked for one in found) else _COLUMNS
    show(list(map(in_words, rows)) if output in (Format.TABLE, Format.PLAIN) else rows, output, columns)


@app.command()
def create(
    ctx: typer.Context,
    dag_id: Annotated[str, typer.Option("--dag-id", metavar="DAG", autocompletion=complete_dag, help="The DAG's id.")],
    from_date: Annotated[str, typer.Option(metavar="DATE", help="The earliest logical date.")],
    to_date: Annotated[str, typer.Option(metavar="DATE", help="The latest. A bare date is 00:00 UTC.")],
    reprocess_behavior: Reprocessing = Reprocess.NONE,
    local_days: LocalDays = False,
    cascade: Cascade = False,
    fill_upstream: FillUpstream = False,
    windows_per_run: WindowsPerRun = None,
    mark_success: MarkSuccess = False,
    note: Note = None,
    max_active_runs: Cap = None,
    run_backwards: Backwards = False,
    task_regex: TaskRegex = None,
    upstream: Upstream = False,
    downstream: Downstream = False,
    map_key: MapKey = None,
    max_failures: MaxFailures = None,
    max_rate: MaxRate = None,
    only_failed_tasks: FailedTasks = False,
    dag_run_conf: Annotated[str | None, typer.Option(metavar="JSON", help="The runs' conf, as an object.")] = None,
    dry_run: DryRun = False,
    wait: Wait = False,
    output: Output = Format.TABLE,
) -> None:
    """Ask for a run of each closed window in a range of dates.

    \b
    minisched backfill create --dag-id orders_daily --from-date 2026-10-01 --to-date 2026-10-04
    """
    first, last = parse_date(from_date), parse_date(to_date)
    from scheduler.actions.backfill.draft import draft

    request = request_of(ctx, dag_run_conf, first=first, last=last, reprocess=reprocess_behavior)
    ws = workspace()
    carry_out(ws, draft(ws, request), output, dry_run=dry_run, wait=wait)


def request_of(ctx: typer.Context, conf_text: str | None, **given: Any) -> "Request":
    from scheduler.actions.backfill.request import Request
    from scheduler.actions.workspace import parse_conf

    return Request(**given_fields(ctx, Request), **given, conf=parse_conf(conf_text))


def carry_out(ws: "Workspace", drafted: "Backfill", output: Format, *, dry_run: bool, wait: bool) -> None:
    from scheduler.actions.backfill import steer
    from scheduler.actions.backfill.status import describe

    if dry_run:
        from scheduler.actions.backfill.dry_run import dry_run as evaluate
        from scheduler.cli.rows import dry_run_rows
        from scheduler.wording.backfills import summary

        with ws.snapshot(refresh=False) as still:
            plan = evaluate(still, drafted)
        by_dag = "dag_id " if drafted.plans[1:] else ""
        sizes = "windows " if any(run.windows > 1 for run in plan.runs) else ""
        tasks = " tasks" if drafted.plan.goes_by_task else ""
        columns = f"{by_dag}logical_date data_interval_start? data_interval_end {sizes}action{tasks}"
        show(dry_run_rows(plan), output, columns)
        note(f"Dry run: {summary(plan)} Nothing was stored.")
        return
    if wait:  # This command may have to run the tasks itself.
        from scheduler.actions.airflow_setup import refuse_unsupported

        refuse_unsupported(ws.project)
    backfill = steer.create(ws, drafted, attach=wait)
    if wait and not backfill.mark_success:
        from scheduler.cli.progress import follow

        follow(ws, backfill, lambda status: show_backfills([status], output))
    else:
        show_backfills([describe(ws, backfill.id)], output)
        if not backfill.mark_success:
            ws.mention_scheduler()


@app.command("list")
def list_(dag_id: OneDag = None, output: Output = Format.TABLE) -> None:
    """List backfills, newest first."""
    from scheduler.actions.backfill.status import list_backfills

    with workspace().snapshot(dag_id, refresh=dag_id is not None) as ws:
        found = list_backfills(ws, dag_id)
    show_backfills(found, output)


@app.command("show")
def show_(backfill_id: BackfillId, output: Output = Format.TABLE) -> None:
    """Show a backfill's request, its counts and each point's outcome."""
    from scheduler.actions.backfill.points import points as points_of
    from scheduler.actions.backfill.status import describe, note_slow_imports
    from scheduler.cli.rows import backfill_row, point_row

    ws = workspace()
    with ws.snapshot(refresh=False) as still:
        status = describe(still, backfill_id)
        found = points_of(still, backfill_id)
    if output == Format.TABLE:
        show_record(in_words(backfill_row(status)))
        print()
        if status.parts:
            show(list(map(backfill_row, status.parts)), output, "dag_id state total succeeded failed blocked running")
            print()
    points = list(map(point_row, found))
    show(points, output, f"{'dag_id ' if status.parts else ''}logical_date outcome run_id? state")
    if output == Format.TABLE and (failed := [point for point in points if point["failed_task"]]):
        print("\nFailed points:")
        for _, (point, *_) in groupby(failed, itemgetter("dag_id", "run_id")):  # a range run is named once
            log = point["log_command"] or "(it never started)"
            print(f"{point['logical_date'].isoformat()}  task {point['failed_task']}  {log}")
    sys.stdout.flush()
    note_slow_imports(ws, backfill_id)


@app.command()
def watch(backfill_id: BackfillId, output: Output = Format.TABLE) -> None:
    """Show a backfill's progress until it ends or pauses. Ctrl-C only stops watching."""
    from scheduler.actions.backfill.status import get
    from scheduler.cli.progress import follow

    ws = workspace()
    follow(ws, get(ws, backfill_id), lambda status: show_backfills([status], output), only_watch=True)


@app.command()
def update(
    backfill_id: BackfillId,
    max_active_runs: Annotated[int | None, typer.Option(metavar="N", help="Runs in flight at once.")] = None,
    max_rate: MaxRate = None,
    max_failures: MaxFailures = None,
    output: Output = Format.TABLE,
) -> None:
    """Change an open backfill's pace. `--max-rate none` and `--max-failures 0` lift those limits."""
    from scheduler.actions.backfill.steer import update

    ws = workspace()
    status = update(ws, backfill_id, max_active_runs=max_active_runs, max_rate=max_rate, max_failures=max_failures)
    show_backfills([status], output)


@app.command()
def retry(backfill_id: BackfillId, windows_per_run: WindowsPerRun = None, output: Output = Format.TABLE) -> None:
    """Rerun a backfill's failed points and go on with those not reached, also if it is paused or has ended."""
    from scheduler.actions.backfill import steer

    show_backfills([steer.retry(workspace(), backfill_id, windows_per_run)], output)


@app.command()
def pause(backfill_id: BackfillId, output: Output = Format.TABLE) -> None:
    """Start no further run of a backfill. Running ones finish."""
    from scheduler.actions.backfill import steer

    show_backfills([steer.pause(workspace(), backfill_id)], output)


@app.command()
def unpause(backfill_id: BackfillId, output: Output = Format.TABLE) -> None:
    """Let a paused backfill go on."""
    from scheduler.actions.backfill import steer

    show_backfills([steer.unpause(workspace(), backfill_id)], output)


@app.command()
def cancel(backfill_id: BackfillId, kill: Kill = False, output: Output = Format.TABLE) -> None:
    """End a backfill. Running runs finish, and points not reached stay as they were."""
    from scheduler.actions.backfill import steer

    ws = workspace()
    status = steer.cancel(ws, backfill_id, kill=kill)
    if kill and status.running:
        from scheduler.actions.backfill.status import describe
        from scheduler.actions.services import follow_backfill
        from scheduler.cli.progress import TroubleLog

        # With no scheduler to stop the tasks, this does.
        follow_backfill(ws, status.backfill, TroubleLog(), lambda: None, wind_up=True)
        status = describe(ws, backfill_id)
    show_backfills([status], output)

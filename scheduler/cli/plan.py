"""`minisched plan` and `minisched apply`."""

import shlex
import sys
from dataclasses import replace
from datetime import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scheduler.cli.backfill import MaxFailures, Wait, carry_out
from scheduler.cli.common import Note, complete_dag, optional_date, workspace
from scheduler.cli.output import Format, Output, cell, masker, note, show

if TYPE_CHECKING:
    from scheduler.actions.plan import ProjectPlan

app = typer.Typer()

Dags = Annotated[
    list[str] | None,
    typer.Argument(metavar="[DAG]...", autocompletion=complete_dag, help="Where to look. The default is all DAGs."),
]
FromDate = Annotated[str | None, typer.Option("--from-date", metavar="DATE", help="The earliest logical date.")]
ToDate = Annotated[str | None, typer.Option("--to-date", metavar="DATE", help="The latest. A bare date is 00:00 UTC.")]
Excluded = Annotated[
    list[str] | None,
    typer.Option("--exclude", metavar="DAG", autocompletion=complete_dag, help="Run nothing of this DAG."),
]
Only = Annotated[str | None, typer.Option(metavar="KINDS", help="Some of failed,partial,stale,outdated,missing.")]
Cap = Annotated[
    int | None, typer.Option(metavar="N", help="Runs in flight for each DAG, within its own cap. Default: 10.")
]


@app.command()
def plan(
    dags: Dags = None,
    from_date: FromDate = None,
    to_date: ToDate = None,
    only: Only = None,
    excluded: Excluded = None,
    dags_folder: Annotated[Path | None, typer.Option(metavar="PATH", help="Go by a branch's DAG files.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Exit 1 if there is anything to run.")] = False,
    output: Output = Format.TABLE,
) -> None:
    """Find every window that is failed, partial, stale or outdated, and all that read those. Nothing is run."""
    from scheduler.actions.plan import PlanRequest, make_plan
    from scheduler.cli.rows import plan_rows
    from scheduler.wording.plans import total

    first, last = optional_date(from_date), optional_date(to_date)
    request = PlanRequest(
        dag_ids=dags or (), excluded=excluded or (), first=first, last=last, only=only, dags_folder=dags_folder
    )
    found = make_plan(workspace(), request, with_every_run=output != Format.TABLE)
    flags = [("--from-date", from_date), ("--to-date", to_date), ("--only", only)]
    flags += (("--exclude", dag_id) for dag_id in excluded or ())
    same = shlex.join(
        ["minisched", "apply", *(dags or ()), *(word for pair in flags if pair[1] for word in map(str, pair))]
    )
    said = f"{total(found)} To run them{' once that is deployed' if dags_folder else ''}: {same}"
    if output == Format.TABLE:
        print(*_lines(found), said if found.backfill else "There is nothing to run.", sep="\n")
    else:
        show(plan_rows(found), output, "dag_id logical_date cause tasks")
        note(said if found.backfill else "There is nothing to run.")
    raise typer.Exit(check and found.backfill is not None)


@app.command()
def apply(
    dags: Dags = None,
    from_date: FromDate = None,
    to_date: ToDate = None,
    only: Only = None,
    excluded: Excluded = None,
    max_active_runs: Cap = None,
    max_failures: MaxFailures = None,
    why: Note = None,
    yes: Annotated[bool, typer.Option("-y", "--yes", help="Don't ask first.")] = False,
    wait: Wait = False,
    output: Output = Format.TABLE,
) -> None:
    """Show the plan, and run it as one backfill: each window once, in order, with only the tasks that it needs."""
    from scheduler.actions.plan import PlanRequest, make_plan, unfinished_apply
    from scheduler.wording.plans import total

    ws, first, last = workspace(), optional_date(from_date), optional_date(to_date)
    request = PlanRequest(dag_ids=dags or (), excluded=excluded or (), first=first, last=last, only=only, note=why)
    found = make_plan(ws, replace(request, max_active_runs=max_active_runs, max_failures=max_failures))
    stream = sys.stdout if output == Format.TABLE else sys.stderr
    if found.backfill:
        print(*_lines(found), total(found), sep="\n", file=stream, flush=True)
        if not yes:
            _ask()
    if backfill := found.backfill or (wait and unfinished_apply(ws)):
        carry_out(ws, backfill, output, dry_run=False, wait=wait)
    else:
        print("There is nothing to run.", file=stream)
        if output != Format.TABLE:
            show([], output, "id")


def _ask() -> None:
    try:
        typer.confirm("Run them?", abort=True, err=True)
    except typer.Abort:
        note("\nNothing was started. To go ahead without being asked, add --yes.")
        raise typer.Exit(1) from None


def _lines(found: "ProjectPlan") -> list[str]:
    from scheduler.wording.plans import reason

    rows, dag_id = [], None
    for part in found.parts:
        is_daily = all(date.time() == time() for date in part.dates)
        dates = dict.fromkeys(date.date().isoformat() if is_daily else cell(date) for date in part.dates)
        what = f"{part.windows:,} {part.trouble}" + ("s" if part.trouble == "reader" and part.windows > 1 else "")
        rows.append([cell(part.dag_id) if part.dag_id != dag_id else "", what, " to ".join(dates), cell(reason(part))])
        dag_id = part.dag_id
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    mask = masker() if any(row[-1] for row in rows) else str
    return [mask("  ".join(map(str.ljust, row, widths)).rstrip()) for row in rows]

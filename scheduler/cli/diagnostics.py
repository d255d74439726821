"""The commands under `minisched dags` that judge a DAG's files and its history."""

import os
import shutil
import sys
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import typer

from scheduler.cli.common import DagId, Note, complete_dag, optional_date, workspace
from scheduler.cli.output import Format, Output, cell, masker, note, show
from scheduler.common.messages import counted

app = typer.Typer()

FromDate = Annotated[str | None, typer.Option("--from-date", metavar="DATE", help="Default: the DAG's start_date.")]
ToDate = Annotated[str | None, typer.Option("--to-date", metavar="DATE", help="Default: the last closed window.")]
AroundDag = Annotated[
    str | None,
    typer.Argument(metavar="[DAG]", autocompletion=complete_dag, help="Only what leads to and from this DAG."),
]
AnyRun = Annotated[str | None, typer.Argument(metavar="[RUN]", help="A run id or a logical date.")]
Version = Annotated[str | None, typer.Argument(metavar="[VERSION]", help="Its id or its commit, or the start of that.")]
_MARKS = {
    "#": ("success", "green"),
    "=": ("marked", "green"),
    "X": ("failed", "red"),
    ".": ("missing", "yellow"),
    "o": ("partly done", "yellow"),
    "~": ("stale", "magenta"),
    ">": ("in flight", "cyan"),
}


@app.command()
def gaps(dag_id: DagId, from_date: FromDate = None, to_date: ToDate = None, output: Output = Format.TABLE) -> None:
    """List the closed windows that have no successful run or a stale one, and print the backfill that fills them."""
    from scheduler.actions.history import find_gaps
    from scheduler.cli.rows import gap_row
    from scheduler.cli.words import command, say
    from scheduler.wording import waits

    first, last = optional_date(from_date), optional_date(to_date)
    with workspace().snapshot(dag_id) as ws:
        found, remedy, outdated = find_gaps(ws, dag_id, first, last)
    cause = " cause" if any(gap.roots for gap in found) else ""
    show([gap_row(dag_id, gap) for gap in found], output, f"kind from_date to_date count{cause}")
    tell = print if output == Format.TABLE else note
    if remedy:
        tell(f"\nTo fill them:\n{command(remedy)}")
    elif not found:
        note("There are no gaps.")
    if outdated:
        tell(cell(say(waits.outdated(outdated))))


@app.command()
def versions(dag_id: DagId, version: Version = None, output: Output = Format.TABLE) -> None:
    """List the versions of a DAG's code, newest first, or print what one of them changed."""
    from scheduler.actions.versions import diff, list_versions
    from scheduler.cli.rows import version_row

    with workspace().snapshot(dag_id) as ws:
        found = list_versions(ws, dag_id) if version is None else diff(ws, dag_id, version)
    if isinstance(found, str):
        for line in masker()(found).splitlines():
            print(*map(cell, line.split("\t")), sep="\t")
    else:
        show(
            list(map(version_row, reversed(found))),
            output,
            "version current first_seen commit subject changed_tasks windows",
        )


@app.command()
def accept(
    dag_id: DagId, from_date: FromDate = None, to_date: ToDate = None, why: Note = None, output: Output = Format.TABLE
) -> None:
    """Say that a DAG's history stands as it is: its windows are no longer outdated or stale. Nothing runs."""
    from scheduler.actions.history import accept

    first, last = optional_date(from_date), optional_date(to_date)
    show([accept(workspace(), dag_id, first, last, why)._asdict()], output, "dag_id outdated stale")


@app.command()
def lineage(dag_id: AroundDag = None, output: Output = Format.TABLE) -> None:
    """Draw which DAGs read which."""
    from scheduler.actions.lineage import edges
    from scheduler.cli.graph_text import lineage_as_text
    from scheduler.cli.rows import edge_row

    found = edges(workspace(), dag_id)
    if output != Format.TABLE:
        show(list(map(edge_row, found)), output, "upstream downstream kind task_id asset")
    elif found:
        print(lineage_as_text(found))
    else:
        note("There are no edges. A DAG gets them from depends_on, an ExternalTaskSensor or an asset.")


@app.command()
def calendar(dag_id: DagId, from_date: FromDate = None, to_date: ToDate = None) -> None:
    """Draw a DAG's closed windows: a row for each month, and a mark for each day, in UTC."""
    from scheduler.actions.history import window_states

    first, last = optional_date(from_date), optional_date(to_date)
    with workspace().snapshot(dag_id) as ws:
        states = window_states(ws, dag_id, first, last)
    if states:
        _draw(states)
    else:
        note("No window has closed in that range.")


def _draw(states: Sequence[tuple[datetime, str]]) -> None:
    days: dict[date, set[str]] = defaultdict(set)
    for point, state in states:
        days[point.date()].add(state)
    months: dict[str, list[str]] = defaultdict(lambda: [" "] * 31)
    for day, seen in days.items():
        months[day.isoformat()[:7]][day.day - 1] = _mark_of(seen)
    painted = {mark: _painted(mark) for mark in _MARKS}
    gap = " " if shutil.get_terminal_size().columns >= 70 else ""
    print("UTC     " + "".join(f"{a:<{(b - a) * len(gap + '#')}}" for a, b in pairwise([1, *range(5, 36, 5)])).rstrip())
    for month, marks in months.items():
        print(f"{month} {gap.join(map(painted.get, marks, marks))}".rstrip())
    print("\n" + f"  {gap}".join(f"{painted[mark]} {meaning}" for mark, (meaning, _) in _MARKS.items()))


def _mark_of(states: set[str]) -> str:
    """Return the mark of a day whose windows are in these states."""
    if "stale" in states and states <= {"stale", "success", "marked"}:
        return "~"
    if "failed" in states:
        return "X"
    if states & {"queued", "running"}:
        return ">"
    if states <= {"success", "marked"}:
        return "=" if "marked" in states else "#"
    return "." if states == {"missing"} else "o"


def _painted(mark: str) -> str:
    return typer.style(mark, fg=_MARKS[mark][1]) if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else mark


@app.command()
def why(dag_id: DagId, run: AnyRun = None, output: Output = Format.TABLE) -> None:
    """Say why nothing is running or a run is waiting, and what would change that."""
    from scheduler.actions.why import why
    from scheduler.cli.rows import wait_row

    with workspace().snapshot(dag_id) as ws:
        found = why(ws, dag_id, run)
    answers = [wait_row(wait, masker()) for wait in found]
    if output == Format.TABLE:
        print(*(cell(answer["message"]) for answer in answers), sep="\n")
    else:
        show(answers, output, "kind message")


@app.command()
def check(
    path: Annotated[Path | None, typer.Argument(metavar="[PATH]", help="A file or folder. Default: all DAGs.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 on warnings too.")] = False,
    output: Output = Format.TABLE,
) -> None:
    """Check DAG files for errors, and for what would go wrong in a backfill. It needs no database.

    The comment `# minisched: ignore[RULE]`, on a finding's line or the line above, silences it.
    """
    from scheduler.actions.check import check

    problems, files = check(path)
    if output == Format.TABLE:
        for file, line, level, rule, message in problems:
            print(cell(f"{file}:{line}: {level}[{rule}]: {message}"))
    else:
        show([problem._asdict() for problem in problems], output, "file line level rule message")
    errors = sum(problem.level == "error" for problem in problems)
    note(f"{counted(files, 'file')} checked: {counted(errors, 'error')}, {counted(len(problems) - errors, 'warning')}.")
    raise typer.Exit(bool(problems if strict else errors))

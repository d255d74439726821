"""Shows a backfill's progress: a bar on a terminal, and a line for each change in a pipe."""

import sys
from collections.abc import Callable
from contextlib import suppress

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from scheduler.actions import backfills
from scheduler.actions.workspace import Workspace
from scheduler.cli.common import note
from scheduler.cli.output import cell
from scheduler.daemon.foreground import Foreground
from scheduler.model.errors import Conflict
from scheduler.model.records import Backfill
from scheduler.model.spec import Json
from scheduler.model.states import BackfillState
from scheduler.model.words import duration


def follow(ws: Workspace, backfill: Backfill, show: Callable[[Json], None], *, only_watch: bool = False) -> None:
    on_terminal = sys.stderr.isatty()
    parts = BarColumn(bar_width=12), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    bar = Progress(*parts, console=Console(stderr=True), auto_refresh=False, redirect_stdout=False, transient=True)
    line = bar.add_task("", total=backfill.total)
    last: dict[str, str | None] = {}

    def draw() -> None:
        row = backfills.progress(ws, backfill.id)
        done, tasks = row["succeeded"] + row["failed"] + row["left_alone"], row["task_counts"]
        text = f"finished run {done} of {row['total']} | tasks " + " | ".join(f"{k}: {n}" for k, n in tasks.items())
        if on_terminal:
            short = f"run {done} of {row['total']} | running: {row['running']} | failed: {row['failed']}"
            left = f" | {duration(row['seconds_left'])} left" if row["seconds_left"] else ""
            bar.update(line, completed=done, description=short + left, refresh=True)
        elif text != last.get("text"):
            note(f"[backfill progress] {text}")
        waiting = row["reason"] if row["state"] == BackfillState.RUNNING else None
        if waiting and waiting != last.get("waiting"):
            note(f"Backfill {backfill.id}: {waiting}")
            if " run " in waiting:
                ws.mention_scheduler("that run waits")
        last.update(text=text, waiting=waiting)
        for task_id, awaited in row["waits"]:
            ws.note(cell(f"Task {task_id} waits for {awaited}."))

    if on_terminal:
        bar.start()
    try:
        ended = Foreground(ws.project, ws.db, backfill, lambda message: note(cell(message))).follow(
            draw, work=not only_watch
        )
    finally:
        if on_terminal:
            bar.stop()
    if not ended and only_watch:
        raise typer.Exit(1)
    if not ended:
        with suppress(Conflict):  # it ended just now
            backfills.pause(ws, backfill.id)
    row = backfills.describe(ws, backfill.id)
    show(row)
    sys.stdout.flush()
    if row["state"] == BackfillState.PAUSED:
        resume = f"`minisched backfill unpause {backfill.id}`" if only_watch else "the same command again"
        resume += " resumes it."
        note(f"Backfill {backfill.id} is paused: {row['reason'] or resume}")
        if row["running"]:
            ws.mention_scheduler(f"until then its {row['running']} running run(s) wait")
    elif row["state"] == BackfillState.CANCELLED:
        note(f"Backfill {backfill.id} was cancelled.")
    else:
        if row["failed"]:
            note(f"{row['failed']} run(s) failed. `minisched backfill show {backfill.id}` names them.")
        if "in flight" in (row["reason"] or ""):
            note("Some points were passed over because their runs were in flight. Those runs are not this backfill's.")
            ws.mention_scheduler("they wait")
        note("Backfill done.")
    raise typer.Exit(row["state"] != BackfillState.SUCCESS)

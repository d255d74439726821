"""Shows a backfill's progress: a bar on a terminal, and a line for each change in a pipe."""

import sys
from contextlib import suppress

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from scheduler.actions import backfills
from scheduler.actions.workspace import Workspace
from scheduler.cli.common import Format, note
from scheduler.cli.output import cell, show
from scheduler.daemon.foreground import Foreground
from scheduler.model.errors import Conflict
from scheduler.model.records import Backfill
from scheduler.model.states import BackfillState


def follow(ws: Workspace, backfill: Backfill, output: Format, columns: str) -> None:
    on_terminal = sys.stderr.isatty()
    parts = BarColumn(bar_width=20), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    bar = Progress(*parts, console=Console(stderr=True), auto_refresh=False, redirect_stdout=False, transient=True)
    line = bar.add_task("", total=backfill.total)
    last: dict[str, str | None] = {}

    def draw() -> None:
        row = backfills.progress(ws, backfill.id)
        done, tasks = row["succeeded"] + row["failed"] + row["left_alone"], row["task_counts"]
        text = f"finished run {done} of {row['total']} | tasks " + " | ".join(f"{k}: {n}" for k, n in tasks.items())
        if on_terminal:
            short = f"run {done} of {row['total']} | running: {row['running']} | failed: {row['failed']}"
            bar.update(line, completed=done, description=short, refresh=True)
        elif text != last.get("text"):
            note(f"[backfill progress] {text}")
        waiting = row["reason"] if row["state"] == BackfillState.RUNNING else None
        if waiting and waiting != last.get("waiting"):
            note(f"Backfill {backfill.id}: {waiting}")
            if " run " in waiting:
                ws.mention_scheduler("that run waits")
        last.update(text=text, waiting=waiting)

    if on_terminal:
        bar.start()
    try:
        ended = Foreground(ws.project, ws.db, backfill, lambda message: note(cell(message))).follow(draw)
    finally:
        if on_terminal:
            bar.stop()
    if not ended:
        with suppress(Conflict):  # it ended just now
            backfills.pause(ws, backfill.id)
    row = backfills.describe(ws, backfill.id)
    show([row], output, columns)
    sys.stdout.flush()
    if row["state"] == BackfillState.PAUSED:
        note(f"Backfill {backfill.id} is paused: {row['reason'] or 'the same command again resumes it.'}")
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

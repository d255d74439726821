"""Shows a backfill's progress: a bar on a terminal, and a line for each change in a pipe."""

import sys
from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import Any

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from scheduler.actions.backfill import steer
from scheduler.actions.backfill.status import BackfillStatus, TaskProgress, describe, task_progress
from scheduler.actions.services import follow_backfill
from scheduler.actions.workspace import Workspace
from scheduler.cli.alerts import sender
from scheduler.cli.output import cell, masker, note
from scheduler.cli.words import say
from scheduler.common.errors import Conflict
from scheduler.common.messages import Message, SteerBackfill, counted
from scheduler.core.model.records import Backfill
from scheduler.core.model.states import BUSY_TASK, FAILED_TASK, MID_TRY, BackfillState, TaskState
from scheduler.wording.backfills import reason, waits_for_others
from scheduler.wording.figures import duration


class TroubleLog:
    """Progress has a display of its own, so only what went wrong is told."""

    def info(self, event: str, **details: Any) -> None:
        pass

    def warning(self, event: str, **details: Any) -> None:
        if "task_id" in details:
            cause = masker().value(details.get("reason") or event)
            note(cell(f"Task {details['task_id']} of run {details['run_id']}: {cause}"))
        elif event == "preload_failed":
            note(cell(f"Tasks go on without preloading {details['module']}: {details['reason']}"))

    def error(self, event: str, **details: Any) -> None:
        note(cell(f"{event}: {details.get('error') or repr(details.get('exc_info'))}"))


class _Display:
    def __init__(self, ws: Workspace, backfill: Backfill) -> None:
        self._ws = ws
        self._backfill = backfill
        self._last_line = ""
        self._last_reason: Message = ()
        columns = BarColumn(bar_width=12), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
        console = Console(stderr=True)
        self.bar = Progress(*columns, console=console, auto_refresh=False, redirect_stdout=False, transient=True)
        self._bar_task = self.bar.add_task("", total=backfill.total)

    def draw(self) -> None:
        with self._ws.snapshot(refresh=False) as ws:
            status = describe(ws, self._backfill.id)
            tasks = task_progress(ws, status.backfill)
        if sys.stderr.isatty():
            self._draw_bar(status)
        elif (line := _line(status, tasks)) != self._last_line:
            self._last_line = line
            note(line)
        self._tell_reason(status)
        for task_id, wait in tasks.sensor_waits:
            self._ws.note(f"Task {task_id} waits for {wait.words}.")
            if wait.runs and not wait.is_held:
                self._ws.mention_scheduler("that run waits")

    def _draw_bar(self, status: BackfillStatus) -> None:
        text = f"{_unit(status)} {status.done} of {status.backfill.total}"
        text += f" | running: {status.running} | failed: {status.failed}"
        if status.seconds_left:
            text += f" | {duration(status.seconds_left)} left"
        self.bar.update(self._bar_task, completed=status.done, description=text, refresh=True)

    def _tell_reason(self, status: BackfillStatus) -> None:
        backfill = status.backfill
        message = reason(status) if backfill.state == BackfillState.RUNNING else ()
        if message and message != self._last_reason:
            note(f"Backfill {backfill.id}: {say(message)}")
            if any(map(waits_for_others, backfill.plans)):
                self._ws.mention_scheduler("that run waits")
        self._last_reason = message


def _unit(status: BackfillStatus) -> str:
    """Return the word for what a backfill's figures count."""
    return "window" if any(plan.windows_per_run > 1 for plan in status.backfill.plans) else "run"


def _line(status: BackfillStatus, tasks: TaskProgress) -> str:
    states = tasks.states
    waiting = states[TaskState.WAITING] + states[TaskState.UP_FOR_RETRY]
    running = sum(states[state] for state in BUSY_TASK | MID_TRY)
    failed = sum(states[state] for state in FAILED_TASK)
    line = f"[backfill progress] finished {_unit(status)} {status.done} of {status.backfill.total}"
    line += f" | tasks waiting: {waiting} | succeeded: {states[TaskState.SUCCESS]}"
    return f"{line} | running: {running} | failed: {failed}"


def follow(
    ws: Workspace, backfill: Backfill, show: Callable[[BackfillStatus], None], *, only_watch: bool = False
) -> None:
    display = _Display(ws, backfill)
    if sys.stderr.isatty():
        display.bar.start()
    try:
        with nullcontext() if only_watch else sender(ws, TroubleLog()):
            ended = follow_backfill(ws, backfill, TroubleLog(), display.draw, work=not only_watch)
    finally:
        if sys.stderr.isatty():
            display.bar.stop()
    if not ended and only_watch:
        raise typer.Exit(1)
    if not ended:
        with suppress(Conflict):  # it ended just now
            steer.pause(ws, backfill.id)
    status = describe(ws, backfill.id)
    show(status)
    sys.stdout.flush()
    _tell_ending(ws, status, only_watch=only_watch)
    raise typer.Exit(status.backfill.state != BackfillState.SUCCESS)


def _tell_ending(ws: Workspace, status: BackfillStatus, *, only_watch: bool) -> None:
    backfill = status.backfill
    if backfill.state == BackfillState.PAUSED:
        resume: Message = ("the same command again resumes it.",)
        if only_watch:
            resume = "to go on, ", SteerBackfill("unpause", backfill.id), "."
        ws.note(f"Backfill {backfill.id} is paused: ", *(reason(status) or resume))
        if status.running:
            ws.mention_scheduler(f"until then its {counted(status.running, f'running {_unit(status)}')} must wait")
    elif backfill.state == BackfillState.CANCELLED:
        note(f"Backfill {backfill.id} was cancelled.")
    else:
        which = " To see which, ", SteerBackfill("show", backfill.id), "."
        if status.failed:
            ws.note(f"{counted(status.failed, _unit(status))} failed.", *which)
        if status.blocked:
            ws.note(f"{counted(status.blocked, 'window was', 'windows were')} not run, for lack of an input.", *which)
        if status.in_flight:
            note("Some points were passed over because their runs were in flight. Those runs are not this backfill's.")
            ws.mention_scheduler("they wait")
        note(f"Backfill {backfill.id} failed." if backfill.state == BackfillState.FAILED else "Backfill done.")

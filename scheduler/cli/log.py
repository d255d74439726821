"""The scheduler's log: one event for each thing that happened."""

import atexit
import json
import select
import sys
import threading
import time
from contextlib import suppress
from datetime import datetime
from enum import Enum
from functools import partial
from queue import Full, Queue
from typing import Any

import structlog
from structlog.typing import EventDict, Processor

from scheduler.actions.masking import masker, masker_without_database
from scheduler.actions.workspace import Workspace
from scheduler.cli.words import worded
from scheduler.common.masking import masked_rows

_MOST_WAITING = 10_000  # lines
_PATIENCE_SECONDS = 5  # at exit, for a reader that takes nothing


class _Lines:
    """A full disk, or a pipe that is closed or no longer read, costs us lines and not the scheduler."""

    def __init__(self) -> None:
        self._out = sys.stdout
        self._waiting: Queue[str] = Queue(_MOST_WAITING)
        self._writer: threading.Thread | None = None
        self._dropped = 0

    def info(self, line: str) -> None:
        if not self._waiting.unfinished_tasks and self._has_room(line):
            self._write(line)
            return
        if not self._writer:
            self._writer = threading.Thread(target=self._write_waiting, daemon=True)
            self._writer.start()
            atexit.register(self._drain)
        try:
            self._waiting.put_nowait(line)
        except Full:
            self._dropped += 1

    warning = error = info

    def _has_room(self, line: str) -> bool:
        try:
            descriptor = self._out.fileno()
        except (OSError, ValueError):
            return True  # it is no pipe
        return len(line) * 4 < select.PIPE_BUF and bool(select.select([], [descriptor], [], 0)[1])

    def _write(self, line: str) -> None:
        with suppress(OSError, ValueError):
            self._out.write(line + "\n")
            self._out.flush()

    def _write_waiting(self) -> None:
        # Not through the stream, whose lock a blocked write would hold when the process wants to exit.
        descriptor = self._out.fileno()
        while True:
            line = self._waiting.get()
            if self._waiting.empty() and self._dropped:
                line += "\n" + json.dumps({"level": "warning", "event": "log_lines_dropped", "count": self._dropped})
                self._dropped = 0
            with suppress(OSError), open(descriptor, "wb", closefd=False) as file:
                file.write(line.encode(errors="backslashreplace") + b"\n")
            self._waiting.task_done()

    def _drain(self) -> None:
        left, deadline = None, 0.0
        while self._waiting.unfinished_tasks:
            if self._waiting.unfinished_tasks != left:
                left, deadline = self._waiting.unfinished_tasks, time.monotonic() + _PATIENCE_SECONDS
            elif time.monotonic() > deadline:
                return
            time.sleep(0.01)


def _plain(_: object, __: str, event: EventDict) -> EventDict:
    for name, value in event.items():
        if isinstance(value, datetime):
            event[name] = value.isoformat(timespec="seconds")
        elif isinstance(value, Enum):
            event[name] = value.value
        elif not isinstance(value, str | int | float):
            event[name] = worded(event)[name]
    return event


def _masked(ws: Workspace, _: object, __: str, event: EventDict) -> EventDict:
    # An event about a DAG comes of a transaction, so the database is there. Any other may be telling that it is not.
    knows_all = "dag_id" in event and "exception" not in event
    return dict(masked_rows(event, lambda: masker(ws) if knows_all else masker_without_database(ws)))


def make_log(ws: Workspace, *, as_json: bool, observe: Processor | None = None) -> Any:
    timestamp = structlog.processors.TimeStamper(fmt="iso" if as_json else "%Y-%m-%dT%H:%M:%SZ")
    steps: list[Any] = [structlog.processors.add_log_level, timestamp, _plain, *filter(None, [observe])]
    steps += [structlog.processors.format_exc_info, partial(_masked, ws)]
    if as_json:
        steps.append(structlog.processors.JSONRenderer())
    else:
        # rich's tracebacks would print local variables, passwords among them.
        plain = structlog.dev.plain_traceback
        colors = sys.stdout.isatty()
        steps.append(structlog.dev.ConsoleRenderer(18, colors=colors, exception_formatter=plain, sort_keys=False))
    return structlog.wrap_logger(_Lines(), processors=steps).bind()

"""The scheduler's log: one event for each thing that happened."""

import sys
from contextlib import suppress
from datetime import datetime
from enum import Enum
from typing import Any

import structlog
from structlog.typing import EventDict, Processor


class _Lines:
    """A full disk or a closed pipe costs us the line, and not the scheduler."""

    def info(self, line: str) -> None:
        with suppress(OSError, ValueError):
            sys.stdout.write(line + "\n")
            sys.stdout.flush()

    warning = error = info


def _plain(_: object, __: str, event: EventDict) -> EventDict:
    for name, value in event.items():
        if isinstance(value, datetime):
            event[name] = value.isoformat(timespec="seconds")
        elif isinstance(value, Enum):
            event[name] = value.value
    return event


def make_log(*, as_json: bool, observe: Processor | None = None) -> Any:
    stamp = structlog.processors.TimeStamper(fmt="iso" if as_json else "%Y-%m-%dT%H:%M:%SZ")
    steps: list[Any] = [structlog.processors.add_log_level, stamp, _plain, *filter(None, [observe])]
    if as_json:
        steps += [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    else:
        # rich's tracebacks would print local variables, passwords among them.
        plain = structlog.dev.plain_traceback
        colors = sys.stdout.isatty()
        steps.append(structlog.dev.ConsoleRenderer(18, colors=colors, exception_formatter=plain, sort_keys=False))
    return structlog.wrap_logger(_Lines(), processors=steps).bind()

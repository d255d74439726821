"""A triggerer: one process that runs many triggers. `executors/triggers.py` starts it, and it ends with its parent.

Its main thread takes the messages and imports what triggers need. Their loop runs in another thread.
"""

import asyncio
import io
import logging
import mmap
import os
import resource
import signal
import sys
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from scheduler.common.project import Project
from scheduler.common.workloads import Outcome, Workload
from scheduler.parsing.loader import Loader
from scheduler.process import background, claim
from scheduler.process.channel import Channel
from scheduler.process.logs import open_log
from scheduler.process.messages import FileLoaded, Fired, RunTriggers, StopTrigger, Watch
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.execution.masking import masked
from scheduler.task_runner import task_log
from scheduler.task_runner.watching import Watching, watching

_LONGEST_STEP_SECONDS = 2  # A trigger that blocks the loop for longer ends the process.
_MARK_BYTES = 128
_workload: ContextVar[list[Workload]] = ContextVar("workload")  # of the trigger whose code is running


class _Loop(asyncio.SelectorEventLoop):
    """Marks which trigger runs, for the parent to read if the process dies."""

    def __init__(self, mark: mmap.mmap, limit: float) -> None:
        super().__init__()
        self._mark, self._limit = mark, limit

    def call_soon(self, callback: Callable[..., object], *args: Any, context: Any = None) -> asyncio.Handle:  # type: ignore[override]
        return super().call_soon(self._step, callback, args, context=context)

    def _step(self, callback: Callable[..., object], args: tuple[Any, ...]) -> None:
        token = workloads[0].token if (workloads := _workload.get(None)) else ""
        self._mark[:] = token.encode().ljust(_MARK_BYTES, b"\0")
        signal.setitimer(signal.ITIMER_REAL, self._limit)
        try:
            callback(*args)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            self._mark[:] = bytes(_MARK_BYTES)


class _TaskLogs(io.TextIOBase):
    """Stands for stdout and stderr. What a trigger prints goes to its own task's log."""

    encoding = "utf-8"

    def __init__(self, project: Project) -> None:
        self._project = project

    def write(self, text: str) -> int:
        if workloads := _workload.get(None):
            with suppress(OSError), open(open_log(self._project, workloads[0]), "wb") as log:
                log.write(masked(text).encode(errors="backslashreplace"))
        return len(text)


@dataclass
class _Running:
    watching: Watching
    loop: asyncio.AbstractEventLoop
    logs_to: list[Workload]


class _Triggerer:
    def __init__(self, project: Project, channel: Channel, job: RunTriggers, dags: dict[str, DAG]) -> None:
        self._project, self._channel, self._dags = project, channel, dags
        with open(os.open(job.mark, os.O_RDWR | os.O_CREAT, 0o600), "r+b") as file:
            file.write(bytes(_MARK_BYTES))
            file.flush()
            self._mark = mmap.mmap(file.fileno(), _MARK_BYTES)
        self._shared = None if job.threads else self._new_loop(_LONGEST_STEP_SECONDS)
        self._running: dict[str, _Running] = {}  # by token
        self._between_events: dict[tuple[str, str], _Running] = {}  # the watchers of assets
        self._sending = threading.Lock()

    def _new_loop(self, limit: float) -> _Loop:
        loop = _Loop(self._mark, limit)

        def run() -> None:
            try:
                loop.run_forever()
            except BaseException:  # such as a `sys.exit` in a task that a trigger has made
                background.exit_with_group()
            loop.close()

        threading.Thread(target=run, daemon=True).start()
        return loop

    def start(self, workload: Workload, stop: StopTrigger | None) -> None:
        running = self._between_events.pop((workload.watched or "", workload.task_id), None)
        _workload.set(logs_to := running.logs_to if running else [workload])
        logs_to[0] = workload
        if not running:
            self._mark[:] = workload.token.encode().ljust(_MARK_BYTES, b"\0")
            running = _Running(watching(workload, self._dags), self._shared or self._new_loop(0), logs_to)
            self._mark[:] = bytes(_MARK_BYTES)
        self._running[workload.token] = running
        if stop:
            self.stop(stop)
        asyncio.run_coroutine_threadsafe(self._report(running, running.watching.outcome()), running.loop)

    def stop(self, message: StopTrigger) -> None:
        if running := self._running.get(message.token):
            _workload.set(running.logs_to)
            print(f"[minisched] stopping the trigger: {message.reason}")
            with suppress(RuntimeError):  # Its loop has just ended.
                running.loop.call_soon_threadsafe(running.watching.stop)

    async def _report(self, running: _Running, waiting: Coroutine[None, None, Outcome]) -> None:
        outcome, workload = await waiting, running.logs_to[0]
        sys.stdout.write(task_log.closing_line(outcome))
        claim.leave(self._project, workload.token, outcome)
        del self._running[workload.token]
        if outcome.asset_updates:
            self._between_events[workload.watched or "", workload.task_id] = running
        elif running.loop is not self._shared:
            running.loop.stop()
        signal.setitimer(signal.ITIMER_REAL, 0)  # A parent that is busy is no fault of the trigger's.
        with self._sending:
            self._channel.send(Fired(workload.token, outcome))


def run_triggers(project: Project, channel: Channel, job: RunTriggers) -> None:
    background.begin(channel)
    signal.signal(signal.SIGTERM, lambda *_: None)  # A service manager that stops the scheduler may signal us too.
    with suppress(ValueError, OSError):  # Each trigger may have a connection open.
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    sys.stdout = sys.stderr = _TaskLogs(project)
    for handler in logging.root.handlers:
        if isinstance(handler, logging.StreamHandler):
            handler.setStream(sys.stdout)
    dags = Loader.reporting_to(channel, project, job.path, job.version).load() if job.path else {}
    triggerer = _Triggerer(project, channel, job, dags)
    channel.send(FileLoaded())
    while message := channel.wait():
        if isinstance(message, Watch):
            triggerer.start(message.workload, message.stop)
        elif isinstance(message, StopTrigger):
            triggerer.stop(message)
    with suppress(OSError):
        os.unlink(job.mark)
    background.exit_with_group()  # No trigger is cancelled, since it might cancel its remote job.

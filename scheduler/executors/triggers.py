"""Runs triggers on this machine, many to a process. Such a triggerer begins with its first, and ends after its last.

A library's triggers share one. A project's own get one for each version of their DAG file. When a triggerer dies, its
mark tells which trigger was running. Triggers of that class then go to one that gives each a thread.
"""

import json
import math
import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from scheduler.common.project import Project
from scheduler.common.workloads import Outcome, Result, Workload
from scheduler.process import claim, logs
from scheduler.process.channel import Channel
from scheduler.process.events import Events
from scheduler.process.launcher import Launcher
from scheduler.process.messages import Failed, FileLoaded, Fired, RunTriggers, StopTrigger, Watch

_IDLE_SECONDS = 2
_RETRY_SECONDS = 2  # times the failures so far
_MOST_FAILURES = 5


class _Kind(NamedTuple):
    path: str | None
    version: str | None
    apart: str | None  # the class that it is for


@dataclass(eq=False)
class _Triggerer:
    kind: _Kind
    channel: Channel
    mark: Path
    tokens: set[str] = field(default_factory=set)
    idle_since: float = 0
    error: str | None = "the process that was to run it died"  # until it has loaded


@dataclass
class _Trigger:
    workload: Workload
    triggerer: _Triggerer | None = None
    failures: int = 0
    stop: StopTrigger | None = None

    @property
    def name(self) -> str:
        spec = self.workload.wait and self.workload.wait.trigger
        return spec.name if spec else self.workload.task_id


class Triggers:
    def __init__(self, project: Project, launcher: Launcher, events: Events, outcomes: dict[str, Outcome]) -> None:
        self._project, self._launcher, self._events, self._outcomes = project, launcher, events, outcomes
        self.running: dict[str, _Trigger] = {}
        self._triggerers: dict[_Kind, _Triggerer] = {}
        self._apart: set[str] = set()
        self._start_at: dict[str, float] = {}  # by token, like the next
        self._give_up_at: dict[str, float] = {}

    def versions(self) -> Iterator[str | None]:
        return (trigger.workload.code_version for trigger in self.running.values())

    def start(self, workload: Workload) -> None:
        self.running[workload.token] = _Trigger(workload)
        self._send(workload.token)

    def _send(self, token: str) -> None:
        trigger = self.running[token]
        workload = trigger.workload
        if isinstance(left := claim.body_of(self._project, token), Outcome):  # It has fired, with no one to tell.
            self._end(token, left)
            return
        is_library = workload.wait and workload.wait.trigger and not workload.wait.trigger.needs_code
        apart = trigger.name if trigger.name in self._apart else None
        kind = _Kind(None, None, apart) if is_library else _Kind(workload.path, workload.code_version, apart)
        try:
            trigger.triggerer = triggerer = self._triggerers.get(kind) or self._launch(kind)
        except OSError as error:
            self._note_failure(token, f"no process could be started: {error.strerror}", later=True)
            return
        triggerer.tokens.add(token)
        self._events.send(triggerer.channel, Watch(workload, trigger.stop))

    def _launch(self, kind: _Kind) -> _Triggerer:
        mark = self._project.claims / f"{secrets.token_hex(8)}.mark"
        channel = self._launcher.start(RunTriggers(kind.path, kind.version, bool(kind.apart), str(mark)))
        self._triggerers[kind] = triggerer = _Triggerer(kind, channel, mark)
        self._events.watch(channel, lambda: self._read(triggerer))
        return triggerer

    def stop(self, token: str, reason: str | None) -> None:
        if (trigger := self.running.get(token)) and not trigger.stop:
            trigger.stop = StopTrigger(token, reason)
            self._give_up_at[token] = time.monotonic() + trigger.workload.grace + self._project.settings.parse_timeout
            if trigger.triggerer:
                self._events.send(trigger.triggerer.channel, trigger.stop)

    def _read(self, triggerer: _Triggerer) -> None:
        for message in triggerer.channel.receive():
            match message:
                case Fired(token, outcome) if token in triggerer.tokens:
                    self._end(token, outcome)
                case FileLoaded():
                    triggerer.error = None
                case Failed(error):
                    triggerer.error = error
        if triggerer.channel.ended:
            culprit = self._close(triggerer)
            for token in triggerer.tokens:
                self.running[token].triggerer = None
            if culprit in triggerer.tokens:
                self._apart.add(self.running[culprit].name)
            for token in triggerer.tokens:
                if triggerer.error:
                    self._note_failure(token, triggerer.error, later=True)
                elif token == culprit:
                    self._note_failure(token, "it ended or blocked its process", later=False)
                else:
                    self._send(token)

    def _note_failure(self, token: str, what: str, *, later: bool) -> None:
        trigger = self.running[token]
        trigger.failures += 1
        if trigger.failures == _MOST_FAILURES:
            self._fail(token, what)
            return
        logs.add_line(self._project, trigger.workload, f"the trigger {trigger.name} is started again: {what}")
        self._start_at[token] = time.monotonic() + (_RETRY_SECONDS * trigger.failures if later else 0)

    def _fail(self, token: str, what: str) -> None:
        trigger = self.running[token]
        error, wait = f"the trigger {trigger.name} failed: {what}", trigger.workload.wait
        wait = wait and replace(wait, trigger=None, event=json.dumps({"error": error}))
        self._end(token, Outcome(Result.RESCHEDULED, wait=wait) if wait else Outcome(Result.FAILED, error))

    def _end(self, token: str, outcome: Outcome) -> None:
        if triggerer := self.running.pop(token).triggerer:
            triggerer.tokens.discard(token)
            triggerer.idle_since = time.monotonic()
        self._start_at.pop(token, None)
        self._give_up_at.pop(token, None)
        self._outcomes[token] = outcome

    def poll(self) -> float:
        """Return the seconds until more is due."""
        now = time.monotonic()
        for token in [token for token, at in self._give_up_at.items() if at <= now]:
            self._fail(token, "it would not stop")
        for token in [token for token, at in self._start_at.items() if at <= now]:
            del self._start_at[token]
            self._send(token)
        for triggerer in list(self._triggerers.values()):
            if not triggerer.tokens and now > triggerer.idle_since + _IDLE_SECONDS:
                self._close(triggerer)
        return min(self._start_at.values(), default=math.inf) - now

    def _close(self, triggerer: _Triggerer) -> str | None:
        """That ends its process. Return the token that it has marked."""
        del self._triggerers[triggerer.kind]
        self._events.forget(triggerer.channel)
        triggerer.channel.close()
        with suppress(OSError):
            marked = triggerer.mark.read_text().strip("\0")
            triggerer.mark.unlink()
            return marked
        return None

    def hand_back(self) -> None:
        """End all triggers without telling them, so that they can go on elsewhere."""
        for triggerer in list(self._triggerers.values()):
            self._close(triggerer)
        for token in list(self.running):
            left = claim.body_of(self._project, token)
            self._end(token, left if isinstance(left, Outcome) else Outcome(Result.NOT_STARTED))

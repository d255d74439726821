"""Prunes logs by `log_retention`, a little at a time so that no run is late for it."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime

from scheduler.common.project import Project
from scheduler.core.engine.engine import Engine
from scheduler.process.logs import prune
from scheduler.store import logs
from scheduler.store.locks import Session

_SLICE_SECONDS = 0.005


class Retention:
    def __init__(self, project: Project, session: Session, engine: Engine) -> None:
        self._project, self._session, self._engine = project, session, engine
        self._keep = project.settings.log_retention * 86400
        self._round: Iterator[int] | None = None
        self._next = 0.0

    def poll(self) -> float:
        """Do what is due, and return the seconds until the next call is needed."""
        if (now := time.monotonic()) >= self._next:
            self._round = self._round or self._begin()
            for _ in self._round:
                if time.monotonic() > now + _SLICE_SECONDS:
                    self._next = now + 10 * _SLICE_SECONDS
                    break
            else:
                self._round = None
                self._next = now + min(3600, max(1, self._keep / 10))
        return self._next - now

    def _begin(self) -> Iterator[int]:
        # A run that starts later writes only logs that are too new for this round.
        runs = (active.run for dag_state in self._engine.in_flight.dags.values() for active in dag_state.runs.values())
        before = datetime.fromtimestamp(time.time() - self._keep, UTC)
        yield from prune(self._project, before.timestamp(), runs)
        removed = 1
        while removed:
            with self._session.transaction(writes=True) as tx:
                removed = logs.prune(tx, before, 50)
            yield removed

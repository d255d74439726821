"""The alerts that an address has yet to get, gathered into one message's worth."""

import hashlib
import zlib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection

from scheduler.actions.why import why
from scheduler.actions.workspace import Workspace
from scheduler.alerts import store as alerts
from scheduler.common import waits
from scheduler.common.alerts import RunLate, Trouble
from scheduler.core.runs import store as runs
from scheduler.store import locks

# Troubles come in heaps, so a message waits for a lull, but not for good.
LULL, LONGEST_WAIT = timedelta(seconds=3), timedelta(minutes=1)
_MOST_EXPLAINED = 5  # DAGs


class Batch(NamedTuple):
    troubles: list[Trouble]
    waits: dict[str, list[waits.Wait]]  # by DAG, why its latest late run waits
    last_id: int


def _hash(address: str) -> str:
    return hashlib.sha256(address.encode()).hexdigest()[:32]


class Outbox:
    """Where an address's recipients stand among the alerts. Of all processes, only one has it at a time."""

    def __init__(self, ws: Workspace, address: str, recipients: Collection[str]) -> None:
        self._ws = replace(ws, notify=lambda _: None, reads_files=False)
        self._hash = _hash(address)
        self._recipients = list(map(_hash, recipients))
        self._session = locks.Session(ws.db)
        self._is_ours = False

    def close(self) -> None:
        self._session.__exit__()

    def next_batch(self, recipient: str, *, at_once: bool = False) -> Batch | None:
        ws = self._ws
        if not self._is_ours:
            if not self._session.try_lock(locks.FIRST_ADDRESS - zlib.crc32(self._hash.encode()) % 2**30):
                return None
            self._is_ours = True
            with ws.db.write() as tx:
                alerts.enrol(tx, list(map(_hash, ws.project.settings.alert_urls)), self._recipients, self._hash)
        with self._session.transaction(writes=False) as tx:
            if not (span := alerts.unsent_span(tx, _hash(recipient))):
                return None
            first, last, last_id = span
            if not at_once and timedelta() <= ws.now() - last < LULL and ws.now() - first < LONGEST_WAIT:
                return None
            troubles = alerts.unsent(tx, _hash(recipient), last_id)
            late = _names_of_late_runs(tx, troubles)
        answers = {}
        for dag_id, run_id in late.items():
            with suppress(Exception):  # as when it has been deleted since. The alert must go out all the same.
                answers[dag_id] = [one for one in why(ws, dag_id, run_id) if one.cause.kind != waits.Late.kind]
        return Batch(troubles, answers, last_id)

    def note_sent(self, recipient: str, batch: Batch) -> None:
        with self._session.transaction(writes=True) as tx:
            alerts.note_sent(tx, _hash(recipient), batch.last_id, self._ws.now())


def _names_of_late_runs(tx: Connection, troubles: Collection[Trouble]) -> dict[str, str | None]:
    latest = {one.dag_id: one.logical_date for one in troubles if isinstance(one, RunLate)}
    found = {dag_id: runs.at(tx, dag_id, date) for dag_id, date in list(latest.items())[:_MOST_EXPLAINED]}
    return {dag_id: run.run_id if run else None for dag_id, run in found.items()}

"""Runs attempts on Celery workers. `store/workers.py` has the protocol."""

import time
from collections import ChainMap, defaultdict
from collections.abc import Container, Iterable, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection

from scheduler.common.codec import decode
from scheduler.common.records import WORKER_PREFIX, Worker, WorkerState
from scheduler.common.workloads import Outcome, Result, Workload
from scheduler.core.model.spec import GRACE_SECONDS
from scheduler.executors.celery.broker import Sender
from scheduler.executors.local import LocalExecutor
from scheduler.process.events import Events
from scheduler.store import orphans, workers
from scheduler.store.locks import Session

_REVIEW_SECONDS = 1  # A notification is only a hint on top of this.
_RESEND_SECONDS = 2
_WITHDRAWN = Outcome(Result.NOT_STARTED)


class _SeenHeartbeat(NamedTuple):
    heartbeat: datetime | None
    first_seen_at: float  # on our own monotonic clock


class CeleryExecutor:
    def __init__(self, url: str, session: Session, local: LocalExecutor, events: Events, log: Any) -> None:
        """`local` runs the callbacks that no attempt could, and sees out attempts from before workers were used."""
        self._session = session
        self._local = local
        self._log = log
        self.host = local.host
        self.new_token = local.new_token
        self.adopt_trigger = local.adopt_trigger
        self.workers: list[Worker] = []
        self._ended: dict[str, Outcome] = {}
        self._running: dict[str, float | None] = {}  # when each token was last sent to its worker
        self._to_offer: list[Workload] = []
        self._to_stop: set[str] = set()
        self._to_forget: set[str] = set()
        self._over: set[str] = set()  # every token with an outcome in the database, ours or not
        self._heartbeats: dict[str, _SeenHeartbeat] = {}
        self._worker_lost_at: dict[str, float] = {}  # by token
        self._has_news = False
        self._next_review = 0.0
        events.watch(session.listen(workers.CHANNEL, self._exchange_soon), self._exchange_soon)
        self._sender = Sender(url, log)

    def _exchange_soon(self) -> None:
        self._has_news = True

    def _review_soon(self) -> None:
        self._next_review = 0

    @property
    def outcomes(self) -> Mapping[str, Outcome]:
        return ChainMap(self._ended, self._local.outcomes)

    def start(self, workload: Workload) -> None:
        if not workload.worker:
            self._local.start(workload)
            return
        self._to_offer.append(workload)
        self._running[workload.token] = None
        self._exchange_soon()

    def adopt(self, token: str, host: str, timeout: float | None) -> None:
        if not host.startswith(WORKER_PREFIX):
            self._local.adopt(token, host, timeout)
        elif token not in self._running and token not in self._ended:
            self._running[token] = None
            self._review_soon()

    def stop(self, token: str, reason: str | None) -> None:
        self._local.stop(token, reason)
        if token in self._running:
            self._to_stop.add(token)
            self._review_soon()

    def is_over(self, token: str) -> bool:
        return token in self._over or self._local.is_over(token)

    def forget(self, token: str) -> None:
        if self._ended.pop(token, None):
            self._to_forget.add(token)
            self._exchange_soon()
        else:
            self._local.forget(token)

    def sweep(self, running: Container[str]) -> None:
        self._local.sweep(running)
        self._to_forget |= {token for token in self._over if token not in running}

    def poll(self) -> float:
        now = time.monotonic()
        try:
            if self._has_news or now >= self._next_review:
                self._exchange()
            if now >= self._next_review:
                self._review()
        except Exception:
            self._heartbeats.clear()  # While the database fails us, it may be failing the workers too.
            self._review_soon()
            raise
        return min(self._local.poll(), 0 if self._has_news else self._next_review - time.monotonic())

    def _exchange(self) -> None:
        """Hand out what is new, and take in what has ended."""
        self._has_news = False
        with self._session.transaction(writes=True) as tx:
            workers.forget(tx, self._to_forget)
            workers.offer(tx, self._to_offer)
            outcomes = workers.outcomes(tx)
        self._send((workload.token, workload.worker or "") for workload in self._to_offer)
        self._to_forget, self._to_offer, self._over = set(), [], set(outcomes)
        for token in filter(self._running.__contains__, outcomes):
            del self._running[token]
            self._ended[token] = decode(Outcome, outcomes[token])
            if self._ended[token].result == Result.NOT_STARTED:
                self._review_soon()  # Its worker may now lack the file, and must not get the task straight back.

    def _review(self) -> None:
        """Look at every worker and every attempt in flight, which would be too dear for each pass."""
        self._next_review = time.monotonic() + _REVIEW_SECONDS
        with self._session.transaction(writes=True) as tx:
            workers.ask_to_stop(tx, self._to_stop)
            standings = workers.standings(tx)  # These are read first, so that a worker with a claim is sure to be seen.
            present = {worker.name: worker for worker in workers.listed(tx) if not self._remove_if_lost(tx, worker)}
            still_open = [standing for standing in standings.values() if not standing.has_ended]
            for standing in still_open:
                if outcome := self._abandoned(tx, standing, present.get(standing.worker)):
                    workers.close(tx, standing, outcome)
                    self._exchange_soon()
        self.workers = list(present.values())
        self._heartbeats = {name: seen for name, seen in self._heartbeats.items() if name in present}
        abandoned = {token for token, standing in standings.items() if standing.worker not in present}
        self._worker_lost_at = {token: at for token, at in self._worker_lost_at.items() if token in abandoned}
        for token in self._running.keys() - standings.keys():
            del self._running[token]
            self._ended[token] = _WITHDRAWN
        self._to_stop.intersection_update(self._running)
        self._send((one.token, one.worker) for one in still_open if not one.claimed and self._is_due(one.token))

    def _is_due(self, token: str) -> bool:
        """Say whether a token that no worker has claimed is to be sent."""
        if token not in self._running:
            return False
        sent_at = self._running[token]
        return sent_at is None or (time.monotonic() >= sent_at + _RESEND_SECONDS and not self._sender.has_backlog)

    def _send(self, tokens: Iterable[tuple[str, str]]) -> None:
        by_worker = defaultdict(list)
        for token, worker in tokens:
            self._running[token] = time.monotonic()
            by_worker[worker].append(token)
        if by_worker:
            self._sender.send(by_worker)

    def _remove_if_lost(self, tx: Connection, worker: Worker) -> bool:
        """Give up a worker whose heartbeat has stood still for its timeout, by our own clock."""
        seen = self._heartbeats.get(worker.name)
        if seen is None or seen.heartbeat != worker.heartbeat:
            seen = _SeenHeartbeat(worker.heartbeat, time.monotonic())
            self._heartbeats[worker.name] = seen
        if time.monotonic() - seen.first_seen_at <= worker.timeout:
            return False
        removed = workers.remove(tx, worker)
        if removed:
            self._log.warning("worker_lost", worker=worker.name)
        return removed

    def _abandoned(self, tx: Connection, standing: workers.Standing, worker: Worker | None) -> Outcome | None:
        """Return an outcome for an attempt that its worker will never report."""
        if standing.claimed:
            if worker is None and self._grace_is_over(tx, standing.token):
                return Outcome(Result.FAILED, f"lost: its worker {standing.worker} stopped sending heartbeats")
            return None
        if worker is None or worker.state != WorkerState.READY or standing.token in self._to_stop:
            return _WITHDRAWN
        return None

    def _grace_is_over(self, tx: Connection, token: str) -> bool:
        """A worker's timeout leaves room for the usual grace. A task that has an `on_kill` may need the rest."""
        lost_at = self._worker_lost_at.setdefault(token, time.monotonic())
        return time.monotonic() >= lost_at + orphans.grace(tx, token) - GRACE_SECONDS

    def close(self) -> None:
        self._sender.close()

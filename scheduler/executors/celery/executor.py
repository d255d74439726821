"""Runs attempts on Celery workers. `store/workers.py` has the protocol."""

import time
from collections import ChainMap
from collections.abc import Container, Mapping
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from scheduler.executors.celery.broker import Sender
from scheduler.executors.local import LocalExecutor
from scheduler.model.codec import decode
from scheduler.model.records import WORKER_PREFIX, Worker
from scheduler.model.states import WorkerState
from scheduler.model.workloads import Outcome, Result, Workload
from scheduler.process.events import Events
from scheduler.store import workers
from scheduler.store.locks import Session

_SYNC_SECONDS = 1  # a notification is only a hint on top of this
_RESEND_SECONDS = 2


class CeleryExecutor:
    def __init__(self, url: str, session: Session, local: LocalExecutor, events: Events, log: Any) -> None:
        """`local` runs the callbacks that no attempt could, and sees out attempts from before workers were used."""
        self._session, self._local, self._log = session, local, log
        self.host, self.new_token = local.host, local.new_token
        self.workers: list[Worker] = []
        self._ended: dict[str, Outcome] = {}
        self._running: dict[str, float] = {}  # when to send its token, if it is still unclaimed by then
        self._offers: list[Workload] = []
        self._stops: set[str] = set()
        self._done: set[str] = set()
        self._over: set[str] = set()
        self._beats: dict[str, tuple[datetime | None, float]] = {}  # each worker's last, and when we first saw it
        self._next_sync = 0.0
        events.watch(session.listen(workers.CHANNEL, self._hurry), self._hurry)
        self._sender = Sender(url, log)

    def _hurry(self) -> None:
        self._next_sync = 0

    @property
    def outcomes(self) -> Mapping[str, Outcome]:
        return ChainMap(self._ended, self._local.outcomes)

    def start(self, workload: Workload) -> None:
        if not workload.worker:
            return self._local.start(workload)
        self._offers.append(workload)
        self._running[workload.token] = 0
        self._hurry()

    def adopt(self, token: str, host: str, timeout: float | None) -> None:
        if not host.startswith(WORKER_PREFIX):
            self._local.adopt(token, host, timeout)
        elif token not in self._running and token not in self._ended:
            self._running[token] = 0
            self._hurry()

    def stop(self, token: str, reason: str | None) -> None:
        self._local.stop(token, reason)
        if token in self._running:
            self._stops.add(token)
            self._hurry()

    def is_over(self, token: str) -> bool:
        return token in self._over or self._local.is_over(token)

    def forget(self, token: str) -> None:
        if self._ended.pop(token, None):
            self._done.add(token)
            self._hurry()
        else:
            self._local.forget(token)

    def sweep(self, running: Container[str]) -> None:
        self._local.sweep(running)
        self._done |= {token for token in self._over if token not in running}

    def poll(self) -> float:
        if time.monotonic() >= self._next_sync:
            self._next_sync = time.monotonic() + _SYNC_SECONDS
            try:
                self._sync()
            except Exception:
                self._beats.clear()  # while the database fails us, it may be failing the workers too
                self._hurry()
                raise
        return min(self._local.poll(), self._next_sync - time.monotonic())

    def _sync(self) -> None:
        with self._session.transaction(writes=True) as tx:
            workers.forget(tx, self._done)
            workers.offer(tx, self._offers)
            workers.ask_to_stop(tx, self._stops)
            standings = workers.standings(tx)  # first, so that a worker with a claim is sure to be seen
            present = {worker.name: worker for worker in workers.listed(tx) if not self._lost(tx, worker)}
            for standing in standings.values():
                if not standing.outcome and (outcome := self._verdict(standing, present.get(standing.worker))):
                    workers.close(tx, standing, outcome)
                    self._hurry()
        self._done, self._offers, self._stops = set(), [], self._stops.intersection(self._running)
        self.workers = list(present.values())
        self._beats = {name: beat for name, beat in self._beats.items() if name in present}
        self._over = {token for token, standing in standings.items() if standing.outcome}
        now, behind = time.monotonic(), self._sender.behind
        for token, send_at in list(self._running.items()):
            found = standings.get(token)
            if not found or found.outcome:
                del self._running[token]
                self._ended[token] = decode(Outcome, found.outcome) if found and found.outcome else _WITHDRAWN
            elif not found.claimed and now >= send_at and not (send_at and behind):
                self._running[token] = now + _RESEND_SECONDS
                self._sender.send(found.worker, token)

    def _lost(self, tx: Connection, worker: Worker) -> bool:
        """Give up a worker whose heartbeat has stood still for its timeout, by our own clock."""
        if worker.name not in self._beats or self._beats[worker.name][0] != worker.heartbeat:
            self._beats[worker.name] = worker.heartbeat, time.monotonic()
        if lost := time.monotonic() - self._beats[worker.name][1] > worker.timeout and workers.remove(tx, worker):
            self._log.warning("worker_lost", worker=worker.name)
        return lost

    def _verdict(self, standing: workers.Standing, worker: Worker | None) -> Outcome | None:
        if standing.claimed:
            lost = Outcome(Result.FAILED, f"lost: its worker {standing.worker} stopped sending heartbeats")
            return None if worker else lost
        wanted = worker and worker.state == WorkerState.READY and standing.token not in self._stops
        return None if wanted else _WITHDRAWN

    def close(self) -> None:
        self._sender.close()


_WITHDRAWN = Outcome(Result.NOT_STARTED)

"""A worker's loop: beat, claim, report, and drain when told to."""

import os
import secrets
import shutil
import socket
import time
from collections import deque
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from scheduler.executors.celery import broker
from scheduler.executors.celery.worker_attempts import Attempts
from scheduler.executors.local import LocalExecutor
from scheduler.model.errors import Unavailable
from scheduler.model.project import Project
from scheduler.model.records import WORKER_PREFIX, Worker
from scheduler.model.states import WorkerState
from scheduler.process import lease
from scheduler.process.events import Events
from scheduler.process.launcher import Launcher
from scheduler.process.signals import Signals
from scheduler.process.tree import GRACE_SECONDS
from scheduler.store import workers
from scheduler.store.database import Database

_BEAT_SECONDS = 1
_MARGIN_SECONDS = GRACE_SECONDS + 2  # from the lease's end to when the scheduler may give this worker up


class WorkerService:
    def __init__(self, project: Project, db: Database, log: Any, concurrency: int, queues: list[str]) -> None:
        host = socket.gethostname()
        self._me = Worker(
            name=f"{WORKER_PREFIX}{host}.{secrets.token_hex(3)}",
            host=host,
            pid=os.getpid(),
            queues=queues,
            concurrency=concurrency,
            timeout=project.settings.worker_timeout,
        )
        self._spool = project.state / "workers" / self._me.name
        self._project, self._db, self._log = replace(project, spool=self._spool), db, log
        self._tokens: deque[str] = deque()
        self._connected = False
        self._bell, self._ringer = socket.socketpair()
        self._ringer.setblocking(False)
        self._next_beat = 0.0

    # Celery's thread calls these two.

    def _received(self, token: str) -> None:
        self._tokens.append(token)
        self._ring()

    def _broker_changed(self, connected: bool) -> None:
        self._connected = connected
        self._ring()

    def _ring(self) -> None:
        with suppress(BlockingIOError):
            self._ringer.send(b"!")

    def run(self) -> None:
        with ExitStack() as stack:
            self._signals = stack.enter_context(closing(Signals()))
            broker.listen(self._project.settings.broker_url, self._me.name, self._received, self._broker_changed)
            self._make_spool(stack)
            events = stack.enter_context(closing(Events()))
            events.watch(self._signals, self._signals.take)
            events.watch(self._bell, lambda: self._bell.recv(4096))
            launcher = stack.enter_context(closing(Launcher(self._project)))
            executor = stack.enter_context(closing(LocalExecutor(self._project, launcher, events, lambda _: None)))
            self._attempts = Attempts(self._project, self._me, executor, self._log)
            self._loop(events, executor)
        self._log.info("worker_stopped")

    def _make_spool(self, stack: ExitStack) -> None:
        with self._db.read() as tx:
            known = {worker.name for worker in workers.listed(tx)}
        for left in self._spool.parent.glob("*"):  # by workers that were killed
            if left.name not in known and time.time() - left.stat().st_mtime > 60 and not lease.is_held(left):
                shutil.rmtree(left, ignore_errors=True)
        self._spool.mkdir(parents=True)
        stack.callback(shutil.rmtree, self._spool, ignore_errors=True)
        self._lease = stack.enter_context(closing(lease.Lease(self._spool)))

    def _loop(self, events: Events, executor: LocalExecutor) -> None:
        waiting = False
        while True:
            wait = executor.poll()
            if time.monotonic() > self._lease.until:
                self._attempts.stop_all(lease.ENDED)
            if self._signals.count > 1:
                self._attempts.stop_all("stopped: its worker was told twice to stop")
            try:
                news = self._state_changed() or self._tokens or executor.outcomes
                if time.monotonic() >= self._next_beat or (news and not waiting):
                    with self._db.without_transaction() as tx:
                        self._turn(tx)
                        if self._me.state == WorkerState.DRAINING and not self._attempts.running:
                            workers.leave(tx, self._me)
                            return
                    if waiting:
                        self._log.info("worker_resumed")
                    waiting = False
            except Unavailable as error:
                if not waiting:
                    self._log.error("worker_waiting", cause=str(error))
                waiting, self._next_beat = True, time.monotonic() + _BEAT_SECONDS / 2
                if self._signals.count > 1 or (self._signals.count and not self._attempts.running):
                    return
            events.wait(0 if executor.outcomes and not waiting else min(wait, self._next_beat - time.monotonic()))

    def _state_changed(self) -> bool:
        state = WorkerState.READY if self._connected else WorkerState.NO_BROKER
        state = WorkerState.DRAINING if self._signals.count else state
        if changed := state != self._me.state:
            self._me.state, self._next_beat = state, 0
            about = {"worker": self._me.name, "queues": self._me.queues, "concurrency": self._me.concurrency}
            note = self._log.warning if state == WorkerState.NO_BROKER else self._log.info
            note(f"worker_{state}", **about, running=len(self._attempts.running))
        return changed

    def _turn(self, tx: Connection) -> None:
        before, began = len(self._attempts.running), time.monotonic()
        if beats := began >= self._next_beat:
            self._attempts.review_lacks()
            workers.beat(tx, self._me)
            self._lease.extend(began + self._me.timeout - _MARGIN_SECONDS)
            self._next_beat = began + _BEAT_SECONDS
        self._attempts.report(tx)
        if len(self._attempts.running) < before:
            workers.notify(tx)
        tokens = [self._tokens.popleft() for _ in range(len(self._tokens))]
        if claims := tokens and not self._signals.count and time.monotonic() < self._lease.until:
            workers.claim(tx, self._me, tokens)
        if claims or beats:
            self._attempts.follow(tx)
        if beats:
            self._attempts.store_logs(tx)

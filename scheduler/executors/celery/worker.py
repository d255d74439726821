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

from scheduler.common.errors import Unavailable
from scheduler.common.project import Project
from scheduler.common.records import WORKER_PREFIX, Worker, WorkerState
from scheduler.core.model.spec import GRACE_SECONDS
from scheduler.executors.celery import broker
from scheduler.executors.celery.worker_attempts import Attempts
from scheduler.executors.local import LocalExecutor
from scheduler.process.events import Events
from scheduler.process.launcher import Launcher
from scheduler.process.lease import SLACK_SECONDS, Lease
from scheduler.process.signals import Signals
from scheduler.store import workers
from scheduler.store.database import Database

_BEAT_SECONDS = 1
_MARGIN_SECONDS = GRACE_SECONDS + SLACK_SECONDS  # from the lease's end to when the scheduler may give this worker up


class WorkerService:
    def __init__(self, project: Project, db: Database, log: Any, concurrency: int, queues: list[str]) -> None:
        host = socket.gethostname()
        name, limit = f"{WORKER_PREFIX}{host}.{secrets.token_hex(3)}", project.settings.worker_timeout
        self._me = Worker(name=name, host=host, pid=os.getpid(), queues=queues, concurrency=concurrency, timeout=limit)
        self._spool = project.state / "workers" / self._me.name
        self._project = replace(project, spool=self._spool)
        self._lease = Lease.of_worker(self._spool)
        self._db = db
        self._log = log
        self._database_is_away = False
        self._tokens: deque[str] = deque()
        self._connected = False
        self._wakeup_reader, self._wakeup_writer = socket.socketpair()
        self._wakeup_writer.setblocking(False)
        self._next_beat = 0.0

    # Celery's thread calls these two.

    def _received(self, token: str) -> None:
        self._tokens.append(token)
        self._wake_loop()

    def _broker_changed(self, connected: bool) -> None:
        self._connected = connected
        self._wake_loop()

    def _wake_loop(self) -> None:
        with suppress(BlockingIOError):
            self._wakeup_writer.send(b"!")

    def run(self) -> None:
        with ExitStack() as stack:
            self._signals = stack.enter_context(closing(Signals()))
            broker.listen(self._project.settings.broker_url, self._me.name, self._received, self._broker_changed)
            self._make_spool(stack)
            events = stack.enter_context(closing(Events()))
            events.watch(self._signals, self._signals.take)
            events.watch(self._wakeup_reader, lambda: self._wakeup_reader.recv(4096))
            launcher = stack.enter_context(closing(Launcher(self._project)))
            executor = LocalExecutor(self._project, launcher, events, self._log, lambda _: None, self._lease)
            stack.callback(executor.close)
            self._attempts = Attempts(self._project, self._me, executor, self._log)
            self._loop(events, executor)
        self._log.info("worker_stopped")

    def _make_spool(self, stack: ExitStack) -> None:
        with self._db.read() as tx:
            known = {worker.name for worker in workers.listed(tx)}
        for spool in self._spool.parent.glob(f"{WORKER_PREFIX}*"):  # Remove those that killed workers have left.
            is_forgotten = spool.name not in known and time.time() - spool.stat().st_mtime > 60
            if is_forgotten and not Lease.of_worker(spool).is_held():
                shutil.rmtree(spool, ignore_errors=True)
        self._spool.mkdir(parents=True)
        stack.callback(shutil.rmtree, self._spool, ignore_errors=True)

    def _loop(self, events: Events, executor: LocalExecutor) -> None:
        while True:
            wait = executor.poll()
            if self._lease.seconds_left() <= 0:
                self._attempts.stop_all(self._lease.why_ended)
            if self._signals.count > 1:
                self._attempts.stop_all("stopped: its worker was told twice to stop")
            if self._signals.count:
                executor.triggers.hand_back()
            state_changed = self._update_state()
            has_news = state_changed or self._tokens or executor.outcomes
            if time.monotonic() >= self._next_beat or (has_news and not self._database_is_away):
                may_exit = self._try_sync()
                if may_exit:
                    return
            if executor.outcomes and not self._database_is_away:
                events.wait(0)
            else:
                events.wait(min(wait, self._next_beat - time.monotonic()))

    def _update_state(self) -> bool:
        """Say whether the state has changed."""
        if self._signals.count:
            state = WorkerState.DRAINING
        elif self._connected:
            state = WorkerState.READY
        else:
            state = WorkerState.NO_BROKER
        if state == self._me.state:
            return False
        self._me.state = state
        self._next_beat = 0
        log = self._log.warning if state == WorkerState.NO_BROKER else self._log.info
        me, running = self._me, len(self._attempts.running)
        log(f"worker_{state}", worker=me.name, queues=me.queues, concurrency=me.concurrency, running=running)
        return True

    def _try_sync(self) -> bool:
        """Sync with the database if it is there, and say whether this worker is done."""
        try:
            with self._db.without_transaction() as tx:
                self._sync(tx)
                if self._me.state == WorkerState.DRAINING and not self._attempts.running:
                    workers.leave(tx, self._me)
                    return True
        except Unavailable as error:
            error.raise_if_lasting()
            if not self._database_is_away:
                self._log.error("worker_waiting", cause=str(error))
            self._database_is_away = True
            self._next_beat = time.monotonic() + _BEAT_SECONDS / 2
            has_drained = self._signals.count > 0 and not self._attempts.running
            return has_drained or self._signals.count > 1
        if self._database_is_away:
            self._log.info("worker_resumed")
        self._database_is_away = False
        return False

    def _sync(self, tx: Connection) -> None:
        began = time.monotonic()
        beat_is_due = began >= self._next_beat
        if beat_is_due:
            self._attempts.review_broken_files()
            workers.beat(tx, self._me)
            self._lease.extend(began + self._me.timeout - _MARGIN_SECONDS)
            self._next_beat = began + _BEAT_SECONDS

        running_before = len(self._attempts.running)
        self._attempts.report(tx)
        if len(self._attempts.running) < running_before:
            workers.notify(tx)

        tokens = [self._tokens.popleft() for _ in range(len(self._tokens))]
        will_claim = bool(tokens) and not self._signals.count and self._lease.seconds_left() > 0
        if will_claim:
            workers.claim(tx, self._me, tokens)
        if will_claim or beat_is_due:
            self._attempts.follow(tx)
        if beat_is_due:
            self._attempts.store_logs(tx)

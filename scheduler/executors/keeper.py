"""The keeper: a child that sees this host's attempts out when the scheduler or the worker that started them can't.

It kills what an attempt that has died left running. While a scheduler doesn't extend its lease, the keeper reports the
attempts to the database and extends the lease in its stead. So they go on for as long as the host is in touch, and
a scheduler on another host gets their outcomes and can have them stopped. It does nothing while all is well.
"""

import select
import signal
import time
from functools import cached_property
from typing import TYPE_CHECKING

from scheduler.common.errors import Unavailable
from scheduler.common.project import Project
from scheduler.common.workloads import Outcome, Workload
from scheduler.process import background, claim, logs
from scheduler.process.channel import Channel
from scheduler.process.lease import Lease, schedulers_seconds
from scheduler.process.tree import Tree

if TYPE_CHECKING:
    from scheduler.store.database import Database

_POLL_SECONDS = 0.1
_IDLE_SECONDS = 1
_REPORT_SECONDS = 2  # A scheduler extends its lease every second.


def keep(project: Project, channel: Channel, lease: Lease) -> None:
    background.begin(channel)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # A service manager that stops the scheduler may signal us too.
    keeper = _Keeper(project, lease)
    wait: float = _IDLE_SECONDS
    while not channel.ended:
        if select.select([channel], [], [], wait)[0]:
            channel.receive()
        wait = _IDLE_SECONDS
        if keeper.report_is_due():  # Our parent is frozen, or cut off.
            keeper.look()
            wait = _POLL_SECONDS
    keeper.withdraw_offers()
    while keeper.look():
        time.sleep(_POLL_SECONDS)
        if not lease.is_workers and lease.is_held():
            return  # The next scheduler has come, with a keeper of its own.


class _Keeper:
    def __init__(self, project: Project, lease: Lease) -> None:
        self._project = project
        self._lease = lease
        self._ended: dict[str, Outcome] = {}
        self._reported: set[str] = set()
        self._stopping: dict[str, Tree] = {}
        self._next_try = 0.0

    def withdraw_offers(self) -> None:
        """Otherwise an attempt might start after we have gone."""
        for token in claim.tokens(self._project, "new"):
            self._inspect(token)

    def look(self) -> bool:
        """Do what is due, and say whether there is more to come."""
        started = claim.tokens(self._project, "run")
        for token in started:
            if token not in self._ended and claim.is_over(self._project, token):
                self._inspect(token)
        standing = dict.fromkeys(started) | self._ended
        if standing and self.report_is_due() and time.monotonic() >= self._next_try:
            self._next_try = time.monotonic() + _IDLE_SECONDS
            try:
                self._report(standing)
            except (Unavailable, OSError) as error:  # If that goes on, the lease ends.
                if isinstance(error, Unavailable) and error.lasting:
                    self._reported = set(self._ended)  # It is of no use to stay for these.
        for token, tree in self._stopping.items():
            if pid := claim.living_pid(self._project, token, to_kill=True):
                tree.terminate(pid)
        if None in standing.values():
            return True
        return not (self._lease.is_workers or self._lease.has_ended() or self._reported.issuperset(standing))

    def _inspect(self, token: str) -> None:
        if outcome := claim.inspect(self._project, token):
            if outcome == claim.LOST or token in self._stopping:
                self._stopping.pop(token, Tree(token)).sweep()
            self._ended[token] = outcome

    def report_is_due(self) -> bool:
        age = schedulers_seconds(self._project) - self._lease.seconds_left()
        return not self._lease.is_workers and age > _REPORT_SECONDS

    def _report(self, standing: dict[str, Outcome | None]) -> None:
        from scheduler.store import orphans

        began = time.monotonic()
        offered = dict.fromkeys(claim.tokens(self._project, "new") + claim.tokens(self._project, "run"))
        with self._db.without_transaction() as tx:
            running = orphans.report(tx, offered | standing)
            orphans.forget_ended(tx)
        self._lease.extend(began + schedulers_seconds(self._project))
        self._reported = {token for token, outcome in standing.items() if outcome}
        for token in standing.keys() - self._reported - self._stopping.keys():
            if token not in running:
                if claim.database_id(self._project) in token.split("-"):
                    self._stop(token, "the scheduler has given the attempt up")
            elif running[token].stop:
                self._stop(token, running[token].reason)

    def _stop(self, token: str, reason: str | None) -> None:
        workload = claim.body_of(self._project, token)
        if isinstance(workload, Workload) and not workload.event:  # A callback is no attempt in the database.
            if reason:
                logs.add_line(self._project, workload, f"stopping the task: {reason}")
            self._stopping[token] = Tree(token, workload.grace)

    @cached_property
    def _db(self) -> "Database":
        from scheduler.store.database import Database  # It brings SQLAlchemy, which most keepers never need.

        return Database(self._project)

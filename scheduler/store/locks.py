"""Locks that end with the process that holds them: files beside SQLite, advisory locks on Postgres.

The active scheduler holds `SCHEDULER`, then `WORK`. A backfill in the foreground shares `WORK` with
others of its kind, holds its own lock, and lets go once it sees that `SCHEDULER` is taken.

An advisory lock belongs to a session of the server, which a pooler may pass from client to client. So behind a
pooler we mark our session, take no lock unless it is ours alone, and look for the mark in each transaction.
"""

import fcntl
import os
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

import sqlalchemy as sa

from scheduler.common.errors import Unavailable, UserError
from scheduler.store.database import Database, is_pooled

SETUP, SCHEDULER, WORK = -1, -2, -3  # a backfill's own lock is its id
STALLED = 0  # the active scheduler holds it while it can make no run. Unlike a row, that needs no write.
FIRST_ADDRESS = -4  # from here down, the locks of those who send alerts

_NAMESPACE = 0x6D696E69  # keeps our advisory locks apart from other programs'
_HELD = sa.text(
    "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND granted AND classid = :space AND objid = :key"
    " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)
_SET_MARK = sa.text("SELECT set_config('minisched.holder', :mark, false)")
_MARK = sa.text("SELECT current_setting('minisched.holder', true)")


def _flock(db: Database, key: int, *, shared: bool) -> int | None:
    name = {SETUP: "setup", SCHEDULER: "scheduler", WORK: "work", STALLED: "stalled"}.get(key, f"backfill-{key}")
    name = f"alerts{key}" if key <= FIRST_ADDRESS else name
    try:
        descriptor = os.open(f"{db.file}.{name}.lock", os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        lasting = isinstance(error, PermissionError)
        raise Unavailable(f"Can't lock the database {db.name}: {error}.", lasting=lasting) from None
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


def scheduler_is_active(db: Database, tx: sa.Connection) -> bool:
    return is_held(db, tx, SCHEDULER)


def is_held(db: Database, tx: sa.Connection, key: int) -> bool:
    if not db.file:
        return bool(tx.scalar(_HELD, {"space": _NAMESPACE, "key": key % 2**32}))
    if (descriptor := _flock(db, key, shared=True)) is not None:
        os.close(descriptor)
    return descriptor is None


class Session:
    """One connection and the locks that go with it. Once they are lost, it can write no more."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self._files: dict[int, int] = {}  # by key
        self._is_stalled = False
        self._mark = secrets.token_hex(8)
        with db.explained():
            self.connection = db.engine.connect()
        try:
            if is_pooled(self.connection):
                self._mark_as_ours()
        except BaseException:
            self.__exit__()
            raise

    def _mark_as_ours(self) -> None:
        with self.db.transaction(self.connection, writes=False) as tx:
            tx.execute(_SET_MARK, {"mark": self._mark})
        # Whichever session a pooler hands out next, we soon miss our mark or another client sees it.
        for _ in range(3):
            with self.db.transaction(self.connection, writes=False) as tx:
                kept = tx.scalar(_MARK) == self._mark
            with self.db.read() as other:
                shared = other.scalar(_MARK) == self._mark
            if shared or not kept:
                raise UserError(
                    f"The database {self.db.name} is behind a pooler that shares its sessions, as PgBouncer does in "
                    "transaction mode, so no lock would keep a second scheduler out. "
                    "Set database_url to Postgres itself, or to a pool in session mode."
                )

    def try_lock(self, key: int, *, shared: bool = False) -> bool:
        if self.db.file:
            if (descriptor := _flock(self.db, key, shared=shared)) is not None:
                self._files[key] = descriptor
            return descriptor is not None
        function = sa.func.pg_try_advisory_lock_shared if shared else sa.func.pg_try_advisory_lock
        with self.transaction(writes=False) as tx:
            return bool(tx.scalar(sa.select(function(_NAMESPACE, key))))

    def wait_for_lock(self, key: int) -> bool:
        """Try for a moment, since a command that asks whether a lock is taken holds it for an instant."""
        for _ in range(5):
            if self.try_lock(key):
                return True
            time.sleep(0.05)
        return False

    def show_stalled(self, stalled: bool) -> None:
        """Take or drop `STALLED`. Without a database there is no lock to show, and no one to see it."""
        with suppress(Unavailable):
            if stalled:
                self._is_stalled = self._is_stalled or self.wait_for_lock(STALLED)
            elif self._is_stalled:
                self._unlock(STALLED)
                self._is_stalled = False

    def _unlock(self, key: int) -> None:
        if self.db.file:
            os.close(self._files.pop(key))
            return
        with self.transaction(writes=False) as tx:
            tx.execute(sa.select(sa.func.pg_advisory_unlock(_NAMESPACE, key)))

    def listen(self, channel: str, heard: Callable[[], None]) -> Any:
        """Have Postgres's notifications call `heard` during a query. Return what turns readable between queries."""
        with self.transaction(writes=True) as tx:
            tx.exec_driver_sql(f"LISTEN {channel}")
        driver: Any = self.connection.connection.driver_connection
        driver.add_notify_handler(lambda _: heard())
        return driver

    @property
    def lost(self) -> bool:
        return self.connection.invalidated or any(os.fstat(file).st_nlink == 0 for file in self._files.values())

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[sa.Connection]:
        # Left to itself, SQLAlchemy would connect anew and go on writing without the lock.
        if self.lost:
            raise Unavailable(f"Lost the lock on the database {self.db.name}.")
        with self.db.transaction(self.connection, writes=writes) as tx:
            if is_pooled(tx) and tx.scalar(_MARK) != self._mark:
                tx.invalidate()
                raise Unavailable(f"Lost the lock on the database {self.db.name}: its pooler changed our session.")
            yield tx

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(sa.exc.SQLAlchemyError):
            self.connection.invalidate()  # back in the pool, it would keep its locks
        self.connection.close()
        while self._files:
            os.close(self._files.popitem()[1])

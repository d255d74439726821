"""Connections and transactions, the same on SQLite and Postgres."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from scheduler.model.errors import Refusal, Unavailable
from scheduler.model.project import Project
from scheduler.store import tables as t

_FORMS = "Use sqlite:///path/to/file.db or postgresql://user:password@host/database."
_BUMP = t.control.update().values(revision=t.control.c.revision + 1).returning(t.control.c.revision)
_POSTGRES_SESSION = {
    "timezone": "UTC",
    # A command suspended in mid-write, or a host that vanished, must not hold its locks for good.
    "idle_in_transaction_session_timeout": "60s",
    "tcp_keepalives_idle": "10",
    "tcp_keepalives_interval": "5",
    "tcp_keepalives_count": "3",
}
_POSTGRES_CLIENT = {"connect_timeout": 10, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 20000}


def parse_url(project: Project) -> sa.URL:
    if project.scratch:
        return sa.URL.create("sqlite", database=str(project.scratch / "scratch.db"))
    try:
        url = sa.make_url(project.settings.database_url)
    except (sa.exc.ArgumentError, ValueError):
        raise Refusal(f"database_url is not a database address. {_FORMS}") from None
    backend = url.drivername.partition("+")[0].lower()
    if backend in ("postgres", "postgresql"):
        if "@" in (url.host or "") + (url.database or ""):
            raise Refusal("database_url has more than one @. Write an @ in the password as %40.")
        return url.set(drivername="postgresql+psycopg")
    if backend != "sqlite":
        raise Refusal(f"database_url names a {backend!r} database, which minisched can't use. {_FORMS}")
    if url.database in (None, "", ":memory:"):
        raise Refusal(f"database_url names no SQLite file, so nothing would be kept. {_FORMS}")
    return sa.URL.create("sqlite", database=str((project.home / os.path.expanduser(url.database or "")).resolve()))


class Database:
    def __init__(self, project: Project, *, patience: float = 30) -> None:
        """`patience` is how many seconds a writer waits for its turn."""
        self.url = parse_url(project)
        self.file = Path(self.url.database or "") if self.url.drivername == "sqlite" else None
        self._patience = patience
        if self.file and not (self.file.parent.is_dir() or self.file.parent == project.state):
            raise Refusal(f"database_url is in {self.file.parent}, which is not a folder. Make it first.")
        client = {key: value for key, value in _POSTGRES_CLIENT.items() if key not in self.url.query}
        try:
            self.engine = sa.create_engine(
                self.url,
                connect_args={"timeout": patience, "isolation_level": None} if self.file else client,
                hide_parameters=True,
                pool_pre_ping=not self.file,
            )
        except ImportError:
            raise Refusal(
                "database_url names Postgres, but its driver is missing. "
                "Install minisched with its `postgres` extra, or run: pip install 'psycopg[binary]'"
            ) from None
        sa.event.listen(self.engine, "connect", self._prepare)

    def _prepare(self, connection: Any, _: object) -> None:
        if self.file:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA synchronous = FULL")
        else:
            wanted = _POSTGRES_SESSION | {"lock_timeout": f"{self._patience}s"}
            connection.execute("; ".join(f"SET {name} = '{value}'" for name, value in wanted.items()))
            connection.commit()

    @property
    def name(self) -> str:
        """Say where the database is, without its password."""
        return str(self.file or self.url.set(drivername="postgresql", query={}))

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the database's own trouble, as opposed to a fault of ours, into `Unavailable`."""
        try:
            yield
        except sa.exc.DBAPIError as error:
            outside = sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.InternalError
            denied = getattr(error.orig, "sqlstate", None) == "42501"
            if not (isinstance(error, outside) or type(error) is sa.exc.DatabaseError or denied):
                raise
            cause = str(error.orig).strip().partition("\n")[0].rstrip(".")
            check = (
                "its disk has room and no other program holds it" if self.file else "the server is up and lets us in"
            )
            raise Unavailable(
                f"Can't use the database {self.name}: {cause}. Check database_url, and that {check}."
            ) from None

    @contextmanager
    def transaction(self, connection: sa.Connection, *, writes: bool) -> Iterator[sa.Connection]:
        with self.explained(), connection.begin():
            if self.file:
                # The driver's own BEGIN comes at the first write, when what was read may be out of date.
                connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield connection

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        with self.explained(), self.engine.connect() as connection, self.transaction(connection, writes=False):
            yield connection

    @contextmanager
    def without_transaction(self) -> Iterator[sa.Connection]:
        """Commit each statement by itself."""
        with self.explained(), self.engine.connect() as connection:
            yield connection.execution_options(isolation_level="AUTOCOMMIT")

    @contextmanager
    def write(self, dag_id: str | None = None) -> Iterator[sa.Connection]:
        """Take the one writer's turn. Name the DAG that is changed, so that the scheduler reads it anew."""
        with self.explained(), self.engine.connect() as connection, self.transaction(connection, writes=True):
            take_turn(connection)
            if dag_id is not None:
                touch(connection, dag_id)
            yield connection


def take_turn(tx: sa.Connection) -> int:
    """Wait until no one else writes, and return the revision that this transaction makes."""
    return int(tx.execute(_BUMP).scalar_one())


def touch(tx: sa.Connection, dag_id: str) -> None:
    revision = sa.select(t.control.c.revision).scalar_subquery()
    tx.execute(t.dag.update().where(t.dag.c.dag_id == dag_id).values(revision=revision))

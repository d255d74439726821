"""Connections and transactions, the same on SQLite and Postgres."""

import copy
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

import sqlalchemy as sa

from scheduler.common.errors import Unavailable, UserError
from scheduler.common.project import Project
from scheduler.process import libpq
from scheduler.store import tables as t
from scheduler.store.address import parse_url

# The database's own trouble, as opposed to a fault in what we asked of it.
OUTAGE_ERRORS = sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.InternalError

_BUMP = t.control.update().values(revision=t.control.c.revision + 1).returning(t.control.c.revision)
_TOUCH = t.dag.update().where(t.dag.c.dag_id.in_(sa.bindparam("dag_ids", expanding=True)))
_TOUCH = _TOUCH.values(revision=sa.select(t.control.c.revision).scalar_subquery())
# These win over what the server, the database or the role has set.
_POSTGRES_SESSION = {
    "timezone": "UTC",
    "datestyle": "ISO",
    "default_transaction_isolation": "read committed",  # a writer that has waited its turn must see the last one's work
    # The holder of a lock may idle for days, and a large pass that is cut short would be cut short each time.
    "idle_session_timeout": "0",
    "statement_timeout": "0",
    "transaction_timeout": "0",
    # A command suspended in mid-write, or a host that vanished, must not hold its locks for good.
    "idle_in_transaction_session_timeout": "60s",
    "tcp_keepalives_idle": "10",
    "tcp_keepalives_interval": "5",
    "tcp_keepalives_count": "3",
}
# Older servers lack some of the settings. Any level of synchronous_commit but `off` keeps a commit through a crash.
_APPLY_SESSION = """
    SELECT set_config(key, value, false) FROM json_each_text(%s) WHERE current_setting(key, true) IS NOT NULL
    UNION ALL SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'
"""
_POSTGRES_CLIENT = {"connect_timeout": 10, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 20000}

_READ_ONLY = "25006"
_ADVICE = {  # by SQLSTATE
    _READ_ONLY: "Check that database_url names the primary server, and that default_transaction_read_only is off.",
    "3F000": "Check that the role's search_path names a schema that it may use.",
    "42501": "Grant that to the role that database_url names.",
}
_LASTING_STATES = _ADVICE.keys() - {_READ_ONLY}  # a replica may be promoted
# A failure to connect has no SQLSTATE, so only the words tell. What isn't known here is waited for.
_LASTING = re.compile(
    "authentication failed|no password supplied|pg_hba.conf|not permitted to log in|permission denied|does not exist"
    "|certificate verify failed|does not match host name|does not support SSL|invalid .*(option|value)"
    "|service .* not found|error in service file|bad value for|no schema has been selected|configuration parameter"
    "|client certificate|private key|could not read (root )?certificate|channel binding|authentication method"
    "|sslmode|encryption required|could not match|must be owner"
    "|no such (database|user)|unsupported startup parameter|statement pooling"  # PgBouncer's
    "|not a database|malformed|unable to open|readonly database",  # SQLite's
    re.IGNORECASE,
)


class Database:
    def __init__(self, project: Project, *, patience: float = 30, keeps_connections: bool = True) -> None:
        """`patience` is how many seconds a writer waits for its turn."""
        self.url = parse_url(project)
        self.file = Path(self.url.database or "") if self.url.drivername == "sqlite" else None
        self._session = json.dumps(_POSTGRES_SESSION | {"lock_timeout": f"{patience}s"})
        self._snapshot: sa.Connection | None = None
        if self.file:
            _check_sqlite()
        if self.file and not (self.file.parent.is_dir() or self.file.parent == project.state):
            raise UserError(f"database_url is in {self.file.parent}, which is not a folder. Make it first.")
        client = {key: value for key, value in _POSTGRES_CLIENT.items() if key not in self.url.query}
        if "PGCONNECT_TIMEOUT" in (project.libpq or os.environ):
            client.pop("connect_timeout", None)
        try:
            self.engine = sa.create_engine(
                self.url,
                connect_args={"timeout": patience, "isolation_level": None} if self.file else client,
                hide_parameters=True,
                isolation_level=None if self.file else "READ COMMITTED",
                pool_pre_ping=not self.file,
                poolclass=sa.QueuePool if keeps_connections else sa.NullPool,
            )
        except sa.exc.ArgumentError:
            raise UserError("database_url must give each host one port, which is a number.") from None
        except ImportError:
            remedy = "Install minisched with its `postgres` extra, or run: pip install 'psycopg[binary]'"
            raise UserError(f"database_url names Postgres, but its driver is missing. {remedy}") from None
        sa.event.listen(self.engine, "connect", self._prepare)
        if not self.file and (parents := project.libpq):

            @sa.event.listens_for(self.engine, "do_connect")
            def connect(dialect: sa.Dialect, _entry: object, _arguments: object, options: dict[str, Any]) -> Any:
                return libpq.connect_as_parent(parents, partial(dialect.connect, ""), options)

    def _prepare(self, connection: Any, entry: sa.pool.ConnectionPoolEntry) -> None:
        if self.file:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA synchronous = FULL")
            return
        connection.execute(_APPLY_SESSION, [self._session])
        # A pooler greets its clients with a process id of its own making.
        (pid,) = connection.execute("SELECT pg_backend_pid()").fetchone()
        connection.commit()
        if pid != connection.info.backend_pid:
            entry.info["pooled"] = True
            connection.prepare_threshold = None  # the next transaction may be in a session that lacks the statement

    @property
    def name(self) -> str:
        """Say where the database is, without its password."""
        if self.file:
            return str(self.file)
        where = {key: value for key, value in self.url.query.items() if key in ("host", "port", "service")}
        return unquote(str(self.url.set(drivername="postgresql", query=where)))

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the database's own trouble, as opposed to a fault of ours, into `Unavailable`."""
        try:
            yield
        except sa.exc.DBAPIError as error:
            if not is_databases_trouble(error):
                raise
            state = getattr(error.orig, "sqlstate", "")
            if state == _READ_ONLY:
                self.engine.dispose()  # after a failover, a new connection may reach the new primary
            need = "its disk has room and no other program holds it" if self.file else "the server is up and lets us in"
            advice = _ADVICE.get(state, f"Check database_url, and that {need}.")
            cause = _cause(error)
            lasting = state in _LASTING_STATES or bool(_LASTING.search(cause))
            raise Unavailable(f"Can't use the database {self.name}: {cause}. {advice}", lasting=lasting) from None

    @contextmanager
    def transaction(self, connection: sa.Connection, *, writes: bool) -> Iterator[sa.Connection]:
        """A reader sees one state throughout. A writer that has waited its turn sees the last one's work."""
        with self.explained(), connection.begin():
            if self.file:
                # The driver's own BEGIN comes at the first write, when what was read may be out of date.
                connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
            else:
                # The driver says it in its BEGIN, so it costs no round trip and holds behind a pooler.
                driver: Any = connection.connection.dbapi_connection
                connection.dialect.set_isolation_level(driver, "READ COMMITTED" if writes else "REPEATABLE READ")
                if is_pooled(connection):
                    connection.exec_driver_sql(_APPLY_SESSION, (self._session,))
            yield connection

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        with self.explained():
            if self._snapshot:
                yield self._snapshot
                return
            with self.engine.connect() as connection, self.transaction(connection, writes=False):
                yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Self]:
        """Yield a copy whose reads share one transaction, until the block ends."""
        with self.read() as tx:
            still = copy.copy(self)
            still._snapshot = tx
            try:
                yield still
            finally:
                still._snapshot = None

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


def _check_sqlite() -> None:
    needs = "minisched needs 3.35 or later. Use another Python, or set database_url to Postgres."
    try:
        import sqlite3
    except ImportError:
        raise UserError(f"This Python has no SQLite, and {needs}") from None
    if sqlite3.sqlite_version_info < (3, 35):
        raise UserError(f"This Python has SQLite {sqlite3.sqlite_version}, and {needs}")


def _cause(error: sa.exc.DBAPIError) -> str:
    """Return the driver's first line, or its line for each host if it tried several."""
    lines = str(error.orig).strip().split("\n")
    of_hosts = [re.sub("^- .*?connection failed: ", "", line) for line in lines if line.startswith("- host: ")]
    return "; ".join(of_hosts or lines[:1]).rstrip(".")


def is_databases_trouble(error: Exception) -> bool:
    """Say whether the database is away or turns us away, as opposed to a fault in what we asked of it."""
    if not isinstance(error, sa.exc.DBAPIError):
        return False
    bad_address = isinstance(error, sa.exc.ProgrammingError) and error.statement is None
    is_known = getattr(error.orig, "sqlstate", "") in _ADVICE
    return isinstance(error, OUTAGE_ERRORS) or type(error) is sa.exc.DatabaseError or is_known or bad_address


def is_pooled(connection: sa.Connection) -> bool:
    """Say whether a pooler, such as PgBouncer, stands between us and Postgres."""
    return "pooled" in connection.info


def take_turn(tx: sa.Connection) -> int:
    """Wait until no one else writes, and return the revision that this transaction makes."""
    return int(tx.execute(_BUMP).scalar_one())


def touch(tx: sa.Connection, *dag_ids: str) -> None:
    if dag_ids:
        tx.execute(_TOUCH, {"dag_ids": dag_ids})

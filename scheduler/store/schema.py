"""Sets up an empty database, upgrades an older one, and refuses a newer one."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from scheduler.common.errors import UserError
from scheduler.store import locks
from scheduler.store.database import Database
from scheduler.store.tables import metadata

VERSION = "0007"
VERSION_TABLE = "minisched_version"  # Airflow's database has an alembic_version of its own

_PACKAGE = Path(__file__).parents[1]
MIGRATIONS = _PACKAGE / "migrations" if (_PACKAGE / "migrations").is_dir() else _PACKAGE.parent / "migrations"

# A search_path whose source is the client was given in the address, so it is meant.
_OUT_OF_SIGHT = sa.text(
    "SELECT relnamespace::regnamespace::text FROM pg_class WHERE relname = :name AND NOT pg_table_is_visible(oid)"
    " AND (SELECT source FROM pg_settings WHERE name = 'search_path') != 'client'"
)


def ensure_schema(db: Database, *, upgrade: bool = False) -> None:
    if (found := _look_at(db)) == VERSION:
        return
    if found and not upgrade:
        raise UserError(f"The database {db.name} is from an older minisched. Run `minisched db migrate`.")
    with _upgrading(db, is_new=not found):
        pass


def is_set_up(db: Database) -> bool:
    return _look_at(db) is not None


@contextmanager
def setting_up(db: Database) -> Iterator[sa.Connection]:
    """Yield the transaction that sets a database up. What is added in it comes with the tables, or not at all."""
    with _upgrading(db, is_new=not _look_at(db)) as tx:
        yield tx


def _look_at(db: Database) -> str | None:
    with db.read() as tx:
        found = _version(db, tx)
        if not found and not db.file:
            _check_new_postgres(db, tx)
    return found


@contextmanager
def _upgrading(db: Database, *, is_new: bool) -> Iterator[sa.Connection]:
    with locks.Session(db) as session:
        while not session.try_lock(locks.SETUP):
            time.sleep(0.05)
        if not is_new and not session.try_lock(locks.WORK):
            raise UserError(f"An older scheduler is using {db.name}. Stop it before the database is upgraded.")
        yield from _migrate(session)


def _version(db: Database, tx: sa.Connection) -> str | None:
    present = set(sa.inspect(tx).get_table_names())
    if VERSION_TABLE not in present:
        if taken := sorted(present.intersection(metadata.tables)):
            raise UserError(f"The database {db.name} has another program's table {taken[0]!r}. Give minisched its own.")
        return None
    found: str | None = tx.scalar(sa.text(f"SELECT version_num FROM {VERSION_TABLE}"))
    if found and found > VERSION:
        formats = f"format {found}; this one knows {VERSION}"
        raise UserError(f"The database {db.name} is from a newer minisched ({formats}). Upgrade minisched.")
    return found


def _check_new_postgres(db: Database, tx: sa.Connection) -> None:
    if schema := tx.scalar(_OUT_OF_SIGHT, {"name": VERSION_TABLE}):
        raise UserError(
            f"The database {db.name} has minisched's tables in the schema {schema}, and new ones would run everything "
            "again. Put that schema in the role's search_path, and grant the role its use."
        )
    encoding = tx.scalar(sa.text("SHOW server_encoding"))
    if encoding not in ("UTF8", "SQL_ASCII"):  # SQL_ASCII keeps any bytes as they are
        remedy = "Make one with: createdb --encoding UTF8 --template template0"
        raise UserError(f"The database {db.name} has the encoding {encoding}, which can't hold all text. {remedy}")


def _migrate(session: locks.Session) -> Iterator[sa.Connection]:
    from alembic import command
    from alembic.config import Config

    db, connection = session.db, session.connection
    if db.file:
        with db.explained(), connection.begin():
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            # Altering a table drops and remakes it, which with foreign keys on would delete its children.
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
    with session.transaction(writes=True) as tx:
        config = Config(attributes={"connection": tx, "version_table": VERSION_TABLE})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
        yield tx
        if db.file and tx.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise UserError(f"Upgrading {db.name} would break a link between its rows, so it was left as it was.")

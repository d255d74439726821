"""The one row that says which scheduler last ran, and how far the database has changed."""

import os

import sqlalchemy as sa

from scheduler.common.project import Project
from scheduler.common.records import Control
from scheduler.store import tables as t

_REVISION = sa.select(t.control.c.revision)
# A standby has the same. A database that is restored from a dump, or made from a template, has another.
_WHICH_DATABASE = sa.text(
    "SELECT to_hex(system_identifier) || '.' || oid || '.' || 'control'::regclass::oid"
    " FROM pg_control_system(), pg_database WHERE datname = current_database()"
)


def get(tx: sa.Connection) -> Control:
    return t.records(Control, tx.execute(t.control.select()))[0]


def storage_folder(tx: sa.Connection, project: Project) -> str:
    """In a shared storage it is another for each copy of the database, so that none removes what another needs."""
    project_id = str(tx.scalar(sa.select(t.control.c.project_id)))
    if not project.storage_is_shared:
        return project_id
    is_file = tx.dialect.name == "sqlite"
    return f"{project_id}-{os.stat(str(tx.engine.url.database)).st_ino if is_file else tx.scalar(_WHICH_DATABASE)}"


def revision(tx: sa.Connection) -> int:
    return int(tx.execute(_REVISION).scalar_one())


def update(tx: sa.Connection, **values: object) -> None:
    tx.execute(t.control.update(), values)

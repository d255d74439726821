"""The one row that says which scheduler last ran, and how far the database has changed."""

import sqlalchemy as sa

from scheduler.common.records import Control
from scheduler.store import tables as t

_REVISION = sa.select(t.control.c.revision)


def get(tx: sa.Connection) -> Control:
    return t.records(Control, tx.execute(t.control.select()))[0]


def project_id(tx: sa.Connection) -> str:
    return str(tx.scalar(sa.select(t.control.c.project_id)))


def revision(tx: sa.Connection) -> int:
    return int(tx.execute(_REVISION).scalar_one())


def update(tx: sa.Connection, **values: object) -> None:
    tx.execute(t.control.update(), values)

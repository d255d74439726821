"""The one row that says which scheduler last ran, and how far the database has changed."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from scheduler.store import tables as t

_REVISION = sa.select(t.control.c.revision)


@dataclass(frozen=True, kw_only=True)
class Control:
    revision: int
    host: str | None
    pid: int | None
    parallelism: int | None
    reserved_live_slots: int | None
    executor: str | None
    started_at: datetime | None
    last_pass: datetime | None


def get(tx: sa.Connection) -> Control:
    return t.records(Control, tx.execute(t.control.select()))[0]


def revision(tx: sa.Connection) -> int:
    return int(tx.execute(_REVISION).scalar_one())


def update(tx: sa.Connection, **values: object) -> None:
    tx.execute(t.control.update(), values)

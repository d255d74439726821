"""The stored causes of staleness."""

from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa

from scheduler.core.model.records import StaleCause
from scheduler.store import tables as t

_c = t.stale_cause.c
_NEAR = t.stale_cause.select().where(
    _c.dag_id == sa.bindparam("dag_id"), _c.end > sa.bindparam("start"), _c.start < sa.bindparam("end")
)
_DAG_IDS = sa.select(_c.dag_id).distinct()
_INSERT = t.stale_cause.insert()
_DELETE = t.stale_cause.delete().where(_c.id == sa.bindparam("id"))


def dag_ids(tx: sa.Connection) -> set[str]:
    return set(tx.scalars(_DAG_IDS))


def near(tx: sa.Connection, dag_id: str, start: datetime, end: datetime) -> list[StaleCause]:
    return t.records(StaleCause, tx.execute(_NEAR, {"dag_id": dag_id, "start": start, "end": end}))


def insert(tx: sa.Connection, causes: Collection[StaleCause]) -> None:
    if causes:
        tx.execute(_INSERT, list(map(t.values, causes)))


def delete(tx: sa.Connection, causes: Collection[StaleCause]) -> None:
    if causes:
        tx.execute(_DELETE, [{"id": cause.id} for cause in causes])

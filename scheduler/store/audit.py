"""Who asked for which change."""

from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa

from scheduler.common.records import Change
from scheduler.store import tables as t

_c = t.audit.c


def add(tx: sa.Connection, change: Change) -> None:
    tx.execute(t.audit.insert(), t.values(change))


def search(
    tx: sa.Connection,
    dag_id: str | None = None,
    *,
    since: datetime | None = None,
    actions: Collection[str] = (),
    form: str | None = None,
    naming: str = "",
    limit: int | None = None,
) -> list[Change]:
    """Return changes, the latest first."""
    query = t.audit.select().order_by(_c.id.desc()).limit(limit)
    if dag_id is not None:
        query = query.where(_c.dag_id == dag_id)
    if since:
        query = query.where(_c.at >= since)
    if actions:
        query = query.where(_c.action.in_(actions))
    if naming:
        query = query.where(_c.target.endswith(naming, autoescape=True))
    if form:
        query = query.where(_c.form == form)
    return t.records(Change, tx.execute(query))

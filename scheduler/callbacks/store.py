"""Callbacks that wait or run. A row is removed when its callback has run."""

from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from scheduler.common.records import Callback
from scheduler.store import tables as t

_c = t.callback.c


def _of(backfill_id: int | None) -> sa.Select[Any]:
    query = t.callback.select()
    return query if backfill_id is None else query.where(_c.backfill_id == backfill_id)


def running(tx: sa.Connection, backfill_id: int | None) -> dict[str, Callback]:
    """Return the callbacks that have been started, by token: all, or those of some backfills."""
    started = t.records(Callback, tx.execute(_of(backfill_id).where(_c.token.is_not(None))))
    return {callback.token: callback for callback in started if callback.token}


def waiting(tx: sa.Connection, backfill_id: int | None, limit: int) -> list[Callback]:
    query = _of(backfill_id).where(_c.token.is_(None)).order_by(_c.not_before, _c.id).limit(limit)
    return t.records(Callback, tx.execute(query))


def insert(tx: sa.Connection, callbacks: Collection[Callback]) -> None:
    if callbacks:
        tx.execute(t.callback.insert(), [t.values(callback) for callback in callbacks])


def change(tx: sa.Connection, callback: Callback, **values: object) -> None:
    t.expect(tx.execute(t.callback.update().where(_c.id == callback.id, _c.token == callback.token), values))
    t.assign(callback, values)


def delete(tx: sa.Connection, callback: Callback) -> None:
    t.expect(tx.execute(t.callback.delete().where(_c.id == callback.id, _c.token == callback.token)))

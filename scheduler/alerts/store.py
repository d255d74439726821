"""Alerts, in the order in which they arose, and how far each address has been told of them."""

from collections.abc import Collection
from datetime import datetime, timedelta

import msgspec
import sqlalchemy as sa

from scheduler.common.alerts import Trouble
from scheduler.store import tables as t

_KEPT = timedelta(days=30)
_c, _address = t.alert.c, t.alert_address.c


def add(tx: sa.Connection, trouble: Trouble, now: datetime, once: str | None = None) -> None:
    """With `once`, nothing is stored if an alert with that key has been."""
    if not (once and tx.scalar(sa.select(_c.id).where(_c.once == once))):
        tx.execute(t.alert.insert(), {"at": now, "body": msgspec.to_builtins(trouble), "once": once})


def enrol(tx: sa.Connection, addresses: Collection[str], recipients: Collection[str], of_address: str) -> None:
    """A new address gets what no address has got yet, so that mending a wrong one loses nothing.

    Its recipients begin where it stands.
    """
    known = dict(tx.execute(sa.select(_address.hash, _address.last_sent)).all())
    places = dict.fromkeys(addresses, max(known.values(), default=0)) | known
    for new in {*addresses, *recipients} - known.keys():
        tx.execute(t.alert_address.insert(), {"hash": new, "last_sent": places.get(new, places[of_address])})


def _is_unsent(address: str) -> sa.ColumnElement[bool]:
    return _c.id > sa.select(_address.last_sent).where(_address.hash == address).scalar_subquery()


def unsent_span(tx: sa.Connection, address: str) -> tuple[datetime, datetime, int] | None:
    """Return when the first and the last alert for an address arose, and the last one's id."""
    figures = sa.func.min(_c.at), sa.func.max(_c.at), sa.func.max(_c.id)
    first, last, last_id = tx.execute(sa.select(*figures).where(_is_unsent(address))).one()
    return (first, last, last_id) if last_id else None


def unsent(tx: sa.Connection, address: str, last_id: int) -> list[Trouble]:
    query = sa.select(_c.body).where(_is_unsent(address), _c.id <= last_id).order_by(_c.id)
    return msgspec.convert(tx.scalars(query).all(), list[Trouble])


def note_sent(tx: sa.Connection, address: str, last_id: int, now: datetime) -> None:
    behind = _address.hash == address, _address.last_sent < last_id
    tx.execute(t.alert_address.update().where(*behind).values(last_sent=last_id))
    tx.execute(t.alert.delete().where(_c.at < now - _KEPT, _c.id < last_id))  # SQLite would reuse the last id

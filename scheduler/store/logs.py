"""The logs of attempts that ran on workers, in pieces. Each piece knows its position in the whole."""

from datetime import datetime

import sqlalchemy as sa

from scheduler.common.limits import REMOTE_LOG_BYTES
from scheduler.common.records import LogKey
from scheduler.core.model.states import RunState
from scheduler.store import tables as t

_c = t.log_piece.c
_END = _c.position + sa.func.length(_c.data)
_KEY = [_c[name] for name in LogKey._fields]
_OF_LOG = [column == sa.bindparam(column.name) for column in _KEY]
_SPAN = sa.select(sa.func.min(_c.position), sa.func.max(_END)).where(*_OF_LOG)


def span(tx: sa.Connection, key: LogKey) -> tuple[int, int] | None:
    """Return the positions at which what is kept of a log begins and ends, or none if there is no log."""
    first, end = tx.execute(_SPAN, key._asdict()).one()
    return None if first is None else (first, end)


def read(tx: sa.Connection, key: LogKey, start: int, end: int) -> bytes:
    query = sa.select(_c.position, _c.data).where(*_OF_LOG, start < _END, _c.position < end).order_by(_c.position)
    return b"".join(data[max(start - at, 0) : end - at] for at, data in tx.execute(query, key._asdict()))


def append(tx: sa.Connection, key: LogKey, position: int, data: bytes) -> None:
    """Add a piece, and drop those that are now too far from the end. Adding the same one again is harmless."""
    from sqlalchemy.dialects.postgresql import insert

    row = insert(t.log_piece).values(**key._asdict(), position=position, data=data, written_at=sa.func.now())
    tx.execute(row.on_conflict_do_update(t.log_piece.primary_key, set_={"data": row.excluded.data}))
    if (oldest := position + len(data) - REMOTE_LOG_BYTES) > 0:
        tx.execute(t.log_piece.delete().where(*_OF_LOG, oldest >= _END), key._asdict())


def prune(tx: sa.Connection, before: datetime, most: int | None, *, dry_run: bool = False) -> int:
    """Remove logs that were last written before an instant, but none of a running run. Return how many."""
    later = t.log_piece.alias()
    same_log = [later.c[column.name] == column for column in _KEY]
    written_since = sa.exists().where(*same_log, later.c.written_at >= before)
    its_run = t.run.c.dag_id == _c.dag_id, t.run.c.run_id == _c.run_id
    running = sa.exists().where(*its_run, t.run.c.state == RunState.RUNNING)
    old = tx.execute(sa.select(*_KEY).where(_c.written_at < before, ~written_since, ~running).limit(most)).mappings()
    keys = {LogKey(**row) for row in old}
    if keys and not dry_run:
        tx.execute(t.log_piece.delete().where(*_OF_LOG), [key._asdict() for key in keys])
    return len(keys)

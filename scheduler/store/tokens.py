"""Named tokens, and the sessions of browsers that have signed in. Only hashes of the secrets are kept."""

from datetime import datetime

import sqlalchemy as sa

from scheduler.common.records import Token
from scheduler.store import tables as t

_c, _session = t.token.c, t.web_session.c


def listed(tx: sa.Connection) -> list[Token]:
    return t.records(Token, tx.execute(t.token.select().order_by(_c.name)))


def with_hash(tx: sa.Connection, digest: str) -> Token | None:
    return next(iter(t.records(Token, tx.execute(t.token.select().where(_c.hash == digest)))), None)


def insert(tx: sa.Connection, token: Token) -> None:
    tx.execute(t.token.insert(), t.values(token))


def delete(tx: sa.Connection, name: str) -> bool:
    tx.execute(t.web_session.delete().where(_session.token == name))
    return bool(tx.execute(t.token.delete().where(_c.name == name)).rowcount)


def open_session(tx: sa.Connection, digest: str, name: str | None, now: datetime, until: datetime) -> None:
    tx.execute(t.web_session.delete().where(_session.expires_at <= now))
    tx.execute(t.web_session.insert(), {"hash": digest, "token": name, "expires_at": until})


def session(tx: sa.Connection, digest: str, now: datetime) -> tuple[str | None, bool, list[str] | None] | None:
    """Return the name of the session's token, if it has one, whether that is read-only, and its DAGs."""
    query = sa.select(_session.token, _c.read_only, _c.dags).select_from(t.web_session.outerjoin(t.token))
    row = tx.execute(query.where(_session.hash == digest, _session.expires_at > now)).first()
    return (row.token, bool(row.read_only), row.dags) if row else None


def close_session(tx: sa.Connection, digest: str) -> None:
    tx.execute(t.web_session.delete().where(_session.hash == digest))

"""Pools: named limits on how many tasks run at once."""

import sqlalchemy as sa

from scheduler.store import tables as t


def listed(tx: sa.Connection) -> list[tuple[str, int, str | None]]:
    return sorted(map(tuple, tx.execute(t.pool.select())))


def sizes(tx: sa.Connection) -> dict[str, int]:
    return {name: slots for name, slots, _ in listed(tx)}


def save(tx: sa.Connection, name: str, slots: int, description: str | None) -> None:
    delete(tx, name)
    tx.execute(t.pool.insert(), {"name": name, "slots": slots, "description": description})


def delete(tx: sa.Connection, name: str) -> None:
    tx.execute(t.pool.delete().where(t.pool.c.name == name))

"""Reads and inserts many rows at once. Batches keep memory and the size of a query flat."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

import sqlalchemy as sa

T = TypeVar("T")
_SIZE = 5000


def rows(result: sa.Result[Any]) -> Iterator[Any]:
    """Fetch some hundreds at a time: one at a time is slow, and all at once holds each row in three forms."""
    with result:
        yield from chain.from_iterable(result.partitions(500))


def insert(tx: sa.Connection, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """On Postgres, a statement for each row would take several times as long."""
    if not rows:
        return
    dialect = tx.dialect
    if dialect.name == "sqlite":
        tx.execute(table.insert(), rows)
        return
    columns = [(name, table.c[name].type.dialect_impl(dialect).bind_processor(dialect)) for name in rows[0]]
    names = ", ".join(f'"{name}"' for name, _ in columns)
    statement = f'COPY "{table.name}" ({names}) FROM STDIN'
    driver: Any = tx.connection.driver_connection
    try:
        with driver.cursor().copy(statement) as copy:
            for row in rows:
                copy.write_row([convert(row[name]) if convert else row[name] for name, convert in columns])
    except dialect.loaded_dbapi.Error as error:
        raise sa.exc.DBAPIError.instance(statement, None, error, dialect.loaded_dbapi.Error) from error


def batches(items: Iterable[T], size: int = _SIZE) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch

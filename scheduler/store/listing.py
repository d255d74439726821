"""Runs, tasks and asset events a page at a time, filtered and sorted by any of their columns."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from scheduler.model.assets import AssetEvent
from scheduler.model.records import Run, TaskInstance
from scheduler.store import tables as t

_TESTS: dict[str, Callable[[Any, Any], Any]] = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt}
_TESTS |= {"lte": operator.le, "in": lambda column, values: column.in_(values), "like": lambda c, text: c.ilike(text)}


@dataclass(frozen=True)
class Selection:
    tests: Sequence[tuple[str, str, Any]] = ()  # a column, a key of `_TESTS`, and a value
    order_by: Sequence[str] = ()  # columns, each with a minus in front for descending
    limit: int = 50
    offset: int = 0


def _page(tx: sa.Connection, source: sa.FromClause, tables: list[sa.Table], wanted: Selection) -> tuple[list[Any], int]:
    columns = {column.name: column for table in tables for column in table.c}  # the last table's names win
    where = [_TESTS[test](columns[name], value) for name, test, value in wanted.tests]
    order = [
        (sa.desc if name[0] == "-" else sa.asc)(columns[name.lstrip("-")]).nulls_last() for name in wanted.order_by
    ]
    query = sa.select(*tables).select_from(source).where(*where).order_by(*order, *tables[-1].primary_key)
    total = tx.execute(sa.select(sa.func.count()).select_from(source).where(*where)).scalar_one()
    return [row._mapping for row in tx.execute(query.limit(wanted.limit).offset(wanted.offset))], total


def _of(table: sa.Table, row: Any) -> dict[str, Any]:
    return {column.name: row[column] for column in table.c}


def runs(tx: sa.Connection, wanted: Selection) -> tuple[list[Run], int]:
    rows, total = _page(tx, t.run, [t.run], wanted)
    return [Run(**_of(t.run, row)) for row in rows], total


def tasks(tx: sa.Connection, wanted: Selection) -> tuple[list[tuple[Run, TaskInstance]], int]:
    rows, total = _page(tx, t.run.join(t.task), [t.run, t.task], wanted)
    return [(Run(**_of(t.run, row)), TaskInstance(**_of(t.task, row))) for row in rows], total


def asset_events(tx: sa.Connection, wanted: Selection) -> tuple[list[AssetEvent], int]:
    rows, total = _page(tx, t.asset_event, [t.asset_event], wanted)
    return [AssetEvent(**_of(t.asset_event, row)) for row in rows], total

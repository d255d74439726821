"""Moving a project to another database."""

from dataclasses import replace

import sqlalchemy as sa

from scheduler.actions.workspace import Workspace
from scheduler.common.errors import Conflict, Invalid, UserError
from scheduler.store import bulk, locks
from scheduler.store import tables as t
from scheduler.store.database import Database, take_turn
from scheduler.store.schema import setting_up

_ROWS_AT_A_TIME = 1000


def copy_database(ws: Workspace, url: str) -> tuple[str, dict[str, int]]:
    """Return the copy's name, and the rows in each table. Its tables and rows are one transaction: all or nothing."""
    target = Database(replace(ws.project, settings=replace(ws.project.settings, database_url=url.strip())))
    if target.name == ws.db.name:
        raise Invalid(f"{target.name} is the project's own database. Name an empty one to copy into.")
    with locks.Session(ws.db) as session:
        if not (session.wait_for_lock(locks.SCHEDULER) and session.wait_for_lock(locks.WORK)):
            raise Conflict("A scheduler or a backfill in the foreground is active. Stop it, and then copy.")
        with session.transaction(writes=True) as source:
            take_turn(source)  # so that nothing changes meanwhile
            ws.record(source, "db copy", target=target.name)
            with setting_up(target) as tx:
                return target.name, copy_rows(source, tx)


def count_rows(tx: sa.Connection) -> dict[str, int]:
    tables = [table for table in t.metadata.sorted_tables if table is not t.control]
    return {table.name: tx.execute(sa.select(sa.func.count()).select_from(table)).scalar_one() for table in tables}


def copy_rows(source: sa.Connection, target: sa.Connection) -> dict[str, int]:
    """Return the number of rows in each table, which is the same in both."""
    if used := [name for name, count in count_rows(target).items() if count]:
        raise Conflict(f"The database to copy into is not empty: it has rows in {', '.join(used)}. Name a new one.")
    target.execute(t.control.delete())
    for table in t.metadata.sorted_tables:
        size = 10 if table in (t.log_piece, t.code_file) else _ROWS_AT_A_TIME
        for rows in source.execute(table.select(), execution_options={"yield_per": size}).mappings().partitions():
            bulk.insert(target, table, list(map(dict, rows)))
        if target.dialect.name == "postgresql" and table.autoincrement_column is not None:
            sequence = sa.func.pg_get_serial_sequence(table.name, "id")
            target.execute(sa.select(sa.func.setval(sequence, sa.func.max(table.c.id))))
    counts, copied = count_rows(source), count_rows(target)
    if wrong := [name for name in counts if counts[name] != copied[name]]:
        raise UserError(f"The copy has other counts than the original in {', '.join(wrong)}, so it was not kept.")
    return counts

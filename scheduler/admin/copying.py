"""Moving a project to another database."""

from dataclasses import replace

from scheduler.actions.workspace import Workspace
from scheduler.admin import copy_tables as copying
from scheduler.common.errors import Conflict, Invalid
from scheduler.store import locks
from scheduler.store.database import Database, take_turn
from scheduler.store.schema import setting_up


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
                return target.name, copying.copy_rows(source, tx)

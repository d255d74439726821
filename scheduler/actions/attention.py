"""Which DAGs need a person: those with failed, late or stale windows, and those whose file is broken."""

from collections import defaultdict
from datetime import datetime
from typing import Literal, NamedTuple, get_args

from scheduler.actions.workspace import Workspace
from scheduler.model.states import DagStatus
from scheduler.store import dags, deadlines, windows

Kind = Literal["failed", "late", "stale", "broken"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Need(NamedTuple):
    windows: int = 0
    latest: datetime | None = None


def needs(ws: Workspace, dag_id: str | None = None) -> dict[str, dict[Kind, Need]]:
    """Return what each DAG needs, if anything. A window counts until a later run of it has succeeded."""
    found: dict[str, dict[Kind, Need]] = defaultdict(dict)
    only = [dag_id] if dag_id else None
    with ws.db.read() as tx:
        for kind, count_in in zip(KINDS, (windows.failed, deadlines.late, windows.stale), strict=False):
            for name, latest, count in count_in(tx, only):
                found[name][kind] = Need(count, latest)
        for dag in [dags.get(tx, dag_id)] if dag_id else dags.listed(tx):
            if dag.status in (DagStatus.BROKEN, DagStatus.MISSING):
                found[dag.dag_id]["broken"] = Need()
    return found

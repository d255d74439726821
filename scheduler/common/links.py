"""The addresses of the web page's pages, less its host. Alerts and tasks link to them too."""

from datetime import datetime
from urllib.parse import quote, urlencode

from scheduler.core.model.records import UNMAPPED


def dag_url(dag_id: str) -> str:
    return f"/dags/{quote(dag_id)}"


def backfill_url(backfill_id: int) -> str:
    return f"/backfills/{backfill_id}"


def version_url(dag_id: str, version: str) -> str:
    return f"{dag_url(dag_id)}/versions/{version}"


def run_url(dag_id: str, run_id: str | None, logical_date: datetime) -> str:
    """Without an id, it leads to the date's latest run. So it does if the id can't be one part of a path."""
    name = run_id if run_id and "/" not in run_id else logical_date.isoformat()
    return f"{dag_url(dag_id)}/runs/{quote(name, safe=':+')}"


def task_query(task_id: str, map_index: int, try_number: int | None = None) -> str:
    given = {"task": task_id, "index": None if map_index == UNMAPPED else map_index, "attempt": try_number or None}
    return "?" + urlencode({name: value for name, value in given.items() if value is not None})

"""A DAG's versions, and how its tasks' times have gone under them."""

from fastapi import Request, Response

from scheduler.actions import lateness, versions
from scheduler.web.common import Router, Ws
from scheduler.web.ui.render import PageNumber, Pages, render_page

router = Router(prefix="/dags/{dag_id}")

_MOST_LINES = 3000
_MOST_CHARTS = 20


@router.get("/versions")
def version_list(request: Request, ws: Ws, dag_id: str, page: PageNumber = 1) -> Response:
    spec, count = ws.dag(dag_id)[1], len(versions.records_of(ws, dag_id))
    pages = Pages.of(count, page)
    newest_first = slice(max(count - pages.rows.stop, 0), count - pages.rows.start)
    found = versions.list_versions(ws, dag_id, newest_first)
    return render_page(
        request, ws, "versions.html", spec, versions=list(enumerate(found, newest_first.start + 1))[::-1], pages=pages
    )


@router.get("/versions/{name}")
def version_page(request: Request, ws: Ws, dag_id: str, name: str, file: str = "") -> Response:
    """With a file, it shows that in place of the diff."""
    place = versions.place_of(ws, dag_id, name)
    (view,) = versions.list_versions(ws, dag_id, slice(place, place + 1))
    contents = versions.code_of(ws, view.record.version).contents
    file = file if file in contents else ""
    text = contents[file].decode(errors="replace") if file else versions.diff(ws, dag_id, name)
    shown = {
        "view": view,
        "number": place + 1,
        "files": sorted(contents),
        "file": file,
        "text": text,
        "most": _MOST_LINES,
    }
    return render_page(request, ws, "version.html", ws.dag(dag_id)[1], **shown)


@router.get("/times")
def times_page(request: Request, ws: Ws, dag_id: str, task: str = "") -> Response:
    trends = lateness.trends(ws, dag_id)
    charted = [one for one in trends if one.task_id == task] or trends[:_MOST_CHARTS]
    numbers = {record.version: (number, record) for number, record in enumerate(versions.records_of(ws, dag_id), 1)}
    return render_page(request, ws, "times.html", ws.dag(dag_id)[1], trends=trends, charted=charted, versions=numbers)

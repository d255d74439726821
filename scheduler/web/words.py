"""How the page says a message: fields have the labels of its forms, and remedies link to where they can be done."""

import re
from urllib.parse import quote, urlencode

from markupsafe import Markup, escape

from scheduler.model import messages as m

_LABELS = {
    m.Field.FROM_DATE: "From",
    m.Field.TO_DATE: "To",
    m.Field.END_DATE: "To",
    m.Field.REPROCESS: "Reprocess behaviour",
    m.Field.MAX_ACTIVE_RUNS: "Max active runs",
    m.Field.MAX_FAILURES: "Pause after failures",
    m.Field.MAX_RATE: "Max rate",
    m.Field.RUN_BACKWARDS: "Run backwards",
    m.Field.TASK_REGEX: "Tasks",
    m.Field.UPSTREAM: "And upstream",
    m.Field.DOWNSTREAM: "And downstream",
    m.Field.MAP_INDEX: "index",
    m.Field.CASCADE: "And everything downstream",
    m.Field.FILL_UPSTREAM: "And missing upstream windows",
    m.Field.WINDOWS_PER_RUN: "Windows per run",
    m.Field.MARK_SUCCESS: "Mark as done",
    m.Field.NOTE: "Note",
}


def as_text(message: m.Message) -> str:
    return "".join(map(_text_of, message))


def as_html(message: m.Message) -> Markup:
    pieces = []
    for part in message:
        if isinstance(part, str):
            pieces.append(Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(part)))))
        elif not isinstance(part, m.Field) and (address := _address(part)):
            pieces.append(Markup('<a href="{}">{}</a>').format(address, _text_of(part)))
        else:
            pieces.append(escape(_text_of(part)))
    return Markup().join(pieces)


def _text_of(part: m.Part) -> str:
    if isinstance(part, m.Field):
        return f"“{_LABELS[part]}”"
    if isinstance(part, m.ChangeBackfill):
        return f"change {_text_of(part.field)} of backfill {part.backfill_id}"
    return str(part)


def _address(remedy: m.Remedy) -> str | None:
    """Return the page that has the remedy's button, if any has."""
    match remedy:
        case m.SteerBackfill(_, backfill_id) | m.ChangeBackfill(backfill_id):
            return f"/backfills/{backfill_id}"
        case m.ClearRun(dag_id, logical_date):
            return f"/dags/{quote(dag_id)}/runs/{logical_date.isoformat()}"
        case m.SeeLog(dag_id, run_id, task_id, map_index):
            return f"/dags/{quote(dag_id)}/runs/{quote(run_id)}/log?{urlencode({'task': task_id, 'index': map_index})}"
        case m.SteerDag(_, dag_id) | m.NewBackfill(dag_id) | m.See(_, str(dag_id)):
            return f"/dags/{quote(dag_id)}"
        case m.See("DAGs" | "import errors"):
            return "/"
    return None

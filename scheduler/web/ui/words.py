"""How the page says a message: fields have the labels of its forms, and remedies are links or buttons."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, tzinfo
from typing import Any
from urllib.parse import urlencode

from markupsafe import Markup, escape

from scheduler.common import messages as m
from scheduler.common.links import backfill_url, dag_url, run_url
from scheduler.common.records import Change

_LABELS = {
    m.Field.FROM_DATE: "From",
    m.Field.TO_DATE: "To",
    m.Field.END_DATE: "To",
    m.Field.LOCAL_DAYS: "Whole days in the DAG's zone",
    m.Field.REPROCESS: "Reprocess behaviour",
    m.Field.MAX_ACTIVE_RUNS: "Max active runs",
    m.Field.MAX_FAILURES: "Pause after failures",
    m.Field.MAX_RATE: "Max rate",
    m.Field.RUN_BACKWARDS: "Run backwards",
    m.Field.TASK_REGEX: "Tasks",
    m.Field.UPSTREAM: "And upstream tasks",
    m.Field.DOWNSTREAM: "And downstream tasks",
    m.Field.MAP_INDEX: "index",
    m.Field.MAP_KEY: "Mapped copy",
    m.Field.ONLY: "Only",
    m.Field.CASCADE: "And everything downstream",
    m.Field.FILL_UPSTREAM: "And missing upstream windows",
    m.Field.WINDOWS_PER_RUN: "Windows per run",
    m.Field.MARK_SUCCESS: "Mark as done",
    m.Field.NOTE: "Note",
}
_CODE = re.compile(r"`([^`]+)`")
_INSTANT = re.compile(r"(?<!\S)2\d\d\d-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00")  # not one in a run's id, or in quotes


_CHANGES = m.SteerDag, m.ChangeBackfill, m.NewBackfill, m.ClearRun, m.SetPool
_FAULTS = {"int": "must be a whole number", "greater": "is too small", "less": "is too large", "missing": "is needed"}


def fault_in_field(fault: Mapping[str, Any]) -> str:
    name = str(fault["loc"][-1])
    label = next(
        (label for field, label in _LABELS.items() if field.value == name), name.replace("_", " ").capitalize()
    )
    return f"{label} {_FAULTS.get(fault['type'].partition('_')[0], 'has a value that it does not take')}."


def _without_changes(message: m.Message) -> m.Message:
    """Leave out each sentence that offers a change."""
    sentences: list[list[m.Part]] = [[]]
    for part in message:
        for index, piece in enumerate(re.split(r"(?<=\.)(?= [A-Z])", part) if isinstance(part, str) else [part]):
            if index or (
                isinstance(piece, str)
                and re.match(" [A-Z]", piece)
                and sentences[-1]
                and str(sentences[-1][-1]).endswith(".")
            ):
                sentences.append([])
            sentences[-1].append(piece)
    return tuple(part for parts in sentences if not any(map(_is_change, parts)) for part in parts)


def _is_change(part: m.Part) -> bool:
    return isinstance(part, _CHANGES) or (isinstance(part, m.SteerBackfill) and part.verb != "show")


def when(at: datetime | None, zone: tzinfo, *, seconds: bool = False) -> str:
    if at is None:
        return ""
    at = at.astimezone(zone)
    return f"{at:%Y-%m-%d %H:%M}{f':{at:%S}' if seconds or at.second else ''} {at:%Z}"


def query(**given: object) -> str:
    """Leave out what is none, false or empty."""
    kept = {name: value for name, value in given.items() if value or (value == 0 and value is not False)}
    return "?" + urlencode({k: v.isoformat() if isinstance(v, datetime) else v for k, v in kept.items()}, doseq=True)


def as_text(message: m.Message) -> str:
    return _CODE.sub(r"\1", "".join(map(_text_of, message)))


def as_html(message: m.Message, zone: tzinfo | None = None, *, can_change: bool = True) -> Markup:
    """With a zone, instants are shown in it. Without, they stay as a field would take them."""
    pieces = []
    for part in message if can_change else _without_changes(message):
        text = _text_of(part)
        if zone:
            text = _INSTANT.sub(lambda found: _said(found[0], zone), text)
        if address := dialog_of(part):
            button = Markup('<button type="button" class="link" data-dialog="{}">{}</button>')
            pieces.append(button.format(address, text))
        elif address := _page(part):
            pieces.append(Markup('<a href="{}">{}</a>').format(address, text))
        else:
            pieces.append(Markup(_CODE.sub(r"<code>\1</code>", str(escape(text)))))
    return Markup().join(pieces)


def _said(instant: str, zone: tzinfo) -> str:
    try:
        return when(datetime.fromisoformat(instant).astimezone(UTC), zone)
    except ValueError:  # a task's own words may look like one
        return instant


def _text_of(part: m.Part) -> str:
    if isinstance(part, m.Field):
        return f"“{_LABELS[part]}”"
    if isinstance(part, m.ChangeBackfill):
        return f"change {_text_of(part.field)} of backfill {part.backfill_id}"
    return str(part)


def dialog_of(part: m.Part) -> str | None:
    match part:
        case m.NewBackfill(dag_id, first, last, reprocess, fill_upstream, cascade):
            reach = {name: "on" for name, is_on in (("fill_upstream", fill_upstream), ("cascade", cascade)) if is_on}
            fields = query(from_date=first, to_date=last, reprocess_behavior=reprocess, **reach)
            return f"{dag_url(dag_id)}/backfills{fields}"
        case m.SteerDag(verb, dag_id):
            return f"{dag_url(dag_id)}/{'runs' if verb == 'trigger' else 'schedule'}"
        case m.ClearRun(dag_id, first, last, only_failed):
            return f"{run_url(dag_id, None, first)}/clear{query(until=last, only_failed=only_failed)}"
        case m.SetPool(name, slots):
            return f"/pools/size{query(name=name, slots=slots)}"
        case m.SteerBackfill("retry" | "cancel" | "unpause" as verb, backfill_id):
            return f"{backfill_url(backfill_id)}/{verb}"
        case m.ChangeBackfill(backfill_id):
            return f"{backfill_url(backfill_id)}/cap"
    return None


def _page(part: m.Part) -> str | None:
    match part:
        case m.SteerBackfill(_, backfill_id) | m.BackfillName(backfill_id):
            return backfill_url(backfill_id)
        case m.RunName(dag_id, run_id):
            return f"{dag_url(dag_id)}/find{query(run=run_id)}"
        case m.SeeLog(dag_id, run_id, task_id, map_index):
            return f"{dag_url(dag_id)}/find{query(run=run_id, task=task_id, index=map_index)}"
        case m.See("versions", str(dag_id)):
            return f"{dag_url(dag_id)}/versions"
        case m.See(_, str(dag_id)):
            return dag_url(dag_id)
        case m.See("backfills"):
            return "/backfills"
        case m.See("DAGs" | "import errors"):
            return "/"
    return None


def target_of(change: Change) -> m.Message:
    """Return what a change was made to, with a link to the run or the backfill that it names."""
    target = change.target or ""
    if found := re.match(r"backfill (\d+)", target):
        return m.BackfillName(int(found[1])), target[found.end() :]
    run = {
        "dags trigger": target,
        "tasks mark": target.partition(" in ")[2],
        "tasks clear": target.partition(" in ")[2],
    }.get(change.action)
    if run and change.dag_id and not re.match(r"[\d,]+ runs, ", run):
        return target.removesuffix(run), m.RunName(change.dag_id, run.partition(" at 2")[0])
    return (target,)

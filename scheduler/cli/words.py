"""How the command line says a message: fields are flags, and remedies are commands."""

import shlex
from collections.abc import Mapping
from typing import Any

from scheduler.common import messages as m
from scheduler.common.waits import Blocker, Cause
from scheduler.core.model.records import UNMAPPED
from scheduler.core.model.states import Reprocess
from scheduler.wording import waits

_LISTINGS = {
    "DAGs": "dags list",
    "import errors": "dags list-import-errors",
    "backfills": "backfill list",
    "workers": "status",
    "runs": "dags list-runs",
    "tasks": "tasks list",
    "gaps": "dags gaps",
    "waits": "dags why",
    "versions": "dags versions",
}


def say(message: m.Message) -> str:
    return "".join(map(_say_part, message))


def worded(details: Mapping[str, Any]) -> dict[str, Any]:
    """Return the details of a log event, with words for the typed ones."""
    found = dict(details)
    for name, value in details.items():
        if isinstance(value, m.Remedy):
            found[name] = command(value)
        elif isinstance(value, Blocker) and "backfill_id" in details:
            found[name] = say(waits.blocker(value, details["backfill_id"]))
        elif isinstance(value, Cause):
            found[name] = say(waits.warning(value))
    return found


def _say_part(part: m.Part) -> str:
    if isinstance(part, str | m.RunName | m.BackfillName):
        return str(part)
    return flag(part) if isinstance(part, m.Field) else f"run `{command(part)}`"


def flag(field: m.Field) -> str:
    return "--" + field.value.replace("_", "-")


def command(remedy: m.Remedy) -> str:
    return shlex.join(["minisched", *_arguments(remedy)])


def _arguments(remedy: m.Remedy) -> list[str]:
    match remedy:
        case m.Start(what, queue):
            return [what, "--queues", queue] if queue else [what]
        case m.SteerDag(verb, dag_id):
            return ["dags", verb, dag_id]
        case m.SteerBackfill(verb, backfill_id):
            return ["backfill", verb, str(backfill_id)]
        case m.ChangeBackfill(backfill_id, field):
            return ["backfill", "update", str(backfill_id), flag(field), "RATE" if field == m.Field.MAX_RATE else "N"]
        case m.NewBackfill(dag_id, first, last, reprocess, fill_upstream, cascade):
            span = ["--from-date", first.isoformat(), "--to-date", last.isoformat()]
            reruns = [] if reprocess == Reprocess.NONE else ["--reprocess-behavior", reprocess]
            reach = [name for name, is_on in (("--fill-upstream", fill_upstream), ("--cascade", cascade)) if is_on]
            return ["backfill", "create", "--dag-id", dag_id, *span, *reruns, *reach]
        case m.ClearRun(dag_id, logical_date, last_date, only_failed):
            span = ["-s", logical_date.isoformat(), "-e", last_date.isoformat()]
            return ["tasks", "clear", dag_id, *span, *(["--only-failed"] if only_failed else [])]
        case m.SetPool(name, slots):
            return ["pools", "set", name, str(slots or "N")]
        case m.SeeLog(dag_id, run_id, task_id, map_index):
            copy = [] if map_index == UNMAPPED else ["--map-index", str(map_index)]
            return ["tasks", "logs", dag_id, task_id, run_id, *copy]
        case m.See(what, dag_id):
            return [*_LISTINGS[what].split(), *([dag_id] if dag_id else [])]

"""The bodies and query parameters of Airflow 3.3's API, as far as minisched takes them."""

from collections.abc import Collection
from datetime import datetime
from fnmatch import fnmatchcase
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model

from scheduler.actions.backfill.request import Request
from scheduler.actions.views import Selection
from scheduler.actions.workspace import check_conf
from scheduler.common.errors import Invalid
from scheduler.common.instants import TypedDate, parse_date
from scheduler.common.limits import LARGEST_NUMBER
from scheduler.core.model.states import RunState, RunType, TaskState
from scheduler.web.common import BackfillOptions, MapIndex

PAGE_LIMIT = 100  # as in Airflow, a larger limit gives this many
_RANGED = "logical_date", "run_after", "start_date", "end_date"
_TESTS = "gte", "gt", "lte", "lt"
# Airflow has no word for these, and its client refuses one that it doesn't know.
AS_AIRFLOW: dict[str, str | None] = {"partial": "success", "excluded": "skipped", "waiting": None}


def _instant(value: object) -> datetime:
    try:
        return parse_date(str(value)).at
    except Invalid as error:
        raise ValueError(str(error)) from None


Instant = Annotated[datetime, BeforeValidator(_instant)]
Count = Annotated[int, Field(ge=0, le=LARGEST_NUMBER)]


def is_like(text: str, pattern: str) -> bool:
    """In a pattern, % stands for any text, _ for one character, and | parts alternatives."""
    wild = pattern.lower().translate({ord("%"): "*", ord("_"): "?", ord("~"): "*"})
    return any(fnmatchcase(text.lower(), f"*{part.strip()}*") for part in wild.split("|"))


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a filter that was ignored would give a wrong answer


class BackfillPostBody(Strict, BackfillOptions):
    dag_id: str
    from_date: Instant
    to_date: Instant
    dag_run_conf: dict[str, Any] | None = None
    max_active_runs: Annotated[int, Field(ge=1, le=LARGEST_NUMBER)] | None = None
    run_on_latest_version: bool | None = Field(None, description="Has no effect: a rerun always takes today's DAG.")
    only_failed_tasks: bool = False

    def request(self) -> Request:
        dates = {"first": TypedDate(self.from_date), "last": TypedDate(self.to_date)}
        conf = None if self.dag_run_conf is None else check_conf(self.dag_run_conf)
        return self._request(dag_id=self.dag_id, **dates, conf=conf, only_failed_tasks=self.only_failed_tasks)


class DAGPatchBody(Strict):
    is_paused: bool


class TriggerDAGRunPostBody(Strict):
    logical_date: Instant | None
    dag_run_id: str | None = None
    conf: dict[str, Any] | None = None
    # Airflow's client sends these as null. The schedule gives a run its window.
    data_interval_start: None = None
    data_interval_end: None = None
    run_after: None = None
    note: None = None
    partition_key: None = None


class Paged(Strict):
    sorts: ClassVar[Collection[str]]
    limit: Count = 50
    offset: Count = 0
    order_by: list[str] = []

    def order(self) -> list[str]:
        for name in self.order_by:
            if name.removeprefix("-") not in self.sorts:
                raise Invalid(f"order_by is {name!r}. It takes {', '.join(self.sorts)}, or one of those after a minus.")
        return self.order_by

    def page_of(self, records: list[Any], key: Any = getattr) -> list[Any]:
        for name in reversed(self.order()):
            records.sort(key=lambda record: key(record, name.lstrip("-")), reverse=name[0] == "-")
        return records[self.offset :][: min(self.limit, PAGE_LIMIT)]


class BackfillQuery(Paged):
    sorts = ("id",)
    dag_id: str


class DagQuery(Paged):
    sorts = ("dag_id", "dag_display_name")
    dag_id_pattern: str = ""
    paused: bool | None = None
    exclude_stale: bool = True
    has_import_errors: bool | None = None
    tags: list[str] = []
    tags_match_mode: Literal["any", "all"] = "any"
    owners: list[str] = []


_bounds: dict[str, Any] = {f"{name}_{test}": (Instant | None, None) for name in _RANGED for test in _TESTS}


class _Ranged(create_model("Bounds", __base__=Paged, **_bounds)):  # type: ignore[misc]
    state: list[str] = []
    run_id_pattern: str = ""

    def _selection(self, states: Collection[str], **equal: Collection[object]) -> Selection:
        known = {state: AS_AIRFLOW.get(state, state) or "none" for state in states}
        if unknown := set(self.state) - {*known.values(), "scheduled", "queued", "deferred", "removed"}:
            raise Invalid(f"state is {min(unknown)!r}. It takes {', '.join(sorted(set(known.values())))}.")
        tests = [(name, test, at) for name in _RANGED for test in _TESTS if (at := getattr(self, f"{name}_{test}"))]
        tests += [(name, "in", values) for name, values in equal.items() if values and values != ["~"]]
        if self.state:
            tests.append(("state", "in", [ours for ours, theirs in known.items() if theirs in self.state]))
        if self.run_id_pattern:
            tests.append(("run_id", "like", f"%{self.run_id_pattern}%"))
        return Selection(tests, self.order(), min(self.limit, PAGE_LIMIT), self.offset)


class RunQuery(_Ranged):
    sorts = ("id", "state", "dag_id", "run_id", *_RANGED)
    run_type: list[RunType] = []

    def selection(self, dag_id: str) -> Selection:
        return self._selection(list(RunState), dag_id=[dag_id], run_type=self.run_type)


class TaskQuery(_Ranged):
    sorts = ("id", "state", "task_id", "map_index", "try_number", *_RANGED)
    task_id: str | None = None
    map_index: list[MapIndex] = []
    try_number: list[Count] = []

    def selection(self, dag_id: str, run_id: str) -> Selection:
        ids = {"dag_id": [dag_id], "run_id": [run_id], "task_id": [self.task_id or "~"]}
        return self._selection(list(TaskState), **ids, map_index=self.map_index, try_number=self.try_number)

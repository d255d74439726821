"""The DAG that a file declares."""

import inspect
import os
from collections.abc import Iterable
from datetime import datetime, tzinfo
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING, Any, ClassVar, Self

import pendulum

from scheduler.authoring import arguments
from scheduler.authoring.schedules import schedule_spec
from scheduler.model.errors import Invalid, NotFound, suggest
from scheduler.model.limits import TASKS_IN_DAG
from scheduler.model.spec import DagSpec

if TYPE_CHECKING:
    from scheduler.authoring.operator import BaseOperator

_NOT_GIVEN: Any = object()
_HARMLESS = {
    *("access_control", "dag_display_name", "default_view", "disable_bundle_versioning", "doc_md", "orientation"),
    *("owner_links", "tags"),
}
_OFF = dict.fromkeys(
    [
        *("allowed_run_types", "deadline", "fail_fast", "fail_stop", "max_consecutive_failed_dag_runs"),
        *("sla_miss_callback", "dagrun_timeout", "on_failure_callback", "on_success_callback", "timetable"),
        *("jinja_environment_kwargs", "render_template_as_native_obj", "template_searchpath", "template_undefined"),
        *("user_defined_filters", "user_defined_macros"),
    ]
)


class DAG:
    """A schedule and a graph of tasks. Tasks made inside `with DAG(...):` join it."""

    entered: ClassVar[list["DAG"]] = []  # the `with` blocks that are open, innermost last
    declared: ClassVar[list["DAG"]] = []  # found by the loader without being a global of their file

    def __init__(
        self,
        dag_id: str,
        description: str | None = None,
        *,
        schedule: Any = _NOT_GIVEN,
        schedule_interval: Any = _NOT_GIVEN,
        start_date: datetime | str | None = None,
        end_date: datetime | str | None = None,
        catchup: bool = False,
        max_active_runs: int = 16,
        max_active_tasks: int = 16,
        concurrency: int | None = None,
        default_args: dict[str, Any] | None = None,
        params: dict[str, Any] | None = None,
        is_paused_upon_creation: bool | None = None,
        auto_register: bool = True,
        **others: Any,
    ) -> None:
        self.dag_id = arguments.identifier("dag_id", dag_id)
        known = inspect.signature(DAG.__init__).parameters if others else ()
        arguments.refuse_others(f"DAG {dag_id!r}", others, known=known, harmless=_HARMLESS, off=_OFF)
        self.tags, self.doc_md = list(others.get("tags") or ()), others.get("doc_md")
        self.description = None if description is None else str(description)
        self.default_args = arguments.mapping("default_args", default_args)
        self.params = arguments.mapping("params", self.default_args.pop("params", None))
        self.params |= arguments.mapping("params", params)
        self.start_date = arguments.instant("start_date", start_date or self.default_args.get("start_date"))
        self.end_date = arguments.instant("end_date", end_date or self.default_args.get("end_date"))
        self.catchup = arguments.flag("catchup", catchup)
        self.max_active_runs = arguments.whole("max_active_runs", max_active_runs, 1)
        self.max_active_tasks = arguments.whole("max_active_tasks", concurrency or max_active_tasks, 1)
        self.is_paused_upon_creation = is_paused_upon_creation
        if is_paused_upon_creation is not None:
            self.is_paused_upon_creation = arguments.flag("is_paused_upon_creation", is_paused_upon_creation)

        given = [value for value in (schedule, schedule_interval) if value is not _NOT_GIVEN]
        if len(given) > 1:
            raise Invalid(f"DAG {dag_id!r} has both schedule and schedule_interval. Keep one.")
        self.schedule = self.schedule_interval = given[0] if given else None
        schedule_spec(self.schedule, self.start_date)  # so that a bad one is reported at this line

        self.task_dict: dict[str, BaseOperator] = {}
        self.auto_register = auto_register
        self.fileloc, self.line = _declared_at()

    def __enter__(self) -> Self:
        DAG.entered.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        DAG.entered.pop()
        if self.auto_register:
            DAG.declared.append(self)

    def __repr__(self) -> str:
        return f"<DAG: {self.dag_id}>"

    @property
    def folder(self) -> str:
        return os.path.dirname(self.fileloc)

    @property
    def timezone(self) -> tzinfo:
        return pendulum.timezone(arguments.zone_name(self._first_date()))

    def _first_date(self) -> datetime | None:
        return self.start_date or min((task.start_date for task in self.tasks if task.start_date), default=None)

    @property
    def tasks(self) -> list["BaseOperator"]:
        return list(self.task_dict.values())

    @property
    def task_ids(self) -> list[str]:
        return list(self.task_dict)

    def get_task(self, task_id: str) -> "BaseOperator":
        if task_id not in self.task_dict:
            raise NotFound(f"DAG {self.dag_id!r} has no task {task_id!r}.{suggest(task_id, self.task_dict)}")
        return self.task_dict[task_id]

    def add_task(self, task: "BaseOperator") -> None:
        if task.dag not in (None, self):
            raise Invalid(f"Task {task.task_id!r} is in {task.dag}, so it can't join {self} too.")
        if self.task_dict.setdefault(task.task_id, task) is not task:
            raise Invalid(f"DAG {self.dag_id!r} already has a task {task.task_id!r}. Give each task its own task_id.")
        if len(self.task_dict) > TASKS_IN_DAG:
            raise Invalid(f"DAG {self.dag_id!r} has more than {TASKS_IN_DAG:,} tasks. Split it.")
        task._dag = self

    def add_tasks(self, tasks: Iterable["BaseOperator"]) -> None:
        for task in tasks:
            self.add_task(task)

    def to_spec(self) -> DagSpec:
        start = self._first_date()
        schedule = schedule_spec(self.schedule, start)
        if self.catchup and schedule.repeats and not start:
            raise Invalid(f"DAG {self.dag_id!r} has catchup=True but no start_date to catch up from.")
        if start and self.end_date and self.end_date < start:
            raise Invalid(f"DAG {self.dag_id!r} has its end_date before its start_date, so it would never run.")
        graph = TopologicalSorter({task.task_id: sorted(task.upstream_task_ids) for task in self.tasks})
        try:
            order = list(graph.static_order())
        except CycleError as error:
            raise Invalid(f"DAG {self.dag_id!r} has a cycle: {' >> '.join(error.args[1])}.") from None
        return DagSpec(
            dag_id=self.dag_id,
            schedule=schedule,
            tasks={task_id: self.task_dict[task_id].to_spec() for task_id in order},
            start_date=start and arguments.in_utc(start),
            end_date=self.end_date and arguments.in_utc(self.end_date),
            catchup=self.catchup,
            max_active_runs=self.max_active_runs,
            max_active_tasks=self.max_active_tasks,
            is_paused_upon_creation=self.is_paused_upon_creation,
            description=self.description,
        )


def _declared_at() -> tuple[str, int]:
    """Return the file and line of the top-level statement that is running."""
    frame = inspect.currentframe()
    while frame and frame.f_back and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno) if frame else ("", 0)

"""The DAG that a file declares."""

import inspect
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta, tzinfo
from functools import partial
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING, Any, ClassVar, Self, Unpack

import pendulum

from scheduler.common.errors import Invalid, NotFound, suggest
from scheduler.common.limits import TASKS_IN_DAG
from scheduler.sdk import arguments, host
from scheduler.sdk.definitions.deadlines import DeadlineAlert
from scheduler.sdk.definitions.options import (
    Callbacks,
    DagDescription,
    Paths,
    keys,
)
from scheduler.sdk.definitions.params import DagParam, Params, values
from scheduler.sdk.definitions.schedules import check_schedule, neighbour
from scheduler.sdk.definitions.upstream import Upstream, upstreams
from scheduler.sdk.execution.instances import DagRun

if TYPE_CHECKING:
    from scheduler.sdk.definitions.groups import TaskGroup
    from scheduler.sdk.definitions.operator import BaseOperator

_NOT_GIVEN: Any = object()
_ONLY_AS_ARGUMENTS = "timetable", "concurrency", "fail_stop"


def _cap(name: str, value: int | None) -> int:
    default: int = getattr(host.settings().defaults, name)
    return default if value is None else arguments.whole(name, value, 1)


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
        timetable: Any = _NOT_GIVEN,
        start_date: date | str | None = None,
        end_date: date | str | None = None,
        holidays: str | Iterable[date | str] | None = None,
        catchup: bool | None = None,
        catchup_window: timedelta | None = None,
        depends_on: "Iterable[str | Upstream | DAG] | Upstream" = (),
        max_windows_per_run: int = 1,
        restate_last: int = 0,
        allowed_run_types: str | Iterable[str] | None = None,
        max_active_runs: int | None = None,
        max_active_tasks: int | None = None,
        concurrency: int | None = None,
        default_args: dict[str, Any] | None = None,
        params: dict[str, Any] | None = None,
        is_paused_upon_creation: bool | None = None,
        auto_register: bool = True,
        dagrun_timeout: timedelta | None = None,
        deadline: timedelta | DeadlineAlert | Sequence[timedelta | DeadlineAlert] | None = None,
        fail_fast: bool = False,
        fail_stop: bool = False,
        max_consecutive_failed_dag_runs: int | None = None,
        on_success_callback: Callbacks = None,
        on_failure_callback: Callbacks = None,
        template_searchpath: str | os.PathLike[str] | Iterable[str] | None = None,
        source_files: Paths = None,
        template_undefined: type | None = None,
        user_defined_macros: dict[str, Any] | None = None,
        user_defined_filters: dict[str, Any] | None = None,
        render_template_as_native_obj: bool = False,
        jinja_environment_kwargs: dict[str, Any] | None = None,
        **others: Unpack[DagDescription],
    ) -> None:
        self.dag_id = arguments.identifier("dag_id", dag_id)
        known = inspect.signature(DAG.__init__).parameters if others else ()
        arguments.refuse_others(f"DAG {dag_id!r}", others, known=known, harmless=keys(DagDescription))
        self.tags = list(others.get("tags") or ())
        self.doc_md = others.get("doc_md")
        self.description = None if description is None else str(description)
        self.default_args = arguments.mapping("default_args", default_args)
        self.dag_display_name = others.get("dag_display_name") or dag_id
        self.default_params = arguments.mapping("params", self.default_args.pop("params", None))
        self.params: dict[str, Any] = Params(self.default_params | arguments.mapping("params", params))
        self.start_date = arguments.instant("start_date", start_date or self.default_args.get("start_date"))
        self.end_date = arguments.instant("end_date", end_date or self.default_args.get("end_date"))
        self.has_own_end = end_date is not None
        given = [value for value in (schedule, schedule_interval, timetable) if value is not _NOT_GIVEN]
        # What is left unsaid, where Airflow 2 and 3 assume different things.
        self.unstated = {"schedule": not given, "catchup": catchup is None and catchup_window is None}
        self.has_old_arguments = schedule_interval is not _NOT_GIVEN or timetable is not _NOT_GIVEN or bool(concurrency)
        as_airflow2 = bool(host.settings().airflow2_defaults)
        defaults = host.settings().defaults
        by_default = catchup_window is not None or (as_airflow2 if defaults.catchup is None else defaults.catchup)
        self.catchup = arguments.flag("catchup", by_default if catchup is None else catchup)
        self.catchup_window = None if catchup_window is None else arguments.duration("catchup_window", catchup_window)
        if self.catchup_window is not None and self.catchup_window < timedelta(minutes=1):
            raise Invalid(f"catchup_window is {catchup_window!r}. Under a minute, even a punctual run could miss it.")
        self.depends_on = upstreams(depends_on or ())
        self.max_windows_per_run = max_windows_per_run
        self.restate_last = restate_last
        self.allowed_run_types = allowed_run_types
        self.max_active_runs = _cap("max_active_runs", max_active_runs)
        self.max_active_tasks = _cap("max_active_tasks", concurrency or max_active_tasks)
        self.tasks_cap_spans_runs = bool(concurrency) or as_airflow2
        self.is_paused_upon_creation = is_paused_upon_creation
        if is_paused_upon_creation is not None:
            self.is_paused_upon_creation = arguments.flag("is_paused_upon_creation", is_paused_upon_creation)

        self.dagrun_timeout = dagrun_timeout
        self.deadline = deadline
        self.fail_fast = fail_fast or fail_stop
        if max_consecutive_failed_dag_runs is None:
            max_consecutive_failed_dag_runs = defaults.max_consecutive_failed_dag_runs
        self.max_consecutive_failed_dag_runs = max_consecutive_failed_dag_runs
        self.on_success_callback = on_success_callback
        self.on_failure_callback = on_failure_callback
        paths = [template_searchpath] if isinstance(template_searchpath, str | os.PathLike) else template_searchpath
        self.template_searchpath = list(map(str, paths or ()))
        self.source_files = arguments.patterns("source_files", source_files)
        self.template_undefined = template_undefined
        self.user_defined_macros = arguments.mapping("user_defined_macros", user_defined_macros)
        self.user_defined_filters = arguments.mapping("user_defined_filters", user_defined_filters)
        self.jinja_environment_kwargs = arguments.mapping("jinja_environment_kwargs", jinja_environment_kwargs)
        self.render_template_as_native_obj = render_template_as_native_obj

        if len(given) > 1:
            raise Invalid(f"DAG {dag_id!r} has more than one of schedule, schedule_interval and timetable.")
        default_schedule = timedelta(days=1) if as_airflow2 else None
        self.schedule = self.schedule_interval = given[0] if given else default_schedule
        self.holidays = list(holidays) if isinstance(holidays, Iterator) else holidays
        check_schedule(self)  # so that a bad one is reported at this line

        self.task_dict: dict[str, BaseOperator] = {}
        self.task_group_dict: dict[str, TaskGroup] = {}
        self.auto_register = auto_register
        self.fileloc, self.line = arguments.declared_at()

    @classmethod
    def current(cls) -> "DAG | None":
        return cls.entered[-1] if cls.entered else None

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
    def relative_fileloc(self) -> str:
        return os.path.relpath(self.fileloc, host.project.dags_folder if host.project else self.folder)

    @property
    def timezone(self) -> tzinfo:
        return pendulum.timezone(arguments.zone_name(self.first_date))

    @property
    def first_date(self) -> datetime | None:
        if self.start_date:
            return arguments.instant("start_date", self.start_date)
        return min(self._task_dates("start"), default=None)

    @property
    def last_date(self) -> datetime | None:
        """An `end_date` from `default_args` is each task's, so a task with a later one of its own runs on."""
        end = arguments.instant("end_date", self.end_date)
        return end if self.has_own_end or not end else max([end, *self._task_dates("end")])

    def _task_dates(self, side: str) -> list[datetime]:
        given = (getattr(task, f"own_{side}_date") for task in self.tasks)
        return [value for value in given if isinstance(value, datetime) and value.tzinfo]

    @property
    def roots(self) -> list["BaseOperator"]:
        return [task for task in self.tasks if not task.upstream_task_ids]

    @property
    def leaves(self) -> list["BaseOperator"]:
        return [task for task in self.tasks if not task.downstream_task_ids]

    @property
    def owner(self) -> str:
        return ", ".join(sorted({str(task.owner) for task in self.tasks}))

    @property
    def task(self) -> Any:
        """`@dag.task` is `@task` for this DAG."""
        from scheduler.sdk.decorators.tasks import task

        return partial(task, dag=self)

    def param(self, name: str, default: Any = None) -> DagParam:
        self.params[name] = default
        return DagParam(name)

    def param_values(self, task: "BaseOperator | None") -> dict[str, Any]:
        """Return the values of its params, with those of one of its tasks laid over them."""
        return values(self.params | (task.params if task else {}))

    def following_schedule(self, dttm: datetime) -> datetime | None:
        """Return the schedule's first point after an instant."""
        return neighbour(self, dttm, later=True)

    def previous_schedule(self, dttm: datetime) -> datetime | None:
        return neighbour(self, dttm, later=False)

    def test(
        self,
        run_after: datetime | None = None,
        logical_date: datetime | None = None,
        run_conf: dict[str, Any] | None = None,
        *,
        execution_date: datetime | None = None,
        conn_file_path: str | None = None,
        variable_file_path: str | None = None,
        mark_success_pattern: str | re.Pattern[str] | None = None,
    ) -> DagRun:
        """Run the DAG once in this process, and return the run."""
        if not host.test_dag:
            raise Invalid("dag.test() works after `import scheduler.testing`, and not as the scheduler reads a file.")
        date = arguments.instant("logical_date", logical_date or execution_date or run_after)
        files = {"connection": conn_file_path, "variable": variable_file_path}
        run: DagRun = host.test_dag(self, date, run_conf, files, mark_success_pattern)
        return run

    def set_dependency(self, upstream_task_id: str, downstream_task_id: str) -> None:
        self.get_task(upstream_task_id).set_downstream(self.get_task(downstream_task_id))

    def has_task_group(self, task_group_id: str) -> bool:
        return task_group_id in self.task_group_dict

    def refuse_unsupported(self) -> None:
        """Refuse what the file has set on the DAG or its tasks after making them, and that would be ignored."""
        given = {name: vars(self).get(name) for name in _ONLY_AS_ARGUMENTS}
        arguments.refuse_others(f"Once it is made, DAG {self.dag_id!r}", given, off=_ONLY_AS_ARGUMENTS)
        for task in self.tasks:
            task.refuse_unsupported()

    def check_cycle(self) -> None:
        self.topological_sort()

    validate = check_cycle

    def topological_sort(self) -> tuple["BaseOperator", ...]:
        """Return the tasks, each after all of its upstream tasks."""
        graph = TopologicalSorter({task.task_id: sorted(task.upstream_task_ids) for task in self.tasks})
        try:
            return tuple(self.task_dict[task_id] for task_id in graph.static_order())
        except CycleError as error:
            raise Invalid(f"DAG {self.dag_id!r} has a cycle: {' >> '.join(error.args[1])}.") from None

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

    def has_task(self, task_id: str) -> bool:
        return task_id in self.task_dict

"""The values that a task's templates and callables receive."""

import copy
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any

from scheduler.common.instants import DAY, Window, utcnow
from scheduler.common.workloads import Workload
from scheduler.core.model.records import new_run
from scheduler.core.model.spec import DagSpec, ScheduleSpec
from scheduler.core.model.states import RunType
from scheduler.sdk import host
from scheduler.sdk.exceptions import TaskError
from scheduler.sdk.execution import macros, outside_text
from scheduler.sdk.execution.asset_events import asset_context
from scheduler.sdk.execution.instances import PAST_NAMES, DagRun, TaskInstance, moment
from scheduler.sdk.execution.masking import mask_secret
from scheduler.sdk.execution.variables import Connection, Lookup, Variable
from scheduler.workload import make_workload

if TYPE_CHECKING:
    from scheduler.sdk.definitions.dag import DAG
    from scheduler.sdk.definitions.operator import BaseOperator

Context = dict[str, Any]

DATE_FORMATS: dict[str, Callable[[datetime], str]] = {
    "ds": lambda at: f"{at.year}-{at.month:02}-{at.day:02}",
    "ds_nodash": lambda at: f"{at.year}{at.month:02}{at.day:02}",
    "ts": lambda at: at.isoformat(),
    "ts_nodash": lambda at: at.strftime("%Y%m%dT%H%M%S"),
    "ts_nodash_with_tz": lambda at: at.isoformat().replace("-", "").replace(":", ""),
}


class _Context(dict[str, Any]):
    """The `prev_*_success` values cost a query, so they are looked up only when they are asked for."""

    def __missing__(self, name: str) -> Any:
        if name not in PAST_NAMES:
            raise KeyError(name)
        return self["ti"].past_values()[name]

    def __contains__(self, name: object) -> bool:
        return name in PAST_NAMES or super().__contains__(name)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401


_current = _Context()  # a process runs one attempt, so there is at most one


def is_running() -> bool:
    return bool(_current)


def end_context() -> None:
    _current.clear()


def get_current_context() -> Context:
    """Return the context of the task that is running."""
    if not is_running():
        raise TaskError("get_current_context() works only while a task runs, and not as the file is read")
    return _current


def instance_for(workload: Workload, task: "BaseOperator | None", now: datetime) -> TaskInstance:
    run = DagRun(
        dag_id=workload.dag_id,
        run_id=workload.run_id,
        run_type=workload.run_type,
        conf=workload.conf,
        logical_date=moment(workload.logical_date),
        data_interval_start=moment(workload.data_interval_start),
        data_interval_end=moment(workload.data_interval_end),
        run_after=moment(workload.run_after),
        start_date=moment(workload.run_start_date),
        windows=workload.windows,
    )
    return TaskInstance(
        dag_run=run,
        task=task,
        task_id=workload.task_id,
        map_index=workload.map_index,
        try_number=workload.try_number,
        max_tries=workload.max_tries,
        start_date=moment(workload.task_start_date or now),
        copies=workload.copies,
        map_items=workload.map_items,
        downstream=workload.downstream,
        workload=workload,
    )


def make_context(dag: "DAG", task: "BaseOperator | None", workload: Workload, now: datetime) -> Context:
    ti = instance_for(workload, task, now)
    run = ti.dag_run
    outside_text.received[:] = [workload.conf, workload.run_id]
    context = _current
    context.clear()
    window = Window(workload.data_interval_start, workload.data_interval_end)
    context |= _dates(dag, workload.logical_date, window, workload.previous_point, workload.next_point)
    context |= {
        "run_id": run.run_id,
        "dag_run": run,
        "dag": dag,
        "exception": None,
        "test_mode": workload.test_mode,
        "expanded_ti_count": workload.copies,
        "map_index_template": task and task.map_index_template,
        "params": params_for(dag, task, workload),
        "macros": macros,
        "var": {"value": Lookup(Variable.get), "json": Lookup(lambda key: Variable.get(key, deserialize_json=True))},
        "conn": Lookup(Connection.get, default=None),
    }
    set_task_instance(context, ti)
    return context


def _dates(
    dag: "DAG", at: datetime, window: Window, previous_point: datetime | None, next_point: datetime | None
) -> Context:
    logical_date = moment(at)
    days = {"prev": previous_point or at, "next": next_point or at, "yesterday": at - DAY, "tomorrow": at + DAY}
    return {
        **{name: format_(at) for name, format_ in DATE_FORMATS.items()},
        **{f"{prefix}_{name}": DATE_FORMATS[name](day) for prefix, day in days.items() for name in ("ds", "ds_nodash")},
        "local_ds": DATE_FORMATS["ds"](at.astimezone(dag.timezone)),
        "logical_date": logical_date,
        "execution_date": logical_date,
        "data_interval_start": moment(window.start),
        "data_interval_end": moment(window.end),
        "prev_execution_date": moment(days["prev"]),
        "next_execution_date": moment(days["next"]),
    }


def window_contexts(context: Context) -> Iterator[Context]:
    """Yield the context as a run of its own would have it, for each window of the run."""
    run = context.get("dag_run")
    if not isinstance(run, DagRun) or run.windows == 1:
        yield context
        return
    previous_point = context["prev_execution_date"]
    for window in host.stored().windows(run.dag_id, run.run_id):
        yield _Context(context | _dates(context["dag"], window.start, window, previous_point, window.end))
        previous_point = window.start


@cache
def context_names(dag: "DAG") -> set[str]:
    """Return the names that any context of this DAG has."""
    now = utcnow()
    run = new_run(dag.dag_id, RunType.MANUAL, Window(now, now))
    workload = make_workload("", DagSpec(dag.dag_id, ScheduleSpec(), {}), run, None, "")
    return {*make_context(dag, None, workload, now), *PAST_NAMES}


def set_task_instance(context: Context, ti: TaskInstance) -> None:
    context["ti"] = context["task_instance"] = ti
    context["task"] = ti.task
    context |= asset_context(ti)
    context["task_instance_key_str"] = f"{ti.dag_id}__{ti.task_id}__{context['ds_nodash']}"


def params_for(dag: "DAG", task: "BaseOperator | None", workload: Workload) -> Context:
    defaults = dag.param_values(task)
    mask_secret([defaults, workload.conf], "params")
    return defaults | copy.deepcopy(workload.conf)


def environment(workload: Workload, task: "BaseOperator | None") -> dict[str, str]:
    """Return the variables by which a task's subprocesses learn of their run."""
    emails = (task and task.email) or ()
    values = {
        "DAG_ID": workload.dag_id,
        "TASK_ID": workload.task_id,
        "DAG_RUN_ID": workload.run_id,
        "LOGICAL_DATE": workload.logical_date.isoformat(),
        "EXECUTION_DATE": workload.logical_date.isoformat(),
        "TRY_NUMBER": str(workload.try_number),
        "DAG_OWNER": str(task.owner) if task else "",
        "DAG_EMAIL": emails if isinstance(emails, str) else ",".join(map(str, emails)),
    }
    return {f"AIRFLOW_CTX_{name}": value for name, value in values.items()}

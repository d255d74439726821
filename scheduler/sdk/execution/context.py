"""The values that a task's templates and callables receive."""

import copy
from datetime import datetime
from functools import cache
from typing import Any

from scheduler.model.instants import DAY, Window, utcnow
from scheduler.model.records import new_run
from scheduler.model.spec import DagSpec, ScheduleSpec
from scheduler.model.states import RunType
from scheduler.model.workloads import Workload
from scheduler.rules.workloads import make_workload
from scheduler.sdk.definitions import params
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.operator import BaseOperator, Context
from scheduler.sdk.exceptions import TaskError
from scheduler.sdk.execution import macros, outside_text
from scheduler.sdk.execution.instances import PAST_NAMES, DagRun, TaskInstance, moment
from scheduler.sdk.execution.templates import DATE_FORMATS
from scheduler.sdk.execution.variables import Connection, Lookup, Variable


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


def get_current_context() -> Context:
    """Return the context of the task that is running."""
    if not _current:
        raise TaskError("get_current_context() works only while a task runs, and not as the file is read")
    return _current


def make_context(dag: DAG, task: BaseOperator | None, workload: Workload, now: datetime) -> Context:
    at, start, end = map(moment, (workload.logical_date, workload.data_interval_start, workload.data_interval_end))
    run = DagRun(
        dag_id=dag.dag_id,
        run_id=workload.run_id,
        run_type=workload.run_type,
        conf=workload.conf,
        logical_date=at,
        data_interval_start=start,
        data_interval_end=end,
        run_after=moment(workload.run_after),
        start_date=moment(workload.run_start_date),
    )
    ti = TaskInstance(
        dag_run=run,
        task=task,
        task_id=task.task_id if task else "",
        map_index=workload.map_index,
        try_number=workload.try_number,
        max_tries=workload.max_tries,
        start_date=moment(workload.task_start_date or now),
        copies=workload.copies,
        downstream=workload.downstream,
    )
    outside_text.received[:] = [workload.conf, workload.run_id]
    context = _current
    context.clear()
    context |= {name: format_(at) for name, format_ in DATE_FORMATS.items()}
    before, after = moment(workload.previous_point or at), moment(workload.next_point or at)
    days = {
        "prev": before,
        "next": after,
        "yesterday": workload.logical_date - DAY,
        "tomorrow": workload.logical_date + DAY,
    }
    for prefix, day in days.items():
        context |= {f"{prefix}_{name}": DATE_FORMATS[name](day) for name in ("ds", "ds_nodash")}
    context |= {
        "local_ds": DATE_FORMATS["ds"](workload.logical_date.astimezone(dag.timezone)),
        "logical_date": at,
        "execution_date": at,
        "data_interval_start": start,
        "data_interval_end": end,
        "prev_execution_date": before,
        "next_execution_date": after,
        "run_id": run.run_id,
        "dag_run": run,
        "dag": dag,
        "exception": None,
        "expanded_ti_count": workload.copies,
        "map_index_template": task and task.map_index_template,
        "inlets": [],
        "outlets": [],
        "params": params_for(dag, task, workload),
        "macros": macros,
        "var": {"value": Lookup(Variable.get), "json": Lookup(lambda key: Variable.get(key, deserialize_json=True))},
        "conn": Lookup(Connection.get, default=None),
    }
    set_task_instance(context, ti)
    return context


@cache
def context_names(dag: DAG) -> set[str]:
    """Return the names that any context of this DAG has."""
    now = utcnow()
    run = new_run(dag.dag_id, RunType.MANUAL, Window(now, now))
    workload = make_workload("", DagSpec(dag.dag_id, ScheduleSpec(), {}), run, None, "")
    return {*make_context(dag, None, workload, now), *PAST_NAMES}


def set_task_instance(context: Context, ti: TaskInstance) -> None:
    context["ti"] = context["task_instance"] = ti
    context["task"] = ti.task
    context["task_instance_key_str"] = f"{ti.dag_id}__{ti.task_id}__{context['ds_nodash']}"


def params_for(dag: DAG, task: BaseOperator | None, workload: Workload) -> Context:
    return params.values(dag.params | (task.params if task else {})) | copy.deepcopy(workload.conf)


def environment(workload: Workload, task: BaseOperator | None) -> dict[str, str]:
    """Return the variables by which a task's subprocesses learn of their run."""
    at = workload.logical_date.isoformat()
    values = {"DAG_ID": workload.dag_id, "TASK_ID": workload.task_id, "DAG_RUN_ID": workload.run_id}
    values |= {"LOGICAL_DATE": at, "EXECUTION_DATE": at, "TRY_NUMBER": str(workload.try_number)}
    emails = [task.email] if task and isinstance(task.email, str) else (task and task.email) or ()
    values |= {"DAG_OWNER": str(task.owner) if task else "", "DAG_EMAIL": ",".join(map(str, emails))}
    return {f"AIRFLOW_CTX_{name}": value for name, value in values.items()}

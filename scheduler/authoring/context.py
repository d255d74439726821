"""The values that a task's templates and callables receive."""

import copy
from datetime import datetime
from functools import cache
from typing import Any

from scheduler.authoring import macros, outside_text, params
from scheduler.authoring.dag import DAG
from scheduler.authoring.exceptions import TaskError
from scheduler.authoring.instances import PAST_NAMES, DagRun, TaskInstance, moment
from scheduler.authoring.operator import BaseOperator, Context
from scheduler.authoring.templates import DATE_FORMATS
from scheduler.authoring.variables import Connection, Lookup, Variable
from scheduler.model.instants import DAY, Window, utcnow
from scheduler.model.orders import Order
from scheduler.model.records import new_run
from scheduler.model.spec import DagSpec, ScheduleSpec
from scheduler.model.states import RunType
from scheduler.rules.orders import make_order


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


def make_context(dag: DAG, task: BaseOperator | None, order: Order, now: datetime) -> Context:
    at, start, end = map(moment, (order.logical_date, order.data_interval_start, order.data_interval_end))
    run = DagRun(
        dag_id=dag.dag_id,
        run_id=order.run_id,
        run_type=order.run_type,
        conf=order.conf,
        logical_date=at,
        data_interval_start=start,
        data_interval_end=end,
        run_after=moment(order.run_after),
        start_date=moment(order.run_start_date),
    )
    ti = TaskInstance(
        dag_run=run,
        task=task,
        task_id=task.task_id if task else "",
        map_index=order.map_index,
        try_number=order.try_number,
        max_tries=order.max_tries,
        start_date=moment(order.task_start_date or now),
        copies=order.copies,
        downstream=order.downstream,
    )
    outside_text.received[:] = [order.conf, order.run_id]
    context = _current
    context.clear()
    context |= {name: format_(at) for name, format_ in DATE_FORMATS.items()}
    before, after = moment(order.previous_point or at), moment(order.next_point or at)
    days = {"prev": before, "next": after, "yesterday": order.logical_date - DAY, "tomorrow": order.logical_date + DAY}
    for prefix, day in days.items():
        context |= {f"{prefix}_{name}": DATE_FORMATS[name](day) for name in ("ds", "ds_nodash")}
    context |= {
        "local_ds": DATE_FORMATS["ds"](order.logical_date.astimezone(dag.timezone)),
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
        "expanded_ti_count": order.copies,
        "map_index_template": task and task.map_index_template,
        "inlets": [],
        "outlets": [],
        "params": params_for(dag, task, order),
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
    order = make_order("", DagSpec(dag.dag_id, ScheduleSpec(), {}), run, None, "")
    return {*make_context(dag, None, order, now), *PAST_NAMES}


def set_task_instance(context: Context, ti: TaskInstance) -> None:
    context["ti"] = context["task_instance"] = ti
    context["task"] = ti.task
    context["task_instance_key_str"] = f"{ti.dag_id}__{ti.task_id}__{context['ds_nodash']}"


def params_for(dag: DAG, task: BaseOperator | None, order: Order) -> Context:
    return params.values(dag.params | (task.params if task else {})) | copy.deepcopy(order.conf)


def environment(order: Order, task: BaseOperator | None) -> dict[str, str]:
    """Return the variables by which a task's subprocesses learn of their run."""
    at = order.logical_date.isoformat()
    values = {"DAG_ID": order.dag_id, "TASK_ID": order.task_id, "DAG_RUN_ID": order.run_id}
    values |= {"LOGICAL_DATE": at, "EXECUTION_DATE": at, "TRY_NUMBER": str(order.try_number)}
    emails = [task.email] if task and isinstance(task.email, str) else (task and task.email) or ()
    values |= {"DAG_OWNER": str(task.owner) if task else "", "DAG_EMAIL": ",".join(map(str, emails))}
    return {f"AIRFLOW_CTX_{name}": value for name, value in values.items()}

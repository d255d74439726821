"""The values that a task's templates and callables receive."""

import copy
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pendulum

from scheduler.authoring import macros
from scheduler.authoring.dag import DAG
from scheduler.authoring.operator import BaseOperator, Context
from scheduler.authoring.templates import DATE_FORMATS
from scheduler.model.instants import DAY
from scheduler.model.orders import Order


class DateTime(pendulum.DateTime):
    """Prints with a `T`, so that it is one word in a shell command."""

    def __str__(self) -> str:
        return self.isoformat()


def moment(at: datetime) -> DateTime:
    return DateTime(*at.timetuple()[:6], at.microsecond, tzinfo=pendulum.UTC)


@dataclass
class DagRun:
    dag_id: str
    run_id: str
    run_type: str
    conf: dict[str, Any]
    logical_date: DateTime
    data_interval_start: DateTime
    data_interval_end: DateTime
    run_after: DateTime
    start_date: DateTime

    @property
    def execution_date(self) -> DateTime:
        return self.logical_date

    @property
    def external_trigger(self) -> bool:
        return self.run_type == "manual"


@dataclass
class TaskInstance:
    task: BaseOperator
    dag_run: DagRun
    dag_id: str
    task_id: str
    run_id: str
    map_index: int
    try_number: int
    logical_date: DateTime
    start_date: DateTime

    @property
    def execution_date(self) -> DateTime:
        return self.logical_date


def make_context(dag: DAG, task: BaseOperator, order: Order, now: datetime) -> Context:
    at, start, end = map(moment, (order.logical_date, order.data_interval_start, order.data_interval_end))
    due, began = moment(order.run_after), moment(order.run_start_date)
    run = DagRun(dag.dag_id, order.run_id, order.run_type, order.conf, at, start, end, due, began)
    ti = TaskInstance(
        task, run, dag.dag_id, task.task_id, run.run_id, order.map_index, order.try_number, at, moment(now)
    )
    context: Context = {name: format_(at) for name, format_ in DATE_FORMATS.items()}
    before, after = moment(order.previous_point or at), moment(order.next_point or at)
    days = {"prev": before, "next": after, "yesterday": order.logical_date - DAY, "tomorrow": order.logical_date + DAY}
    for prefix, day in days.items():
        context |= {f"{prefix}_{name}": DATE_FORMATS[name](day) for name in ("ds", "ds_nodash")}
    local = order.logical_date.astimezone(dag.timezone)
    return context | {
        "local_ds": DATE_FORMATS["ds"](local),
        "logical_date": at,
        "execution_date": at,
        "data_interval_start": start,
        "data_interval_end": end,
        "prev_execution_date": before,
        "next_execution_date": after,
        "run_id": run.run_id,
        "dag_run": run,
        "dag": dag,
        "task": task,
        "ti": ti,
        "task_instance": ti,
        "task_instance_key_str": f"{dag.dag_id}__{task.task_id}__{context['ds_nodash']}",
        "params": copy.deepcopy(dag.params | task.params | order.conf),
        "macros": macros,
    }


def environment(order: Order) -> dict[str, str]:
    """Return the variables by which a task's subprocesses learn of their run."""
    at = order.logical_date.isoformat()
    values = {"DAG_ID": order.dag_id, "TASK_ID": order.task_id, "DAG_RUN_ID": order.run_id}
    values |= {"LOGICAL_DATE": at, "EXECUTION_DATE": at, "TRY_NUMBER": str(order.try_number)}
    return {f"AIRFLOW_CTX_{name}": value for name, value in values.items()}

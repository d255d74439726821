"""The values that a task's templates and callables receive."""

import copy
from datetime import datetime

from scheduler.authoring import macros, params
from scheduler.authoring.dag import DAG
from scheduler.authoring.exceptions import TaskError
from scheduler.authoring.instances import DagRun, TaskInstance, moment
from scheduler.authoring.operator import BaseOperator, Context
from scheduler.authoring.templates import DATE_FORMATS
from scheduler.authoring.variables import Connection, Lookup, Variable
from scheduler.model.instants import DAY
from scheduler.model.orders import Order

_current: Context = {}  # a process runs one attempt, so there is at most one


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
    )
    context = _current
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
        "task": task,
        "ti": ti,
        "task_instance": ti,
        "task_instance_key_str": f"{dag.dag_id}__{ti.task_id}__{context['ds_nodash']}",
        "params": params_for(dag, task, order),
        "macros": macros,
        "var": {"value": Lookup(Variable.get), "json": Lookup(lambda key: Variable.get(key, deserialize_json=True))},
        "conn": Lookup(Connection.get),
    }
    return context


def params_for(dag: DAG, task: BaseOperator | None, order: Order) -> Context:
    return params.values(dag.params | (task.params if task else {})) | copy.deepcopy(order.conf)


def environment(order: Order) -> dict[str, str]:
    """Return the variables by which a task's subprocesses learn of their run."""
    at = order.logical_date.isoformat()
    values = {"DAG_ID": order.dag_id, "TASK_ID": order.task_id, "DAG_RUN_ID": order.run_id}
    values |= {"LOGICAL_DATE": at, "EXECUTION_DATE": at, "TRY_NUMBER": str(order.try_number)}
    return {f"AIRFLOW_CTX_{name}": value for name, value in values.items()}

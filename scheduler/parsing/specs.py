"""Turns a DAG into the plain data that the scheduler works from, and checks it on the way."""

import json
from datetime import datetime
from typing import Any

from scheduler.common.errors import Invalid
from scheduler.common.limits import WINDOWS_IN_RUN
from scheduler.core.model.spec import DagSpec, Json, ScheduleSpec, TaskSpec
from scheduler.core.model.states import Event
from scheduler.parsing.edges import edges
from scheduler.parsing.lint.warnings import warnings_for
from scheduler.parsing.task_specs import add_priorities, add_setups, callbacks, seconds, task_spec
from scheduler.sdk import arguments
from scheduler.sdk.definitions import deadlines
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.params import Param, conf_schema, joint_schema
from scheduler.sdk.definitions.schedules import asset_condition, schedule_spec, watchers
from scheduler.sdk.execution.masking import masked
from scheduler.sdk.operators.other_dags import TriggerDagRunOperator


class TaskInvalid(Invalid):
    def __init__(self, task: BaseOperator, error: Invalid) -> None:
        super().__init__(f"Task {task.task_id!r}: {error}")
        self.declared_at = task.declared_at


_RUN_TYPES = "scheduled", "backfill", "manual", "operator_triggered", "asset_triggered", "asset_materialization"
_DEFAULT_LENGTH = 300


def dag_spec(dag: DAG) -> DagSpec:
    """A file can change any attribute after it has made the object, so each is checked here."""
    dag.refuse_unsupported()
    start = dag.first_date
    end = dag.last_date
    schedule = schedule_spec(dag)
    catchup = _catchup(dag, schedule, start)
    if start and end and end < start:
        raise Invalid(f"DAG {dag.dag_id!r} has its end_date before its start_date, so it would never run.")
    _complete_edges(dag)
    tasks = list(dag.topological_sort())
    task_specs = _task_specs(dag, tasks, start, end)
    params = _params_schema(dag, tasks, schedule)
    paused = dag.is_paused_upon_creation
    return DagSpec(
        dag_id=arguments.identifier("dag_id", dag.dag_id),
        schedule=schedule,
        tasks=task_specs,
        start_date=arguments.in_utc(start) if start else None,
        end_date=arguments.in_utc(end) if end else None,
        catchup=catchup,
        catchup_window=seconds(dag, "catchup_window"),
        max_active_runs=arguments.whole("max_active_runs", dag.max_active_runs, 1),
        max_active_tasks=arguments.whole("max_active_tasks", dag.max_active_tasks, 1),
        tasks_cap_spans_runs=dag.tasks_cap_spans_runs,
        is_paused_upon_creation=None if paused is None else arguments.flag("is_paused_upon_creation", paused),
        description=None if dag.description is None else str(dag.description),
        run_timeout=seconds(dag, "dagrun_timeout"),
        fail_fast=arguments.flag("fail_fast", dag.fail_fast),
        max_consecutive_failures=arguments.whole(
            "max_consecutive_failed_dag_runs", dag.max_consecutive_failed_dag_runs or 0, 0
        ),
        edges=tuple(edges(dag)),
        callbacks=tuple(event for event in Event if callbacks(dag, event)),
        params=params,
        param_defaults=tuple((name, _shown_default(name, item)) for name, item in dag.params.items()),
        warnings=tuple(warning.message for warning in warnings_for(dag, schedule)),
        tags=tuple(sorted(map(str, dag.tags or ()))),
        owners=tuple(sorted({str(task.owner) for task in tasks})),
        asset_condition=asset_condition(dag.schedule),
        watchers=tuple(sorted(watchers(dag))),
        max_windows_per_run=_windows_per_run(dag),
        restate_last=_restate_last(dag, schedule),
        allowed_run_types=_allowed_run_types(dag, schedule),
        deadlines=tuple(map(deadlines.deadline_spec, deadlines.listed(dag.deadline))),
        triggers=tuple(sorted({str(task.trigger_dag_id) for task in tasks if isinstance(task, TriggerDagRunOperator)})),
    )


def _windows_per_run(dag: DAG) -> int:
    count = arguments.whole("max_windows_per_run", dag.max_windows_per_run, 1)
    if count > WINDOWS_IN_RUN:
        raise Invalid(f"max_windows_per_run is {count:,}. It can be at most {WINDOWS_IN_RUN:,}.")
    return count


def _restate_last(dag: DAG, schedule: ScheduleSpec) -> int:
    count = arguments.whole("restate_last", dag.restate_last or 0, 0)
    if count > WINDOWS_IN_RUN:
        raise Invalid(f"restate_last is {count:,}. It can be at most {WINDOWS_IN_RUN:,}.")
    if count and not schedule.repeats:
        raise Invalid(f"DAG {dag.dag_id!r} has restate_last but no repeating schedule, and so no windows to restate.")
    return count


def _allowed_run_types(dag: DAG, schedule: ScheduleSpec) -> tuple[str, ...] | None:
    given = arguments.one_or_many(dag.allowed_run_types or ())
    allowed = {arguments.choice("allowed_run_types", str(getattr(one, "value", one)), _RUN_TYPES) for one in given}
    on_assets = asset_condition(dag.schedule) is not None
    needs = {
        "scheduled": schedule.kind != "none" and "a schedule",
        "asset_triggered": on_assets and "assets to run on",
        "manual": schedule.kind == "none" and not on_assets and "no schedule",
        "backfill": dag.restate_last and "restate_last",
    }
    for run_type, why in needs.items():
        if allowed and why and run_type not in allowed:
            raise Invalid(f"DAG {dag.dag_id!r} has {why}, so its allowed_run_types must include {run_type!r}.")
    return tuple(sorted(allowed)) or None


def _catchup(dag: DAG, schedule: ScheduleSpec, start: datetime | None) -> bool:
    catchup = arguments.flag("catchup", dag.catchup)
    if catchup and schedule.repeats and not start:
        if dag.unstated["catchup"]:  # It is only Airflow 2's default.
            return False
        raise Invalid(f"DAG {dag.dag_id!r} has catchup=True but no start_date to catch up from.")
    return catchup


def _complete_edges(dag: DAG) -> None:
    """Add the edges that follow from what the file did to tasks and groups after it had made them."""
    for task_id, task in dag.task_dict.items():
        if task.task_id != task_id:
            renamed = Invalid(f"its task_id was {task_id!r} when it joined the DAG, and can't be changed.")
            raise TaskInvalid(task, renamed)
        task.wait_for_inputs()
    for group in dag.task_group_dict.values():
        group.link_again()


def _task_specs(
    dag: DAG, tasks: list[BaseOperator], start: datetime | None, end: datetime | None
) -> dict[str, TaskSpec]:
    specs = {}
    for task in tasks:
        try:
            specs[task.task_id] = task_spec(dag, task, start, end)
        except Invalid as error:
            raise TaskInvalid(task, error) from None
    add_priorities(tasks, specs)
    add_setups(tasks, specs)
    return specs


def _params_schema(dag: DAG, tasks: list[BaseOperator], schedule: ScheduleSpec) -> Json | None:
    """Return the schema that a run's conf must meet: that of the DAG's params and of every task's."""
    owner = f"DAG {dag.dag_id!r}"
    scheduled = schedule.kind != "none" or asset_condition(dag.schedule) is not None
    schemas = [conf_schema(dag.params, owner, scheduled=scheduled)]
    for task in tasks:
        own = {name: item for name, item in task.params.items() if name not in dag.params or _has_default(item)}
        schemas.append(conf_schema(own, owner, scheduled=scheduled))
    return joint_schema(schemas)


def _shown_default(name: str, item: Any) -> str | None:
    value = item.resolve() if isinstance(item, Param) else item
    if value is None and not _has_default(item):
        return None
    plain = json.loads(json.dumps(value, default=str, skipkeys=True))
    return json.dumps(masked(plain, name), ensure_ascii=False)[:_DEFAULT_LENGTH]


def _has_default(item: Any) -> bool:
    return not isinstance(item, Param) or item.resolve() is not None

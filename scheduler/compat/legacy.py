"""Airflow's small helpers and enums, which files reach only by Airflow's paths."""

import json
from datetime import datetime, timedelta
from enum import StrEnum
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeVar

from scheduler.compat.timezone import utcnow
from scheduler.core.model.records import UNMAPPED
from scheduler.core.model.states import ENDED_TASK, FAILED_TASK, RunState, TaskState
from scheduler.sdk import arguments, host
from scheduler.sdk.execution import instances, xcom
from scheduler.sdk.operators import sensors

T = TypeVar("T")

version = "3.3.2"  # the Airflow whose behaviour is followed
WeightRule = StrEnum("WeightRule", ["DOWNSTREAM", "UPSTREAM", "ABSOLUTE"])
# Ours, and Airflow's other states, which a file may name though no task is ever in them.
TaskInstanceState = StrEnum(  # type: ignore[misc]
    "TaskInstanceState", [*TaskState.__members__, "NONE", "REMOVED", "SCHEDULED", "QUEUED"]
)


class DagRunType(StrEnum):
    SCHEDULED = "scheduled"
    MANUAL = "manual"
    BACKFILL_JOB = "backfill"
    ASSET_TRIGGERED = DATASET_TRIGGERED = "asset_triggered"
    OPERATOR_TRIGGERED = "operator_triggered"
    ASSET_MATERIALIZATION = "asset_materialization"


class _States:
    """`State`: the names of the task states, and Airflow's sets of them."""

    failed_states = FAILED_TASK
    success_states = frozenset({TaskState.SUCCESS, TaskState.SKIPPED})
    finished = ENDED_TASK
    unfinished = frozenset(TaskState) - ENDED_TASK
    task_states = tuple(TaskState)
    dag_states = tuple(RunState)
    NONE = TaskState.WAITING

    def __getattr__(self, name: str) -> Any:
        return getattr(TaskInstanceState, name)

    def __call__(self, value: str) -> Any:
        return TaskInstanceState(value)

    def __iter__(self) -> Any:
        return iter(TaskInstanceState)


State = _States()


class ParsingContext(NamedTuple):
    """A file is always loaded for all of its DAGs and tasks."""

    dag_id: None = None
    task_id: None = None


class TaskInstanceKey(NamedTuple):
    dag_id: str
    task_id: str
    run_id: str
    try_number: int = 1
    map_index: int = UNMAPPED


class XCom:
    """Reads one stored value. It is no database model."""

    @staticmethod
    def get_one(
        *,
        dag_id: str,
        task_id: str,
        run_id: str,
        key: str = xcom.RETURN_VALUE,
        map_index: int | None = None,
        include_prior_dates: bool = False,
    ) -> Any:
        index = UNMAPPED if map_index is None else map_index
        rows = host.stored().xcoms(dag_id, run_id, [task_id], key, earlier=include_prior_dates, map_index=index)
        return instances.pulled(rows[0][2]) if rows else None

    @classmethod
    def get_value(cls, *, ti_key: TaskInstanceKey, key: str) -> Any:
        dag_id, task_id, run_id = ti_key.dag_id, ti_key.task_id, ti_key.run_id
        return cls.get_one(dag_id=dag_id, task_id=task_id, run_id=run_id, key=key, map_index=ti_key.map_index)


def trigger_dag(
    dag_id: str,
    run_id: str | None = None,
    conf: dict[str, Any] | str | None = None,
    execution_date: datetime | None = None,
    replace_microseconds: bool = True,
    *,
    logical_date: datetime | None = None,
    triggered_by: object = None,
) -> SimpleNamespace:
    """Ask for a manual run, and return its ids."""
    date = arguments.instant("logical_date", logical_date or execution_date)
    if date:
        date = arguments.in_utc(date.replace(microsecond=0) if replace_microseconds else date)
    given = json.loads(conf) if isinstance(conf, str) else conf
    return SimpleNamespace(dag_id=dag_id, run_id=host.stored().trigger(dag_id, date, given, run_id, reset=False))


def apply_defaults(function: T) -> T:
    return function  # every operator's constructor gets its defaults anyway


def days_ago(n: int, hour: int = 0, minute: int = 0, second: int = 0, microsecond: int = 0) -> datetime:
    return utcnow().replace(hour=hour, minute=minute, second=second, microsecond=microsecond) - timedelta(days=n)


def _deferred(sensor: type) -> type:
    def construct(self: Any, **kwargs: Any) -> None:
        sensor.__init__(self, **kwargs | {"deferrable": True})  # type: ignore[misc]

    return type(f"{sensor.__name__}Async", (sensor,), {"__init__": construct})


TimeSensorAsync = _deferred(sensors.TimeSensor)
TimeDeltaSensorAsync = _deferred(sensors.TimeDeltaSensor)
DateTimeSensorAsync = _deferred(sensors.DateTimeSensor)

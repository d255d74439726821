"""Airflow's small helpers and enums, which files reach only by Airflow's paths."""

import os
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

from scheduler.compat.timezone import utcnow
from scheduler.model.states import ENDED_TASK, FAILED_TASK, RunState, TaskState
from scheduler.sdk import host
from scheduler.sdk.exceptions import NotDefined
from scheduler.sdk.operators import sensors

T = TypeVar("T")
_NONE: Any = object()

version = "3.3.2"  # the Airflow whose behaviour is followed
WeightRule = StrEnum("WeightRule", ["DOWNSTREAM", "UPSTREAM", "ABSOLUTE"])
DagRunType = StrEnum("DagRunType", {"SCHEDULED": "scheduled", "MANUAL": "manual", "BACKFILL_JOB": "backfill"})
# Ours, and Airflow's other states, which a file may name though no task is ever in them.
TaskInstanceState = StrEnum(  # type: ignore[misc]
    "TaskInstanceState", [*TaskState.__members__, "NONE", "REMOVED", "SCHEDULED", "QUEUED", "DEFERRED"]
)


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


class AirflowPlugin:
    """Registers nothing. It lets a file in `plugins/` be imported for the operators that it also holds."""


def apply_defaults(function: T) -> T:
    return function  # every operator's constructor gets its defaults anyway


def days_ago(n: int, hour: int = 0, minute: int = 0, second: int = 0, microsecond: int = 0) -> datetime:
    return utcnow().replace(hour=hour, minute=minute, second=second, microsecond=microsecond) - timedelta(days=n)


class _Configuration:
    """Answers from `AIRFLOW__SECTION__KEY` in the environment."""

    def get(self, section: str, key: str, fallback: Any = _NONE) -> Any:
        name = f"AIRFLOW__{section}__{key}".upper()
        if name == "AIRFLOW__CORE__DAGS_FOLDER" and host.project:
            return str(host.project.dags_folder)
        if name not in os.environ and fallback is _NONE:
            raise NotDefined(f"minisched has no Airflow setting [{section}] {key}. Set {name} in the environment.")
        return os.environ.get(name, fallback)

    def getint(self, section: str, key: str, fallback: Any = _NONE) -> int | None:
        return None if (value := self.get(section, key, fallback)) is None else int(value)

    def getboolean(self, section: str, key: str, fallback: Any = _NONE) -> bool:
        return str(self.get(section, key, fallback)).strip().lower() in ("true", "t", "1")


conf = _Configuration()


def _deferred(sensor: type) -> type:
    def construct(self: Any, **kwargs: Any) -> None:
        sensor.__init__(self, **kwargs | {"deferrable": True})  # type: ignore[misc]

    return type(f"{sensor.__name__}Async", (sensor,), {"__init__": construct})


TimeSensorAsync = _deferred(sensors.TimeSensor)
TimeDeltaSensorAsync = _deferred(sensors.TimeDeltaSensor)
DateTimeSensorAsync = _deferred(sensors.DateTimeSensor)

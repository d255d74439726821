"""Airflow's small helpers and enums, which files reach only by Airflow's paths."""

import os
from datetime import UTC, date, datetime, timedelta, tzinfo
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

import pendulum

from scheduler.model.states import ENDED_TASK, FAILED_TASK, RunState, TaskState
from scheduler.sdk import arguments, host
from scheduler.sdk.exceptions import NotDefined
from scheduler.sdk.operators import sensors

T = TypeVar("T")
_NONE: Any = object()

version = "3.3.2"  # the Airflow whose behaviour is followed
utc = pendulum.UTC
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


def utcnow() -> datetime:
    return datetime.now(utc)


def aware_datetime(*args: Any, **kwargs: Any) -> datetime:
    kwargs.setdefault("tzinfo", utc)
    return datetime(*args, **kwargs)


def parse(string: str, timezone: Any = None) -> Any:
    return pendulum.parse(string, tz=timezone or utc, strict=False)


def is_localized(value: datetime) -> bool:
    return value.utcoffset() is not None


def is_naive(value: datetime) -> bool:
    return value.utcoffset() is None


def make_aware(value: datetime, timezone: tzinfo | None = None) -> datetime:
    if is_localized(value):
        raise ValueError(f"make_aware takes a datetime with no zone, not {value}")
    if localize := getattr(timezone, "localize", None):  # pytz's zones can't simply be attached
        localized: datetime = localize(value)
        return localized
    return value.replace(tzinfo=timezone or utc, fold=1)


def coerce_datetime(value: datetime | None, tz: tzinfo | None = None) -> datetime | None:
    return value and pendulum.instance(value if is_localized(value) else make_aware(value, tz))


def make_naive(value: datetime, timezone: tzinfo | None = None) -> datetime:
    return arguments.in_utc(value).astimezone(timezone or UTC).replace(tzinfo=None)


def convert_to_utc(value: date | None) -> datetime | None:
    aware = arguments.instant("the value", value)
    return aware and pendulum.instance(arguments.in_utc(aware))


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

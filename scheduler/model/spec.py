"""A DAG's definition as plain data: all that the scheduler knows of a DAG file's code."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, Self

from scheduler.model.states import TriggerRule

Json = dict[str, Any]


def to_json(value: Any) -> Json:
    """Turn a flat dataclass into JSON, leaving out defaults so that a new field changes no stored spec."""
    given = {f.name: item for f in fields(value) if (item := getattr(value, f.name)) != f.default}
    return {name: item.isoformat() if isinstance(item, datetime) else item for name, item in given.items()}


def revive(body: Json, *instants: str, **others: Any) -> Json:
    """Return a dataclass's arguments: its JSON, with the named instants parsed and `others` put in."""
    return body | {name: datetime.fromisoformat(body[name]) for name in instants if body.get(name)} | others


@dataclass(frozen=True)
class ScheduleSpec:
    """Two schedules are equal when they are sure to have the same points."""

    kind: Literal["none", "once", "cron", "delta", "calendar"] = "none"
    label: str | None = field(default=None, compare=False)
    zone: str | int = "UTC"  # a name, or a fixed offset in seconds
    cron: str | None = None
    seconds: float | None = None
    step: tuple[tuple[str, Any], ...] = ()  # a relativedelta's arguments
    anchor: datetime | None = None  # one point of a delta or calendar schedule

    @property
    def repeats(self) -> bool:
        return self.kind not in ("none", "once")

    @classmethod
    def from_json(cls, body: Json) -> Self:
        return cls(**revive(body, "anchor", step=tuple(map(tuple, body.get("step", ())))))


@dataclass(frozen=True)
class TaskSpec:
    task_id: str
    upstream: tuple[str, ...] = ()
    trigger_rule: TriggerRule = TriggerRule.ALL_SUCCESS
    retries: int = 0
    retry_delay: float = 300
    timeout: float | None = None
    depends_on_past: bool = False
    empty: bool = False  # has nothing to run, so it needs no process

    @classmethod
    def from_json(cls, body: Json) -> Self:
        return cls(**revive(body, upstream=tuple(body.get("upstream", ()))))


@dataclass(frozen=True)
class DagSpec:
    dag_id: str
    schedule: ScheduleSpec
    tasks: dict[str, TaskSpec]  # each after all of its upstream tasks
    start_date: datetime | None = None
    end_date: datetime | None = None
    catchup: bool = False
    max_active_runs: int = 16
    max_active_tasks: int = 16
    is_paused_upon_creation: bool | None = None
    description: str | None = None

    @cached_property
    def downstream(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {task_id: [] for task_id in self.tasks}
        for task in self.tasks.values():
            for parent in task.upstream:
                found[parent].append(task.task_id)
        return found

    @cached_property
    def position(self) -> dict[str, int]:
        return {task_id: index for index, task_id in enumerate(self.tasks)}

    def with_downstream(self, task_ids: Iterable[str]) -> set[str]:
        found = set(task_ids)
        for task in self.tasks.values():
            if not found.isdisjoint(task.upstream):
                found.add(task.task_id)
        return found

    def with_upstream(self, task_ids: Iterable[str]) -> set[str]:
        found = set(task_ids)
        for task in reversed(self.tasks.values()):
            if task.task_id in found:
                found.update(task.upstream)
        return found

    def to_json(self) -> Json:
        return to_json(self) | {"schedule": to_json(self.schedule), "tasks": list(map(to_json, self.tasks.values()))}

    @classmethod
    def from_json(cls, body: Json) -> Self:
        tasks = {task["task_id"]: TaskSpec.from_json(task) for task in body["tasks"]}
        schedule = ScheduleSpec.from_json(body["schedule"])
        return cls(**revive(body, "start_date", "end_date", schedule=schedule, tasks=tasks))

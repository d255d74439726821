"""Tasks that go by the day of the week or the time of day."""

from collections.abc import Iterable
from datetime import UTC, datetime, time, timedelta, tzinfo
from enum import IntEnum
from typing import Unpack

from scheduler.common.errors import Invalid
from scheduler.common.instants import utcnow
from scheduler.sdk import arguments
from scheduler.sdk.definitions.options import OperatorArguments, SensorArguments
from scheduler.sdk.execution.context import Context
from scheduler.sdk.operators.branching import BaseBranchOperator
from scheduler.sdk.operators.sensors import BaseSensorOperator


class WeekDay(IntEnum):
    MONDAY = 1
    TUESDAY = 2
    WEDNESDAY = 3
    THURSDAY = 4
    FRIDAY = 5
    SATURDAY = 6
    SUNDAY = 7


Days = str | WeekDay | Iterable[str | WeekDay]


def _days(given: Days) -> set[WeekDay]:
    names = [day.name if isinstance(day, WeekDay) else str(day).upper() for day in arguments.one_or_many(given)]
    return {WeekDay[arguments.choice("week_day", name, WeekDay.__members__)] for name in names}


class BranchDayOfWeekOperator(BaseBranchOperator):
    """Chooses by today in the DAG's zone, or by the logical date in UTC."""

    def __init__(
        self,
        *,
        follow_task_ids_if_true: str | Iterable[str],
        follow_task_ids_if_false: str | Iterable[str],
        week_day: Days,
        use_task_logical_date: bool = False,
        use_task_execution_day: bool = False,
        **kwargs: Unpack[OperatorArguments],
    ) -> None:
        super().__init__(**kwargs)
        self.follow_task_ids_if_true = follow_task_ids_if_true
        self.follow_task_ids_if_false = follow_task_ids_if_false
        self.week_day = week_day
        self._days = _days(week_day)
        self.use_task_logical_date = use_task_logical_date or use_task_execution_day

    def choose_branch(self, context: Context) -> str | Iterable[str]:
        now = context["logical_date"] if self.use_task_logical_date else utcnow().astimezone(context["dag"].timezone)
        return self.follow_task_ids_if_true if now.isoweekday() in self._days else self.follow_task_ids_if_false


class DayOfWeekSensor(BaseSensorOperator):
    """Waits until today, or the logical date, is one of some days in UTC."""

    def __init__(
        self,
        *,
        week_day: Days,
        use_task_logical_date: bool = False,
        use_task_execution_day: bool = False,
        **kwargs: Unpack[SensorArguments],
    ) -> None:
        super().__init__(**kwargs)
        self.week_day = week_day
        self._days = _days(week_day)
        self.use_task_logical_date = use_task_logical_date or use_task_execution_day

    def poke(self, context: Context) -> bool:
        now = context["logical_date"] if self.use_task_logical_date else utcnow()
        return now.isoweekday() in self._days

    def awaited(self, context: Context) -> str:
        return " or ".join(day.name.title() for day in sorted(self._days))


class BranchDateTimeOperator(BaseBranchOperator):
    """Chooses by whether now, or the logical date, is between two bounds. One with no zone is in the DAG's."""

    def __init__(
        self,
        *,
        follow_task_ids_if_true: str | Iterable[str],
        follow_task_ids_if_false: str | Iterable[str],
        target_lower: datetime | time | None,
        target_upper: datetime | time | None,
        use_task_logical_date: bool = False,
        use_task_execution_date: bool = False,
        **kwargs: Unpack[OperatorArguments],
    ) -> None:
        super().__init__(**kwargs)
        if target_lower is None and target_upper is None:
            raise Invalid(f"Task {self.task_id!r} has neither target_lower nor target_upper. Give at least one.")
        self.follow_task_ids_if_true = follow_task_ids_if_true
        self.follow_task_ids_if_false = follow_task_ids_if_false
        self.target_lower = target_lower
        self.target_upper = target_upper
        self.use_task_logical_date = use_task_logical_date or use_task_execution_date

    def choose_branch(self, context: Context) -> str | Iterable[str]:
        now = arguments.in_utc(context["logical_date"]) if self.use_task_logical_date else utcnow()
        zone = context["dag"].timezone
        lower = _instant(self.target_lower, now, zone) or datetime.min.replace(tzinfo=UTC)
        upper = _instant(self.target_upper, now, zone) or datetime.max.replace(tzinfo=UTC)
        if upper < lower and isinstance(self.target_lower, time) and isinstance(self.target_upper, time):
            is_between = now >= lower or now <= upper  # the span crosses midnight
        elif upper < lower and isinstance(self.target_upper, time):
            is_between = lower <= now <= upper + timedelta(days=1)
        else:
            is_between = lower <= now <= upper
        return self.follow_task_ids_if_true if is_between else self.follow_task_ids_if_false


def _instant(bound: datetime | time | None, now: datetime, zone: tzinfo) -> datetime | None:
    if bound is None:
        return None
    zone = bound.tzinfo or zone
    if isinstance(bound, time):
        bound = datetime.combine(now.astimezone(zone).date(), bound)
    return arguments.in_utc(bound if bound.tzinfo else bound.replace(tzinfo=zone))

"""A DAG's deadlines: a plain `timedelta`, or Airflow's `DeadlineAlert`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from scheduler.common.errors import Invalid
from scheduler.core.model.spec import DeadlineSpec
from scheduler.sdk import arguments
from scheduler.sdk.execution.variables import Variable

_LONGEST = timedelta(days=3660)


class DeadlineReference:
    """The instants that a `DeadlineAlert` can count from."""

    DAGRUN_LOGICAL_DATE = DeadlineSpec("logical_date")
    DAGRUN_QUEUED_AT = DeadlineSpec("queued")

    @staticmethod
    def FIXED_DATETIME(dt: datetime) -> DeadlineSpec:
        if not (at := arguments.instant("FIXED_DATETIME", dt)):
            raise Invalid("FIXED_DATETIME needs a datetime.")
        return DeadlineSpec("fixed", at=arguments.in_utc(at))

    @staticmethod
    def AVERAGE_RUNTIME(max_runs: int = 0, min_runs: int | None = None) -> DeadlineSpec:
        most = arguments.whole("max_runs", max_runs or 10, 1)
        least = most if min_runs is None else arguments.whole("min_runs", min_runs, 1)
        return DeadlineSpec("average", max_runs=most, min_runs=least)


class SyncCallback:
    """A function, a notifier's class, or the dotted path of either, with its arguments."""

    def __init__(
        self, callback_callable: Callable[..., Any] | str, kwargs: Mapping[str, Any] | None = None, executor: Any = None
    ) -> None:
        if not (callable(callback_callable) or isinstance(callback_callable, str)):
            raise Invalid(f"The callback is {callback_callable!r}. It takes a function, or the dotted path of one.")
        self.target = callback_callable
        self.kwargs = arguments.mapping("kwargs", kwargs)
        if "context" in self.kwargs:
            raise Invalid("A callback's kwargs can't have `context`, which is passed in when it is called.")


class AsyncCallback(SyncCallback):
    pass


@dataclass(frozen=True)
class VariableInterval:
    """The seconds that a variable holds. The file is read again when that changes."""

    key: str

    def resolve(self) -> timedelta:
        try:
            return timedelta(seconds=int(Variable.get(self.key)))
        except ValueError:
            raise Invalid(f"The variable {self.key!r} must hold a whole number of seconds.") from None


@dataclass
class DeadlineAlert:
    reference: DeadlineSpec
    interval: timedelta | VariableInterval
    callback: SyncCallback
    name: str | None = None


def listed(given: Any) -> list[Any]:
    if given is None or given is False:
        return []
    return list(given) if isinstance(given, list | tuple) else [given]


def deadline_spec(given: Any) -> DeadlineSpec:
    if isinstance(given, timedelta) and timedelta() < given <= _LONGEST:
        return DeadlineSpec(seconds=given.total_seconds())
    if not isinstance(given, DeadlineAlert):
        raise Invalid(f"deadline is {given!r}. It takes a timedelta above zero, a DeadlineAlert, or a list of them.")
    if not isinstance(given.reference, DeadlineSpec):
        raise Invalid(f"A deadline's reference is {given.reference!r}. It takes one of DeadlineReference's own.")
    if not isinstance(given.callback, SyncCallback):
        raise Invalid(f"A deadline's callback is {given.callback!r}. Wrap it in SyncCallback or AsyncCallback.")
    interval = given.interval.resolve() if isinstance(given.interval, VariableInterval) else given.interval
    if not isinstance(interval, timedelta) or abs(interval) > _LONGEST:
        raise Invalid(f"A deadline's interval is {interval!r}. It takes a timedelta of up to ten years.")
    name = None if given.name is None else str(given.name)
    return replace(given.reference, seconds=interval.total_seconds(), name=name, has_callback=True)

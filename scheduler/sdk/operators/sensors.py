"""Sensors: tasks that wait for a condition."""

import math
import os
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from datetime import time as time_of_day
from typing import TYPE_CHECKING, Any, ClassVar, Unpack

from scheduler.common.errors import Invalid
from scheduler.common.instants import utcnow
from scheduler.common.task_waits import AwaitedRuns, Look, TaskWait
from scheduler.sdk import arguments, host
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.options import OperatorArguments, PythonArguments, SensorArguments, SensorOptions
from scheduler.sdk.exceptions import (
    DeferralTimeout,
    FailTask,
    GiveWay,
    NotDefined,
    Reschedule,
    SensorTimeout,
    SkipTask,
    TaskError,
    TaskTimeout,
)
from scheduler.sdk.execution.context import Context
from scheduler.sdk.execution.instances import TaskInstance
from scheduler.sdk.execution.masking import masked
from scheduler.sdk.execution.triggers import has_file
from scheduler.sdk.execution.variables import Connection
from scheduler.sdk.operators.bash import run_shell, shell_environment
from scheduler.sdk.operators.python import PythonOperator

_LONGEST_WAIT_TEXT = 400


@dataclass
class PokeReturnValue:
    is_done: bool
    xcom_value: Any = None

    def __bool__(self) -> bool:
        return bool(self.is_done)


class BaseSensorOperator(BaseOperator):
    """Calls `poke` until it returns something true. Between pokes it holds no slot."""

    is_settled_by_engine: ClassVar[bool] = False  # The scheduler knows when its wait is over.
    awaited_runs: tuple[AwaitedRuns, Look] | None = None  # as of the last poke
    ignores_defaults: ClassVar[Collection[str]] = ("deferrable",)  # a poke may keep state on `self`

    def __init__(
        self,
        *,
        poke_interval: timedelta | float = 60,
        timeout: timedelta | float | None = None,
        mode: str = "poke",
        deferrable: bool = False,
        soft_fail: bool = False,
        silent_fail: bool = False,
        never_fail: bool = False,
        exponential_backoff: bool = False,
        max_wait: timedelta | float | None = None,
        start_from_trigger: bool = False,
        end_from_trigger: bool = False,
        trigger_kwargs: dict[str, Any] | None = None,
        **kwargs: Unpack[OperatorArguments],
    ) -> None:
        super().__init__(**kwargs)
        self.poke_interval = arguments.duration("poke_interval", poke_interval).total_seconds()
        timeout = host.settings().defaults.sensor_timeout if timeout is None else timeout
        self.timeout = arguments.duration("timeout", timeout).total_seconds()
        self.start_from_trigger = start_from_trigger or getattr(self, "start_from_trigger", False)
        self.mode = arguments.choice("mode", mode, ("poke", "reschedule"))
        self.deferrable = deferrable or vars(self).get("deferrable", False)  # a subclass may have set its own
        self.soft_fail = soft_fail
        self.silent_fail = silent_fail
        self.never_fail = never_fail
        self.exponential_backoff = exponential_backoff
        self.max_wait = arguments.duration("max_wait", max_wait or timedelta(days=1)).total_seconds()

    @property
    def reschedule(self) -> bool:
        return self.mode == "reschedule"

    @classmethod
    def is_as_built_in(cls, given: Mapping[str, Any]) -> bool:
        """Say whether a poke runs none of a subclass's or a hook's code, which may keep state or do work."""
        methods = (given.get(name, getattr(cls, name)) for name in ("poke", "execute", "pre_execute"))
        is_ours = all(getattr(method, "__module__", "").startswith("scheduler.") for method in methods)
        return is_ours and not given.get("pre_execute_hook")

    def poke(self, context: Context) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no poke method")

    def awaited(self, context: Context) -> str:
        """Say what the last poke found lacking, in words that follow "waits for"."""
        return "its condition to hold"

    def _seconds_to_wait(self, context: Context, waited: float) -> float:
        # Waiting as long again as it has so far doubles the interval, with no count of pokes to keep.
        return max(self.poke_interval, min(waited, self.max_wait)) if self.exponential_backoff else self.poke_interval

    def execute(self, context: Context) -> Any:
        try:
            found = self._poke_until_done(context)
        except (FailTask, TaskTimeout) as error:
            if self.soft_fail or self.never_fail:
                raise SkipTask(str(error)) from error
            raise
        return found.xcom_value if isinstance(found, PokeReturnValue) else None

    def resume_execution(self, next_method: str, next_kwargs: dict[str, Any] | None, context: Context) -> Any:
        try:
            return super().resume_execution(next_method, next_kwargs, context)
        except (TaskError, TaskTimeout) as error:
            if self.soft_fail or self.never_fail:
                raise SkipTask(str(error)) from error
            if isinstance(error, DeferralTimeout):
                raise SensorTimeout(str(error)) from None
            raise

    def _poke_until_done(self, context: Context) -> Any:
        ti = context and context.get("ti")  # a unit test may give none
        workload = ti.workload if isinstance(ti, TaskInstance) else None
        told = None  # what the log last said that it waits for
        began = arguments.in_utc(ti.start_date) if isinstance(ti, TaskInstance) else utcnow()
        while not (found := self._poke_once(context)):
            wait, waited = self._wait(context), (utcnow() - began).total_seconds()
            if waited >= self.timeout and not wait.is_held:
                raise SensorTimeout(f"the sensor timed out after {self.timeout:g} seconds of waiting for {wait.words}")
            left = math.inf if wait.is_held else self.timeout - waited
            seconds = min(self._seconds_to_wait(context, waited), left)
            if wait.words != told:
                self.log.info("The sensor waits for %s", wait.words)
            if workload and not workload.test_mode and (wait.is_held or not (workload.may_sleep and self._sleeps())):
                seconds = left if wait.runs else seconds
                raise GiveWay(wait, utcnow() + timedelta(seconds=seconds) if seconds < math.inf else None)
            if wait.words != told and workload:
                context["ti"].note_wait(TaskWait(wait.words, sleeps=True))
            told = wait.words
            time.sleep(seconds)
        return found

    def _sleeps(self) -> bool:
        return not (
            self.deferrable or self.reschedule or (self.is_settled_by_engine and self.is_as_built_in(vars(self)))
        )

    def _wait(self, context: Context) -> TaskWait:
        runs, look = self.awaited_runs or (None, None)
        is_held = bool(look and look.verdict == "held")
        words = masked(look.words if look and look.words else self.awaited(context))[:_LONGEST_WAIT_TEXT]
        is_for_engine = (is_held or self.is_as_built_in(vars(self))) and not (host.project and host.project.scratch)
        return TaskWait(words, runs if is_for_engine else None, is_deferral=not self.reschedule, is_held=is_held)

    def _poke_once(self, context: Context) -> Any:
        try:
            return self.poke(context)
        except (FailTask, SkipTask, Reschedule):
            raise
        except Exception as error:
            if self.silent_fail:
                self.log.exception("The poke failed, and is tried again")
                return False
            if self.never_fail:
                raise SkipTask(str(error)) from error
            raise


class _PythonSensorArguments(PythonArguments, SensorOptions):
    pass


class PythonSensor(PythonOperator, BaseSensorOperator):
    """Waits until its function returns something true."""

    if TYPE_CHECKING:

        def __init__(self, **kwargs: Unpack[_PythonSensorArguments]) -> None: ...

    poke = PythonOperator.execute
    execute = BaseSensorOperator.execute

    def awaited(self, context: Context) -> str:
        return f"{getattr(self.python_callable, '__name__', 'its function')} to return something true"


class BashSensor(BaseSensorOperator):
    """Waits until its command exits with 0. With `retry_exit_code`, any other status fails it."""

    template_fields = ("bash_command", "env")

    def __init__(
        self,
        *,
        bash_command: str,
        env: dict[str, str] | None = None,
        retry_exit_code: int | None = None,
        output_encoding: str = "utf-8",
        **kwargs: Unpack[SensorArguments],
    ) -> None:
        super().__init__(**kwargs)
        self.bash_command = bash_command
        self.env = env
        self.retry_exit_code = retry_exit_code

    def poke(self, context: Context) -> bool:
        status, _ = run_shell(self.bash_command, shell_environment(self.env, append=False), None)
        if status and self.retry_exit_code not in (None, status):
            raise FailTask(f"the command exited with status {status}")
        return not status

    def awaited(self, context: Context) -> str:
        return "its command to exit with 0"


class FileSensor(BaseSensorOperator):
    """Waits for a file that matches a pattern, or for a folder with a file in it."""

    template_fields = ("filepath", "fs_conn_id")
    ignores_defaults = ()

    def __init__(
        self,
        *,
        filepath: str,
        fs_conn_id: str = "fs_default",
        recursive: bool = False,
        **kwargs: Unpack[SensorArguments],
    ) -> None:
        super().__init__(**kwargs)
        self.filepath = filepath
        self.fs_conn_id = fs_conn_id
        self.recursive = recursive

    def _pattern(self) -> str:
        try:
            base = Connection.get(self.fs_conn_id).extra_dejson.get("path", "")
        except NotDefined:
            if self.fs_conn_id != "fs_default":
                raise
            base = ""
        return os.path.join(base, self.filepath)

    def awaited(self, context: Context) -> str:
        return f"the file {os.path.abspath(self._pattern())}"

    def poke(self, context: Context) -> bool:
        return has_file(self._pattern(), recursive=self.recursive)


class _ClockSensor(BaseSensorOperator):
    is_settled_by_engine = True
    ignores_defaults = ()

    def target_instant(self, context: Context) -> datetime:
        raise NotImplementedError

    def poke(self, context: Context) -> bool:
        return self.target_instant(context) <= utcnow()

    def awaited(self, context: Context) -> str:
        return f"the time {self.target_instant(context).isoformat(timespec='seconds')}"

    def _seconds_to_wait(self, context: Context, waited: float) -> float:
        left = (arguments.in_utc(self.target_instant(context)) - utcnow()).total_seconds()
        # Once the time is well past, it is a subclass's own condition that doesn't hold.
        return max(left, 0) if left > -1 else super()._seconds_to_wait(context, waited)


class TimeSensor(_ClockSensor):
    """Waits for a time of day, in the DAG's zone, on the day when the run came due."""

    def __init__(self, *, target_time: time_of_day, **kwargs: Unpack[SensorArguments]) -> None:
        super().__init__(**kwargs)
        if not isinstance(target_time, time_of_day):
            raise Invalid(f"target_time is {target_time!r}. It takes a datetime.time.")
        self.target_time = target_time

    def target_instant(self, context: Context) -> datetime:
        zone = self.target_time.tzinfo or context["dag"].timezone
        day = arguments.in_utc(context["dag_run"].run_after).astimezone(zone).date()
        return datetime.combine(day, self.target_time, zone)


class TimeDeltaSensor(_ClockSensor):
    """Waits until `delta` after the end of the run's window."""

    template_fields = ("delta",)

    def __init__(self, *, delta: timedelta | float | str, **kwargs: Unpack[SensorArguments]) -> None:
        """A number is minutes."""
        super().__init__(**kwargs)
        self.delta = delta

    def target_instant(self, context: Context) -> datetime:
        delta = timedelta(minutes=float(self.delta)) if isinstance(self.delta, int | float | str) else self.delta
        return arguments.in_utc(context["data_interval_end"]) + delta


class DateTimeSensor(_ClockSensor):
    """Waits for an instant."""

    template_fields = ("target_time",)

    def __init__(self, *, target_time: datetime | str, **kwargs: Unpack[SensorArguments]) -> None:
        super().__init__(**kwargs)
        self.target_time = target_time

    def target_instant(self, context: Context) -> datetime:
        if found := arguments.instant("target_time", self.target_time):
            return found
        raise TaskError("target_time is None")

"""Sensors: tasks that wait for a condition."""

import glob
import os
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from datetime import time as time_of_day
from typing import Any

from scheduler.authoring import arguments
from scheduler.authoring.bash import run_shell
from scheduler.authoring.exceptions import FailTask, NotDefined, Reschedule, SensorTimeout, SkipTask, TaskError
from scheduler.authoring.operator import BaseOperator, Context
from scheduler.authoring.python import PythonOperator
from scheduler.authoring.variables import Connection
from scheduler.model.errors import Invalid
from scheduler.model.instants import utcnow


@dataclass
class PokeReturnValue:
    is_done: bool
    xcom_value: Any = None

    def __bool__(self) -> bool:
        return bool(self.is_done)


class BaseSensorOperator(BaseOperator):
    """Calls `poke` until it returns something true. In `reschedule` mode it holds no slot between pokes."""

    def __init__(
        self,
        *,
        poke_interval: timedelta | float = 60,
        timeout: timedelta | float = timedelta(days=7),
        mode: str = "poke",
        deferrable: bool = False,
        soft_fail: bool = False,
        silent_fail: bool = False,
        never_fail: bool = False,
        exponential_backoff: bool = False,
        max_wait: timedelta | float | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.poke_interval = arguments.duration("poke_interval", poke_interval).total_seconds()
        self.timeout = arguments.duration("timeout", timeout).total_seconds()
        self.mode, self.deferrable = arguments.choice("mode", mode, ("poke", "reschedule")), deferrable
        self.soft_fail, self.silent_fail, self.never_fail = soft_fail, silent_fail, never_fail
        self.exponential_backoff = exponential_backoff
        self.max_wait = arguments.duration("max_wait", max_wait or timedelta(days=1)).total_seconds()

    def poke(self, context: Context) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no poke method")

    def _seconds_to_wait(self, context: Context, waited: float) -> float:
        # Waiting as long again as it has so far doubles the interval, with no count of pokes to keep.
        return max(self.poke_interval, min(waited, self.max_wait)) if self.exponential_backoff else self.poke_interval

    def execute(self, context: Context) -> Any:
        try:
            while not (found := self._poke_once(context)):
                waited = (utcnow() - arguments.in_utc(context["ti"].start_date)).total_seconds()
                if waited >= self.timeout:
                    raise SensorTimeout(
                        f"the sensor timed out: its condition didn't hold within {self.timeout:g} seconds"
                    )
                wait = min(self._seconds_to_wait(context, waited), self.timeout - waited)
                if self.deferrable or self.mode == "reschedule":
                    raise Reschedule(utcnow() + timedelta(seconds=wait))
                time.sleep(wait)
        except FailTask as error:
            if self.soft_fail or self.never_fail:
                raise SkipTask(str(error)) from error
            raise
        return found.xcom_value if isinstance(found, PokeReturnValue) else None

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


class PythonSensor(PythonOperator, BaseSensorOperator):
    """Waits until its function returns something true."""

    poke = PythonOperator.execute
    execute = BaseSensorOperator.execute


class BashSensor(BaseSensorOperator):
    """Waits until its command exits with 0. With `retry_exit_code`, any other status fails it."""

    template_fields = ("bash_command", "env")

    def __init__(
        self, *, bash_command: str, env: dict[str, str] | None = None, retry_exit_code: int | None = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.bash_command, self.env, self.retry_exit_code = bash_command, env, retry_exit_code

    def poke(self, context: Context) -> bool:
        status, _ = run_shell(self.bash_command, self.env, False, None)
        if status and self.retry_exit_code not in (None, status):
            raise FailTask(f"the command exited with status {status}")
        return not status


class FileSensor(BaseSensorOperator):
    """Waits for a file that matches a pattern, or for a folder with a file in it."""

    template_fields = ("filepath",)

    def __init__(
        self, *, filepath: str, fs_conn_id: str = "fs_default", recursive: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.filepath, self.fs_conn_id, self.recursive = filepath, fs_conn_id, recursive

    def poke(self, context: Context) -> bool:
        try:
            base = Connection.get(self.fs_conn_id).extra_dejson.get("path", "")
        except NotDefined:
            if self.fs_conn_id != "fs_default":
                raise
            base = ""
        matches = glob.iglob(os.path.join(base, self.filepath), recursive=self.recursive)
        return any(os.path.isfile(path) or any(files for _, _, files in os.walk(path)) for path in matches)


class _ClockSensor(BaseSensorOperator):
    def target(self, context: Context) -> datetime:
        raise NotImplementedError

    def poke(self, context: Context) -> bool:
        return self._seconds_to_wait(context, 0) <= 0

    def _seconds_to_wait(self, context: Context, waited: float) -> float:
        return max(0, (arguments.in_utc(self.target(context)) - utcnow()).total_seconds())


class TimeSensor(_ClockSensor):
    """Waits for a time of day, in the DAG's zone, on the day when the run came due."""

    def __init__(self, *, target_time: time_of_day, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if not isinstance(target_time, time_of_day):
            raise Invalid(f"target_time is {target_time!r}. It takes a datetime.time.")
        self.target_time = target_time

    def target(self, context: Context) -> datetime:
        zone = self.target_time.tzinfo or context["dag"].timezone
        day = arguments.in_utc(context["dag_run"].run_after).astimezone(zone).date()
        return datetime.combine(day, self.target_time, zone)


class TimeDeltaSensor(_ClockSensor):
    """Waits until `delta` after the end of the run's window."""

    def __init__(self, *, delta: timedelta, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.delta = delta

    def target(self, context: Context) -> datetime:
        return arguments.in_utc(context["data_interval_end"]) + self.delta


class DateTimeSensor(_ClockSensor):
    """Waits for an instant."""

    template_fields = ("target_time",)

    def __init__(self, *, target_time: datetime | str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.target_time = target_time

    def target(self, context: Context) -> datetime:
        if found := arguments.instant("target_time", self.target_time):
            return found
        raise TaskError("target_time is None")

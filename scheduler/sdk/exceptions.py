"""What a task raises to end in a particular way."""

from datetime import datetime

from scheduler.common.task_waits import TaskWait


class TaskError(Exception):
    """Fails the attempt, with this message as its reason."""


class SkipTask(TaskError):
    """Ends the task as skipped."""


class FailTask(TaskError):
    """Fails the task without using its retries."""


class SensorTimeout(FailTask):
    pass


class DeferralError(TaskError):
    """The trigger that a task deferred to has failed."""


class DeferralTimeout(DeferralError):
    pass


class TaskTimeout(BaseException):
    """The task has run past its `execution_timeout`. It is no `Exception`, so `except Exception` lets it pass."""


class NotDefined(TaskError):
    """A connection or a setting that the task asked for doesn't exist."""


class Reschedule(TaskError):
    """Frees the task's slot, and goes on with the same try later."""

    def __init__(self, reschedule_date: datetime) -> None:
        if not isinstance(reschedule_date, datetime):
            raise TypeError(f"a task is rescheduled for a datetime, not for {reschedule_date!r}")
        super().__init__()
        self.reschedule_date: datetime | None = reschedule_date
        self.wait: TaskWait | None = None


class GiveWay(Reschedule):
    """Ends the attempt with a wait. The try goes on when that is over, or at the latest `until` then."""

    def __init__(self, wait: TaskWait, until: datetime | None = None) -> None:
        self.wait, self.reschedule_date = wait, until

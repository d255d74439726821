"""What a task raises to end in a particular way."""


class TaskError(Exception):
    """Fails the attempt with this message and no traceback."""


class SkipTask(TaskError):
    """Ends the task as skipped."""


class FailTask(TaskError):
    """Fails the task without using its retries."""

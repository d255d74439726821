"""The task that does nothing."""

from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.execution.context import Context


class EmptyOperator(BaseOperator):
    """Does nothing, and takes no slot. It joins or groups other tasks."""

    def execute(self, context: Context) -> None:
        pass

"""An error in a step is one DAG's. The pass is rolled back, and that DAG is left out for a while."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from scheduler.common.log import Log
from scheduler.core.runs.dag_state import DagState
from scheduler.store.database import is_databases_trouble

_LENGTH = timedelta(seconds=10)


class DagFault(Exception):
    def __init__(self, dag_id: str) -> None:
        super().__init__(dag_id)
        self.dag_id = dag_id


@contextmanager
def blame(dag_state: DagState) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if is_databases_trouble(error):
            raise
        raise DagFault(dag_state.dag.dag_id) from error


class Quarantine:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._last_error: dict[str, type] = {}
        self.until: dict[str, datetime] = {}

    def add(self, fault: DagFault, now: datetime) -> None:
        self.until[fault.dag_id] = now + _LENGTH
        error = fault.__cause__
        if self._last_error.get(fault.dag_id) is not type(error):
            self._last_error[fault.dag_id] = type(error)
            self._log.error("dag_step_failed", dag_id=fault.dag_id, exc_info=error)

    def current(self, now: datetime) -> dict[str, datetime]:
        """Let out the DAGs whose time is up, and return the others."""
        self.until = {dag_id: until for dag_id, until in self.until.items() if until > now}
        return self.until

"""Which work a process does."""

from dataclasses import dataclass
from functools import cached_property

from scheduler.core.model.records import Backfill, Run


@dataclass(frozen=True)
class Scope:
    """A scheduler does all work. A command in the foreground does that of its backfill, and no other."""

    backfill: Backfill | None = None  # none for all work
    heeds_edges: bool = True  # a test run waits for no other DAG's windows

    @property
    def is_everything(self) -> bool:
        return self.backfill is None

    @cached_property
    def dag_ids(self) -> frozenset[str]:
        return frozenset(self.backfill.dag_ids if self.backfill else ())

    @property
    def backfill_id(self) -> int | None:
        return self.backfill.id if self.backfill else None

    def has_dag(self, dag_id: str) -> bool:
        return self.backfill is None or dag_id in self.dag_ids

    def has_backfill(self, backfill_id: int | None) -> bool:
        return self.backfill is None or backfill_id == self.backfill.id

    def has_run(self, run: Run) -> bool:
        return self.has_backfill(run.paced_by)


EVERYTHING = Scope()

"""Which work a process does."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from scheduler.model.records import Backfill, Run


@dataclass(frozen=True)
class Scope:
    """A scheduler does all work. A command in the foreground does that of its backfills, and no other."""

    backfills: Mapping[int, str] | None = None  # each one's DAG, by its id; none for all work
    heeds_edges: bool = True  # a test run waits for no other DAG's windows

    @classmethod
    def of(cls, backfills: Iterable[Backfill]) -> Self:
        return cls({backfill.id: backfill.dag_id for backfill in backfills})

    @property
    def is_everything(self) -> bool:
        return self.backfills is None

    def has_dag(self, dag_id: str) -> bool:
        return self.backfills is None or dag_id in self.backfills.values()

    def has_backfill(self, backfill_id: int | None) -> bool:
        return self.backfills is None or backfill_id in self.backfills

    def has_run(self, run: Run) -> bool:
        return self.has_backfill(run.paced_by)


EVERYTHING = Scope()

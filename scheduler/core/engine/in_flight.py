"""What the engine keeps in memory between passes: which work is its own, a copy of that, and its timers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from scheduler.common.records import Worker
from scheduler.core.model.records import Attempt, Backfill, Dag, Run
from scheduler.core.runs.dag_state import DagState
from scheduler.core.windows.graph import Graph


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


@dataclass
class InFlight:
    scope: Scope
    revision: int = -1  # of the database, when this was last in step with it
    dags: dict[str, DagState] = field(default_factory=dict)
    records: dict[str, Dag] = field(default_factory=dict)  # the `dag` of each of those
    active_dags: dict[str, DagState] = field(default_factory=dict)  # those with running runs
    graph: Graph = field(default_factory=Graph)
    backlog: dict[str, None] = field(default_factory=dict)  # the DAGs whose plans are to be looked at, in turn
    awaited: set[str] = field(default_factory=set)  # the DAGs for whose runs tasks have waited
    unread_files: set[str] = field(default_factory=set)
    pools: dict[str, int] = field(default_factory=dict)
    workers: Sequence[Worker] | None = None
    timers: dict[str, datetime] = field(default_factory=dict)  # when each DAG is next to be looked at
    next_timer: datetime | None = None

    @property
    def is_loaded(self) -> bool:
        return self.revision >= 0

    def forget(self, dag_id: str) -> None:
        """The DAG has been deleted or renamed."""
        del self.dags[dag_id], self.records[dag_id]
        self.active_dags.pop(dag_id, None)
        self.timers.pop(dag_id, None)
        self.backlog.pop(dag_id, None)

    def note_runs(self, dag_state: DagState) -> None:
        """Runs of the DAG may have started or ended."""
        if dag_state.runs:
            self.active_dags[dag_state.dag.dag_id] = dag_state
        else:
            self.active_dags.pop(dag_state.dag.dag_id, None)

    def attempts(self, *, ours: bool = True) -> Iterator[tuple[DagState, Attempt]]:
        """Yield the running attempts that are in our scope, or else those that aren't."""
        for dag_state in self.active_dags.values():
            for attempt in dag_state.attempts.values():
                if self.scope.has_run(dag_state.runs[attempt.run].run) == ours:
                    yield dag_state, attempt

    def versions_in_wait(self) -> set[str | None]:
        """Return those whose tasks will soon have to go on without delay."""
        runs = (active for dag_state in self.active_dags.values() for active in dag_state.runs.values())
        return {active.run.code_version for active in runs if active.deferred or active.sensing}

    def has_work_to_come(self) -> bool:
        """Say whether work of ours is running, or will go on with no one's help."""
        if any(self.attempts()):
            return True
        for dag_state in self.active_dags.values():
            for active in dag_state.runs.values():
                # A ready task that a scheduler hasn't started never will. In the foreground, others may free a slot.
                goes_on = active.delayed or (active.ready and not self.scope.is_everything)
                if goes_on and self.scope.has_run(active.run):
                    return True
        return False

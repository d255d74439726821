"""One DAG's work in flight, and the rules for which run may take a run slot.

Each run counts under one cap, named by its `paced_by`: a backfill's id, or none for the DAG's own `max_active_runs`.
"""

from dataclasses import dataclass, field
from datetime import datetime

from scheduler.core.model.records import Attempt, Dag, Plan, Run
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import OPEN_RUN, DagStatus
from scheduler.core.runs.active_run import ActiveRun

# Whatever a cap allows, more runs than this would only sit in memory and wait for slots.
MOST_IN_FLIGHT = 1000


@dataclass(eq=False)
class DagState:
    dag: Dag
    spec: DagSpec
    runs: dict[int, ActiveRun] = field(default_factory=dict)  # the running ones
    plans: dict[int, Plan] = field(default_factory=dict)  # by backfill id, while that is open or has runs running
    attempts: dict[str, Attempt] = field(default_factory=dict)  # the running ones, by token
    unplaced: list[Attempt] = field(default_factory=list)  # those of them that are triggers with no worker yet
    queues: set[int | None] = field(default_factory=set)  # the values of `paced_by` that queued runs may have
    unread: bool = False  # its file has changed, and the new definition isn't in yet
    blocked_by: dict[int, Run] = field(default_factory=dict)  # the run that keeps a backfill's next point from starting

    @property
    def can_start(self) -> bool:
        """Say whether a run may start. One that is running has its own version, and goes on in any case."""
        return self.dag.status == DagStatus.OK and not self.unread

    def has_replaced(self, code_version: str | None) -> bool:
        return self.can_start and code_version != self.dag.code_version

    def shares_run_slots(self, paced_by: int | None) -> bool:
        """Say whether runs under this cap use the DAG's own run slots."""
        if paced_by is None:
            return True
        return self.spec.max_active_runs == 1 and self.plans[paced_by].cap_is_default

    def cap(self, paced_by: int | None) -> int:
        if paced_by is None or self.shares_run_slots(paced_by):
            return self.spec.max_active_runs
        return self.plans[paced_by].max_active_runs

    def paced(self, backfill_id: int | None) -> list[ActiveRun]:
        return [active for active in self.runs.values() if active.run.paced_by == backfill_id]

    def rivals(self, paced_by: int | None) -> list[ActiveRun]:
        """Return the running runs that count under the same cap."""
        if self.shares_run_slots(paced_by):
            return [active for active in self.runs.values() if self.shares_run_slots(active.run.paced_by)]
        return self.paced(paced_by)

    def free_run_slots(self, paced_by: int | None) -> int:
        return min(self.cap(paced_by), MOST_IN_FLIGHT) - len(self.rivals(paced_by))

    def must_yield(self, paced_by: int | None, logical_date: datetime) -> ActiveRun | None:
        """Return the run that gives up its slot to an earlier one, since it only waits on its past."""
        later = [rival for rival in self.rivals(paced_by) if rival.stuck and rival.run.logical_date > logical_date]
        if self.free_run_slots(paced_by) < 0:
            return None  # the cap was lowered, and one slot would not be enough
        return max(later, key=lambda rival: rival.run.logical_date, default=None)

    def root_cause(self, run: Run) -> Run:
        """Follow a run that is waited for past any that are stuck in turn."""
        while (active := self.runs.get(run.id)) and active.stuck and active.past:
            run = active.past.run
        return run

    def dead_end(self, active: ActiveRun) -> Run | None:
        """Return the ended run that this one will wait for until a person steps in."""
        root = self.root_cause(active.run)
        return None if root.state in OPEN_RUN else root

    def needs_a_person(self, run: Run) -> bool:
        """Say whether an open run waits behind a failed one, or for its DAG to be unpaused."""
        if active := self.runs.get(run.id):
            return self.dead_end(active) is not None
        return run.owed and self.dag.is_paused and not run.paced_by

    def awaited(self, backfill_id: int) -> list[Run]:
        """Return the earlier runs that hold up a backfill through `depends_on_past`."""
        plan = self.plans[backfill_id]
        blocked = [active.run for active in self.paced(backfill_id) or self.rivals(backfill_id) if active.stuck]
        if again := plan.retried & (plan.todo | plan.waiting):  # what they wait for may be about to run again
            blocked = [run for run in blocked if run.logical_date < again.start]
        if backfill_id in self.blocked_by:
            blocked.append(self.blocked_by[backfill_id])
        return [self.root_cause(run) for run in blocked]

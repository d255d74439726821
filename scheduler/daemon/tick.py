"""One pass: a transaction in which the steps decide, and what must be done once it has committed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from scheduler.model.records import UNMAPPED, Attempt, Callback, Run, TaskInstance, Worker
from scheduler.model.states import BUSY_TASK, ENDED_TASK, TaskState
from scheduler.model.workloads import Outcome, Workload
from scheduler.rules.active_run import ActiveRun
from scheduler.rules.dag_state import DagState
from scheduler.store import tasks

# One DAG gets this much of a pass, and the rest in the next, so that the others stay on time.
RUNS_IN_A_PASS = 32
POINTS_IN_A_PASS = 500


@dataclass
class Tick:
    tx: Connection
    now: datetime
    only: int | None = None  # the one backfill to work on, in the foreground
    told: set[object] = field(default_factory=set)
    pools: dict[str, int] = field(default_factory=dict)
    workers: Sequence[Worker] | None = None
    wake: dict[str, datetime] = field(default_factory=dict)
    notes: list[tuple[str, str, dict[str, Any]]] = field(default_factory=list)
    workloads: list[Workload] = field(default_factory=list)
    opened: list[Attempt] = field(default_factory=list)
    closed: list[Attempt] = field(default_factory=list)
    stops: list[Attempt] = field(default_factory=list)
    pushed: list[tuple[Attempt, Outcome]] = field(default_factory=list)
    callbacks: list[Callback] = field(default_factory=list)

    def note(self, event: str, level: str = "info", **details: object) -> None:
        """Log an event, if the pass commits."""
        self.notes.append((level, event, {name: value for name, value in details.items() if value is not None}))

    def is_news(self, *key: object) -> bool:
        """Say whether a lasting trouble has yet to be logged."""
        news = key not in self.told
        self.told.add(key)
        return news

    def log_run(self, event: str, run: Run, level: str = "info", **details: object) -> None:
        self.note(event, level, dag_id=run.dag_id, run_id=run.run_id, **details)

    def log_task(self, event: str, run: Run, task: TaskInstance, level: str = "info", **details: object) -> None:
        index = None if task.map_index == UNMAPPED else task.map_index
        self.log_run(event, run, level, task_id=task.task_id, map_index=index, **details)

    def wake_at(self, dag_state: DagState, at: datetime | None) -> None:
        if at:
            self.wake[dag_state.dag.dag_id] = min(at, self.wake.get(dag_state.dag.dag_id, at))

    def runs(self, dag_state: DagState) -> list[ActiveRun]:
        return [active for active in dag_state.runs.values() if self.only in (None, active.run.paced_by)]

    def _save_copies(self, active: ActiveRun) -> None:
        """Store the copies that replace a mapped task's one row. Their tries count on from any earlier ones."""
        tries = tasks.last_tries(self.tx, active.run.id) if active.run.clear_number else {}
        for task in active.added:
            task.try_number = task.tries_before = tries.get(task.key, 0)
            active.unsaved.pop(task.key, None)
        tasks.delete(self.tx, active.removed)
        tasks.insert(self.tx, active.added)
        active.added, active.removed = [], []

    def save_tasks(self, *runs: ActiveRun) -> None:
        changes = []
        for active in runs:
            if active.added or active.removed:
                self._save_copies(active)
            for key, (state, try_number) in active.unsaved.items():
                task = active.tasks[key]
                changes.append((task, state, try_number))
                if task.state in ENDED_TASK and state not in BUSY_TASK:
                    level = "warning" if task.state == TaskState.FAILED else "info"
                    self.log_task("task_ended", active.run, task, level, state=task.state, reason=task.reason)
            active.unsaved.clear()
        tasks.save(self.tx, changes)

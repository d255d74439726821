"""One pass: the transaction in which the steps decide, and what is to be done once it has committed."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal

from sqlalchemy import Connection

from scheduler.common.alerts import Trouble
from scheduler.common.instants import TICK
from scheduler.common.log import Log
from scheduler.common.records import Callback
from scheduler.common.workloads import Outcome, Workload
from scheduler.core.engine.in_flight import InFlight, Scope
from scheduler.core.model.records import UNMAPPED, Attempt, Plan, Run, StaleCause, TaskInstance
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.states import ENDED_TASK, TaskState
from scheduler.core.runs import task_store as tasks
from scheduler.core.runs.active_run import ActiveRun
from scheduler.core.runs.dag_state import DagState
from scheduler.core.runs.slots import Turns
from scheduler.core.windows.gate import Gate
from scheduler.core.windows.lineage import Lineage
from scheduler.executors import Executor

# What doesn't fit in one pass is left for the next, so that live runs stay on time.
RUNS_IN_A_PASS = 32  # of one DAG's schedule
_WORK_IN_A_PASS = 700  # of all backfills together. Deciding on one window counts 1.
_ALL = Spans.of()

Level = Literal["info", "warning", "error"]


@dataclass
class Tick:
    tx: Connection
    now: datetime
    revision: int
    scope: Scope
    in_flight: InFlight
    executor: Executor
    turns: Turns
    logged: set[object]  # the lasting troubles that earlier passes have logged

    skipped: Mapping[str, datetime] = field(default_factory=dict)  # the DAGs in quarantine, and until when
    due: set[str] = field(default_factory=set)  # the DAGs in which something has happened
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # those that this pass takes in, by token
    ended: set[TaskInstance] = field(default_factory=set)  # the tasks whose tries those end

    work_left: int = _WORK_IN_A_PASS
    moved: dict[str, Spans] = field(default_factory=dict)  # by DAG, the windows whose readers are to look again
    stalled: set[str] = field(default_factory=set)  # the DAGs in which a run can't go on just now

    # To be stored at the end of the pass
    opened: list[Attempt] = field(default_factory=list)
    closed: list[Attempt] = field(default_factory=list)
    callbacks: list[Callback] = field(default_factory=list)
    troubles: list[Trouble] = field(default_factory=list)  # that a person is to be told of

    # To be done after the commit
    workloads: list[Workload] = field(default_factory=list)
    stops: list[Attempt] = field(default_factory=list)
    _events: list[tuple[Level, str, dict[str, object]]] = field(default_factory=list)

    def due_dags(self) -> Iterator[DagState]:
        """Yield each DAG that is to be looked at."""
        for dag_id in sorted(self.due.difference(self.skipped)):
            if not self.scope.has_dag(dag_id):
                continue
            dag_state = self.in_flight.dags[dag_id]
            self.in_flight.timers.pop(dag_id, None)  # its steps set it anew
            yield dag_state
            self.in_flight.note_runs(dag_state)
            if dag_state.plans:
                self.in_flight.backlog.setdefault(dag_id)

    def wake_at(self, dag_state: DagState, at: datetime | None) -> None:
        """Have the DAG looked at again by then."""
        if at:
            timers, dag_id = self.in_flight.timers, dag_state.dag.dag_id
            timers[dag_id] = min(at, timers.get(dag_id, at))

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.tx, self.in_flight.graph, self.in_flight.records)

    @cached_property
    def gate(self) -> Gate:
        return Gate(self.lineage, self.in_flight.dags)

    def note_moved(self, dag_id: str, spans: Spans = _ALL) -> None:
        """The runs of these windows have ended, or a backfill has settled that it won't run them."""
        if spans:
            self.moved[dag_id] = self.moved.get(dag_id, NOTHING) | spans

    def carry_out(self, log: Log) -> None:
        for workload in self.workloads:
            self.executor.start(workload)
        for attempt in self.stops:
            self.executor.stop(attempt.token, attempt.reason)
        for token in self.outcomes:
            self.executor.forget(token)
        for level, event, details in self._events:
            getattr(log, level)(event, **details)

    # The log. An event is written only if the pass commits.

    def log(self, event: str, level: Level = "info", **details: object) -> None:
        self._events.append((level, event, {name: value for name, value in details.items() if value is not None}))

    def log_run(self, event: str, run: Run, level: Level = "info", **details: object) -> None:
        self.log(event, level, dag_id=run.dag_id, run_id=run.run_id, **details)

    def log_task(self, event: str, run: Run, task: TaskInstance, level: Level = "info", **details: object) -> None:
        index = None if task.map_index == UNMAPPED else task.map_index
        self.log_run(event, run, level, task_id=task.task_id, map_index=index, map_key=task.map_key, **details)

    def log_plan(self, event: str, plan: Plan, level: Level = "info", **details: object) -> None:
        self.log(event, level, backfill_id=plan.backfill_id, dag_id=plan.dag_id, **details)

    def log_stale(self, run: Run, causes: Iterable[StaleCause]) -> None:
        for cause in causes:
            upstream = {"upstream_dag_id": run.dag_id, "upstream_run_id": run.run_id}
            self.log("run_stale", "info", dag_id=cause.dag_id, since=cause.start, until=cause.end, **upstream)

    def is_news(self, *trouble: object) -> bool:
        """Say whether a lasting trouble has yet to be logged."""
        news = trouble not in self.logged
        self.logged.add(trouble)
        return news

    # Tasks change in memory, and are stored in batches.

    def save_tasks(self, *runs: ActiveRun) -> None:
        changes = []
        for active in runs:
            if active.added or active.removed:
                self._save_copies(active)
            if active.run.dag_id in self.in_flight.awaited:
                self.note_moved(active.run.dag_id, Spans.of(active.run.logical_date, active.run.last_date + TICK))
            for key, (stored_state, stored_try) in active.unsaved.items():
                task = active.tasks[key]
                changes.append((task, stored_state, stored_try))
                if task.state in ENDED_TASK and task not in self.ended:  # it ended without an attempt
                    level: Level = "warning" if task.state == TaskState.FAILED else "info"
                    self.log_task("task_ended", active.run, task, level, state=task.state, reason=task.reason)
            active.unsaved.clear()
        tasks.save(self.tx, changes)

    def _save_copies(self, active: ActiveRun) -> None:
        """Store the copies that replace a mapped task's one row. Their tries count on from any earlier ones."""
        tries = tasks.last_tries(self.tx, active.run.id) if active.run.clear_number else {}
        for task in active.added:
            task.try_number = task.tries_before = tries.get(task.key, 0)
            active.unsaved.pop(task.key, None)
        tasks.delete(self.tx, active.removed)
        tasks.insert(self.tx, active.added)
        active.added.clear()
        active.removed.clear()

"""Why a DAG, a backfill or a run is waiting. Each answer asks the rule that the scheduler decides by."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from scheduler.model.project import Settings
from scheduler.model.records import Backfill, Run, TaskInstance, Worker
from scheduler.model.states import BackfillState, DagStatus, TaskState
from scheduler.rules import blockers
from scheduler.rules.active_run import ActiveRun
from scheduler.rules.dag_state import DagState
from scheduler.rules.schedule import next_window
from scheduler.rules.slots import Limit, Slots
from scheduler.rules.workers import worker_trouble


class Answer(NamedTuple):
    kind: str
    message: str


def _at(instant: datetime) -> str:
    return instant.isoformat(timespec="seconds")


def _named(tasks: list[TaskInstance]) -> str:
    names = sorted({task.task_id for task in tasks})
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


@dataclass
class Why:
    dag_state: DagState
    slots: Slots
    pools: Mapping[str, int]
    workers: Sequence[Worker] | None
    settings: Settings
    now: datetime

    def file(self, error: str | None) -> Iterator[Answer]:
        dag = self.dag_state.dag
        if dag.status == DagStatus.GONE:
            yield Answer("import_error", f"The DAG is no longer in {dag.path}. Nothing runs until it is back.")
        elif dag.status == DagStatus.OK and dag.settles_at:
            if dag.settles_at > self.now:
                cut = f"{dag.path} has just lost tasks or edges, and may be half written."
                yield Answer("settling", f"{cut} If it stays as it is, work goes on at {_at(dag.settles_at)}.")
        elif not self.dag_state.can_start:
            cause = error or f"{dag.path} no longer declares the DAG."
            yield Answer("import_error", f"No run or task starts until this import error is mended: {cause}")

    def schedule(self) -> Iterator[Answer]:
        dag, spec = self.dag_state.dag, self.dag_state.spec
        found = next_window(dag, spec, self.now)
        if spec.schedule.kind == "none":
            yield Answer("schedule", f"It has no schedule. `minisched dags trigger {dag.dag_id}` runs it.")
        elif not found:
            why = f"its end_date is {_at(spec.end_date)}" if spec.end_date else "@once has run"
            yield Answer("schedule", f"Its schedule has run out: {why}. A backfill or a trigger still runs it.")
        elif dag.is_paused:
            yield Answer(
                "paused", f"It is paused, so no scheduled run starts. Run `minisched dags unpause {dag.dag_id}`."
            )
        elif found.window.end > self.now:
            start, end = map(_at, found.window)
            yield Answer(
                "window", f"The next scheduled run is for {start}. Its window is open until {end}, and it starts then."
            )
        elif None not in self.dag_state.queues:
            yield Answer("due", f"The run for {_at(found.window.start)} is due.")

    def backfill(self, backfill: Backfill) -> Iterator[Answer]:
        name = f"Backfill {backfill.id}"
        if backfill.state == BackfillState.PAUSED:
            resume = f"`minisched backfill unpause {backfill.id}` resumes it."
            yield Answer("backfill", f"{name} is paused: {backfill.reason or resume}")
        elif waits := blockers.backfill_wait(self.dag_state, backfill, self.pools, self.workers):
            yield Answer("backfill", f"{name} is {waits}")
        elif backfill.reached_all and backfill.id not in self.dag_state.queues:
            return
        elif self.dag_state.free_run_slots(backfill.id) <= 0:
            more = f"`minisched backfill update {backfill.id} --max-active-runs N` changes that."
            yield Answer(
                "cap",
                f"{name} has all the {self.dag_state.cap(backfill.id)} run(s) in flight that its cap allows. {more}",
            )
        elif backfill.next_start and backfill.next_start > self.now:
            more = f"`minisched backfill update {backfill.id} --max-rate RATE` changes that."
            yield Answer("rate", f"{name} starts its next run at {_at(backfill.next_start)}, by its --max-rate. {more}")
        else:
            yield Answer("due", f"{name} is free to go on.")

    def queued(self, run: Run) -> Iterator[Answer]:
        name = f"Run {run.run_id}"
        if run.run_after > self.now:
            yield Answer("window", f"{name} waits because its window is open until {_at(run.run_after)}.")
        elif run.paced_by:
            yield from self.backfill(self.dag_state.backfills[run.paced_by])
        elif run.owed and self.dag_state.dag.is_paused:
            yield Answer(
                "paused", f"{name} is the schedule's, which is paused. Run `minisched dags unpause {run.dag_id}`."
            )
        elif self.dag_state.free_run_slots(None) <= 0 and not self.dag_state.must_yield(None, run.logical_date):
            rivals = ", ".join(rival.run.run_id for rival in self.dag_state.rivals(None)[:3])
            cap = f"max_active_runs={self.dag_state.cap(None)}"
            yield Answer(
                "cap", f"{name} waits for a place under the DAG's {cap}. It starts when one of these ends: {rivals}."
            )
        elif self.dag_state.can_start:
            yield Answer("due", f"{name} is free to start.")

    def running(self, active: ActiveRun) -> Iterator[Answer]:
        name = f"In run {active.run.run_id},"
        if active.busy:
            yield Answer("running", f"{name} these are running: {_named(list(active.busy))}.")
        sensors = [task for task in active.tasks.values() if task.waits_for]
        for task in sorted(sensors, key=active.rank)[:5]:
            yield Answer("sensor", f"{name} {task.task_id} waits for {task.waits_for}.")
        for task in sorted(active.delayed, key=active.rank)[:5]:
            verb = {TaskState.UP_FOR_RETRY: "is retried", TaskState.UP_FOR_RESCHEDULE: "pokes again"}.get(
                task.state, "starts"
            )
            after = f", after: {task.reason}" if task.reason else ""
            yield Answer("retry", f"{name} {task.task_id} {verb} at {_at(task.not_before or self.now)}{after}.")
        held: dict[Answer, list[TaskInstance]] = defaultdict(list)
        for waiting in active.ready.values():
            held[self._limit(active, waiting[0])] += waiting
        for (kind, words), tasks in held.items():
            yield Answer(kind, f"{name} {_named(tasks)} {words}")
        if active.blocked_on_past and active.past:
            earlier, cause = active.past.run, self.dag_state.root_cause(active.past.run)
            mend = (
                f" Run `{blockers.clear_command(cause)}`, or settle it with `minisched tasks mark`."
                if cause.end_date
                else ""
            )
            root = "" if cause.id == earlier.id else f"which waits for run {cause.run_id}, "
            waits = f"depends_on_past holds {_named(list(active.blocked_on_past))} behind run {earlier.run_id}"
            yield Answer("past", f"{name} {waits}, {root}which is {cause.state}.{mend}")

    def _limit(self, active: ActiveRun, task: TaskInstance) -> Answer:
        spec, settings = active.spec.tasks[task.task_id], self.settings
        match self.slots.limit(self.dag_state, active, task):
            case Limit.TASKS_IN_RUN:
                across = ", which counts across all its runs" if self.dag_state.spec.tasks_cap_spans_runs else ""
                return Answer(
                    "cap", f"waits under the DAG's max_active_tasks={self.dag_state.spec.max_active_tasks}{across}."
                )
            case Limit.COPIES:
                most = f"dag={spec.max_active}" if spec.max_active else f"dagrun={spec.max_active_in_run}"
                return Answer("cap", f"waits under its max_active_tis_per_{most}.")
            case Limit.POOL:
                used, size = self.slots.by_pool[spec.pool], self.pools.get(spec.pool)
                use = f"pool {spec.pool!r} has {used} of {size} slot(s) in use."
                full = f"{use} `minisched pools set` resizes it."
                return Answer(
                    "pool", f"waits because {blockers.pool_trouble(active.spec, self.pools, spec.pool) or full}"
                )
            case Limit.WORKERS:
                busy = f"the workers for the queue {spec.queue!r} have no slot for it. `minisched status` lists them."
                trouble = worker_trouble(active.spec, self.dag_state.dag.path, self.workers, spec.queue)
                return Answer("workers", f"waits because {trouble or busy}")
            case Limit.PARALLELISM:
                return Answer(
                    "slots", f"waits for a slot: all {settings.parallelism} are in use. The setting is parallelism."
                )
            case Limit.RESERVED:
                kept = f"the last {settings.reserved_live_slots} are kept for live runs"
                return Answer(
                    "slots", f"waits for a slot: {kept}. The settings are reserved_live_slots and parallelism."
                )
        return Answer("due", "is ready to start.")

"""A running run: which of its tasks may start, what becomes of their attempts, and how it ends."""

from bisect import insort
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from scheduler.common.task_waits import AwaitedRuns, Look, TaskWait
from scheduler.common.workloads import Outcome, Result
from scheduler.core.model.records import UNMAPPED, Run, TaskInstance, TaskKey, TaskStates
from scheduler.core.model.spec import DagSpec, TaskSpec
from scheduler.core.model.states import ENDED_TASK, FAILED_TASK, MID_TRY, OPEN_RUN, RunState, RunType, TaskState
from scheduler.core.runs.dependencies import Dependencies
from scheduler.core.runs.trigger_rules import GO

# A task that couldn't be started waits this long, so that a full disk or a flaky import isn't hammered.
NOT_STARTED_WAIT = timedelta(seconds=2)
CANCELLED_WHILE_STUCK = "its backfill was cancelled while it waited on its past"
_LETS_PASS = {TaskState.SUCCESS, TaskState.SKIPPED, TaskState.EXCLUDED}


class Past(NamedTuple):
    """The nearest earlier run on a point, and the states there of the tasks that are waited for."""

    run: Run
    states: TaskStates

    def blocks(self, task_ids: list[str]) -> bool:
        states = [state for (name, _), state in self.states.items() if name in task_ids]
        if not states:
            return self.run.spec_id is None and self.run.state in OPEN_RUN  # it has yet to get its tasks
        return not _LETS_PASS.issuperset(states)


class Ending(NamedTuple):
    state: RunState
    reason: str | None


class _ConcurrencyKey(NamedTuple):
    """Ready tasks with the same key are held back by the same limits, so one look settles them all."""

    pool: str
    pool_slots: int
    queue: str
    sleeps: str
    task_id: str | None  # if the task has a cap of its own, and isn't counted under that already

    @classmethod
    def of(cls, spec: TaskSpec, task: TaskInstance) -> "_ConcurrencyKey":
        has_own_cap = (spec.max_active or spec.max_active_in_run) and task.state != TaskState.DEFERRED
        return cls(spec.pool, spec.pool_slots, spec.queue, spec.sleeps, spec.task_id if has_own_cap else None)


class ActiveRun:
    def __init__(self, run: Run, spec: DagSpec, tasks: Iterable[TaskInstance]) -> None:
        self.run = run
        self.spec = spec
        self.tasks = {task.key: task for task in tasks}
        self.ready: dict[_ConcurrencyKey, list[TaskInstance]] = {}  # these want only a slot; each list is in rank order
        self.delayed: set[TaskInstance] = set()  # these wait for an instant
        self.blocked_on_past: set[TaskInstance] = set()  # these wait for the earlier run
        self.sensing: dict[TaskInstance, AwaitedRuns] = {}  # these wait for other runs, and are delayed until a timeout
        self.to_look: set[TaskInstance] = set()  # those of them whose runs may have moved
        self.past: Past | None = None
        self.held_by: dict[_ConcurrencyKey | str, str] = {}  # what those ready tasks, or that task, last waited for
        ended = sorted((task.end_date, task.task_id) for task in self.tasks.values() if task.end_date)
        self._ended_at = {task_id: at for at, task_id in ended}
        self.busy = {task for task in self.tasks.values() if task.is_busy}
        self.deferred = {task for task in self.tasks.values() if task.state == TaskState.DEFERRED}

        self.unsaved: dict[TaskKey, tuple[TaskState, int]] = {}  # the state and try that the store still has
        self.added: list[TaskInstance] = []
        self.removed: list[TaskInstance] = []

        # Copies from before a clear, which are still being stopped. Their task is expanded anew once they have gone.
        copies = (task for task in self.busy if task.map_index != UNMAPPED)
        self._old_copies = {task for task in copies if (task.task_id, UNMAPPED) in self.tasks}
        # Teardowns that were cleared as they ran. Their setups don't run again until they have ended.
        teardowns = (task for task in self.busy if task.task_id in spec.teardowns)
        self._ending_teardowns = {task for task in teardowns if task.state == TaskState.RESTARTING}
        counted = (task for task in self.tasks.values() if task not in self._old_copies)
        self._dependencies = Dependencies(spec, run.selected, counted)
        self._open = sum(task.state not in ENDED_TASK for task in self.tasks.values())
        self._undecided = {task for task in self.tasks.values() if task.state not in ENDED_TASK} - self.busy
        self._to_review = set(self._undecided)

    @property
    def stuck(self) -> bool:
        """Say whether the run does nothing but wait on its past."""
        return bool(self.blocked_on_past) and not any(
            [self.busy, self.ready, self.delayed, self.sensing, self._to_review]
        )

    @property
    def may_change(self) -> bool:
        """Say whether anything but the end of an attempt could move the run on."""
        return any(
            [self._to_review, self.delayed, self.to_look, self.blocked_on_past, self.run.stopping, not self._open]
        )

    @property
    def has_changes(self) -> bool:
        return bool(self.unsaved or self.added or self.removed)

    def copies_of(self, task: TaskInstance) -> Mapping[int, TaskInstance] | None:
        return None if task.map_index == UNMAPPED else self._dependencies.rows[task.task_id]

    @property
    def wake_at(self) -> datetime | None:
        return min((task.not_before for task in self.delayed if task.not_before), default=None)

    def advance(self, now: datetime) -> None:
        """Settle or line up each task whose turn has come."""
        for task in [task for task in self.delayed if not task.not_before or task.not_before <= now]:
            self.delayed.remove(task)
            self._line_up(task, now)
        while self._to_review:
            self._review(self._to_review.pop(), now)

    def _review(self, task: TaskInstance, now: datetime) -> None:
        if any(copy.task_id == task.task_id for copy in self._old_copies):
            return
        if any(other.task_id in self.spec.teardowns_of.get(task.task_id, ()) for other in self._ending_teardowns):
            return
        if copies := self._dependencies.known_copies(task):
            self._undecided.remove(task)
            self._expand(task, [copy.map_key for copy in copies], [copy.map_item for copy in copies])
            return
        verdict = self._dependencies.verdict(task)
        if not verdict:
            return
        self._undecided.remove(task)
        if verdict != GO:
            self._end(task, verdict, now)
        elif self._out_of_its_dates(task):
            self._end(task, TaskState.SKIPPED, now, "the run is outside the task's own start_date and end_date")
        elif self.spec.tasks[task.task_id].depends_on_past and not self.run.stopping:
            self.blocked_on_past.add(task)
        else:
            self._line_up(task, now)

    def _out_of_its_dates(self, task: TaskInstance) -> bool:
        is_backfill = self.run.run_type == RunType.BACKFILL
        return not (is_backfill or self.spec.tasks[task.task_id].is_within_dates(self.run.logical_date))

    def learn_past(self, past: Past | None, now: datetime) -> bool:
        """Let go the tasks that the earlier run doesn't block, and say whether there were any."""
        self.past = past
        held = {task for task in self.blocked_on_past if past and past.blocks(self.spec.past_tasks(task.task_id))}
        freed, self.blocked_on_past = self.blocked_on_past - held, held
        self.held_by.update((task.task_id, "the run before") for task in held)
        for task in freed:
            self._line_up(task, now)
        return bool(freed)

    def _line_up(self, task: TaskInstance, now: datetime) -> None:
        spec = self.spec.tasks[task.task_id]
        is_due = task.not_before and task.not_before <= now
        if task.wait and task.wait.runs and not is_due:
            self.sensing[task] = task.wait.runs
            self.to_look.add(task)
        elif self.sensing.pop(task, None):
            self.to_look.discard(task)
        if task.not_before and not is_due:
            self.delayed.add(task)
        elif task in self.sensing:
            return
        elif spec.empty:
            self._end(task, TaskState.SUCCESS, now)
        else:
            insort(self.ready.setdefault(_ConcurrencyKey.of(spec, task), []), task, key=self.rank)

    def learn(self, task: TaskInstance, look: Look) -> None:
        """Once the awaited runs are as the task needs, or a backfill begins or ends holding it, it pokes again."""
        assert task.wait
        if look.verdict != ("held" if task.wait.is_held else "lacking"):
            del self.sensing[task]
            self.delayed.discard(task)
            self._wait(task, task.state, wait=replace(task.wait, runs=None), not_before=None)
        elif look.words != task.wait.words:
            self._change(task, wait=replace(task.wait, words=look.words))

    def rank(self, task: TaskInstance) -> tuple[int, int, int]:
        return -self.spec.tasks[task.task_id].priority, self.spec.position[task.task_id], task.map_index

    def waited(self, task: TaskInstance) -> tuple[datetime | None, str | None]:
        """Return since when a ready task has waited, and for what, if that is known."""
        spec, is_retry = self.spec.tasks[task.task_id], task.state == TaskState.UP_FOR_RETRY
        ends = [self.run.start_date, task.end_date, *map(self._ended_at.get, spec.upstream)]
        limit = self.held_by.get(_ConcurrencyKey.of(spec, task)) or self.held_by.get(task.task_id)
        own = task.wait.words if task.wait else "its retry" if is_retry else None
        return max(filter(None, ends), default=None), own or limit

    def start(self, task: TaskInstance, now: datetime) -> None:
        key = _ConcurrencyKey.of(self.spec.tasks[task.task_id], task)
        self.ready[key].remove(task)
        if not self.ready[key]:
            del self.ready[key]
            self.held_by.pop(key, None)
        self.busy.add(task)
        if task.state not in MID_TRY:
            # Why the last start came to nothing is kept, so that the same trouble isn't logged again and again.
            reason = None if task.end_date else task.reason
            self._change(task, try_number=task.try_number + 1, start_date=now, end_date=None, reason=reason)
        self._change(task, state=TaskState.RUNNING, not_before=None, start_date=task.start_date or now)

    def defer(self, task: TaskInstance, wait: TaskWait) -> None:
        """It stays busy, with its trigger as its attempt."""
        self._change(task, wait=wait, state=task.state if task.state == TaskState.RESTARTING else TaskState.DEFERRED)

    def name_copy(self, task: TaskInstance, outcome: Outcome) -> None:
        if task.map_index != UNMAPPED and outcome.map_keys and outcome.map_keys[0] and task not in self._old_copies:
            self._change(task, map_key=outcome.map_keys[0])

    def finish(self, task: TaskInstance, outcome: Outcome, began: datetime, now: datetime) -> None:
        """Take in the outcome of the task's running attempt, which was handed out at `began`."""
        self.busy.remove(task)
        ended_at = outcome.ended_at or now
        if task in self._ending_teardowns:
            self._ending_teardowns.remove(task)
            self._to_review |= {other for other in self._undecided if other.task_id in self.spec.teardowns_of}
        if task in self._old_copies:
            self._drop_old_copy(task)
        elif task.state == TaskState.RESTARTING:
            self._wait(task, TaskState.WAITING, tries_before=task.try_number, start_date=None, reason=None)
        elif outcome.result == Result.NOT_STARTED:
            self._start_again(task, outcome.reason, began, now)
        elif outcome.result == Result.RESCHEDULED:
            self._go_on_later(task, outcome.wait, outcome.again_at)
        elif outcome.result == Result.EXPANDED and outcome.copies:
            self._expand(task, outcome.map_keys or [None] * outcome.copies, outcome.map_items)
        elif outcome.result == Result.EXPANDED:
            self._change(task, try_number=task.try_number - 1)  # counting the copies is no try
            self._end(task, TaskState.SKIPPED, ended_at, "there was nothing to map over")
        elif outcome.result == Result.FAILED and (delay := self._retry_delay(task)) is not None:
            again = min(ended_at, now) + delay
            self._wait(task, TaskState.UP_FOR_RETRY, end_date=ended_at, not_before=again, reason=outcome.reason)
        else:
            self._change(task, skips=outcome.skips)
            self._end(task, outcome.state, ended_at, outcome.reason)

    def _go_on_later(
        self, task: TaskInstance, wait: TaskWait | None, at: datetime | None, why: str | None = None
    ) -> None:
        began = None if wait and wait.is_held else task.start_date  # from which its timeouts run
        is_deferral, limit = wait and wait.is_deferral, self.spec.tasks[task.task_id].timeout
        if is_deferral and at and began and limit:
            at = min(at, began + timedelta(seconds=limit))
        state = TaskState.DEFERRED if is_deferral else TaskState.UP_FOR_RESCHEDULE
        self._wait(task, state, wait=wait, not_before=at, start_date=began, reason=why)

    def _start_again(self, task: TaskInstance, trouble: str | None, began: datetime, now: datetime) -> None:
        """None of the task's code ran, so no try is used up."""
        again = now + NOT_STARTED_WAIT if trouble else None
        if task.start_date != began or task.wait:
            # Only this poke came to nothing. The try began earlier, and goes on with its XComs and its timeout.
            self._go_on_later(task, task.wait and replace(task.wait, runs=None), again, trouble)
        else:
            tries = task.try_number - 1
            state = TaskState.UP_FOR_RETRY if tries > task.tries_before else TaskState.WAITING
            self._wait(task, state, try_number=tries, start_date=None, not_before=again, reason=trouble)

    def _retry_delay(self, task: TaskInstance) -> timedelta | None:
        """Return how long a failed task waits for its retry, or none if it has no retry left."""
        spec = self.spec.tasks[task.task_id]
        retries_used = task.try_number - task.tries_before - 1
        if retries_used >= spec.retries:
            return None
        if spec.backoff == 1:
            return timedelta(seconds=spec.retry_delay)
        growth = spec.backoff ** min(retries_used, 50)  # more would overflow
        return timedelta(seconds=min(spec.retry_delay * growth, spec.max_retry_delay))

    def give_up(self, reason: str | None, now: datetime, *, spare: Container[str] = ()) -> None:
        """Fail every task that has not started. Those to `spare` go on, and no longer wait for the earlier run."""
        ready = [task for waiting in self.ready.values() for task in waiting]
        waiting = {*self._undecided, *self.delayed, *self.sensing, *self.blocked_on_past, *ready}
        for group in (
            self._undecided,
            self._to_review,
            self.ready,
            self.delayed,
            self.sensing,
            self.to_look,
            self.blocked_on_past,
        ):
            group.clear()
        for task in waiting:
            if task.task_id in spare:
                self._undecided.add(task)
                self._to_review.add(task)
            else:
                self._end(task, TaskState.FAILED, now, reason)

    def _drop_old_copy(self, task: TaskInstance) -> None:
        self._old_copies.remove(task)
        del self.tasks[task.key]
        self.removed.append(task)
        self._open -= 1
        self._to_review |= self._undecided.intersection([self.tasks[task.task_id, UNMAPPED]])

    def _expand(self, task: TaskInstance, names: Sequence[str | None], items: Sequence[str | None] | None) -> None:
        copies = [
            TaskInstance(
                run=task.run, task_id=task.task_id, map_index=at, map_key=name, map_item=items[at] if items else None
            )
            for at, name in enumerate(names)
        ]
        del self.tasks[task.key]
        self.unsaved.pop(task.key, None)
        self.tasks |= {copy.key: copy for copy in copies}
        self.removed.append(task)
        self.added += copies
        self._open += len(copies) - 1
        self._undecided.update(copies)
        self._to_review |= self._undecided.intersection(self._dependencies.expand(task, copies))

    def _wait(self, task: TaskInstance, state: TaskState, **values: Any) -> None:
        if state not in MID_TRY:
            values["wait"] = None
        self._change(task, state=state, **values)
        self._undecided.add(task)
        self._to_review.add(task)

    def _end(self, task: TaskInstance, state: TaskState, at: datetime, reason: str | None = None) -> None:
        began = task.start_date or at
        self._change(task, state=state, start_date=began, end_date=at, not_before=None, reason=reason, wait=None)
        self._open -= 1
        self._ended_at[task.task_id] = max(at, self._ended_at.get(task.task_id, at))
        self._to_review |= self._undecided.intersection(self._dependencies.note_end(task))

    def _change(self, task: TaskInstance, **values: Any) -> None:
        self.unsaved.setdefault(task.key, (task.state, task.try_number))
        for name, value in values.items():
            setattr(task, name, value)
        if task.wait or self.deferred:
            (self.deferred.add if task.state == TaskState.DEFERRED else self.deferred.discard)(task)

    def ending(self) -> Ending | None:
        """Return how the run ends and why, once all its tasks have."""
        if self._open:
            return None
        if self.run.stopping:
            return Ending(RunState.FAILED, self.run.reason)
        failed = [task for task in self.tasks.values() if task.state in FAILED_TASK]
        if failed and self._fails_run(failed):
            return Ending(RunState.FAILED, self._why_it_failed(failed))
        if any(task.state == TaskState.EXCLUDED for task in self.tasks.values()):
            return Ending(RunState.PARTIAL, None)
        return Ending(RunState.SUCCESS, self._why_nothing_ran())

    def _fails_run(self, failed: list[TaskInstance]) -> bool:
        deciding = self.spec.deciding.union(self.run.selected or ())
        return any(task.task_id in deciding for task in failed)

    def _why_it_failed(self, failed: list[TaskInstance]) -> str:
        failed_itself = [task for task in failed if task.state == TaskState.FAILED]
        first = min(failed_itself or failed, key=lambda task: self.spec.position[task.task_id])
        return f"{first.name}: {first.reason or first.state}"

    def _why_nothing_ran(self) -> str | None:
        tasks = self.tasks.values()
        if any(task.state != TaskState.SKIPPED or task.try_number > task.tries_before for task in tasks):
            return None
        if not tasks:
            return "nothing ran: the DAG has no tasks"
        first = min(tasks, key=lambda task: self.spec.position[task.task_id])
        return f"nothing ran: {first.task_id} was skipped" + (f", because {first.reason}" if first.reason else "")

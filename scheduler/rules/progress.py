"""A running run: which of its tasks may start, and how it ends.

Each task keeps a tally of how its upstream tasks ended, so the end of one task costs only its own
edges, however large the graph is.
"""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from scheduler.model.orders import Outcome, Result
from scheduler.model.records import Run, Task, TaskKey
from scheduler.model.spec import DagSpec
from scheduler.model.states import BUSY_TASK, ENDED_TASK, FAILED_TASK, OPEN_RUN, RunState, TaskState
from scheduler.rules.triggers import GO, verdict

# A task that couldn't be started waits this long, so that a full disk or a flaky import isn't hammered.
NOT_STARTED_WAIT = timedelta(seconds=2)
_LETS_PASS = {TaskState.SUCCESS, TaskState.SKIPPED, TaskState.EXCLUDED}


class Past(NamedTuple):
    """The nearest earlier run on a point, and the states there of the tasks that depend on it."""

    run: Run
    states: list[tuple[str, TaskState]]

    def holds(self, task_id: str) -> bool:
        states = [state for name, state in self.states if name == task_id]
        if not states:
            return self.run.spec_id is None and self.run.state in OPEN_RUN  # it has yet to get its tasks
        return not _LETS_PASS.issuperset(states)


class Progress:
    def __init__(self, run: Run, spec: DagSpec, tasks: Iterable[Task]) -> None:
        self.run, self.spec = run, spec
        self.tasks = {task.key: task for task in tasks}
        self.ready: list[Task] = []  # these want only a slot; the first is next
        self.delayed: set[Task] = set()  # these wait for an instant
        self.behind: set[Task] = set()  # these wait for the earlier run
        self.past: Past | None = None
        self.busy = sum(task.state in BUSY_TASK for task in self.tasks.values())
        self.unsaved: dict[TaskKey, tuple[TaskState, int]] = {}  # the state and try that the store still has

        self._open = sum(task.state not in ENDED_TASK for task in self.tasks.values())
        self._undecided = {task for task in self.tasks.values() if task.state not in ENDED_TASK | BUSY_TASK}
        self._to_review = set(self._undecided)
        self._by_id: dict[str, list[Task]] = defaultdict(list)
        for task in self.tasks.values():
            self._by_id[task.task_id].append(task)
        self._children: dict[str, list[str]] = defaultdict(list)
        self._expected: Counter[str] = Counter()
        self._ended: dict[str, Counter[TaskState]] = defaultdict(Counter)
        for task_id, parents in self._edges().items():
            for parent in parents:
                self._children[parent].append(task_id)
                for task in self._by_id[parent]:
                    self._expected[task_id] += 1
                    self._ended[task_id][task.state] += 1

    def _edges(self) -> dict[str, Iterable[str]]:
        """Return each task's upstream tasks. Selected tasks keep their order across those left out."""
        excluded = {task.task_id for task in self.tasks.values() if task.state == TaskState.EXCLUDED}
        if self.run.selected is None and not excluded:
            return {task_id: task.upstream for task_id, task in self.spec.tasks.items()}
        selected = set(self.run.selected or self.spec.tasks) - excluded
        nearest: dict[str, set[str]] = {}
        for task_id, task in self.spec.tasks.items():
            nearest[task_id] = {a for up in task.upstream for a in ((up,) if up in selected else nearest[up])}
        return {name: nearest[name] | (set(task.upstream) - excluded) for name, task in self.spec.tasks.items()}

    @property
    def stuck(self) -> bool:
        """Say whether the run does nothing but wait on its past."""
        return bool(self.behind) and not (self.busy or self.ready or self.delayed or self._to_review)

    @property
    def wake_at(self) -> datetime | None:
        return min((task.not_before for task in self.delayed if task.not_before), default=None)

    def advance(self, now: datetime, today: DagSpec | None) -> None:
        """Settle or line up each task whose turn has come. `today` is what the DAG's file now declares."""
        for task in list(self.delayed):
            self.delayed.remove(task)
            self._line_up(task, now, today)
        while self._to_review:
            task = self._to_review.pop()
            spec = self.spec.tasks[task.task_id]
            decided = verdict(spec.trigger_rule, self._ended[task.task_id], self._expected[task.task_id])
            if decided is None:
                continue
            self._undecided.remove(task)
            if decided != GO:
                self._end(task, decided, now)
            elif spec.depends_on_past:
                self.behind.add(task)
            else:
                self._line_up(task, now, today)

    def learn_past(self, past: Past | None, now: datetime, today: DagSpec | None) -> bool:
        """Let go the tasks that the earlier run doesn't hold, and say whether there were any."""
        self.past = past
        freed = {task for task in self.behind if not (past and past.holds(task.task_id))}
        self.behind -= freed
        for task in freed:
            self._line_up(task, now, today)
        return bool(freed)

    def _line_up(self, task: Task, now: datetime, today: DagSpec | None) -> None:
        if today and task.task_id not in today.tasks:
            self._end(task, TaskState.FAILED, now, "the task is no longer in its DAG file")
        elif task.not_before and task.not_before > now:
            self.delayed.add(task)
        elif self.spec.tasks[task.task_id].empty and today and today.tasks[task.task_id].empty:
            self._end(task, TaskState.SUCCESS, now)
        else:
            insort(self.ready, task, key=lambda task: (self.spec.position[task.task_id], task.map_index))

    def start(self, task: Task, now: datetime) -> None:
        self.ready.remove(task)
        self.busy += 1
        # Why the last start came to nothing is kept, so that the same trouble isn't logged again and again.
        fresh = {
            "start_date": now,
            "end_date": None,
            "not_before": None,
            "reason": None if task.end_date else task.reason,
        }
        self._change(task, state=TaskState.RUNNING, try_number=task.try_number + 1, **fresh)

    def finish(self, task: Task, outcome: Outcome, now: datetime) -> None:
        """Take in the outcome of the task's running attempt."""
        self.busy -= 1
        spec, ended_at = self.spec.tasks[task.task_id], outcome.ended_at or now
        tries = task.try_number - (outcome.result == Result.NOT_STARTED)
        if task.state == TaskState.RESTARTING:
            self._wait(task, TaskState.WAITING, try_number=tries, tries_before=tries, start_date=None)
        elif outcome.result == Result.NOT_STARTED:
            again = now + NOT_STARTED_WAIT if outcome.reason else None
            state = TaskState.UP_FOR_RETRY if tries > task.tries_before else TaskState.WAITING
            self._wait(task, state, try_number=tries, start_date=None, not_before=again, reason=outcome.reason)
        elif outcome.result == Result.FAILED and tries - task.tries_before <= spec.retries:
            again = min(ended_at, now) + timedelta(seconds=spec.retry_delay)
            self._wait(task, TaskState.UP_FOR_RETRY, end_date=ended_at, not_before=again, reason=outcome.reason)
        else:
            self._end(task, outcome.state, ended_at, outcome.reason)

    def give_up(self, reason: str, now: datetime) -> None:
        """Fail every task that has not started."""
        waiting = [*self._undecided, *self.ready, *self.delayed, *self.behind]
        for group in (self._undecided, self._to_review, self.ready, self.delayed, self.behind):
            group.clear()
        for task in waiting:
            self._end(task, TaskState.FAILED, now, reason)

    def _wait(self, task: Task, state: TaskState, **values: Any) -> None:
        self._change(task, state=state, **values)
        self._undecided.add(task)
        self._to_review.add(task)

    def _end(self, task: Task, state: TaskState, at: datetime, reason: str | None = None) -> None:
        self._change(task, state=state, start_date=task.start_date or at, end_date=at, not_before=None, reason=reason)
        self._open -= 1
        for child in self._children[task.task_id]:
            self._ended[child][state] += 1
            self._to_review.update(self._undecided.intersection(self._by_id[child]))

    def _change(self, task: Task, **values: Any) -> None:
        self.unsaved.setdefault(task.key, (task.state, task.try_number))
        for name, value in values.items():
            setattr(task, name, value)

    def ending(self) -> tuple[RunState, str | None] | None:
        """Return how the run ends and why, once all its tasks have."""
        if self._open:
            return None
        selected = set(self.run.selected or ())
        failed = [task for task in self.tasks.values() if task.state in FAILED_TASK]
        if any(task.task_id in selected or not self.spec.downstream[task.task_id] for task in failed):
            cause = min(failed, key=lambda task: (task.state != TaskState.FAILED, self.spec.position[task.task_id]))
            return RunState.FAILED, f"{cause.task_id}: {cause.reason or cause.state}"
        if any(task.state == TaskState.EXCLUDED for task in self.tasks.values()):
            return RunState.PARTIAL, None
        return RunState.SUCCESS, None

"""Why a run ended when it did, and which tasks have got slower."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median
from typing import NamedTuple

from msgspec import structs

from scheduler.actions.workspace import Workspace
from scheduler.assets import store as assets
from scheduler.common.instants import ALL_TIME, TICK, DateRange
from scheduler.common.waits import CriticalPath, Step
from scheduler.core.model.records import Attempt, Run, task_name
from scheduler.core.model.spec import Edge, TaskSpec, Waiter
from scheduler.core.model.states import OPEN_RUN, RunType, TaskState
from scheduler.core.runs import store as runs
from scheduler.core.runs import task_store as tasks
from scheduler.core.windows.lineage import Lineage
from scheduler.store import dags, timings
from scheduler.store.timings import Timing

_USUAL_RUNS, _CHARTED_RUNS, _LATEST = 30, 90, 5
_MOST_DAGS = 20  # that a path goes through
_MOST_TASKS_NAMED = 100  # in a query; past that it reads all
_AT_ONCE = timedelta(seconds=2)  # What follows an end within this was waiting for it.
_NO_WAIT = timedelta(milliseconds=100)


def critical_path(lineage: Lineage, run: Run, now: datetime) -> CriticalPath | None:
    """It is of the first time that the run got through, whatever has been restated since."""
    attempts = tasks.attempts(lineage.tx, run.id)
    if any(one.run_began is None for one in attempts):  # Its first time was under a release that kept no such times.
        return None
    own = _until_first_success(attempts)
    was_rerun = any((one.run_began or now) > (own[-1].run_began or now) for one in attempts)
    was_rerun |= run.state in OPEN_RUN and bool(own) and run.start_date != own[-1].run_began and _got_through(own)
    was_due = not run.run_id.startswith(f"{RunType.BACKFILL}__") and (run.run_type != RunType.MANUAL or not own)
    has_ended = was_rerun or run.state not in OPEN_RUN
    if not (own or (was_due and not has_ended and run.run_after < now)):
        return None
    since = run.run_after if was_due else own[0].run_began or now
    steps = _Walk(lineage, now).back_from(run, own, since)
    return CriticalPath(tuple(steps), since, was_due, has_ended, was_rerun) if steps else None


def _until_first_success(attempts: list[Attempt]) -> list[Attempt]:
    ordered = sorted(attempts, key=lambda one: (one.run_began, one.start_date))
    ends = [at for at in range(1, len(ordered)) if ordered[at].run_began != ordered[at - 1].run_began]
    return next((ordered[:end] for end in ends if _got_through(ordered[:end])), ordered)


def _got_through(attempts: list[Attempt]) -> bool:
    return TaskState.FAILED not in {one.key: one.state for one in attempts}.values()


@dataclass
class _Walk:
    lineage: Lineage
    now: datetime
    dags_left: int = _MOST_DAGS

    def back_from(self, run: Run, attempts: list[Attempt], since: datetime) -> list[Step]:
        """Return the steps that led to the last of these attempts to end. Nothing before `since` held the run up."""
        tx, steps = self.lineage.tx, list[Step]()
        spec = dags.spec(tx, run.spec_id) if run.spec_id else self.lineage.graph.specs[run.dag_id]
        edges = [edge for edge in self.lineage.graph.into(run.dag_id) if self.lineage.graph.joins(edge)]
        names = {task.key: task.name for task in tasks.of_run(tx, run.id)}
        by_end, earlier, began = sorted(attempts, key=self._end), None, self.now
        attempt = by_end.pop() if by_end else None
        while attempt:
            name, began = names.get(attempt.key) or task_name(*attempt.key), attempt.run_began or self.now
            steps.append(Step(run.ref, name, attempt.start_date, self._end(attempt), state=attempt.state))
            ready = min(attempt.ready_at or attempt.start_date, attempt.start_date)
            sensed = [edge for edge in edges if edge.waiter == Waiter.TASK and edge.task_id in (attempt.task_id, "")]
            if earlier := self._upstream(run, sensed, ready, attempt.start_date):
                ready = earlier[-1].end
            before = None if earlier else self._before(attempt, by_end, spec.tasks)
            ready = max(ready, self._end(before)) if before else ready
            steps += _waited(run, name, ready, attempt.start_date, attempt.waited_for or "its start")
            if before and before.run_began != began:
                steps += _waited(run, name, self._end(before), ready, "someone to run it again")
            attempt = before
        if not earlier:
            earlier = self._before_its_start(run, [edge for edge in edges if edge.waiter == Waiter.RUN], since, began)
        return [*earlier, *self._with_usual(run, steps[::-1])]

    def _end(self, attempt: Attempt) -> datetime:
        return attempt.end_date or self.now

    def _before(self, attempt: Attempt, by_end: list[Attempt], declared: Mapping[str, TaskSpec]) -> Attempt | None:
        """Take the last to end of its earlier tries and of the tasks upstream, looking past those that never ran."""
        ran, todo, above = {one.task_id for one in by_end}, [attempt.task_id], set[str]()
        while todo:
            parents = set(declared[name].upstream) - above if (name := todo.pop()) in declared else set()
            above |= parents
            todo += parents - ran
        while by_end:
            other = by_end.pop()
            if (other.task_id in above or other.key == attempt.key) and self._end(other) <= attempt.start_date:
                return other
        return None

    def _before_its_start(self, run: Run, edges: list[Edge], since: datetime, began: datetime) -> list[Step]:
        events = assets.consumed_by(self.lineage.tx, run) if run.run_type == RunType.ASSET_TRIGGERED else []
        sources = (runs.named(self.lineage.tx, one.source_dag_id or "", one.source_run_id or "") for one in events[-1:])
        earlier = self._upstream(run, edges, since, began)
        for source in filter(None, sources):
            earlier = earlier or self._into([(source.dag_id, source.dates)], ALL_TIME.start, began)
        start = max(earlier[-1].end, since) if earlier else since
        if began - start < _NO_WAIT:
            return earlier
        others = DateRange(ALL_TIME.start, run.logical_date - TICK)
        just_before = max(start, began - _AT_ONCE)
        took_over = timings.last_to_end(self.lineage.tx, run.dag_id, others, just_before, began, self.now)
        return [*earlier, *_waited(run, None, start, began, "an earlier run to end" if took_over else "its start")]

    def _upstream(self, run: Run, edges: list[Edge], after: datetime, until: datetime) -> list[Step]:
        if until - after < _NO_WAIT:
            return []
        graph = self.lineage.graph
        read = ((edge.upstream, self.lineage.needs(edge, graph.reader_of(run))) for edge in edges)
        return self._into([(name, graph.grid(name).bounds(spans)) for name, spans in read if spans], after, until)

    def _into(self, inputs: list[tuple[str, DateRange]], after: datetime, until: datetime) -> list[Step]:
        """Go on in the one of these that ended last between two instants, if any did."""
        tx = self.lineage.tx
        ends = [timings.last_to_end(tx, name, dates, after, until, self.now) for name, dates in inputs]
        if not (self.dags_left and any(ends)):
            return []
        self.dags_left -= 1
        end, number = max(filter(None, ends))
        run = runs.get(tx, number)
        attempts = [one for one in tasks.attempts(tx, number) if one.run_began and self._end(one) <= end]
        if not attempts:
            return []
        began, first = max(one.run_began or end for one in attempts), _until_first_success(attempts)
        if first[-1].run_began != began:  # It was a rerun that held its reader up.
            return self.back_from(run, [one for one in attempts if one.run_began == began], began)
        since = run.run_after if run.run_id.startswith(RunType.SCHEDULED) else first[0].run_began or end
        return self.back_from(run, first, since)

    def _with_usual(self, run: Run, steps: list[Step]) -> Iterator[Step]:
        if not steps:
            return
        task_ids = {(step.task or "").partition("[")[0] for step in steps}
        wanted = task_ids if len(task_ids) < _MOST_TASKS_NAMED else ()
        past = timings.of_latest_runs(self.lineage.tx, run.dag_id, _USUAL_RUNS, run.logical_date, wanted)
        for step in steps:
            own = None if step.waited_for else past.get((step.task or "").partition("[")[0])
            yield structs.replace(step, usual=median(one.seconds for one in own) * run.windows) if own else step


def _waited(run: Run, task: str | None, start: datetime, end: datetime, what: str) -> list[Step]:
    return [Step(run.ref, task, start, end, what)] if end - start >= _NO_WAIT else []


class Trend(NamedTuple):
    task_id: str
    timings: list[Timing]
    before: float  # the median of the earlier ones, in seconds
    lately: float

    @property
    def has_slowed(self) -> bool:
        return self.lately > 1.2 * self.before + 0.5


def trends(ws: Workspace, dag_id: str) -> list[Trend]:
    """Return the tasks of its latest runs, those that have slowed most first."""
    _, spec = ws.dag(dag_id)
    with ws.db.read() as tx:
        by_task = timings.of_latest_runs(tx, dag_id, _CHARTED_RUNS)
    found = []
    for task_id in by_task.keys() & spec.tasks.keys():
        seconds = [one.seconds for one in by_task[task_id]]
        latest = max(min(_LATEST, len(seconds) // 2), 1)
        found.append(Trend(task_id, by_task[task_id], median(seconds[:-latest] or seconds), median(seconds[-latest:])))
    return sorted(found, key=lambda one: (one.before - one.lately if one.has_slowed else 0, -one.lately, one.task_id))

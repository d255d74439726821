"""How long a backfill's runs should take, going by what its tasks took.

A run's own time is no guide: it includes its wait for slots, which depends on what ran beside it.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from sqlalchemy import Connection

from scheduler.actions.workspace import Workspace
from scheduler.core.backfills.blockers import pool_size
from scheduler.core.model.records import UNMAPPED, Plan, TaskKey
from scheduler.core.model.spans import Spans
from scheduler.core.model.spec import DagSpec
from scheduler.core.windows.lineage import Lineage
from scheduler.executors.worker_slots import backfill_share, ready_slots
from scheduler.store import listing, pools, progress, workers
from scheduler.store.progress import TaskTime

_SAMPLED_RUNS = 50


class Work(NamedTuple):
    """Some runs of the same tasks."""

    task_ids: Collection[str]
    keys: Collection[TaskKey] = ()  # if only some copies of a task run, those
    runs: float = 1


class Load(NamedTuple):
    plan: Plan
    spans: Spans
    work: list[Work]

    @property
    def runs(self) -> float:
        return sum(work.runs for work in self.work)


class Pace(NamedTuple):
    each: float  # the seconds of one run that waits for nothing
    at_once: int
    shares: Mapping[
        tuple[str, ...], float
    ]  # the seconds for which one run takes up the whole of each thing that runs share
    start_gap: float

    @property
    def apart(self) -> float:
        return max(self.shares.values())

    @property
    def runs_per_hour(self) -> float:
        return 3600 / max(self.each / self.at_once, self.apart, self.start_gap)

    def seconds_for(self, count: float) -> float:
        if not count:
            return 0
        in_waves = math.ceil(round(count / self.at_once, 6)) * self.each
        return max(in_waves, (count - 1) * max(self.apart, self.start_gap) + max(self.each, self.apart))

    def together(self, count: float) -> float:
        """Return how many of so many runs end at about the same time."""
        return min(count, self.at_once, max(1, self.each / (max(self.apart, self.start_gap) or self.each)))


class Estimator:
    def __init__(self, ws: Workspace, tx: Connection) -> None:
        settings = ws.project.settings
        on_workers = ready_slots(workers.in_use(tx) or ()) or settings.parallelism
        self._slots = backfill_share(min(settings.parallelism, on_workers), settings)
        self._tx, self._pools = tx, pools.sizes(tx)

    def pace(self, plan: Plan, spec: DagSpec, work: Sequence[Work] = ()) -> Pace | None:
        """Return nothing if the DAG has never run."""
        work = work or [Work(plan.selected or spec.tasks)]
        measured = progress.task_times(self._tx, plan.dag_id, _SAMPLED_RUNS)
        sensors = {edge.task_id for edge in spec.edges if plan.in_cascade}  # A cascade waits in their place.
        each, shares = 0.0, Counter[tuple[str, ...]]()
        for task_ids, keys, runs in work:
            part, copies = runs / sum(one.runs for one in work), Counter(name for name, at in keys if at != UNMAPPED)
            times = {
                name: measured[name].of(copies[name])
                for name in measured.keys() & task_ids & spec.tasks.keys() - sensors
            }
            each += part * _longest_path(spec, times)
            shares.update({name: part * seconds for name, seconds in _shares(spec, times, self._pools, self._slots)})
        if not measured:  # Its tasks may have been cleaned away.
            each = fmean(listing.runtimes(self._tx, plan.dag_id, _SAMPLED_RUNS) or [0])
            shares.update({("slots",): each / self._slots})
        return Pace(each, plan.max_active_runs, shares, plan.start_gap or 0) if each else None


def seconds_for_all(ws: Workspace, lineage: Lineage, loads: Sequence[Load]) -> float | None:
    """A DAG begins when its first inputs are done, and ends after its last. All share the slots and the pools."""
    estimator, graph = Estimator(ws, lineage.tx), lineage.graph
    by_dag = {load.plan.dag_id: load for load in loads if load.runs}
    paces = {
        name: pace for name, load in by_dag.items() if (pace := estimator.pace(load.plan, graph.specs[name], load.work))
    }
    begins: dict[str, float] = {}
    ends: dict[str, float] = {}
    shares = Counter[tuple[str, ...]]()
    for name in (name for name in graph.below(*paces) if name in paces):
        load, pace, begin, end = by_dag[name], paces[name], 0.0, 0.0
        for edge in (edge for edge in graph.into(name) if edge.upstream in ends):
            inputs, theirs = by_dag[edge.upstream], paces[edge.upstream]
            if waiting := lineage.readers(edge, inputs.spans) & load.spans:
                per_run = inputs.runs / load.runs
                if waiting == load.spans:
                    begin = max(begin, begins[edge.upstream] + theirs.seconds_for(max(per_run, 1)))
                end = max(end, ends[edge.upstream] + pace.seconds_for(max(theirs.together(inputs.runs) / per_run, 1)))
        begins[name], ends[name] = begin, max(end, begin + pace.seconds_for(load.runs))
        shares.update({what: seconds * load.runs for what, seconds in pace.shares.items()})
    return max(*ends.values(), *shares.values()) if ends else None


def _longest_path(spec: DagSpec, times: Mapping[str, TaskTime]) -> float:
    ends: dict[str, float] = {}
    for task_id, task in spec.tasks.items():
        own = times.get(task_id, TaskTime(0, 0))
        at_once = min(task.max_active_in_run or math.inf, spec.max_active_tasks)
        ends[task_id] = max(map(ends.__getitem__, task.upstream), default=0) + max(own.longest, own.in_all / at_once)
    return max([*ends.values(), sum(time.in_all for time in times.values()) / spec.max_active_tasks])


def _shares(
    spec: DagSpec, times: Mapping[str, TaskTime], sizes: Mapping[str, int], slots: int
) -> Iterator[tuple[tuple[str, ...], float]]:
    in_all = sum(time.in_all for time in times.values())
    yield ("slots",), in_all / slots
    if spec.tasks_cap_spans_runs:
        yield ("tasks", spec.dag_id), in_all / spec.max_active_tasks
    by_pool: defaultdict[str, float] = defaultdict(float)
    for task_id, time in times.items():
        task = spec.tasks[task_id]
        by_pool[task.pool] += time.in_all * task.pool_slots
        if task.max_active:
            yield ("task", spec.dag_id, task_id), time.in_all / task.max_active
        if task.depends_on_past:
            yield ("past", spec.dag_id, task_id), time.longest
    yield from ((("pool", name), seconds / max(pool_size(name, sizes), 1)) for name, seconds in by_pool.items())

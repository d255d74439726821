"""How long a plan's runs should take, going by what its tasks took.

A run's own time is no guide: it includes its wait for slots, which depends on what ran beside it.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import NamedTuple

from sqlalchemy import Connection

from scheduler.actions.workspace import Workspace
from scheduler.core.backfills.blockers import pool_size
from scheduler.core.model.records import Plan
from scheduler.core.model.spec import DagSpec
from scheduler.executors.worker_slots import backfill_share, ready_slots
from scheduler.store import listing, pools, progress, workers
from scheduler.store.progress import TaskTime

_SAMPLED_RUNS = 50


class Pace(NamedTuple):
    each: float  # the seconds of one run that waits for nothing
    at_once: int
    apart: float  # the least seconds from one run's end to the next, by whatever they share
    start_gap: float

    @property
    def runs_per_hour(self) -> float:
        return 3600 / max(self.each / self.at_once, self.apart, self.start_gap)

    def seconds_for(self, count: int) -> float:
        if not count:
            return 0
        in_waves = math.ceil(count / self.at_once) * self.each
        return max(in_waves, count * self.apart, (count - 1) * self.start_gap + self.each)


def estimate(ws: Workspace, tx: Connection, plan: Plan, spec: DagSpec) -> Pace | None:
    """Return nothing if the DAG has never run."""
    settings = ws.project.settings
    on_workers = ready_slots(workers.in_use(tx) or ()) or settings.parallelism
    slots = backfill_share(min(settings.parallelism, on_workers), settings)
    measured = progress.task_times(tx, plan.dag_id, _SAMPLED_RUNS)
    times = {name: measured[name] for name in plan.selected or spec.tasks if name in measured and name in spec.tasks}
    if each := _longest_path(spec, times):
        apart = max(_bottlenecks(spec, times, pools.sizes(tx), slots))
    elif each := fmean(listing.runtimes(tx, plan.dag_id, _SAMPLED_RUNS) or [0]):  # its tasks were cleaned away
        apart = each / slots
    else:
        return None
    return Pace(each, plan.max_active_runs, apart, plan.start_gap or 0)


def _longest_path(spec: DagSpec, times: Mapping[str, TaskTime]) -> float:
    ends: dict[str, float] = {}
    for task_id, task in spec.tasks.items():
        own = times.get(task_id, TaskTime(0, 0))
        at_once = min(task.max_active_in_run or math.inf, spec.max_active_tasks)
        ends[task_id] = max(map(ends.__getitem__, task.upstream), default=0) + max(own.longest, own.in_all / at_once)
    return max(ends.values(), default=0)


def _bottlenecks(spec: DagSpec, times: Mapping[str, TaskTime], sizes: Mapping[str, int], slots: int) -> Iterator[float]:
    """Yield the seconds for which one run takes up the whole of each thing that runs share."""
    in_all = sum(time.in_all for time in times.values())
    yield in_all / (min(slots, spec.max_active_tasks) if spec.tasks_cap_spans_runs else slots)
    by_pool: defaultdict[str, float] = defaultdict(float)
    for task_id, time in times.items():
        task = spec.tasks[task_id]
        by_pool[task.pool] += time.in_all * task.pool_slots
        if task.max_active:
            yield time.in_all / task.max_active
        if task.depends_on_past:
            yield time.longest
    yield from (seconds / max(pool_size(name, sizes), 1) for name, seconds in by_pool.items())

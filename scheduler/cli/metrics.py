"""Prometheus metrics. What is stored is counted at each scrape, in the server's own thread."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Histogram, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from structlog.typing import EventDict

from scheduler.actions.backfill.status import list_backfills
from scheduler.actions.upkeep import Counts, counts, status
from scheduler.actions.workspace import Workspace
from scheduler.common.errors import Unavailable, UserError
from scheduler.common.records import WorkerState
from scheduler.core.model.states import RunState, TaskState

_PASS_SECONDS = 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5
_LATE_SECONDS = 0.01, 0.05, 0.1, 0.5, 1, 5, 30, 300, 3600
_TRY_ENDINGS = TaskState.SUCCESS, TaskState.FAILED, TaskState.UP_FOR_RETRY, TaskState.UPSTREAM_FAILED, TaskState.SKIPPED
_POINTS = "succeeded", "failed", "running", "left_alone", "remaining"


class Metrics(Collector):
    def __init__(self, ws: Workspace) -> None:
        self._ws, registry = ws, CollectorRegistry()
        ours: dict[str, Any] = {"namespace": "minisched", "registry": registry}
        self.passes = Histogram("pass_duration_seconds", "The time of one pass.", buckets=_PASS_SECONDS, **ours)
        about = "From the close of a scheduled run's window to its start."
        self._late = Histogram("schedule_lateness_seconds", about, buckets=_LATE_SECONDS, **ours)
        registry.register(self)  # first, since it gives the next counter its zeros
        self._ended = Counter("tasks_ended", "Tasks and tries that ended.", ["dag_id", "state"], **ours)
        host, port = ws.project.settings.metrics_host, ws.project.settings.metrics_port
        try:
            start_http_server(port, host, registry)
        except OSError as error:
            cause = f"Can't serve metrics on {host}:{port}: {error.strerror}."
            raise UserError(f"{cause} Set another metrics_port.") from None

    def observe(self, _: object, __: str, event: EventDict) -> EventDict:
        """Count an event of the log."""
        if "late_seconds" in event:
            self._late.observe(event["late_seconds"])
        elif event["event"] == "task_ended":
            self._ended.labels(event["dag_id"], event["state"]).inc()
        return event

    def collect(self) -> Iterator[Metric]:
        alive = False
        with suppress(Unavailable), self._ws.snapshot() as ws:
            now = status(ws)
            points = {
                (each.backfill.dag_id, each.backfill.id, outcome): getattr(each, outcome)
                for each in list_backfills(ws, only_open=True)
                for outcome in _POINTS
            }
            workers = {(state,): sum(worker.state == state for worker in now.workers) for state in WorkerState}
            yield _gauge("slots", "The setting parallelism.", "", {(): now.parallelism})
            yield _gauge("worker_slots", "The slots of ready Celery workers.", "", {(): now.worker_slots or 0})
            yield _gauge("slots_in_use", "Running attempts.", "", {(): now.attempts_by_host.total()})
            yield _gauge("import_errors", "DAG files that can't be read.", "", {(): now.import_errors})
            yield from self._by_dag(counts(ws))
            yield _gauge("backfill_points", "The points of open backfills.", "dag_id backfill_id outcome", points)
            yield _gauge("workers", "Celery workers.", "state", workers)
            alive = now.alive
        yield _gauge("alive", "1 if the database answers and its scheduler can make runs.", "", {(): alive})

    def _by_dag(self, found: Counts) -> Iterator[Metric]:
        """Each DAG has every series from the start, since `increase()` doesn't see a series appear."""

        def of_each(values: Mapping[str, float]) -> dict[tuple[str], float]:
            return {(dag_id,): values.get(dag_id, 0) for dag_id in found.dag_ids}

        for dag_id, state in product(found.dag_ids, _TRY_ENDINGS):
            self._ended.labels(dag_id, state)
        runs = dict.fromkeys(product(found.dag_ids, RunState), 0) | found.runs
        yield _gauge("runs", "All stored runs.", "dag_id state", runs)
        yield _gauge("tasks", "The tasks of running runs.", "dag_id state", found.tasks)
        times = of_each({dag_id: at.timestamp() for dag_id, at in found.last_success.items() if at})
        yield _gauge("last_success_timestamp_seconds", "When a live run last succeeded, or 0.", "dag_id", times)
        yield _gauge("stale_windows", "Windows that read older data.", "dag_id", of_each(found.stale_windows))
        missed = of_each(found.missed_deadlines)
        yield _family(CounterMetricFamily, "deadlines_missed", "Deadlines that were missed.", "dag_id", missed)


def _family(
    kind: type[GaugeMetricFamily | CounterMetricFamily], name: str, about: str, labels: str, values: Mapping[Any, float]
) -> Metric:
    family = kind(f"minisched_{name}", about, labels=labels.split())
    for key, value in values.items():
        family.add_metric(list(map(str, key)), value)
    return family


_gauge = partial(_family, GaugeMetricFamily)

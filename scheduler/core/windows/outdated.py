"""Which windows were made by other code than today's.

A deploy gives a DAG's history a cause that names the tasks that changed, and the version that made them. Running a task
ends its part in that, as with any cause, and so does a deploy that brings its fingerprint back. Readers are not
affected until a task is run again.
"""

from collections import defaultdict
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import Connection

from scheduler.common.instants import ALL_TIME
from scheduler.core.model.records import Dag, StaleCause
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.states import OUTDATED, CauseKind
from scheduler.core.windows import causes
from scheduler.core.windows import store as windows
from scheduler.core.windows.grid import grid_of
from scheduler.core.windows.lineage import Lineage
from scheduler.core.windows.state import SUCCEEDED
from scheduler.store import dags, versions
from scheduler.store.versions import Fingerprints


def note_deploy(tx: Connection, dag: Dag, todays: Fingerprints) -> None:
    """The DAG is about to get another version. Runs in flight keep theirs, and so are part of its history."""
    windows.replace_causes(tx, *after_deploy(tx, dag, todays))


def after_deploy(tx: Connection, dag: Dag, todays: Fingerprints) -> tuple[list[StaleCause], list[StaleCause]]:
    """Return the causes of this kind that it has, and those that it would have."""
    grid, before = grid_of(dags.spec(tx, dag.spec_id).schedule), dag.code_version or ""
    if not (dates := windows.dates(tx, dag.dag_id)):
        return [], []
    old = [cause for cause in windows.causes_near(tx, dag.dag_id, *ALL_TIME) if cause.kind == CauseKind.CODE]
    known = versions.of_dag(tx, dag.dag_id, {before, *(cause.source for cause in old)})
    fingerprints = versions.fingerprints(tx, known)

    def changed_since(other: str) -> set[str]:
        return {task_id for task_id, _ in fingerprints[other].items() ^ todays.items()}

    end = max(grid.period(dates.last).end, dates.last + timedelta(seconds=dag.longest_window))
    by_spans: dict[Spans, list[str]] = defaultdict(list)
    for task_id in sorted(changed_since(before)):
        older = Spans(cause.span for cause in old if task_id in (cause.tasks or ()))
        by_spans[Spans.of(dates.first, end) - older].append(task_id)
    new = [
        StaleCause(dag.dag_id, *part, CauseKind.CODE, before, by_spans[spans]) for spans in by_spans for part in spans
    ]
    changed = {source: changed_since(source) for source in {cause.source for cause in old}}
    new += (replace(cause, tasks=sorted(changed[cause.source].intersection(cause.tasks or ()))) for cause in old)
    return old, causes.joined(cause for cause in new if cause.tasks)


def causes_of(lineage: Lineage, dag_id: str, spans: Spans) -> list[StaleCause]:
    """A task that the DAG no longer has outdates nothing. It is remembered in case it comes back."""
    tasks = lineage.graph.specs[dag_id].tasks
    found = lineage.causes(dag_id, spans, OUTDATED)
    if dag_id in lineage.code_causes:
        found = [cause for cause in found if cause.kind != CauseKind.CODE]
        found += (cause for cause in lineage.code_causes[dag_id] if spans.touching(*cause.span))
    return [
        replace(cause, tasks=left) for cause in found if (left := [one for one in cause.tasks or () if one in tasks])
    ]


def windows_of(lineage: Lineage, dag_id: str, among: Spans) -> Spans:
    if not lineage.graph.has_windows(dag_id):
        return NOTHING
    spans = among & lineage.periods_of(dag_id, causes_of(lineage, dag_id, among))
    return lineage.states(dag_id, spans).of(*SUCCEEDED) if spans else NOTHING

"""Results as the rows that commands print. Their keys are the JSON keys, which programs rely on."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scheduler.cli.words import command, say
from scheduler.common.instants import whole_seconds
from scheduler.common.masking import Masker
from scheduler.common.project import Project
from scheduler.common.records import Change
from scheduler.common.waits import Wait
from scheduler.core.model.records import Run, TaskInstance
from scheduler.core.model.spec import Edge, Json
from scheduler.wording import backfills, waits, windows

if TYPE_CHECKING:
    from scheduler.actions.backfill.dry_run import DryRun, PlannedRun
    from scheduler.actions.backfill.points import PointStatus
    from scheduler.actions.backfill.status import BackfillStatus
    from scheduler.actions.history import Gap
    from scheduler.actions.plan import ProjectPlan
    from scheduler.actions.upkeep import Status
    from scheduler.actions.versions import VersionView
    from scheduler.actions.views import DagView


def keys(record: object, names: str) -> Json:
    """Return the keys that are named as the record's own attributes."""
    return {name: getattr(record, name) for name in names.split()}


def times(record: object, names: str) -> Json:
    return {name: whole_seconds(getattr(record, name)) for name in names.split()}


def dag_row(view: DagView, project: Project) -> Json:
    return {
        "dag_id": view.dag.dag_id,
        "fileloc": str(project.dags_folder / view.dag.path),
        "is_paused": view.dag.is_paused,
        "schedule": view.spec.schedule.label,
        "timezone": str(view.spec.schedule.zone),
        "known_from": view.spec.schedule.known_from,
        "known_until": whole_seconds(view.spec.schedule.known_until),
        "warnings": [say(waits.warning(warning)) for warning in view.warnings],
    }


def run_row(run: Run) -> Json:
    return {
        "dag_id": run.dag_id,
        "run_id": run.run_id,
        "run_type": run.run_type,
        "state": run.state,
        "logical_date": run.logical_date,
        "execution_date": run.logical_date,
        "data_interval_start": run.data_interval_start,
        "data_interval_end": run.data_interval_end,
        "windows": run.windows,
        "run_after": whole_seconds(run.run_after),
        "start_date": whole_seconds(run.start_date),
        "end_date": whole_seconds(run.end_date),
        "backfill_id": run.backfill_id,
        "code_version": run.code_version,
        "conf": run.conf,
        "reason": run.reason,
    }


def task_rows(run: Run, tasks: list[TaskInstance]) -> list[Json]:
    return [
        keys(run, "dag_id run_id logical_date")
        | keys(task, "task_id map_index map_key state try_number")
        | times(task, "start_date end_date")
        | {"reason": task.reason or (task.waits_for and f"waits for {task.waits_for}")}
        for task in tasks
    ]


def backfill_row(status: BackfillStatus) -> Json:
    backfill, plan = status.backfill, status.backfill.plan
    return {
        **keys(backfill, "id dag_id state from_date to_date reprocess_behavior"),
        **keys(plan, "max_active_runs max_failures"),
        "max_rate": backfills.rate(plan.start_gap),
        "run_backwards": plan.run_backwards,
        "tasks": plan.selected,
        "map_key": plan.map_key,
        "dag_run_conf": plan.conf,
        "windows_per_run": plan.windows_per_run,
        **keys(backfill, "note total"),
        **keys(status, "succeeded marked failed running left_alone blocked"),
        "dag_ids": backfill.dag_ids,
        **keys(status, "remaining percent runs_per_hour seconds_left"),
        **times(backfill, "created_at ended_at"),
        "reason": say(backfills.reason(status)) or None,
    }


def point_row(point: PointStatus) -> Json:
    log = point.log and command(point.log)
    return keys(point, "dag_id logical_date outcome run_id state failed_task") | {"log_command": log}


def dry_run_rows(dry_run: DryRun) -> list[Json]:
    return list(map(_planned_row, dry_run.runs))


def _planned_row(run: PlannedRun) -> Json:
    return {
        "dag_id": run.dag_id,
        "logical_date": run.window.start,
        "data_interval_start": run.window.start,
        "data_interval_end": run.window.end,
        "windows": run.windows,
        "action": run.action,
        "tasks": run.tasks,
    }


def plan_rows(plan: ProjectPlan) -> list[Json]:
    from scheduler.wording import plans

    reasons = {id(part): plans.reason(part) or None for part in plan.parts}
    return [_planned_row(run) | {"cause": part.trouble, "reason": reasons[id(part)]} for run, part in plan.runs()]


def edge_row(edge: Edge) -> Json:
    through = {"task_id": edge.task_id or None, "asset": edge.asset or None}
    seconds = {"lookback_seconds": edge.lookback, "offset_seconds": edge.offset, "delta_seconds": edge.delta}
    return keys(edge, "upstream downstream kind") | through | seconds


def change_row(change: Change) -> Json:
    return times(change, "at") | keys(change, "actor via action dag_id target note")


def gap_row(dag_id: str, gap: Gap) -> Json:
    cause = windows.cause(dag_id, gap.roots) or None
    return keys(gap, "kind from_date to_date") | {"count": gap.windows, "cause": cause}


def version_row(view: VersionView) -> Json:
    record = view.record
    about = times(record, "first_seen") | keys(record, "commit subject") | keys(view, "changed_tasks windows")
    return keys(record, "dag_id version") | {"current": view.is_current} | about


def wait_row(wait: Wait, mask: Masker) -> Json:
    return {"kind": wait.cause.kind, "message": say(mask.value(waits.describe(wait)))}


def status_row(status: Status) -> Json:
    return {
        **keys(status, "alive host pid"),
        **times(status, "started_at last_pass"),
        "slots_in_use": status.attempts_by_host.total(),
        **keys(status, "parallelism worker_slots open_backfills import_errors"),
        "workers": [
            {
                **keys(worker, "name host pid state queues concurrency"),
                "running": status.attempts_by_host[worker.name],
                "heartbeat": whole_seconds(worker.heartbeat),
                "warnings": list(worker.lacks.values()),
            }
            for worker in status.workers
        ],
    }

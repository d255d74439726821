"""Results as the rows that commands print. Their keys are the JSON keys, which programs rely on."""

from scheduler.actions.backfill.dry_run import DryRun
from scheduler.actions.backfill.points import PointStatus
from scheduler.actions.backfill.status import BackfillStatus
from scheduler.actions.history import Gap
from scheduler.actions.upkeep import Status
from scheduler.actions.views import DagView
from scheduler.cli.words import command, say
from scheduler.common.instants import whole_seconds
from scheduler.common.masking import Masker
from scheduler.common.project import Project
from scheduler.common.records import Change
from scheduler.common.waits import Wait
from scheduler.core.model.records import Run, TaskInstance
from scheduler.core.model.spec import Edge, Json
from scheduler.wording import backfills, staleness, waits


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
        "conf": run.conf,
        "reason": run.reason,
    }


def task_rows(run: Run, tasks: list[TaskInstance]) -> list[Json]:
    return [
        {
            "dag_id": run.dag_id,
            "run_id": run.run_id,
            "logical_date": run.logical_date,
            "task_id": task.task_id,
            "map_index": task.map_index,
            "state": task.state,
            "try_number": task.try_number,
            "start_date": whole_seconds(task.start_date),
            "end_date": whole_seconds(task.end_date),
            "reason": task.reason or (task.waits_for and f"waits for {task.waits_for}"),
        }
        for task in tasks
    ]


def backfill_row(status: BackfillStatus) -> Json:
    backfill, plan = status.backfill, status.backfill.plan
    return {
        "id": backfill.id,
        "dag_id": backfill.dag_id,
        "state": backfill.state,
        "from_date": backfill.from_date,
        "to_date": backfill.to_date,
        "reprocess_behavior": backfill.reprocess_behavior,
        "max_active_runs": plan.max_active_runs,
        "max_failures": plan.max_failures,
        "max_rate": backfills.rate(plan.start_gap),
        "run_backwards": plan.run_backwards,
        "tasks": plan.selected,
        "dag_run_conf": plan.conf,
        "windows_per_run": plan.windows_per_run,
        "note": backfill.note,
        "total": backfill.total,
        "succeeded": status.succeeded,
        "marked": status.marked,
        "failed": status.failed,
        "running": status.running,
        "left_alone": status.left_alone,
        "blocked": status.blocked,
        "dag_ids": backfill.dag_ids,
        "remaining": status.remaining,
        "percent": status.percent,
        "runs_per_hour": status.runs_per_hour,
        "seconds_left": status.seconds_left,
        "created_at": whole_seconds(backfill.created_at),
        "ended_at": whole_seconds(backfill.ended_at),
        "reason": say(backfills.reason(status)) or None,
    }


def point_row(point: PointStatus) -> Json:
    return {
        "dag_id": point.dag_id,
        "logical_date": point.logical_date,
        "outcome": point.outcome,
        "run_id": point.run_id,
        "state": point.state,
        "failed_task": point.failed_task,
        "log_command": point.log and command(point.log),
    }


def dry_run_rows(dry_run: DryRun) -> list[Json]:
    return [
        {
            "dag_id": run.dag_id,
            "logical_date": run.window.start,
            "data_interval_start": run.window.start,
            "data_interval_end": run.window.end,
            "windows": run.windows,
            "action": run.action,
        }
        for run in dry_run.runs
    ]


def edge_row(edge: Edge) -> Json:
    return {
        "upstream": edge.upstream,
        "downstream": edge.downstream,
        "kind": edge.kind,
        "task_id": edge.task_id or None,
        "asset": edge.asset or None,
        "lookback_seconds": edge.lookback,
        "delta_seconds": edge.delta,
    }


def change_row(change: Change) -> Json:
    names = "actor", "via", "action", "dag_id", "target", "note"
    return {"at": whole_seconds(change.at)} | {name: getattr(change, name) for name in names}


def gap_row(dag_id: str, gap: Gap) -> Json:
    return {
        "kind": gap.kind,
        "from_date": gap.from_date,
        "to_date": gap.to_date,
        "count": gap.windows,
        "cause": staleness.cause(dag_id, gap.roots) or None,
    }


def wait_row(wait: Wait, mask: Masker) -> Json:
    return {"kind": wait.cause.kind, "message": say(mask.value(waits.describe(wait)))}


def status_row(status: Status) -> Json:
    return {
        "alive": status.alive,
        "host": status.host,
        "pid": status.pid,
        "started_at": whole_seconds(status.started_at),
        "last_pass": whole_seconds(status.last_pass),
        "slots_in_use": status.attempts_by_host.total(),
        "parallelism": status.parallelism,
        "worker_slots": status.worker_slots,
        "open_backfills": status.open_backfills,
        "import_errors": status.import_errors,
        "workers": [
            {
                "name": worker.name,
                "host": worker.host,
                "pid": worker.pid,
                "state": worker.state,
                "queues": worker.queues,
                "concurrency": worker.concurrency,
                "running": status.attempts_by_host[worker.name],
                "heartbeat": whole_seconds(worker.heartbeat),
                "warnings": list(worker.lacks.values()),
            }
            for worker in status.workers
        ],
    }

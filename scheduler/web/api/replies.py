"""The API's replies. They have every key of Airflow 3.3's, with a default where minisched has no such thing."""

import uuid
from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from scheduler.actions.views import DagView, TaskView
from scheduler.common.messages import plain
from scheduler.common.project import Project
from scheduler.core.model.records import Backfill, Run
from scheduler.core.model.states import BackfillState, DagStatus, Reprocess, RunState, RunType, TaskState
from scheduler.web.api.shapes import AS_AIRFLOW
from scheduler.wording.schedules import schedule_words
from scheduler.wording.waits import blocker


def _seconds(start: datetime | None, end: datetime | None) -> float | None:
    return (end - start).total_seconds() if start and end else None


class Reply(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    @classmethod
    def taking(cls, *records: object, **given: Any) -> Self:
        """Fill the keys that are not given from the records' attributes of the same name. A later record wins."""
        same = {name: getattr(record, name) for record in records for name in cls.model_fields if hasattr(record, name)}
        return cls(**same | given)


class BackfillResponse(Reply):
    id: int
    dag_id: str
    dag_display_name: str
    from_date: datetime
    to_date: datetime
    dag_run_conf: dict[str, Any] | None
    is_paused: bool
    reprocess_behavior: Reprocess
    max_active_runs: int
    created_at: datetime
    completed_at: datetime | None
    updated_at: datetime
    state: BackfillState  # from here on, they are minisched's own
    reason: str | None
    cascade: bool
    fill_upstream: bool
    windows_per_run: int
    mark_success: bool
    note: str | None

    @classmethod
    def of(cls, backfill: Backfill) -> Self:
        return cls.taking(
            backfill,
            dag_display_name=backfill.dag_id,
            dag_run_conf=backfill.plan.conf,
            max_active_runs=backfill.plan.max_active_runs,
            windows_per_run=backfill.plan.windows_per_run,
            is_paused=backfill.state == BackfillState.PAUSED,
            completed_at=backfill.ended_at,
            reason=backfill.blocker and plain(blocker(backfill.blocker, backfill.id)),
            updated_at=backfill.ended_at or backfill.created_at,
        )


class DryRunBackfillResponse(Reply):
    logical_date: datetime
    partition_key: None = None
    partition_date: None = None
    dag_id: str  # minisched's own, since a cascade spans DAGs


class DagTagResponse(Reply):
    name: str
    dag_id: str
    dag_display_name: str


class DAGResponse(Reply):
    dag_id: str
    dag_display_name: str
    is_paused: bool
    is_stale: bool
    has_import_errors: bool
    relative_fileloc: str
    fileloc: str
    description: str | None
    timetable_summary: str | None
    timetable_description: str
    timetable_periodic: bool
    is_backfillable: bool
    tags: list[DagTagResponse]
    owners: list[str]
    max_active_tasks: int
    max_active_runs: int
    has_task_concurrency_limits: bool
    next_dagrun_logical_date: datetime | None
    next_dagrun_data_interval_start: datetime | None
    next_dagrun_data_interval_end: datetime | None
    next_dagrun_run_after: datetime | None
    max_consecutive_failed_dag_runs: int = 0
    timetable_partitioned: bool = False
    file_token: str = ""
    last_parsed_time: None = None
    last_parse_duration: None = None
    last_expired: None = None
    bundle_name: None = None
    bundle_version: None = None
    allowed_run_types: tuple[str, ...] | None

    @classmethod
    def of(cls, view: DagView, project: Project) -> Self:
        dag, spec, coming = view.dag, view.spec, view.coming
        start, end = coming.window if coming else (None, None)
        return cls.taking(
            dag,
            spec,
            dag_display_name=dag.dag_id,
            is_stale=dag.status == DagStatus.GONE,
            has_import_errors=dag.status == DagStatus.BROKEN,
            relative_fileloc=dag.path,
            fileloc=str(project.dags_folder / dag.path),
            timetable_summary=spec.schedule.label,
            timetable_description=schedule_words(spec.schedule),
            timetable_periodic=spec.schedule.repeats,
            is_backfillable=spec.schedule.repeats and spec.allows(RunType.BACKFILL),
            allowed_run_types=spec.allowed_run_types,
            tags=[DagTagResponse(name=name, dag_id=dag.dag_id, dag_display_name=dag.dag_id) for name in spec.tags],
            has_task_concurrency_limits=any(task.max_active or task.max_active_in_run for task in spec.tasks.values()),
            next_dagrun_logical_date=start,
            next_dagrun_data_interval_start=start,
            next_dagrun_data_interval_end=end,
            next_dagrun_run_after=coming and coming.due,
        )


class DAGRunResponse(Reply):
    dag_run_id: str
    dag_id: str
    dag_display_name: str
    run_type: RunType
    state: str
    logical_date: datetime
    data_interval_start: datetime
    data_interval_end: datetime
    run_after: datetime
    start_date: datetime | None
    end_date: datetime | None
    duration: float | None
    conf: dict[str, Any]
    note: str | None
    code_version: str | None
    dag_versions: list[None] = []
    queued_at: None = None
    last_scheduling_decision: None = None
    triggered_by: None = None
    triggering_user_name: None = None
    bundle_version: None = None
    partition_key: None = None
    partition_date: None = None

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls.taking(
            run,
            dag_run_id=run.run_id,
            dag_display_name=run.dag_id,
            run_type=RunType.BACKFILL if run.run_type == RunType.MARKED else run.run_type,  # which Airflow lacks
            state=AS_AIRFLOW.get(run.state, run.state),
            duration=_seconds(run.start_date, run.end_date),
            note="partial: some of its tasks were left out" if run.state == RunState.PARTIAL else run.reason,
        )


class TaskInstanceResponse(Reply):
    id: uuid.UUID
    dag_id: str
    dag_display_name: str
    dag_run_id: str
    task_id: str
    task_display_name: str
    map_index: int
    state: str | None
    logical_date: datetime
    run_after: datetime
    start_date: datetime | None
    end_date: datetime | None
    duration: float | None
    try_number: int
    max_tries: int
    hostname: str | None
    pool: str
    pool_slots: int
    queue: str
    operator: str
    operator_name: str
    note: str | None
    rendered_map_index: str | None
    executor_config: str = "{}"
    rendered_fields: dict[str, Any] = {}
    priority_weight: None = None
    unixname: None = None
    queued_when: None = None
    scheduled_when: None = None
    pid: None = None
    executor: None = None
    trigger: None = None
    triggerer_job: None = None
    dag_version: None = None

    @classmethod
    def of(cls, view: TaskView) -> Self:
        run, task, spec, attempts = view
        return cls.taking(
            spec,
            run,
            task,
            id=uuid.uuid5(uuid.NAMESPACE_OID, repr((run.dag_id, run.run_id, task.key, task.try_number))),
            dag_display_name=run.dag_id,
            dag_run_id=run.run_id,
            task_display_name=task.task_id,
            state=AS_AIRFLOW.get(task.state, task.state),
            duration=_seconds(task.start_date, task.end_date),
            max_tries=task.tries_before + spec.retries,
            hostname=attempts[-1].host.partition(":")[0] if attempts else None,
            operator_name=spec.operator,
            rendered_map_index=task.map_key,
            note="excluded from its backfill" if task.state == TaskState.EXCLUDED else task.reason,
        )


class Collection(Reply):
    total_entries: int


class BackfillCollectionResponse(Collection):
    backfills: list[BackfillResponse]


class DryRunBackfillCollectionResponse(Collection):
    backfills: list[DryRunBackfillResponse]


class DAGCollectionResponse(Collection):
    dags: list[DAGResponse]


class DAGRunCollectionResponse(Collection):
    dag_runs: list[DAGRunResponse]


class TaskInstanceCollectionResponse(Collection):
    task_instances: list[TaskInstanceResponse]

"""The routes under /api/v2/assets, with their parameters and replies."""

from datetime import datetime
from typing import Annotated, Any, Self

from fastapi import Path, Query

from scheduler.actions import assets, filters
from scheduler.actions.views import Selection
from scheduler.common.assets import check_extra
from scheduler.common.limits import LARGEST_NUMBER
from scheduler.web.api.replies import Collection, Reply
from scheduler.web.api.shapes import AS_AIRFLOW, PAGE_LIMIT, Count, Instant, Paged, Strict, is_like
from scheduler.web.common import MapIndex, Router, Ws

router = Router(prefix="/assets")
_SOURCE = "source_dag_id", "source_task_id", "source_run_id", "source_map_index"


class AssetQuery(Paged):
    sorts = ("id", "name", "uri", "created_at", "updated_at")
    name_pattern: str = ""
    uri_pattern: str = ""
    dag_ids: list[str] = []
    only_active: bool = True

    def matches(self, view: assets.AssetView) -> bool:
        return (
            is_like(view.asset.name, self.name_pattern)
            and is_like(view.asset.uri, self.uri_pattern)
            and (view.is_active or not self.only_active)
            and not (self.dag_ids and view.dag_ids.isdisjoint(self.dag_ids))
        )


class EventQuery(Paged):
    sorts = ("timestamp", *_SOURCE)
    asset_id: Count | None = None
    source_dag_id: str | None = None
    source_task_id: str | None = None
    source_run_id: str | None = None
    source_map_index: MapIndex | None = None
    name_pattern: str = ""
    timestamp_gte: Instant | None = None
    timestamp_gt: Instant | None = None
    timestamp_lte: Instant | None = None
    timestamp_lt: Instant | None = None

    def selection(self) -> Selection:
        given = self.model_dump(exclude_none=True)
        named = [name for name in ("asset_id", *_SOURCE) if name in given]
        tests: list[tuple[str, str, Any]] = [(name, "in", [given[name]]) for name in named]
        for test in ("gte", "gt", "lte", "lt"):
            if at := given.get(f"timestamp_{test}"):
                tests.append(("timestamp", test, at))
        if self.name_pattern:
            tests.append(("name", "like", f"%{self.name_pattern}%"))
        return Selection(tests, self.order(), min(self.limit, PAGE_LIMIT), self.offset)

    def check_names(self, ws: Ws) -> None:
        if self.asset_id is not None:
            assets.get_asset(ws, self.asset_id)
        if self.source_dag_id is not None:
            filters.check_dag(ws, self.source_dag_id)
        if self.source_task_id is not None:
            filters.check_task(ws, self.source_dag_id, self.source_task_id)


class CreateAssetEventsBody(Strict):
    asset_id: Count
    extra: dict[str, Any] | None = None
    # Airflow's client sends these as null.
    partition_key: None = None
    access_control: None = None


class DagAssetReference(Reply):
    dag_id: str
    created_at: datetime  # these two are the asset's
    updated_at: datetime


class TaskAssetReference(DagAssetReference):
    task_id: str


class LastAssetEventResponse(Reply):
    id: int
    timestamp: datetime


class AssetResponse(Reply):
    id: int
    name: str
    uri: str
    group: str
    extra: dict[str, Any]
    created_at: datetime
    updated_at: datetime
    scheduled_dags: list[DagAssetReference]
    producing_tasks: list[TaskAssetReference]
    consuming_tasks: list[TaskAssetReference]
    last_asset_event: LastAssetEventResponse | None
    aliases: list[None] = []
    watchers: list[None] = []

    @classmethod
    def of(cls, view: assets.AssetView) -> Self:
        def tasks(found: list[tuple[str, str]]) -> list[TaskAssetReference]:
            return [TaskAssetReference.taking(view.asset, dag_id=dag_id, task_id=task_id) for dag_id, task_id in found]

        return cls.taking(
            view.asset,
            scheduled_dags=[DagAssetReference.taking(view.asset, dag_id=dag_id) for dag_id in view.scheduled_dags],
            producing_tasks=tasks(view.producing_tasks),
            consuming_tasks=tasks(view.consuming_tasks),
            last_asset_event=LastAssetEventResponse.taking(view.last_event) if view.last_event else None,
        )


class AssetCollectionResponse(Collection):
    assets: list[AssetResponse]


class DagRunAssetReference(Reply):
    run_id: str
    dag_id: str
    logical_date: datetime
    start_date: datetime
    end_date: datetime | None
    state: str
    data_interval_start: datetime
    data_interval_end: datetime
    triggering: bool  # the event is the last that the run consumed
    partition_key: None = None


class AssetEventResponse(Reply):
    id: int
    asset_id: int
    uri: str
    name: str
    group: str
    extra: dict[str, Any]
    source_task_id: str | None
    source_dag_id: str | None
    source_run_id: str | None
    source_map_index: int
    created_dagruns: list[DagRunAssetReference]
    timestamp: datetime
    partition_key: None = None

    @classmethod
    def of(cls, view: assets.EventView) -> Self:
        runs = [
            DagRunAssetReference.taking(
                run,
                start_date=run.start_date or run.run_after,
                state=AS_AIRFLOW.get(run.state, run.state),
                triggering=last_event_id == view.event.id,
            )
            for run, last_event_id in view.runs
        ]
        return cls.taking(view.event, created_dagruns=runs)


class AssetEventCollectionResponse(Collection):
    asset_events: list[AssetEventResponse]


@router.get("")
def get_assets(ws: Ws, query: Annotated[AssetQuery, Query()]) -> AssetCollectionResponse:
    for dag_id in query.dag_ids:
        filters.check_dag(ws, dag_id)
    found = list(filter(query.matches, assets.list_assets(ws)))
    page = query.page_of(found, lambda view, name: getattr(view.asset, name))
    return AssetCollectionResponse(assets=list(map(AssetResponse.of, page)), total_entries=len(found))


@router.get("/events")
def get_asset_events(ws: Ws, query: Annotated[EventQuery, Query()]) -> AssetEventCollectionResponse:
    found, total = assets.select_events(ws, query.selection())
    if not total:
        query.check_names(ws)
    return AssetEventCollectionResponse(asset_events=list(map(AssetEventResponse.of, found)), total_entries=total)


@router.post("/events")
def create_asset_event(ws: Ws, body: CreateAssetEventsBody) -> AssetEventResponse:
    extra = check_extra("The event's extra", (body.extra or {}) | {"from_rest_api": True})
    return AssetEventResponse.of(assets.create_event(ws, body.asset_id, extra))


@router.get("/{asset_id}")
def get_asset(ws: Ws, asset_id: Annotated[int, Path(ge=0, le=LARGEST_NUMBER)]) -> AssetResponse:
    return AssetResponse.of(assets.get_asset(ws, asset_id))

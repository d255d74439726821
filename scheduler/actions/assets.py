"""Listing assets and their events, and recording an update that no attempt reports."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from scheduler.actions.views import all_dags, declared
from scheduler.actions.workspace import Workspace
from scheduler.assets import rules
from scheduler.assets import store as assets
from scheduler.common.assets import AssetEvent, AssetSpec, AssetUpdate, StoredAsset
from scheduler.common.errors import NotFound
from scheduler.core.model.records import Run, TaskInstance
from scheduler.core.model.spec import DagSpec, Json
from scheduler.store import listing
from scheduler.store.listing import Selection


class AssetView(NamedTuple):
    asset: StoredAsset
    scheduled_dags: list[str]
    producing_tasks: list[tuple[str, str]]  # DAG id and task id
    consuming_tasks: list[tuple[str, str]]  # those that have it among their inlets
    last_event: AssetEvent | None

    @property
    def dag_ids(self) -> set[str]:
        return {*self.scheduled_dags, *(dag_id for dag_id, _ in self.producing_tasks + self.consuming_tasks)}

    @property
    def is_active(self) -> bool:
        """Say whether a DAG names it, or updates it through an alias."""
        return bool(self.dag_ids or (self.last_event and self.last_event.alias))


class EventView(NamedTuple):
    event: AssetEvent
    runs: list[tuple[Run, int]]  # that consumed it, each with the id of its last event


def list_assets(ws: Workspace) -> list[AssetView]:
    specs = [spec for _, spec in all_dags(ws)]
    with ws.db.read() as tx:
        latest = assets.latest_events(tx)
        views = [AssetView(asset, [], [], [], latest.get(asset.id)) for asset in assets.listed(tx)]
    by_name = {view.asset.name: view for view in views}
    by_uri = defaultdict(list)  # each spelling of a URI may have been stored as an asset of its own
    for view in views:
        by_uri[view.asset.uri].append(view)

    def views_of(named: Iterable[AssetSpec]) -> Iterable[AssetView]:
        found: list[AssetView | None] = []
        for one in named:
            if one.kind != "alias":
                found += [by_name.get(one.name), *(view for uri in one.uris for view in by_uri[uri])]
        return {view.asset.id: view for view in found if view}.values()

    for spec in specs:
        if spec.asset_condition:
            for view in views_of(spec.asset_condition.all_assets):
                view.scheduled_dags.append(spec.dag_id)
        for task in spec.tasks.values():
            for view in views_of(task.outlets):
                view.producing_tasks.append((spec.dag_id, task.task_id))
            for view in views_of(task.inlets):
                view.consuming_tasks.append((spec.dag_id, task.task_id))
    return views


def get_asset(ws: Workspace, asset_id: int) -> AssetView:
    for view in list_assets(ws):
        if view.asset.id == asset_id:
            return view
    raise NotFound(f"There is no asset {asset_id}.")


def select_events(ws: Workspace, wanted: Selection) -> tuple[list[EventView], int]:
    with ws.db.read() as tx:
        events, total = listing.asset_events(tx, wanted)
        started = assets.runs_started_by(tx, [event.id for event in events])
    return [EventView(event, started.get(event.id, [])) for event in events], total


def create_event(ws: Workspace, asset_id: int, extra: Json) -> EventView:
    """Record that something outside minisched has updated an asset."""
    asset = get_asset(ws, asset_id).asset
    with ws.change(None) as tx:
        update = AssetUpdate(AssetSpec(asset.name, asset.uri), extra)
        event, reached = assets.emit(tx, update, None, rules.consumers(declared(tx)), ws.now())
        ws.record(tx, "assets update", target=asset.name, reaches=sorted(reached))
    return EventView(event, [])


def emit_for_marked(tx: Connection, spec: DagSpec, run: Run, task: TaskInstance, now: datetime) -> None:
    """A task that is marked as a success updates its outlets, just as it lets the tasks after it run."""
    for update in rules.declared_updates(spec.tasks[task.task_id]):
        assets.emit(tx, update, (run, task), rules.consumers(declared(tx)), now)

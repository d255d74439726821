"""Assets, their events, and the delivery of each event to the DAGs that are scheduled on it.

An event is consumed exactly once. It is stored in the transaction that stores its task's success, with one delivery
for each DAG that it is for. A delivery with no run is pending. The transaction that creates a DAG's run writes that
run into all the DAG's pending deliveries, and nothing ever takes it out again. Writers take turns, so no event
arrives between the look at what is pending and that update.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from scheduler.assets.rules import Consumers, recipients
from scheduler.common.assets import DEFAULT_GROUP, AssetEvent, AssetSpec, AssetUpdate, EventKey, StoredAsset
from scheduler.common.instants import Window
from scheduler.common.records import Watcher
from scheduler.core.model.records import Run, TaskInstance
from scheduler.core.model.states import RunState
from scheduler.store import tables as t
from scheduler.store.database import touch

_a, _e, _d = t.asset.c, t.asset_event.c, t.asset_delivery.c
_DELIVERED = t.asset_event.join(t.asset_delivery)


# Assets


def listed(tx: sa.Connection) -> list[StoredAsset]:
    return t.records(StoredAsset, tx.execute(t.asset.select().order_by(_a.id)))


def _first(tx: sa.Connection, condition: sa.ColumnElement[bool]) -> StoredAsset | None:
    return next(iter(t.records(StoredAsset, tx.execute(t.asset.select().where(condition).order_by(_a.id)))), None)


def find(tx: sa.Connection, spec: AssetSpec) -> StoredAsset | None:
    conditions = _a.name == spec.name, *(_a.uri == uri for uri in spec.uris)
    return next(filter(None, (_first(tx, condition) for condition in conditions)), None)


def register(tx: sa.Connection, spec: AssetSpec, now: datetime) -> StoredAsset:
    """Store what is said of an asset. A file that gives only its name takes nothing from what another has said."""
    asset = find(tx, spec)
    if not asset:
        asset = StoredAsset(name=spec.name, uri=spec.uri, created_at=now, updated_at=now)
        asset.id = tx.execute(t.asset.insert().returning(_a.id), t.values(asset)).scalar_one()
    said: dict[str, Any] = {}
    if spec.name not in spec.uris:
        # One that is stored as it was written stays so: a DAG that has not been read since knows it by that URI.
        said |= {"name": spec.name, "uri": asset.uri if asset.uri in spec.uris else spec.uri}
    elif asset.name == asset.uri == spec.written_uri:
        said["uri"] = spec.uri  # its name keeps the other spelling
    if spec.group != DEFAULT_GROUP:
        said["group"] = spec.group
    if spec.extra:
        said["extra"] = spec.extra
    if any(getattr(asset, name) != value for name, value in said.items()):
        said["updated_at"] = now
        tx.execute(t.asset.update().where(_a.id == asset.id).values(said))
        t.assign(asset, said)
    return asset


# Events


def emit(
    tx: sa.Connection, update: AssetUpdate, source: tuple[Run, TaskInstance] | None, among: Consumers, now: datetime
) -> tuple[AssetEvent, list[str]]:
    """Store an event, and return it with the DAGs that it was delivered to."""
    asset = register(tx, update.asset, now)
    event = AssetEvent(
        asset_id=asset.id,
        name=asset.name,
        uri=update.asset.uri if asset.uri == update.asset.written_uri else asset.uri,
        group=asset.group,
        alias=update.alias,
        extra=update.extra or {},
        timestamp=now,
        data_interval_start=now,
        data_interval_end=now,
    )
    if source:
        run, task = source
        event.data_interval_start, event.data_interval_end = run.window
        event.source_dag_id, event.source_run_id = run.dag_id, run.run_id
        event.source_task_id, event.source_map_index = task.key
    event.id = tx.execute(t.asset_event.insert().returning(_e.id), t.values(event)).scalar_one()
    dag_ids = recipients([EventKey(asset.name, uri, update.alias) for uri in (event.uri, asset.uri)], among)
    for dag_id in dag_ids:
        tx.execute(t.asset_delivery.insert(), {"event_id": event.id, "dag_id": dag_id})
        touch(tx, dag_id)
    return event, dag_ids


def _events(tx: sa.Connection, query: sa.Select[Any]) -> list[AssetEvent]:
    return t.records(AssetEvent, tx.execute(query.order_by(_e.id)))


def events_of(tx: sa.Connection, spec: AssetSpec) -> list[AssetEvent]:
    """Return the events of an asset, or those sent through an alias, oldest first."""
    if spec.kind == "alias":
        return _events(tx, t.asset_event.select().where(_e.alias == spec.name))
    if not (asset := find(tx, spec)):
        return []
    # Each spelling of its URI may have been stored as an asset of its own.
    uris = {asset.uri, *spec.uris}
    twins = sa.select(_a.id).where(_a.uri.in_(uris))
    return _events(tx, t.asset_event.select().where(_e.asset_id.in_(twins) | _e.uri.in_(uris)))


def consumed_by(tx: sa.Connection, run: Run) -> list[AssetEvent]:
    return _events(tx, t.asset_event.select().select_from(_DELIVERED).where(_d.dag_id == run.dag_id, _d.run == run.id))


def _latest_ids() -> sa.Select[Any]:
    return sa.select(sa.func.max(_e.id)).group_by(_e.asset_id).correlate(None)


def latest_events(tx: sa.Connection) -> dict[int, AssetEvent]:
    """Return each asset's last event, by the asset's id."""
    return {event.asset_id: event for event in _events(tx, t.asset_event.select().where(_e.id.in_(_latest_ids())))}


def runs_started_by(tx: sa.Connection, event_ids: Collection[int]) -> dict[int, list[tuple[Run, int]]]:
    """Return, by event, the runs that consumed it, each with the id of the last event that it consumed."""
    others = t.asset_delivery.alias()
    last = sa.select(sa.func.max(others.c.event_id)).where(others.c.dag_id == _d.dag_id, others.c.run == _d.run)
    query = sa.select(_d.event_id, last.scalar_subquery(), t.run).select_from(t.asset_delivery.join(t.run))
    found = defaultdict(list)
    for event_id, last_id, *columns in tx.execute(query.where(_d.event_id.in_(event_ids)).order_by(t.run.c.id)):
        found[event_id].append((Run(**dict(zip(t.run.c.keys(), columns, strict=True))), last_id))
    return dict(found)


def watchers(tx: sa.Connection) -> dict[tuple[str, str], Watcher]:
    return {(one.asset, one.name): one for one in t.records(Watcher, tx.execute(t.watcher.select()))}


def replace_watcher(tx: sa.Connection, old: Watcher, new: Watcher | None) -> None:
    tx.execute(t.watcher.delete().filter_by(asset=old.asset, name=old.name))
    if new:
        tx.execute(t.watcher.insert(), t.values(new))


# Deliveries


def _pending(dag_id: str) -> Iterable[sa.ColumnElement[bool]]:
    return _d.dag_id == dag_id, _d.run.is_(None)


def pending(tx: sa.Connection, dag_id: str) -> list[EventKey]:
    """An event counts under its own URI and under its asset's, which may be spelled in another way."""
    query = sa.select(_e.name, _e.alias, _e.uri, _a.uri).select_from(_DELIVERED.join(t.asset)).where(*_pending(dag_id))
    return [EventKey(name, uri, alias) for name, alias, *uris in tx.execute(query.distinct()) for uri in set(uris)]


def pending_window(tx: sa.Connection, dag_id: str) -> Window:
    """Return the window that spans those of the pending events, of which there must be one."""
    query = sa.select(sa.func.min(_e.data_interval_start), sa.func.max(_e.data_interval_end))
    return Window(*tx.execute(query.select_from(_DELIVERED).where(*_pending(dag_id))).one())


def consume_pending(tx: sa.Connection, run: Run) -> int:
    return tx.execute(t.asset_delivery.update().where(*_pending(run.dag_id)).values(run=run.id)).rowcount


def drop_pending(tx: sa.Connection, dag_id: str) -> int:
    return tx.execute(t.asset_delivery.delete().where(*_pending(dag_id))).rowcount


def clean(tx: sa.Connection, before: datetime, limit: int) -> int:
    """Remove some old events, and count them.

    Each asset's last one stays. So does one that is pending, or whose run has not succeeded before that time.
    """
    unfinished = sa.or_(_d.run.is_(None), t.run.c.state != RunState.SUCCESS, t.run.c.end_date >= before)
    needed = sa.select(_d.event_id).select_from(t.asset_delivery.outerjoin(t.run))
    is_needed = needed.where(_d.event_id == _e.id, unfinished).exists()
    old = sa.select(_e.id).where(_e.timestamp < before, _e.id.not_in(_latest_ids()), ~is_needed)
    if ids := tx.scalars(old.limit(limit)).all():
        tx.execute(t.asset_delivery.delete().where(_d.event_id.in_(ids)))
        tx.execute(t.asset_event.delete().where(_e.id.in_(ids)))
    return len(ids)

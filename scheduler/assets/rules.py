"""Which DAGs an asset event is for, when their events add up to a run, and what that run is."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from datetime import datetime

from scheduler.common import waits
from scheduler.common.assets import AssetCondition, AssetUpdate, EventKey
from scheduler.common.instants import TICK, Window
from scheduler.common.waits import Wait
from scheduler.core.model.records import Dag, Run, new_run
from scheduler.core.model.spec import DagSpec, TaskSpec
from scheduler.core.model.states import DagStatus, RunType
from scheduler.core.runs.dag_state import DagState
from scheduler.core.windows.grid import grid_of

Consumers = Mapping[str, AssetCondition]  # by DAG id


def declared_updates(task: TaskSpec) -> list[AssetUpdate]:
    """Return what a task's success updates if no attempt has said. An alias stands for nothing by itself."""
    return [AssetUpdate(outlet) for outlet in task.outlets if outlet.kind != "alias"]


def consumers(dags: Iterable[tuple[Dag, DagSpec]]) -> Consumers:
    """A DAG that is paused or broken counts: its events wait for it."""
    present = (spec for dag, spec in dags if dag.status != DagStatus.GONE)
    return {spec.dag_id: spec.asset_condition for spec in present if spec.asset_condition}


def recipients(keys: Collection[EventKey], among: Consumers) -> list[str]:
    return [name for name, on in among.items() if any(asset.matches(key) for asset in on.all_assets for key in keys)]


def lacking(condition: AssetCondition, pending: Collection[EventKey]) -> AssetCondition | None:
    """Return the part of the condition that the events don't meet; none if they meet it."""
    assets = tuple(asset for asset in condition.assets if not any(map(asset.matches, pending)))
    nested = tuple(rest for part in condition.nested if (rest := lacking(part, pending)))
    unmet = len(assets) + len(nested)
    is_met = unmet == 0 if condition.needs == "all" else unmet < len(condition.assets) + len(condition.nested)
    if is_met:
        return None
    return nested[0] if unmet == 1 and nested else AssetCondition(condition.needs, assets, nested)


def triggered_run(spec: DagSpec, window: Window, now: datetime, is_taken: Callable[[datetime], object]) -> Run:
    """Its logical date is now, or the first free instant after it.

    That is never a whole second, so neither a later schedule nor a date that a person types will want it.
    """
    at = now
    while not at.microsecond or grid_of(spec.schedule).is_point(at) or is_taken(at):
        at += TICK
    run = new_run(spec.dag_id, RunType.ASSET_TRIGGERED, window, logical_date=at)
    run.on_point = False
    run.run_after = now
    return run


def why(dag_state: DagState, pending: Collection[EventKey]) -> Iterator[Wait]:
    if not (condition := dag_state.spec.asset_condition):
        return
    if dag_state.dag.is_paused:
        yield Wait(waits.DagPaused(dag_state.dag.dag_id))
    updated = tuple(sorted({key.name for key in pending}))
    if rest := lacking(condition, pending):
        yield Wait(waits.AssetsLacking(str(rest), updated))
    else:
        cap = dag_state.cap(None) if dag_state.free_run_slots(None) <= 0 else None
        yield Wait(waits.AssetsUpdated(updated, cap))

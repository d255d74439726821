"""What a task sees of asset events: those that it will send, its inlets' history, and those that started its run."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, Self, TypeVar

from scheduler.common.assets import AssetEvent, AssetSpec, AssetUpdate, check_extra
from scheduler.common.errors import Invalid
from scheduler.core.model.states import RunType
from scheduler.sdk import arguments, host
from scheduler.sdk.assets import Asset, AssetAlias, Metadata, NamedAsset, as_list, specs_of
from scheduler.sdk.exceptions import FailTask
from scheduler.sdk.execution import outside_text
from scheduler.sdk.execution.instances import DagRun, TaskInstance, moment

Key = NamedAsset | str  # in Airflow 2, a URI or an alias's name will do
T = TypeVar("T")
EVENT_NAMES = "outlet_events", "inlet_events", "triggering_asset_events", "triggering_dataset_events"


def asset_context(ti: TaskInstance) -> dict[str, Any]:
    """Return the context's values. None of them asks the database before it is used."""
    return {
        "inlets": as_list(ti.task and ti.task.inlets),
        "outlets": as_list(ti.task and ti.task.outlets),
        "outlet_events": OutletEvents(ti),
        "inlet_events": InletEvents(ti, "inlets"),
        "triggering_asset_events": TriggeringEvents(ti.dag_run, lambda event: event.asset),
        "triggering_dataset_events": TriggeringEvents(ti.dag_run, lambda event: event.uri),
    }


def _find(key: Key, among: Sequence[AssetSpec]) -> AssetSpec | None:
    wanted = Asset(key).spec if isinstance(key, str) else key.spec
    for spec in among:
        same_sort = isinstance(key, str) or (spec.kind == "alias") == (wanted.kind == "alias")
        if same_sort and (spec.name == wanted.name or (spec.uri and spec.uri == wanted.uri)):
            return spec
    return None


class _ByAsset(Mapping[Key, T]):
    """A template can't make an `Asset` to look up, so it has these methods."""

    def for_asset(self, *, name: str | None = None, uri: str | None = None) -> T:
        return self[Asset(name, uri)]

    def for_asset_alias(self, *, name: str) -> T:
        return self[AssetAlias(name)]


class _Declared(_ByAsset[T]):
    """Has a key for each of the task's inlets, or of its outlets. An operator may add to those as it runs."""

    def __init__(self, ti: TaskInstance, side: Literal["inlets", "outlets"]) -> None:
        self._ti = ti
        self._side = side

    @property
    def _assets(self) -> list[NamedAsset]:
        return [item for item in as_list(getattr(self._ti.task, self._side, None)) if isinstance(item, NamedAsset)]

    def __iter__(self) -> Iterator[Key]:
        return iter(self._assets)

    def __len__(self) -> int:
        return len(self._assets)


# Sending


@dataclass
class OutletEvent:
    outlet: AssetSpec
    extra: dict[str, Any] = field(default_factory=dict)
    added: list[tuple[Asset, dict[str, Any]]] = field(default_factory=list)

    def add(self, asset: Asset | str, extra: dict[str, Any] | None = None) -> None:
        """Have the alias stand for this asset, which gets an event."""
        if self.outlet.kind != "alias":
            raise FailTask(f"assets can be added only to an alias, and {self.outlet.name!r} is none")
        self.added.append((Asset(asset) if isinstance(asset, str) else asset, extra or {}))

    def updates(self) -> list[AssetUpdate]:
        what = f"The extra for outlet {self.outlet.name!r}"
        if self.outlet.kind == "alias":
            return [AssetUpdate(asset.spec, check_extra(what, extra), self.outlet.name) for asset, extra in self.added]
        return [AssetUpdate(self.outlet, check_extra(what, self.extra))]


class OutletEvents(_Declared[OutletEvent]):
    def __init__(self, ti: TaskInstance) -> None:
        super().__init__(ti, "outlets")
        self._events: dict[tuple[str, str], OutletEvent] = {}

    def _event(self, outlet: AssetSpec) -> OutletEvent:
        return self._events.setdefault((outlet.kind, outlet.name), OutletEvent(outlet))

    def __getitem__(self, key: Key) -> OutletEvent:
        """What is set on an asset that is no outlet is not sent."""
        named = Asset(key) if isinstance(key, str) else key
        return self._event(_find(key, specs_of(self._assets)) or named.spec)

    def __contains__(self, key: object) -> bool:
        return isinstance(key, NamedAsset | str) and _find(key, specs_of(self._assets)) is not None

    def updates(self) -> list[AssetUpdate]:
        try:
            return [update for outlet in specs_of(self._assets) for update in self._event(outlet).updates()]
        except Invalid as error:
            raise FailTask(str(error)) from None


def take_metadata(result: Any, context: Mapping[str, Any]) -> Any:
    """If a task's code is a generator, run it, take in the `Metadata` that it yields, and return what it returns."""
    if not inspect.isgenerator(result):
        return result
    while True:
        try:
            item = next(result)
        except StopIteration as stop:
            return stop.value
        if not isinstance(item, Metadata):
            raise FailTask(f"a task can yield only Metadata, not {item!r:.60}. Return a list instead of a generator.")
        context["outlet_events"][item.asset].extra.update(item.extra)
        if item.alias:
            alias = AssetAlias(item.alias) if isinstance(item.alias, str) else item.alias
            context["outlet_events"][alias].add(item.asset, item.extra)


# Reading


class PastEvent:
    def __init__(self, stored: AssetEvent) -> None:
        self.stored = stored
        self.asset = self.dataset = Asset(stored.name, stored.uri, group=stored.group)
        self.uri = self.asset.uri
        outside_text.received.append([stored.name, self.uri, stored.extra, stored.source_run_id])
        self.extra = stored.extra
        self.timestamp = moment(stored.timestamp)
        self.source_aliases = [AssetAlias(stored.alias)] if stored.alias else []
        self.source_dag_id = stored.source_dag_id
        self.source_run_id = stored.source_run_id
        self.source_task_id = stored.source_task_id
        self.source_map_index = stored.source_map_index

    @cached_property
    def source_dag_run(self) -> DagRun | None:
        if not (self.source_dag_id and self.source_run_id):
            return None
        if not (run := host.stored().run(self.source_dag_id, self.source_run_id)):
            return None
        dates = "logical_date", "data_interval_start", "data_interval_end", "run_after"
        values = {name: run[name] for name in ("dag_id", "run_id", "run_type", "conf", "state", "end_date")}
        values |= {name: moment(run[name]) for name in dates}
        return DagRun(**values, start_date=moment(run["start_date"] or run["run_after"]))

    @property
    def source_task_instance(self) -> TaskInstance | None:
        if not (self.source_dag_run and self.source_task_id):
            return None
        return self.source_dag_run.get_task_instance(self.source_task_id, map_index=self.source_map_index)

    def __repr__(self) -> str:
        return f"AssetEvent(asset={self.asset.name!r}, timestamp='{self.timestamp}', extra={self.extra!r})"


@dataclass(frozen=True)
class History(Sequence[PastEvent]):
    """The events of one inlet, oldest first unless told otherwise."""

    inlet: AssetSpec
    first: datetime | None = None
    last: datetime | None = None
    oldest_first: bool = True
    most: int | None = None

    def after(self, after: datetime | str) -> Self:
        return replace(self, first=arguments.instant("after", after))

    def before(self, before: datetime | str) -> Self:
        return replace(self, last=arguments.instant("before", before))

    def ascending(self, ascending: bool = True) -> Self:
        return replace(self, oldest_first=ascending)

    def limit(self, limit: int) -> Self:
        return replace(self, most=limit)

    @cached_property
    def _events(self) -> list[AssetEvent]:
        events = host.stored().asset_events(self.inlet)
        since = [event for event in events if not self.first or event.timestamp >= self.first]
        found = [event for event in since if not self.last or event.timestamp <= self.last]
        return (found if self.oldest_first else found[::-1])[: self.most]

    def __getitem__(self, index: Any) -> Any:
        return list(map(PastEvent, self._events[index])) if isinstance(index, slice) else PastEvent(self._events[index])

    def __len__(self) -> int:
        return len(self._events)


class InletEvents(_Declared[History]):
    def __getitem__(self, key: Key | int) -> History:
        inlet = self._assets[key].spec if isinstance(key, int) else _find(key, specs_of(self._assets))
        if not inlet:
            raise KeyError(f"{key!r} is not among the task's inlets")
        return History(inlet)


class TriggeringEvents(_ByAsset[list[PastEvent]]):
    """The events that the run consumed, by asset. An asset or an alias that had none gives an empty list."""

    def __init__(self, run: DagRun, key_of: Callable[[PastEvent], Key]) -> None:
        self._run = run
        self._key_of = key_of

    @cached_property
    def _events(self) -> list[PastEvent]:
        if self._run.run_type != RunType.ASSET_TRIGGERED:
            return []
        return list(map(PastEvent, self._run.stored().consumed_events(self._run.dag_id, self._run.run_id)))

    def __getitem__(self, key: Key) -> list[PastEvent]:
        spec = Asset(key).spec if isinstance(key, str) else key.spec
        return [event for event in self._events if spec.matches(event.stored) or spec.uri == event.uri]

    def __contains__(self, key: object) -> bool:
        return isinstance(key, NamedAsset | str) and bool(self[key])

    def get(self, key: Key, default: Any = None) -> Any:
        return self[key] or default

    def __iter__(self) -> Iterator[Key]:
        by_uri = {event.uri: self._key_of(event) for event in self._events}  # its names may differ in spelling
        return iter(dict.fromkeys(by_uri.values()))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))

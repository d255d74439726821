"""Assets as plain data: what a DAG declares of them, what an attempt reports, and the stored rows."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple

from scheduler.common.errors import Invalid
from scheduler.common.limits import ASSET_EXTRA_BYTES

DEFAULT_GROUP = "asset"


@dataclass(frozen=True)
class AssetSpec:
    """An asset, an alias, or a reference to an asset that is declared elsewhere."""

    name: str  # in a reference, this is the name or the URI, and so is `uri`
    uri: str = ""
    kind: Literal["asset", "alias", "reference"] = "asset"
    group: str = DEFAULT_GROUP
    extra: dict[str, Any] | None = None
    # The URI before a provider respelled it, if one did. What was stored without that provider's say has this one.
    written_uri: str | None = None

    @property
    def uris(self) -> tuple[str, ...]:
        return (self.written_uri, self.uri) if self.written_uri else (self.uri,)

    @property
    def event_key(self) -> "EventKey":
        """Return what an update through this outlet would be known by."""
        return EventKey(self.name, self.uri, self.name if self.kind == "alias" else None)

    def matches(self, event: "AssetEvent | EventKey") -> bool:
        if self.kind == "alias":
            return self.name == event.alias
        return self.name == event.name or event.uri in self.uris


@dataclass(frozen=True)
class AssetCondition:
    """Which assets must have been updated for a run to start."""

    needs: Literal["all", "any"]
    assets: tuple[AssetSpec, ...] = ()
    nested: "tuple[AssetCondition, ...]" = ()

    @property
    def all_assets(self) -> list[AssetSpec]:
        return [*self.assets, *(asset for condition in self.nested for asset in condition.all_assets)]

    def __str__(self) -> str:
        parts = [asset.name for asset in self.assets]
        parts += (f"({part})" if len(part.all_assets) > 1 else str(part) for part in self.nested)
        return (" & " if self.needs == "all" else " | ").join(parts)


@dataclass(frozen=True)
class AssetUpdate:
    """An event that has yet to be stored."""

    asset: AssetSpec
    extra: dict[str, Any] | None = None
    alias: str | None = None  # that it was sent through


class EventKey(NamedTuple):
    """The little of an event that a condition depends on."""

    name: str
    uri: str
    alias: str | None


@dataclass(slots=True, kw_only=True)
class StoredAsset:
    id: int = 0
    name: str
    uri: str
    group: str = DEFAULT_GROUP
    extra: dict[str, Any] = field(default_factory=dict)
    created_at: datetime
    updated_at: datetime


@dataclass(slots=True, kw_only=True)
class AssetEvent:
    id: int = 0
    asset_id: int
    name: str  # the asset's name, URI and group at the time
    uri: str
    group: str
    alias: str | None
    extra: dict[str, Any]
    timestamp: datetime
    data_interval_start: datetime  # the source run's window; with no source, the timestamp
    data_interval_end: datetime
    source_dag_id: str | None = None
    source_run_id: str | None = None
    source_task_id: str | None = None
    source_map_index: int = -1


def check_extra(what: str, extra: object) -> dict[str, Any]:
    """Return an asset's or an event's `extra` as it will be stored."""
    if not isinstance(extra, dict):
        raise Invalid(f"{what} must be a dict, not {extra!r:.60}.")
    try:
        text = json.dumps(extra, allow_nan=False, ensure_ascii=False)
        size = len(text.encode())
    except (TypeError, ValueError, RecursionError) as error:
        raise Invalid(f"{what} must be JSON: {error}.") from None
    if size > ASSET_EXTRA_BYTES:
        raise Invalid(f"{what} is {size:,} bytes, and the limit is {ASSET_EXTRA_BYTES:,}. Pass a path to the data.")
    stored: dict[str, Any] = json.loads(text)
    return stored

"""Assets, their aliases, and the conditions on them that a DAG is scheduled by."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal
from urllib.parse import parse_qsl, urlencode, urlsplit, urlunsplit

from scheduler.common.assets import DEFAULT_GROUP, AssetCondition, AssetSpec, check_extra
from scheduler.common.errors import Invalid
from scheduler.common.limits import ASSET_NAME_BYTES
from scheduler.sdk import host
from scheduler.sdk.arguments import SEE_DOCS
from scheduler.sdk.execution import providers


def _checked(what: str, text: object) -> str:
    if not (isinstance(text, str) and text.strip() and text.isprintable() and len(text.encode()) <= ASSET_NAME_BYTES):
        raise Invalid(f"{what} is {text!r:.60}. It takes printable text of 1 to {ASSET_NAME_BYTES:,} bytes.")
    return text


def normal_uri(uri: str) -> str:
    """Make two spellings of one address equal, and drop its password."""
    try:
        parts = urlsplit(uri)
    except ValueError as error:
        raise Invalid(f"An asset's URI is not valid: {error}.") from None
    if not parts.scheme or parts.scheme.startswith("x-"):
        return uri
    place = parts.netloc.rpartition("@")[2] if parts.password else parts.netloc
    query = urlencode(sorted(parse_qsl(parts.query)))
    return urlunsplit((parts.scheme, place, parts.path.rstrip("/") or "/", query, ""))


def _providers_uri(uri: str) -> str:
    """Return a normal URI as the provider for its scheme spells it, such as with the default port.

    It stays as it is if that provider can't be loaded, or doesn't take it.
    """
    parts = urlsplit(uri)
    if parts.scheme and host.project:  # without a project, `airflow` is not there for a provider to import
        with suppress(ImportError, ValueError):
            for _, entry in providers.offered("asset-uris"):
                if parts.scheme in entry.get("schemes", ()) and entry.get("handler"):
                    return str(urlunsplit(providers.import_string(entry["handler"])(parts)))
    return uri


class BaseAsset:
    """What `|` and `&` combine."""

    def __or__(self, other: "BaseAsset") -> "AssetAny":
        return AssetAny(self, other)

    def __and__(self, other: "BaseAsset") -> "AssetAll":
        return AssetAll(self, other)


class NamedAsset(BaseAsset):
    """An asset, an alias or a reference: what can be an inlet or an outlet."""

    name: str

    def _take_uri(self, written: str) -> None:
        self.uri = _providers_uri(written)
        self._written_uri = None if written == self.uri else written

    @property
    def spec(self) -> AssetSpec:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, NamedAsset):
            return NotImplemented
        return (self.name, isinstance(self, AssetAlias)) == (other.name, isinstance(other, AssetAlias))

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(name={self.name!r})"


@dataclass
class AssetWatcher:
    """Each event of its trigger updates the asset."""

    name: str
    trigger: Any

    def __post_init__(self) -> None:
        _checked("A watcher's name", self.name)
        if isinstance(self.trigger, type) or not hasattr(self.trigger, "cleanup"):
            raise Invalid(f"The trigger of watcher {self.name!r} is {self.trigger!r:.60}. It takes a BaseTrigger.")


class Asset(NamedAsset):
    """Some data that tasks update. Two assets are the same if their names are, or their URIs."""

    asset_type: ClassVar[str] = DEFAULT_GROUP

    def __init__(
        self,
        name: str | None = None,
        uri: str | None = None,
        *,
        group: str | None = None,
        extra: dict[str, Any] | None = None,
        watchers: "Iterable[AssetWatcher] | None" = None,
    ) -> None:
        if name is None and uri is None:
            raise Invalid("An asset needs a name or a uri.")
        written = normal_uri(_checked("An asset's URI", name if uri is None else uri))
        self._take_uri(written)
        self.name = _checked("An asset's name", written if name is None or (uri is None and "://" in name) else name)
        self.group = _checked("An asset's group", group or self.asset_type)
        self.extra = check_extra(f"The extra of asset {self.name!r}", extra or {})
        self.watchers = as_list(watchers)
        if not all(isinstance(one, AssetWatcher) for one in self.watchers):
            raise Invalid(f"The watchers of asset {self.name!r} must each be an AssetWatcher(name, trigger).")

    @staticmethod
    def ref(*, name: str = "", uri: str = "") -> "AssetRef":
        """Name an asset that is declared elsewhere."""
        if bool(name) == bool(uri):
            raise Invalid("Asset.ref takes either a name or a uri.")
        return AssetRef(name or normal_uri(uri))

    @property
    def spec(self) -> AssetSpec:
        extra = check_extra(f"The extra of asset {self.name!r}", self.extra)
        return AssetSpec(self.name, self.uri, group=self.group, extra=extra or None, written_uri=self._written_uri)

    def __fspath__(self) -> str:
        return self.uri

    def __repr__(self) -> str:
        return f"{type(self).__name__}(name={self.name!r}, uri={self.uri!r})"


class Dataset(Asset):
    """Airflow 2's asset, whose second argument is its `extra`."""

    asset_type = "dataset"

    def __init__(self, name: str | None = None, uri: str | dict[str, Any] | None = None, **options: Any) -> None:
        if isinstance(uri, dict):
            options["extra"], uri = uri, None
        super().__init__(name, uri, **options)


class Model(Asset):
    asset_type = "model"


class AssetRef(NamedAsset):
    def __init__(self, name_or_uri: str) -> None:
        self.name = _checked("An asset's name or URI", name_or_uri)
        self._take_uri(normal_uri(name_or_uri))

    @property
    def spec(self) -> AssetSpec:
        return AssetSpec(self.name, self.uri, "reference", written_uri=self._written_uri)


class AssetAlias(NamedAsset):
    """Stands for whichever assets a task adds to it as it runs."""

    def __init__(self, name: str, *, group: str = DEFAULT_GROUP) -> None:
        self.name = _checked("An alias's name", name)
        self.group = group

    @property
    def spec(self) -> AssetSpec:
        return AssetSpec(self.name, kind="alias")


class _Combination(BaseAsset):
    needs: ClassVar[Literal["all", "any"]]

    def __init__(self, *objects: BaseAsset) -> None:
        for item in objects:
            if not isinstance(item, BaseAsset):
                raise Invalid(f"{item!r:.60} is no asset, so a DAG can't be scheduled on it. Write Asset(...).")
        self.objects = objects

    @property
    def condition(self) -> AssetCondition | None:
        """With no asset in it, there is none."""
        assets: list[AssetSpec] = []
        nested: list[AssetCondition] = []
        for item in self.objects:
            if isinstance(item, NamedAsset):
                assets.append(item.spec)
            elif isinstance(item, _Combination) and (inner := item.condition):
                if inner.needs == self.needs:
                    assets += inner.assets
                    nested += inner.nested
                else:
                    nested.append(inner)
        if len(nested) == 1 and not assets:
            return nested[0]
        return AssetCondition(self.needs, tuple(assets), tuple(nested)) if assets or nested else None


class AssetAll(_Combination):
    needs = "all"


class AssetAny(_Combination):
    needs = "any"


@dataclass
class Metadata:
    """A task yields this to give an outlet's event its `extra`, or to add an asset to an alias."""

    asset: Asset | str
    extra: dict[str, Any] = field(default_factory=dict)
    alias: AssetAlias | str | None = None


def condition_of(assets: Any) -> AssetCondition | None:
    """Read one asset, an expression, or a collection, of which all are needed."""
    if isinstance(assets, set | frozenset):
        assets = sorted(assets, key=repr)  # so that every reading of the file gives the same spec
    return (AssetAll(*assets) if isinstance(assets, list | tuple) else AssetAll(assets)).condition


def assets_in(given: Any) -> Iterator[Asset]:
    if isinstance(given, Asset):
        yield given
    elif isinstance(given, _Combination | list | tuple | set | frozenset):
        for item in given.objects if isinstance(given, _Combination) else as_list(given):
            yield from assets_in(item)


def as_list(given: Any) -> list[Any]:
    """Read a task's `inlets`, `outlets` or callbacks."""
    if isinstance(given, set | frozenset):
        return sorted(given, key=repr)
    return list(given) if isinstance(given, list | tuple) else [given] if given else []


def specs_of(given: Any) -> tuple[AssetSpec, ...]:
    """Pass over what is no asset, such as the entities that lineage tools read."""
    return tuple(item.spec for item in dict.fromkeys(i for i in as_list(given) if isinstance(i, NamedAsset)))


def outlet_specs(given: Any) -> tuple[AssetSpec, ...]:
    for item in as_list(given):
        if isinstance(item, str | _Combination):
            raise Invalid(f"outlets={given!r:.60} would update nothing. Give a list of Asset(...). {SEE_DOCS}")
    return specs_of(given)

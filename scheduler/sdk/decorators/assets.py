"""`@asset`: an asset, and a DAG whose one task updates it."""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any

from scheduler.common.errors import Invalid
from scheduler.sdk import host
from scheduler.sdk.assets import Asset, AssetAll, NamedAsset
from scheduler.sdk.decorators.factory import Function
from scheduler.sdk.decorators.tasks import TaskFactory
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.exceptions import FailTask
from scheduler.sdk.execution.context import Context
from scheduler.sdk.operators.python import PythonOperator

_NOT_INLETS = "self", "context", "outlet_events"


def _required_parameters(function: Function) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    for parameter in parameters:
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            raise Invalid(f"An @asset function can't take {parameter}. Take `context`, or name the assets it reads.")
    return [parameter.name for parameter in parameters if parameter.default is parameter.empty]


class _AssetOperator(PythonOperator):
    """Each parameter of its function, but for `self`, `context` and `outlet_events`, names an asset that it reads."""

    def determine_kwargs(self, context: Context) -> Mapping[str, Any]:
        own = {"self": self.outlets[0], "context": context, "outlet_events": context.get("outlet_events")}
        names = _required_parameters(self.python_callable)
        return {name: own[name] if name in own else _stored_asset(name) for name in names}


def _stored_asset(name: str) -> Asset:
    if not (found := host.stored().asset(Asset.ref(name=name).spec)):
        raise FailTask(f"its function takes {name!r}, and no DAG declares an asset of that name")
    return Asset(found.name, found.uri, group=found.group, extra=found.extra)


def _declare_dag(function: Function, outlets: list[NamedAsset], dag_id: str, options: dict[str, Any]) -> None:
    options = options | {"dag_id": options.get("dag_id") or dag_id, "catchup": False}
    with DAG(**options):
        if isinstance(function, TaskFactory):
            function.override(outlets=outlets)()
        else:
            inlets = [Asset.ref(name=name) for name in _required_parameters(function) if name not in _NOT_INLETS]
            _AssetOperator(task_id=function.__name__, python_callable=function, inlets=inlets, outlets=outlets)


class _AssetDecorator:
    def __call__(
        self,
        *,
        schedule: Any,
        name: str | None = None,
        uri: str | None = None,
        group: str | None = None,
        extra: dict[str, Any] | None = None,
        watchers: Any = None,
        **dag_options: Any,
    ) -> Callable[[Function], Asset]:
        def decorate(function: Function) -> Asset:
            made = Asset(name or function.__name__, uri, group=group, extra=extra, watchers=watchers)
            _declare_dag(function, [made], made.name, dag_options | {"schedule": schedule})
            return made

        return decorate

    def multi(
        self, *, schedule: Any, outlets: Collection[NamedAsset], **dag_options: Any
    ) -> Callable[[Function], AssetAll]:
        """Declare one task that updates several assets."""
        if not outlets:
            raise Invalid("@asset.multi needs at least one outlet.")

        def decorate(function: Function) -> AssetAll:
            _declare_dag(function, list(outlets), function.__name__, dag_options | {"schedule": schedule})
            return AssetAll(*outlets)

        return decorate


asset = _AssetDecorator()

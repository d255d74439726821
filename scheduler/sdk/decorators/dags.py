"""`@dag`."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, Protocol, cast, overload

from scheduler.sdk.decorators.factory import Function, decorate
from scheduler.sdk.definitions.dag import DAG

P = ParamSpec("P")
Options = ParamSpec("Options")


class _Decorator(Protocol):
    def __call__(self, function: Callable[P, Any], /) -> Callable[P, DAG]: ...


class _DagDecorator(Protocol[Options]):
    """Tells a type checker that `@dag` takes the arguments of `DAG`, and needs no id."""

    @overload
    def __call__(self, function: Callable[P, Any], /) -> Callable[P, DAG]: ...
    @overload
    def __call__(self, dag_id: str = ..., *args: Options.args, **options: Options.kwargs) -> _Decorator: ...


def _builder(function: Function, options: dict[str, Any]) -> Function:
    @functools.wraps(function)
    def build(*args: Any, **kwargs: Any) -> DAG:
        given = inspect.signature(function).bind(*args, **kwargs)
        given.apply_defaults()
        options.setdefault("dag_id", function.__name__)
        with DAG(**options) as made:
            # The function's arguments become params, which a run's conf can override.
            function(**{name: made.param(name, value) for name, value in given.arguments.items()})
        return made

    return build


def _with_options_of(constructor: Callable[Concatenate[str, Options], DAG]) -> _DagDecorator[Options]:
    def dag(function: Function | str | None = None, /, **options: Any) -> Any:
        return decorate(_builder, "dag_id", function, options)

    return cast(_DagDecorator[Options], dag)


dag = _with_options_of(DAG)

"""The classes and the registry that providers build on."""

import ast
import functools
import inspect
import textwrap
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from types import SimpleNamespace
from typing import Any, NamedTuple, NoReturn, TypeVar

from scheduler.common.errors import Invalid
from scheduler.sdk.arguments import SEE_DOCS
from scheduler.sdk.decorators.tasks import decorator_for
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.exceptions import FailTask, TaskError
from scheduler.sdk.execution import providers
from scheduler.sdk.execution.context import Context

T = TypeVar("T")


class AirflowProviderDeprecationWarning(DeprecationWarning):
    deprecated_provider_since: str | None = None


class AirflowOptionalProviderFeatureException(TaskError):
    """A part of a provider needs a package that is not installed."""


class AirflowRuntimeError(Exception):
    """Airflow raises it where its server refuses a task's request. Packages only catch it."""


class DialectInfo(NamedTuple):
    name: str
    dialect_class_name: str
    provider_name: str


class ProvidersManager:
    @property
    def providers(self) -> dict[str, providers.Provider]:
        return providers.installed()

    @property
    def hooks(self) -> dict[str, SimpleNamespace]:
        return {
            entry["connection-type"]: SimpleNamespace(hook_class_name=entry["hook-class-name"], package_name=package)
            for package, entry in providers.offered("connection-types")
        }

    def initialize_providers_queues(self) -> None:
        """They are found when they are asked for."""

    @property
    def queue_class_names(self) -> list[Any]:
        return [name for _, name in providers.offered("queues")]

    @property
    def dialects(self) -> dict[str, DialectInfo]:
        return {
            entry["dialect-type"]: DialectInfo(entry["dialect-type"], entry["dialect-class-name"], package)
            for package, entry in providers.offered("dialects")
        }


def poke_mode_only(sensor: type[T]) -> type[T]:
    """Mark a sensor that keeps state between its pokes, and so can't be rescheduled."""

    def check(self: Any, mode: str) -> None:
        if mode != "poke":
            raise Invalid(f"{sensor.__name__} keeps state between its pokes, so its mode can't be {mode!r}.")

    sensor.mode = property(lambda _: "poke", check)  # type: ignore[attr-defined]
    return sensor


class BaseAsyncOperator(BaseOperator):
    """A subclass does its work in the coroutine `aexecute`."""

    is_async = True

    async def aexecute(self, context: Context) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no aexecute method")

    def execute(self, context: Context) -> Any:
        import asyncio

        return asyncio.run(self.aexecute(context))


class DecoratedOperator(BaseOperator):
    """The base of a provider's own form of `@task`, which is mixed with the operator that does the work."""

    template_fields: Sequence[str] = ("op_args", "op_kwargs")

    def __init__(
        self,
        *,
        python_callable: Callable[..., Any],
        op_args: Sequence[Any] | None = None,
        op_kwargs: dict[str, Any] | None = None,
        kwargs_to_upstream: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        self.python_callable = python_callable
        self.op_args = op_args or []
        self.op_kwargs = op_kwargs or {}
        super().__init__(**kwargs_to_upstream or {}, **kwargs)

    def get_python_source(self) -> str:
        """Return the function's source, less its decorators."""
        definition: Any = ast.parse(textwrap.dedent(inspect.getsource(self.python_callable))).body[0]
        definition.decorator_list = []
        return ast.unparse(definition) + "\n"

    def written_in_file(self) -> Any:
        return [super().written_in_file(), self.python_callable]


def task_decorator_factory(
    python_callable: Callable[..., Any] | None = None, *, decorated_operator_class: type[BaseOperator], **options: Any
) -> Any:
    decorator = decorator_for(decorated_operator_class)(**options)
    return decorator(python_callable) if python_callable else decorator


# What follows does nothing, as in an Airflow where no one has set up lineage, metrics or a policy for pods.


def do_nothing(*args: Any, **kwargs: Any) -> None:
    pass


def hookimpl(function: T) -> T:
    """Marks a listener, which is never called."""
    return function


class LineageCollector:
    add_input_asset = add_output_asset = create_asset = add_extra = do_nothing
    _extra = None  # providers patch a collector that lacks this
    has_collected = False

    @property
    def collected_assets(self) -> SimpleNamespace:
        return SimpleNamespace(inputs=[], outputs=[], extra=[])


class Stats:
    incr = decr = gauge = timing = staticmethod(do_nothing)

    @staticmethod
    def timer(*args: Any, **kwargs: Any) -> nullcontext[None]:
        return nullcontext()


class BaseOperatorLink:
    """A button in Airflow's web page."""


# Providers import these for their code that serves Airflow 2.


def create_session(*args: Any, **kwargs: Any) -> NoReturn:
    raise FailTask(f"it opens a session on Airflow's database, which minisched doesn't have. {SEE_DOCS}")


def provide_session(function: Callable[..., T]) -> Callable[..., T]:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> T:
        if "session" not in inspect.signature(function).bind_partial(*args, **kwargs).arguments:
            create_session()
        return function(*args, **kwargs)

    return call

"""Values that are known only when a task runs: other tasks' outputs, and what is made of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, NoReturn, Self

from scheduler.common.errors import Invalid
from scheduler.core.model.records import UNMAPPED
from scheduler.sdk.arguments import in_utc
from scheduler.sdk.definitions.edges import Node
from scheduler.sdk.exceptions import FailTask
from scheduler.sdk.execution.context import Context
from scheduler.sdk.execution.instances import pulled
from scheduler.sdk.execution.rendering import Resolvable
from scheduler.sdk.execution.xcom import RETURN_VALUE

if TYPE_CHECKING:
    from scheduler.sdk.definitions.operator import BaseOperator

_NONE: Any = object()
_ROLES = "is_setup", "is_teardown", "on_failure_fail_dagrun"  # an output passes these on to its task
# A type checker lets a class with an unknown base stand for anything, as an output does for the value that it will be.
_FitsAnyType: Any = object


class RuntimeValue(Node, Resolvable, _FitsAnyType):  # type: ignore[misc]
    """A task that is given one of these waits for its `roots`, and receives its value."""

    @property
    def roots(self) -> list["BaseOperator"]:
        return []

    def __iter__(self) -> NoReturn:
        raise Invalid("A task's output has no items until the task has run. Loop over it in a task, or use .expand().")

    def resolve_list(self, context: Context) -> Any:
        """Return the value for a copy of a mapped task, which looks at only one item of it."""
        return self.resolve(context)

    def map(self, function: Callable[[Any], Any]) -> "RuntimeValue":
        return _Derived(lambda items: _Mapped(function, items_of(items)), self, is_lazy=True)

    def zip(self, *others: "RuntimeValue", fillvalue: Any = _NONE) -> "RuntimeValue":
        if fillvalue is _NONE:
            return _Derived(lambda *lists: list(zip(*lists, strict=False)), self, *others)
        return _Derived(lambda *lists: list(zip_longest(*lists, fillvalue=fillvalue)), self, *others)

    def concat(self, *others: "RuntimeValue") -> "RuntimeValue":
        return _Derived(lambda *lists: [item for items in lists for item in items_of(items)], self, *others)


class Literal(RuntimeValue):
    """A value for a templated field that is passed on as it is."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def resolve(self, context: Context) -> Any:
        return self.value


class XComArg(RuntimeValue):
    """What a task returned, or pushed under a key."""

    def __init__(self, operator: "BaseOperator", key: str = RETURN_VALUE) -> None:
        self.operator = operator
        self.key = key

    @property
    def roots(self) -> list["BaseOperator"]:
        return [self.operator]

    def __getattr__(self, name: str) -> Any:
        if name not in _ROLES:
            raise AttributeError(f"A task's output has no {name!r}. The task itself is its `.operator`.")
        return getattr(self.operator, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _ROLES:
            setattr(self.operator, name, value)
        else:
            super().__setattr__(name, value)

    def __getitem__(self, key: str) -> "XComArg":
        if not isinstance(key, str):
            raise Invalid(f"A task's output takes a key in text, not {key!r}. Return a dict, with multiple_outputs.")
        return XComArg(self.operator, key)

    def __str__(self) -> str:
        return f"{{{{ ti.xcom_pull(task_ids={self.operator.task_id!r}, key={self.key!r}) }}}}"

    def resolve(self, context: Context) -> Any:
        ti = context["ti"]
        source = self.operator
        if source.mapped_over and source.mapped_over is not context["task"].mapped_over:
            return ti.xcom_pull(source.task_id, key=self.key, default=[])
        index = ti.map_index if source.mapped_over else UNMAPPED
        value = ti.xcom_pull(source.task_id, key=self.key, map_indexes=index, default=_NONE)
        if value is _NONE and self.key != RETURN_VALUE and not source.multiple_outputs:
            raise FailTask(f"task {source.task_id!r} pushed no XCom {self.key!r}. For a dict, set multiple_outputs.")
        return None if value is _NONE else value

    def resolve_list(self, context: Context) -> Any:
        ti, source = context["ti"], self.operator
        place = ti.dag_id, in_utc(ti.logical_date), source.task_id, self.key
        fetch = partial(ti.dag_run.stored().xcom_item, *place, mapped=bool(source.mapped_over))
        found = fetch(ti.map_index)
        return _StoredItems(fetch, ti.map_index, *found) if found else self.resolve(context)

    def as_setup(self) -> Self:
        self.operator.as_setup()
        return self

    def as_teardown(self, **options: Any) -> Self:
        self.operator.as_teardown(**options)
        return self

    def __enter__(self) -> "BaseOperator":
        return self.operator.__enter__()

    def __exit__(self, *_: object) -> None:
        self.operator.__exit__()


class _Derived(RuntimeValue):
    def __init__(self, function: Callable[..., Any], *parts: RuntimeValue, is_lazy: bool = False) -> None:
        self._function = function
        self._is_lazy = is_lazy  # it takes an item of its parts only when one of its own is taken
        self.parts = parts

    @property
    def roots(self) -> list["BaseOperator"]:
        return list(sources(self.parts))

    def resolve(self, context: Context) -> Any:
        return self._function(*(part.resolve(context) for part in self.parts))

    def resolve_list(self, context: Context) -> Any:
        if not self._is_lazy:
            return self.resolve(context)
        return self._function(*(part.resolve_list(context) for part in self.parts))


def parts_of(value: RuntimeValue) -> Iterator[RuntimeValue]:
    if isinstance(value, _Derived):
        for part in value.parts:
            yield from parts_of(part)
    else:
        yield value


class _Mapped(Sequence[Any]):
    """Converts an item when it is taken, so that an error or a skip there is that one copy's."""

    def __init__(self, function: Callable[[Any], Any], items: Sequence[Any]) -> None:
        self._function = function
        self._items = items

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        return self._function(self._items[index])


class _StoredItems(Sequence[Any]):
    """A task's list, fetched an item at a time. The item that is most likely wanted came with its length."""

    def __init__(self, fetch: Callable[[int], tuple[int, str] | None], position: int, length: int, text: str) -> None:
        self._fetch = fetch
        self._length = length
        self._known = {position % length: text}

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        if not 0 <= index < self._length:
            raise IndexError(index)
        length, text = (self._length, self._known[index]) if index in self._known else self._fetch(index) or (0, "")
        if length != self._length:
            raise FailTask("what it is mapped over changed as it was read. Clear the whole task, to expand it anew.")
        return pulled(text)


def items_of(value: Any) -> Sequence[Any]:
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return value
    raise FailTask(f"only a list or a dict can be mapped over, not {type(value).__name__} {value!r:.60}")


def sources(value: Any) -> Iterator["BaseOperator"]:
    """Yield the tasks whose outputs are anywhere inside a value."""
    if isinstance(value, RuntimeValue):
        yield from value.roots
    elif isinstance(value, list | tuple | set | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from sources(item)

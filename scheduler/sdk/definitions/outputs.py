"""Values that are known only when a task runs: other tasks' outputs, and a mapped copy's arguments."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, NoReturn, Self

from scheduler.model.errors import Invalid
from scheduler.model.limits import MAPPED_COPIES
from scheduler.model.records import UNMAPPED
from scheduler.sdk.definitions.edges import Node
from scheduler.sdk.exceptions import FailTask, TaskError

if TYPE_CHECKING:
    from scheduler.sdk.definitions.operator import BaseOperator, Context

RETURN_VALUE = "return_value"
_NONE: Any = object()
_ROLES = "is_setup", "is_teardown", "on_failure_fail_dagrun"  # an output passes these on to its task


class Resolvable(Node):
    """A task that is given one of these waits for its `roots`, and receives its value."""

    def resolve(self, context: "Context") -> Any:
        raise NotImplementedError

    @property
    def roots(self) -> list["BaseOperator"]:
        return []

    def __iter__(self) -> NoReturn:
        raise Invalid("A task's output has no items until the task has run. Loop over it in a task, or use .expand().")

    def map(self, function: Callable[[Any], Any]) -> "Resolvable":
        return _Derived(lambda items: _Mapped(function, _items(items)), self)

    def zip(self, *others: "Resolvable", fillvalue: Any = _NONE) -> "Resolvable":
        if fillvalue is _NONE:
            return _Derived(lambda *lists: list(zip(*lists, strict=False)), self, *others)
        return _Derived(lambda *lists: list(zip_longest(*lists, fillvalue=fillvalue)), self, *others)

    def concat(self, *others: "Resolvable") -> "Resolvable":
        return _Derived(lambda *lists: [item for items in lists for item in _items(items)], self, *others)


class Literal(Resolvable):
    """A value for a templated field that is passed on as it is."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def resolve(self, context: "Context") -> Any:
        return self.value


class XComArg(Resolvable):
    """What a task returned, or pushed under a key."""

    def __init__(self, operator: "BaseOperator", key: str = RETURN_VALUE) -> None:
        self.operator, self.key = operator, key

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
            raise Invalid(
                f"A task's output takes a key in text, not {key!r}. Return a dict, with multiple_outputs=True."
            )
        return XComArg(self.operator, key)

    def __str__(self) -> str:
        return f"{{{{ ti.xcom_pull(task_ids={self.operator.task_id!r}, key={self.key!r}) }}}}"

    def resolve(self, context: "Context") -> Any:
        ti, source = context["ti"], self.operator
        if source.mapped_over and source.mapped_over is not context["task"].mapped_over:
            return ti.xcom_pull(source.task_id, key=self.key, default=[])
        index = ti.map_index if source.mapped_over else UNMAPPED
        value = ti.xcom_pull(source.task_id, key=self.key, map_indexes=index, default=_NONE)
        if value is _NONE and self.key != RETURN_VALUE and not source.multiple_outputs:
            raise FailTask(
                f"task {source.task_id!r} pushed no XCom {self.key!r}. For a dict, set multiple_outputs=True."
            )
        return None if value is _NONE else value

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


class _Derived(Resolvable):
    def __init__(self, function: Callable[..., Any], *parts: Resolvable) -> None:
        self._function, self.parts = function, parts

    @property
    def roots(self) -> list["BaseOperator"]:
        return list(sources(self.parts))

    def resolve(self, context: "Context") -> Any:
        return self._function(*(part.resolve(context) for part in self.parts))


def _parts(value: Resolvable) -> Iterator[Resolvable]:
    if isinstance(value, _Derived):
        for part in value.parts:
            yield from _parts(part)
    else:
        yield value


class _Mapped(Sequence[Any]):
    """Converts an item when it is taken, so that an error or a skip there is that one copy's."""

    def __init__(self, function: Callable[[Any], Any], items: Sequence[Any]) -> None:
        self._function, self._items = function, items

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        return self._function(self._items[index])


def _items(value: Any) -> Sequence[Any]:
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return value
    raise FailTask(f"only a list or a dict can be mapped over, not {type(value).__name__} {value!r:.60}")


def sources(value: Any) -> Iterator["BaseOperator"]:
    """Yield the tasks whose outputs are anywhere inside a value."""
    if isinstance(value, Resolvable):
        yield from value.roots
    elif isinstance(value, list | tuple | set | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from sources(item)


class Expansion:
    """What a task or a group is mapped over: every combination of some arguments, or a list of whole sets of them."""

    def __init__(self, name: str, arguments: Mapping[str, Any] | None = None, sets: Any = None) -> None:
        self.name, self._whole = name, arguments is None
        self._inputs = {"": sets} if arguments is None else dict(arguments)
        if not self._inputs:
            raise Invalid(f"expand() on {name!r} has nothing to map over. Give it a list for at least one argument.")
        self.lists: list[XComArg] = []  # the outputs that say how many copies there are
        for value in self._inputs.values():
            if isinstance(value, Resolvable):
                self.lists += (part for part in _parts(value) if isinstance(part, XComArg))
            else:
                try:
                    _items(value)
                except FailTask as error:
                    raise Invalid(f"{name!r}: {error}. Pass what stays the same to partial().") from None
        for output in self.lists:
            output.operator.feeds_a_mapping |= output.key == RETURN_VALUE

    @property
    def sources(self) -> list["BaseOperator"]:
        return list(sources(self._inputs))

    @property
    def literals(self) -> list[Any]:
        return [value for value in self._inputs.values() if not isinstance(value, Resolvable)]

    def _lists(self, context: "Context") -> dict[str, Sequence[Any]]:
        found = {name: v.resolve(context) if isinstance(v, Resolvable) else v for name, v in self._inputs.items()}
        if any(value is None for value in found.values()):
            raise FailTask(
                "what it is mapped over is None, or was never returned. For no copies, return an empty list."
            )
        return {name: _items(value) for name, value in found.items()}

    def count(self, context: "Context") -> int:
        if (copies := math.prod(map(len, self._lists(context).values()))) > MAPPED_COPIES:
            raise FailTask(f"it would have {copies:,} copies, and the limit is {MAPPED_COPIES:,}. Map over batches.")
        return copies

    def check_count(self, context: "Context") -> dict[str, Sequence[Any]]:
        """Return the lists, having seen that they still give the copies that there are."""
        ti, lists = context["ti"], self._lists(context)
        count = math.prod(map(len, lists.values()))
        if ti.map_index >= count or ti.copies not in (None, count):
            raise FailTask(
                f"what it is mapped over has changed, and now has {count} item(s). "
                "Clear the whole task, and not only its failed copies, to expand it anew."
            )
        return lists

    def arguments(self, context: "Context") -> tuple[dict[str, Any], list[Any]]:
        """Return this copy's arguments, and those of their values that came from a task."""
        index, chosen, from_tasks = context["ti"].map_index, dict[str, Any](), list[Any]()
        for name, items in reversed(self.check_count(context).items()):
            index, position = divmod(index, len(items))
            item = items[position]
            if self._whole and not isinstance(item, Mapping | Resolvable):
                raise FailTask(f"expand_kwargs takes a list of dicts, and got {item!r:.60}")
            part = (
                dict(item.resolve(context) if isinstance(item, Resolvable) else item) if self._whole else {name: item}
            )
            if isinstance(self._inputs[name], Resolvable) or (self._whole and isinstance(item, Resolvable)):
                from_tasks += part.values()
            chosen |= part
        return chosen, from_tasks


def check_mappable(value: Any) -> None:
    """Fail the task whose return value is to be mapped over, if it can't be."""
    if not isinstance(value, Mapping | Sequence) or isinstance(value, str | bytes):
        got = "nothing" if value is None else f"{type(value).__name__} {value!r:.60}"
        raise TaskError(f"another task is mapped over its output, so it must return a list or a dict. It gave {got}.")


class GroupArgument(Resolvable):
    """Stands for one argument of a mapped group, inside the function that lays the group out."""

    def __init__(self, expansion: Expansion, name: str, defaults: Mapping[str, Any]) -> None:
        self._expansion, self._name, self._defaults = expansion, name, defaults

    @property
    def roots(self) -> list["BaseOperator"]:
        return self._expansion.sources

    def resolve(self, context: "Context") -> Any:
        given = {**self._defaults, **self._expansion.arguments(context)[0]}
        if self._name not in given:
            raise FailTask(f"this copy of the group {self._expansion.name!r} was given no {self._name!r}")
        value = given[self._name]
        return value.resolve(context) if isinstance(value, Resolvable) else value

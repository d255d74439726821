"""What a task or a group is mapped over, and which arguments each of its copies gets."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from scheduler.common.errors import Invalid
from scheduler.common.limits import MAPPED_COPIES
from scheduler.common.messages import counted
from scheduler.sdk import host
from scheduler.sdk.definitions.outputs import RuntimeValue, XComArg, items_of, parts_of, sources
from scheduler.sdk.exceptions import FailTask, TaskError
from scheduler.sdk.execution.context import Context
from scheduler.sdk.execution.masking import masked
from scheduler.sdk.execution.xcom import RETURN_VALUE

if TYPE_CHECKING:
    from scheduler.sdk.definitions.operator import BaseOperator

Lists = dict[str, Sequence[Any]]
_SHORT = 64
_EXPAND_ANEW = "Clear the whole task, and not only its failed copies, to expand it anew."


class Expansion:
    """Every combination of some `arguments`, as for `expand`, or a list of whole `sets`, as for `expand_kwargs`."""

    def __init__(self, name: str, arguments: Mapping[str, Any] | None = None, sets: Any = None) -> None:
        self.name = name
        self._has_whole_sets = arguments is None
        self._inputs = {"": sets} if arguments is None else dict(arguments)
        if not self._inputs:
            raise Invalid(f"expand() on {name!r} has nothing to map over. Give it a list for at least one argument.")
        self.chosen: dict[str, Any] = {}  # the arguments of this process's copy
        self.lists: list[XComArg] = []  # the outputs that say how many copies there are
        for value in self._inputs.values():
            if isinstance(value, RuntimeValue):
                self.lists += (part for part in parts_of(value) if isinstance(part, XComArg))
            else:
                try:
                    items_of(value)
                except FailTask as error:
                    raise Invalid(f"{name!r}: {error}. Pass what stays the same to partial().") from None
        for output in self.lists:
            if output.key == RETURN_VALUE:
                output.operator.feeds_a_mapping = True

    @property
    def sources(self) -> list["BaseOperator"]:
        return list(sources(self._inputs))

    @property
    def inputs(self) -> list[Any]:
        return list(self._inputs.values())

    @property
    def literals(self) -> list[Any]:
        return [value for value in self._inputs.values() if not isinstance(value, RuntimeValue)]

    def _lists(self, context: Context) -> Lists:
        found = {key: v.resolve_list(context) if isinstance(v, RuntimeValue) else v for key, v in self._inputs.items()}
        if any(value is None for value in found.values()):
            raise FailTask("what it is mapped over is None, or was never returned. For no copies, return [].")
        return {name: items_of(value) for name, value in found.items()}

    def count(self, context: Context) -> int:
        lists = self._lists(context)
        if (copies := math.prod(map(len, lists.values()))) > MAPPED_COPIES:
            raise FailTask(f"it would have {copies:,} copies, and the limit is {MAPPED_COPIES:,}. Map over batches.")
        most = host.settings().defaults.max_map_length
        for name, items in lists.items():
            if isinstance(self._inputs[name], RuntimeValue) and len(items) > most:
                raise FailTask(f"it is mapped over {len(items):,} items, and Airflow's max_map_length is {most:,}.")
        return copies

    def names(self, context: Context) -> list[str | None] | None:
        """Return each copy's name, as far as its value gives one. What `map` makes is known only to the copy."""
        value, *others = self._inputs.values()
        if others or (isinstance(value, RuntimeValue) and not isinstance(value, XComArg)):
            return None
        return list(map(name_of, items_of(value.resolve(context) if isinstance(value, XComArg) else value)))

    def check_count(self, context: Context) -> Lists:
        """Return the lists, having seen that they still give the copies that there are."""
        ti = context["ti"]
        lists = self._lists(context)
        count = math.prod(map(len, lists.values()))
        if ti.map_index >= count or ti.copies not in (None, count):
            raise FailTask(f"what it is mapped over has changed, and now has {counted(count, 'item')}. {_EXPAND_ANEW}")
        return lists

    def digests(self, context: Context) -> list[str] | None:
        """Return what tells each copy's items from the others', if the DAG file gives any of the lists."""
        lists = self._lists(context) if self.literals else {}
        return [self._digest(lists, index) for index in range(math.prod(map(len, lists.values())))] if lists else None

    def _digest(self, lists: Lists, index: int) -> str:
        own = [
            at if isinstance(self._inputs[name], RuntimeValue) else lists[name][at]
            for name, at in _places(lists, index)
        ]
        return sha256(re.sub(" at 0x[0-9a-f]+", "", ascii(own)).encode()).hexdigest()[:12]

    def _index(self, lists: Lists, context: Context) -> int:
        """A file may give its lists in another order each time that it is loaded, so a copy follows its item."""
        index: int = context["ti"].map_index
        stored = context["ti"].map_items
        if index >= len(stored) or self._digest(lists, index) == stored[index]:
            return index
        today = self.digests(context) or []
        if stored[index] in today:
            return today.index(stored[index])
        if set(today[index : index + 1]).intersection(stored):
            raise FailTask(f"what it is mapped over has changed, and no longer has this copy's item. {_EXPAND_ANEW}")
        return index

    def arguments(self, context: Context) -> tuple[dict[str, Any], list[Any]]:
        """Return this copy's arguments, and those of their values that came from a task."""
        lists = self.check_count(context)
        chosen: dict[str, Any] = {}
        from_tasks: list[Any] = []
        for name, position in _places(lists, self._index(lists, context)):
            item = lists[name][position]
            is_from_task = isinstance(self._inputs[name], RuntimeValue)
            if not self._has_whole_sets:
                part = {name: item}
            elif isinstance(item, RuntimeValue):
                part = dict(item.resolve(context))
                is_from_task = True
            elif isinstance(item, Mapping):
                part = dict(item)
            else:
                raise FailTask(f"expand_kwargs takes a list of dicts, and got {item!r:.60}")
            if is_from_task:
                from_tasks += part.values()
            chosen |= part
        self.chosen = chosen
        return chosen, from_tasks


def _places(lists: Lists, index: int) -> Iterator[tuple[str, int]]:
    """The map index counts through the combinations, with the last list changing fastest."""
    for name, items in reversed(lists.items()):
        index, position = divmod(index, len(items))
        yield name, position


def name_of(value: Any) -> str | None:
    """Return a short text or a number as a name, also if it is all that a list or a dict holds."""
    while isinstance(value, list | tuple | dict) and len(value) == 1:
        (value,) = value.values() if isinstance(value, dict) else value
    name = str(value).strip() if isinstance(value, str | int | float) and not isinstance(value, bool) else ""
    return (
        name if 0 < len(name) <= _SHORT and name.isprintable() and "{{" not in name and masked(name) == name else None
    )


def check_mappable(value: Any) -> None:
    """Fail the task whose return value is to be mapped over, if it can't be."""
    if not isinstance(value, Mapping | Sequence) or isinstance(value, str | bytes):
        got = "nothing" if value is None else f"{type(value).__name__} {value!r:.60}"
        raise TaskError(f"another task is mapped over its output, so it must return a list or a dict. It gave {got}.")


class GroupArgument(RuntimeValue):
    """Stands for one argument of a mapped group, inside the function that lays the group out."""

    def __init__(self, expansion: Expansion, name: str, defaults: Mapping[str, Any]) -> None:
        self._expansion = expansion
        self._name = name
        self._defaults = defaults

    @property
    def roots(self) -> list["BaseOperator"]:
        return self._expansion.sources

    def resolve(self, context: Context) -> Any:
        given = {**self._defaults, **self._expansion.arguments(context)[0]}
        if self._name not in given:
            raise FailTask(f"this copy of the group {self._expansion.name!r} was given no {self._name!r}")
        value = given[self._name]
        return value.resolve(context) if isinstance(value, RuntimeValue) else value

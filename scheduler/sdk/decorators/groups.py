"""`@task_group`."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self, Unpack, overload

from scheduler.common.errors import Invalid
from scheduler.sdk.decorators.factory import Factory, Function, decorate
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.edges import Node
from scheduler.sdk.definitions.expansion import Expansion, GroupArgument
from scheduler.sdk.definitions.groups import TaskGroup
from scheduler.sdk.definitions.options import GroupDescription


class _Options(GroupDescription, total=False):
    group_id: str
    prefix_group_id: bool
    parent_group: TaskGroup | None
    dag: DAG | None
    default_args: Mapping[str, Any] | None
    add_suffix_on_collision: bool


@dataclass(eq=False, repr=False)
class GroupFactory(Factory):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with self._group() as group:
            result = self.function(*args, **self.shared | kwargs)
        return group if result is None else result

    def override(self, **options: Unpack[_Options]) -> Self:
        return replace(self, options={**self.options, **options})

    def expand(self, **arguments: Any) -> Any:
        return self._mapped(lambda group_id: Expansion(group_id, self._checked(arguments)), list(arguments))

    def expand_kwargs(self, sets: Any) -> Any:
        names = [name for name in inspect.signature(self.function).parameters if name not in self.shared]
        return self._mapped(lambda group_id: Expansion(group_id, sets=sets), names)

    def _group(self) -> TaskGroup:
        defaults: dict[str, Any] = {"group_id": self.__name__, "add_suffix_on_collision": True}
        return TaskGroup(**defaults | self.options)

    def _mapped(self, make_expansion: Callable[[str], Expansion], names: list[str]) -> Any:
        parameters = inspect.signature(self.function).parameters
        defaults = {name: found.default for name, found in parameters.items() if found.default is not found.empty}
        with self._group() as group:
            if group.mapped_over:
                raise Invalid(f"Task group {group.group_id!r} is mapped inside a mapped group. Map one or the other.")
            group.mapped_over = expansion = make_expansion(group.group_id)
            mapped = {name: GroupArgument(expansion, name, defaults) for name in names}
            result = self.function(**self.shared | mapped)
        group.set_upstream(expansion.sources)
        return result if isinstance(result, Node | list | tuple | dict) else group


@overload
def task_group(function: Function, /, **options: Unpack[_Options]) -> GroupFactory: ...
@overload
def task_group(its_id: str = ..., /, **options: Unpack[_Options]) -> Callable[[Function], GroupFactory]: ...
def task_group(function: Function | str | None = None, /, **options: Any) -> Any:
    """Make a function a task group. Calling it in a DAG adds the tasks that it makes."""
    return decorate(GroupFactory, "group_id", function, options)

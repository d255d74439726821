"""Mapped tasks: one copy for each item of a list that may be known only at run time."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from scheduler.common.errors import Invalid, suggest
from scheduler.sdk import arguments
from scheduler.sdk.definitions.expansion import Expansion
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.options import OperatorArguments, TaskDescription, UnsupportedTaskOptions, keys
from scheduler.sdk.execution.context import Context

# The arguments that the scheduler goes by, which are therefore the same for all copies.
_SHARED = {*keys(OperatorArguments)} - {*keys(TaskDescription)} | {"sla"}


@dataclass
class Partial:
    kind: type[BaseOperator]
    kwargs: dict[str, Any]

    def expand(self, **lists: Any) -> "MappedOperator":
        for name in lists:
            if name != "params" and (name in self.kwargs or name in _SHARED):
                raise Invalid(f"{name} can't be mapped over: it is given to partial(), or is the same for all copies.")
        self.check_names(lists)
        return MappedOperator(self, lambda task_id: Expansion(task_id, lists), **self.shared)

    def expand_kwargs(self, sets: Any, *, strict: bool = True) -> "MappedOperator":
        self.check_names({})
        if isinstance(sets, list | tuple):
            for given in sets:
                if isinstance(given, dict) and (names := given.keys() & keys(UnsupportedTaskOptions)):
                    names -= self.kind.own_argument_names()
                    arguments.refuse_others("expand_kwargs", {name: given[name] for name in names}, off=names)
        return MappedOperator(self, lambda task_id: Expansion(task_id, sets=sets), **self.shared)

    @property
    def shared(self) -> dict[str, Any]:
        return {name: value for name, value in self.kwargs.items() if name in _SHARED}

    def check_names(self, lists: dict[str, Any]) -> None:
        known = self.kind.argument_names()
        for name in (self.kwargs.keys() | lists.keys()) - known:
            raise Invalid(f"{self.kind.__name__} takes no argument {name!r}.{suggest(name, known)}")

    def merged(self, mapped: dict[str, Any]) -> dict[str, Any]:
        return arguments.merge_defaults(self.kwargs, mapped)

    @property
    def class_defaults(self) -> dict[str, Any]:
        """Return the defaults that the operator's own constructors give to the arguments of every task."""
        found: dict[str, Any] = {}
        for base in reversed(self.kind.__mro__):
            if issubclass(base, BaseOperator) and base is not BaseOperator and "__init__" in vars(base):
                parameters = inspect.signature(base.__init__).parameters.values()
                found |= {p.name: p.default for p in parameters if p.name in _SHARED and p.default is not p.empty}
        return found


class MappedOperator(BaseOperator):
    """Holds the task's place in the graph. The operator itself is made in each copy's own process."""

    def __init__(self, partial: Partial, expansion: Callable[[str], Expansion], **kwargs: Any) -> None:
        for name, value in partial.class_defaults.items():
            if name not in self._defaults:
                kwargs.setdefault(name, value)
        super().__init__(**kwargs)
        if self.mapped_over:
            raise Invalid(f"Task {self.task_id!r} is mapped inside a mapped group. Map one or the other.")
        self._partial = partial
        self.mapped_over = expansion(self.task_id)
        self._as_made = dict(vars(self))

    @property
    def operator_class(self) -> type[BaseOperator]:
        return self._partial.kind

    @property
    def shared_arguments(self) -> dict[str, Any]:
        return self._partial.kwargs

    def templated_values(self) -> Any:
        assert self.mapped_over
        return [self._partial.kwargs, [source.output for source in self.mapped_over.sources]]

    def copy_for(self, context: Context) -> BaseOperator:
        assert self.mapped_over
        kind = self._partial.kind
        copy = kind.__new__(kind)
        copy.stands_in_for = self
        mapped, from_tasks = self.mapped_over.arguments(context)
        given = self._partial.merged(mapped)
        given["default_args"] = self._defaults
        given["params"] = self.params | arguments.mapping("params", mapped.get("params") and given.get("params"))
        kind.__init__(copy, **given)
        # The file may have set attributes after `expand()`, as in `task.on_failure_callback = alert`.
        for name in _SHARED.intersection(self._as_made).difference(mapped, ["params"]):
            if getattr(self, name) is not self._as_made[name]:
                setattr(copy, name, getattr(self, name))
        copy.refuse_unsupported()
        copy.values_from_tasks = from_tasks
        return copy

    def written_in_file(self) -> Any:
        assert self.mapped_over
        return [self._partial.kind, self._partial.kwargs, self._defaults, self.mapped_over.literals]

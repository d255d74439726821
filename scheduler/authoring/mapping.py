"""Mapped tasks: one copy for each item of a list that may be known only at run time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from scheduler.authoring.operator import BaseOperator, Context, named_parameters
from scheduler.authoring.outputs import Expansion
from scheduler.model.errors import Invalid, suggest

_SHARED = {*named_parameters(BaseOperator.__init__), "default_args", "outlets", "run_as_user", "sla", "executor_config"}


@dataclass
class Partial:
    kind: type[BaseOperator]
    kwargs: dict[str, Any]

    def expand(self, **arguments: Any) -> "MappedOperator":
        for name in arguments:
            if name in self.kwargs or name in _SHARED - {"params"}:
                raise Invalid(f"{name} can't be mapped over: it is given to partial(), or is the same for all copies.")
        self.check_names(arguments)
        return MappedOperator(self, lambda task_id: Expansion(task_id, arguments), **self.shared)

    def expand_kwargs(self, sets: Any, *, strict: bool = True) -> "MappedOperator":
        self.check_names({})
        return MappedOperator(self, lambda task_id: Expansion(task_id, sets=sets), **self.shared)

    @property
    def shared(self) -> dict[str, Any]:
        return {name: value for name, value in self.kwargs.items() if name in _SHARED}

    def check_names(self, arguments: dict[str, Any]) -> None:
        known = self.kind.argument_names()
        for name in (self.kwargs.keys() | arguments.keys()) - known:
            raise Invalid(f"{self.kind.__name__} takes no argument {name!r}.{suggest(name, known)}")

    def merged(self, mapped: dict[str, Any]) -> dict[str, Any]:
        return self.kwargs | mapped


class MappedOperator(BaseOperator):
    """Holds the task's place in the graph. The operator itself is made in each copy's own process."""

    def __init__(self, partial: Partial, expansion: Callable[[str], Expansion], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if self.expansion:
            raise Invalid(f"Task {self.task_id!r} is mapped inside a mapped group. Map one or the other.")
        self._partial, self.expansion = partial, expansion(self.task_id)

    @property
    def task_type(self) -> str:
        return self._partial.kind.__name__

    def inputs(self) -> Any:
        return [self._partial.kwargs, [source.output for source in (self.expansion.sources if self.expansion else ())]]

    def copy_for(self, context: Context) -> BaseOperator:
        assert self.expansion
        kind = self._partial.kind
        copy = kind.__new__(kind)
        copy.stands_in_for = self
        kind.__init__(
            copy, **self._partial.merged(self.expansion.arguments(context)) | {"default_args": self._defaults}
        )
        return copy

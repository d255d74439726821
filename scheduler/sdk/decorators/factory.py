"""What `@dag`, `@task` and `@task_group` have in common."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from scheduler.common.errors import Invalid, suggest

Function = Callable[..., Any]


def decorate(
    make: Callable[[Function, dict[str, Any]], Any], id_name: str, first: Function | str | None, options: Any
) -> Any:
    """Let a decorator be written `@it`, `@it()`, `@it("its_id")` or `@it(option=...)`."""
    if callable(first):
        return make(first, dict(options))
    named = {id_name: first} if first else {}
    return lambda function: make(function, options | named)


@dataclass(eq=False)
class Factory:
    """A decorated function. Calling it adds a task or a group to the DAG."""

    function: Function
    options: dict[str, Any]
    shared: dict[str, Any] = field(default_factory=dict)  # the function's arguments that `partial` gave

    def __post_init__(self) -> None:
        self.__wrapped__ = self.function
        self.__doc__ = self.function.__doc__
        self.__name__ = getattr(self.function, "__name__", "task")

    def __repr__(self) -> str:
        return f"the function {self.__name__}"

    def partial(self, **kwargs: Any) -> Self:
        return replace(self, shared=self.shared | self._checked(kwargs))

    def _checked(self, kwargs: dict[str, Any], args: tuple[Any, ...] = ()) -> dict[str, Any]:
        signature = inspect.signature(self.function)
        try:
            signature.bind_partial(*args, **kwargs)
        except TypeError as error:
            hints = "".join(suggest(name, signature.parameters) for name in kwargs.keys() - signature.parameters.keys())
            raise Invalid(f"{self.__name__}() {error}.{hints}") from None
        return kwargs

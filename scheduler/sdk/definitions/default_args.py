"""`default_args`: how they reach the constructor of any operator, a user's own included."""

import functools
import inspect
from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING, Any

from scheduler.common.errors import Invalid
from scheduler.sdk import arguments
from scheduler.sdk.definitions.groups import enclosing

if TYPE_CHECKING:
    from scheduler.sdk.definitions.operator import BaseOperator


def named_parameters(function: Callable[..., Any]) -> list[str]:
    variadic = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD
    parameters = inspect.signature(inspect.unwrap(function)).parameters
    return [name for name, found in parameters.items() if found.kind not in variadic]


def show_keywords(init: Any, names: Collection[str]) -> None:
    """Put these in a constructor's signature. Packages such as Cosmos pass on only the arguments that it names."""
    *named, rest = inspect.signature(init).parameters.values()
    more = (inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in sorted(names))
    init.__signature__ = inspect.Signature([*named, *more, rest])


def default_args_for(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `default_args` in force for a task that is made here and now with these arguments."""
    group, dag = enclosing(options.get("task_group"), options.get("dag"))
    own = arguments.mapping("default_args", options.get("default_args"))
    return arguments.merge_defaults(dag.default_args if dag else {}, group.default_args if group else {}, own)


def apply_defaults(init: Callable[..., None], keywords: Collection[str] = ()) -> Callable[..., None]:
    """Make a constructor fill its named arguments, and these `keywords`, from the `default_args` in force.

    The outermost constructor also makes the task wait for the outputs that were passed in.
    """
    names = [*named_parameters(init)[1:], *keywords]
    passes_keywords_on = any(found.kind == found.VAR_KEYWORD for found in inspect.signature(init).parameters.values())

    @functools.wraps(init)
    def construct(self: "BaseOperator", *args: Any, **kwargs: Any) -> None:
        is_outermost = "_defaults" not in vars(self)
        if is_outermost:
            self._defaults = default_args_for(kwargs)
        elif kwargs.get("default_args"):
            self._defaults = arguments.merge_defaults(self._defaults, kwargs["default_args"])
        if is_outermost and passes_keywords_on:
            kwargs |= _surroundings(self, kwargs)
        if not passes_keywords_on and "default_args" not in names:
            kwargs.pop("default_args", None)
        ignored = self.ignores_defaults if init.__module__.startswith("scheduler.") else ()
        unfilled = [name for name in names[len(args) :] if name not in ignored]
        defaults = {name: self._defaults[name] for name in unfilled if name in self._defaults}
        init(self, *args, **defaults | kwargs)
        if is_outermost:
            if "task_id" not in vars(self):
                raise Invalid(f"{type(self).__name__}.__init__ must call super().__init__(**kwargs).")
            self.wait_for_inputs()

    return construct


def _surroundings(task: "BaseOperator", kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """Return the keywords that a subclass's constructor may look at, though its caller didn't pass them."""
    if original := task.stands_in_for:
        group = kwargs.get("task_group") or original.task_group
        dag = kwargs.get("dag") or original.dag
    else:
        group, dag = enclosing(kwargs.get("task_group"), kwargs.get("dag"))
    return {"default_args": task._defaults, "task_group": group, "dag": dag}

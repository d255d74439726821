"""Tasks that call a Python function."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from scheduler.authoring import arguments
from scheduler.authoring.operator import BaseOperator, Context
from scheduler.authoring.outputs import Later
from scheduler.model.errors import Invalid


class PythonOperator(BaseOperator):
    """Calls `python_callable`. A parameter that is named after a context value receives it."""

    template_fields: Sequence[str] = ("templates_dict", "op_args", "op_kwargs")

    def __init__(
        self,
        *,
        python_callable: Callable[..., Any],
        op_args: Sequence[Any] | None = None,
        op_kwargs: Mapping[str, Any] | None = None,
        templates_dict: dict[str, Any] | None = None,
        templates_exts: Sequence[str] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if not callable(python_callable):
            raise Invalid(
                f"Task {self.task_id!r} has python_callable={python_callable!r}. Pass the function, uncalled."
            )
        self.python_callable = python_callable
        self.op_args = op_args or ()
        self.op_kwargs: Any = op_kwargs if isinstance(op_kwargs, Later) else arguments.mapping("op_kwargs", op_kwargs)
        if templates_exts:
            self.template_ext = templates_exts
        self.templates_dict = templates_dict

    def execute(self, context: Context) -> Any:
        context["templates_dict"] = self.templates_dict
        return call_with_context(self.python_callable, self.op_args, self.op_kwargs, context)


def call_with_context(
    function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any], context: Context
) -> Any:
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # some built-in functions don't tell
        parameters = []
    positional = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    takes_all = any(p.kind == p.VAR_KEYWORD for p in parameters)
    names = set(context if takes_all else (p.name for p in parameters)).difference(positional[: len(args)])
    result = function(*args, **{name: context[name] for name in names if name in context} | dict(kwargs))
    if inspect.iscoroutine(result):
        import asyncio

        return asyncio.run(result)
    return result

"""Tasks that call a Python function."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Unpack

from scheduler.common.errors import Invalid
from scheduler.sdk import arguments, host
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.options import OperatorArguments
from scheduler.sdk.definitions.outputs import RuntimeValue
from scheduler.sdk.execution.asset_events import take_metadata
from scheduler.sdk.execution.context import Context
from scheduler.sdk.execution.instances import PAST_NAMES

_OBJECTS = "dag", "dag_run", "task", "task_instance", "ti"  # in the context; `op_kwargs` never replaces them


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
        **kwargs: Unpack[OperatorArguments],
    ) -> None:
        super().__init__(**kwargs)
        if not callable(python_callable):
            raise Invalid(
                f"Task {self.task_id!r} has python_callable={python_callable!r}. Pass the function, uncalled."
            )
        self.python_callable = python_callable
        self.op_args = op_args or ()
        comes_later = isinstance(op_kwargs, RuntimeValue | str)
        self.op_kwargs: Any = op_kwargs if comes_later else arguments.mapping("op_kwargs", op_kwargs)
        if templates_exts:
            self.template_ext = templates_exts
        self.templates_dict = templates_dict

    def execute(self, context: Context) -> Any:
        context = context or {}  # a unit test may give none
        given = arguments.mapping("op_kwargs", self.op_kwargs)
        context["templates_dict"] = self.templates_dict
        merge_op_kwargs(context, given)
        self.op_kwargs = self.determine_kwargs(context)
        if unused := given.keys() - self.op_kwargs.keys():
            self.log.warning("The function takes no %s, so that is not passed.", ", ".join(sorted(map(repr, unused))))
        try:
            return take_metadata(self.execute_callable(), context)
        finally:
            self.op_kwargs = given

    def determine_kwargs(self, context: Context) -> Mapping[str, Any]:
        """Return the keyword arguments for the function."""
        return keywords_for(self.python_callable, self.op_args, self.op_kwargs, context)

    def execute_callable(self) -> Any:
        result = self.python_callable(*self.op_args, **self.op_kwargs)
        if inspect.iscoroutine(result):
            import asyncio

            return asyncio.run(result)
        return result

    def written_in_file(self) -> Any:
        return [super().written_in_file(), self.python_callable]


def merge_op_kwargs(context: Context, op_kwargs: Mapping[str, Any]) -> None:
    """Let callbacks see the function's arguments."""
    context.update({name: value for name, value in op_kwargs.items() if name not in _OBJECTS})


def keywords_for(
    function: Callable[..., Any], args: Sequence[Any], given: Mapping[str, Any], context: Context
) -> dict[str, Any]:
    """Return those of the given values and of the context's that the function takes, beside `args`."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # some built-in functions don't tell
        return dict(given)
    names = {parameter.name for parameter in parameters}
    if any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters):
        names.update(given, context, PAST_NAMES if host.names_past_success else ())
    positional = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    from_context = {name: context[name] for name in names.difference(positional[: len(args)]) if name in context}
    return from_context | {name: value for name, value in given.items() if name in names}

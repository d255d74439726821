"""`@task` and its forms, `@setup` and `@teardown`."""

import inspect
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, ParamSpec, Protocol, Self, Unpack, overload

from scheduler.common.errors import Invalid
from scheduler.sdk.arguments import SEE_DOCS
from scheduler.sdk.decorators.factory import Factory, Function, decorate
from scheduler.sdk.definitions.default_args import default_args_for, named_parameters
from scheduler.sdk.definitions.expansion import Expansion
from scheduler.sdk.definitions.groups import get_unique_task_id
from scheduler.sdk.definitions.mapping import MappedOperator, Partial
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.options import OtherPythonOptions, PythonOptions, SensorOptions, TaskOptions
from scheduler.sdk.definitions.outputs import XComArg
from scheduler.sdk.exceptions import FailTask, SkipTask
from scheduler.sdk.execution import providers
from scheduler.sdk.execution.context import Context
from scheduler.sdk.operators import other_python
from scheduler.sdk.operators.bash import BashOperator
from scheduler.sdk.operators.branching import BranchPythonOperator, ShortCircuitOperator
from scheduler.sdk.operators.python import PythonOperator
from scheduler.sdk.operators.sensors import PythonSensor

P = ParamSpec("P")
Condition = Callable[[Context], object]  # it may return its answer together with a reason


class _Options(TaskOptions, PythonOptions, OtherPythonOptions, SensorOptions, total=False):
    """What any form of `@task` takes. One that belongs to another form is refused when the file is read."""

    task_id: str
    env: dict[str, str] | None
    append_env: bool
    cwd: str | None
    output_encoding: str
    output_processor: Callable[[str], Any] | None
    ignore_downstream_trigger_rules: bool
    on_failure_fail_dagrun: bool
    python: str
    expect_pendulum: bool
    requirements: str | Iterable[str] | None
    python_version: str | None
    system_site_packages: bool
    pip_install_options: list[str] | None
    index_urls: str | Iterable[str] | None
    index_urls_from_connection_ids: str | Iterable[str] | None
    venv_cache_path: str | os.PathLike[str] | None


class _BashTask(PythonOperator, BashOperator):
    """Runs the command that its function returns."""

    template_fields = ("op_args", "op_kwargs", "env", "cwd")
    template_ext: Sequence[str] = ()

    def __init__(self, **kwargs: Any) -> None:
        kwargs["bash_command"] = ""
        super().__init__(**kwargs)

    def execute(self, context: Context) -> Any:
        command = PythonOperator.execute(self, context)
        if not (isinstance(command, str) and command.strip()):
            raise FailTask(f"a @task.bash function must return a command, not {command!r:.60}")
        self.template_ext = BashOperator.template_ext
        self.bash_command = self.render_template(command, context)
        return BashOperator.execute(self, context)


# What these functions return is not the task's result, so their annotation says nothing of `multiple_outputs`.
_NEVER_A_DICT = _BashTask, BranchPythonOperator, ShortCircuitOperator, PythonSensor


class _MappedCall(Partial):
    """What is mapped over goes to the function, and not to the operator."""

    def merged(self, mapped: dict[str, Any]) -> dict[str, Any]:
        return self.kwargs | {"op_kwargs": self.kwargs["op_kwargs"] | mapped}


@dataclass(eq=False, repr=False)
class TaskFactory(Factory, Generic[P]):
    kind: type[BaseOperator] = PythonOperator
    role: Callable[[BaseOperator], object] | None = None  # makes it a setup or a teardown

    def __call__(self, /, *args: P.args, **kwargs: P.kwargs) -> XComArg:
        return self._output(self.kind(**self._arguments(args, self._checked(kwargs, args))))

    def override(self, **options: Unpack[_Options]) -> Self:
        return replace(self, options={**self.options, **options})

    def expand(self, **arguments: Any) -> XComArg:
        return self._mapped(lambda task_id: Expansion(task_id, self._checked(arguments)))

    def expand_kwargs(self, sets: Any, *, strict: bool = True) -> XComArg:
        return self._mapped(lambda task_id: Expansion(task_id, sets=sets))

    def _mapped(self, expansion: Callable[[str], Expansion]) -> XComArg:
        call = _MappedCall(self.kind, self._arguments((), {}))
        call.check_names({})
        return self._output(MappedOperator(call, expansion, **call.shared))

    def _arguments(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        """Return the operator's arguments for one call of the function."""
        options = dict(self.options)
        wanted_id = options.get("task_id") or self.__name__
        options["task_id"] = get_unique_task_id(wanted_id, options.get("dag"), options.get("task_group"))
        if options.get("multiple_outputs") is None:
            options["multiple_outputs"] = self.kind not in _NEVER_A_DICT and _returns_dict(self.function)
        positional = inspect.signature(self.function).bind_partial(*args).arguments
        unfilled = set(named_parameters(self.function)) - positional.keys() - {"params"}
        defaults = {name: value for name, value in default_args_for(options).items() if name in unfilled}
        op_kwargs = defaults | self.shared | kwargs
        return options | {"python_callable": self.function, "op_args": args, "op_kwargs": op_kwargs}

    def _output(self, task: BaseOperator) -> XComArg:
        if self.role:
            self.role(task)
        return task.output


def _returns_dict(function: Function) -> bool:
    hint = getattr(function, "__annotations__", {}).get("return")
    if isinstance(hint, str):  # under `from __future__ import annotations`
        if "|" in re.sub(r"\[.*\]", "", hint):
            return False
        name = hint.partition("[")[0].rpartition(".")[2]
        if re.fullmatch("[dD]ict|(Mutable)?Mapping|defaultdict|OrderedDict", name):
            return True
        hint = function.__globals__.get(name)
    kind = getattr(hint, "__origin__", hint)
    is_data_frame = hasattr(kind, "ndim")
    return isinstance(kind, type) and hasattr(kind, "keys") and hasattr(kind, "items") and not is_data_frame


class _Decorator(Protocol):
    def __call__(self, function: Callable[P, Any], /) -> TaskFactory[P]: ...


class TaskDecorator:
    def __init__(self, make: Callable[[Function, dict[str, Any]], TaskFactory[...]]) -> None:
        self._make = make

    @overload
    def __call__(self, function: Callable[P, Any], /, **options: Unpack[_Options]) -> TaskFactory[P]: ...
    @overload
    def __call__(self, its_id: str = ..., /, **options: Unpack[_Options]) -> _Decorator: ...
    def __call__(self, function: Function | str | None = None, /, **options: Any) -> Any:
        return decorate(self._make, "task_id", function or options.pop("python_callable", None), options)


def decorator_for(kind: type[BaseOperator]) -> TaskDecorator:
    return TaskDecorator(lambda function, options: TaskFactory(function, options, kind=kind))


class _Guard(Protocol):
    def __call__(self, factory: TaskFactory[P], /) -> TaskFactory[P]: ...


def _skipping(condition: Condition, skips_when: bool, message: str | None) -> _Guard:
    def guard(factory: TaskFactory[P]) -> TaskFactory[P]:
        if not isinstance(factory, TaskFactory):
            raise Invalid("@task.run_if and @task.skip_if go above @task, and not in its place.")
        earlier = factory.options.get("pre_execute")

        def check(context: Context) -> None:
            if earlier:
                earlier(context)
            answer = condition(context)
            holds, reason = answer if isinstance(answer, tuple) else (answer, None)
            if bool(holds) == skips_when:
                raise SkipTask(reason or message or f"its condition is {bool(holds)}")

        return factory.override(pre_execute=check)

    return guard


class _Task(TaskDecorator):
    """`@task` makes a function a task. Calling it in a DAG adds the task, and gives its output to pass on."""

    python = decorator_for(PythonOperator)
    bash = decorator_for(_BashTask)
    branch = decorator_for(BranchPythonOperator)
    short_circuit = decorator_for(ShortCircuitOperator)
    sensor = decorator_for(PythonSensor)
    virtualenv = decorator_for(other_python.PythonVirtualenvOperator)
    external_python = decorator_for(other_python.ExternalPythonOperator)
    branch_virtualenv = decorator_for(other_python.BranchPythonVirtualenvOperator)
    branch_external_python = decorator_for(other_python.BranchExternalPythonOperator)

    def run_if(self, condition: Condition, skip_message: str | None = None) -> _Guard:
        """Put this above `@task` to skip the task unless the condition holds."""
        return _skipping(condition, False, skip_message)

    def skip_if(self, condition: Condition, skip_message: str | None = None) -> _Guard:
        return _skipping(condition, True, skip_message)

    def __getattr__(self, name: str) -> Any:
        """Return the form that a provider adds, such as `@task.sql`."""
        entry = None if name.startswith("_") else providers.find("task-decorators", "name", name)
        if not entry:
            raise AttributeError(f"neither minisched nor an installed provider has @task.{name}. {SEE_DOCS}")
        return providers.import_string(entry["class-name"])


def _in_role(function: Function, options: dict[str, Any], role: Callable[[BaseOperator], object]) -> TaskFactory[...]:
    factory = function if isinstance(function, TaskFactory) else TaskFactory(function, {})
    return replace(factory.override(**options), role=role)


def _setup(function: Function, options: dict[str, Any]) -> TaskFactory[...]:
    return _in_role(function, options, BaseOperator.as_setup)


def _teardown(function: Function, options: dict[str, Any]) -> TaskFactory[...]:
    fails_run = options.pop("on_failure_fail_dagrun", False)
    return _in_role(function, options, lambda made: made.as_teardown(on_failure_fail_dagrun=fails_run))


task = _Task(TaskFactory)
setup = TaskDecorator(_setup)
teardown = TaskDecorator(_teardown)

"""TaskFlow: functions as DAGs, tasks and groups."""

import functools
import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from scheduler.model.errors import Invalid, suggest
from scheduler.sdk.arguments import SEE_DOCS
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.edges import Node
from scheduler.sdk.definitions.groups import TaskGroup, free_suffix
from scheduler.sdk.definitions.mapping import MappedOperator, Partial
from scheduler.sdk.definitions.operator import BaseOperator, Context, default_args_for, named_parameters
from scheduler.sdk.definitions.outputs import Expansion, GroupArgument, XComArg
from scheduler.sdk.definitions.params import DagParam
from scheduler.sdk.exceptions import FailTask
from scheduler.sdk.operators.bash import BashOperator
from scheduler.sdk.operators.branching import BranchPythonOperator, ShortCircuitOperator
from scheduler.sdk.operators.python import PythonOperator
from scheduler.sdk.operators.sensors import PythonSensor

Function = Callable[..., Any]


def _with_or_without_options(make: Callable[[Function, dict[str, Any]], Any], first: str) -> Callable[..., Any]:
    """Let a decorator be written `@it`, `@it()`, `@it("its_id")` or `@it(option=...)`."""

    def decorator(function: Function | str | None = None, /, **options: Any) -> Any:
        if callable(function):
            return make(function, options)
        return lambda later: make(later, options | ({first: function} if function else {}))

    return decorator


def _dag(function: Function, options: dict[str, Any]) -> Function:
    @functools.wraps(function)
    def build(*args: Any, **kwargs: Any) -> DAG:
        given = inspect.signature(function).bind(*args, **kwargs)
        given.apply_defaults()
        options.setdefault("dag_id", function.__name__)
        with DAG(**options) as made:
            # The function's arguments become params, which a run's conf can override.
            function(**{name: DagParam(made, name, value) for name, value in given.arguments.items()})
        return made

    return build


class _BashTask(PythonOperator, BashOperator):
    """Runs the command that its function returns."""

    template_fields = ("op_args", "op_kwargs", "env", "cwd")
    template_ext: Sequence[str] = ()

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(bash_command="", **kwargs)

    def execute(self, context: Context) -> Any:
        command = PythonOperator.execute(self, context)
        if not (isinstance(command, str) and command.strip()):
            raise FailTask(f"a @task.bash function must return a command, not {command!r:.60}")
        self.template_ext = BashOperator.template_ext
        self.bash_command = self.render_template(command, context)
        return BashOperator.execute(self, context)


class _MappedCall(Partial):
    """What is mapped over goes to the function, and not to the operator."""

    def merged(self, mapped: dict[str, Any]) -> dict[str, Any]:
        return self.kwargs | {"op_kwargs": self.kwargs["op_kwargs"] | mapped}


@dataclass(eq=False)
class _Factory:
    function: Function
    options: dict[str, Any]
    shared: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.__wrapped__, self.__doc__ = self.function, self.function.__doc__
        self.__name__ = getattr(self.function, "__name__", "task")

    def __repr__(self) -> str:
        return f"the function {self.__name__}"

    def override(self, **options: Any) -> Self:
        return replace(self, options=self.options | options)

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


@dataclass(eq=False, repr=False)
class _TaskFactory(_Factory):
    kind: type[BaseOperator] = PythonOperator
    role: Callable[[BaseOperator], object] | None = None  # makes it a setup or a teardown

    def _arguments(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        options = dict(self.options)
        group = options.get("task_group") or TaskGroup.current(options.get("dag"))
        dag = options.get("dag") or (group.dag if group else DAG.current())
        name = options.get("task_id") or self.__name__
        options["task_id"] = name + free_suffix((group.prefix if group else "") + name, dag.task_dict if dag else ())
        if options.get("multiple_outputs") is None:
            options["multiple_outputs"] = self.kind is PythonOperator and _returns_dict(self.function)
        signature = inspect.signature(self.function)
        unfilled = set(named_parameters(self.function)) - signature.bind_partial(*args).arguments.keys() - {"params"}
        defaults = {name: value for name, value in default_args_for(options).items() if name in unfilled}
        op_kwargs = defaults | self.shared | kwargs
        return options | {"python_callable": self.function, "op_args": args, "op_kwargs": op_kwargs}

    def _output(self, task: BaseOperator) -> XComArg:
        if self.role:
            self.role(task)
        return task.output

    def __call__(self, *args: Any, **kwargs: Any) -> XComArg:
        return self._output(self.kind(**self._arguments(args, self._checked(kwargs, args))))

    def _mapped(self, expansion: Callable[[str], Expansion]) -> XComArg:
        call = _MappedCall(self.kind, self._arguments((), {}))
        call.check_names({})
        return self._output(MappedOperator(call, expansion, **call.shared))

    def expand(self, **arguments: Any) -> XComArg:
        return self._mapped(lambda task_id: Expansion(task_id, self._checked(arguments)))

    def expand_kwargs(self, sets: Any, *, strict: bool = True) -> XComArg:
        return self._mapped(lambda task_id: Expansion(task_id, sets=sets))


def _returns_dict(function: Function) -> bool:
    hint = getattr(function, "__annotations__", {}).get("return")
    if isinstance(hint, str):  # under `from __future__ import annotations`
        name = hint.partition("[")[0].rpartition(".")[2]
        optional = "|" in re.sub(r"\[.*\]", "", hint)
        is_dict = re.fullmatch("[dD]ict|(Mutable)?Mapping|defaultdict|OrderedDict", name)
        hint = None if optional else dict if is_dict else function.__globals__.get(name)
    kind = getattr(hint, "__origin__", hint)
    return isinstance(kind, type) and hasattr(kind, "keys") and hasattr(kind, "items") and not hasattr(kind, "ndim")


@dataclass(eq=False, repr=False)
class _GroupFactory(_Factory):
    def _group(self) -> TaskGroup:
        defaults: dict[str, Any] = {"group_id": self.__name__, "add_suffix_on_collision": True}
        return TaskGroup(**defaults | self.options)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with self._group() as group:
            result = self.function(*args, **self.shared | kwargs)
        return group if result is None else result

    def _mapped(self, make: Callable[[str], Expansion], names: list[str]) -> Any:
        parameters = inspect.signature(self.function).parameters
        with self._group() as group:
            if group.mapped_over:
                raise Invalid(f"Task group {group.group_id!r} is mapped inside a mapped group. Map one or the other.")
            group.mapped_over = expansion = make(group.group_id)
            defaults = {name: p.default for name, p in parameters.items() if p.default is not p.empty}
            result = self.function(**self.shared | {n: GroupArgument(expansion, n, defaults) for n in names})
        group.set_upstream(expansion.sources)
        return result if isinstance(result, Node | list | tuple | dict) else group

    def expand(self, **arguments: Any) -> Any:
        return self._mapped(lambda group_id: Expansion(group_id, self._checked(arguments)), list(arguments))

    def expand_kwargs(self, sets: Any) -> Any:
        names = [name for name in inspect.signature(self.function).parameters if name not in self.shared]
        return self._mapped(lambda group_id: Expansion(group_id, sets=sets), names)


def _task_of(kind: type[BaseOperator]) -> Callable[..., Any]:
    return _with_or_without_options(lambda function, options: _TaskFactory(function, options, kind=kind), "task_id")


class _Task:
    """`@task` makes a function a task. Calling it in a DAG adds the task, and gives its output to pass on."""

    __call__ = python = staticmethod(_task_of(PythonOperator))
    bash = staticmethod(_task_of(_BashTask))
    branch = staticmethod(_task_of(BranchPythonOperator))
    short_circuit = staticmethod(_task_of(ShortCircuitOperator))
    sensor = staticmethod(_task_of(PythonSensor))

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"minisched doesn't support @task.{name}. {SEE_DOCS}")


def _in_role(function: Function, options: dict[str, Any], role: Callable[[BaseOperator], object]) -> _TaskFactory:
    factory = function if isinstance(function, _TaskFactory) else _TaskFactory(function, {})
    return replace(factory.override(**options), role=role)


def _teardown(function: Function, options: dict[str, Any]) -> _TaskFactory:
    fails = options.pop("on_failure_fail_dagrun", False)
    return _in_role(function, options, lambda made: made.as_teardown(on_failure_fail_dagrun=fails))


dag = _with_or_without_options(_dag, "dag_id")
task = _Task()
task_group = _with_or_without_options(_GroupFactory, "group_id")
setup = _with_or_without_options(
    lambda function, options: _in_role(function, options, BaseOperator.as_setup), "task_id"
)
teardown = _with_or_without_options(_teardown, "task_id")

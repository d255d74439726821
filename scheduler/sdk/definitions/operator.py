"""The base of every task."""

import functools
import inspect
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import pendulum

from scheduler.model.errors import Invalid
from scheduler.model.spec import DEFAULT_POOL, DEFAULT_QUEUE
from scheduler.model.states import TriggerRule
from scheduler.sdk import arguments
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.edges import Node, nodes
from scheduler.sdk.definitions.groups import TaskGroup
from scheduler.sdk.definitions.outputs import RETURN_VALUE, Expansion, XComArg, sources
from scheduler.sdk.definitions.params import Params
from scheduler.sdk.execution import outside_text
from scheduler.sdk.execution.variables import LoggingMixin

if TYPE_CHECKING:
    from scheduler.sdk.definitions.mapping import Partial

Context = dict[str, Any]
Callbacks = Callable[[Context], object] | Sequence[Callable[[Context], object]] | None

_HARMLESS = {
    *("doc", "doc_json", "doc_md", "doc_rst", "doc_yaml", "task_display_name", "map_index_template", "logger_name"),
    *("provide_context", "ignore_first_depends_on_past", "wait_for_past_depends_before_skipping", "inlets"),
    *("allow_nested_operators", "show_return_value_in_logs", "sla"),
}
_OFF = dict.fromkeys(["executor", "executor_config", "outlets", "resources", "run_as_user", "retry_policy"])


def named_parameters(function: Callable[..., Any]) -> list[str]:
    found = inspect.signature(function).parameters.values()
    return [
        parameter.name for parameter in found if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    ]


def default_args_for(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `default_args` in force for a task that is made here and now with these arguments."""
    group = options.get("task_group") or TaskGroup.current(options.get("dag"))
    dag = options.get("dag") or (group.dag if group else DAG.current())
    own = arguments.mapping("default_args", options.get("default_args"))
    return arguments.merge_defaults(dag.default_args if dag else {}, group.default_args if group else {}, own)


def _constructor(init: Callable[..., None]) -> Callable[..., None]:
    """Fill the named arguments from the `default_args` in force, and wait for the outputs that were passed in."""
    names = named_parameters(init)[1:]
    takes_any = any(p.kind == p.VAR_KEYWORD for p in inspect.signature(init).parameters.values())

    @functools.wraps(init)
    def construct(self: "BaseOperator", *args: Any, **kwargs: Any) -> None:
        if outermost := "_defaults" not in vars(self):
            self._defaults = default_args_for(kwargs)
        elif kwargs.get("default_args"):
            self._defaults = arguments.merge_defaults(self._defaults, kwargs["default_args"])
        if takes_any:
            # A subclass's constructor may look at these.
            original = self.stands_in_for
            group = kwargs.get("task_group") or (
                original.task_group if original else TaskGroup.current(kwargs.get("dag"))
            )
            dag = kwargs.get("dag") or (original.dag if original else group.dag if group else DAG.current())
            kwargs |= {"default_args": self._defaults, "task_group": group, "dag": dag} if outermost else {}
        elif "default_args" not in names:
            kwargs.pop("default_args", None)
        unfilled = self.ignores_defaults
        filled = {
            name: self._defaults[name] for name in names[len(args) :] if name in self._defaults and name not in unfilled
        }
        init(self, *args, **filled | kwargs)
        if outermost:
            if "task_id" not in vars(self):
                raise Invalid(f"{type(self).__name__}.__init__ must call super().__init__(**kwargs).")
            self.wait_for_inputs()

    return construct


class BaseOperator(Node, LoggingMixin):
    """One task. A subclass does its work in `execute`, and names its templated attributes in `template_fields`."""

    template_fields: Sequence[str] = ()
    template_ext: Sequence[str] = ()  # a field whose text ends in one of these names a template file
    _scopes: ClassVar[list[list["BaseOperator"]]] = []  # the tasks made in each open `with teardown:` block
    _defaults: dict[str, Any]
    stands_in_for: "BaseOperator | None" = None  # on the copy of a mapped task, which joins no DAG
    values_from_tasks: Sequence[Any] = ()  # on such a copy, those of its arguments that are never rendered
    tasks_it_may_skip: Literal["none", "next", "all"] = "none"
    feeds_a_mapping = False  # another task is mapped over what it returns
    ignores_defaults: ClassVar[Collection[str]] = ()  # arguments that it doesn't take from `default_args`

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if isinstance(fields := cls.template_fields, str):  # ("name") without its comma
            cls.template_fields = (fields,)
        if "__init__" in vars(cls):
            cls.__init__ = _constructor(cls.__init__)  # type: ignore[method-assign]

    @_constructor
    def __init__(
        self,
        task_id: str,
        *,
        dag: DAG | None = None,
        task_group: TaskGroup | None = None,
        owner: str = "airflow",
        params: dict[str, Any] | None = None,
        trigger_rule: str = TriggerRule.ALL_SUCCESS,
        depends_on_past: bool = False,
        wait_for_downstream: bool = False,
        start_date: datetime | None = None,
        end_date: datetime | None = None,
        retries: int | None = 0,
        retry_delay: timedelta | float = timedelta(minutes=5),
        retry_exponential_backoff: float = False,
        max_retry_delay: timedelta | float | None = None,
        execution_timeout: timedelta | float | None = None,
        pool: str | None = DEFAULT_POOL,
        pool_slots: int = 1,
        priority_weight: int = 1,
        weight_rule: str = "downstream",
        queue: str | None = DEFAULT_QUEUE,
        max_active_tis_per_dag: int | None = None,
        task_concurrency: int | None = None,
        max_active_tis_per_dagrun: int | None = None,
        do_xcom_push: bool = True,
        multiple_outputs: bool = False,
        email: str | Sequence[str] | None = None,
        email_on_failure: bool = True,
        email_on_retry: bool = True,
        on_execute_callback: Callbacks = None,
        on_success_callback: Callbacks = None,
        on_failure_callback: Callbacks = None,
        on_retry_callback: Callbacks = None,
        on_skipped_callback: Callbacks = None,
        pre_execute: Callable[[Context], object] | None = None,
        post_execute: Callable[[Context, Any], object] | None = None,
        render_template_as_native_obj: bool | None = None,
        default_args: dict[str, Any] | None = None,
        **others: Any,
    ) -> None:
        # The values are checked when the DAG is turned into its spec, since a file may still change them.
        self.task_group = task_group or TaskGroup.current(dag)
        self.task_id = arguments.identifier("task_id", task_id)
        others = {name: value for name, value in self._defaults.items() if name in _OFF} | others
        known = type(self).argument_names() if others.keys() - _HARMLESS else ()
        arguments.refuse_others(f"Task {task_id!r}", others, known=known, harmless=_HARMLESS, off=_OFF)
        super().__init__()
        self.owner = owner
        self.params: dict[str, Any] = Params(self._defaults.get("params") or {})
        self.params.update(arguments.mapping("params", params))
        self.render_template_as_native_obj = render_template_as_native_obj
        described = self._defaults | others
        self.doc_md, self.map_index_template = described.get("doc_md"), described.get("map_index_template")
        self.label, self._display_name = task_id, others.get("task_display_name")
        self.waits_to_skip = described.get("wait_for_past_depends_before_skipping")
        self.trigger_rule, self.sla = trigger_rule, others.get("sla", self._defaults.get("sla"))
        self.depends_on_past, self.wait_for_downstream = depends_on_past, wait_for_downstream
        self.own_start_date = arguments.instant("start_date", start_date)
        self.own_end_date = arguments.instant("end_date", end_date)
        self.retries, self.retry_delay, self.execution_timeout = retries, retry_delay, execution_timeout
        self.retry_exponential_backoff, self.max_retry_delay = retry_exponential_backoff, max_retry_delay
        self.pool, self.pool_slots, self.queue = pool or DEFAULT_POOL, pool_slots, queue
        self.priority_weight, self.weight_rule = priority_weight, weight_rule
        self.max_active_tis_per_dag = max_active_tis_per_dag or task_concurrency
        self.max_active_tis_per_dagrun = max_active_tis_per_dagrun
        self.do_xcom_push, self.multiple_outputs = do_xcom_push, multiple_outputs
        self.email, self.email_on_failure, self.email_on_retry = email, email_on_failure, email_on_retry
        self.on_execute_callback, self.on_success_callback = on_execute_callback, on_success_callback
        self.on_failure_callback, self.on_retry_callback = on_failure_callback, on_retry_callback
        self.on_skipped_callback = on_skipped_callback
        self.pre_execute_hook, self.post_execute_hook = pre_execute, post_execute

        self.is_setup = self.is_teardown = self.on_failure_fail_dagrun = False
        self.upstream_task_ids: set[str] = set()
        self.downstream_task_ids: set[str] = set()
        self.edge_labels: dict[str, str] = {}
        self.mapped_over: Expansion | None = None
        self.declared_at = arguments.called_at()
        self._dag: DAG | None = None
        self._join(dag)

    def _join(self, dag: DAG | None) -> None:
        if original := self.stands_in_for:
            places = "task_id", "task_group", "_dag", "mapped_over", "upstream_task_ids", "downstream_task_ids"
            vars(self).update({name: vars(original)[name] for name in places})
            return
        if group := self.task_group:
            self.task_id, self.mapped_over = group.prefix + self.task_id, group.mapped_over
            group.children[self.task_id] = self
        self.dag = dag or (group.dag if group else DAG.current())
        for made in self._scopes:
            made.append(self)

    @classmethod
    def argument_names(cls) -> set[str]:
        inits = (vars(base)["__init__"] for base in cls.__mro__[:-1] if "__init__" in vars(base))
        return {name for init in inits for name in named_parameters(init)} | _HARMLESS | _OFF.keys()

    @classmethod
    def partial(cls, **kwargs: Any) -> "Partial":
        """Give the arguments that all copies of a mapped task share. `.expand()` follows."""
        from scheduler.sdk.definitions.mapping import Partial

        return Partial(cls, kwargs)

    # What a subclass may override

    def execute(self, context: Context) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no execute method")

    def pre_execute(self, context: Context) -> None:
        """Prepare, before `execute`."""

    def post_execute(self, context: Context, result: Any = None) -> None:
        """Follow up, after `execute` and before its result is pushed."""

    def prepare_template(self) -> None:
        """Adjust the templated fields, before they are rendered."""

    def render_template_fields(self, context: Context, jinja_env: object = None) -> None:
        from scheduler.sdk.execution.templates import Renderer

        Renderer(self, context, self.values_from_tasks).render_fields()

    def on_kill(self) -> None:
        """Clean up when the task is stopped or times out."""

    # What a subclass may call

    @staticmethod
    def xcom_push(context: Context, key: str, value: Any) -> None:
        context["ti"].xcom_push(key, value)

    @staticmethod
    def xcom_pull(context: Context, *args: Any, **kwargs: Any) -> Any:
        return context["ti"].xcom_pull(*args, **kwargs)

    def render_template(self, content: Any, context: Context, jinja_env: object = None) -> Any:
        from scheduler.sdk.execution.templates import Renderer

        return Renderer(self, context, outside_text.received).render(content)

    def get_template_env(self, dag: DAG | None = None) -> Any:
        from scheduler.sdk.execution.templates import environment

        if not (dag := dag or self.dag):
            raise Invalid(f"Task {self.task_id!r} is in no DAG, so it has no templates.")
        return environment(self, dag)

    def written_in_file(self) -> Any:
        """Return the code and the values that the DAG file gave this task, in which its own templates stand."""
        return self.stands_in_for.written_in_file() if self.stands_in_for else type(self)

    def lint(self) -> Iterator[str]:
        """Yield what is doubtful in its arguments."""
        if self.waits_to_skip:
            yield "`wait_for_past_depends_before_skipping` is ignored: a skip never waits for the earlier run."
        if type(self).get_template_env is not BaseOperator.get_template_env:
            yield "its own `get_template_env` is not used. Give the DAG `jinja_environment_kwargs`."

    # Its place in the graph

    def __repr__(self) -> str:
        return f"<Task({self.task_type}): {vars(self).get('task_id')}>"

    @property
    def operator_class(self) -> type["BaseOperator"]:
        return type(self)

    @property
    def task_type(self) -> str:
        return self.operator_class.__name__

    @property
    def operator_name(self) -> str:
        return self.task_type

    @property
    def task_display_name(self) -> str:
        return str(self._display_name or self.task_id)

    @property
    def start_date(self) -> Any:
        return _with_pendulum(self.own_start_date or (self.dag.start_date if self.dag else None))

    @start_date.setter
    def start_date(self, value: Any) -> None:
        self.own_start_date = value

    @property
    def end_date(self) -> Any:
        return _with_pendulum(self.own_end_date or (self.dag.end_date if self.dag else None))

    @end_date.setter
    def end_date(self, value: Any) -> None:
        self.own_end_date = value

    def has_dag(self) -> bool:
        return self.dag is not None

    @property
    def dag(self) -> DAG | None:
        return self._dag

    @dag.setter
    def dag(self, dag: DAG | None) -> None:
        if dag:
            dag.add_task(self)

    @property
    def dag_id(self) -> str | None:
        return self.dag.dag_id if self.dag else None

    @property
    def output(self) -> XComArg:
        return XComArg(self, RETURN_VALUE)

    @property
    def roots(self) -> list["BaseOperator"]:
        return [self]

    @property
    def upstream_list(self) -> list["BaseOperator"]:
        return [self.dag.task_dict[name] for name in sorted(self.upstream_task_ids) if self.dag]

    @property
    def downstream_list(self) -> list["BaseOperator"]:
        return [self.dag.task_dict[name] for name in sorted(self.downstream_task_ids) if self.dag]

    def get_direct_relative_ids(self, upstream: bool = False) -> set[str]:
        return self.upstream_task_ids if upstream else self.downstream_task_ids

    def get_direct_relatives(self, upstream: bool = False) -> list["BaseOperator"]:
        return self.upstream_list if upstream else self.downstream_list

    def get_flat_relatives(self, upstream: bool = False) -> list["BaseOperator"]:
        return [self.dag.task_dict[name] for name in sorted(self.get_flat_relative_ids(upstream=upstream)) if self.dag]

    def get_flat_relative_ids(self, *, upstream: bool = False) -> set[str]:
        found, edge = set[str](), [self]
        while edge:
            task = edge.pop()
            fresh = [t for t in (task.upstream_list if upstream else task.downstream_list) if t.task_id not in found]
            found.update(relative.task_id for relative in fresh)
            edge += fresh
        return found

    def add_edge_to(self, other: "BaseOperator", label: str | None = None) -> None:
        if not (dag := self.dag or other.dag):
            raise Invalid(f"Neither {self.task_id!r} nor {other.task_id!r} is in a DAG. Make them inside `with DAG`.")
        dag.add_tasks([self, other])
        self.downstream_task_ids.add(other.task_id)
        other.upstream_task_ids.add(self.task_id)
        if label:
            other.edge_labels[self.task_id] = label

    def templated_values(self) -> Any:
        return [getattr(self, name, None) for name in self.template_fields]

    def wait_for_inputs(self) -> None:
        for source in () if self.stands_in_for else sources(self.templated_values()):
            source.add_edge_to(self)

    def as_setup(self) -> Self:
        self.is_setup = True
        return self

    def as_teardown(
        self, *, setups: Node | Iterable[Node] | None = None, on_failure_fail_dagrun: bool | None = None
    ) -> Self:
        """Make this run when all before it has ended, however that went, if one of its setups succeeded."""
        self.is_teardown, self.trigger_rule = True, TriggerRule.ALL_DONE_SETUP_SUCCESS
        if on_failure_fail_dagrun is not None:
            self.on_failure_fail_dagrun = on_failure_fail_dagrun
        for setup in (task for node in nodes(setups or ()) for task in node.roots):
            setup.as_setup().add_edge_to(self)
        return self

    def __enter__(self) -> Self:
        """Put the tasks made in the block between this teardown and its setups."""
        if not (self.is_setup or self.is_teardown):
            raise Invalid(f"Task {self.task_id!r} is no setup or teardown, so it can't open a `with` block.")
        self._scopes.append([])
        return self

    def __exit__(self, *_: object) -> None:
        made = {task.task_id: task for task in self._scopes.pop()}
        setups = [self] if self.is_setup else [task for task in self.upstream_list if task.is_setup]
        teardowns = [self] if self.is_teardown else [task for task in self.downstream_list if task.is_teardown]
        for task in made.values():
            if made.keys().isdisjoint(task.upstream_task_ids):
                task.set_upstream(setups)
            if made.keys().isdisjoint(task.downstream_task_ids):
                task.set_downstream(teardowns)


def _with_pendulum(value: Any) -> Any:
    return pendulum.instance(value) if isinstance(value, datetime) and value.tzinfo else value


class EmptyOperator(BaseOperator):
    """Does nothing, and takes no slot. It joins or groups other tasks."""

    def execute(self, context: Context) -> None:
        pass

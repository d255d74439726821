"""The base of every task."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NoReturn, Self, Unpack

import pendulum

from scheduler.common.errors import Invalid
from scheduler.core.model.spec import DEFAULT_POOL
from scheduler.core.model.states import TriggerRule
from scheduler.sdk import arguments, host
from scheduler.sdk.assets import as_list
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.default_args import apply_defaults, named_parameters, show_keywords
from scheduler.sdk.definitions.edges import Node, nodes
from scheduler.sdk.definitions.expansion import Expansion
from scheduler.sdk.definitions.groups import enclosing
from scheduler.sdk.definitions.options import Duration, TaskOptions, UnsupportedTaskOptions, keys
from scheduler.sdk.definitions.outputs import XComArg, sources
from scheduler.sdk.definitions.params import Params
from scheduler.sdk.execution.context import Context
from scheduler.sdk.execution.rendering import Templater
from scheduler.sdk.execution.triggers import TRIGGER_FAILED, BaseTrigger, TaskDeferred
from scheduler.sdk.execution.variables import LoggingMixin

if TYPE_CHECKING:
    from scheduler.sdk.definitions.mapping import Partial

_SUPPORTED = {*keys(TaskOptions)} - {*keys(UnsupportedTaskOptions)}
# The copy of a mapped task takes these attributes from the task that it stands in for.
_PLACE_IN_GRAPH = "task_id", "task_group", "_dag", "mapped_over", "upstream_task_ids", "downstream_task_ids"


class BaseOperator(Node, Templater, LoggingMixin):
    """One task. A subclass does its work in `execute`, and names its templated attributes in `template_fields`."""

    _scopes: ClassVar[list[list["BaseOperator"]]] = []  # the tasks made in each open `with teardown:` block
    _defaults: dict[str, Any]
    stands_in_for: "BaseOperator | None" = None  # on the copy of a mapped task, which joins no DAG
    tasks_it_may_skip: Literal["none", "next", "all"] = "none"
    operator_extra_links: Collection[Any] = ()  # providers add to these, which are not shown
    template_fields_renderers: ClassVar[dict[str, str]] = {}
    feeds_a_mapping = False  # another task is mapped over what it returns
    ignores_defaults: ClassVar[Collection[str]] = ()  # arguments that it doesn't take from `default_args`

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if isinstance(fields := cls.template_fields, str):  # ("name") without its comma
            cls.template_fields = (fields,)
        if "__init__" in vars(cls):
            cls.__init__ = apply_defaults(cls.__init__)  # type: ignore[method-assign]

    def __init__(self, task_id: str, **options: Unpack[TaskOptions]) -> None:
        # The values are checked when the DAG is turned into its spec, since a file may still change them.
        self.task_group, dag = enclosing(options.get("task_group"), options.get("dag"))
        self.task_id = arguments.identifier("task_id", task_id)
        self._check_names(options)
        super().__init__()
        defaults = host.settings().defaults
        self.owner = options.get("owner", defaults.owner)
        self.params: dict[str, Any] = Params(self._defaults.get("params") or {})
        self.params.update(arguments.mapping("params", options.get("params")))
        self.render_template_as_native_obj = options.get("render_template_as_native_obj")
        self.do_xcom_push = options.get("do_xcom_push", True)
        self.multiple_outputs = options.get("multiple_outputs", False)
        self.inlets = as_list(options.get("inlets"))
        self.outlets = as_list(options.get("outlets"))

        self.label = task_id
        self._display_name = options.get("task_display_name")
        self.doc_md = options.get("doc_md")
        self.map_index_template = options.get("map_index_template")
        self.sla = options.get("sla")
        self.wait_for_past_depends_before_skipping = options.get("wait_for_past_depends_before_skipping")

        self.trigger_rule = options.get("trigger_rule", TriggerRule.ALL_SUCCESS)
        self.depends_on_past = options.get("depends_on_past", False)
        self.wait_for_downstream = options.get("wait_for_downstream", False)
        self.own_start_date = arguments.instant("start_date", options.get("start_date"))
        self.own_end_date = arguments.instant("end_date", options.get("end_date"))

        self.retries = options.get("retries", defaults.retries)
        self.retry_delay = options.get("retry_delay", timedelta(seconds=defaults.retry_delay))
        self.retry_exponential_backoff = options.get("retry_exponential_backoff", False)
        self.max_retry_delay = options.get("max_retry_delay")
        self.execution_timeout = options.get("execution_timeout", timedelta(seconds=defaults.execution_timeout) or None)

        self.pool = options.get("pool") or DEFAULT_POOL
        self.pool_slots = options.get("pool_slots", 1)
        self.queue = options.get("queue", defaults.queue)
        self.priority_weight = options.get("priority_weight", 1)
        self.weight_rule = options.get("weight_rule", defaults.weight_rule)
        self.max_active_tis_per_dag = options.get("max_active_tis_per_dag") or options.get("task_concurrency")
        self.max_active_tis_per_dagrun = options.get("max_active_tis_per_dagrun")

        self.email = options.get("email")
        self.email_on_failure = options.get("email_on_failure", defaults.email_on_failure)
        self.email_on_retry = options.get("email_on_retry", defaults.email_on_retry)
        self.on_execute_callback = options.get("on_execute_callback")
        self.on_success_callback = options.get("on_success_callback")
        self.on_failure_callback = options.get("on_failure_callback")
        self.on_retry_callback = options.get("on_retry_callback")
        self.on_skipped_callback = options.get("on_skipped_callback")
        self.pre_execute_hook = options.get("pre_execute")
        self.post_execute_hook = options.get("post_execute")
        self.own_source_files = arguments.patterns("source_files", options.get("source_files"))

        self.is_setup = self.is_teardown = self.on_failure_fail_dagrun = False
        self.upstream_task_ids: set[str] = set()
        self.downstream_task_ids: set[str] = set()
        self.edge_labels: dict[str, str] = {}
        self.mapped_over: Expansion | None = None
        self.declared_at = arguments.called_at()
        self._join(dag)

    def _check_names(self, options: TaskOptions) -> None:
        doubtful = {name: value for name, value in options.items() if name not in _SUPPORTED}
        known = self.argument_names() if doubtful else ()
        arguments.refuse_others(f"Task {self.task_id!r}", doubtful, known=known, off=keys(UnsupportedTaskOptions))

    def refuse_unsupported(self) -> None:
        """Refuse the same where it is an attribute."""
        given = {name: getattr(self, name, None) for name in ("run_as_user", "executor_config")}
        # An operator may use these names for things of its own.
        for name, as_in_airflow in {"executor": str, "resources": dict, "retry_policy": object}.items():
            value = vars(self).get(name)
            if value is not None and isinstance(value, as_in_airflow) and name not in self.own_argument_names():
                given[name] = value
        arguments.refuse_others(f"Task {self.task_id!r}", given, off=given)

    def _join(self, dag: DAG | None) -> None:
        if original := self.stands_in_for:
            vars(self).update({name: vars(original)[name] for name in _PLACE_IN_GRAPH})
            return
        if group := self.task_group:
            self.task_id = group.prefix + self.task_id
            self.mapped_over = group.mapped_over
            group.children[self.task_id] = self
        self.dag = dag
        for made in self._scopes:
            made.append(self)

    @classmethod
    def argument_names(cls) -> set[str]:
        return cls.own_argument_names().union(keys(TaskOptions))

    @classmethod
    def own_argument_names(cls) -> set[str]:
        inits = (vars(base)["__init__"] for base in cls.__mro__[:-1] if "__init__" in vars(base))
        return {name for init in inits for name in named_parameters(init)}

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
        """Adjust the templated fields, after template files are read and before anything is rendered."""

    def on_kill(self) -> None:
        """Clean up when the task is stopped or times out."""

    # What a subclass may call

    @staticmethod
    def xcom_push(context: Context, key: str, value: Any) -> None:
        context["ti"].xcom_push(key, value)

    @staticmethod
    def xcom_pull(context: Context, *args: Any, **kwargs: Any) -> Any:
        return context["ti"].xcom_pull(*args, **kwargs)

    def defer(
        self,
        *,
        trigger: BaseTrigger,
        method_name: str,
        kwargs: dict[str, Any] | None = None,
        timeout: Duration | None = None,
    ) -> NoReturn:
        """Leave the method that is running, wait for the trigger's first event, and go on in the method named."""
        raise TaskDeferred(trigger=trigger, method_name=method_name, kwargs=kwargs, timeout=timeout)

    def resume_execution(self, next_method: str, next_kwargs: dict[str, Any] | None, context: Context) -> Any:
        """Go on after a trigger has fired, failed or timed out."""
        if next_method == TRIGGER_FAILED:
            raise (next_kwargs or {})["error"]
        return getattr(self, next_method)(context, **next_kwargs or {})

    def written_in_file(self) -> Any:
        return self.stands_in_for.written_in_file() if self.stands_in_for else type(self)

    def lint(self) -> Iterator[str]:
        """Yield what is doubtful in its arguments."""
        if self.wait_for_past_depends_before_skipping:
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
        return XComArg(self)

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
        found: set[str] = set()
        todo: list[BaseOperator] = [self]
        while todo:
            for relative in todo.pop().get_direct_relatives(upstream):
                if relative.task_id not in found:
                    found.add(relative.task_id)
                    todo.append(relative)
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
        if self.stands_in_for:
            return
        for source in sources(self.templated_values()):
            source.add_edge_to(self)

    def as_setup(self) -> Self:
        self.is_setup = True
        return self

    def as_teardown(
        self, *, setups: Node | Iterable[Node] | None = None, on_failure_fail_dagrun: bool | None = None
    ) -> Self:
        """Make this run when all before it has ended, however that went, if one of its setups succeeded."""
        self.is_teardown = True
        self.trigger_rule = TriggerRule.ALL_DONE_SETUP_SUCCESS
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


# A display name is one task's own, so `default_args` doesn't give it.
_FROM_DEFAULTS = [name for name in keys(TaskOptions) if name != "task_display_name"]
BaseOperator.__init__ = apply_defaults(BaseOperator.__init__, _FROM_DEFAULTS)  # type: ignore[method-assign]
show_keywords(BaseOperator.__init__, keys(TaskOptions))

"""The base of every task."""

import functools
import inspect
import logging
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any, ClassVar, Self, TypeVar

from scheduler.authoring import arguments
from scheduler.authoring.dag import DAG
from scheduler.model.errors import Invalid, suggest
from scheduler.model.spec import TaskSpec
from scheduler.model.states import TriggerRule

Context = dict[str, Any]
Tasks = TypeVar("Tasks", bound="BaseOperator | Iterable[BaseOperator]")

_HARMLESS = {
    *("doc", "doc_json", "doc_md", "doc_rst", "doc_yaml", "task_display_name", "map_index_template", "logger_name"),
    *("email", "email_on_failure", "email_on_retry", "do_xcom_push", "provide_context"),
}
_OFF: dict[str, Any] = {"pool": "default_pool", "pool_slots": 1, "priority_weight": 1, "queue": "default"}
_OFF |= dict.fromkeys(
    [
        *("executor", "executor_config", "inlets", "outlets", "resources", "run_as_user", "sla"),
        *("max_active_tis_per_dag", "max_active_tis_per_dagrun", "task_concurrency", "wait_for_downstream"),
        *("on_execute_callback", "on_failure_callback", "on_retry_callback", "on_skipped_callback"),
        *("on_success_callback", "retry_exponential_backoff", "max_retry_delay", "task_group"),
    ]
)


def _with_default_args(init: Callable[..., None]) -> Callable[..., None]:
    """Fill a constructor's named arguments from the `default_args` in force."""
    named = [p for p in inspect.signature(init).parameters.values() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    names = [parameter.name for parameter in named[1:]]

    @functools.wraps(init)
    def construct(self: "BaseOperator", *args: Any, **kwargs: Any) -> None:
        if "_defaults" not in vars(self):  # the outermost constructor settles them for all
            dag = kwargs.get("dag") or (DAG.entered[-1] if DAG.entered else None)
            own = arguments.mapping("default_args", kwargs.pop("default_args", None))
            self._defaults = (dag.default_args if dag else {}) | own
        init(
            self,
            *args,
            **{name: self._defaults[name] for name in names[len(args) :] if name in self._defaults} | kwargs,
        )

    return construct


class BaseOperator:
    """One task. A subclass does its work in `execute`, and names its templated attributes in `template_fields`."""

    template_fields: ClassVar[Sequence[str]] = ()
    _defaults: dict[str, Any]

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "__init__" in vars(cls):
            cls.__init__ = _with_default_args(cls.__init__)  # type: ignore[method-assign]

    @_with_default_args
    def __init__(
        self,
        task_id: str,
        *,
        dag: DAG | None = None,
        owner: str = "airflow",
        retries: int | None = 0,
        retry_delay: timedelta | float = timedelta(minutes=5),
        execution_timeout: timedelta | float | None = None,
        depends_on_past: bool = False,
        trigger_rule: str = TriggerRule.ALL_SUCCESS,
        start_date: datetime | None = None,
        end_date: datetime | None = None,
        params: dict[str, Any] | None = None,
        **others: Any,
    ) -> None:
        self.task_id = arguments.identifier("task_id", task_id)
        others = {name: value for name, value in self._defaults.items() if name in _OFF} | others
        inits = (vars(cls)["__init__"] for cls in type(self).__mro__ if "__init__" in vars(cls))
        known = (
            [name for init in inits for name in inspect.signature(init).parameters] if others.keys() - _HARMLESS else []
        )
        arguments.refuse_others(f"Task {task_id!r}", others, known=known, harmless=_HARMLESS, off=_OFF)
        self.owner = owner
        self.retries = arguments.whole("retries", retries or 0, 0)
        self.retry_delay = arguments.duration("retry_delay", retry_delay)
        self.execution_timeout = (
            arguments.duration("execution_timeout", execution_timeout) if execution_timeout else None
        )
        self.depends_on_past = arguments.flag("depends_on_past", depends_on_past)
        self.trigger_rule = _trigger_rule(trigger_rule)
        self.start_date = arguments.instant("start_date", start_date)
        self.end_date = arguments.instant("end_date", end_date)
        self.params = arguments.mapping("params", params)
        self.upstream_task_ids: set[str] = set()
        self.downstream_task_ids: set[str] = set()
        self._dag: DAG | None = None
        self.dag = dag or (DAG.entered[-1] if DAG.entered else None)

    def execute(self, context: Context) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no execute method")

    def on_kill(self) -> None:
        """Clean up when the task is stopped or times out."""

    def __repr__(self) -> str:
        return f"<Task({type(self).__name__}): {self.task_id}>"

    @property
    def log(self) -> logging.Logger:
        return logging.getLogger("airflow.task")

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

    def set_downstream(self, others: "BaseOperator | Iterable[BaseOperator]") -> None:
        for other in _tasks(others):
            dag = self.dag or other.dag
            if not dag:
                raise Invalid(
                    f"Neither {self.task_id!r} nor {other.task_id!r} is in a DAG. Make them inside `with DAG`."
                )
            dag.add_tasks([self, other])
            self.downstream_task_ids.add(other.task_id)
            other.upstream_task_ids.add(self.task_id)

    def set_upstream(self, others: "BaseOperator | Iterable[BaseOperator]") -> None:
        for other in _tasks(others):
            other.set_downstream(self)

    def __rshift__(self, others: Tasks) -> Tasks:
        self.set_downstream(others)
        return others

    def __lshift__(self, others: Tasks) -> Tasks:
        self.set_upstream(others)
        return others

    def __rrshift__(self, others: Iterable["BaseOperator"]) -> Self:
        self.set_upstream(others)
        return self

    def __rlshift__(self, others: Iterable["BaseOperator"]) -> Self:
        self.set_downstream(others)
        return self

    def to_spec(self) -> TaskSpec:
        # Checked again, since a file may set these attributes after the task is made.
        timeout = self.execution_timeout
        return TaskSpec(
            task_id=self.task_id,
            upstream=tuple(sorted(self.upstream_task_ids)),
            trigger_rule=_trigger_rule(self.trigger_rule),
            retries=arguments.whole("retries", self.retries or 0, 0),
            retry_delay=arguments.duration("retry_delay", self.retry_delay).total_seconds(),
            timeout=arguments.duration("execution_timeout", timeout).total_seconds() if timeout else None,
            depends_on_past=bool(self.depends_on_past),
            empty=type(self).execute is EmptyOperator.execute,
        )


class EmptyOperator(BaseOperator):
    """Does nothing, and takes no slot. It joins or groups other tasks."""

    def execute(self, context: Context) -> None:
        pass


def _tasks(given: Any) -> list[BaseOperator]:
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for item in items:
        if not isinstance(item, BaseOperator):
            raise Invalid(f"Only tasks and lists of tasks can be ordered with >> and <<, and {item!r} is neither.")
    return items


def _trigger_rule(value: Any) -> TriggerRule:
    try:
        return TriggerRule(value)
    except ValueError:
        raise Invalid(f"trigger_rule {value!r} is unknown.{suggest(str(value), map(str, TriggerRule))}") from None

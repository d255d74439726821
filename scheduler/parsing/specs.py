"""Turns a DAG into the plain data that the scheduler works from, and checks it on the way."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from scheduler.model.errors import Invalid
from scheduler.model.limits import LARGEST_NUMBER, TEARDOWN_SECONDS
from scheduler.model.spec import DEFAULT_QUEUE, DagSpec, TaskSpec
from scheduler.model.states import Event, TriggerRule
from scheduler.parsing.edges import edges
from scheduler.parsing.lint.warnings import warnings_for
from scheduler.sdk import arguments
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.params import Param, conf_schema, joint_schema
from scheduler.sdk.definitions.schedules import schedule_spec
from scheduler.sdk.operators.empty import EmptyOperator
from scheduler.sdk.operators.mail import mails_on

_OLD_RULES = {"none_failed_or_skipped": "none_failed_min_one_success", "dummy": "always"}


class TaskInvalid(Invalid):
    def __init__(self, task: BaseOperator, error: Invalid) -> None:
        super().__init__(f"Task {task.task_id!r}: {error}")
        self.declared_at = task.declared_at


def callbacks(owner: DAG | BaseOperator, event: str) -> list[Callable[..., Any]]:
    given = getattr(owner, name := f"on_{event}_callback", None)
    found = list(given) if isinstance(given, list | tuple | set | frozenset) else [given] if given else []
    if not all(map(callable, found)):
        raise Invalid(f"{name} is {given!r}. It takes a function, or a list of them.")
    return found


def dag_spec(dag: DAG) -> DagSpec:
    """A file can change any attribute after it has made the object, so each is checked here."""
    start, end, owner = dag.first_date, dag.last_date, f"DAG {dag.dag_id!r}"
    schedule = schedule_spec(dag.schedule, start)
    catchup = arguments.flag("catchup", dag.catchup)
    if catchup and schedule.repeats and not start:
        if not dag.unstated["catchup"]:
            raise Invalid(f"{owner} has catchup=True but no start_date to catch up from.")
        catchup = False
    if start and end and end < start:
        raise Invalid(f"{owner} has its end_date before its start_date, so it would never run.")
    for name, task in dag.task_dict.items():
        if task.task_id != name:
            raise TaskInvalid(task, Invalid(f"its task_id was {name!r} when it joined the DAG, and can't be changed."))
        task.wait_for_inputs()
    for group in dag.task_group_dict.values():
        group.link_again()
    order = list(dag.topological_sort())
    tasks = {}
    for task in order:
        try:
            tasks[task.task_id] = _task_spec(dag, task, start, end)
        except Invalid as error:
            raise TaskInvalid(task, error) from None
    _add_priorities(order, tasks)
    _add_setups(order, tasks)
    scheduled = schedule.kind != "none"
    schemas = [conf_schema(dag.params, owner, scheduled=scheduled)]
    for task in order:
        own = {name: item for name, item in task.params.items() if name not in dag.params or _has_default(item)}
        schemas.append(conf_schema(own, owner, scheduled=scheduled))
    paused = dag.is_paused_upon_creation
    return DagSpec(
        dag_id=arguments.identifier("dag_id", dag.dag_id),
        schedule=schedule,
        tasks=tasks,
        start_date=start and arguments.in_utc(start),
        end_date=end and arguments.in_utc(end),
        catchup=catchup,
        catchup_window=_seconds(dag, "catchup_window"),
        max_active_runs=arguments.whole("max_active_runs", dag.max_active_runs, 1),
        max_active_tasks=arguments.whole("max_active_tasks", dag.max_active_tasks, 1),
        tasks_cap_spans_runs=dag.tasks_cap_spans_runs,
        is_paused_upon_creation=None if paused is None else arguments.flag("is_paused_upon_creation", paused),
        description=None if dag.description is None else str(dag.description),
        run_timeout=_seconds(dag, "dagrun_timeout"),
        fail_fast=arguments.flag("fail_fast", dag.fail_fast),
        max_consecutive_failures=arguments.whole(
            "max_consecutive_failed_dag_runs", dag.max_consecutive_failed_dag_runs or 0, 0
        ),
        edges=tuple(edges(dag)),
        callbacks=tuple(event for event in Event if callbacks(dag, event)),
        params=joint_schema(schemas),
        warnings=tuple(warning.message for warning in warnings_for(dag, schedule)),
        tags=tuple(sorted(map(str, dag.tags or ()))),
        owners=tuple(sorted({str(task.owner) for task in order})),
    )


def _has_default(item: Any) -> bool:
    return not isinstance(item, Param) or item.resolve() is not None


def _seconds(owner: DAG | BaseOperator, name: str) -> float | None:
    value = getattr(owner, name)
    return arguments.duration(name, value).total_seconds() if value else None


def _timeout(dag: DAG, task: BaseOperator) -> float | None:
    """A teardown goes on past the run's timeout, so it needs one of its own."""
    own, of_run = _seconds(task, "execution_timeout"), _seconds(dag, "dagrun_timeout")
    return own or (max(of_run, TEARDOWN_SECONDS) if of_run and task.is_teardown else None)


def _unprefixed_groups(task: BaseOperator) -> Iterator[str]:
    group = task.task_group
    while group:
        if not task.task_id.startswith(f"{group.group_id}."):
            yield group.group_id
        group = group.parent_group


def _is_empty(task: BaseOperator) -> bool:
    """Say whether the task has nothing at all to run, and so needs no process."""
    kind = type(task)
    inherited = all(
        getattr(kind, name) is getattr(EmptyOperator, name) for name in ("execute", "pre_execute", "post_execute")
    )
    hooks = task.pre_execute_hook or task.post_execute_hook or callbacks(task, "execute") or callbacks(task, "success")
    return inherited and not (hooks or task.mapped_over)


def _task_spec(dag: DAG, task: BaseOperator, dag_start: datetime | None, dag_end: datetime | None) -> TaskSpec:
    def seconds(name: str) -> float | None:
        return _seconds(task, name)

    def most(name: str) -> int | None:
        return None if (value := getattr(task, name)) is None else arguments.whole(name, value, 1)

    for name in task.template_fields:
        if not hasattr(task, name):
            raise Invalid(f"template_fields names {name!r}, but the constructor sets no such attribute.")
    rule = arguments.choice("trigger_rule", _OLD_RULES.get(task.trigger_rule, task.trigger_rule), list(TriggerRule))
    if task.is_teardown and rule == TriggerRule.ALL_SUCCESS:  # made one by its attribute, and not by `as_teardown`
        rule = TriggerRule.ALL_DONE_SETUP_SUCCESS
    backoff = 2 if task.retry_exponential_backoff is True else task.retry_exponential_backoff or 1
    if not (isinstance(backoff, int | float) and 1 <= backoff <= 1000):
        raise Invalid(f"retry_exponential_backoff is {backoff!r}. It takes True, False or a factor from 1 to 1000.")
    # Only dates that narrow the DAG's own count. One with microseconds is `now()`, and would move for ever.
    start, end = _own_date(task, "start_date"), _own_date(task, "end_date")
    start = start if start and dag_start and start > dag_start and not start.microsecond else None
    end = end if end and not (dag_end and end >= dag_end) and not end.microsecond else None
    events = tuple(event for event in Event if callbacks(task, event) or mails_on(task, event))
    is_teardown = arguments.flag("is_teardown", task.is_teardown)
    lists = task.mapped_over.lists if task.mapped_over else []
    return TaskSpec(
        task_id=task.task_id,
        upstream=tuple(sorted(task.upstream_task_ids)),
        trigger_rule=TriggerRule(rule),
        retries=arguments.whole("retries", task.retries or 0, 0),
        retry_delay=seconds("retry_delay") or 0,
        backoff=backoff,
        max_retry_delay=seconds("max_retry_delay") or TaskSpec.max_retry_delay,
        timeout=_timeout(dag, task),
        depends_on_past=arguments.flag("depends_on_past", task.depends_on_past or task.wait_for_downstream),
        wait_for_downstream=arguments.flag("wait_for_downstream", task.wait_for_downstream),
        empty=_is_empty(task),
        operator=str(task.task_type),
        labels=tuple(sorted(task.edge_labels.items())),
        start_date=start and arguments.in_utc(start),
        end_date=end and arguments.in_utc(end),
        pool=str(task.pool),
        pool_slots=arguments.whole("pool_slots", task.pool_slots, 1),
        queue=arguments.identifier("queue", task.queue or DEFAULT_QUEUE),
        priority=arguments.whole("priority_weight", task.priority_weight, -LARGEST_NUMBER) - 1,
        max_active=most("max_active_tis_per_dag"),
        max_active_in_run=most("max_active_tis_per_dagrun"),
        mapped=task.mapped_over.name if task.mapped_over else None,
        maps_over=tuple(sorted({output.operator.task_id for output in lists})),
        is_teardown=is_teardown,
        skips=task.tasks_it_may_skip,
        fails_run=not is_teardown or arguments.flag("on_failure_fail_dagrun", task.on_failure_fail_dagrun),
        callbacks=events,
        unprefixed_groups=tuple(_unprefixed_groups(task)),
    )


def _own_date(task: BaseOperator, name: str) -> datetime | None:
    return arguments.instant(name, getattr(task, f"own_{name}"))


def _add_priorities(order: list[BaseOperator], tasks: dict[str, TaskSpec]) -> None:
    """By its weight rule, a task also carries the extra weight of the tasks after it, or before it."""
    rules = {
        t.task_id: arguments.choice("weight_rule", t.weight_rule, ("downstream", "upstream", "absolute")) for t in order
    }
    totals = {name: spec.priority for name, spec in tasks.items()}
    for task in order:
        if extra := tasks[task.task_id].priority:
            for rule, upstream in (("downstream", True), ("upstream", False)):
                for name in task.get_flat_relative_ids(upstream=upstream):
                    totals[name] += extra if rules[name] == rule else 0
    tasks |= {
        name: replace(tasks[name], priority=total) for name, total in totals.items() if total != tasks[name].priority
    }


def _add_setups(order: list[BaseOperator], tasks: dict[str, TaskSpec]) -> None:
    """A setup serves the tasks between it and its teardowns, or with no teardown all that follow it."""
    for setup in (task for task in order if task.is_setup):
        teardowns = [task for task in setup.downstream_list if task.is_teardown]
        served = {name for name in setup.get_flat_relative_ids() if not tasks[name].is_teardown}
        if teardowns:
            served &= set().union(*(teardown.get_flat_relative_ids(upstream=True) for teardown in teardowns))
        for name in served.union(teardown.task_id for teardown in teardowns):
            tasks[name] = replace(tasks[name], setups=(*tasks[name].setups, setup.task_id))

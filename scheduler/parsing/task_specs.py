"""Turns tasks into `TaskSpec`s, and checks them on the way."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from scheduler.common.errors import Invalid
from scheduler.common.limits import LARGEST_NUMBER, TEARDOWN_SECONDS
from scheduler.core.model.spec import DEFAULT_QUEUE, GRACE_SECONDS, ON_KILL_SECONDS, TaskSpec
from scheduler.core.model.states import Event, TriggerRule
from scheduler.parsing.sleeping import sleeping
from scheduler.sdk import arguments
from scheduler.sdk.assets import as_list, outlet_specs, specs_of
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.operators.empty import EmptyOperator
from scheduler.sdk.operators.mail import mails_on
from scheduler.sdk.operators.other_dags import ExternalTaskSensor

_OLD_RULES = {"none_failed_or_skipped": "none_failed_min_one_success", "dummy": "always"}
_WEIGHT_RULES = "downstream", "upstream", "absolute"


def task_spec(dag: DAG, task: BaseOperator, dag_start: datetime | None, dag_end: datetime | None) -> TaskSpec:
    for name in task.template_fields:
        if not hasattr(task, name):
            raise Invalid(f"template_fields names {name!r}, but the constructor sets no such attribute.")
    is_teardown = arguments.flag("is_teardown", task.is_teardown)
    mapped_lists = task.mapped_over.lists if task.mapped_over else []
    start, end = _fixed_date(task, "start_date"), _fixed_date(task, "end_date")  # kept if narrower than the DAG's
    return TaskSpec(
        task_id=task.task_id,
        upstream=tuple(sorted(task.upstream_task_ids)),
        trigger_rule=_trigger_rule(task),
        retries=arguments.whole("retries", task.retries or 0, 0),
        retry_delay=seconds(task, "retry_delay") or 0,
        backoff=_backoff(task),
        max_retry_delay=seconds(task, "max_retry_delay") or TaskSpec.max_retry_delay,
        timeout=_timeout(dag, task),
        grace=ON_KILL_SECONDS if "on_kill" in vars(task) or _has_on_kill(task.operator_class) else GRACE_SECONDS,
        depends_on_past=arguments.flag("depends_on_past", task.depends_on_past or task.wait_for_downstream),
        wait_for_downstream=arguments.flag("wait_for_downstream", task.wait_for_downstream),
        empty=_is_empty(task),
        operator=str(task.task_type),
        labels=tuple(sorted(task.edge_labels.items())),
        start_date=arguments.in_utc(start) if start and dag_start and start > dag_start else None,
        end_date=arguments.in_utc(end) if end and (dag_end is None or end < dag_end) else None,
        pool=str(task.pool),
        pool_slots=arguments.whole("pool_slots", task.pool_slots, 1),
        queue=arguments.identifier("queue", task.queue or DEFAULT_QUEUE),
        priority=arguments.whole("priority_weight", task.priority_weight, -LARGEST_NUMBER) - 1,
        max_active=_limit(task, "max_active_tis_per_dag"),
        max_active_in_run=_limit(task, "max_active_tis_per_dagrun"),
        mapped=task.mapped_over.name if task.mapped_over else None,
        maps_over=tuple(sorted({output.operator.task_id for output in mapped_lists})),
        is_teardown=is_teardown,
        skips=task.tasks_it_may_skip,
        fails_run=not is_teardown or arguments.flag("on_failure_fail_dagrun", task.on_failure_fail_dagrun),
        callbacks=tuple(event for event in Event if callbacks(task, event) or mails_on(task, event)),
        inlets=specs_of(task.inlets),
        outlets=outlet_specs(task.outlets),
        sleeps=sleeping(task),
        senses_runs=issubclass(task.operator_class, ExternalTaskSensor),
        unprefixed_groups=tuple(_unprefixed_groups(task)),
        dots_in_name=task.task_id.removeprefix(task.task_group.prefix if task.task_group else "").count("."),
    )


def _trigger_rule(task: BaseOperator) -> TriggerRule:
    given = _OLD_RULES.get(task.trigger_rule, task.trigger_rule)
    rule = TriggerRule(arguments.choice("trigger_rule", given, list(TriggerRule)))
    if task.is_teardown and rule == TriggerRule.ALL_SUCCESS:
        return TriggerRule.ALL_DONE_SETUP_SUCCESS  # The file set `is_teardown` itself, without `as_teardown`.
    return rule


def _backoff(task: BaseOperator) -> float:
    if task.retry_exponential_backoff is True:
        return 2
    factor = task.retry_exponential_backoff or 1
    if not (isinstance(factor, int | float) and 1 <= factor <= 1000):
        raise Invalid(f"retry_exponential_backoff is {factor!r}. It takes True, False or a factor from 1 to 1000.")
    return factor


def _timeout(dag: DAG, task: BaseOperator) -> float | None:
    own_timeout = seconds(task, "execution_timeout")
    run_timeout = seconds(dag, "dagrun_timeout")
    if task.is_teardown and run_timeout:  # A teardown goes on past the run's timeout, so it needs one of its own.
        return own_timeout or max(run_timeout, TEARDOWN_SECONDS)
    return own_timeout or None


def _has_on_kill(kind: type[BaseOperator]) -> bool:
    """Say whether the class has one, or may defer to a trigger, which may have one."""
    if kind.on_kill is not BaseOperator.on_kill:
        return True
    foreign = [base for base in kind.__mro__ if not base.__module__.startswith("scheduler.")]
    methods = [inspect.unwrap(value) for base in foreign for value in vars(base).values() if inspect.isfunction(value)]
    names = {name for method in methods if inspect.isfunction(method) for name in method.__code__.co_names}
    return not names.isdisjoint(["defer", "TaskDeferred"])


def _limit(task: BaseOperator, name: str) -> int | None:
    value = getattr(task, name)
    return None if value is None else arguments.whole(name, value, 1)


def _is_empty(task: BaseOperator) -> bool:
    """Say whether the task has nothing at all to run, and so needs no process."""
    for method in ("execute", "pre_execute", "post_execute"):
        if getattr(type(task), method) is not getattr(EmptyOperator, method):
            return False
    if task.pre_execute_hook or task.post_execute_hook or callbacks(task, "execute") or callbacks(task, "success"):
        return False
    return not (task.mapped_over or task.outlets)


def _fixed_date(task: BaseOperator, name: str) -> datetime | None:
    """A date with microseconds came from `now()`. It would move for ever, so it is ignored."""
    date = arguments.instant(name, getattr(task, f"own_{name}"))
    return date if date and not date.microsecond else None


def _unprefixed_groups(task: BaseOperator) -> Iterator[str]:
    group = task.task_group
    while group:
        if not task.task_id.startswith(f"{group.group_id}."):
            yield group.group_id
        group = group.parent_group


def callbacks(owner: DAG | BaseOperator, event: str) -> list[Callable[..., Any]]:
    name = f"on_{event}_callback"
    given = getattr(owner, name, None)
    found = as_list(given)
    if not all(map(callable, found)):
        raise Invalid(f"{name} is {given!r}. It takes a function, or a list of them.")
    return found


def seconds(owner: DAG | BaseOperator, name: str) -> float | None:
    value = getattr(owner, name)
    return arguments.duration(name, value).total_seconds() if value else None


def add_priorities(tasks: list[BaseOperator], specs: dict[str, TaskSpec]) -> None:
    """By its weight rule, a task also carries the extra weight of the tasks after it, or before it."""
    rules = {task.task_id: arguments.choice("weight_rule", task.weight_rule, _WEIGHT_RULES) for task in tasks}
    totals = {task_id: spec.priority for task_id, spec in specs.items()}
    for task in tasks:
        extra_weight = specs[task.task_id].priority
        if not extra_weight:
            continue
        for earlier in task.get_flat_relative_ids(upstream=True):
            if rules[earlier] == "downstream":
                totals[earlier] += extra_weight
        for later in task.get_flat_relative_ids(upstream=False):
            if rules[later] == "upstream":
                totals[later] += extra_weight
    for task_id, total in totals.items():
        if total != specs[task_id].priority:
            specs[task_id] = replace(specs[task_id], priority=total)


def add_setups(tasks: list[BaseOperator], specs: dict[str, TaskSpec]) -> None:
    """A setup serves the tasks between it and its teardowns. With no teardown, it serves all that follow it."""
    for setup in tasks:
        if not setup.is_setup:
            continue
        served = {task_id for task_id in setup.get_flat_relative_ids() if not specs[task_id].is_teardown}
        teardowns = [task for task in setup.downstream_list if task.is_teardown]
        if teardowns:
            served &= {name for teardown in teardowns for name in teardown.get_flat_relative_ids(upstream=True)}
            served.update(teardown.task_id for teardown in teardowns)
        for task_id in served:
            specs[task_id] = replace(specs[task_id], setups=(*specs[task_id].setups, setup.task_id))

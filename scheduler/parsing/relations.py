"""Adds to each `TaskSpec` what follows from the task's place in the graph."""

from dataclasses import replace

from scheduler.core.model.spec import TaskSpec
from scheduler.sdk import arguments
from scheduler.sdk.definitions.operator import BaseOperator

_WEIGHT_RULES = "downstream", "upstream", "absolute"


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

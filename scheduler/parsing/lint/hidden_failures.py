"""The rule `hidden-failure`: a task can fail, and its run still succeeds, since only the last tasks decide that."""

import inspect
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from scheduler.common.messages import some
from scheduler.core.model.spec import DagSpec, TaskSpec
from scheduler.core.model.states import TaskState, TriggerRule
from scheduler.core.runs.trigger_rules import FAIL, verdict
from scheduler.parsing.lint.texts import arguments_of
from scheduler.parsing.specs import dag_spec
from scheduler.process.messages import Finding
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.operator import BaseOperator

_MOST_NAMED = 3
_FAILS = re.compile(r"\b(raise|assert)\b|\b_?exit\b[ (]*(?![ (]|0\b|\))|(^|[;&|/\"'])\s*false\b|/ ?0\b", re.MULTILINE)
_LOOKS_AT_STATES = re.compile(r"\bstates?\b|_states?\b|xcom_pull", re.IGNORECASE)
_NOT_CODE = re.compile(r"(^|\s)#.*|trigger_rule\s*=\s*[\w.\"']+")


def check(dag: DAG) -> Iterator[Finding]:
    if dag.fail_fast or all(task.trigger_rule == TriggerRule.ALL_SUCCESS for task in dag.tasks):
        return
    spec = dag_spec(dag)
    hidden = spec.tasks.keys() - _failing_the_run(dag, spec)
    for task in dag.tasks:
        own = spec.tasks[task.task_id]
        if not own.fails_run or not (hidden.intersection(own.upstream) - _needs(own)):
            continue
        before = [spec.tasks[name] for name in sorted(hidden & task.get_flat_relative_ids(upstream=True))]
        if names := [repr(other.task_id) for other in before if other.fails_run and not other.empty]:
            is_cleanup = own.trigger_rule == TriggerRule.ALL_DONE and not own.is_teardown
            remedy = "Make it a teardown with `.as_teardown()`, or add" if is_cleanup else "Add"
            message = (
                f"a run of DAG {dag.dag_id!r} succeeds even if {some(names, _MOST_NAMED)} fails: only the last tasks "
                f"decide that, and {task.task_id!r} has the trigger rule {own.trigger_rule}. "
                f"{remedy} a last task that fails when they do."
            )
            yield Finding(*task.declared_at, "hidden-failure", message)


def _failing_the_run(dag: DAG, spec: DagSpec) -> set[str]:
    """Return the tasks whose failure can reach one that decides the run."""
    found = set(spec.deciding)
    for task in reversed(dag.topological_sort()):
        if task.task_id in found:
            own = spec.tasks[task.task_id]
            found |= _needs(own)
            if not found.issuperset(own.upstream):
                found |= _watched_by(task, own.trigger_rule)
    return found


def _needs(task: TaskSpec) -> set[str]:
    """Return the tasks whose failure can make this one `upstream_failed`."""
    passes_it_on = verdict(task.trigger_rule, Counter([TaskState.FAILED]), 1) == FAIL
    return {*task.setups, *task.maps_over, *(task.upstream if passes_it_on else ())}


def _watched_by(task: BaseOperator, rule: TriggerRule) -> set[str]:
    """Return the tasks after whose failure its code fails on purpose. If it runs anyway, it must look at them first."""
    given = arguments_of(task)
    sources = _sources(given.get("python_callable") or task.operator_class.execute, set())
    code = _NOT_CODE.sub("", "\n".join([str(given.get("bash_command")), *sources]))
    runs_only_on_failure = rule in (TriggerRule.ONE_FAILED, TriggerRule.ALL_FAILED)
    if not (_FAILS.search(code) and (runs_only_on_failure or _LOOKS_AT_STATES.search(code))):
        return set()
    looks_at_any = not runs_only_on_failure and "get_task_" in code
    return task.get_flat_relative_ids(upstream=True) if looks_at_any else task.upstream_task_ids


def _sources(function: Any, seen: set[Any]) -> Iterator[str]:
    """Yield the source of a function of the user's, and of those that it calls by name."""
    function = inspect.unwrap(function.func if isinstance(function, partial) else function)
    if not inspect.isfunction(function) or function in seen:
        return
    if str(function.__module__).startswith(("scheduler.", "airflow.")):
        return
    seen.add(function)
    try:
        yield inspect.getsource(function)
    except (OSError, SyntaxError):
        return
    for name in function.__code__.co_names:
        if inspect.isfunction(called := function.__globals__.get(name)):
            yield from _sources(called, seen)

"""Calls a task's own code, with its hooks, and keeps what it returns."""

from collections.abc import Mapping
from typing import Any

from scheduler.common.limits import ID_LENGTH
from scheduler.common.workloads import Outcome, Result, Workload
from scheduler.sdk.definitions.expansion import check_mappable, name_of
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.exceptions import FailTask, TaskError
from scheduler.sdk.execution.asset_events import take_metadata
from scheduler.sdk.execution.context import Context
from scheduler.sdk.execution.deferring import execute_and_resume
from scheduler.sdk.execution.masking import masked
from scheduler.sdk.execution.xcom import RETURN_VALUE
from scheduler.task_runner import task_log
from scheduler.task_runner.callbacks import run_callbacks
from scheduler.task_runner.prepare import NO_LONGER_MAPPED, prepare


def execute(workload: Workload, context: Context) -> Outcome:
    """Return only if the task's code does. `endings.py` judges whatever it raises."""
    declared_task = context["task"]
    if workload.expand:
        if not declared_task.mapped_over:
            raise FailTask(NO_LONGER_MAPPED)
        expansion = declared_task.mapped_over
        copies, names = expansion.count(context), expansion.names(context)
        return Outcome(Result.EXPANDED, copies=copies, map_keys=names, map_items=expansion.digests(context))

    ti = context["ti"]
    outlet_events = context["outlet_events"]
    feeds_a_mapping = declared_task.feeds_a_mapping
    task = prepare(workload, context)
    try:
        result = _call_with_hooks(task, context, workload)
    except SystemExit as error:
        if error.code in (0, None):  # It is a success, and its events must not be lost.
            return Outcome(Result.SUCCESS, called_back=True, asset_updates=outlet_events.updates() or None)
        raise

    pushes_result = result is not None and task.do_xcom_push
    if feeds_a_mapping and not task.mapped_over and not ti.skips:
        if pushes_result:
            check_mappable(result)
        elif RETURN_VALUE not in ti.pushed:
            check_mappable(None)
    if pushes_result:
        if task.multiple_outputs:
            if not isinstance(result, Mapping):
                raise TaskError(f"with multiple_outputs it must return a dict, not {type(result).__name__}")
            for key, value in result.items():
                ti.xcom_push(key, value)
        ti.xcom_push(RETURN_VALUE, result)
    return Outcome(Result.SUCCESS, skips=ti.skips, called_back=True, asset_updates=outlet_events.updates() or None)


def name_of_copy(context: Context) -> str | None:
    """Its template is rendered last, since the task may add to the context for it."""
    task = context["ti"].task
    if template := context.get("map_index_template"):
        try:
            rendered = masked(str(task.get_template_env().from_string(template).render(context)))
            return " ".join(rendered.split())[:ID_LENGTH] or None
        except Exception as error:  # A name is no reason to fail work that is done.
            task_log.write(f"[minisched] map_index_template gave no name: {task_log.message_of(error)}\n")
    return name_of(task.mapped_over.chosen)


def _call_with_hooks(task: BaseOperator, context: Context, workload: Workload) -> Any:
    if task.pre_execute_hook:
        take_metadata(task.pre_execute_hook(context), context)
    task.pre_execute(context)
    if not (workload.wait and workload.wait.is_deferral):
        run_callbacks(task, "execute", context)
    result = take_metadata(execute_and_resume(task, context, workload), context)
    if task.post_execute_hook:
        take_metadata(task.post_execute_hook(context, result), context)
    task.post_execute(context, result)
    return result

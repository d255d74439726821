"""Turns a task as the file declared it into the operator that one attempt runs."""

from scheduler.common.workloads import Workload
from scheduler.core.model.records import UNMAPPED
from scheduler.sdk.definitions.mapping import MappedOperator
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.params import Params
from scheduler.sdk.exceptions import FailTask
from scheduler.sdk.execution.context import Context, params_for

NO_LONGER_MAPPED = "the task is no longer mapped in its DAG file. Clear it to run it as it is now."


def prepare(workload: Workload, context: Context) -> BaseOperator:
    """Return the operator that does the work, with its templates rendered."""
    task: BaseOperator = context["task"]
    is_a_copy = workload.map_index != UNMAPPED
    if task.mapped_over and not is_a_copy:
        raise FailTask("the task is mapped, and this is none of its copies. Give --map-index, or clear the task.")
    if is_a_copy and not task.mapped_over:
        raise FailTask(NO_LONGER_MAPPED)
    if isinstance(task, MappedOperator):
        task = task.copy_for(context)
        context["task"] = task
        context["ti"].task = task
        context["map_index_template"] = task.map_index_template
        context["params"] = params_for(context["dag"], task, workload)
    elif task.mapped_over and workload.copies and not task.is_teardown:
        task.mapped_over.check_count(context)
    task.params = Params(context["params"])
    if type(task).prepare_template is not BaseOperator.prepare_template:
        task.resolve_template_files()  # Otherwise a file is read as it is rendered, from Jinja's cache.
    task.prepare_template()
    task.render_template_fields(context)
    return task

"""Tasks that choose which of the tasks after them run."""

from collections.abc import Iterable
from typing import Any

from scheduler.authoring.exceptions import FailTask
from scheduler.authoring.operator import BaseOperator, Context
from scheduler.authoring.python import PythonOperator
from scheduler.authoring.specs import schedule_of
from scheduler.model.errors import suggest
from scheduler.model.instants import utcnow
from scheduler.model.states import RunType
from scheduler.rules.timetable import timetable


def _skip(task: BaseOperator, context: Context, task_ids: Iterable[str]) -> None:
    assert task.dag
    context["ti"].skips = sorted(name for name in task_ids if not task.dag.task_dict[name].is_teardown)
    if context["ti"].skips:
        task.log.info("Skipping %s", ", ".join(context["ti"].skips))


class BaseBranchOperator(BaseOperator):
    """Skips the tasks directly downstream, but for those that `choose_branch` names and those that follow them."""

    def choose_branch(self, context: Context) -> str | Iterable[str] | None:
        raise NotImplementedError(f"{type(self).__name__} has no choose_branch method")

    def execute(self, context: Context) -> Any:
        assert self.dag
        chosen = self.choose_branch(context)
        names = [] if chosen is None else list(chosen) if isinstance(chosen, list | tuple | set) else [chosen]
        followed: set[str] = set()
        for name in names:
            node = isinstance(name, str) and (self.dag.task_dict.get(name) or self.dag.task_group_dict.get(name))
            if not node:
                raise FailTask(
                    f"the branch chose {name!r}, which is no task's id.{suggest(str(name), self.dag.task_dict)}"
                )
            for task in node.roots:
                followed |= {task.task_id, *task.get_flat_relative_ids()}
        _skip(self, context, self.downstream_task_ids - followed)
        return chosen


class BranchPythonOperator(PythonOperator, BaseBranchOperator):
    """Follows the task ids that its function returns."""

    choose_branch = PythonOperator.execute
    execute = BaseBranchOperator.execute


class ShortCircuitOperator(PythonOperator):
    """Skips all that is downstream, unless its function returns something true."""

    def __init__(self, *, ignore_downstream_trigger_rules: bool = True, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.ignore_downstream_trigger_rules = ignore_downstream_trigger_rules

    def execute(self, context: Context) -> Any:
        if condition := super().execute(context):
            return condition
        everything = self.ignore_downstream_trigger_rules
        _skip(self, context, self.get_flat_relative_ids() if everything else self.downstream_task_ids)
        return None


class LatestOnlyOperator(BaseOperator):
    """Skips the tasks directly downstream, unless the run is manual or is for the latest closed window."""

    def execute(self, context: Context) -> None:
        run, schedule = context["dag_run"], schedule_of(context["dag"])
        latest = timetable(schedule).last_closed(utcnow()).start if schedule.repeats else run.logical_date
        if run.run_type != RunType.MANUAL and run.logical_date < latest:
            _skip(self, context, self.downstream_task_ids)

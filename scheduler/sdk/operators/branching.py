"""Tasks that choose which of the tasks after them run."""

from collections.abc import Collection, Iterable
from typing import Any, Unpack

from scheduler.model.errors import suggest
from scheduler.model.instants import utcnow
from scheduler.model.states import RunType
from scheduler.rules.timetables.points import timetable
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.options import PythonArguments
from scheduler.sdk.definitions.schedules import schedule_of
from scheduler.sdk.exceptions import TaskError
from scheduler.sdk.execution.context import Context
from scheduler.sdk.operators.python import PythonOperator


def _skip_all_but(task: BaseOperator, context: Context, followed: Collection[str] = (), *, deep: bool = False) -> None:
    """Skip the tasks directly downstream, or with `deep` all that follow. Teardowns are never skipped."""
    assert task.dag
    ti = context["ti"]
    after = task.get_flat_relative_ids() if deep else task.downstream_task_ids
    work = {name for name in after if not task.dag.task_dict[name].is_teardown}
    ti.skips = sorted(work.union(ti.downstream).difference(followed))  # the file may have lost an edge meanwhile
    if ti.skips:
        task.log.info("Skipping %s", ", ".join(ti.skips))


class BaseBranchOperator(BaseOperator):
    """Skips the tasks directly downstream, but for those that `choose_branch` names and those that follow them."""

    tasks_it_may_skip = "next"

    def choose_branch(self, context: Context) -> str | Iterable[str] | None:
        raise NotImplementedError(f"{type(self).__name__} has no choose_branch method")

    def execute(self, context: Context) -> Any:
        return self.do_branch(context, self.choose_branch(context))

    def do_branch(self, context: Context, chosen: str | Iterable[str] | None) -> Any:
        assert self.dag
        if isinstance(chosen, Iterable) and not isinstance(chosen, str | list | tuple | set):
            chosen = list(chosen)
        if isinstance(chosen, list | tuple | set):
            names = list(chosen)
        elif chosen is None:
            names = []
        else:
            names = [chosen]
        followed: set[str] = set()
        for name in names:
            node = isinstance(name, str) and (self.dag.task_dict.get(name) or self.dag.task_group_dict.get(name))
            if not node:
                raise TaskError(
                    f"the branch chose {name!r}, which is no task's id.{suggest(str(name), self.dag.task_dict)}"
                )
            for task in node.roots:
                followed |= {task.task_id, *task.get_flat_relative_ids()}
        _skip_all_but(self, context, followed)
        return chosen


class BranchPythonOperator(PythonOperator, BaseBranchOperator):
    """Follows the task ids that its function returns."""

    choose_branch = PythonOperator.execute
    execute = BaseBranchOperator.execute


class ShortCircuitOperator(PythonOperator):
    """Skips all that is downstream, unless its function returns something true."""

    def __init__(self, *, ignore_downstream_trigger_rules: bool = True, **kwargs: Unpack[PythonArguments]) -> None:
        super().__init__(**kwargs)
        self.ignore_downstream_trigger_rules = ignore_downstream_trigger_rules
        self.tasks_it_may_skip = "all" if ignore_downstream_trigger_rules else "next"

    def execute(self, context: Context) -> Any:
        condition = super().execute(context)
        if condition:
            return condition
        _skip_all_but(self, context, deep=self.ignore_downstream_trigger_rules)
        return None if context["ti"].skips and not self.mapped_over else condition


class LatestOnlyOperator(BaseOperator):
    """Skips the tasks directly downstream, unless the run is manual or is for the latest closed window."""

    tasks_it_may_skip = "next"

    def execute(self, context: Context) -> None:
        run = context["dag_run"]
        schedule = schedule_of(context["dag"])
        latest = timetable(schedule).last_closed(utcnow()).start if schedule.repeats else run.logical_date
        if run.run_type != RunType.MANUAL and run.logical_date < latest:
            _skip_all_but(self, context)

"""Tasks that choose which of the tasks after them run."""

from collections.abc import Collection, Iterable
from typing import Any, Unpack

from scheduler.common.errors import suggest
from scheduler.common.instants import utcnow
from scheduler.core.model.states import RunType
from scheduler.sdk.arguments import one_or_many
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.options import PythonArguments
from scheduler.sdk.definitions.schedules import schedule_of
from scheduler.sdk.exceptions import TaskError
from scheduler.sdk.execution.context import Context
from scheduler.sdk.operators.python import PythonOperator
from scheduler.timetables.points import timetable


def _skip_all_but(task: BaseOperator, ti: Any, followed: Collection[str] = (), *, deep: bool = False) -> None:
    """Skip the tasks directly downstream, or with `deep` all that follow. Teardowns are never skipped."""
    after = task.get_flat_relatives() if deep else task.downstream_list
    work = {later.task_id for later in after if not later.is_teardown}
    _skip(task, ti, work.union(ti.downstream).difference(followed))  # the file may have lost an edge meanwhile


def _skip(task: BaseOperator, ti: Any, task_ids: Collection[str]) -> None:
    ti.skips = sorted(task_ids)
    if ti.skips:
        task.log.info("Skipping %s", ", ".join(ti.skips))


class SkipMixin:
    """Lets an operator skip tasks that are directly downstream of it."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if issubclass(cls, BaseOperator) and cls.tasks_it_may_skip == "none":
            cls.tasks_it_may_skip = "next"

    def skip(self: Any, ti: Any, tasks: Iterable[BaseOperator]) -> None:
        _skip(self, ti, {task.task_id for task in tasks if not task.is_teardown})

    def skip_all_except(self: Any, ti: Any, branch_task_ids: str | Iterable[str] | None) -> None:
        """Skip the tasks directly downstream, but for those named and those that follow them."""
        names = [] if branch_task_ids is None else one_or_many(branch_task_ids)
        followed: set[str] = set()
        for name in names:
            node = isinstance(name, str) and (self.dag.task_dict.get(name) or self.dag.task_group_dict.get(name))
            if not node:
                hint = suggest(str(name), self.dag.task_dict)
                raise TaskError(f"the branch chose {name!r}, which is no task's id.{hint}")
            for task in node.roots:
                followed |= {task.task_id, *task.get_flat_relative_ids()}
        _skip_all_but(self, ti, followed)


class BranchMixIn(SkipMixin):
    def do_branch(self, context: Context, chosen: str | Iterable[str] | None) -> Any:
        if isinstance(chosen, Iterable) and not isinstance(chosen, str | list | tuple | set):
            chosen = list(chosen)
        self.skip_all_except(context["ti"], chosen)
        return chosen


class BaseBranchOperator(BaseOperator, BranchMixIn):
    """Skips the tasks directly downstream, but for those that `choose_branch` names and those that follow them."""

    def choose_branch(self, context: Context) -> str | Iterable[str] | None:
        raise NotImplementedError(f"{type(self).__name__} has no choose_branch method")

    def execute(self, context: Context) -> Any:
        return self.do_branch(context, self.choose_branch(context))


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
        _skip_all_but(self, context["ti"], deep=self.ignore_downstream_trigger_rules)
        return None if context["ti"].skips and not self.mapped_over else condition


class LatestOnlyOperator(BaseOperator):
    """Skips the tasks directly downstream, unless the run is manual or is for the latest closed window."""

    tasks_it_may_skip = "next"

    def execute(self, context: Context) -> None:
        run = context["dag_run"]
        schedule = schedule_of(context["dag"])
        latest = timetable(schedule).last_closed(utcnow()).start if schedule.repeats else run.logical_date
        is_latest = run.logical_date >= latest or (run.windows > 1 and run.data_interval_end > latest)
        if not is_latest and run.run_type not in (RunType.MANUAL, RunType.ASSET_TRIGGERED):
            _skip_all_but(self, context["ti"])

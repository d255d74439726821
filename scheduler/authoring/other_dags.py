"""Tasks that start, or wait for, the runs of other DAGs."""

import json
from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from typing import Any

from scheduler.authoring import arguments, host
from scheduler.authoring.exceptions import FailTask, SkipTask, TaskError
from scheduler.authoring.operator import Context
from scheduler.authoring.python import call_with_context
from scheduler.authoring.sensors import BaseSensorOperator
from scheduler.model.errors import Conflict, Invalid
from scheduler.model.states import RunState

_RUN_ID = "trigger_run_id"


class TriggerDagRunOperator(BaseSensorOperator):
    """Asks for a manual run of another DAG, and with `wait_for_completion` waits for its end."""

    template_fields = ("trigger_dag_id", "trigger_run_id", "logical_date", "conf")

    def __init__(
        self,
        *,
        trigger_dag_id: str,
        trigger_run_id: str | None = None,
        conf: dict[str, Any] | str | None = None,
        logical_date: datetime | str | None = None,
        execution_date: datetime | str | None = None,
        reset_dag_run: bool = False,
        skip_when_already_exists: bool = False,
        wait_for_completion: bool = False,
        allowed_states: Collection[str] | None = None,
        failed_states: Collection[str] | None = None,
        **kwargs: Any,
    ) -> None:
        # It is a sensor only in how it waits, so a DAG's defaults for its sensors don't apply.
        super().__init__(timeout=timedelta(days=3650), soft_fail=False, **kwargs)
        self.trigger_dag_id, self.trigger_run_id, self.conf = trigger_dag_id, trigger_run_id, conf
        self.logical_date = logical_date or execution_date
        self.reset_dag_run, self.skip_when_already_exists = reset_dag_run, skip_when_already_exists
        self.wait_for_completion = wait_for_completion
        self.allowed_states = allowed_states or [RunState.SUCCESS]
        self.failed_states = [RunState.FAILED] if failed_states is None else failed_states

    def poke(self, context: Context) -> bool:
        ti = context["ti"]
        if not (run_id := ti.xcom_pull(self.task_id, key=_RUN_ID, map_indexes=ti.map_index)):
            ti.xcom_push(_RUN_ID, run_id := self._trigger())
        if not self.wait_for_completion:
            return True
        state = (host.stored().run(self.trigger_dag_id, run_id) or {}).get("state")
        if state in self.failed_states:
            raise TaskError(f"the run {run_id} of DAG {self.trigger_dag_id!r} ended as {state}")
        return state in self.allowed_states

    def _trigger(self) -> str:
        date = arguments.instant("logical_date", self.logical_date)
        conf = json.loads(self.conf) if isinstance(self.conf, str) else self.conf
        try:
            at = date and arguments.in_utc(date)
            run_id = host.stored().trigger(self.trigger_dag_id, at, conf, self.trigger_run_id, reset=self.reset_dag_run)
        except Conflict as error:
            raise (SkipTask if self.skip_when_already_exists else FailTask)(str(error)) from None
        self.log.info("Triggered the run %s of DAG %s", run_id, self.trigger_dag_id)
        return run_id


class ExternalTaskSensor(BaseSensorOperator):
    """Waits for another DAG's run with the same logical date, or for some of its tasks."""

    template_fields = ("external_dag_id", "external_task_ids", "external_task_group_id")

    def __init__(
        self,
        *,
        external_dag_id: str,
        external_task_id: str | None = None,
        external_task_ids: Collection[str] | None = None,
        external_task_group_id: str | None = None,
        allowed_states: Collection[str] | None = None,
        skipped_states: Collection[str] | None = None,
        failed_states: Collection[str] | None = None,
        execution_delta: timedelta | None = None,
        execution_date_fn: Callable[..., Any] | None = None,
        check_existence: bool = False,
        poll_interval: float | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.poke_interval = poll_interval or self.poke_interval
        if execution_delta is not None and execution_date_fn:
            raise Invalid(f"Task {self.task_id!r} has both execution_delta and execution_date_fn. Keep one.")
        self.external_dag_id, self.external_task_group_id = external_dag_id, external_task_group_id
        self.external_task_id = external_task_id
        self.external_task_ids = [external_task_id] if external_task_id else list(external_task_ids or ())
        self.allowed_states = list(allowed_states or [RunState.SUCCESS])
        self.skipped_states, self.failed_states = list(skipped_states or ()), list(failed_states or ())
        self.execution_delta, self.execution_date_fn = execution_delta, execution_date_fn
        self.check_existence = check_existence

    def poke(self, context: Context) -> bool:
        dates = context["logical_date"] - (self.execution_delta or timedelta())
        if self.execution_date_fn:
            dates = call_with_context(self.execution_date_fn, [dates], {}, context)
        wanted = self._task_ids()
        states = [
            state for date in (dates if isinstance(dates, list) else [dates]) for state in self._states(date, wanted)
        ]
        for ending, error in (
            (self.failed_states, FailTask if self.soft_fail else TaskError),
            (self.skipped_states, SkipTask),
        ):
            if found := next((state for state in states if state in ending), None):
                raise error(f"what it waits for in DAG {self.external_dag_id!r} is {found}")
        return all(state in self.allowed_states for state in states)

    def _task_ids(self) -> list[str]:
        group = self.external_task_group_id
        if not (group or self.check_existence):
            return self.external_task_ids
        known = host.stored().task_ids(self.external_dag_id)
        wanted = [name for name in known or () if name.startswith(f"{group}.")] if group else self.external_task_ids
        if self.check_existence and (known is None or set(wanted) - set(known) or (group and not wanted)):
            raise FailTask(f"there is no DAG {self.external_dag_id!r} with {group or wanted or 'that id'}")
        return wanted or ([group] if group else [])

    def _states(self, date: datetime, task_ids: list[str]) -> list[str | None]:
        at = arguments.instant("the date from execution_date_fn", date)
        if not (at and (run := host.stored().run(self.external_dag_id, arguments.in_utc(at)))):
            self.log.info("DAG %s has no run for %s yet", self.external_dag_id, at)
            return [None]
        if not task_ids or (run["state"] == RunState.SUCCESS and not run["tasks"]):  # cleaned away
            return [run["state"]]
        rows = [[task["state"] for task in run["tasks"] if task["task_id"] == name] for name in task_ids]
        return [state for states in rows for state in states or [None]]

"""Tasks that start, or wait for, the runs of other DAGs."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, NoReturn, Unpack

from scheduler.common.errors import Conflict, Invalid, suggest
from scheduler.common.instants import utcnow
from scheduler.core.model.records import Read
from scheduler.core.model.spec import Json
from scheduler.core.model.states import OPEN_RUN, RunState, RunType, TaskState
from scheduler.sdk import arguments, host
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.options import OperatorArguments, SensorArguments
from scheduler.sdk.definitions.outputs import RuntimeValue
from scheduler.sdk.exceptions import FailTask, Reschedule, SkipTask, TaskError
from scheduler.sdk.execution.context import Context, get_current_context, window_contexts
from scheduler.sdk.execution.instances import TaskInstance, is_among
from scheduler.sdk.operators.python import keywords_for
from scheduler.sdk.operators.sensors import BaseSensorOperator

SAME_DATE = "{{ logical_date.isoformat() }}"
_RUN_ID = "trigger_run_id"
_HELD_POKE_SECONDS = 5


def _standing(state: str | None) -> str:
    """Say how a run that is waited for stands."""
    if state is None:
        return "which has no run"
    if state == RunState.PARTIAL:
        return "which is partial: a backfill left some of its tasks out"
    if state in OPEN_RUN and not host.stored().has_scheduler():
        return f"which is {state}. No scheduler is running to see to it: start one with `minisched scheduler`"
    return f"which is {state}"


class TriggerDagRunOperator(BaseSensorOperator):
    """Asks for a manual run of another DAG, and with `wait_for_completion` waits for its end."""

    template_fields: Sequence[str] = ("trigger_dag_id", "trigger_run_id", "logical_date", "conf")
    template_fields = (*template_fields, "wait_for_completion", "skip_when_already_exists")
    # It is a sensor only in how it waits, so a DAG's defaults for its sensors don't apply.
    ignores_defaults = ("timeout", "mode", "soft_fail", "silent_fail", "never_fail", "exponential_backoff", "max_wait")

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
        fail_when_dag_is_paused: bool = False,
        note: str | None = None,
        openlineage_inject_parent_info: bool = False,
        **kwargs: Unpack[SensorArguments],
    ) -> None:
        super().__init__(timeout=timedelta(days=3650), **kwargs)  # type: ignore[misc]
        self.fail_when_dag_is_paused = fail_when_dag_is_paused
        self._awaited = "the run that it triggered"
        self.trigger_dag_id = trigger_dag_id
        self.trigger_run_id = trigger_run_id
        self.conf = conf
        self.logical_date = logical_date or execution_date
        self.reset_dag_run = reset_dag_run
        self.skip_when_already_exists = skip_when_already_exists
        self.wait_for_completion = wait_for_completion
        self.allowed_states = allowed_states or [RunState.SUCCESS]
        self.failed_states = [RunState.FAILED] if failed_states is None else failed_states

    def poke(self, context: Context) -> bool:
        ti = context["ti"]
        run_id = ti.xcom_pull(self.task_id, key=_RUN_ID, map_indexes=ti.map_index)
        if not run_id:
            run_id = self._trigger()
            ti.xcom_push(_RUN_ID, run_id)
        if not self.wait_for_completion:
            return True
        state = (host.stored().run(self.trigger_dag_id, run_id) or {}).get("state")
        if state in self.failed_states:
            raise TaskError(f"the run {run_id} of DAG {self.trigger_dag_id!r} ended as {state}")
        self._awaited = f"{self.trigger_dag_id} {run_id}, {_standing(state)}"
        return state in self.allowed_states

    def awaited(self, context: Context) -> str:
        return self._awaited

    def _trigger(self) -> str:
        if self.fail_when_dag_is_paused and host.stored().is_paused(self.trigger_dag_id):
            raise FailTask(f"DAG {self.trigger_dag_id!r} is paused, and fail_when_dag_is_paused is set")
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

    template_fields = ("external_dag_id", "external_task_id", "external_task_ids", "external_task_group_id")
    ignores_defaults = ()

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
        **kwargs: Unpack[SensorArguments],
    ) -> None:
        super().__init__(**kwargs)
        self.poke_interval = poll_interval or self.poke_interval
        if execution_delta is not None and execution_date_fn:
            raise Invalid(f"Task {self.task_id!r} has both execution_delta and execution_date_fn. Keep one.")
        self.external_dag_id = external_dag_id
        self.external_task_group_id = external_task_group_id
        self.external_task_id = external_task_id
        self.external_task_ids: Any = external_task_ids
        if not isinstance(external_task_ids, RuntimeValue):
            self.external_task_ids = [*filter(None, [external_task_id]), *(external_task_ids or ())]
        self._awaited = f"DAG {external_dag_id}"
        self.allowed_states = list(allowed_states or [RunState.SUCCESS])
        self.skipped_states = list(skipped_states or ())
        self.failed_states = list(failed_states or ())
        self.execution_delta = execution_delta
        self.execution_date_fn = execution_date_fn
        self.check_existence = check_existence

    def lint(self) -> Iterator[str]:
        yield from super().lint()
        named = [*self.allowed_states, *self.failed_states, *self.skipped_states]
        for state in self.allowed_states:
            if not any(is_among(known, [state]) for known in (*TaskState, *RunState)):
                yield f"it waits for the state {state!r}, which nothing is ever in.{suggest(str(state), TaskState)}"
            elif named.count(state) > 1:
                yield f"it has the state {state!r} in more than one list. Failed counts first, then skipped."

    def awaited(self, context: Context) -> str:
        return self._awaited

    def poke(self, context: Context) -> bool:
        task_ids = self._task_ids()
        dates_by_own = {arguments.in_utc(each["logical_date"]): self._dates(each) for each in window_contexts(context)}
        dates = list(dict.fromkeys(date for some in dates_by_own.values() for date in some))
        ti = context.get("ti")
        is_backfill = isinstance(ti, TaskInstance) and context["dag_run"].run_type == RunType.BACKFILL
        own = arguments.in_utc(context["logical_date"]) if is_backfill and self.external_dag_id == self.dag_id else None
        # This comes first: a backfill may start a run between the two looks, but can't take one back.
        to_come = host.stored().backfills_to_come(self.external_dag_id, dates, own) if is_backfill else {}
        for date, backfill_id in to_come.items():
            self._hold(f"{self._name(date)}, which backfill {backfill_id} has yet to run")
        runs = {date: self._run_at(date) for date in dates}
        found = [item for date, run in runs.items() for item in self._states(self._name(date), run, task_ids)]
        failure = FailTask if self.soft_fail else TaskError
        for states, error in ((self.failed_states, failure), (self.skipped_states, SkipTask)):
            for name, state in found:
                if state and is_among(state, states):
                    raise error(f"what it waits for is {state}: {name}")
        lacking = [(name, state) for name, state in found if not (state and is_among(state, self.allowed_states))]
        if lacking:
            name, state = lacking[0]
            self._awaited = f"{name}, {_standing(state)}" + (f", and {len(lacking) - 1} more" if lacking[1:] else "")
            if is_backfill and any(run and run.get("paced_by") for run in runs.values()):
                self._hold(self._awaited)
        elif isinstance(ti, TaskInstance):
            versions = {
                date: (run["id"], run["clear_number"]) if run and "id" in run else None for date, run in runs.items()
            }
            pairs = ((own, date) for own, some in dates_by_own.items() for date in some)
            seen = {Read(ti.dag_id, own, self.external_dag_id, date): versions[date] for own, date in pairs}
            _note_reads(ti, seen)
        return not lacking

    def _run_at(self, date: datetime) -> Json | None:
        """After a change of schedule, a window may be done with no run of its own, or undone despite one."""
        run = host.stored().run(self.external_dag_id, date)
        if run and run["state"] != RunState.SUCCESS:
            return run
        state = host.stored().window_state(self.external_dag_id, date)
        if state == RunState.PARTIAL or (not run and state in (RunState.SUCCESS, RunType.MARKED)):
            return {"state": state if run else RunState.SUCCESS, "tasks": []}
        return run

    def _hold(self, awaited: str) -> NoReturn:
        """Give up the slot, which that backfill may need, whatever the mode."""
        self.log.info("The sensor waits for %s", awaited)
        later = Reschedule(utcnow() + timedelta(seconds=min(self.poke_interval, _HELD_POKE_SECONDS)))
        later.waits_for = awaited
        later.is_held = True
        raise later

    def _dates(self, context: Context) -> list[datetime]:
        dates = context["logical_date"] - (self.execution_delta or timedelta())
        if function := self.execution_date_fn:
            dates = function(dates, **keywords_for(function, [dates], {"context": context}, context))
        listed = list(dates) if isinstance(dates, list | tuple | set) else [dates]
        instants = [arguments.instant("the date from execution_date_fn", date) for date in listed]
        if None in instants:
            raise FailTask("execution_date_fn returned None. It must return a datetime, or a list of them.")
        return [arguments.in_utc(instant) for instant in instants if instant]

    def _task_ids(self) -> list[str]:
        group = self.external_task_group_id
        named = list(self.external_task_ids)
        if not (group or self.check_existence):
            return named
        known = host.stored().task_ids(self.external_dag_id, None)
        members = (host.stored().task_ids(self.external_dag_id, group) or []) if group else []
        if self.check_existence and (known is None or set(named) - set(known) or (group and not members)):
            raise FailTask(f"there is no DAG {self.external_dag_id!r} with {group or named or 'that id'}")
        return named + (members or ([group] if group else []))

    def _name(self, date: datetime) -> str:
        return f"{self.external_dag_id} {date.isoformat().removesuffix('T00:00:00+00:00')}"

    def _states(self, name: str, run: Json | None, task_ids: list[str]) -> list[tuple[str, str | None]]:
        """Return a name and a state for each thing that it waits for in this run."""
        if not run:
            return [(name, None)]
        was_cleaned = run["state"] in (RunState.SUCCESS, RunState.PARTIAL) and not run["tasks"]
        if not task_ids or was_cleaned:
            return [(name, run["state"])]
        found: list[tuple[str, str | None]] = []
        for task_id in task_ids:
            states = [task["state"] for task in run["tasks"] if task["task_id"] == task_id]
            absent = TaskState.WAITING if run["state"] == RunState.QUEUED else "not in that run"
            found += ((f"the task {task_id} of {name}", state) for state in states or [absent])
        return found


class ExternalTaskMarker(BaseOperator):
    """Says that another DAG's run reads this one."""

    template_fields = ("external_dag_id", "external_task_id", "logical_date")

    def __init__(
        self,
        *,
        external_dag_id: str,
        external_task_id: str,
        logical_date: datetime | str | None = SAME_DATE,
        execution_date: datetime | str | None = None,
        recursion_depth: int = 10,
        **kwargs: Unpack[OperatorArguments],
    ) -> None:
        super().__init__(**kwargs)
        self.external_dag_id = external_dag_id
        self.external_task_id = external_task_id
        self.logical_date = execution_date or logical_date
        self.recursion_depth = recursion_depth

    def execute(self, context: Context) -> None:
        own_date = arguments.in_utc(context["logical_date"])
        date = arguments.in_utc(arguments.instant("logical_date", self.logical_date) or own_date)
        if isinstance(ti := context["ti"], TaskInstance):
            own_dates = [arguments.in_utc(each["logical_date"]) for each in window_contexts(context)]
            ties = (Read(self.external_dag_id, own + (date - own_date), ti.dag_id, own) for own in own_dates)
            _note_reads(ti, dict.fromkeys(ties))


def _note_reads(ti: TaskInstance, seen: Mapping[Read, tuple[int, int] | None]) -> None:
    if not get_current_context()["test_mode"]:
        host.stored().note_reads(ti.dag_id, ti.run_id, (ti.task_id, ti.map_index), ti.try_number, seen)

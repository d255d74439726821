"""Tasks that start, or wait for, the runs of other DAGs."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, Unpack

from scheduler.common.codec import encode
from scheduler.common.errors import Conflict, Invalid, suggest
from scheduler.common.task_waits import AwaitedRuns, Look
from scheduler.core.model.records import Read, Seen
from scheduler.core.model.states import RunState, RunType, TaskState
from scheduler.sdk import arguments, host
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.options import OperatorArguments, SensorArguments
from scheduler.sdk.definitions.outputs import RuntimeValue
from scheduler.sdk.exceptions import FailTask, SkipTask, TaskError
from scheduler.sdk.execution.context import Context, get_current_context, window_contexts
from scheduler.sdk.execution.instances import TaskInstance, our_states
from scheduler.sdk.operators.python import keywords_for
from scheduler.sdk.operators.sensors import BaseSensorOperator

SAME_DATE = "{{ logical_date.isoformat() }}"
_RUN_ID = "trigger_run_id"


def _look(sensor: BaseSensorOperator, awaited: AwaitedRuns) -> Look:
    look = host.stored().look(encode(awaited))
    sensor.awaited_runs = replace(awaited, dates=awaited.dates or tuple(look.versions)), look
    return look


class TriggerDagRunOperator(BaseSensorOperator):
    """Asks for a manual run of another DAG, and with `wait_for_completion` waits for its end."""

    template_fields: Sequence[str] = ("trigger_dag_id", "trigger_run_id", "logical_date", "conf")
    template_fields = (*template_fields, "wait_for_completion", "skip_when_already_exists")
    is_settled_by_engine = True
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
        allowed, failed = our_states(self.allowed_states), our_states(self.failed_states)
        look = _look(self, AwaitedRuns(self.trigger_dag_id, (), run_id, allowed=allowed, failed=failed))
        if look.verdict == "failed":
            raise TaskError(f"the run {run_id} of DAG {self.trigger_dag_id!r} ended as {look.words.partition(':')[0]}")
        return look.verdict == "met"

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
    is_settled_by_engine = True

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
            if {*TaskState, *RunState}.isdisjoint(our_states([state])):
                yield f"it waits for the state {state!r}, which nothing is ever in.{suggest(str(state), TaskState)}"
            elif named.count(state) > 1:
                yield f"it has the state {state!r} in more than one list. Failed counts first, then skipped."

    def poke(self, context: Context) -> bool:
        dates_by_own = {arguments.in_utc(each["logical_date"]): self._dates(each) for each in window_contexts(context)}
        ti = context.get("ti")
        is_backfill = isinstance(ti, TaskInstance) and context["dag_run"].run_type == RunType.BACKFILL
        awaited = AwaitedRuns(
            self.external_dag_id,
            tuple(dict.fromkeys(date for some in dates_by_own.values() for date in some)),
            tasks=tuple(self._task_ids()),
            allowed=our_states(self.allowed_states),
            failed=our_states(self.failed_states),
            skipped=our_states(self.skipped_states),
            reader=(context["dag"].dag_id, arguments.in_utc(context["logical_date"])) if is_backfill else None,
        )
        look = _look(self, awaited)
        if look.verdict in ("failed", "skipped"):
            error = SkipTask if look.verdict == "skipped" else FailTask if self.soft_fail else TaskError
            raise error(f"what it waits for is {look.words}")
        if look.verdict == "met" and isinstance(ti, TaskInstance):
            pairs = ((own, date) for own, some in dates_by_own.items() for date in some)
            _note_reads(ti, [(Read(ti.dag_id, own, awaited.dag_id, date), look.versions[date]) for own, date in pairs])
        return look.verdict == "met"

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
            _note_reads(ti, [(tie, None) for tie in ties])


def _note_reads(ti: TaskInstance, seen: Sequence[Seen]) -> None:
    if not get_current_context()["test_mode"]:
        host.stored().note_reads(ti.dag_id, ti.run_id, (ti.task_id, ti.map_index), ti.try_number, seen)

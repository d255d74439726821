"""Runs one workload's trigger, for a deferred task or for an asset, and gives its outcome."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Mapping
from dataclasses import replace

from scheduler.common.assets import AssetUpdate
from scheduler.common.instants import utcnow
from scheduler.common.workloads import Outcome, Result, Workload
from scheduler.core.model.states import TaskState
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.schedules import watchers
from scheduler.sdk.execution import deferring
from scheduler.sdk.execution.context import instance_for
from scheduler.sdk.execution.masking import mask_secret, masked
from scheduler.sdk.execution.triggers import BaseTrigger, TriggerEvent

_log = logging.getLogger("airflow.task")


class Watching:
    """Making it may import, and so is done outside the loop."""

    trigger: BaseTrigger

    def __init__(self, workload: Workload, dags: Mapping[str, DAG]) -> None:
        self.workload = workload
        self._task: asyncio.Task[object] | None = None
        self._is_stopped = False
        self._error: BaseException | None = None
        try:
            self._make(dags)
        except BaseException as error:
            self._error = error

    def _make(self, dags: Mapping[str, DAG]) -> None:
        raise NotImplementedError

    async def _wait(self) -> Outcome:
        raise NotImplementedError

    def _failed(self, why: str) -> Outcome:
        raise NotImplementedError

    def stop(self) -> None:
        self._is_stopped = True
        if self._task:
            self._task.cancel()

    async def outcome(self) -> Outcome:
        self._task = asyncio.current_task()
        if self._is_stopped:
            self.stop()
        try:
            if self._error:
                raise self._error
            return await self._wait()
        except asyncio.CancelledError:
            return self._failed("was stopped")
        except BaseException as error:
            _log.exception("The trigger failed")
            return self._failed(masked(f"failed: {type(error).__name__}: {error}"))
        finally:
            self._task = None


class _ForTask(Watching):
    def _make(self, dags: Mapping[str, DAG]) -> None:
        assert self.workload.wait and self.workload.wait.trigger
        self._wait_of_task, self._spec = self.workload.wait, self.workload.wait.trigger
        mask_secret(self.workload.conf)
        self.trigger = deferring.make_trigger(self._spec)
        self.trigger.task_instance = ti = instance_for(self.workload, None, utcnow())
        ti.state = TaskState.DEFERRED

    async def _wait(self) -> Outcome:
        event = await deferring.first_event(self.trigger, self._spec)
        try:
            return self._resuming(deferring.pack(event))
        except deferring.Unstorable as error:
            return self._failed(f"gave an event that can't be stored: {error}")

    def _failed(self, why: str) -> Outcome:
        return self._resuming(deferring.pack({"error": f"the trigger {self._spec.name} {why}"}))

    def _resuming(self, event: str) -> Outcome:
        return Outcome(Result.RESCHEDULED, wait=replace(self._wait_of_task, trigger=None, event=event))


class _ForAsset(Watching):
    """Each outcome has the next event of the same trigger."""

    _events: AsyncIterator[TriggerEvent] | None = None

    def _make(self, dags: Mapping[str, DAG]) -> None:
        self._asset, self.trigger = watchers(dags[self.workload.dag_id])[
            self.workload.watched or "", self.workload.task_id
        ]

    async def _wait(self) -> Outcome:
        event = None
        try:
            self._events = self._events or self.trigger.run()
            event = await anext(self._events, None)
        finally:
            if event is None:
                await deferring.tidy(self.trigger.cleanup)
        if event is None:
            return Outcome(Result.SKIPPED)
        payload = json.loads(json.dumps(event.payload, default=str, skipkeys=True), parse_constant=lambda _: None)
        update = AssetUpdate(self._asset.spec, {"from_trigger": True, "payload": payload})
        return Outcome(Result.SUCCESS, asset_updates=[update])

    def _failed(self, why: str) -> Outcome:
        return Outcome(Result.NOT_STARTED) if self._is_stopped else Outcome(Result.FAILED, f"its trigger {why}")


def watching(workload: Workload, dags: Mapping[str, DAG]) -> Watching:
    return (_ForAsset if workload.watched else _ForTask)(workload, dags)

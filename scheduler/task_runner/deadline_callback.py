"""Runs the callback of a `DeadlineAlert` that was missed."""

import asyncio
import inspect
import pkgutil
from collections.abc import Awaitable
from datetime import datetime
from typing import Any

from scheduler.common.workloads import Outcome, Result, Workload
from scheduler.sdk.definitions.deadlines import listed
from scheduler.sdk.execution.context import Context
from scheduler.sdk.execution.instances import moment
from scheduler.sdk.execution.notifiers import BaseNotifier
from scheduler.task_runner import task_log


def run_deadline_callback(workload: Workload, context: Context) -> Outcome:
    assert workload.deadline
    position, due = workload.deadline
    run = context["dag_run"]
    run.state = workload.reason
    context["deadline"] = {"id": f"{run.dag_id}/{run.run_id}/{position}", "deadline_time": moment(due)}
    try:
        callback = listed(context["dag"].deadline)[position].callback
        target = pkgutil.resolve_name(callback.target) if isinstance(callback.target, str) else callback.target
        if isinstance(target, type) and issubclass(target, BaseNotifier):
            target(**callback.kwargs)(context)
        else:
            _call(target, callback.kwargs, {"dag_run": _as_json(run), "deadline": context["deadline"]})
    except (Exception, SystemExit) as error:
        return Outcome(Result.FAILED, task_log.report_error(error))
    return Outcome(Result.SUCCESS)


def _call(function: Any, kwargs: dict[str, Any], context: Context) -> None:
    parameters = inspect.signature(function).parameters.values()
    takes_context = any(one.name == "context" or one.kind == one.VAR_KEYWORD for one in parameters)
    result = function(**kwargs, **({"context": context} if takes_context else {}))
    if inspect.isawaitable(result):
        asyncio.run(_awaited(result))


async def _awaited(result: Awaitable[Any]) -> None:
    await result


def _as_json(run: Any) -> dict[str, Any]:
    """Airflow gives these callbacks the run as its API does."""
    names = "dag_id run_type state conf logical_date data_interval_start data_interval_end run_after start_date"
    fields = {"dag_run_id": run.run_id} | {name: getattr(run, name) for name in names.split()}
    return {name: value.isoformat() if isinstance(value, datetime) else value for name, value in fields.items()}

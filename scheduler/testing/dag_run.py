"""`dag.test()`: the real engine decides, and the tasks run one by one in this process, where a test's mocks hold."""

import asyncio
import copy
import os
import re
import time
from collections.abc import Callable, Container, Mapping
from contextlib import nullcontext
from dataclasses import replace
from datetime import datetime
from secrets import token_hex
from typing import Any
from unittest import mock

from scheduler.actions.workspace import Workspace, check_params
from scheduler.catalog.publish import Publisher
from scheduler.catalog.readers import Declared, Reading
from scheduler.common.instants import utcnow
from scheduler.common.limits import LARGEST_NUMBER
from scheduler.common.workloads import Outcome, Result, Workload, timed_out
from scheduler.compat.helpers import timeout
from scheduler.core.engine.engine import Engine
from scheduler.core.model.records import Run
from scheduler.core.model.spec import DagSpec, Json
from scheduler.core.runs import store as runs
from scheduler.core.runs.schedule import manual_run
from scheduler.parsing.specs import dag_spec
from scheduler.sdk import host
from scheduler.sdk.arguments import in_utc
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.execution import context as contexts
from scheduler.sdk.execution.instances import DagRun, moment
from scheduler.sdk.operators.other_dags import TriggerDagRunOperator
from scheduler.store import dags, pools
from scheduler.store.locks import Session
from scheduler.task_runner import task_log
from scheduler.task_runner.callbacks import event_after, run_callback_workload, run_callbacks
from scheduler.task_runner.endings import outcome_of
from scheduler.task_runner.execute import execute
from scheduler.task_runner.watching import watching
from scheduler.testing import scratch


class _InProcessExecutor:
    host = "test"
    workers = None

    def __init__(self, dags_by_id: Mapping[str, DAG], mark_success: str | re.Pattern[str] | None) -> None:
        self._dags = dags_by_id
        self._mark_success = mark_success
        self.waiting: list[Workload] = []
        self.outcomes: dict[str, Outcome] = {}

    def new_token(self) -> str:
        return token_hex(8)

    def start(self, workload: Workload) -> None:
        self.waiting.append(workload)

    def stop(self, token: str, reason: str | None) -> None:
        self.waiting = [workload for workload in self.waiting if workload.token != token]
        self.outcomes.setdefault(token, Outcome(Result.FAILED, reason, utcnow()))

    def forget(self, token: str) -> None:
        del self.outcomes[token]

    def adopt(self, token: str, host: str, timeout: float | None) -> None:
        """There is no other scheduler, so all attempts are known here."""

    def adopt_trigger(self, token: str, workload: Callable[[], Workload]) -> None:
        """Likewise."""

    def is_over(self, token: str) -> bool:
        return True

    def poll(self) -> float:
        return 0

    def sweep(self, running: Container[str]) -> None:
        pass

    def run_next(self) -> None:
        workload = self.waiting.pop(0)
        dag = self._dags[workload.dag_id]
        task = copy.copy(dag.task_dict.get(workload.task_id))  # an attempt renders its task in place
        if isinstance(task, TriggerDagRunOperator):  # the run that it waits for needs this process too
            task.mode = "reschedule"
            task.poke_interval = 0.05
        if workload.is_trigger:
            self.outcomes[workload.token] = asyncio.run(watching(workload, self._dags).outcome())
            return
        is_marked = self._mark_success is not None and re.fullmatch(self._mark_success, workload.task_id)
        if is_marked and not (workload.event or workload.expand):
            self.outcomes[workload.token] = Outcome(Result.SUCCESS, ended_at=utcnow(), called_back=True)
            return
        with mock.patch.dict(os.environ, contexts.environment(workload, task)):
            try:
                self.outcomes[workload.token] = _attempt(workload, contexts.make_context(dag, task, workload, utcnow()))
            finally:
                contexts.end_context()


def _attempt(workload: Workload, context: contexts.Context) -> Outcome:
    if workload.event:
        return run_callback_workload(workload, context)
    ti = context["ti"]
    too_long = str(timed_out(workload.timeout).reason)
    try:
        with timeout(workload.seconds_left, too_long) if workload.seconds_left else nullcontext():
            outcome = execute(workload, context)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        context["exception"] = error
        outcome = outcome_of(error)
    task_log.write(task_log.closing_line(outcome))
    if outcome.called_back:
        ti.reported = True
        run_callbacks(ti.task, event_after(outcome, workload), context)
    return replace(outcome, ended_at=utcnow(), xcoms=ti.pushed or None)


class _Log:
    def info(self, event: str, **details: Any) -> None:
        if isinstance(fault := details.get("exc_info"), BaseException):
            raise fault

    warning = error = info


def _with_triggered(dag: DAG) -> dict[str, DAG]:
    """Return a DAG, and those of the DAGs loaded so far that its tasks may trigger."""
    loaded = {other.dag_id: other for other in DAG.declared}
    found = {dag.dag_id: dag}
    todo = list(dag.tasks)
    while todo:
        name = getattr(todo.pop(), "trigger_dag_id", None)
        if isinstance(name, str) and name in loaded and name not in found:
            found[name] = loaded[name]
            todo += loaded[name].tasks
    return found


def _spec_for_test(dag: DAG) -> DagSpec:
    """Its schedule starts no run, and a retry follows at once."""
    spec = dag_spec(dag)
    tasks = {name: replace(task, retry_delay=0) for name, task in spec.tasks.items()}
    return replace(spec, tasks=tasks, is_paused_upon_creation=True)


def _store(ws: Workspace, specs: list[DagSpec], run: Run) -> None:
    with ws.db.write() as tx:
        reading = Reading("test.py", {}, [Declared(spec, "test.py", 1, {}) for spec in specs])
        Publisher(tx, ws.project, {}, utcnow(), _Log().info).publish(reading, ())
        for name in {name for spec in specs for name in spec.pool_needs}:
            pools.save(tx, name, LARGEST_NUMBER, None)
        runs.insert(tx, dags.get(tx, run.dag_id), run)


def test_dag(
    dag: DAG,
    date: datetime | None,
    conf: Json | None,
    files: Mapping[str, str | None],
    mark_success: str | re.Pattern[str] | None,
) -> DagRun:
    by_id = _with_triggered(dag)
    specs = list(map(_spec_for_test, by_id.values()))
    check_params(specs[0], conf or {})
    now = utcnow()
    run = manual_run(specs[0], in_utc(date or now), now)
    run.conf = conf or {}
    run.run_after = now
    stored = scratch.start_afresh()
    host.scratch = stored.own.project.state
    _store(stored.own, specs, run)

    executor = _InProcessExecutor(by_id, mark_success)
    with scratch.secrets_from(files), Session(stored.own.db) as session:
        engine = Engine(session, stored.own.project.settings, executor, _Log())
        while True:
            if engine.is_due(utcnow()) or engine.others_wrote():
                engine.run_pass(utcnow())
            elif executor.waiting:
                executor.run_next()
            elif engine.is_idle(utcnow()):
                break
            else:
                time.sleep(0.01)  # a sensor is between two pokes

    ended = stored.run(run.dag_id, run.run_id)
    assert ended
    dates = "logical_date", "data_interval_start", "data_interval_end", "run_after", "start_date"
    fields = {name: ended[name] for name in ("dag_id", "run_id", "run_type", "conf", "state", "end_date")}
    fields |= {name: moment(ended[name]) for name in dates}
    return DagRun(**fields, stored=lambda: stored)

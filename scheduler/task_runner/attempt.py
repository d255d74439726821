"""Runs one attempt of a task in this process, from making its context to reporting its outcome."""

import os
import signal
import sys
from collections.abc import Callable
from dataclasses import replace

from scheduler.common.instants import utcnow
from scheduler.common.limits import CALLBACK_SECONDS
from scheduler.common.workloads import Outcome, Result, Workload
from scheduler.core.model.records import UNMAPPED
from scheduler.parsing import source_files
from scheduler.process.tree import TOKEN_VARIABLE, kill_children
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.execution import masking
from scheduler.sdk.execution.context import environment, make_context
from scheduler.task_runner import task_log
from scheduler.task_runner.callbacks import event_after, has_callbacks, run_callback_workload, run_callbacks
from scheduler.task_runner.endings import execute_to_outcome
from scheduler.task_runner.execute import name_of_copy
from scheduler.task_runner.import_times import timing_imports

_REASON_LENGTH = 300  # The rest is in the log.


def run_attempt(
    dags: dict[str, DAG],
    workload: Workload,
    report: Callable[[Outcome], None],
    deadline: float | None = None,
    *,
    callbacks: bool = True,
) -> Outcome:
    """Do what the workload asks. The outcome is reported before any callback runs, so that none can lose it."""
    if missing := _what_is_missing(dags, workload):
        # A file or a variable that it reads has changed. If that makes a new version, the scheduler fails the task.
        outcome = Outcome(Result.NOT_STARTED, f"{workload.path} doesn't declare {missing} just now")
        report(outcome)
        return outcome

    dag = dags[workload.dag_id]
    task = dag.task_dict.get(workload.task_id)  # A DAG's callback has none.
    pid = os.getpid()
    streams = sys.stdout, sys.stderr
    masking.guard_output()
    try:
        os.environ.update(environment(workload, task) | {TOKEN_VARIABLE: workload.token})
        context = make_context(dag, task, workload, utcnow())
    except Exception as error:
        outcome = Outcome(Result.FAILED, masking.masked(task_log.report_error(error)), utcnow())
        masking.finish_output()
        report(outcome)
        return outcome

    ti = context["ti"]
    if workload.event:
        outcome = run_callback_workload(workload, context)
    else:
        check = source_files.Check(context["task"])
        with timing_imports() as imports:
            outcome = execute_to_outcome(workload, context, deadline)
        outcome = replace(outcome, imports=imports or None, changed_file=check.changed(workload.run_start_date))
        if workload.map_index != UNMAPPED and ti.task.mapped_over:
            outcome = replace(outcome, map_keys=[name_of_copy(context)])
    if os.getpid() != pid:
        os._exit(0)  # The task forked, and this is the copy.
    task_log.flush()
    if (sys.stdout, sys.stderr) != streams:
        sys.stdout, sys.stderr = streams
        task_log.flush()
    if outcome.result in (Result.FAILED, Result.FAILED_FOR_GOOD):
        kill_children()  # A fork that left our session can be found only while we are its parent.

    reason = outcome.reason and masking.masked(outcome.reason)[:_REASON_LENGTH]
    outcome = replace(outcome, reason=reason, ended_at=utcnow(), xcoms=ti.pushed or None)
    task_log.write(task_log.closing_line(outcome))
    if callbacks and outcome.called_back and has_callbacks(ti.task, event := event_after(outcome, workload)):
        report(outcome)
        ti.reported = True
        signal.signal(signal.SIGALRM, signal.SIG_DFL)  # It ends the process if the callbacks take too long.
        signal.alarm(CALLBACK_SECONDS)
        run_callbacks(ti.task, event, context)
        task_log.flush()
        masking.finish_output()
    else:
        masking.finish_output()
        report(outcome)
    return outcome


def _what_is_missing(dags: dict[str, DAG], workload: Workload) -> str | None:
    if workload.dag_id not in dags:
        return "the DAG"
    if workload.task_id and workload.task_id not in dags[workload.dag_id].task_dict:
        return f"the task {workload.task_id!r}"
    return None

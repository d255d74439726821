"""Runs `tasks test` or `tasks render` in a child that shares our terminal, and waits for its answer."""

import select
import signal
import time
from contextlib import closing
from dataclasses import dataclass
from typing import NoReturn

from scheduler.common.errors import Invalid, UserError
from scheduler.common.project import Project
from scheduler.common.workloads import Outcome, Workload, timed_out
from scheduler.process import launcher
from scheduler.process.messages import Failed, Message, RenderTask, TaskRendered, TaskTested, TestTask, Unreadable
from scheduler.process.tree import Tree

_START_SECONDS = 1  # A new interpreter gets this long on top of the task's timeout.


@dataclass
class _Ending:
    answer: Message | None
    status: int
    was_terminated: bool


def test_task(project: Project, workload: Workload) -> Outcome:
    deadline = time.monotonic() + workload.timeout + _START_SECONDS if workload.timeout else None
    old_handler = signal.signal(signal.SIGINT, lambda *_: None)  # The terminal sends Ctrl-C to the task too.
    try:
        ending = _run(project, TestTask(workload, deadline), deadline)
    finally:
        signal.signal(signal.SIGINT, old_handler)
    outcome = ending.answer.outcome if isinstance(ending.answer, TaskTested) else None
    if ending.was_terminated and not (outcome and outcome.timed_out):
        return timed_out(workload.timeout)
    if outcome is None:
        _raise_failure(ending)
    return outcome


def render_task(project: Project, workload: Workload, seconds: float | None) -> dict[str, str]:
    ending = _run(project, RenderTask(workload), seconds and time.monotonic() + seconds)
    if ending.was_terminated:
        raise UserError(f"The templates were not rendered within {seconds:g} seconds.")
    if not isinstance(ending.answer, TaskRendered):
        _raise_failure(ending)
    return ending.answer.fields


def _run(project: Project, job: TestTask | RenderTask, deadline: float | None) -> _Ending:
    process, channel = launcher.spawn(project, "job")
    tree = Tree(job.workload.token, job.workload.grace)
    was_terminated = False
    answers: list[Message] = []
    with closing(channel):
        launcher.send_job(channel, project, job)
        while not answers and not channel.ended:
            if deadline is not None and time.monotonic() > deadline:
                was_terminated = True
                tree.terminate(process.pid)
            readable, _, _ = select.select([channel], [], [], 0.1)
            if readable:
                answers = channel.receive()
            elif process.poll() is not None:
                break  # It has died, and something that it forked keeps the channel open.
    status = process.wait()
    if was_terminated:
        tree.sweep()
    return _Ending(answers[0] if answers else None, status, was_terminated)


def _raise_failure(ending: _Ending) -> NoReturn:
    if isinstance(ending.answer, Failed | Unreadable):
        raise Invalid(ending.answer.error)
    raise UserError(f"The task's process died without a result (status {ending.status}).")

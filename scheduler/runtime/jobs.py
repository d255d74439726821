"""What a child process can be asked to do."""

import json
import os
import signal
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from typing import NoReturn

from scheduler.authoring.context import make_context
from scheduler.authoring.dag import DAG
from scheduler.authoring.masking import masked
from scheduler.authoring.sensors import BaseSensorOperator
from scheduler.authoring.specs import TaskInvalid, dag_spec
from scheduler.model.errors import NotFound, Refusal
from scheduler.model.instants import utcnow
from scheduler.model.orders import Order, Outcome, Result
from scheduler.model.project import Project
from scheduler.model.spec import Json, to_json
from scheduler.runtime import attempt, supervisor
from scheduler.runtime.channel import Channel
from scheduler.runtime.checks import Checks, references
from scheduler.runtime.claim import Claim
from scheduler.runtime.loader import Loader


@dataclass
class Job:
    project: Project
    channel: Channel
    details: Json
    early: list[Json]  # messages that came with the job

    def go_quiet(self) -> None:
        """Send the file's own output nowhere, and say who we are in case we must be killed."""
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        os.dup2(nowhere, 2)
        os.close(nowhere)
        self.channel.send(pid=os.getpid())

    def fail(self, loader: Loader, error: str) -> NoReturn:
        self.channel.send(error=masked(error), stamps=loader.stamps)
        end_with_group()


def end_with_group() -> NoReturn:
    """End this process, and any that the DAG file started as it was loaded."""
    if os.getpgid(0) == os.getpid():
        os.killpg(0, signal.SIGKILL)
    os._exit(0)


def read(job: Job) -> None:
    """Report the DAGs that a file declares."""
    job.go_quiet()
    os.nice(5)
    loader = Loader(job.project, job.details["path"], job.fail)
    declared, dags = [], loader.load().values()
    for dag in dags:
        try:
            spec = json.loads(json.dumps(dag_spec(dag).to_json(), allow_nan=False))
            declared.append({"spec": spec, "file": str(dag.fileloc), "line": dag.line})
        except Exception as error:
            where = error.declared_at if isinstance(error, TaskInvalid) else (dag.fileloc, dag.line)
            loader.refuse(*where, str(error) if isinstance(error, Refusal) else repr(error))
    findings = Checks(loader.sources, everything=job.details["check"]).run(dags)
    found = [finding._replace(file=loader.short(finding.file))._asdict() for finding in findings]
    named = [item | {"file": loader.short(item["file"])} for item in references(dags)] if job.details["check"] else []
    source_hash = loader.source_hash.hexdigest()
    job.channel.send(dags=declared, findings=found, references=named, stamps=loader.stamps, source_hash=source_hash)
    end_with_group()


def supervise(job: Job) -> None:
    job.go_quiet()
    began, descriptors = utcnow(), supervisor.open_descriptors()
    loader = Loader(job.project, job.details["path"], job.fail)
    dags = loader.load()
    with suppress(OSError, ValueError):
        sys.stdout.flush()  # or half a line from the file would open every task's log
    job.channel.send(loaded=True)
    can_fork = job.details["fork"] and supervisor.safe_to_fork(descriptors)
    supervisor.Supervisor(job.project, job.channel, supervisor.Loaded(dags, loader.stamps, began, can_fork)).run(
        job.early
    )
    end_with_group()


def load_and_attempt(job: Job) -> None:
    """Run an attempt in a fresh interpreter, for a supervisor that can't fork."""
    claim = Claim.inherited(job.project, job.details["token"], job.details["claim"])
    os.set_inheritable(claim.descriptor, False)
    claim.write_pid()
    order = claim.order()

    def fail(_: Loader, error: str) -> NoReturn:
        claim.write_outcome(Outcome(Result.NOT_STARTED, masked(error)))
        os._exit(0)

    attempt.run_attempt(
        Loader(job.project, order.path, fail).load(), order, claim.write_outcome, job.details["deadline"]
    )
    end_with_group()


def _load_here(job: Job) -> tuple[dict[str, DAG], Order]:
    order = Order.from_json(job.details["order"])
    loader = Loader(job.project, order.path, job.fail)
    with redirect_stdout(sys.stderr):
        dags = loader.load()
    try:
        if order.dag_id not in dags:
            raise NotFound(f"{order.path} doesn't declare the DAG {order.dag_id!r}.")
        dags[order.dag_id].get_task(order.task_id)
    except NotFound as error:
        job.fail(loader, str(error))
    return dags, order


def test(job: Job) -> None:
    """Run a task on the caller's terminal."""
    dags, order = _load_here(job)
    task = dags[order.dag_id].task_dict[order.task_id]
    if isinstance(task, BaseSensorOperator):
        task.mode, task.deferrable = "poke", False  # there is no scheduler to bring it back
    attempt.run_attempt(
        dags,
        order,
        lambda outcome: job.channel.send(outcome=to_json(outcome)),
        job.details["deadline"],
        callbacks=False,
    )


def render(job: Job) -> None:
    dags, order = _load_here(job)
    try:
        dag = dags[order.dag_id]
        task = attempt.prepare(order, make_context(dag, dag.task_dict[order.task_id], order, utcnow()))
        job.channel.send(fields={name: masked(str(getattr(task, name))) for name in task.template_fields})
    except Exception as error:
        job.channel.send(error=masked(f"Task {order.task_id!r}: {error}"))


JOBS: dict[str, Callable[[Job], None]] = {
    "read": read,
    "supervise": supervise,
    "attempt": load_and_attempt,
    "test": test,
    "render": render,
}

"""What a child process can be asked to do."""

import json
import os
import signal
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from typing import NoReturn

from scheduler.model.codec import decode, encode
from scheduler.model.errors import NotFound, UserError
from scheduler.model.instants import utcnow
from scheduler.model.project import Project
from scheduler.model.spec import Json
from scheduler.model.workloads import Outcome, Result, Workload
from scheduler.parsing.lint.checks import Checks, references
from scheduler.parsing.loader import Loader
from scheduler.parsing.specs import TaskInvalid, dag_spec
from scheduler.process.channel import Channel
from scheduler.process.claim import Claim
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.execution.context import make_context
from scheduler.sdk.execution.masking import masked
from scheduler.sdk.operators.sensors import BaseSensorOperator
from scheduler.task_runner import attempt, supervisor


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
        self.channel.send(error=masked(error), fingerprints=loader.fingerprints)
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
            spec = json.loads(json.dumps(encode(dag_spec(dag)), allow_nan=False))
            declared.append({"spec": spec, "file": str(dag.fileloc), "line": dag.line})
        except Exception as error:
            where = error.declared_at if isinstance(error, TaskInvalid) else (dag.fileloc, dag.line)
            loader.refuse(*where, str(error) if isinstance(error, UserError) else repr(error))
    findings = Checks(loader.sources, everything=job.details["check"]).run(dags)
    found = [finding._replace(file=loader.short(finding.file))._asdict() for finding in findings]
    named = [item | {"file": loader.short(item["file"])} for item in references(dags)] if job.details["check"] else []
    source_hash = loader.source_hash.hexdigest()
    job.channel.send(
        dags=declared, findings=found, references=named, fingerprints=loader.fingerprints, source_hash=source_hash
    )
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
    supervisor.Supervisor(job.project, job.channel, supervisor.Loaded(dags, loader.fingerprints, began, can_fork)).run(
        job.early
    )
    end_with_group()


def load_and_attempt(job: Job) -> None:
    """Run an attempt in a fresh interpreter, for a supervisor that can't fork."""
    claim = Claim.inherited(job.project, job.details["token"], job.details["claim"])
    os.set_inheritable(claim.descriptor, False)
    claim.write_pid()
    workload = claim.workload()

    def fail(_: Loader, error: str) -> NoReturn:
        claim.write_outcome(Outcome(Result.NOT_STARTED, masked(error)))
        os._exit(0)

    attempt.run_attempt(
        Loader(job.project, workload.path, fail).load(), workload, claim.write_outcome, job.details["deadline"]
    )
    end_with_group()


def _load_here(job: Job) -> tuple[dict[str, DAG], Workload]:
    workload = decode(Workload, job.details["workload"])
    loader = Loader(job.project, workload.path, job.fail)
    with redirect_stdout(sys.stderr):
        dags = loader.load()
    try:
        if workload.dag_id not in dags:
            raise NotFound(f"{workload.path} doesn't declare the DAG {workload.dag_id!r}.")
        dags[workload.dag_id].get_task(workload.task_id)
    except NotFound as error:
        job.fail(loader, str(error))
    return dags, workload


def test(job: Job) -> None:
    """Run a task on the caller's terminal."""
    dags, workload = _load_here(job)
    task = dags[workload.dag_id].task_dict[workload.task_id]
    if isinstance(task, BaseSensorOperator):
        task.mode, task.deferrable = "poke", False  # there is no scheduler to bring it back
    attempt.run_attempt(
        dags,
        workload,
        lambda outcome: job.channel.send(outcome=encode(outcome)),
        job.details["deadline"],
        callbacks=False,
    )


def render(job: Job) -> None:
    dags, workload = _load_here(job)
    try:
        dag = dags[workload.dag_id]
        task = attempt.prepare(workload, make_context(dag, dag.task_dict[workload.task_id], workload, utcnow()))
        job.channel.send(fields={name: masked(str(getattr(task, name))) for name in task.template_fields})
    except Exception as error:
        job.channel.send(error=masked(f"Task {workload.task_id!r}: {error}"))


JOBS: dict[str, Callable[[Job], None]] = {
    "read": read,
    "supervise": supervise,
    "attempt": load_and_attempt,
    "test": test,
    "render": render,
}

"""An attempt in a fresh interpreter, for a supervisor that can't fork: how it is started, and what it then does."""

import os
import subprocess
from typing import NoReturn

from scheduler.common.project import Project
from scheduler.common.workloads import Outcome, Result
from scheduler.parsing.loader import Loader
from scheduler.process import background, launcher
from scheduler.process.claim import Claim
from scheduler.process.messages import Failed, RunAttempt
from scheduler.sdk.execution import masking
from scheduler.task_runner.attempt import run_attempt


def spawn(project: Project, claim: Claim, log: int, deadline: float | None) -> subprocess.Popen[bytes]:
    process, channel = launcher.spawn(
        project, "job", claim.descriptor, start_new_session=True, stdin=subprocess.DEVNULL, stdout=log, stderr=log
    )
    launcher.send_job(channel, project, RunAttempt(claim.token, claim.descriptor, deadline))
    channel.close()
    return process


def load_and_run(project: Project, job: RunAttempt) -> None:
    claim = Claim.inherited(project, job.token, job.claim_descriptor)
    os.set_inheritable(claim.descriptor, False)
    claim.write_pid()
    workload = claim.workload()

    def not_started(failure: Failed) -> NoReturn:
        claim.write_outcome(Outcome(Result.NOT_STARTED, failure.error))
        os._exit(0)

    masking.guard_output()  # What the file prints goes to the log.
    dags = Loader(project, workload.path, workload.code_version, not_started).load()
    run_attempt(dags, workload, claim.write_outcome, job.deadline)
    background.exit_with_group()

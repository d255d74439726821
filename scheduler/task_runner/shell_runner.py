"""Runners: attempt processes that go on to a next attempt, since forking Python costs several times what a shell does.

Only a task that runs none of the user's Python gets one. Its shell is a process of its own, and the runner keeps
nothing of it. After anything but a success the runner ends, like any other attempt's process.

A runner and its supervisor share a socket. The runner sends one byte when it is free, and the supervisor answers with
the next attempt's token and the descriptors of its claim and its log.
"""

import os
import signal
import socket

from scheduler.common.project import Project
from scheduler.common.workloads import Result, Workload
from scheduler.process.claim import Claim
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.execution import masking
from scheduler.task_runner.attempt import run_attempt


def hand_over(runner: socket.socket, claim: Claim, log: int) -> None:
    socket.send_fds(runner, [claim.token.encode()], [claim.descriptor, log])


def serve(supervisor: socket.socket, project: Project, dags: dict[str, DAG], claim: Claim, workload: Workload) -> None:
    """Run one attempt after another, until one doesn't succeed or the supervisor has gone."""
    while True:
        task = dags[workload.dag_id].task_dict[workload.task_id]
        unrendered = dict(vars(task))
        with masking.forgetting():
            outcome = run_attempt(dags, workload, claim.write_outcome)
        if outcome.result != Result.SUCCESS:
            return

        # Undo what the attempt did to this process.
        vars(task).update(unrendered)
        signal.alarm(0)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        claim.close()

        supervisor.send(b"!")
        token, descriptors, _, _ = socket.recv_fds(supervisor, 256, 2)
        if not token:
            return
        claim_descriptor, log = descriptors
        claim = Claim.inherited(project, token.decode(), claim_descriptor)
        os.dup2(log, 1)
        os.dup2(log, 2)
        os.close(log)
        claim.write_pid()
        workload = claim.workload()

"""Runners: attempt processes that go on to a next attempt, since forking Python costs several times what a shell does.

Only a task that runs none of the user's Python gets one. Its shell is a process of its own, and the runner keeps
nothing of it. After anything but a success the runner ends, like any other attempt's process.
"""

import os
import signal
import socket
from functools import cache

import jinja2
import jinja2.meta

from scheduler.model.project import Project
from scheduler.model.workloads import Result, Workload
from scheduler.process.claim import Claim
from scheduler.sdk.definitions import params
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.execution import masking
from scheduler.sdk.execution.instances import PAST_NAMES
from scheduler.sdk.operators.bash import BashOperator
from scheduler.task_runner.attempt import run_attempt

# What a template could change for the next attempt, or fetch a secret by.
_SHARED = {"dag", "task", "ti", "task_instance", "var", "conn", *PAST_NAMES}
_PARSER = jinja2.Environment()


def _names(text: str) -> set[str]:
    """Return the names that a template uses. One that is broken, or loads another, may use any."""
    try:
        tree = _PARSER.parse(text)
    except jinja2.TemplateError:
        return _SHARED
    loads_more = list(jinja2.meta.find_referenced_templates(tree))
    return _SHARED if loads_more else {node.name for node in tree.find_all(jinja2.nodes.Name)}


@cache
def is_plain_shell(task: BaseOperator) -> bool:
    if (
        type(task) is not BashOperator
        or not (dag := task.dag)
        or task.mapped_over
        or task.feeds_a_mapping
        or masking.has_secrets()
    ):
        return False
    own_code = (
        *(task.output_processor, task.on_execute_callback, task.on_success_callback, task.pre_execute_hook),
        *(
            task.post_execute_hook,
            vars(task).keys() & {"execute", "get_env", "template_fields"},
            dag.template_undefined,
        ),
        *(dag.user_defined_macros, dag.user_defined_filters, dag.jinja_environment_kwargs),
    )
    if any(own_code) or type(task.env or {}) is not dict:
        return False
    texts = [task.bash_command, task.cwd or "", *(task.env or {}).values()]
    if not all(type(text) is str and not text.endswith(tuple(task.template_ext)) for text in texts):
        return False
    fixed = all(
        isinstance(value, str | int | float | None) for value in params.values(dag.params | task.params).values()
    )
    return (_SHARED if fixed else _SHARED | {"params"}).isdisjoint(set().union(*map(_names, texts)))


def hand_on(line: socket.socket, claim: Claim, log: int) -> None:
    socket.send_fds(line, [claim.token.encode()], [claim.descriptor, log])


def serve(line: socket.socket, project: Project, dags: dict[str, DAG], claim: Claim, workload: Workload) -> None:
    """Run an attempt, say so on the line, and take the next, until one doesn't succeed or the supervisor has gone."""
    while True:
        task = dags[workload.dag_id].task_dict[workload.task_id]
        unrendered = dict(vars(task))
        if run_attempt(dags, workload, claim.write_outcome).result != Result.SUCCESS:
            return
        vars(task).update(unrendered)
        signal.alarm(0)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        claim.close()
        line.send(b"!")
        token, descriptors, _, _ = socket.recv_fds(line, 256, 2)
        if not token:
            return
        claim = Claim.inherited(project, token.decode(), descriptors[0])
        for stream in (1, 2):
            os.dup2(descriptors[1], stream)
        os.close(descriptors[1])
        claim.write_pid()
        workload = claim.workload()

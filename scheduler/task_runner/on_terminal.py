"""The jobs behind `tasks test` and `tasks render`. They print on the caller's terminal, and record nothing."""

import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from scheduler.common.errors import NotFound
from scheduler.common.instants import utcnow
from scheduler.common.project import Project
from scheduler.common.workloads import Workload
from scheduler.parsing.loader import Loader
from scheduler.process.channel import Channel
from scheduler.process.messages import Failed, RenderTask, TaskRendered, TaskTested, TestTask
from scheduler.sdk import host
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.execution.context import make_context
from scheduler.sdk.execution.masking import guard_output, mask_secret, masked
from scheduler.task_runner.attempt import run_attempt
from scheduler.task_runner.prepare import prepare


def test_task(project: Project, channel: Channel, job: TestTask) -> None:
    workload = replace(job.workload, test_mode=True)
    dags = _load(project, channel, workload)
    with TemporaryDirectory(prefix="minisched-") as folder:
        host.scratch = Path(folder)
        outcome = run_attempt(dags, workload, lambda _: None, job.deadline, callbacks=False)
    channel.send(TaskTested(outcome))


def render_task(project: Project, channel: Channel, job: RenderTask) -> None:
    workload = job.workload
    dag = _load(project, channel, workload)[workload.dag_id]
    try:
        context = make_context(dag, dag.task_dict[workload.task_id], workload, utcnow())
        task = prepare(workload, context)
        fields = {name: getattr(task, name) for name in task.template_fields}
        mask_secret(fields)
        channel.send(TaskRendered({name: masked(str(value)) for name, value in fields.items()}))
    except Exception as error:
        channel.send(Failed(masked(f"Task {workload.task_id!r}: {error}")))


def _load(project: Project, channel: Channel, workload: Workload) -> dict[str, DAG]:
    """Return the file's DAGs, among which the workload's task is sure to be."""
    loader = Loader.reporting_to(channel, project, workload.path, workload.code_version)
    guard_output()
    with redirect_stdout(sys.stderr):
        dags = loader.load()
    alike = [dag for dag in dags.values() if workload.task_id in dag.task_dict]
    if workload.code_version and len(alike) == 1:  # It may have been renamed since.
        dags.setdefault(workload.dag_id, alike[0])
    if workload.dag_id not in dags:
        when = " in this run's version" if workload.code_version else ""
        loader.fail(f"{workload.path} doesn't declare the DAG {workload.dag_id!r}{when}.")
    try:
        dags[workload.dag_id].get_task(workload.task_id)
    except NotFound as error:
        loader.fail(str(error))
    return dags

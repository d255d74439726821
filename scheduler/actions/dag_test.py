"""`dags test`: runs one DAG with the real engine, on a scratch database that is then thrown away."""

import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from scheduler.actions.airflow_setup import refuse_unsupported
from scheduler.actions.tasks import imagined_run, task_states
from scheduler.actions.workspace import Workspace, check_params
from scheduler.common.errors import Invalid
from scheduler.common.instants import TypedDate, utcnow
from scheduler.common.log import Log
from scheduler.common.project import Project
from scheduler.core.engine.engine import Engine
from scheduler.core.engine.in_flight import Scope
from scheduler.core.model.records import Run, TaskInstance
from scheduler.core.model.spec import Json
from scheduler.core.model.states import DagStatus, RunState, Stop
from scheduler.core.runs import store as runs
from scheduler.core.runs import task_store as tasks
from scheduler.executors.local import LocalExecutor
from scheduler.process.events import Events
from scheduler.process.launcher import Launcher
from scheduler.process.signals import Signals
from scheduler.store import dags, pools
from scheduler.store.database import touch
from scheduler.store.locks import Session


def test_dag(
    ws: Workspace, dag_id: str, date: TypedDate | None, conf: Json | None, make_log: Callable[[Project], Log]
) -> tuple[Run, list[TaskInstance]]:
    """`make_log` is given the scratch project, which has the attempts' logs while the test lasts."""
    refuse_unsupported(ws.project)
    dag, spec = ws.dag(dag_id, retry=True)
    ws.refresh()  # it may trigger other DAGs
    if dag.status != DagStatus.OK:
        raise Invalid(f"DAG {dag_id!r} can't be run, because {dag.path} is {dag.status}.")
    check_params(spec, conf or {})
    run = imagined_run(ws, spec, date)
    run.conf, run.run_after = conf or {}, min(run.run_after, utcnow())
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="minisched-"))
        project = replace(ws.project, scratch=Path(folder))
        scratch = replace(Workspace.open(project, ws.notify), reads_files=False)
        with ws.db.read() as real, scratch.db.write() as tx:
            dags.copy_paused(real, tx)
            sizes = pools.sizes(real)
            for name, needed in spec.pool_needs.items():
                pools.save(tx, name, max(needed, sizes.get(name, project.settings.parallelism)), None)
            runs.insert(tx, dags.get(tx, dag_id), run)
        _run_until_idle(stack, scratch, make_log(project))
        return task_states(scratch, dag_id, run.run_id)


def _run_until_idle(stack: ExitStack, scratch: Workspace, log: Log) -> None:
    events, signals = stack.enter_context(closing(Events())), stack.enter_context(closing(Signals()))
    events.watch(signals, signals.take)
    launcher = stack.enter_context(closing(Launcher(scratch.project)))
    executor = stack.enter_context(closing(LocalExecutor(scratch.project, launcher, events, log, lambda _: None)))
    session = stack.enter_context(Session(scratch.db))
    engine = Engine(session, scratch.project.settings, executor, log, scope=Scope(heeds_edges=False))
    heeded = 0
    while not engine.is_idle(utcnow()) or engine.others_wrote():
        if signals.count > heeded:
            heeded = signals.count
            with scratch.db.write() as tx:
                for run in runs.search(tx, states=[RunState.RUNNING]):
                    runs.stop(tx, run, "stopped by a signal")
                    if heeded > 1:  # the first signal spares the teardowns
                        tasks.ask_to_stop(tx, tasks.of_run(tx, run.id), Stop.RUN_STOPPED, "stopped by a second signal")
                    touch(tx, run.dag_id)
        if engine.is_due(utcnow()) or engine.others_wrote():
            engine.run_pass(utcnow())
        events.wait(0 if engine.is_due(utcnow()) else min(executor.poll(), 0.1))

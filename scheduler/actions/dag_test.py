"""`dags test`: runs one DAG with the real engine, on a scratch database that is then thrown away."""

import shutil
import tempfile
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from scheduler.actions.tasks import imagined_run, task_states
from scheduler.actions.workspace import Workspace, check_params
from scheduler.daemon.engine import Engine
from scheduler.executors.local import LocalExecutor
from scheduler.model.errors import Invalid
from scheduler.model.instants import TypedDate, utcnow
from scheduler.model.project import Project
from scheduler.model.records import UNMAPPED
from scheduler.model.spec import Json
from scheduler.model.states import DagStatus, RunState
from scheduler.process.events import Events
from scheduler.process.launcher import Launcher
from scheduler.process.signals import Signals
from scheduler.store import dags, pools, runs, tasks
from scheduler.store.database import touch
from scheduler.store.locks import Session


class _Log:
    """Prints each attempt's output when it has ended, so that tasks side by side don't mix theirs."""

    def __init__(self, ws: Workspace, project: Project, out: BinaryIO) -> None:
        self._note, self._project, self._out = ws.note, project, out
        self._printed: dict[Path, int] = {}

    def info(self, event: str, **details: Any) -> None:
        if event not in ("task_ended", "callback_ran", "callback_failed", "task_not_started", "dag_warning"):
            return
        task_id, index = details.get("task_id", "(dag)"), details.get("map_index", UNMAPPED)
        what = details.get("state") or details.get("warning") or details.get("reason") or event
        if again := details.get("retry_at"):
            what += f", and runs again at {again:%H:%M:%S} UTC (Ctrl-C stops the test)"
        self._note(f"--- {task_id}{'' if index == UNMAPPED else [index]}: {what}")
        path = self._project.log_file(
            details["dag_id"], details.get("run_id", ""), task_id, index, details.get("try_number", 1)
        )
        with suppress(FileNotFoundError), path.open("rb") as file:
            file.seek(self._printed.get(path, 0))
            shutil.copyfileobj(file, self._out)
            self._out.flush()
            self._printed[path] = file.tell()

    warning = error = info


def test_dag(
    ws: Workspace, dag_id: str, date: TypedDate | None, conf: Json | None, out: BinaryIO
) -> tuple[RunState, list[Json]]:
    dag, spec = ws.dag(dag_id, retry=True)
    ws.refresh()  # it may trigger other DAGs
    if dag.status != DagStatus.OK:
        raise Invalid(f"DAG {dag_id!r} can't be run, because {dag.path} is {dag.status}.")
    check_params(spec, conf or {})
    run = imagined_run(ws, spec, date)
    run.conf, run.run_after = conf or {}, min(run.run_after, utcnow())
    with ExitStack() as stack:
        project = replace(
            ws.project, scratch=Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="minisched-")))
        )
        scratch = replace(Workspace.open(project, ws.note), reads_files=False)
        with ws.db.read() as real, scratch.db.write() as tx:
            dags.copy_paused(real, tx)
            for name in spec.pool_needs:
                pools.save(
                    tx,
                    name,
                    max(spec.pool_needs[name], pools.sizes(real).get(name, project.settings.parallelism)),
                    None,
                )
            runs.insert(tx, dags.get(tx, dag_id), run)
        _run_until_idle(stack, scratch, _Log(ws, project, out))
        with scratch.db.read() as tx:
            ended = runs.at(tx, dag_id, run.logical_date)
        return (ended or run).state, task_states(scratch, dag_id, run.run_id)


def _run_until_idle(stack: ExitStack, scratch: Workspace, log: _Log) -> None:
    events, signals = stack.enter_context(closing(Events())), stack.enter_context(closing(Signals()))
    events.watch(signals, signals.take)
    launcher = stack.enter_context(closing(Launcher(scratch.project)))
    executor = stack.enter_context(closing(LocalExecutor(scratch.project, launcher, events, lambda _: None)))
    engine = Engine(stack.enter_context(Session(scratch.db)), scratch.project.settings, executor, log)
    heeded = 0
    while not engine.is_idle(utcnow()) or engine.others_wrote():
        if signals.count > heeded:
            heeded = signals.count
            with scratch.db.write() as tx:
                for run in runs.search(tx, states=[RunState.RUNNING]):
                    runs.stop(tx, run, "stopped by a signal")
                    if heeded > 1:  # the first signal spares the teardowns
                        tasks.ask_to_stop(tx, tasks.of_run(tx, run.id), "stopped by a second signal")
                    touch(tx, run.dag_id)
        if engine.is_due(utcnow()) or engine.others_wrote():
            engine.run_pass(utcnow())
        events.wait(0 if engine.is_due(utcnow()) else min(executor.poll(), 0.1))

"""Runs DAG files in a simulation, with the tasks' real code called in this process.

All that the comparison of generated DAGs knows of minisched's insides is here.
"""

import os
import signal
import sys
from contextlib import ExitStack, closing, contextmanager
from copy import copy
from unittest import mock

from scheduler import DAG
from scheduler.actions.stored import StoredData
from scheduler.common.errors import Invalid
from scheduler.common.project import Project, Settings
from scheduler.compat import airflow
from scheduler.parsing.specs import dag_spec
from scheduler.sdk import host
from scheduler.store.database import Database
from scheduler.store.schema import ensure_schema
from scheduler.task_runner import attempt
from tests.support.sim import Sim

_QUERIES = {
    "runs": "SELECT dag_id, state FROM run",
    "tasks": "SELECT dag_id, task_id, map_index, task.state, try_number FROM task JOIN run ON run.id = task.run",
    "xcoms": "SELECT dag_id, task_id, map_index, value FROM xcom JOIN run ON run.id = xcom.run",
}


@contextmanager
def as_a_child_process(project):
    """Give this process what DAG files and attempts expect, and undo what they do to it."""
    stored = StoredData(project)
    with ExitStack() as undo:
        for patch in (
            mock.patch.multiple(host, project=project, connect=lambda _: stored),
            mock.patch.object(attempt, "kill_children", lambda: None),  # they would be other tests' servers
            mock.patch.object(attempt.masking, "guard_output", lambda: None),
            mock.patch.object(DAG, "declared", []),
            mock.patch.object(sys, "meta_path", list(sys.meta_path)),
            mock.patch.dict(os.environ),
        ):
            undo.enter_context(patch)
        undo.callback(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM))
        undo.callback(os.close, stderr := os.dup(2))
        undo.callback(os.dup2, stderr, 2)
        os.dup2(undo.enter_context(open(os.devnull, "w")).fileno(), 2)  # where an attempt writes its log
        airflow.install()
        try:
            yield
        finally:
            for name in [name for name in sys.modules if name.partition(".")[0] == "airflow"]:
                del sys.modules[name]


def load(sources):
    """Return the DAGs, and why each of the others was refused."""
    dags, refusals = {}, {}
    for dag_id, source in sources.items():
        try:
            exec(compile(source, f"{dag_id}.py", "exec"), {"__name__": dag_id})
            dag_spec(dag := DAG.declared.pop())
            dags[dag_id], dag.is_paused_upon_creation = dag, False
        except Invalid as error:
            refusals[dag_id] = str(error)
    return dags, refusals


def edges_of(dag):
    return {(earlier, task.task_id) for task in dag.tasks for earlier in task.upstream_task_ids}


def rewire(dag, edges):
    dag.task_group_dict.clear()  # or the groups would put their edges back
    for task in dag.tasks:
        task.upstream_task_ids.clear()
        task.downstream_task_ids.clear()
    for earlier, later in edges:
        dag.task_dict[earlier].set_downstream(dag.task_dict[later])


def attempted(dags, workload):
    tasks = dags[workload.dag_id].task_dict
    with mock.patch.dict(
        tasks, {workload.task_id: copy(tasks[workload.task_id])}
    ):  # an attempt renders its task in place
        return attempt.run_attempt(dags, workload, lambda _: None, callbacks=False)


def run(home, sources, *, wiring, newest_first):
    """Run each DAG once, and return the rows for `generated.tabulate`.

    The edges that it returns are the file's own, but a DAG in `wiring` runs with the edges given there. A DAG's
    attempts end one at a time: the one that started first, or for a DAG in `newest_first` the one that started last.
    """
    ensure_schema(db := Database(Project(home, Settings(database_url=f"sqlite:///{home}/inline.db"))))
    with closing(Sim(home, db, parallelism=100_000)) as sim, as_a_child_process(sim.project):
        dags, refusals = load(sources)
        edges = [(dag_id, *edge) for dag_id, dag in dags.items() for edge in edges_of(dag)]
        for dag_id, dag in dags.items():
            if dag_id in wiring and wiring[dag_id] != edges_of(dag):
                rewire(dag, wiring[dag_id])
        sim.deploy(*dags.values(), source="generated")
        while sim.running:
            chosen = {}
            for workload in sim.executor.running.values():
                if workload.dag_id in newest_first or workload.dag_id not in chosen:
                    chosen[workload.dag_id] = workload
            for workload in chosen.values():
                del sim.executor.running[workload.token]
                sim.executor.outcomes[workload.token] = attempted(dags, workload)
    with db.read() as tx:
        found = {name: list(map(tuple, tx.exec_driver_sql(query))) for name, query in _QUERIES.items()}
    return found | {"refusals": refusals, "edges": edges}

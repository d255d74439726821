"""Tries a DAG file in a few milliseconds: the real engine and the tasks' real code, all in this process."""

import asyncio
import json
import linecache
import signal
import sys
import textwrap
from contextlib import closing, contextmanager
from copy import copy
from dataclasses import replace
from datetime import timedelta
from types import ModuleType
from unittest import mock

from scheduler import DAG
from scheduler.parsing.specs import dag_spec
from scheduler.sdk import host
from scheduler.sdk.execution import masking, xcom
from scheduler.task_runner import attempt
from scheduler.task_runner.watching import watching
from tests.support.inline import as_a_child_process
from tests.support.sim import Sim
from tests.support.site import HEADER

DAY = "2026-01-01"


class Inline:
    @classmethod
    @contextmanager
    def opened(cls, home, db):
        module = ModuleType("dag_file_inline")
        with (
            closing(Sim(home, db)) as sim,
            as_a_child_process(sim.project),
            mock.patch.object(host, "names_past_success", True),
            masking.forgetting(),
        ):
            sys.modules[module.__name__] = module
            yield cls(sim, module)
            del sys.modules[module.__name__]

    def __init__(self, sim, module):
        self.sim, self.home, self.module = sim, sim.project.home, module
        self.dags, self.notes = {}, []

    def load(self, source):
        """Run a file, which can call `note(value)`, and return its last DAG."""
        self.module.note = lambda value: self.notes.append(json.loads(json.dumps(value, default=str)))
        (path := self.home / "d.py").write_text(HEADER + textwrap.dedent(source))
        linecache.checkcache(str(path))
        code = compile(path.read_text(), str(path), "exec")
        exec(code, vars(self.module))
        self.dags = {dag.dag_id: dag for dag in DAG.declared}
        DAG.declared.clear()
        self.sim.deploy(*self.dags.values(), path="d.py")
        return list(self.dags.values())[-1]

    def set(self, **settings):
        """Change the settings that DAG files and tasks see."""
        host.project = replace(host.project, settings=replace(host.project.settings, **settings))

    def spec(self, source):
        return dag_spec(self.load(source))

    def run(self, source=None, conf=None, date=DAY):
        """Run the DAG `d` for a date, and return its tasks' states."""
        if source:
            self.load(source)
        self.sim.trigger(date, conf=conf)
        self.drain()
        return self.states(date)

    def drain(self):
        """Run attempts until none is left, waiting out retries but not sensors."""
        while self.sim.running or self.wait_for_retry():
            for token, workload in list(self.sim.executor.running.items()):
                del self.sim.executor.running[token]
                self.sim.executor.outcomes[token] = self.attempt(workload)

    def wait_for_retry(self):
        dag_states = self.sim.engine.in_flight.dags.values()
        delayed = [task for dag_state in dag_states for active in dag_state.runs.values() for task in active.delayed]
        if retries := [
            task.not_before for task in delayed if task.state == "up_for_retry" or (task.wait and task.wait.event)
        ]:
            self.sim.now = max(retries) + timedelta(seconds=1)
        return bool(retries)

    def attempt(self, workload):
        if workload.is_trigger:
            return asyncio.run(watching(workload, self.dags).outcome())
        tasks = self.dags[workload.dag_id].task_dict
        fresh = {workload.task_id: copy(tasks[workload.task_id])} if workload.task_id in tasks else {}
        with mock.patch.dict(tasks, fresh):  # an attempt renders its task in place
            try:
                return attempt.run_attempt(self.dags, workload, lambda _: None)
            finally:
                signal.alarm(0)

    def tasks(self, date=DAY):
        self.sim.step()
        return {
            row["task_id"] + (f"[{row['map_index']}]" if row["map_index"] >= 0 else ""): row
            for row in self.sim.task_rows(date)
        }

    def states(self, date=DAY):
        return {name: row["state"] for name, row in self.tasks(date).items()}

    def reason(self, name="t"):
        return self.tasks()[name]["reason"]

    def returned(self, task_id="t"):
        """Return what a task, or else its first copy, returned in the first run."""
        with self.sim.ws.db.read() as tx:
            query = "SELECT value FROM xcom WHERE task_id = ? AND key = 'return_value' ORDER BY run, map_index"
            text = tx.exec_driver_sql(query, (task_id,)).scalar()
        assert text is not None, self.tasks()
        return xcom.decode(text)

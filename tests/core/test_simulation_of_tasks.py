"""Random pipelines under random failures, clears, kills, crashes and deploys, judged by what their tasks saw."""

import itertools
import random
from collections import defaultdict
from contextlib import closing, suppress
from datetime import timedelta

import pytest

from scheduler.actions import dags
from scheduler.actions.backfill import steer
from scheduler.common.errors import UserError
from scheduler.common.workloads import Outcome, Result
from scheduler.core.model.states import Reprocess
from tests.support.pipelines import OBSERVER_RULES, PARTS, Ledger, Pipeline
from tests.support.sim import Sim, VirtualExecutor, make_dag

SLOTS, RESERVED = 6, 2
DAYS = ["2026-01-05", "2026-01-06", "2026-01-07"]


class Tasks(VirtualExecutor):
    """Plays the tasks' part, and keeps a ledger for each run."""

    def __init__(self, story):
        super().__init__()
        self.story, self.pipeline, self.random = story, story.pipeline, story.random
        self.ledgers = defaultdict(lambda: Ledger(self.pipeline))
        self.moments, self.began, self.tries = itertools.count(1), {}, {}

    def start(self, workload):
        if workload.task_id not in self.story.on_disk.get(workload.dag_id, ()):
            self.outcomes[workload.token] = Outcome(Result.NOT_STARTED, "the file doesn't declare it just now")
            return
        if workload.dag_id == "d":
            self.check_start(workload, self.ledgers[workload.logical_date])
        super().start(workload)
        self.began[workload.token] = next(self.moments)

    def check_start(self, workload, ledger):
        name, pipeline = workload.task_id, self.pipeline
        beside = [o for o in self.running.values() if (o.dag_id, o.logical_date) == ("d", workload.logical_date)]
        assert all((other.task_id, other.map_index) != (name, workload.map_index) for other in beside), "it overlaps"
        if name in pipeline.resources:
            assert pipeline.resources[name] in ledger.up, f"{name} runs without its setup"
        if setup := pipeline.teardowns.get(name):
            assert all(pipeline.resources.get(other.task_id) != setup for other in beside), f"{name} came too early"
            ledger.up.discard(setup)
        ledger.up.discard(name)
        if name in pipeline.sensors:
            began = self.tries.setdefault((workload.logical_date, name, workload.try_number), workload.task_start_date)
            assert began == workload.task_start_date, f"a try of {name} began all over"

    def stop(self, token, reason):
        """A task takes a while to stop."""
        self.story.stopped.add(token)

    def let_end(self, token, *, may_fail):
        workload = self.running.pop(token)
        risk = 0.4 if workload.task_id.endswith("_one") else 0.08  # more often where another task is at work beside it
        failed = token in self.story.stopped or (may_fail and workload.dag_id == "d" and self.random.random() < risk)
        self.outcomes[token] = Outcome(Result.FAILED, "boom") if failed else self.work(workload)

    def work(self, workload):
        if workload.dag_id != "d":
            return Outcome(Result.SUCCESS)
        name, pipeline, ledger = workload.task_id, self.pipeline, self.ledgers[workload.logical_date]
        if workload.expand:
            length = ledger.lengths.get(pipeline.lists[name])
            return (
                Outcome(Result.FAILED_FOR_GOOD, "no list")
                if length is None
                else Outcome(Result.EXPANDED, copies=length)
            )
        if name in pipeline.sensors and self.random.random() < 0.6:
            return Outcome(Result.RESCHEDULED, again_at=self.story.sim.now + timedelta(seconds=1))
        ledger.successes[name][workload.map_index] = self.began[workload.token], next(self.moments)
        if name in pipeline.lists.values():
            ledger.lengths[name] = self.random.choice([0, 1, 2, 2, 3, 4, 5])
        if name in pipeline.teardowns.values():
            ledger.up.add(name)
        if sides := [side for side, branch in pipeline.sides.items() if branch == name]:
            ledger.choices[name] = sides.pop(self.random.randrange(2))
        return Outcome(Result.SUCCESS, skips=sides or None)


class Story:
    def __init__(self, seed, home, db):
        self.random = random.Random(seed)
        self.parts = [PARTS[seed % len(PARTS)], self.random.choice(PARTS)]
        self.random.shuffle(self.parts)
        self.options = {"retries": self.random.choice([0, 0, 1]), "rule": self.random.choice(OBSERVER_RULES)}
        self.options["dagrun_timeout"] = self.random.choice([None, None, 90])
        self.pipeline, self.other = Pipeline(self.parts, **self.options), make_dag("other", chain="a b")
        self.stopped, self.on_disk, self.broken_at, self.versions = set(), {}, None, itertools.count()
        self.tasks = Tasks(self)
        self.sim = Sim(home, db, self.tasks, parallelism=SLOTS, reserved_live_slots=RESERVED)
        self.mend_file()
        dags.unpause(self.sim.ws, "d")
        self.sim.backfill(DAYS[0], DAYS[-1], "other", max_active_runs=1, max_rate="4/minute")
        self.sim.backfill(DAYS[0], DAYS[-1])

    def close(self):
        self.sim.close()

    # What can happen

    def tasks_end(self):
        for token in list(self.tasks.running):
            if self.random.random() < 0.5:
                self.tasks.let_end(token, may_fail=True)

    def time_passes(self):
        if self.broken_at and self.sim.now - self.broken_at > timedelta(seconds=3):
            self.mend_file()
        self.sim.wait(seconds=2)

    def write_file(self, *declared):
        self.on_disk = {dag.dag_id: dag.task_ids for dag in declared}
        self.sim.deploy(*declared, path="d.py", source=str(next(self.versions)))

    def break_file(self):
        """The catalog may take a while to notice."""
        self.on_disk, self.broken_at = {}, self.broken_at or self.sim.now
        if self.random.random() < 0.3:
            self.sim.break_file()

    def mend_file(self):
        self.broken_at = None
        self.write_file(self.pipeline.dag, self.other)

    def some_tasks(self):
        return {"task_regex": f"^{self.random.choice(self.pipeline.dag.task_ids)}$", "downstream": True}

    def clear(self):
        copies = [f"{workload.logical_date:%F}" for workload in self.tasks.running.values() if workload.map_index >= 0]
        day = self.random.choice(copies or [*DAYS, "2026-01-10"])
        if not self.broken_at:
            self.sim.clear(day, day, **self.some_tasks() if self.random.random() < 0.5 else {})

    def clear_failed(self):
        before = set(self.stopped)
        if not self.broken_at:
            self.sim.clear(only_failed=True)
        self.sim.step()
        roles = {*self.pipeline.teardowns, *self.pipeline.teardowns.values()}
        assert {self.tasks.running[token].task_id for token in self.stopped - before} <= roles

    def backfill(self):
        options = self.random.choice([{"reprocess": Reprocess.COMPLETED}, {"only_failed_tasks": True}, {}])
        if not self.broken_at:
            first, last = sorted(self.random.choices(["2026-01-04", *DAYS], k=2))
            self.sim.backfill(first, last, **options, **self.some_tasks() if self.random.random() < 0.3 else {})

    def kill(self):
        for row in self.sim.backfills("d", only_open=True):
            steer.cancel(self.sim.ws, row["id"], kill=True)

    def crash(self):
        self.tasks_end()
        self.sim.crash(self.random.choice(["sql", "start", "forget"]), self.random.randrange(20))

    # What must hold

    def check(self):
        runs = self.sim.runs()
        paced = [a for dag_state, a in self.sim.engine.in_flight.attempts() if dag_state.runs[a.run].run.paced_by]
        assert len(self.tasks.running) <= SLOTS
        assert len(paced) <= SLOTS - RESERVED
        for run in runs:
            ledger = self.tasks.ledgers[run["logical_date"]]
            if run["state"] == "success":
                assert list(ledger.faults()) == [], run["run_id"]
            if ledger.up and run["state"] in ("success", "failed", "partial"):
                states = self.sim.tasks(run["run_id"])  # a setup that was cleared is owed no teardown
                assert [name for name in ledger.up if states[name] == "success"] == [], "a resource is left behind"

    def play(self, steps):
        weights = {self.tasks_end: 45, self.time_passes: 28, self.clear: 6, self.clear_failed: 6, self.backfill: 6}
        weights |= {self.kill: 2, self.crash: 3, self.break_file: 3}
        for happen in self.random.choices(list(weights), list(weights.values()), k=steps):
            with suppress(UserError):
                happen()
            self.check()

    def end(self):
        """With the file whole and no more failures, every run comes to an end."""
        self.mend_file()
        for _ in range(200):
            self.sim.wait(seconds=5)
            for token in list(self.tasks.running):
                self.tasks.let_end(token, may_fail=False)
            self.check()
            if self.sim.engine.is_idle(self.sim.now) and not self.sim.backfills(only_open=True):
                break
        assert {run["state"] for run in self.sim.runs()} <= {"success", "failed", "partial"}
        assert set(self.sim.states("other").values()) == {"success"}
        assert len([workload for workload in self.tasks.started if workload.dag_id == "other"]) == 2 * len(DAYS)


@pytest.mark.parametrize(
    ("db", "part"),
    [*(("sqlite", part) for part in range(len(PARTS))), ("postgres", 1), ("postgres", 2)],
    indirect=["db"],
)
def test_simulation_of_tasks(tmp_path, db, request, part):
    count = request.config.getoption("--simulations")
    rounds = range(count // len(PARTS) if count else 1)
    for seed in (part + len(PARTS) * number for number in rounds):
        print("seed", seed)
        with closing(Story(seed, tmp_path, db)) as story:
            story.play(120)
            story.end()

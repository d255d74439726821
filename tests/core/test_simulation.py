"""Random histories against the real steps and the real store, with crashes at any statement.

`make test ARGS="-k simulation --simulations 2000"` runs it for longer, with fresh seeds.
"""

import itertools
import sys
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from functools import partial

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from scheduler.actions import dags, marks, runs
from scheduler.actions.backfill import steer
from scheduler.cli.rows import backfill_row, run_row
from scheduler.common.alerts import RunLate
from scheduler.common.errors import UserError
from scheduler.common.workloads import Result
from scheduler.core.engine import snapshots
from scheduler.core.model.states import Reprocess, TaskState
from tests.support.sim import Sim, at, make_dag

SLOTS, RESERVED = 4, 1
SCHEDULES = ["@daily", "0 6 * * *", "0 0,12 * * *", timedelta(hours=31)]
DAY = st.integers(1, 12).map("2026-01-{:02}".format)
PICK = st.integers(0, 50)
REGEX = st.sampled_from([None, None, "a", "b"])
STEERS = [steer.pause, steer.unpause, steer.cancel, steer.retry, partial(steer.cancel, kill=True)]
STEERS.append(partial(steer.update, max_active_runs=6))


class Story(RuleBasedStateMachine):
    def __init__(self, sim):
        super().__init__()
        self.sim, self.held = sim, {}
        # Each window as it was first seen, since a rerun after an edit takes the new schedule's.
        self.windows, self.scheduled = set(), {}

    @initialize(cap=st.integers(1, 3), catchup=st.booleans(), on_past=st.booleans(), retries=st.integers(0, 1))
    def deploy(self, cap, catchup, on_past, retries):
        task = {"depends_on_past": on_past, "retries": retries}
        self.options = {"max_active_runs": cap, "catchup": catchup, "task": task, "start_date": "2026-01-05"}
        self.options["deadline"] = timedelta(hours=2)
        self.edit("@daily", "a b")

    @rule(schedule=st.sampled_from(SCHEDULES), chain=st.sampled_from(["a b", "a b", "a", "a c b"]))
    def edit(self, schedule, chain):
        self.dag = make_dag(schedule=schedule, chain=chain, **self.options)
        self.sim.deploy(self.dag)

    @rule(how=st.sampled_from(["break_file", "delete_file", "mend", "mend"]))
    def touch_the_file(self, how):
        self.sim.deploy(self.dag) if how == "mend" else getattr(self.sim, how)()

    @rule(
        days=st.tuples(DAY, DAY).map(sorted),
        options=st.fixed_dictionaries(
            {
                "reprocess": st.sampled_from(Reprocess),
                "max_active_runs": st.sampled_from([None, 1, 2, 5]),
                "run_backwards": st.booleans(),
                "only_failed_tasks": st.booleans(),
                "task_regex": REGEX,
                "downstream": st.sampled_from([False, False, False, True]),
                "max_failures": st.sampled_from([None, 1]),
                "max_rate": st.sampled_from([None, None, "2/hour"]),
            }
        ),
    )
    def create(self, days, options):
        with suppress(UserError):
            self.sim.backfill(*days, **options)

    @rule(pick=PICK, act=st.sampled_from(STEERS))
    def steer_one(self, pick, act):
        if rows := self.sim.backfills():
            with suppress(UserError):
                row = backfill_row(act(self.sim.ws, rows[pick % len(rows)]["id"]))
                self.held.pop(row["id"], None)
                if row["state"] in ("paused", "cancelled"):
                    self.held[row["id"]] = self.reached(row["id"])

    @rule(switch=st.sampled_from([dags.pause, dags.unpause, dags.unpause]))
    def switch(self, switch):
        with suppress(UserError):
            switch(self.sim.ws, "d")

    @rule(day=DAY, time=st.sampled_from(["", " 03:00"]))
    def trigger(self, day, time):
        with suppress(UserError):
            self.sim.trigger(day + time)

    @rule(day=DAY, task_id=st.sampled_from("ab"), state=st.sampled_from([TaskState.SUCCESS, TaskState.FAILED]))
    def mark(self, day, task_id, state):
        with suppress(UserError):
            marks.mark(self.sim.ws, "d", task_id, day, state)

    @rule()
    def skip_missed(self):
        with suppress(UserError):
            dags.unpause(self.sim.ws, "d", skip_missed=True)
            self.windows.add((at("2026-01-01"), self.dag_state().dag.cursor))

    @rule(days=st.tuples(DAY, DAY).map(sorted), regex=REGEX, only_failed=st.booleans())
    def clear(self, days, regex, only_failed):
        with suppress(UserError):
            self.sim.clear(*days, task_regex=regex, only_failed=only_failed)

    @rule(
        endings=st.lists(
            st.tuples(PICK, st.sampled_from([Result.SUCCESS] * 3 + [Result.FAILED, Result.SKIPPED])), max_size=6
        )
    )
    def tasks_end(self, endings):
        for pick, result in endings:
            self.sim.step()
            if running := list(self.sim.executor.running):
                self.sim.executor.end(running[pick % len(running)], result)

    @rule(hours=st.sampled_from([0, 0, 1, 13, 49, -20]))
    def time_passes(self, hours):
        self.sim.wait(hours=hours)

    @rule(where=st.sampled_from(["sql", "start", "forget"]), after=st.integers(0, 30))
    def crash(self, where, after):
        self.sim.crash(where, after)

    def reached(self, backfill_id):
        return sum(point["outcome"] != "not reached" for point in self.sim.points(backfill_id))

    def dag_state(self):
        with self.sim.ws.db.read() as tx:
            return snapshots.dag_states(tx)["d"]

    @invariant()
    def no_cap_is_passed(self):
        dag_state, cap = self.dag_state(), self.options["max_active_runs"]
        lanes = Counter(active.run.paced_by for active in dag_state.runs.values())
        sharing = [b.backfill_id for b in dag_state.plans.values() if b.cap_is_default and cap == 1]
        assert sum(lanes[lane] for lane in [None, *sharing]) <= cap
        assert all(lanes[backfill.backfill_id] <= backfill.max_active_runs for backfill in dag_state.plans.values())
        assert len(self.sim.executor.running) <= SLOTS
        assert sum(bool(dag_state.runs[a.run].run.paced_by) for a in dag_state.attempts.values()) <= SLOTS - RESERVED
        assert all(self.reached(backfill_id) == count for backfill_id, count in self.held.items())

    @invariant()
    def nothing_runs_twice(self):
        executor = self.sim.executor
        together = [(workload.logical_date, workload.task_id) for workload in executor.running.values()]
        ever = [(workload.logical_date, workload.task_id, workload.try_number) for workload in executor.started]
        assert (len(together), len(ever)) == (len(set(together)), len(set(ever)))
        rows = [run_row(run) for run in reversed(runs.list_runs(self.sim.ws, "d"))]
        assert len({row["logical_date"] for row in rows}) == len(rows)
        for row in rows:
            self.windows.add(window := (row["data_interval_start"], row["data_interval_end"]))
            if row["run_id"].startswith("scheduled") and row["start_date"]:
                self.scheduled.setdefault(row["run_id"], window)
        assert all(earlier[1] <= later[0] for earlier, later in itertools.pairwise(sorted(self.scheduled.values())))

    @invariant()
    def no_miss_is_told_twice(self):
        late = [trouble.logical_date for trouble in self.sim.alerts() if isinstance(trouble, RunLate)]
        assert len(late) == len(set(late))

    def everything_ends_or_says_why_not(self):
        sim = self.sim
        sim.deploy(self.dag, live=True)
        for row in sim.backfills():
            if row["state"] == "paused":
                steer.unpause(sim.ws, row["id"])
        sim.now = max(sim.now, at("2026-01-30"))
        for row in sim.backfills():
            with suppress(UserError):
                steer.update(sim.ws, row["id"], max_rate="none", max_failures=0)
        for _ in range(3):
            sim.wait(hours=21)
            sim.drain()
        dag_state, rows = self.dag_state(), sim.runs()
        for row in sim.backfills():
            assert row["state"] in ("success", "failed", "cancelled") or row["reason"], row
            assert row["state"] not in ("success", "failed") or row["remaining"] == row["running"] == 0
        late = {trouble.logical_date for trouble in sim.alerts() if isinstance(trouble, RunLate)}
        for row in rows:
            if row["run_id"].startswith("scheduled") and row["run_type"] == "scheduled" and row["state"] == "queued":
                was_cleared = row["logical_date"] in {one.logical_date for one in sim.executor.started}
                assert was_cleared or row["run_after"] + timedelta(hours=2) > sim.now or row["logical_date"] in late
        unfinished = [row for row in rows if row["state"] in ("queued", "running")]
        if not self.options["task"]["depends_on_past"]:
            # Only a cleared run can be left, in a backfill that an edit has paused until it is cancelled.
            halted = [row["id"] for row in sim.backfills() if row["state"] == "paused"]
            assert all(row["state"] == "queued" and row["backfill_id"] in halted for row in unfinished)
        assert all(active.blocked_on_past for active in sim.engine.in_flight.dags["d"].runs.values())
        for row in unfinished[:5]:
            assert sim.why(row["run_id"])[-1]["kind"] in ("past", "cap", "backfill", "window")
        if self.options["catchup"] and not unfinished:
            self.nothing_runs_twice()
            covered = at("2026-01-05 12:00")
            # A point that has a run is passed over, and logged if that run was made for another window.
            passed = {event["run_id"] for event in sim.log.named("window_passed_over")}
            told = [
                (row["logical_date"], row["logical_date"] + timedelta(hours=31))
                for row in rows
                if row["run_id"] in passed
            ]
            for start, end in sorted([*self.windows, *told]):
                covered = max(covered, end) if start <= covered else covered
            assert covered >= dag_state.dag.cursor > sim.now - timedelta(hours=31)

    def teardown(self):
        try:
            if hasattr(self, "dag") and not sys.exception():
                self.everything_ends_or_says_why_not()
        finally:
            self.sim.close()


def test_simulation(tmp_path, db, request):
    count, few = request.config.getoption("--simulations"), 6 if db.file else 2
    phases = list(Phase) if count else [Phase.generate]  # shrinking a failure takes minutes
    run_state_machine_as_test(
        lambda: Story(Sim(tmp_path, db, parallelism=SLOTS, reserved_live_slots=RESERVED, alert_urls=("json://x",))),
        settings=settings(max_examples=count or few, stateful_step_count=40, derandomize=not count, phases=phases),
    )

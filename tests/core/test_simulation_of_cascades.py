"""Random stories of a warehouse, judged by the versions of the data that each task saw."""

import random
from collections import Counter
from contextlib import suppress
from datetime import timedelta

import pytest

from scheduler import DAG, ExternalTaskSensor, Upstream
from scheduler.actions import history
from scheduler.actions.backfill import steer
from scheduler.common.errors import Conflict
from scheduler.common.workloads import Result
from scheduler.core.model.states import Reprocess
from tests.support.chains import deploy
from tests.support.sim import at

DAY = timedelta(days=1)
START = at("2026-01-04")
# Each DAG's schedule, the length of its window, and the DAGs that it reads with their lookbacks.
DAGS = {
    "raw": ("0 */12 * * *", DAY / 2, {}),
    "left": ("@daily", DAY, {"raw": 0 * DAY}),
    "right": ("@daily", DAY, {"raw": DAY}),
    "week": ("@weekly", 7 * DAY, {"left": 0 * DAY, "right": 0 * DAY}),
}


def inputs_of(dag_id, date):
    """Work the overlap out by plain arithmetic."""
    if dag_id == "sensed":
        yield from [("left", date - DAY)] * (date > START)
        return
    _, length, upstreams = DAGS[dag_id]
    for name, lookback in upstreams.items():
        step = DAGS[name][1]
        dates = (date - lookback + step * index for index in range((length + lookback) // step))
        yield from ((name, one) for one in dates if one >= START)


class Warehouse:
    def __init__(self, sim, dice):
        self.sim, self.dice = sim, dice
        self.version = Counter()  # of each window; it goes up as a task begins to write it
        self.saw = {}
        self.whole = set()  # the windows whose latest task succeeded
        self.seen = 0
        for name, (schedule, _, upstreams) in DAGS.items():
            depends_on = [Upstream(other, lookback=lookback) for other, lookback in upstreams.items()]
            cap = dice.choice([1, 2, 16])
            options = {"start_date": START, "catchup": True, "max_active_runs": cap, "depends_on": depends_on}
            deploy(sim, name, schedule=schedule, live=True, **options)
        self.work()
        # A live run's sensor would have to do its own waiting, so this DAG is only backfilled.
        with DAG("sensed", schedule="@daily", start_date=START, end_date=START + 6 * DAY, auto_register=False) as dag:
            ExternalTaskSensor(task_id="t", external_dag_id="left", execution_delta=DAY)
        sim.deploy(dag)
        sim.backfill(START.isoformat(), (START + 6 * DAY).isoformat(), "sensed")

    def step(self):
        if self.dice.random() < 0.15:
            self.sim.crash(self.dice.choice(["sql", "start", "forget"]), self.dice.randrange(40))
        self.sim.step()
        for workload in self.sim.executor.started[self.seen :]:
            window = workload.dag_id, workload.logical_date
            self.version[window] += 1
            self.saw[window] = {key: self.version[key] if key in self.whole else None for key in inputs_of(*window)}
            self.whole.discard(window)
        self.seen = len(self.sim.executor.started)

    def work(self, steps=10_000, failures=0.0):
        for _ in range(steps):
            self.step()
            if not (running := self.sim.executor.running):
                return
            for token in self.dice.sample(sorted(running), self.dice.randint(1, len(running))):
                fails = self.dice.random() < failures
                if not fails:
                    self.whole.add((running[token].dag_id, running[token].logical_date))
                self.sim.executor.end(token, Result.FAILED if fails else Result.SUCCESS)

    def is_outdated(self, window):
        return any(seen != self.version[key] or self.is_outdated(key) for key, seen in self.saw[window].items())

    def states(self):
        names = *DAGS, "sensed"
        return {(name, date): state for name in names for date, state in history.window_states(self.sim.ws, name)}

    def restate(self, dag_id=None, **options):
        dag_id = dag_id or self.dice.choice(["raw", "raw", "left"])
        first = START + DAY * self.dice.randrange(6)
        last = first + DAY * self.dice.randrange(2)
        options = {"reprocess": Reprocess.COMPLETED, "run_backwards": self.dice.random() < 0.3} | options
        return self.sim.backfill(first.isoformat(), last.isoformat(), dag_id, **options)

    def finish(self, number):
        """Retry until it has succeeded. It must never be left open with nothing running."""
        self.work()
        while (state := self.sim.row(number)["state"]) != "success":
            assert state in ("failed", "cancelled"), self.sim.row(number)
            steer.retry(self.sim.ws, number)
            before = self.seen
            self.work()
            assert self.seen > before or self.sim.row(number)["state"] == "success", self.sim.row(number)


@pytest.fixture
def warehouse(sim, seed):
    made = Warehouse(sim, random.Random(seed))
    made.work()
    assert set(made.states().values()) == {"success"} and set(made.version.values()) == {1}
    return made


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(metafunc.config.getoption("--simulations") or 2))


def test_a_cascade_that_succeeds_leaves_nothing_that_read_older_data(warehouse):
    number = warehouse.restate(cascade=True)
    warehouse.work(warehouse.dice.randrange(6), failures=0.2)
    if warehouse.dice.random() < 0.3:
        with suppress(Conflict):  # it has ended
            steer.cancel(warehouse.sim.ws, number)
    warehouse.finish(number)
    assert not any(map(warehouse.is_outdated, warehouse.saw))
    assert set(warehouse.states().values()) == {"success"}
    assert warehouse.version["week", START] > 1


def test_whatever_read_older_data_shows_as_stale(warehouse):
    dice, sim = warehouse.dice, warehouse.sim
    for _ in range(6):
        day = (START + DAY * dice.randrange(7)).isoformat()
        with suppress(Conflict):  # it overlaps an open one
            match dice.randrange(4):
                case 0:
                    sim.clear(day, day, dice.choice(["raw", "left", "right"]))
                case 1:
                    sim.now += DAY / 2
                case 2:
                    warehouse.restate(dice.choice(["raw", "left", "right"]), reprocess=dice.choice(list(Reprocess)))
                case 3:
                    warehouse.restate(cascade=True, fill_upstream=dice.random() < 0.5)
        warehouse.work(dice.randrange(4), failures=0.1)
    warehouse.work()
    for window, state in warehouse.states().items():
        assert state != "success" or not warehouse.is_outdated(window), window
    waiting = [row for row in sim.backfills(only_open=True) if len(row["dag_ids"]) > 1]
    plain = [row for row in sim.backfills(only_open=True) if len(row["dag_ids"]) == 1]
    assert plain or not waiting, "a cascade hangs"

"""Random stories of range runs, marks and calendars, judged by the hours that the tasks were given."""

import random
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from itertools import pairwise

from scheduler import DagRunInfo, Timetable
from scheduler.actions import history
from scheduler.actions.backfill import steer
from scheduler.common.errors import UserError
from scheduler.common.workloads import Result
from scheduler.core.model.states import Reprocess
from tests.support.sim import at, make_dag

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
START = at("2025-12-15")


class Uneven(Timetable):
    def next_dagrun_info(self, *, last_automated_data_interval, restriction):
        start = last_automated_data_interval.end if last_automated_data_interval else restriction.earliest
        return DagRunInfo.interval(start, start + HOUR * (12 + start.day % 3 * 12))


SCHEDULES = [
    {"schedule": "0 0 * * 1-5", "holidays": ["2025-12-25", "2026-01-01"]},
    {"schedule": "@daily"},
    {"schedule": Uneven()},
    {"schedule": ["0 0 * * *", "0 12 * * 1"]},
]


def hours(start, end):
    return [start + HOUR * index for index in range((end - start) // HOUR)]


class Story:
    def __init__(self, sim, seed):
        self.sim, self.dice, self.seen = sim, random.Random(seed), 0
        self.begun, self.asked = Counter(), Counter()  # by hour: how often work began, and was asked for again
        self.done = set()  # the hours whose latest work succeeded, or that were marked since
        options = {"max_windows_per_run": self.dice.choice([2, 5, 31]), "max_active_runs": self.dice.choice([1, 3])}
        self.dag = make_dag(start_date=START, catchup=True, **options, **SCHEDULES[seed % len(SCHEDULES)])
        sim.deploy(self.dag)

    def states(self):
        return history.window_states(self.sim.ws, "d")

    def step(self):
        if self.dice.random() < 0.2:
            self.sim.crash(self.dice.choice(["sql", "start", "forget"]), self.dice.randrange(30))
        self.sim.step()
        for workload in self.sim.executor.started[self.seen :]:
            self.begun.update(its := hours(workload.data_interval_start, workload.data_interval_end))
            self.done.difference_update(its)
        self.seen = len(self.sim.executor.started)
        running = sorted((one.data_interval_start, one.data_interval_end) for one in self.sim.executor.running.values())
        assert all(earlier[1] <= later[0] for earlier, later in pairwise(running)), "two runs work on one window"
        assert all(count <= 1 + self.asked[hour] for hour, count in self.begun.items()), "a window ran twice unasked"

    def work(self, steps, failures):
        for _ in range(steps):
            self.step()
            if not (running := self.sim.executor.running):
                return
            workload = running[token := self.dice.choice(sorted(running))]
            if succeeds := self.dice.random() >= failures:
                self.done.update(hours(workload.data_interval_start, workload.data_interval_end))
            self.sim.executor.end(token, Result.SUCCESS if succeeds else Result.FAILED)

    def ask_again(self, first, last):
        for (start, _), (end, _) in pairwise([*self.states(), (self.sim.now + 4 * DAY, None)]):
            if first <= start <= last:
                self.asked.update(hours(start, end))

    def act(self):
        sim, dice = self.sim, self.dice
        first = START + DAY * dice.randrange(24)
        last = first + DAY * dice.choice([0, 0, 2, 9])
        dates, reprocess = (first.isoformat(), last.isoformat()), dice.choice(list(Reprocess))
        match dice.randrange(7):
            case 0 | 1:
                size = dice.choice([None, 1, 2])
                sim.backfill(*dates, reprocess=reprocess, windows_per_run=size, run_backwards=dice.random() < 0.3)
                if reprocess != Reprocess.NONE:
                    self.ask_again(first, last)
            case 2:
                number = sim.backfill(*dates, reprocess=reprocess, mark_success=True)
                for run in sim.runs():
                    if run["backfill_id"] == number:
                        self.done.update(hours(run["data_interval_start"], run["data_interval_end"]))
            case 3:
                for run in sim.runs():  # one that is in flight is cleared whole
                    if run["state"] == "running" and run["data_interval_start"] <= last:
                        self.asked.update(hours(max(run["data_interval_start"], START), run["data_interval_end"]))
                sim.clear(*dates)
                self.ask_again(first, last)
            case 4 if rows := sim.backfills():
                row = dice.choice(rows)
                if dice.random() < 0.3:
                    steer.cancel(sim.ws, row["id"])
                else:
                    steer.retry(sim.ws, row["id"], dice.choice([None, 1]))
                    self.ask_again(row["from_date"], row["to_date"])
            case 5:
                sim.deploy(self.dag, live=dice.random() < 0.5)
                sim.now += DAY
            case 6:
                sim.trigger(dice.choice(self.states())[0].isoformat())


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(metafunc.config.getoption("--simulations") or 4))


def test_successful_windows_tile_time(sim, seed):
    story = Story(sim, seed)
    for _ in range(14):
        with suppress(UserError):
            story.act()
        story.work(story.dice.randrange(4), failures=0.25)
    sim.deploy(story.dag, live=True)
    story.work(1000, failures=0)
    for (start, state), (end, _) in pairwise(story.states()):
        assert state in ("success", "marked", "failed"), (start, state)
        assert story.done.issuperset(hours(start, end)) == (state != "failed"), (start, state)

    last = story.states()[-1][0]
    sim.backfill(START.isoformat(), last.isoformat(), reprocess=Reprocess.FAILED)
    story.asked.update(set(hours(START, sim.now)) - story.done)
    story.work(1000, failures=0)
    assert story.done.issuperset(hours(START, last)) and history.find_gaps(sim.ws, "d").found == []

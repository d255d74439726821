"""Random stories that change a warehouse in every way, judged by a rebuild from nothing.

`make test ARGS="-k oracle --both-databases --simulations 2000"` runs it for longer.
"""

import itertools
import random
from collections import Counter
from contextlib import suppress

import pytest

from scheduler.actions import history, marks, runs, upkeep
from scheduler.actions.backfill import steer
from scheduler.actions.backfill.dry_run import dry_run
from scheduler.actions.plan import PlanRequest, make_plan
from scheduler.cli.rows import gap_row
from scheduler.common.errors import UserError
from scheduler.core.backfills import reach
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import OPEN_RUN, Reprocess, TaskState
from scheduler.core.windows import causes, outdated
from scheduler.core.windows import store as windows
from tests.support.sim import typed
from tests.support.warehouse import DAY, DAYS, HALF, START, TASKS, Warehouse, halves

STEPS = 12


class Story:
    def __init__(self, sim, seed):
        self.sim, self.dice = sim, random.Random(seed)
        self.house = Warehouse(sim, self.dice)
        self.told = []  # what has happened, for a failure's report

    def tell(self):
        house, dice = self.house, self.dice
        house.settle()
        house.check()
        moves = (
            [self.restate] * 4 + [self.clear] * 3 + [self.mark_task] * 2 + [self.compare_dry_run, self.follow_advice]
        )
        moves += [self.mark_windows, self.steer, self.steer, self.clean, self.rename, self.edit_schedule]
        moves += [self.deploy] * 4 + [self.accept, self.apply]
        for _ in range(STEPS):
            with suppress(UserError):
                dice.choice(moves)()
            for _ in range(dice.randrange(1, 5)):
                house.step(crashes=0.1)
                house.check()
                house.work(share=0.7, failures=0.08)
            house.step()
            house.check()
            self.ask_why()
        dice.choice([self.follow_advice, self.apply])()
        for name in TASKS if self.open_runs() else ():
            self.follow_advice(name)
        assert not self.open_runs(), "a run can never start, or never ends"

    def pick(self):
        name = self.dice.choice(["src", "src", "mart", "mart", "total", "total", "wide", "sensed", "sensed"])
        first = START + DAY * self.dice.randrange(name == "sensed", DAYS)
        last = min(first + DAY * self.dice.choice([0, 0, 1, 3]), START + (DAYS - 1) * DAY) + HALF
        return name, first.isoformat(), last.isoformat()

    def open_runs(self):
        return [run for state in sorted(OPEN_RUN) for run in runs.list_runs(self.sim.ws, state=state)]

    def request(self):
        dice = self.dice
        name, first, last = self.pick()
        options = {
            "reprocess": dice.choice([*Reprocess, *[Reprocess.COMPLETED] * 4]),
            "cascade": dice.random() < 0.5,
            "fill_upstream": dice.random() < 0.2,
            "run_backwards": dice.random() < 0.2,
            "only_failed_tasks": dice.random() < 0.1,
            "task_regex": dice.choice([None, None, dice.choice(TASKS[name])]),
            "conf": dice.choice([None, None, {"tenant": dice.randrange(100)}]),
            "max_active_runs": dice.choice([None, 1, 2]),
            "max_failures": dice.choice([None, None, 1]),
        }
        self.told.append((name, first, last, {key: value for key, value in options.items() if value}))
        return name, self.sim.draft(first, last, self.house.ids[name], **options)

    def create(self, name, backfill):
        number = steer.create(self.sim.ws, backfill).id
        self.house.confs[number, name] = backfill.plan.conf or {}
        return number

    # The moves

    def restate(self):
        self.create(*self.request())

    def clear(self):
        name, first, last = self.pick()
        regex = self.dice.choice([None, *TASKS[name]])
        options = {"task_regex": regex, "downstream": self.dice.random() < 0.3, "only_failed": self.dice.random() < 0.2}
        self.told.append(("clear", name, first, last, options))
        self.sim.clear(first, last, self.house.ids[name], **options)

    def mark_task(self):
        name, date, _ = self.pick()
        dag_id, task_id = self.house.ids[name], self.dice.choice(TASKS[name])
        state = self.dice.choice([TaskState.SUCCESS, TaskState.FAILED])
        before = self.sim.tasks(date, dag_id).get(task_id, "success")
        self.told.append(("mark", name, date, task_id, state))
        marks.mark(self.sim.ws, dag_id, task_id, date, state)
        window = self.house.stored.run(dag_id, typed(date).at)
        window = window["data_interval_start"], window["data_interval_end"]
        if state == TaskState.FAILED:
            self.house.spoil(name, task_id, *window)
        elif before != "success":
            self.house.load_from_outside(name, [task_id], *window)

    def mark_windows(self):
        name, first, last = self.pick()
        reprocess = self.dice.choice(list(Reprocess))
        self.told.append(("mark windows", name, first, last, reprocess))
        backfill = self.sim.draft(first, last, self.house.ids[name], mark_success=True, reprocess=reprocess)
        listed = dry_run(self.sim.ws, backfill).runs
        steer.create(self.sim.ws, backfill)
        for run in listed:
            self.house.load_from_outside(name, TASKS[name], *run.window)

    def steer(self):
        if rows := self.sim.backfills():
            number = self.dice.choice(rows[:3])["id"]
            verb = self.dice.choice(["pause", "unpause", "retry", "retry", "cancel", "kill"])
            self.told.append((verb, number))
            steer.cancel(self.sim.ws, number, kill=True) if verb == "kill" else getattr(steer, verb)(
                self.sim.ws, number
            )

    def clean(self):
        self.told.append("clean")
        upkeep.clean(self.sim.ws, self.sim.now + HALF, dry_run=False)

    def rename(self):
        self.house.settle()
        self.told.append(("rename", name := self.dice.choice(sorted(TASKS))))
        self.house.rename(name)

    def edit_schedule(self):
        name = self.dice.choice(["src", "mart"])
        self.house.schedules[name] = "@daily" if self.house.schedules[name] != "@daily" else "0 */12 * * *"
        self.house.edited.add(name)
        self.told.append(("edit", name, self.house.schedules[name]))
        self.house.deploy(name)

    def deploy(self):
        """With three variants of each task, many a deploy is a rollback."""
        name = self.dice.choice(sorted(TASKS))
        task_id = self.dice.choice([one for one in TASKS[name] if one != "sensor"])
        self.house.code[name][task_id] = self.dice.choice([0, 0, 1, 2])
        self.told.append(("deploy", name, dict(self.house.code[name])))
        self.house.deploy(name)

    def accept(self):
        name, first, last = self.pick()
        self.told.append(("accept", name, first, last))
        before = self.house.unsound(name)
        history.accept(self.sim.ws, self.house.ids[name], typed(first), typed(last), None)
        for key in itertools.product([name], TASKS[name], before - self.house.unsound(name)):
            self.house.given.add(key)
            self.house.accepted.add(key)
            self.house.made_from.pop(key, None)

    def come_to_rest(self):
        self.house.settle()
        for row in self.sim.backfills(only_open=True):
            steer.cancel(self.sim.ws, row["id"])
        self.house.settle()
        self.house.check()

    def compare_dry_run(self):
        self.come_to_rest()
        is_quiet = not self.open_runs()
        name, backfill = self.request()
        listed = Counter((run.dag_id, run.window) for run in dry_run(self.sim.ws, backfill).runs)
        number = self.create(name, backfill)
        self.house.settle()
        ran = Counter((run.dag_id, run.window) for run in runs.list_runs(self.sim.ws) if run.backfill_id == number)
        if is_quiet and self.sim.row(number)["state"] == "success":
            assert ran == listed, "the dry run listed other runs"

    def follow_advice(self, name=None):
        house = self.house
        name = name or self.dice.choice(sorted(TASKS))
        if name == "sensed" and house.sensor != "fixed":  # Only running a sensor shows what it needs.
            self.follow_advice("mart")
        self.come_to_rest()
        # The advice is for the gaps that are listed, and a window in flight is not among them.
        is_quiet = not self.open_runs()
        if remedy := history.find_gaps(self.sim.ws, house.ids[name]).remedy:
            self.told.append(remedy)
            options = {"reprocess": remedy.reprocess, "cascade": remedy.cascade, "fill_upstream": remedy.fill_upstream}
            self.sim.backfill(remedy.first.isoformat(), remedy.last.isoformat(), remedy.dag_id, **options)
            house.settle()
            house.check()
        if is_quiet and (left := history.find_gaps(self.sim.ws, house.ids[name]).found):
            raise AssertionError(f"the advice left gaps: {[gap_row(house.ids[name], gap) for gap in left]}")

    def apply(self):
        house, ws = self.house, self.sim.ws
        if house.sensor != "fixed":
            self.follow_advice("mart")
        self.come_to_rest()
        is_quiet, found, before = not self.open_runs(), make_plan(ws, PlanRequest()), len(self.sim.started)
        self.told.append(("apply", [part[:2] + part[3:5] for part in found.parts]))
        house.needless.clear()
        if found.backfill:
            steer.create(ws, found.backfill)
            house.settle()
            house.check()
        if not is_quiet:
            return
        planned = by_half((run.dag_id, run.window, task_id) for run, _ in found.runs() for task_id in run.tasks)
        begun = (one for one in self.sim.executor.started[before:] if not one.wait)
        ran = by_half((one.dag_id, (one.data_interval_start, one.data_interval_end), one.task_id) for one in begun)
        assert {key[2] for key in planned - ran} <= {"notify"}, "it left out planned tasks"
        assert not ran - planned, f"it ran other tasks than planned: {ran - planned}"
        assert not make_plan(ws, PlanRequest()).parts, "the plan is not empty after an apply"
        assert len(list(house.current())) == (len(TASKS) * DAYS - 1) * 2, "not every window is current after an apply"
        assert not {key for key in house.needless if key[0] not in house.edited}, "it ran tasks that it needn't"

    def ask_why(self):
        self.sim.why(dag_id=self.house.ids[self.dice.choice(sorted(TASKS))])
        if found := self.open_runs():
            run = self.dice.choice(found)
            assert self.sim.why(run.run_id, run.dag_id)


def by_half(work):
    """Where ranges are cut may depend on the order in which their inputs come."""
    return Counter((dag_id, half, task_id) for dag_id, window, task_id in work for half in halves(*window))


def tell(sim, seed):
    story = Story(sim, seed)
    try:
        story.tell()
    except BaseException:
        print(
            story.house.sensor,
            story.house.schedules,
            story.house.options,
            *story.told,
            *map(str, sim.backfills()[:1]),
            sep="\n",
        )
        raise


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", range(metafunc.config.getoption("--simulations") or 4))


@pytest.mark.parametrize("db", ["sqlite", "postgres"], indirect=True)
def test_the_oracle_agrees(sim, seed, monkeypatch):
    if seed % 2:  # Take the short cuts of a long history.
        monkeypatch.setattr(windows, "_MANY_WINDOWS", 0)
    tell(sim, seed)


def without_the_past(monkeypatch):
    monkeypatch.setattr(DagSpec, "past_edge", ())


def with_no_task_older_than_its_input(monkeypatch):
    monkeypatch.setattr(causes, "older_tasks", lambda *_: ())


def fresh_after_any_rerun(monkeypatch):
    monkeypatch.setattr(causes, "after_rerun", lambda cause, spec, periods, redone: causes.outside(cause, periods))


def blind_to_deploys(monkeypatch):
    monkeypatch.setattr(outdated, "note_deploy", lambda *_: None)


def with_a_conf_that_sticks(monkeypatch):
    def rerun(lineage, dag_id, earlier, keys, terms, *rest, real=reach.rerun):
        return real(
            lineage, dag_id, earlier, keys, terms._replace(conf=terms.conf or (earlier.conf if earlier else {})), *rest
        )

    monkeypatch.setattr(reach, "rerun", rerun)


@pytest.mark.parametrize("db", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("plant", "story", "complaint"),
    [
        (without_the_past, 2, "add is wrong"),
        (with_no_task_older_than_its_input, 11, "is wrong"),
        (fresh_after_any_rerun, 21, "is wrong"),
        (with_a_conf_that_sticks, 2, "conf"),
        (blind_to_deploys, 0, "is wrong"),
    ],
)
def test_the_oracle_finds_a_planted_fault(sim, monkeypatch, plant, story, complaint):
    plant(monkeypatch)
    with pytest.raises(AssertionError, match=complaint):
        tell(sim, story)

"""It is 11 January 2026, 12:00 UTC, until a test waits."""

import random
from collections import Counter
from datetime import datetime, timedelta

import pytest

from scheduler.actions import dags
from scheduler.actions.backfill import steer
from scheduler.common.errors import Conflict, Invalid, NotFound
from scheduler.common.workloads import Result
from scheduler.core.model.states import Reprocess
from tests.support.sim import at, make_dag

ON_PAST = {"depends_on_past": True}


def counts(row):
    return [row[key] for key in ("state", "succeeded", "failed", "running", "left_alone", "remaining")]


def test_a_bare_to_date_leaves_out_that_days_later_point_and_says_so(sim):
    sim.deploy(make_dag(schedule="0 6 * * *"))
    backfill = sim.backfill("2026-01-01", "2026-01-04", max_active_runs=2)
    assert "--to-date 2026-01-04T06:00:00+00:00" in sim.notes[0]
    assert sim.row(backfill)["total"] == 3


def test_a_backfill_is_queued_then_runs_then_succeeds(sim):
    sim.deploy(make_dag())
    backfill = sim.backfill("2026-01-01", "2026-01-03", max_active_runs=2)
    assert counts(sim.backfills()[0]) == ["queued", 0, 0, 0, 0, 3]
    assert counts(sim.row(backfill)) == ["running", 0, 0, 2, 0, 1]
    sim.drain()
    assert counts(sim.row(backfill)) == ["success", 3, 0, 0, 0, 0]


def test_its_runs_are_named_for_their_points_and_get_their_windows(sim):
    sim.deploy(make_dag(schedule="0 6 * * *"))
    sim.backfill("2026-01-01", "2026-01-04")
    assert [run["run_id"] for run in sim.runs()] == [f"backfill__2026-01-0{day}T06:00:00+00:00" for day in (1, 2, 3)]
    assert sim.windows()[-1] == (at("2026-01-03 06:00"), at("2026-01-04 06:00"))


def test_only_windows_closed_at_the_request_count_and_dates_outside_the_dag_do(sim):
    sim.deploy(make_dag(start_date="2026-01-09", end_date="2026-01-09"))
    sim.backfill("2026-01-08", "2026-02-01")
    assert [word in " ".join(sim.notes) for word in ("still open", "start_date", "end_date")] == [True] * 3
    sim.wait(days=5)
    sim.drain()
    assert list(sim.states()) == ["01-08", "01-09", "01-10"]


@pytest.mark.parametrize(
    ("behavior", "expected"),
    [
        ("none", ["created", "already exists", "already exists", "in flight", "in flight"]),
        ("failed", ["created", "rerun", "already exists", "in flight", "in flight"]),
        ("completed", ["created", "rerun", "rerun", "in flight", "in flight"]),
    ],
)
def test_the_reprocess_table(sim, behavior, expected):
    sim.deploy(make_dag(max_active_runs=1))
    for day in (2, 3, 4, 5):
        sim.trigger(f"2026-01-0{day}")
    sim.fail("t 01-02")
    sim.finish("t 01-03")
    assert list(sim.states().values()) == ["failed", "success", "running", "queued"]
    options = {"reprocess": Reprocess(behavior), "max_active_runs": 9}
    assert [step.outcome for step in sim.preview("2026-01-01", "2026-01-05", **options)] == expected
    backfill = sim.backfill("2026-01-01", "2026-01-05", **options)
    assert sim.outcomes(backfill) == expected
    sim.drain()
    assert (
        sim.row(backfill)["reason"] == "passed over as in flight: 2026-01-04T00:00:00+00:00, 2026-01-05T00:00:00+00:00"
    )
    for run, outcome in zip(sim.runs(), expected, strict=True):
        assert run["run_type"] == ("backfill" if outcome in ("created", "rerun") else "manual")
        assert run["run_id"].startswith("backfill" if outcome == "created" else "manual")
        assert sim.tasks(run["run_id"], key="try_number") == {"t": 2 if outcome == "rerun" else 1}


@pytest.mark.parametrize(("db", "seed"), [*(("sqlite", seed) for seed in range(6)), ("postgres", 6)], indirect=["db"])
def test_a_dry_run_equals_what_then_runs(sim, seed):
    dice = random.Random(seed)
    schedules = ["@daily", "0 6,18 * * *", timedelta(hours=9), "0 0 * * 1-5"]
    for _ in range(5):
        sim.deploy(make_dag(chain="a b c", schedule=dice.choice(schedules)))
        day = dice.randint(1, 5)
        span = f"2026-01-{day:02}", f"2026-01-{day + dice.randint(3, 8):02}"
        options = {
            "reprocess": dice.choice(list(Reprocess)),
            "only_failed_tasks": dice.random() < 0.2,
            "run_backwards": dice.random() < 0.5,
            "task_regex": dice.choice([None, None, "a", "b|c"]),
            "max_active_runs": dice.randint(1, 4),
        }
        before, planned = sim.runs(), sim.preview(*span, **options)
        assert sim.runs() == before
        sim.log.events.clear()
        backfill = sim.backfill(*span, **options)
        sim.drain(*(f"{name} 01-{day:02}" for name in "abc" for day in range(1, 12) if dice.random() < 0.15))
        assert sim.outcomes(backfill) == [step.outcome for step in planned]
        windows = {run["run_id"]: (run["data_interval_start"], run["data_interval_end"]) for run in sim.runs()}
        assert [windows[e["run_id"]] for e in sim.log.named("run_started")] == [s.window for s in planned if s.runs]


def test_a_point_is_decided_when_it_is_reached(sim):
    sim.deploy(make_dag())
    backfill = sim.backfill("2026-01-01", "2026-01-03", max_active_runs=1, reprocess=Reprocess.FAILED)
    sim.trigger("2026-01-02")
    assert sim.outcomes(backfill) == ["created", "not reached", "not reached"]
    sim.fail("t 01-02")
    sim.drain()
    assert sim.outcomes(backfill) == ["created", "rerun", "created"]


def test_each_run_slot_refills_as_it_frees(sim):
    sim.deploy(make_dag())
    sim.backfill("2026-01-01", "2026-01-09", max_active_runs=3, run_backwards=True)
    sim.finish("t 01-08")
    sim.finish("t 01-06")
    assert sim.running == ["t 01-05", "t 01-07", "t 01-09"]


def test_a_long_backfill_ends_only_when_every_point_is_settled(sim):
    sim.deploy(make_dag())
    backfill = sim.backfill("2025-01-01", "2025-07-19", max_active_runs=50)
    while len(running := sim.running) > 1:
        assert sim.row(backfill)["state"] == "running"
        for token in list(sim.executor.running)[1:]:
            sim.executor.end(token, Result.SUCCESS)
    assert counts(sim.row(backfill)) == ["running", 199, 0, 1, 0, 0]
    sim.fail(running[0])
    assert counts(sim.row(backfill)) == ["failed", 199, 1, 0, 0, 0]
    sim.clear(only_failed=True)
    sim.drain()
    assert counts(sim.row(backfill)) == ["failed", 199, 1, 0, 0, 0]


@pytest.mark.parametrize(("dag_cap", "cap"), [(16, 10), (3, 3)])
def test_the_default_cap_is_the_smaller_of_ten_and_the_dags_and_apart_from_it(sim, dag_cap, cap):
    sim.deploy(make_dag(max_active_runs=dag_cap, catchup=True, start_date="2026-01-08"), live=True)
    assert sim.row(sim.backfill("2025-12-01", "2025-12-31"))["max_active_runs"] == cap
    assert len(sim.running) == cap + 3


def test_a_dag_with_one_run_slot_shares_it_live_runs_first(sim):
    sim.deploy(make_dag(max_active_runs=1))
    first, second = sim.backfill("2026-01-01", "2026-01-02"), sim.backfill("2026-01-03", "2026-01-04")
    assert sim.running == ["t 01-01"]
    assert "max_active_runs=1" in sim.row(second)["reason"]
    dags.unpause(sim.ws, "d")
    for day in ("01-01", "01-10", "01-03", "01-02", "01-04"):
        assert sim.running == [f"t {day}"]
        sim.finish(f"t {day}")
    assert [sim.row(backfill)["state"] for backfill in (first, second)] == ["success"] * 2


def test_the_flag_gives_a_backfill_run_slots_of_its_own(sim):
    sim.deploy(make_dag(max_active_runs=1), live=True)
    sim.backfill("2026-01-01", "2026-01-05", max_active_runs=1)
    assert sim.running == ["t 01-01", "t 01-10"]


def test_pause_lets_running_runs_finish_and_starts_no_more(sim):
    sim.deploy(make_dag(chain="a b"))
    backfill = sim.backfill("2026-01-01", "2026-01-05", max_active_runs=2)
    sim.step()
    for _ in range(2):
        steer.pause(sim.ws, backfill)
    sim.drain()
    assert counts(sim.row(backfill)) == ["paused", 2, 0, 0, 0, 3]
    for _ in range(2):
        steer.unpause(sim.ws, backfill)
    sim.drain()
    for act in (steer.pause, steer.unpause, steer.cancel):
        with pytest.raises(Conflict, match="ended as success"):
            act(sim.ws, backfill)


def test_cancel_leaves_old_successes_untouched(sim):
    sim.deploy(make_dag())
    sim.backfill("2025-12-01", "2025-12-30")
    sim.drain()
    before = sim.runs()
    backfill = sim.backfill("2025-12-01", "2025-12-30", reprocess=Reprocess.COMPLETED, max_active_runs=2)
    sim.step()
    for _ in range(2):
        steer.cancel(sim.ws, backfill)
    sim.drain()
    assert sim.runs()[2:] == before[2:]
    assert counts(sim.row(backfill)) == ["cancelled", 2, 0, 0, 0, 28]


def test_after_a_cancel_the_same_range_runs_and_so_does_a_cleared_run(sim):
    sim.deploy(make_dag())
    backfill = sim.backfill("2026-01-01", "2026-01-03", max_active_runs=1)
    sim.step()
    steer.cancel(sim.ws, backfill)
    sim.drain()
    sim.clear()
    sim.drain()
    again = sim.backfill("2026-01-01", "2026-01-03")
    sim.drain()
    assert sim.outcomes(again) == ["already exists", "created", "created"]
    assert sim.started == ["t 01-01", "t 01-01", "t 01-02", "t 01-03"]


def test_a_run_cleared_in_an_open_backfill_counts_under_its_cap_until_that_is_cancelled(sim):
    sim.deploy(make_dag())
    backfill = sim.backfill("2026-01-01", "2026-01-05", max_active_runs=1)
    sim.fail("t 01-01")
    sim.clear(only_failed=True)
    assert sim.running == ["t 01-02"]
    steer.cancel(sim.ws, backfill)
    assert sim.running == ["t 01-01", "t 01-02"]


def test_two_backfills_share_one_timedelta_grid(sim):
    sim.deploy(make_dag(schedule=timedelta(days=1), start_date=datetime(2026, 1, 5, 3, 28)))
    for first in ("2026-01-01 01:00", "2026-01-01 17:45"):
        sim.backfill(first, "2026-01-04 12:00")
        sim.drain()
    assert [run["logical_date"] for run in sim.runs()] == [at(f"2026-01-0{day} 03:28") for day in (1, 2, 3, 4)]


def test_a_run_gets_its_backfills_conf_or_none(sim):
    sim.deploy(make_dag())
    for conf in ({"v": "A"}, None, {"v": "B"}, {}):
        sim.backfill("2026-01-01", "2026-01-01", reprocess=Reprocess.COMPLETED, conf=conf)
        sim.drain()
    assert [workload.conf for workload in sim.executor.started] == [{"v": "A"}, {}, {"v": "B"}, {}]


def test_a_window_that_an_earlier_schedule_filled_counts_as_succeeded(sim):
    sim.deploy(make_dag())
    sim.backfill("2026-01-01", "2026-01-05")
    sim.drain("t 01-04")
    sim.deploy(make_dag(schedule="0 6 * * *"))
    assert {step.outcome for step in sim.preview("2026-01-01", "2026-01-06", reprocess=Reprocess.COMPLETED)} == {
        "created"
    }
    backfill = sim.backfill("2026-01-01", "2026-01-06")
    assert sim.outcomes(backfill) == ["already exists"] * 2 + ["created"] * 3


def test_rerun_failed_tasks_clears_only_those(sim):
    sim.deploy(make_dag(chain="a b c"))
    sim.backfill("2026-01-01", "2026-01-02")
    sim.drain("b 01-01")
    sim.executor.started.clear()
    sim.backfill("2026-01-01", "2026-01-02", only_failed_tasks=True)
    sim.drain()
    assert (sim.started, set(sim.states().values())) == (["b 01-01", "c 01-01"], {"success"})


def test_selected_tasks_keep_their_order_and_leave_a_partial_run(sim):
    sim.deploy(make_dag(chain="a b c d"))
    backfill = sim.backfill("2026-01-01", "2026-01-02", task_regex="a|c")
    assert sim.running == ["a 01-01", "a 01-02"]
    sim.drain("a 01-02")
    assert sim.tasks("2026-01-01") == {"a": "success", "b": "excluded", "c": "success", "d": "excluded"}
    assert sim.states() == {"01-01": "partial", "01-02": "failed"}
    assert counts(sim.row(backfill))[:3] == ["failed", 1, 1]


def test_later_backfills_run_what_a_partial_run_lacks(sim):
    sim.deploy(make_dag(chain="a b c d"))
    sim.backfill("2026-01-01", "2026-01-01", task_regex="a|c")
    sim.drain()
    sim.executor.started.clear()
    assert sim.outcomes(sim.backfill("2026-01-01", "2026-01-01", task_regex="a")) == ["already exists"]
    sim.backfill("2026-01-01", "2026-01-01", task_regex="b")
    sim.drain()
    assert (sim.started, sim.states()["01-01"]) == (["b 01-01", "c 01-01"], "partial")
    sim.backfill("2026-01-01", "2026-01-01")
    sim.drain()
    assert (sim.started[2:], sim.states()["01-01"]) == (["d 01-01"], "success")


def test_a_rerun_of_some_tasks_fails_if_one_of_them_does(sim):
    sim.deploy(make_dag(chain="a b"), live=True)
    sim.drain()
    sim.backfill("2026-01-10", "2026-01-10", task_regex="a", reprocess=Reprocess.COMPLETED)
    sim.drain("a 01-10")
    assert (sim.tasks("2026-01-10"), sim.states()) == ({"a": "failed", "b": "success"}, {"01-10": "failed"})


def test_catchup_completes_partial_runs_also_one_still_in_flight(sim):
    sim.deploy(make_dag(chain="a b c", catchup=True, end_date="2026-01-02"))
    sim.backfill("2026-01-01", "2026-01-02", task_regex="b")
    sim.finish("b 01-01")
    dags.unpause(sim.ws, "d")
    sim.drain()
    assert set(sim.states().values()) == {"success"}
    assert Counter(label[0] for label in sim.started) == {"a": 2, "b": 4, "c": 2}


def test_a_request_names_the_later_runs_that_it_leaves_stale(sim):
    sim.deploy(make_dag(task=ON_PAST))
    sim.trigger("2026-01-09")
    sim.drain()
    sim.backfill("2026-01-02", "2026-01-05")
    assert any("1 other window will be stale, from 2026-01-09" in note and "--cascade" in note for note in sim.notes)


def test_behind_a_failed_past_it_pauses_itself_and_goes_on_once_that_is_mended(sim):
    sim.deploy(make_dag(task=ON_PAST, max_active_runs=1))
    sim.trigger("2026-01-01")
    sim.trigger("2026-01-09")
    sim.finish("t 01-01")
    sim.drain()
    backfill = sim.backfill("2026-01-02", "2026-01-05")
    sim.drain("t 01-02")
    assert sim.row(backfill)["state"] == "paused"
    assert "waits for run backfill__2026-01-02" in sim.row(backfill)["reason"]
    dags.unpause(sim.ws, "d")
    assert sim.running == ["t 01-10"]  # the stalled backfill doesn't keep the one run slot
    sim.clear("2026-01-02", "2026-01-02")
    steer.unpause(sim.ws, backfill)
    sim.drain()
    assert counts(sim.row(backfill)) == ["success", 4, 0, 0, 0, 0]


def test_the_past_binds_a_backfills_first_point_too(sim):
    sim.deploy(make_dag(task=ON_PAST))
    sim.trigger("2026-01-01")
    sim.drain("t 01-01")
    backfill = sim.backfill("2026-01-02", "2026-01-09")
    assert (sim.running, sim.row(backfill)["state"]) == ([], "paused")
    steer.cancel(sim.ws, backfill)
    assert sim.states() == {"01-01": "failed"}


def test_cancel_behind_a_failed_past_costs_no_old_success(sim):
    sim.deploy(make_dag(task=ON_PAST))
    for failing in ("", "t 01-01"):
        backfill = sim.backfill("2026-01-01", "2026-01-03", reprocess=Reprocess.COMPLETED)
        sim.drain(failing)
    steer.cancel(sim.ws, backfill)
    assert list(sim.states().values()) == ["failed", "success", "success"]


def test_a_run_that_had_begun_and_waits_on_a_failed_past_fails_with_the_cancel(sim):
    dag = make_dag(chain="a b")
    dag.get_task("b").depends_on_past = True
    sim.deploy(dag)
    backfill = sim.backfill("2026-01-01", "2026-01-02")
    sim.drain("b 01-01")
    assert (sim.row(backfill)["state"], sim.states()["01-02"]) == ("paused", "queued")
    steer.cancel(sim.ws, backfill)
    assert (sim.states()["01-02"], sim.tasks("2026-01-02")) == ("failed", {"a": "success", "b": "failed"})


def test_it_pauses_behind_a_live_run_that_is_stuck_in_the_one_run_slot(sim):
    sim.deploy(make_dag(task=ON_PAST, catchup=True, max_active_runs=1), live=True)
    sim.drain("t 01-01")
    row = sim.row(sim.backfill("2026-01-08", "2026-01-09"))
    assert (row["state"], "scheduled__2026-01-01" in row["reason"]) == ("paused", True)
    assert len(sim.log.named("run_stuck")) == 1


def test_it_waits_for_a_broken_file_and_then_goes_on(sim):
    sim.deploy(make_dag(chain="a b"))
    backfill = sim.backfill("2026-01-01", "2026-01-03", max_active_runs=1)
    sim.step()
    sim.break_file()
    sim.drain()
    sim.wait(hours=1)
    assert (sim.started, sim.row(backfill)["state"]) == (["a 01-01", "b 01-01"], "running")
    assert "d.py is broken" in sim.row(backfill)["reason"]
    sim.deploy(make_dag(chain="a b"))
    sim.drain()
    assert (sim.row(backfill)["state"], sim.row(backfill)["reason"]) == ("success", None)


@pytest.mark.parametrize(
    ("edit", "words"), [("schedule", "schedule has changed"), ("gone", "DAG is gone"), ("tasks", "selects")]
)
def test_it_pauses_itself_when_its_dag_changes_under_it(sim, edit, words):
    sim.deploy(make_dag(chain="t u"))
    backfill = sim.backfill("2026-01-01", "2026-01-03", max_active_runs=1, task_regex="t")
    sim.step()
    if edit == "gone":
        sim.delete_file()
    else:
        sim.deploy(make_dag(schedule="@hourly") if edit == "schedule" else make_dag(chain="u"))
    sim.wait(minutes=5)
    sim.drain()
    assert (sim.row(backfill)["state"], len(sim.runs())) == ("paused", 1)
    assert words in sim.row(backfill)["reason"]


def test_another_spelling_of_the_schedule_is_no_change(sim):
    sim.deploy(make_dag())
    backfill = sim.backfill("2026-01-01", "2026-01-03", max_active_runs=1)
    sim.deploy(make_dag(schedule="0 0 * * *", start_date="2025-06-01"))
    sim.drain()
    assert sim.row(backfill)["state"] == "success"


def test_refusals_name_their_cause_and_store_nothing(sim):
    sim.deploy(make_dag(), make_dag("manual", None), make_dag("past", task=ON_PAST), make_dag("minutely", "* * * * *"))
    sim.backfill("2026-01-03", "2026-01-05")
    for error, message, span, options in [
        (NotFound, "Did you mean 'manual'", None, {"dag_id": "manaul"}),
        (Invalid, "no repeating schedule", None, {"dag_id": "manual"}),
        (Invalid, "oldest first", None, {"dag_id": "past", "run_backwards": True}),
        (Invalid, "at least 1", None, {"max_active_runs": 0}),
        (Invalid, "matches no task", None, {"task_regex": "x"}),
        (Invalid, "not a valid regular", None, {"task_regex": "("}),
        (Invalid, "after its end", ("2026-01-02", "2026-01-01"), {}),
        (Invalid, "nearest points are 2026-01-01T00.* and 2026-01-02T00", ("2026-01-01 01:00", "2026-01-01 02:00"), {}),
        (Invalid, "closes at 2026-01-12T00.* is 2026-01-10T00", ("2026-01-11", "2026-01-12"), {}),
        (Invalid, "more than 1,000,000", ("1900-01-01", "2026-01-01"), {"dag_id": "minutely"}),
        (Conflict, "Backfill 1 .* overlap", ("2026-01-05", "2026-01-06"), {}),
    ]:
        with pytest.raises(error, match=message):
            sim.backfill(*span or ("2026-01-01", "2026-01-02"), **options)
    assert len(sim.backfills()) == 1


def test_a_run_that_gives_up_its_slot_after_a_cancel_goes_on_under_the_dags_cap(sim):
    dag = make_dag(chain="a b", max_active_runs=1)
    dag.get_task("b").depends_on_past = True
    sim.deploy(dag)
    sim.trigger("2026-01-08")
    sim.drain()
    number = sim.backfill("2026-01-09", "2026-01-09")
    sim.step()
    steer.cancel(sim.ws, number)
    sim.clear("2026-01-08", "2026-01-08")
    sim.finish("a 01-09")
    assert sim.why("2026-01-09")[-1]["kind"] == "cap"
    sim.drain()
    assert sim.states() == {"01-08": "success", "01-09": "success"}

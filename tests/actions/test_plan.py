"""`plan` and `apply`. It is 11 January 2026, 12:00 UTC, so the last closed day is the 10th."""

from datetime import timedelta

import pendulum
import pytest

from scheduler import Upstream
from scheduler.actions.backfill import steer
from scheduler.actions.plan import PlanRequest, make_plan
from scheduler.common.errors import UserError
from scheduler.common.workloads import Result
from scheduler.core.model.states import Reprocess
from tests.support.sim import make_dag, typed

START = "2026-01-07"
CHAIN = {"ingest": ("fetch store", []), "marts": ("stage convert publish", ["ingest"]), "report": ("send", ["marts"])}


def deploy(sim, dag_id, fixed="", **options):
    tasks, upstreams = CHAIN[dag_id]
    dag = make_dag(dag_id, chain=tasks, **{"start_date": START, "depends_on": upstreams} | options)
    if fixed:
        dag.task_dict[fixed].bash_command = "fixed"
    sim.deploy(dag)


@pytest.fixture
def built(sim):
    for dag_id in CHAIN:
        deploy(sim, dag_id)
    sim.backfill(START, "2026-01-10", "ingest", cascade=True)
    sim.drain()
    return sim


def plan(sim, *dag_ids, first=None, last=None, **options):
    sim.step()
    sim.notes.clear()
    return make_plan(sim.ws, PlanRequest(dag_ids=dag_ids, first=typed(first), last=typed(last), **options))


def parts(*arguments, **options):
    return [f"{part.dag_id} {part.windows} {part.trouble}" for part in plan(*arguments, **options).parts]


def apply(sim, *dag_ids, **options):
    """Return the attempts, having seen that they are the ones that were planned."""
    found, before = plan(sim, *dag_ids, **options), len(sim.started)
    number = steer.create(sim.ws, found.backfill).id
    sim.drain()
    planned = [f"{task} {run.window.start:%m-%d}" for run, _ in found.runs() for task in run.tasks]
    assert (sorted(sim.started[before:]), sim.row(number)["state"]) == (sorted(planned), "success")
    return sim.started[before:]


def break_day(sim, day, task="store", dag_id="ingest"):
    sim.backfill(f"2026-{day}", f"2026-{day}", dag_id, reprocess=Reprocess.COMPLETED)
    sim.drain(f"{task} {day}")


def test_a_right_project_has_no_plan(built):
    assert (plan(built).backfill, built.notes) == (None, [])


def test_one_apply_mends_all_that_is_wrong_in_order_with_only_the_tasks_that_each_window_needs(built):
    break_day(built, "01-08")
    built.backfill("2026-01-10", "2026-01-10", "marts", reprocess=Reprocess.COMPLETED)
    built.drain()
    deploy(built, "marts", fixed="convert")
    backfills = len(built.backfills())
    assert parts(built) == [
        "ingest 1 failed",
        "marts 1 stale",
        "marts 3 outdated",
        "report 2 stale",
        "report 2 reader",
    ]
    assert len(built.backfills()) == backfills
    ran = apply(built)
    assert [one.split()[0] for one in ran if "01-08" in one] == ["store", "stage", "convert", "publish", "send"]
    assert [one.split()[0] for one in ran if "01-09" in one] == ["convert", "publish", "send"]
    assert (parts(built), len(built.backfills())) == ([], backfills + 1)


def test_dags_dates_and_kinds_narrow_it_and_readers_still_follow(built):
    break_day(built, "01-07", "send", "report")
    deploy(built, "marts", fixed="publish")
    assert parts(built, only="failed") == parts(built, "report") == ["report 1 failed"]
    assert parts(built, "marts", first="2026-01-09") == ["marts 2 outdated", "report 2 reader"]
    assert parts(built, only=" Outdated, stale", last="2026-01-07") == ["marts 1 outdated", "report 1 failed"]


def test_a_missing_window_is_taken_if_its_dag_catches_up_or_a_planned_window_needs_it(sim):
    deploy(sim, "ingest", start_date="2026-01-01")
    assert (parts(sim), parts(sim, only="missing")) == ([], ["ingest 10 missing"])
    deploy(sim, "marts", catchup=True)
    assert parts(sim) == ["ingest 4 missing", "marts 4 missing"]
    assert sim.notes[0].startswith("6 windows (ingest 6) are missing") and "--only missing" in sim.notes[0]
    apply(sim)
    assert parts(sim) == []


def test_windows_that_an_open_backfill_has_are_left_to_it(built):
    deploy(built, "report", fixed="send")
    number = built.backfill("2026-01-07", "2026-01-08", "report", reprocess=Reprocess.COMPLETED, max_active_runs=1)
    steer.pause(built.ws, number)
    assert parts(built) == ["report 2 outdated"]
    assert f"left to backfill {number}" in built.notes[0]
    assert apply(built) == ["send 01-09", "send 01-10"]


def test_a_failed_task_in_a_longer_window_of_an_earlier_schedule_has_all_its_time_run_again(sim):
    def deploy_on(schedule):
        dag = make_dag(schedule=schedule, chain="load tidy", start_date=START)
        dag.task_dict["tidy"].trigger_rule = "all_done"
        sim.deploy(dag)

    deploy_on("@daily")
    sim.backfill(START, "2026-01-10")
    sim.drain("load 01-08")
    deploy_on("0 */12 * * *")
    assert parts(sim) == ["d 2 stale"]
    assert len(apply(sim)) == 4
    assert parts(sim, only="missing,stale", last="2026-01-10") == []


def test_windows_that_wait_with_a_range_go_on_though_the_ranges_are_then_cut_elsewhere(sim):
    deploy(sim, "ingest", start_date="2026-01-02")
    deploy(sim, "marts", start_date="2026-01-02", max_windows_per_run=3, max_active_runs=1)
    sim.backfill("2026-01-02", "2026-01-10", "ingest", cascade=True)
    sim.drain()
    sim.clear("2026-01-02", "2026-01-06", "ingest")
    sim.drain()
    deploy(sim, "marts", "publish", start_date="2026-01-02", max_windows_per_run=3, max_active_runs=1)
    break_day(sim, "01-10")
    number = steer.create(sim.ws, plan(sim).backfill).id
    for label in ("stage 01-02", "convert 01-02", "publish 01-02", "store 01-10"):
        sim.finish(label)
    sim.drain()
    assert (sim.row(number)["state"], parts(sim)) == ("success", [])


def test_a_dag_that_allows_no_backfills_is_refused_and_left_out_by_name(built):
    deploy(built, "report", allowed_run_types=["scheduled", "manual"])
    with pytest.raises(UserError, match="allows no backfill runs"):
        built.backfill(START, START, "report")
    deploy(built, "marts", fixed="publish")
    assert parts(built) == ["marts 4 outdated"]
    assert built.notes == ["report allows no backfills, by its allowed_run_types, so its 4 windows are left out."]
    apply(built)
    built.backfill(START, START, "ingest", reprocess=Reprocess.COMPLETED, cascade=True)
    built.drain()
    assert (sum("send" in one for one in built.started), "report allows no" in built.notes[-1]) == (4, True)


def test_a_dag_that_allows_no_manual_runs_cannot_be_triggered(sim):
    sim.deploy(make_dag(allowed_run_types="scheduled"))
    with pytest.raises(UserError, match="allows no manual runs"):
        sim.trigger()
    with pytest.raises(UserError, match="must include 'scheduled'"):
        sim.deploy(make_dag(allowed_run_types="manual"))


@pytest.mark.parametrize(
    ("dag_ids", "options", "said"),
    [
        (["mart"], {}, "Did you mean 'marts'"),
        ([], {"only": "faild"}, "Did you mean 'failed'"),
        ([], {"only": ""}, "not ''"),
        ([], {"first": "2026-01-09", "last": "2026-01-08"}, "after|before"),
        ([], {"max_active_runs": 0}, "1"),
    ],
)
def test_bad_arguments_get_a_clear_error(built, dag_ids, options, said):
    with pytest.raises(UserError, match=said):
        plan(built, *dag_ids, **options)


def test_the_estimate_goes_by_the_tasks_that_will_run_their_caps_and_the_order_of_dags(sim):
    for dag_id in CHAIN:
        deploy(sim, dag_id, max_active_runs=2)
    sim.backfill(START, "2026-01-10", "ingest", cascade=True)

    def work():
        began, due = sim.now, {}
        while sim.running:
            for token, workload in sim.executor.running.items():
                due.setdefault(
                    token, sim.now + timedelta(seconds={"stage": 900, "publish": 100}.get(workload.task_id, 20))
                )
            sim.now = due[token := min(sim.executor.running, key=due.get)]
            sim.executor.end(token, Result.SUCCESS)
        return (sim.now - began).total_seconds()

    work()
    deploy(sim, "marts", fixed="convert", max_active_runs=2)
    found = plan(sim)
    steer.create(sim.ws, found.backfill)
    assert round(found.dry_run.seconds, -1) == work() == 260


def test_an_offset_shifts_what_is_read_and_why_gives_the_one_to_write(sim):
    def pair(**options):
        sim.deploy(make_dag("load", "0 2 * * *", "load", "2026-01-09", catchup=True), live=True)
        report = make_dag(
            "d", "0 3 * * *", "report", "2026-01-09", catchup=True, depends_on=Upstream("load", **options)
        )
        sim.deploy(report, live=True)
        sim.drain()

    pair()
    assert sim.states() == {"01-09": "success", "01-10": "queued"}
    assert 'Upstream("load", offset=timedelta(hours=-1))' in " ".join(one["message"] for one in sim.why())
    pair(offset=timedelta(hours=-1))
    assert (sim.states()["01-10"], "offset" in " ".join(one["message"] for one in sim.why())) == ("success", False)
    sim.backfill("2026-01-10 02:00", "2026-01-10 02:00", "load", reprocess=Reprocess.COMPLETED)
    sim.drain()
    assert apply(sim) == ["report 01-10"]


def test_an_offset_holds_when_the_clocks_change(sim):
    start = pendulum.datetime(2025, 10, 23, tz="Europe/Berlin")
    sim.deploy(make_dag("load", "0 1 * * *", "load", start))
    sim.deploy(make_dag("d", "0 4 * * *", "report", start, depends_on=Upstream("load", offset=timedelta(hours=-3))))
    for day in ("25", "26", "27"):
        before = len(sim.started)
        sim.backfill(f"2025-10-{day}", f"2025-10-{day} 12:00", fill_upstream=True)
        sim.drain()
        assert len(sim.started[before:]) == 2, day

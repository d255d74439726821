"""A window that shows as current is right, and one that isn't says why. It is 11 January 2026, 12:00 UTC."""

from datetime import timedelta

import pytest

from scheduler import DAG, BashOperator, EmptyOperator, ExternalTaskSensor
from scheduler.actions import attention, history, marks, upkeep
from scheduler.actions.backfill.dry_run import dry_run
from scheduler.actions.stored import StoredData
from scheduler.cli.rows import gap_row
from scheduler.common.workloads import Result
from scheduler.core.model.records import Read
from scheduler.core.model.states import Reprocess, TaskState
from scheduler.wording.backfills import summary
from tests.support.chains import deploy, ran, stale
from tests.support.pipelines import shell
from tests.support.sim import at, make_dag

DAY = "2026-01-02"
FIVE_DAYS = {"catchup": True, "end_date": "2026-01-05", "live": True}


def dag(dag_id="d", **options):
    return DAG(dag_id, schedule="@daily", start_date=DAY, end_date=DAY, catchup=True, auto_register=False, **options)


def causes(sim, dag_id="d"):
    sim.step()
    rows = [gap_row(dag_id, gap) for gap in history.find_gaps(sim.ws, dag_id).found]
    return [(row["cause"] or row["kind"]).replace("2026-", "").replace("T00:00:00+00:00", "") for row in rows]


def restate(sim, dag_id, day=DAY, **options):
    sim.executor.started.clear()
    number = sim.backfill(day, day, dag_id, **{"reprocess": Reprocess.COMPLETED} | options)
    sim.drain()
    return number


def stored_data(sim):
    stored = StoredData(sim.project)
    stored.own = stored.real = sim.ws
    return stored


class TestARunningTotal:
    @pytest.fixture(autouse=True)
    def total(self, sim):
        deploy(sim, "src", **FIVE_DAYS)
        deploy(sim, "total", "src", task={"depends_on_past": True}, **FIVE_DAYS)
        sim.drain()

    def test_a_cascade_reruns_the_later_days_in_order(self, sim):
        restate(sim, "src", cascade=True)
        assert (ran(sim, "total"), causes(sim, "total")) == (["01-02", "01-03", "01-04", "01-05"], [])

    def test_without_one_they_are_stale(self, sim):
        restate(sim, "total")
        assert stale(sim, "total") == ["total 01-03", "total 01-04", "total 01-05"]
        assert causes(sim, "total") == ["the earlier window 01-02 has changed since it was built on"]


def test_a_task_that_builds_on_no_past_leaves_the_later_days_current(sim):
    declared = make_dag(chain="add tell", catchup=True, end_date="2026-01-05")
    declared.get_task("add").depends_on_past = True
    sim.deploy(declared, live=True)
    sim.drain()
    restate(sim, "d", task_regex="tell", cascade=True)
    assert (sim.started, causes(sim)) == (["tell 01-02"], [])


@pytest.mark.parametrize("cascade", [False, True])
def test_a_task_that_waits_for_downstream_builds_on_those_tasks_too(sim, cascade):
    declared = make_dag(chain="opening closing", catchup=True, end_date="2026-01-03")
    declared.get_task("opening").wait_for_downstream = True
    sim.deploy(declared, live=True)
    sim.drain()
    restate(sim, "d", task_regex="closing", cascade=cascade)
    assert stale(sim, "d") == ([] if cascade else ["d 01-03"])
    assert sim.started[-2:] == (["opening 01-03", "closing 01-03"] if cascade else ["closing 01-02"])


class TestATaskSelection:
    @pytest.fixture(autouse=True)
    def merged(self, sim):
        with dag() as declared:
            [shell("load_a"), shell("load_b")] >> shell("merge")
        sim.deploy(declared, live=True)
        deploy(sim, "mart", "d", start_date=DAY, end_date=DAY, catchup=True, live=True)
        sim.drain()

    def test_a_cascade_runs_the_tasks_after_it(self, sim):
        restate(sim, "d", task_regex="load_a", cascade=True)
        assert (sim.started, causes(sim, "mart")) == (["load_a 01-02", "merge 01-02", "mart 01-02"], [])

    def test_alone_it_leaves_them_older_than_their_input(self, sim):
        restate(sim, "d", task_regex="load_a")
        assert any("older than their input, and their windows stale: merge" in note for note in sim.notes)
        restate(sim, "mart")
        assert causes(sim) == ["the task merge is older than its input, load_a"]
        assert causes(sim, "mart") == ["it reads d 01-02, where the task merge is older than its input, load_a"]

    def test_clearing_those_tasks_ends_that(self, sim):
        sim.clear(task_regex="load_a")
        sim.step()
        sim.clear(task_regex="merge")  # while the run is running
        sim.drain()
        assert causes(sim) == []

    def test_a_new_task_runs_over_finished_days(self, sim):
        with dag() as declared:
            [shell("load_a"), shell("load_b")] >> shell("merge") >> shell("new")
        sim.deploy(declared)
        restate(sim, "d", task_regex="new", reprocess=Reprocess.NONE)
        assert (sim.started, causes(sim)) == (["new 01-02"], [])


@pytest.mark.parametrize("kind", ["empty", "watcher", "sibling of a setup's work"])
def test_a_task_that_makes_nothing_of_its_input_is_never_older_than_it(sim, kind):

    with dag() as declared:
        work = shell("work")
        if kind == "empty":
            work >> EmptyOperator(task_id="end")
        elif kind == "watcher":
            work >> shell("alarm", trigger_rule="one_failed")
        else:
            (up := shell("up")) >> [work, shell("other")] >> shell("down").as_teardown(setups=up)
    sim.deploy(declared, live=True)
    sim.drain()
    restate(sim, "d", task_regex="work")
    assert causes(sim) == []


def test_a_conf_belongs_to_its_backfill_and_a_clear_keeps_it(sim):
    deploy(sim, "src")
    deploy(sim, "mart", "src")
    restate(sim, "src")
    restate(sim, "mart", conf={"tenants": ["acme"]})
    sim.clear(dag_id="mart")
    sim.drain()
    assert [one.conf for one in sim.executor.started] == [{"tenants": ["acme"]}] * 2
    drafted = sim.draft(DAY, DAY, "src", reprocess=Reprocess.COMPLETED, cascade=True)
    assert "The conf of 1 window will change" in summary(dry_run(sim.ws, drafted))
    restate(sim, "src", cascade=True)
    assert [one.conf for one in sim.executor.started] == [{}, {}]


def test_what_builds_on_a_cleared_window_is_stale_before_that_has_started(sim):
    deploy(sim, "total", task={"depends_on_past": True}, max_active_runs=1, **FIVE_DAYS)
    sim.drain()
    sim.clear("2026-01-02", "2026-01-03", "total")
    assert (sim.running, stale(sim, "total")) == (["total 01-02"], ["total 01-04", "total 01-05"])


def test_what_builds_on_a_task_that_ran_without_its_input_is_stale_until_that_is_mended(sim):
    declared = make_dag(chain="prepare add", start_date=DAY, end_date="2026-01-03")
    declared.get_task("add").depends_on_past = True
    sim.deploy(declared)
    deploy(sim, "reader", "d", start_date="2026-01-03", end_date="2026-01-03")
    restate(sim, "d", task_regex="add")
    restate(sim, "d", "2026-01-03", cascade=True)
    assert causes(sim) == ["partial", "the task add is older than its input, prepare"]
    restate(sim, "reader", "2026-01-03", reprocess=Reprocess.STALE, fill_upstream=True)
    assert (ran(sim, "add"), causes(sim), causes(sim, "reader")) == (["01-02", "01-03"], [], [])


class TestADayThatWasTwoWindows:
    def lay_out(self, sim, failing, tidy="all_success"):
        def deploy_on(schedule):
            with DAG("d", schedule=schedule, start_date=DAY, end_date=f"{DAY} 12:00", auto_register=False) as declared:
                shell("extract") >> shell("load") >> shell("tidy", trigger_rule=tidy)
            sim.deploy(declared)

        deploy_on("0 */12 * * *")
        for half, failed in zip([DAY, f"{DAY} 12:00"], failing, strict=False):
            sim.backfill(half, half)
            sim.step()
            while sim.running:
                (label,) = sim.running
                sim.finish(label, Result.FAILED if label.split()[0] == failed else Result.SUCCESS)
        sim.wait(minutes=1)
        deploy_on("@daily")

    @pytest.mark.parametrize("failing", [["load"], ["load", "extract"]])
    def test_runs_whole_though_only_failed_tasks_are_asked_for(self, sim, failing):
        self.lay_out(sim, failing)
        restate(sim, "d", reprocess=Reprocess.FAILED, only_failed_tasks=True)
        assert (sim.started, causes(sim)) == (["extract 01-02", "load 01-02", "tidy 01-02"], [])

    @pytest.mark.parametrize(
        ("failing", "tidy"), [([None], "all_success"), ([None, "load"], "all_success"), ([None, "load"], "all_done")]
    )
    def test_is_not_made_current_by_one_task_if_its_second_half_lacks_others(self, sim, failing, tidy):
        self.lay_out(sim, failing, tidy)
        restate(sim, "d", task_regex="tidy")
        assert (sim.started, causes(sim)) == (["tidy 01-02"], ["partial"])

    def test_keeps_its_other_tasks_if_both_halves_succeeded(self, sim):
        self.lay_out(sim, [None, None])
        restate(sim, "d", task_regex="tidy")
        assert (sim.started, causes(sim)) == (["tidy 01-02"], [])

    def test_runs_whole_if_its_second_half_went_on_without_a_task(self, sim):
        self.lay_out(sim, [None, "load"], "all_done")
        restate(sim, "d", reprocess=Reprocess.NEEDED)
        assert (sim.started, causes(sim)) == (["extract 01-02", "load 01-02", "tidy 01-02"], [])


class TeamSensor(ExternalTaskSensor):
    pass


class TestWhatASensorRead:
    kind = ExternalTaskSensor
    unseen = "the sensor sensor counts as a success, with no sign that it saw its input done"

    def deploy(self, sim, upstream="up", live=True):
        deploy(sim, "up")
        restate(sim, "up")
        self.declare(sim, upstream, live)

    def declare(self, sim, upstream, live, command="true"):
        with dag() as declared:
            sensor = self.kind(task_id="sensor", external_dag_id=upstream)
            sensor >> BashOperator(task_id="load", bash_command=command) >> shell("notify")
            sensor >> shell("sibling")
        sim.deploy(declared, live=live)

    def test_outlives_db_clean(self, sim):
        self.deploy(sim)
        sim.drain()
        upkeep.clean(sim.ws, sim.now + timedelta(days=1), dry_run=False)
        sim.clear(task_regex="notify")
        sim.step()
        restate(sim, "up")
        sim.clear(task_regex="notify")
        sim.drain("notify 01-02")
        sim.clear(only_failed=True)
        sim.drain()
        assert causes(sim) == ["up 01-02 has changed since it was read"]

    def test_holds_for_a_task_that_skipped_itself(self, sim):
        self.deploy(sim)
        sim.finish("sensor 01-02")
        sim.finish("load 01-02", Result.SKIPPED)
        sim.drain()
        restate(sim, "up")
        sim.clear(task_regex="sibling")
        sim.drain()
        marks.mark(sim.ws, "d", "sibling", DAY, TaskState.SUCCESS)
        assert causes(sim) == ["up 01-02 has changed since it was read"]

    def test_is_followed_by_a_cascade_though_its_dag_id_is_a_template(self, sim):
        self.deploy(sim, "{{ params.upstream }}")
        run_id = sim.runs()[0]["run_id"]
        stored_data(sim).note_reads("d", run_id, ("sensor", -1), 1, [(Read("d", at(DAY), "up", at(DAY)), None)])
        sim.drain()
        restate(sim, "up", cascade=True)
        assert (sim.started[:2], causes(sim)) == (["up 01-02", "sensor 01-02"], [])

    @pytest.mark.parametrize("is_done", [True, False])
    def test_is_nothing_if_it_was_marked_before_its_input_was_done(self, sim, is_done):
        self.deploy(sim)
        sim.finish("sensor 01-02", Result.FAILED)
        if not is_done:
            sim.clear(dag_id="up")
            sim.drain("up 01-02")
            sim.clear()
            sim.finish("sensor 01-02", Result.FAILED)
        marks.mark(sim.ws, "d", "sensor", DAY, TaskState.SUCCESS)
        sim.drain()
        assert causes(sim) == ([] if is_done else [self.unseen])

    def mark(self, sim, upstream):
        self.deploy(sim, upstream, live=False)
        sim.backfill(DAY, DAY, mark_success=True)
        assert causes(sim) == []

    @pytest.mark.parametrize("upstream", ["up", "{{ params.upstream }}"])
    def test_is_unknown_in_a_marked_window_unless_the_file_tells_it(self, sim, upstream):
        self.mark(sim, upstream)
        restate(sim, "d", task_regex="load|notify")
        assert causes(sim) == ([] if upstream == "up" else [self.unseen])

    def test_is_unknown_too_if_it_is_a_subclass(self, sim):
        self.kind = TeamSensor
        self.mark(sim, "{{ params.upstream }}")
        restate(sim, "d", task_regex="load|notify")
        assert causes(sim) == [self.unseen]

    @pytest.mark.parametrize("kind", [ExternalTaskSensor, TeamSensor])
    def test_is_nothing_if_it_was_marked_and_its_dag_id_is_a_template(self, sim, kind):
        self.kind = kind
        self.deploy(sim, "{{ params.upstream }}")
        sim.finish("sensor 01-02", Result.FAILED)
        marks.mark(sim.ws, "d", "sensor", DAY, TaskState.SUCCESS)
        sim.drain()
        assert causes(sim) == [self.unseen]

    def test_is_found_out_before_an_outdated_task_runs_in_a_marked_window(self, sim):
        self.mark(sim, "{{ params.upstream }}")
        self.declare(sim, "{{ params.upstream }}", live=False, command="fixed")
        restate(sim, "d", reprocess=Reprocess.OUTDATED)
        assert (sim.started[0], len(sim.started), causes(sim)) == ("sensor 01-02", 4, [])

    def test_is_nothing_if_it_gave_up_while_its_input_was_written(self, sim):
        self.deploy(sim)
        sim.clear(dag_id="up")
        sim.finish("sensor 01-02", Result.SKIPPED)
        sim.drain()
        assert causes(sim) == ["up 01-02 has changed since it was read"]


def test_marking_an_input_as_failed_makes_its_readers_stale(sim):
    deploy(sim, "src", **FIVE_DAYS)
    deploy(sim, "mart", "src", **FIVE_DAYS)
    sim.drain()
    marks.mark(sim.ws, "src", "src", DAY, TaskState.FAILED, "bad data")
    assert causes(sim, "mart") == ["src 01-02 has changed since it was read"]


class TestAFailureThatTheRunOutlived:
    @pytest.fixture(autouse=True)
    def hidden(self, sim):
        with dag() as declared:
            shell("extract") >> shell("load") >> shell("cleanup", trigger_rule="all_done")
        sim.deploy(declared, live=True)
        deploy(sim, "mart", "d", start_date=DAY, end_date=DAY, catchup=True, live=True)
        sim.drain("load 01-02")

    def test_is_a_gap_here_and_downstream(self, sim):
        assert (sim.states(), causes(sim)) == (
            {"01-02": "success"},
            ["the task load failed, and the run went on without it"],
        )
        assert stale(sim, "mart") == ["mart 01-02"]

    def test_is_rerun_with_the_failed_tasks_also_after_db_clean(self, sim):
        upkeep.clean(sim.ws, sim.now + timedelta(days=1), dry_run=False)
        restate(sim, "d", reprocess=Reprocess.NONE, only_failed_tasks=True)
        assert (sim.started, causes(sim)) == (["load 01-02", "cleanup 01-02"], [])


class TestAManualRunThatFails:
    @pytest.fixture(autouse=True)
    def half_written(self, sim):
        deploy(sim, "d", live=True)
        deploy(sim, "mart", "d", live=True)
        sim.drain()
        sim.trigger()
        sim.drain("d 01-11")

    def test_spoils_the_window_that_it_wrote_over(self, sim):
        assert causes(sim)[-1] == "the run manual__01-11T12:00:00+00:00 wrote it again, and failed"
        restate(sim, "mart", "2026-01-10")
        assert (stale(sim, "d"), stale(sim, "mart")) == (["d 01-10"], ["mart 01-10"])

    @pytest.mark.parametrize("mend", ["backfill", "clear", "trigger", "mark"])
    def test_until_that_is_written_whole(self, sim, mend):
        sim.wait(hours=1)
        if mend == "backfill":
            restate(sim, "d", "2026-01-10", reprocess=Reprocess.STALE)
        elif mend == "clear":
            sim.clear("2026-01-11", "2026-01-12", only_failed=True)
        elif mend == "trigger":
            sim.trigger()
        else:
            marks.mark(sim.ws, "d", "d", "2026-01-11T12:00", TaskState.SUCCESS)
        sim.drain()
        assert (stale(sim, "d"), stale(sim, "mart")) == ([], ["mart 01-10"])


class TestAnotherSchedule:
    def test_a_cascade_leaves_nothing_of_the_shorter_windows_stale(self, sim):
        deploy(sim, "src", **FIVE_DAYS)
        deploy(sim, "mart", "src", schedule="0 */12 * * *", **FIVE_DAYS | {"end_date": "2026-01-05 12:00"})
        sim.drain()
        deploy(sim, "mart", "src", **FIVE_DAYS)
        restate(sim, "src")
        assert attention.needs(sim.ws)["mart"]["stale"].windows == 1
        restate(sim, "src", cascade=True)
        assert (causes(sim, "mart"), attention.needs(sim.ws), upkeep.counts(sim.ws).stale_windows) == ([], {}, {})

    def test_a_failure_spoils_what_an_earlier_success_left_there(self, sim):
        deploy(sim, "d", start_date=DAY, end_date=DAY)
        restate(sim, "d")
        deploy(sim, "d", schedule="0 */12 * * *")
        sim.wait(hours=1)
        sim.backfill(f"{DAY} 12:00", f"{DAY} 12:00", reprocess=Reprocess.COMPLETED)
        sim.drain("d 01-02")
        deploy(sim, "d", start_date=DAY, end_date=DAY)
        assert causes(sim) == ["partial"]
        sim.wait(hours=1)
        restate(sim, "d", reprocess=Reprocess.NONE)
        assert (causes(sim), attention.needs(sim.ws)) == ([], {})


def test_the_sensor_and_the_planner_agree_on_what_an_earlier_schedule_has_done(local):
    local.write("with DAG('up', schedule='@weekly', start_date=START): EmptyOperator(task_id='t')", "up.py")
    local.ok("dags backfill up -s 2026-01-04")
    local.write("with DAG('up', schedule='@daily', start_date=START): EmptyOperator(task_id='t')", "up.py")
    sensor = "ExternalTaskSensor(task_id='t', external_dag_id='up', external_task_id='t', timeout=0)"
    local.write(f"with DAG('d', schedule='@daily', start_date=START): {sensor}")
    local.ok("backfill create --dag-id d --from-date 2026-01-06 --to-date 2026-01-06 --fill-upstream --wait")
    assert local.states("up") == ["success"]

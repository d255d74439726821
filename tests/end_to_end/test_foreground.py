"""`backfill create --wait` and `dags backfill`."""

import signal
import socket
from unittest import mock

from tests.support.site import until

GATED = "echo {{ ds }} >> started; until [ -e go ]; do sleep 0.02; done"
BACKFILL = "dags backfill d -s 2026-01-01 -e 2026-01-03"


def test_with_no_scheduler_it_does_that_backfills_work_and_nothing_else(site):
    site.bash_dag(
        "echo {{ ds }} >> started; [ -e mended -o {{ ds }} != 2026-01-02 ]", dag="is_paused_upon_creation=False"
    )
    site.ok("dags trigger d -l 2026-01-09")
    done = site.run(BACKFILL)
    assert done.status == 1
    assert (
        "[backfill progress] finished run 3 of 3 | tasks waiting: 0 | succeeded: 2 | running: 0 | failed: 1\n"
        in done.err
    )
    assert done.err.endswith("Backfill 1 failed.\n")
    assert site.states() == ["success", "failed", "success", "queued"]
    site.touch("mended")
    for flags, started in (("", 3), ("--rerun-failed-tasks", 4), ("--reset-dagruns -B -y", 7)):
        site.ok(f"{BACKFILL} {flags}")
        assert len(site.lines("started")) == started


def test_a_cascade_of_range_runs_asks_for_no_scheduler(local):
    ranges = "max_windows_per_run=2, max_active_runs=1, end_date=datetime(2026, 1, 4)"
    local.bash_dag("echo {{ data_interval_end }}", dag=ranges)
    local.bash_dag("echo {{ data_interval_end }}", "mart", dag=f"{ranges}, depends_on=['d']")
    done = local.run("backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-01-04 --cascade --wait")
    assert (done.status, local.states("mart")) == (0, ["success"] * 2)
    assert "minisched scheduler" not in done.err


def test_ctrl_c_pauses_it_and_the_same_command_resumes_it(local):
    local.bash_dag(GATED)
    first = local.start(f"{BACKFILL} --max-active-runs 1")
    until(lambda: local.lines("started"))
    first.send_signal(signal.SIGINT)
    assert first.wait(30) == 1
    assert local.rows("backfill list")[0]["state"] == "paused"
    local.touch("go")
    local.ok(f"{BACKFILL} --max-active-runs 1")
    assert local.lines("started") == ["2026-01-01", "2026-01-02", "2026-01-03"]
    assert len(local.rows("backfill list")) == 1


def test_two_work_side_by_side_and_hand_over_to_a_scheduler(site):
    site.bash_dag(GATED)
    waiting = [site.start(f"dags backfill d -s 2026-0{m}-01 -e 2026-0{m}-02 --max-active-runs 1") for m in (1, 2)]
    until(lambda: len(site.lines("started")) == 2)
    scheduler = site.scheduler()
    site.touch("go")
    assert [process.wait(30) for process in waiting] == [0, 0]
    assert sorted(site.lines("started")) == ["2026-01-01", "2026-01-02", "2026-02-01", "2026-02-02"]
    until(lambda: len(scheduler.events("task_ended")) == 4)


def test_several_together_keep_to_the_slots(local):
    local.set(parallelism=2)
    local.bash_dag("mkdir slot && sleep 0.3 && rmdir slot")
    waiting = [local.start(f"dags backfill d -s 2026-0{m}-01 -e 2026-0{m}-02") for m in (1, 2)]
    assert [process.wait(60) for process in waiting] == [0, 0]


def test_a_checkout_on_another_host_neither_redefines_nor_runs_the_dags(site):
    site.bash_dag("touch ran")
    site.until_idle()
    site.bash_dag("touch ran", schedule="'@hourly'")
    with mock.patch.object(socket, "gethostname", return_value="laptop"):
        assert site.rows("dags list")[0]["schedule"] == "@daily"
    assert site.rows("dags list")[0]["schedule"] == "@hourly"
    site.sql("UPDATE control SET host = 'production'")
    waiting = site.start(BACKFILL)
    until(lambda: "DAGs run on production" in waiting.text)
    assert site.rows("backfill list")[0]["state"] == "queued"


def test_a_long_backfill_is_steered_and_never_passes_its_cap(site):
    site.bash_dag("echo + >> flight; sleep 0.05; echo - >> flight")
    site.scheduler()
    waiting = site.start(
        "backfill create --dag-id d --from-date 2025-01-01 --to-date 2025-12-31 --max-active-runs 2 --wait"
    )

    def row():
        return site.rows("backfill list")[0]

    until(lambda: len(site.lines("flight")) > 8)
    [paused] = site.rows("backfill pause 1")
    assert waiting.wait(30) == 1
    until(lambda: row()["running"] == 0)
    assert row()["remaining"] == paused["remaining"]
    site.ok("backfill unpause 1")
    until(lambda: row()["remaining"] < paused["remaining"] - 4)
    [cancelled] = site.rows("backfill cancel 1")
    until(lambda: row()["running"] == 0)
    assert len(site.states()) == row()["succeeded"] == 365 - cancelled["remaining"]
    marks = site.lines("flight")
    assert max(marks[:end].count("+") - marks[:end].count("-") for end in range(len(marks))) == 2

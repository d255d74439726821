"""Real processes, real signals and real outages. The fixtures fail any test that a process survives."""

import os
import resource
import shutil
import signal
import sqlite3
import time
from contextlib import closing

import psutil
import pytest

from tests.support.postgres import PASSWORD
from tests.support.site import alive, until

GATED = (
    "echo {{ ds }} $$ $PPID >> started; until [ -e go -o -e go-{{ ds }} ]; do sleep 0.02; done; echo {{ ds }} >> ended"
)


def start_gated(site, days=1, **dag):
    """Return a scheduler with a backfill whose tasks wait for a file named `go`."""
    site.bash_dag(GATED, **dag)
    scheduler = site.scheduler()
    site.ok(f"backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-01-{days:02} --max-active-runs 2")
    until(lambda: len(site.lines("started")) == min(days, 2))
    return scheduler


def assert_each_ran_once(site, days):
    site.touch("go")
    until(lambda: site.rows("backfill list")[0]["state"] == "success")
    expected = [f"2026-01-{day:02}" for day in range(1, days + 1)]
    assert sorted(line.split()[0] for line in site.lines("started")) == sorted(site.lines("ended")) == expected


def kill(process):
    process.kill()
    process.wait()


def test_the_next_scheduler_adopts_running_tasks_and_collects_ended_ones(site):
    kill(start_gated(site, days=4))
    site.touch("go-2026-01-01")
    until(lambda: site.lines("ended"))
    site.scheduler()
    until(lambda: site.states() == ["success", "running", "running"])
    assert_each_ran_once(site, 4)
    until(lambda: not list((site.home / ".minisched/attempts").glob("*.run")))


def test_a_task_that_died_with_the_scheduler_is_lost_and_retried_after_its_remains_are_gone(local):
    kill(start_gated(local, task="retries=1, retry_delay=0"))
    _, shell, attempt = local.lines("started")[0].split()
    for pid in (psutil.Process(int(attempt)).ppid(), int(attempt)):
        os.kill(pid, signal.SIGKILL)
    scheduler = local.scheduler()
    until(lambda: len(local.lines("started")) == 2)
    assert not alive(shell)
    assert until(lambda: scheduler.events("task_ended"))[0]["reason"].startswith("lost")
    local.touch("go")
    until(lambda: local.states() == ["success"])


def test_a_timeout_holds_with_no_scheduler(local):
    kill(start_gated(local, days=2, task="execution_timeout=2"))
    until(lambda: not local.survivors())
    local.until_idle()
    assert local.states() == ["failed"] * 2
    assert all("timed out" in run["reason"] for run in local.rows("dags list-runs"))


def test_a_timeout_holds_with_no_supervisor(local):
    start_gated(local, task="execution_timeout=2")
    attempt = local.lines("started")[0].split()[2]
    psutil.Process(int(attempt)).parent().kill()
    until(lambda: local.states() == ["failed"])
    assert "timed out" in local.rows("dags list-runs")[0]["reason"]


def test_a_standby_starts_nothing_and_takes_over(site):
    active = start_gated(site, days=4)
    standby = site.start()
    until(lambda: standby.events("standing_by"))
    site.touch("go-2026-01-01")
    until(lambda: len(site.lines("started")) == 3)
    assert len(standby.events()) == 1
    kill(active)
    until(lambda: standby.events("scheduler_started"))
    assert_each_ran_once(site, 4)


def test_sigterm_waits_for_running_tasks_and_starts_no_more(local):
    scheduler = start_gated(local, days=4)
    scheduler.terminate()
    until(lambda: scheduler.events("scheduler_stopping"))
    local.touch("go")
    assert (scheduler.wait(30), local.states()) == (0, ["success", "success"])


@pytest.mark.parametrize("grace", [0.2, 300], ids=["grace is over", "second signal"])
def test_a_scheduler_that_stops_early_names_what_it_leaves_running(local, grace):
    local.set(shutdown_grace=grace)
    scheduler = start_gated(local)
    scheduler.send_signal(signal.SIGINT)
    until(lambda: scheduler.events("scheduler_stopping"))
    if grace > 1:
        scheduler.send_signal(signal.SIGINT)
    assert scheduler.wait(30) == 0
    assert scheduler.events("scheduler_stopped")[0]["left_running"] == ["d t backfill__2026-01-01T00:00:00+00:00"]
    local.scheduler()
    assert_each_ran_once(local, 1)


def test_an_attempt_on_another_host_is_lost_only_after_the_wait(local):
    kill(start_gated(local))
    local.touch("go")
    until(lambda: not local.survivors())
    local.sql("UPDATE attempt SET host = 'elsewhere', token = 'unknown'")
    local.set(lost_host_wait=1.5)
    began = time.monotonic()
    local.until_idle()
    assert time.monotonic() - began > 1.5
    assert "lost: it ran on elsewhere" in local.tasks()["t"]["reason"]


@pytest.mark.parametrize("rebooted", [False, True])
def test_a_start_that_left_no_claim_is_repeated_unless_the_machine_rebooted(local, rebooted):
    kill(start_gated(local))
    local.touch("go")
    until(lambda: not local.survivors())
    next((local.home / ".minisched/attempts").glob("*.run")).unlink()
    if rebooted:
        local.sql("UPDATE attempt SET token = '0-before'")
    local.until_idle()
    task = local.tasks()["t"]
    assert (task["state"], task["try_number"]) == ("failed" if rebooted else "success", 1)


@pytest.mark.parametrize("mishap", ["another database", "state removed"])
def test_a_missing_claim_never_makes_a_task_run_twice(local, postgres_url, mishap):
    local.set(database_url=postgres_url)
    kill(start_gated(local))
    local.touch("go")
    until(lambda: not local.survivors())
    if mishap == "state removed":
        shutil.rmtree(local.home / ".minisched")
    else:
        local.set(database_url="sqlite:///other.db")
        local.until_idle()
        local.set(database_url=postgres_url)
    local.until_idle()
    assert (len(local.lines("started")), local.states()) == (1, ["failed" if mishap == "state removed" else "success"])


def assert_waited_once(scheduler):
    until(lambda: scheduler.events("scheduler_resumed"))
    assert [event["event"] for event in scheduler.events() if event["level"] == "error"] == ["scheduler_waiting"]


def test_a_postgres_restart_is_logged_once_and_loses_no_result(local, postgres_url, cluster):
    local.set(database_url=postgres_url)
    scheduler = start_gated(local, days=4)
    cluster.stop()
    try:
        local.touch("go-2026-01-01")
        until(lambda: local.lines("ended") and scheduler.events("scheduler_waiting"))
    finally:
        cluster.start()
    assert_each_ran_once(local, 4)
    assert_waited_once(scheduler)
    assert PASSWORD not in scheduler.text


def test_a_scheduler_that_lost_its_lock_writes_nothing(local, postgres_url):
    local.set(database_url=postgres_url)
    old = start_gated(local, days=4)
    old.send_signal(signal.SIGSTOP)
    local.sql("SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory'")
    new = local.scheduler()
    local.touch("go-2026-01-01")
    until(lambda: len(local.lines("started")) == 3)
    old.send_signal(signal.SIGCONT)
    until(lambda: old.events("standing_by"))
    assert_each_ran_once(local, 4)
    until(lambda: len(new.events("task_ended")) == 4)
    assert not old.events("task_ended")


def test_a_locked_sqlite_file_is_logged_once_and_waited_out(local):
    scheduler = start_gated(local, days=4)
    with closing(sqlite3.connect(local.home / ".minisched/minisched.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        local.touch("go")
        assert "locked" in until(lambda: scheduler.events("scheduler_waiting"))[0]["cause"]
    assert_each_ran_once(local, 4)
    assert_waited_once(scheduler)


def test_a_disk_that_takes_no_more_is_logged_once_and_waited_out(local):
    scheduler = start_gated(local, days=4)
    size = (local.home / ".minisched/minisched.db-wal").stat().st_size
    resource.prlimit(scheduler.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
    local.touch("go")
    until(lambda: len(local.lines("ended")) == 2 and scheduler.events("scheduler_waiting"))
    resource.prlimit(scheduler.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert_each_ran_once(local, 4)
    assert_waited_once(scheduler)


def test_twenty_commands_at_once_beside_a_busy_scheduler_all_succeed(site):
    site.bash_dag("sleep 0.05", schedule="'@hourly'")
    site.bash_dag("true", "other")
    scheduler = site.scheduler()
    site.ok("backfill create --dag-id d --from-date 2020-01-01 --to-date 2026-01-01 --max-active-runs 2")
    creates = [f"backfill create --dag-id other --from-date 2025-{m}-01 --to-date 2025-{m}-02" for m in range(1, 11)]
    commands = [site.start(command) for command in creates + ["dags trigger other"] * 10]
    assert [command.wait(90) for command in commands] == [0] * 20, [command.text for command in commands]
    until(lambda: site.states("other") == ["success"] * 30)
    assert not scheduler.events("scheduler_waiting")

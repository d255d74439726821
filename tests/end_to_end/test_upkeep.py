"""`status`, `db clean` and `log_retention`."""

import json
import os

from tests.support.site import until


def test_status_serves_as_a_health_check(site):
    site.bash_dag("until [ -e go ]; do sleep 0.02; done")
    site.write("def (", "broken.py")
    assert site.call("status").status == 1
    scheduler = site.scheduler()
    site.ok("backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-01-02")
    until(lambda: len(scheduler.events("task_started")) == 2 and scheduler.events("import_error"))
    [row] = site.rows("status")
    assert [row[key] for key in ("pid", "slots_in_use", "open_backfills", "import_errors")] == [scheduler.pid, 2, 1, 1]
    site.touch("go")
    scheduler.kill()
    until(lambda: site.call("status").status == 1)
    assert json.loads(site.call("status -o json").out)[0]["alive"] is False


def test_cleaned_dates_never_look_missing(site):
    site.write("""
        with DAG("d", schedule="@daily", start_date=START, end_date=datetime(2026, 1, 4), catchup=True):
            a, b = (BashOperator(task_id=n, bash_command="echo {{ task.task_id ~ ds[-1] }} >> $SITE/ran; [ {{ ds }} != 2026-01-03 ]") for n in "ab")
            a >> b
    """)
    site.ok("backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-01-03")
    site.until_idle()
    (counts,) = site.rows("db clean --clean-before-timestamp 2020-01-01")
    assert counts == dict.fromkeys(["tasks", "attempts", "logs", "stored_values", "virtualenvs"], 0)
    for flags in ("--dry-run", "-y"):
        assert site.rows("db clean --clean-before-timestamp 2999-01-01", flags) == [
            counts | {"tasks": 4, "attempts": 5, "logs": 5}
        ]
    assert (site.tasks(), list((site.home / ".minisched/logs/d").iterdir())) == ({}, [])
    assert site.rows("backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-01-03 --dry-run") == []
    site.ok("dags unpause d")
    site.ok("tasks clear d -s 2026-01-01 -e 2026-01-01 -t b")
    site.until_idle()
    assert sorted(site.lines("ran")[5:]) == ["a4", "b1", "b4"]
    assert site.states() == ["success", "success", "failed", "success"]


def test_log_retention_prunes_old_logs_but_not_a_quiet_running_tasks(local):
    local.bash_dag("until [ {{ ds }} != 2026-01-03 -o -e go ]; do sleep 0.02; done")
    local.ok("backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-01-03")
    first = local.scheduler()
    until(lambda: local.states() == ["success", "success", "running"])
    first.kill()
    old, recent, running = sorted((local.home / ".minisched/logs").rglob("*.log"))
    for path in (old, running):
        os.utime(path, (0, 0))
    local.set(log_retention=30)
    local.scheduler()
    until(lambda: not old.parent.exists())
    local.touch("go")
    until(lambda: local.states() == ["success"] * 3)
    assert (recent.exists(), running.exists()) == (True, True)
    assert "pruned" in local.call("tasks logs d t 2026-01-01").err

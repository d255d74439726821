"""Filling gaps from first look to last."""

import re
import shlex

from tests.support.site import alive, until


def suggested(text, beginning):
    """Return the words of a command that minisched printed for the user to copy."""
    return shlex.split(re.search(f"minisched ({beginning}[^`\n]*)", text)[1])


def test_three_weeks_of_gaps_are_found_filled_mended_and_gone(site):
    dag = "end_date=datetime(2026, 1, 28)"
    site.bash_dag("[ {{ ds }} != 2026-01-10 ] || { echo source is corrupt; exit 1; }", dag=dag)
    site.scheduler()
    site.ok("dags backfill d -s 2026-01-01 -e 2026-01-07")
    [gap] = site.rows("dags gaps d")
    assert (gap["kind"], gap["count"]) == ("missing", 21)
    site.ok(*suggested(site.ok("dags gaps d").out, "backfill create"), "--max-active-runs", 1, "--max-failures", 1)
    assert site.call("backfill watch 2").status == 1
    assert "2026-01 # # # # # # # # # X . ." in site.ok("dags calendar d").out
    explained = site.ok("dags why d").out
    assert "Backfill 2 is paused: too many runs failed" in explained
    assert (
        "source is corrupt"
        in site.ok(*suggested(site.ok(*suggested(explained, "backfill show")).out, "tasks logs")).out
    )
    site.bash_dag("until [ -e go ]; do sleep 0.02; done", dag=dag)
    site.ok(*suggested(explained, "backfill retry"))
    site.ok("backfill update 2 --max-active-runs 4")
    until(lambda: site.rows("backfill list")[0]["running"] == 4)
    site.touch("go")
    assert site.ok("backfill watch 2").err.endswith("Backfill done.\n")
    assert site.rows("dags gaps d") == []


def test_cancel_with_kill_ends_the_process_trees_even_with_no_scheduler(local):
    local.bash_dag("setsid sleep 60 & echo $! >> pids; wait")
    scheduler = local.scheduler()
    local.ok("backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-01-09 --max-active-runs 2")
    until(lambda: len(local.lines("pids")) == 2)
    scheduler.kill()
    scheduler.wait()
    assert local.rows("backfill cancel 1 --kill")[0]["failed"] == 2
    assert [alive(pid) for pid in local.lines("pids")] == [False, False]

"""Filling gaps from first look to last, and `dags check`."""

import json
import re
import shlex
import shutil
from pathlib import Path

from tests.support.site import HEADER_LINES, alive, until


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


def test_cancel_with_kill_ends_the_process_trees_even_with_no_scheduler(site):
    site.bash_dag("setsid sleep 60 & echo $! >> pids; wait")
    scheduler = site.scheduler()
    site.ok("backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-01-09 --max-active-runs 2")
    until(lambda: len(site.lines("pids")) == 2)
    scheduler.kill()
    scheduler.wait()
    assert site.rows("backfill cancel 1 --kill")[0]["failed"] == 2
    assert [alive(pid) for pid in site.lines("pids")] == [False, False]


CHECKED = """
    import helpers, pendulum
    from datetime import date
    TODAY = date.today()  # wall-clock
    def unused(): return datetime.now()
    def timed():
        "Never reads CURRENT_DATE."
        began = datetime.now()
        print(datetime.now() - began, time.time())
    def reads(ds):  # coarse-date
        helpers.query()
        return TODAY, datetime.utcnow() - timedelta(days=1)  # wall-clock
    args = {"owner": "me", "start_date": datetime.now()}  # moving-start
    with DAG("d", schedule="@hourly", default_args=args, on_failure_callback=lambda _: datetime.now()):
        PythonOperator(task_id="a", python_callable=timed)
        PythonOperator(task_id="b", python_callable=reads, op_kwargs={"start_date": pendulum.yesterday()})  # wall-clock
        BashOperator(task_id="c", bash_command='''
            began=$(date +%s); day=$(date -d {{ ds }} +%F); next=$(date -d "$day + 1 day" +%F)
            load $(date +%F)  # wall-clock
            load `date -d yesterday +%Y%m%d`  # wall-clock
            load $(date +%F)  # minisched: ignore[wall-clock]
            load {{ dag_run.conf.path }}  # unquoted
            load {{ params.path | quote }} {{ params.n | int }} {{ macros.datetime.now() }}  # wall-clock
        ''', env={"SAFE": "{{ params.path }}"})
        BashOperator(task_id="d", bash_command="load.sh")
    with DAG("london", schedule="@daily", start_date=pendulum.datetime(2020, 1, 1, tz="Europe/London"), catchup=True):  # long-catchup
        BashOperator(task_id="t", bash_command="load {{ ds }}")  # coarse-date
    # minisched: ignore
    with DAG("fine", schedule="@hourly", start_date=datetime(2020, 1, 1), catchup=True):
        BashOperator(task_id="t", bash_command="load {{ ds }} {{ ts }}")
    with DAG("odd"):
        BashOperator(task_id="a", bash_command="echo ${#items[@]}")  # template
        BashOperator(task_id="b", bash_command="absent.sh")  # template
        BashOperator(task_id="c", bash_command="load {{ data_interval_strat }}")  # template
        BashOperator(task_id="c2", bash_command="load {{ prev_start_date_success }} {{ nope | default(1) }}")
        BashOperator(task_id="d", bash_command="load $(TZ=UTC /bin/date +%F)")  # wall-clock
        @task.bash
        def cat(params, ds):
            day = time.strftime("%F")  # wall-clock
            safe = f"{shlex.quote(params['file'])} {ds} {time.strftime('%F', given)}"
            return f"cat {safe} {params['file']}"  # unquoted
        cat()
"""


def test_check_finds_each_hazard_at_its_line_and_needs_no_database(local):
    local.write(CHECKED)
    local.write(
        "def query():\n  return 'select * where day = current_date'\ndef other(): return 'now()'",
        "helpers.py",
        header="",
    )
    local.write("# not $(date +%F)\nload $(date -I)", "load.sh", header="")
    marked = enumerate(CHECKED.split("\n"), start=HEADER_LINES)
    expected = {("d.py", number, rule[1]) for number, line in marked if (rule := re.search(r"  # ([a-z-]+)$", line))}
    found = {(Path(row["file"]).name, row["line"], row["rule"]) for row in local.rows("dags check")}
    assert found == expected | {("helpers.py", 2, "wall-clock"), ("load.sh", 2, "wall-clock")}
    assert local.call("dags check --strict").status == 1
    local.write("x = 1\n1 / 0", "broken.py")
    done = local.call("dags check -o json", local.home / "dags/broken.py")
    assert (done.status, [(row["line"], row["level"]) for row in json.loads(done.out)]) == (
        1,
        [(HEADER_LINES + 2, "error")],
    )
    assert "no DAG file" in local.call("dags check", local.home / "dags/load.sh").err
    assert not (local.home / ".minisched").exists()

    def warnings(dag_id):
        return local.ok(f"backfill create --dag-id {dag_id} --from-date 2026-01-01 --to-date 2026-01-02").err.count(
            "wall clock"
        )

    assert (warnings("d"), warnings("london")) == (8, 0)


def test_the_examples_pass_the_strict_check(local):
    shutil.copytree(Path(__file__).parents[2] / "dags", local.home / "dags", dirs_exist_ok=True)
    assert local.ok("dags check --strict").err == "3 file(s) checked: 0 error(s), 0 warning(s).\n"

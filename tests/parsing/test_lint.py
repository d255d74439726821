"""What `dags check` finds."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.support.site import HEADER_LINES

# A line that ends in a rule's name must be found by that rule.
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


def write_hazards(site):
    site.write(CHECKED)
    helpers = "def query():\n  return 'select * where day = current_date'\ndef other(): return 'now()'"
    site.write(helpers, "helpers.py", header="")
    site.write("# not $(date +%F)\nload $(date -I)", "load.sh", header="")


class TestHazards:
    @pytest.fixture(scope="class")
    @classmethod
    def found(cls, shared):
        write_hazards(shared)
        return {(Path(row["file"]).name, row["line"], row["rule"]) for row in shared.rows("dags check")}

    def test_each_is_found_at_its_line_and_nothing_else_is(self, found):
        expected = {("helpers.py", 2, "wall-clock"), ("load.sh", 2, "wall-clock")}
        for number, line in enumerate(CHECKED.split("\n"), start=HEADER_LINES):
            if rule := re.search(r"  # ([a-z-]+)$", line):
                expected.add(("d.py", number, rule[1]))
        assert found == expected

    def test_the_check_needs_no_database(self, shared, found):
        assert not (shared.home / ".minisched").exists()

    def test_a_file_that_is_no_dag_file_is_refused(self, shared, found):
        assert "no DAG file" in shared.call("dags check", shared.home / "dags/load.sh").err


def test_an_import_error_fails_the_check(local):
    local.write(CHECKED)
    local.write("x = 1\n1 / 0", "broken.py")
    done = local.call("dags check -o json", local.home / "dags/broken.py")
    assert done.status == 1
    assert [(row["line"], row["level"]) for row in json.loads(done.out)] == [(HEADER_LINES + 2, "error")]


def test_a_backfill_warns_of_the_wall_clock_in_its_own_dag_alone(local):
    write_hazards(local)
    create = "backfill create --from-date 2026-01-01 --to-date 2026-01-02 --dag-id"
    assert local.ok(create, "d").err.count("wall clock") == 8
    assert "wall clock" not in local.ok(create, "london").err


def test_check_warns_of_what_would_be_ignored_or_never_found(local):
    local.write("""
        with DAG("d", default_args={"retires": 1}):
            EmptyOperator(task_id="a", sla=60)
            ExternalTaskSensor(task_id="b", external_dag_id="injest")
            ExternalTaskSensor(task_id="c", external_dag_id="ingest", external_task_id="u")
            ExternalTaskSensor(task_id="d", external_dag_id="ingest", external_task_id="t")
    """)
    local.bash_dag("true", "ingest")
    done = local.call("dags check --strict -o json", local.home / "dags/d.py")
    found = [(row["line"], row["rule"]) for row in json.loads(done.out)]
    assert found == [(5, "ignored"), (6, "ignored"), (7, "unknown-dag"), (8, "unknown-dag")]
    assert done.status == 1  # With --strict, a warning fails the check.


def test_the_examples_pass_the_strict_check(local):
    shutil.copytree(Path(__file__).parents[2] / "dags", local.home / "dags", dirs_exist_ok=True)
    count = len(list((local.home / "dags").glob("*.py")))
    assert local.ok("dags check --strict").err == f"{count} file(s) checked: 0 error(s), 0 warning(s).\n"

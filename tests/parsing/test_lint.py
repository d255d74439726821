"""What `dags check` finds."""

import json
import re
import shutil
from pathlib import Path

import pytest

from scheduler.parsing.lint import hidden_failures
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
    assert local.ok("dags check --strict").err == f"{count} files checked: 0 errors, 0 warnings.\n"


def test_check_gives_the_warnings_and_errors_of_the_listing_and_the_scheduler(local):
    local.write("""
        import airflow.sdk
        with DAG("d", schedule="@daily", start_date=datetime.fromtimestamp(int(time.time()) + 0.5)):
            PythonOperator(task_id="t", python_callable=print, pool="db", email="ops@example.com")
        with DAG("twice"): pass
    """)
    local.set(preload="absent_module")

    def rules():
        done = local.call("dags check --strict -o json", local.home / "dags/d.py")
        assert done.status == 1
        return {row["rule"] for row in json.loads(done.out)}

    without_database = rules()
    assert without_database == {"data-interval", "moving-start", "no-mail-server", "preload"}
    local.ok("pools set other 1 unused")
    local.bash_dag("true", "twice")
    assert rules() - without_database == {"pool", "import-error"}


FAILURES = """
def shell(name, command="load", **options): return BashOperator(task_id=name, bash_command=command, **options)
def python(function, rule): return PythonOperator(task_id="last", python_callable=function, trigger_rule=rule)
def give_up():
    raise ValueError
def watcher():
    give_up()
def alert():
    print("it failed")  # and we don't raise
def final_status(dag_run):
    if any(ti.state == "failed" for ti in dag_run.get_task_instances()):
        raise ValueError
with DAG("d") as dag:
    load = shell("load")
    """


@pytest.mark.parametrize(
    ("source", "is_hidden"),
    [
        ("load >> shell('last', trigger_rule='all_done')", True),
        ("load >> shell('last', trigger_rule='all_done') >> shell('send')", True),
        ("load >> shell('last', 'rm x || exit 1', trigger_rule='all_done')", True),
        ("load >> shell('last', 'notify; exit 0', trigger_rule='one_failed')", True),
        ("load >> python(alert, 'one_failed')", True),
        ("load >> shell('last').as_teardown(on_failure_fail_dagrun=True)", True),
        ("load >> shell('last').as_teardown()", False),
        ("load >> shell('last', trigger_rule='none_failed')", False),
        ("[load, shell('other')] >> shell('last', trigger_rule='one_success')", False),
        ("load >> [shell('last', trigger_rule='all_done'), EmptyOperator(task_id='end')]", False),
        ("load >> shell('cleanup', trigger_rule='all_done'); dag.tasks >> python(watcher, 'one_failed')", False),
        ("load >> shell('last', 'exit 1', trigger_rule='one_failed')", False),
        ("load >> shell('cleanup', trigger_rule='all_done') >> python(final_status, 'all_done')", False),
        ("load.as_setup() >> shell('last', trigger_rule='all_done')", False),
        ("EmptyOperator(task_id='start') >> shell('last', trigger_rule='all_done')", False),
    ],
)
def test_a_failure_that_cannot_fail_the_run_is_found(inline, source, is_hidden):
    found = [finding.message for finding in hidden_failures.check(inline.load(FAILURES + source))]
    assert ["'load' fails" in message and "'last' has" in message for message in found] == [True] * is_hidden


def test_a_hidden_failure_fails_the_strict_check(local):
    local.write(FAILURES + "load >> shell('cleanup', trigger_rule='all_done')")
    done = local.call("dags check --strict")
    assert done.status == 1 and "warning[hidden-failure]" in done.out

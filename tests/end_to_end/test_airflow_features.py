"""Airflow's wider API, with real processes."""

import json

import pytest

from tests.support.parity import EXPECTED, ON_PURPOSE, minisched_results
from tests.support.site import HEADER_LINES, until

BACKFILL = "backfill create --dag-id d --from-date 2026-01-01 --to-date"
DAILY = '"d", schedule="@daily", start_date=START'
NOTE = """
        def note(*words):
            with open(os.environ["SITE"] + "/notes", "a") as file:
                file.write(" ".join(map(str, words)) + "\\n")
"""


def test_the_parity_dags_end_as_on_airflow_under_a_backfill_and_across_restarts(site):
    def run_with_kills():
        for _ in range(2):
            scheduler = site.scheduler()
            until(lambda scheduler=scheduler: len(scheduler.events("task_ended")) > 40)
            scheduler.kill()
            scheduler.wait()
        site.until_idle()

    site.set(parallelism=4, reserved_live_slots=0)
    assert minisched_results(site, run_with_kills) == json.loads(EXPECTED.read_text()) | ON_PURPOSE


def test_waiting_sensors_hold_no_slot_and_keep_their_try_across_a_restart(site):
    site.set(parallelism=1)
    site.write(f"""
        with DAG({DAILY}, default_args={{"poke_interval": 0.2}}):
            FileSensor(task_id="file", filepath="in/{{{{ ds }}}}*.csv", mode="reschedule")
            TriggerDagRunOperator(task_id="child", trigger_dag_id="other", conf={{"day": "{{{{ ds }}}}"}}, wait_for_completion=True, deferrable=True)
            TimeSensor(task_id="clock", target_time=__import__("datetime").time(0, 1))
        with DAG("other"):
            FileSensor(task_id="t", filepath="in/{{{{ params.day }}}}*.csv", deferrable=True, poke_interval=0.2)
    """)
    scheduler = site.scheduler()
    site.ok(BACKFILL, "2026-01-01")
    until(lambda: {event["task_id"] for event in scheduler.events("task_rescheduled")} == {"file", "child", "t"})
    scheduler.kill()
    scheduler.wait()
    (site.home / "in").mkdir()
    site.touch("in/2026-01-01-a.csv")
    site.until_idle()
    assert {(task["state"], task["try_number"]) for task in site.tasks().values()} == {("success", 1)}
    assert site.states("other") == ["success"]


def test_callbacks_run_once_each_also_for_a_dead_task_and_across_a_restart(site):
    site.write(f"""{NOTE}
        def tell(word): return lambda context: note(word, context["ti"].task_id, context["ti"].state, context.get("exception"))
        def broken(context): raise ValueError("in the callback")
        def flaky(ti): assert ti.try_number > 1, "first"
        def waits_then_dies():
            while not os.path.exists("go"): time.sleep(0.02)
            os.kill(os.getpid(), 9)
        hooks = {{f"on_{{event}}_callback": [broken, tell(event)] for event in ("success", "failure", "retry")}}
        with DAG({DAILY}, default_args=hooks, on_failure_callback=lambda c: note("dag", c["dag_run"].state, c["ti"].task_id)):
            PythonOperator(task_id="flaky", python_callable=flaky, retries=1, retry_delay=0) >> PythonOperator(task_id="dies", python_callable=waits_then_dies)
    """)
    scheduler = site.scheduler()
    site.ok(BACKFILL, "2026-01-01")
    until(lambda: len(scheduler.events("task_started")) == 3)
    scheduler.kill()
    scheduler.wait()
    site.touch("go")
    assert site.until_idle().count("callback_failed") == 1
    notes = sorted(site.lines("notes"))
    assert notes.pop(1).startswith("failure dies failed the task's process was killed by SIGKILL")
    assert notes == ["dag failed dies", "retry flaky up_for_retry first", "success flaky success None"]
    assert "in the callback" in site.log("flaky")


def test_dags_test_fails_with_each_tasks_cause_calls_back_and_records_nothing(local):
    local.write(f"""{NOTE}
        with DAG("d", on_failure_callback=lambda context: note("called back")):
            task(task_id="odd")(lambda: object())()
    """)
    done = local.call("dags test d -o json")
    assert done.status == 1
    assert "can't hold a object" in json.loads(done.out)[0]["reason"]
    assert local.lines("notes") == ["called back"]
    assert local.rows("dags list-runs") == []


def test_secrets_are_encrypted_at_rest_and_masked_in_logs_and_listings(site):
    export = {
        "shop": {
            "conn_type": "postgres",
            "host": "db",
            "port": 5432,
            "password": "hunter/22",
            "extra": '{"api_key": "k-12345", "region": "eu"}',
        },
        "api": "http://me:pw-9876@example.test",
    }
    (site.home / "connections.json").write_text(json.dumps(export))
    site.ok("connections import", site.home / "connections.json")
    site.ok("variables set slack_token xoxb-555")
    site.write(f"""
        def leak():
            shop = BaseHook.get_connection("shop")
            print(shop.host, shop.get_uri())
            os.system(f"printf %s {{shop.password[:4]}}; sleep 0.05; echo {{shop.password[4:]}}")
            Variable.set("seen", {{"n": 1}}, serialize_json=True)
            raise ValueError(shop.password)
        with DAG({DAILY}):
            PythonOperator(task_id="python", python_callable=leak)
            BashOperator(task_id="t", bash_command="echo {{{{ conn.api.password }}}} {{{{ var.value.slack_token }}}} >&2")
    """)
    site.ok(BACKFILL, "2026-01-01")
    seen = [site.until_idle(), site.log("python"), site.log(), site.ok("tasks render d t 2026-01-01").out]
    seen += [site.ok("connections list -o json").out, repr(site.sql("SELECT * FROM secret")), repr(site.tasks())]
    assert [secret for secret in ("hunter", "k-12345", "pw-9876", "xoxb-555") if secret in "".join(seen)] == []
    assert (seen[1].splitlines()[:2], seen[2].removeprefix("[minisched] running: echo *** *** >&2\n")) == (
        ["db postgres://:***@db:5432/?api_key=***&region=eu", "***"],
        "*** ***\n",
    )
    assert json.loads(site.ok("variables get seen").out) == {"n": 1}
    (site.home / ".minisched/fernet.key").unlink()
    assert ["another key" in site.call(command).err for command in ("variables get seen", "variables set a b")] == [
        True
    ] * 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_export_imports_the_same_whatever_saved_it(local, encoding):
    export = {"plain": "é", "number": 5, "object": {"value": 1}, "described": {"value": "x", "description": "why"}}
    (file := local.home / "variables.json").write_bytes(
        json.dumps(export, indent=1, ensure_ascii=False).replace("\n", "\r\n").encode(encoding)
    )
    local.ok("variables import", file)
    assert [local.ok("variables get", key).out for key in export] == ["é\n", "5\n", '{\n  "value": 1\n}\n', "x\n"]


def test_a_pools_slots_may_be_saved_as_text(local):
    (file := local.home / "pools.json").write_text('{"a": {"slots": "4"}, "b": {"slots": 4.0}}')
    local.ok("pools import", file)
    assert [row["slots"] for row in local.rows("pools list")] == [4, 4]


def test_a_bad_export_imports_nothing(local):
    for command, text, message in [
        ("variables", '{"a": "1",\nb}', "line 2"),
        ("variables", '{"a": "1", "a": "2"}', "'a' twice"),
        ("variables", "[1]", "one JSON object"),
        ("connections", '{"ok": "http://h", "bad": {"pasword": "hunter2"}}', "Did you mean 'password'"),
        ("connections", '{"ok": "http://h", "bad": "pg://me:hunter2#x@h/db"}', "percent-encode"),
        ("pools", '{"ok": {"slots": 1}, "bad": {"slots": "many"}}', "whole number"),
    ]:
        (file := local.home / "export.json").write_text(text)
        done = local.call(command, "import", file)
        assert (done.status, message in done.err, "hunter2" in done.err, local.rows(command, "list")) == (
            1,
            True,
            False,
            [],
        )


def test_a_file_that_reads_a_variable_is_read_again_when_it_changes(site):
    site.write(
        "for name in Variable.get('names', [], deserialize_json=True):\n    with DAG(name): EmptyOperator(task_id='t')"
    )
    assert site.rows("dags list") == []
    site.ok("variables set names", '["a", "b"]')
    assert [row["dag_id"] for row in site.rows("dags list")] == ["a", "b"]


def test_older_habits_and_the_usual_folders_work(local):
    (local.home / "plugins").mkdir()
    (local.home / "plugins/my_operators.py").write_text(
        "from airflow.models import BaseOperator\nfrom airflow.utils.decorators import apply_defaults\n"
        "from airflow.plugins_manager import AirflowPlugin\nclass Plugin(AirflowPlugin): name = 'mine'\n"
        "class Mine(BaseOperator):\n  template_fields = ('word')\n  @apply_defaults\n"
        "  def __init__(self, word, *args, **kwargs):\n    super(Mine, self).__init__(*args, **kwargs)\n    self.word = word\n"
        "  def execute(self, context): self.log.info('said %s', self.word)"
    )
    (local.home / "include/sql").mkdir(parents=True)
    (local.home / "include/names.py").write_text("NAME = 'd'")
    (local.home / "include/sql/run.sh").write_text("ls $AIRFLOW_HOME/include/sql; echo from file {{ ds }}")
    local.write(
        """
        import airflow
        from airflow.operators.dummy_operator import DummyOperator
        from airflow.operators.python_operator import PythonOperator
        from airflow.operators.bash_operator import BashOperator
        from airflow.utils import timezone
        from airflow.utils.state import State
        from airflow.utils.edgemodifier import Label
        from include.names import NAME
        from my_operators import Mine
        args = {"start_date": airflow.utils.dates.days_ago(2), "provide_context": True, "owner": "me", "retires": 1, "sla": 60}
        dag = airflow.DAG(NAME, schedule_interval="@daily", default_args=args, template_searchpath="include/sql")
        old = PythonOperator(task_id="old", python_callable=lambda **kw: print(kw["execution_date"] == timezone.datetime(2026, 1, 1), State.SUCCESS), dag=dag)
        DummyOperator(task_id="start", dag=dag) >> Label("go") >> old >> Mine(task_id="mine", word="{{ ds }}", dag=dag) >> BashOperator(task_id="sh", bash_command="run.sh")
    """,
        "team/old.py",
        header="",
    )
    out = local.ok("dags test d 2026-01-01").out
    assert all(words in out for words in ("True success\n", "said 2026-01-01\n", "run.sh\nfrom file 2026-01-01\n")), out
    assert local.ok("dags show d").out.startswith("start (EmptyOperator)\n  >> old  [go]\nold (PythonOperator)\n")
    assert '"start" -> "old" [label="go"];' in local.ok("dags show d --dot").out
    no_catchup, ignored, misspelt = local.rows("dags list")[0]["warnings"]
    assert "written for Airflow 2 and has no catchup" in no_catchup
    assert ("`sla` is ignored" in ignored, "Did you mean 'retries'" in misspelt) == (True, True)


def test_airflowignore_takes_globs_and_regular_expressions(local):
    for name in ("latest", "test_a", "a_old", "drafts/b", "team/keep", "team/skip", "skip"):
        local.write(f"dag = DAG({name.replace('/', '.')!r})", f"{name}.py")
    (local.home / "dags/.airflowignore").write_bytes(b"\xef\xbb\xbftest_*  # tests\r\n\r\n.*_old\\.py\r\ndrafts/\r\n")
    local.write("skip.py", "team/.airflowignore", header="")
    assert [row["dag_id"] for row in local.rows("dags list")] == ["latest", "skip", "team.keep"]


def test_a_changed_setting_has_the_files_read_again(local):
    local.write("from airflow.sdk import DAG\nwith DAG('d', schedule='@daily'): EmptyOperator(task_id='t')")
    assert "create_cron_data_intervals" in local.rows("dags list")[0]["warnings"][0]
    local.set(create_cron_data_intervals=True)
    assert local.rows("dags list")[0]["warnings"] == []


def test_what_is_not_supported_is_named_at_its_line(local):
    local.write("from airflow.models import DagModel")
    [row] = local.rows("dags list-import-errors")
    assert row["error"].startswith(f"d.py:{HEADER_LINES + 1}: ImportError: minisched doesn't support")


def test_a_pool_binds_real_tasks_across_a_restart(site):
    site.bash_dag("mkdir taken && until [ -e go ]; do sleep 0.02; done && sleep 0.05 && rmdir taken", task="pool='db'")
    scheduler = site.scheduler()
    site.ok(BACKFILL, "2026-01-03")
    until(lambda: "pool 'db' doesn't exist" in (site.rows("backfill list")[0]["reason"] or ""))
    site.ok("pools set db 1")
    until(lambda: site.rows("pools list")[0]["in_use"] == 1)
    scheduler.kill()
    scheduler.wait()
    site.ok("dags trigger d -l 2026-01-09")
    site.scheduler()
    site.touch("go")
    until(lambda: site.states() == ["success"] * 4)


def test_a_run_that_times_out_has_its_tasks_stopped(local):
    local.bash_dag("sleep 60", dag="dagrun_timeout=timedelta(seconds=0.5)")
    local.ok(BACKFILL, "2026-01-01")
    local.until_idle()
    assert (local.states(), "dagrun_timeout" in local.tasks()["t"]["reason"]) == (["failed"], True)

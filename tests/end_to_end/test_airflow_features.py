"""Airflow's wider API, with real processes."""

import json
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from tests.support.parity import EXPECTED, ON_PURPOSE, minisched_results
from tests.support.postgres import free_port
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


def test_a_rerun_drops_xcoms_and_expands_anew_unless_only_failures_are_cleared(site):
    site.write(f"""{NOTE}
        @task
        def items(ti, params):
            note("had", ti.xcom_pull("items", key="mark"))
            ti.xcom_push("mark", 1)
            return params["items"]
        @task
        def use(item, ti):
            note(item, ti.try_number)
            assert item != "b" or ti.try_number > 1
        with DAG({DAILY}): use.expand(item=items())
    """)
    for flags in (["--dag-run-conf", '{"items": ["a", "b", "c"]}'], ["--rerun-failed-tasks"]):
        site.ok(BACKFILL, "2026-01-01", *flags)
        site.until_idle()
    assert sorted(site.lines("notes")) == ["a 1", "b 1", "b 2", "c 1", "had None"]
    site.ok(BACKFILL, "2026-01-01", "--reprocess-behavior", "completed", "--dag-run-conf", '{"items": ["z"]}')
    site.until_idle()
    assert (site.lines("notes")[5:], site.task_states()) == (
        ["had None", "z 2"],
        {"items": "success", "use[0]": "success"},
    )


def test_what_cannot_be_an_xcom_or_be_mapped_fails_with_its_cause(local):
    local.write("""
        with DAG("d", default_args={"retries": 1, "retry_delay": 0}):
            task(task_id="big")(lambda: "x" * 5_000_000)()
            task(task_id="odd")(lambda: object())()
            task(task_id="over_text")(lambda x: x).expand(x=task(task_id="text")(lambda: "abc")())
            task(task_id="too_many")(lambda x: x).expand(x=range(10_001))
            task.branch(task_id="typo")(lambda: "bigg")()
    """)
    done = local.call("dags test d -o json")
    reasons = {row["task_id"]: row["reason"] or "" for row in json.loads(done.out)}
    causes = {
        "big": "limit is 4,194,304",
        "odd": "can't hold a object",
        "text": "It gave str 'abc'",
        "too_many": "10,001 copies",
        "typo": "mean 'big'",
    }
    assert (done.status, [name for name, cause in causes.items() if cause not in reasons[name]]) == (1, [])
    assert local.rows("dags list-runs") == []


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


def test_a_triggered_date_that_exists_fails_skips_or_is_reset(local):
    local.bash_dag("echo x >> ran", "other", None)
    local.write("""
        with DAG("d", default_args={"trigger_dag_id": "other", "logical_date": "{{ ds }}", "trigger_rule": "all_done", "poke_interval": 0.1}):
            chain(TriggerDagRunOperator(task_id="first", wait_for_completion=True), TriggerDagRunOperator(task_id="again"),
                  TriggerDagRunOperator(task_id="skip", skip_when_already_exists=True), TriggerDagRunOperator(task_id="reset", reset_dag_run=True))
    """)
    local.ok("dags list")
    local.ok("dags trigger d -l 2026-01-01")
    local.until_idle()
    assert (list(local.task_states().values()), local.lines("ran")) == (
        ["success", "failed", "skipped", "success"],
        ["x", "x"],
    )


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


def test_a_dags_failure_callback_gets_the_task_that_its_reason_names(local):
    local.write(f"""{NOTE}
        with DAG({DAILY}, on_failure_callback=lambda c: note(c["ti"].task_id, c["ti"].operator, c["reason"][:2])):
            BashOperator(task_id="a", bash_command="false") >> BashOperator(task_id="b", bash_command="false", trigger_rule="all_done")
    """)
    assert (local.call("dags test d 2026-01-01").status, local.lines("notes")) == (1, ["a BashOperator a:"])


def test_email_goes_through_the_smtp_settings_or_fails(local):
    class Inbox(list):
        async def handle_DATA(self, server, session, envelope):
            self.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
            return "250 OK"

    local.write("""
        with DAG("d"):
            sent = EmailOperator(task_id="t", to="a@x.test; b@x.test", bcc="c@x.test", subject="Über\\n{{ ds }}", html_content="<b>hi</b>", files=[__file__])
            sent >> BashOperator(task_id="fails", bash_command="exit 3", email="ops@x.test")
    """)
    assert "no smtp_host" in local.rows("dags list")[0]["warnings"][0]
    assert "failed: there is no mail server" in local.call("dags test d").out
    server = Controller(inbox := Inbox(), hostname="127.0.0.1", port=free_port())
    server.start()
    try:
        local.set(smtp_host="127.0.0.1", smtp_port=server.port, smtp_starttls=False)
        local.call("dags test d 2026-01-01")
    finally:
        server.stop()
    (to, report), (ops, alert) = inbox
    assert (to, report["Subject"], report["Bcc"]) == (["a@x.test", "b@x.test", "c@x.test"], "Über 2026-01-01", None)
    assert [part.get_filename() for part in report.iter_attachments()] == ["d.py"]
    assert (ops, "d.fails is failed" in alert["Subject"], "status 3" in alert.get_content()) == (
        ["ops@x.test"],
        True,
        True,
    )
    assert local.rows("dags list")[0]["warnings"] == []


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


def test_conf_is_checked_against_params_before_anything_is_stored(local):
    local.bash_dag(
        "true", dag="params={'n': Param(1, type='integer', maximum=9), 'day': Param('2026-01-01', format='date')}"
    )
    local.bash_dag("true", "manual", None, dag="params={'who': Param(type='string')}")
    for command, message in [
        ('dags trigger d -c {"n":10}', "param 'n': 10 is greater than the maximum"),
        (f'{BACKFILL} 2026-01-02 --dag-run-conf {{"day":"soon"}}', "param 'day': 'soon' is not a 'date'"),
        ("dags trigger manual", "'who' is a required property"),
    ]:
        assert message in local.call(command).err
    assert local.rows("dags list-runs") == local.rows("backfill list") == []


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


def test_an_airflow_3_file_is_warned_until_the_setting_chooses_its_windows(local):
    local.write(
        "from airflow.sdk import DAG\nwith DAG('d', schedule='@daily', start_date=START): BashOperator(task_id='t', bash_command='{{ ds }} {{ data_interval_end | ds }}')"
    )
    assert "create_cron_data_intervals" in local.rows("dags list")[0]["warnings"][0]
    for choice, window in ((True, "2026-01-05 2026-01-06"), (False, "2026-01-05 2026-01-05")):
        local.set(create_cron_data_intervals=choice)
        assert local.rows("dags list")[0]["warnings"] == []
        assert window in local.ok("tasks render d t 2026-01-05").out


def test_what_is_not_supported_is_named_at_its_line(local):
    files = {
        "from airflow.sdk import Asset": "assets and datasets",
        "from airflow.datasets import Dataset": "assets and datasets",
        "from airflow.providers.postgres.hooks.postgres import PostgresHook": "provider packages",
        "from airflow.operators.python import PythonVirtualenvOperator": "virtualenv operators",
        "task.virtualenv(print)": "@task.virtualenv",
        "from airflow.timetables.base import Timetable": "custom timetables",
        "from airflow.models import DagModel": "database models",
        "with DAG('x'): EmptyOperator(task_id='t', outlets=['x'])": "outlets=",
    }
    for index, source in enumerate(files):
        local.write(source, f"f{index}.py")
    for index, (row, words) in enumerate(zip(local.rows("dags list-import-errors"), files.values(), strict=True)):
        assert [part in row["error"] for part in (f"f{index}.py:{HEADER_LINES + 1}: ", words, "docs/airflow.md")] == [
            True
        ] * 3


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

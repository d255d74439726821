"""Timeouts, kills, forks and full pipes, with real processes."""

import json
import os
import signal
import subprocess
import zipfile
from email import message_from_bytes

import psutil
import pytest
from aiosmtpd.controller import Controller

from tests.support.postgres import free_port
from tests.support.site import EXE, HEADER, alive, until


def rows_of_test(local):
    return {row["task_id"]: row for row in json.loads(local.call("dags test d -o json").out)}


def test_a_timeout_is_airflows_exception(local):
    local.write("""
        from airflow.exceptions import AirflowTaskTimeout
        def catches():
            try: time.sleep(60)
            except AirflowTaskTimeout: return "caught"
        def swallows():
            try: time.sleep(60)
            except: pass
        def tell(context):
            with open("told", "w") as file: print(isinstance(context["exception"], AirflowTaskTimeout), context["table"], file=file)
        with DAG("d", default_args={"execution_timeout": 1}):
            task(catches)(), task(swallows)()
            task(task_id="sleeps", on_failure_callback=tell)(lambda table: time.sleep(60))(table="t1")
            PythonSensor(task_id="soft", python_callable=lambda: False, soft_fail=True)
    """)
    states = {name: row["state"] for name, row in rows_of_test(local).items()}
    assert states == {"catches": "success", "swallows": "failed", "sleeps": "failed", "soft": "skipped"}
    assert local.lines("told") == ["True t1"]


@pytest.mark.parametrize(("ending", "state"), [("pass", "success"), ("os.kill(os.getpid(), 9)", "failed")])
def test_a_task_that_has_forked_ends_though_its_supervisor_was_killed(local, ending, state):
    local.write(f"""
        import multiprocessing
        def t():
            (fork := multiprocessing.Process(target=time.sleep, args=[60])).start()
            with open("pids", "w") as file: print(os.getppid(), fork.pid, file=file)
            while not os.path.exists("go"): time.sleep(0.02)
            {ending}
        with DAG("d"): task(t)()
    """)
    local.ok("dags trigger d")
    local.scheduler()
    supervisor, fork = until(lambda: local.lines("pids"))[0].split()
    os.kill(int(supervisor), signal.SIGKILL)
    local.touch("go")
    until(lambda: local.states() == [state] and not alive(fork))


def test_a_tasks_fork_dies_of_sigterm_as_in_any_program(local):
    local.write("""
        import multiprocessing
        def t():
            for _ in range(20):
                (fork := multiprocessing.Process(target=time.sleep, args=[60])).start()
                fork.terminate()
                fork.join(10)
                assert fork.exitcode == -15
        with DAG("d"): task(t)()
    """)
    assert rows_of_test(local)["t"]["state"] == "success"


@pytest.mark.cold
@pytest.mark.parametrize("method", ["multiprocessing", "multiprocessing.get_context('spawn')"])
def test_a_pool_of_processes_works(local, method):
    local.write("def double(x): return 2 * x", "maths.py", header="")
    function = "maths.double" if "spawn" in method else "double"
    local.write(f"""
        import multiprocessing, maths
        def double(x): return 2 * x
        with DAG("d"): task(task_id="t", execution_timeout=30)(lambda: print({method}.Pool(2).map({function}, [1, 2])))()
    """)
    assert "[2, 4]" in local.ok("dags test d").out


def test_a_frozen_supervisor_does_not_hold_up_the_scheduler(local):
    local.set(parallelism=800, shutdown_grace=0)
    local.write("""
        with DAG("d", max_active_tasks=800):
            first = task(task_id="first")(lambda: open("supervisor", "w").write(str(os.getppid())))()
            first >> [EmptyOperator(task_id=f"t{index}", pre_execute=print, pool="gate") for index in range(700)]
            task(task_id="keeps_it")(lambda: time.sleep(60))()
    """)
    local.bash_dag("true", "other")
    local.ok("dags trigger d")
    scheduler = local.scheduler()
    until(lambda: scheduler.events("task_ended"))
    supervisor = psutil.Process(int(local.lines("supervisor")[0]))
    supervisor.suspend()
    try:
        local.ok("pools set gate 700")
        until(lambda: len(scheduler.events("task_started")) == 702, timeout=20)
        local.ok("dags trigger other")
        until(lambda: local.states("other") == ["success"])
        scheduler.terminate()
        assert scheduler.wait(20) == 0
    finally:
        for process in (*supervisor.children(), supervisor):
            process.kill()


def test_a_log_that_no_one_reads_does_not_hold_up_the_scheduler(local):
    local.write("with DAG('d', schedule='@hourly'): EmptyOperator(task_id='t')")
    local.ok("backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-01-05")
    command = [EXE, "scheduler", "--until-idle"]
    with subprocess.Popen(command, env=local.env, stdout=subprocess.PIPE, pipesize=4096) as scheduler:
        try:
            until(lambda: local.rows("backfill list")[0]["state"] == "success", timeout=20)
        finally:
            log = scheduler.stdout.read()
    assert log.count(b"run_ended") == 4 * 24 + 1
    assert len(log) > 4 * 4096


def test_a_log_begins_with_the_command_and_says_why_the_task_was_stopped(local):
    local.bash_dag("echo {{ params.api_key }} {{ ds }} > started; sleep 60")
    local.ok("dags trigger d -l 2026-01-01 -c", '{"api_key": "hunter2"}')
    local.scheduler()
    until(lambda: local.lines("started"))
    local.ok("tasks mark d t 2026-01-01 failed")
    until(lambda: local.states() == ["failed"])
    assert local.ok("tasks logs d t 2026-01-01").out.splitlines()[:2] == [
        "[minisched] running: echo *** 2026-01-01 > started; sleep 60",
        "[minisched] stopping the task: marked as failed by hand",
    ]


def test_a_foreground_backfill_says_that_a_triggered_run_needs_a_scheduler(local):
    local.write("""
        with DAG("child"): EmptyOperator(task_id="t")
        with DAG("d", schedule="@daily"): TriggerDagRunOperator(task_id="t", trigger_dag_id="child", wait_for_completion=True, poke_interval=0.1)
    """)
    backfill = local.start("dags backfill d -s 2026-01-01")
    until(lambda: "No scheduler is running, so that run waits" in backfill.text, timeout=20)
    assert "t waits for child manual__" in local.ok("dags why d").out
    local.scheduler()
    assert backfill.wait(40) == 0


def test_mail_goes_through_a_connection(local):
    class Inbox(list):
        async def handle_DATA(self, server, session, envelope):
            self.append((envelope.mail_from, message_from_bytes(envelope.content)["Subject"]))
            return "250 OK"

    server = Controller(inbox := Inbox(), hostname="127.0.0.1", port=free_port())
    for name in ("smtp_default", "own"):
        uri = f"smtp://127.0.0.1:{server.port}?disable_ssl=true&disable_tls=true&from_email={name}%40x.test"
        local.ok("connections add", name, "--conn-uri", uri)
    local.write("""
        with DAG("d", default_args={"to": "a@x.test", "html_content": "hi"}):
            EmailOperator(task_id="a", subject="plain") >> EmailOperator(task_id="b", subject="named", conn_id="own")
    """)
    server.start()
    try:
        local.ok("dags test d")
    finally:
        server.stop()
    assert inbox == [("smtp_default@x.test", "plain"), ("own@x.test", "named")]
    assert local.rows("dags list")[0]["warnings"] == []


def test_a_zip_with_a_dag_file_at_its_root_is_loaded(local):
    with zipfile.ZipFile(local.home / "dags/pack.zip", "w") as archive:
        archive.writestr("lib/words.py", "WORD = 'zipped'")
        archive.writestr("lib/__init__.py", "")
        archive.writestr(
            "d.py",
            HEADER
            + "from lib.words import WORD\nwith DAG('d'): task(task_id='t')(lambda: print(WORD, datetime.now()))()",
        )
    with zipfile.ZipFile(local.home / "dags/data.zip", "w") as archive:
        archive.writestr("rows.csv", "dag")
    assert "zipped" in local.ok("dags test d").out
    assert [(row["rule"], row["line"]) for row in local.rows("dags check")] == [("wall-clock", 6)]


def test_a_broken_file_is_named_with_its_error_and_read_again_when_it_is_to_run(local):
    local.write(
        "if not os.path.exists('mended'): raise RuntimeError('no driver')\nwith DAG('d'): EmptyOperator(task_id='t')"
    )
    assert "d.py:5: RuntimeError: no driver" in local.call("tasks list d").err
    local.touch("mended")
    local.ok("dags test d")


def test_a_command_on_a_dag_that_has_since_broken_gives_the_error(local):
    local.bash_dag("true")
    local.ok("dags list")
    local.write("1 / 0")
    assert "d.py:5: ZeroDivisionError" in local.call("tasks list d").err


def test_odd_values_can_be_stored(site):
    site.write("""with DAG("d", description="a\\0b\\ud800", params={"p": Param(1.0, maximum=float("inf"))}): pass""")
    assert [row["dag_id"] for row in site.rows("dags list")] == ["d"]

"""Secrets, from where they come in to everywhere that they could be shown."""

import json
import os
import pty
import socket
from base64 import b64encode, urlsafe_b64encode
from contextlib import closing
from unittest import mock

from cryptography.fernet import Fernet

from scheduler.actions.workspace import Workspace
from scheduler.common.project import Project, Settings
from scheduler.web.server import listen, token_of
from tests.support.web import serving

RUN = "dags/d/runs/2026-01-01"


def test_no_secret_is_shown_anywhere_and_tasks_get_them_all(local):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hook = f"http://127.0.0.1:{closed.getsockname()[1]}/services/T01/SESAME1"
    local.env |= {"AIRFLOW_CONN_X": "postgres://etl:SESAME%2F2@db/shop", "AIRFLOW_VAR_API_SECRET": "SESAME3"}
    local.ok("variables set slack_webhook_url", hook)
    local.ok("variables set db-passwd SESAME4")
    local.ok("connections add c --conn-type wasb --conn-extra", '{"Connection String": "SESAME5", "region": "eu"}')
    local.write("raise ValueError(os.environ['AIRFLOW_VAR_API_SECRET'])", "broken.py")
    local.write("""
        with DAG("d", schedule="@daily", start_date=START, params={"api_key": "SESAME6"}):
            @task
            def post():
                import requests
                requests.post(Variable.get("slack_webhook_url"), proxies={"http": ""}).raise_for_status()
            @task
            def fetch(params):
                print(params, BaseHook.get_connection("c").extra)
                return [Variable.get("db-passwd"), params["password"]]
            @task
            def use(got):
                open(os.environ["SITE"] + "/got", "w").write(" ".join(got))
                raise ValueError(got)
            @task
            def crash():
                import threading
                print("last words", os.environ["AIRFLOW_VAR_API_SECRET"], threading.active_count())
                os.kill(os.getpid(), 9)
            post(), use(fetch()), crash()
            BashOperator(task_id="t", bash_command="env; echo {{ dag_run.conf.password }}", env={"A_TOKEN": "SESAME8"}, append_env=True)
    """)
    shown = [local.ok("dags trigger d -l 2026-01-01 -o json -c", '{"password": "SESAME7", "n": 1}').out]
    shown.append(local.until_idle())
    local.ok("tasks mark d crash 2026-01-01 failed --note SESAME4")
    logs = {task: local.log(task) for task in ("post", "fetch", "use", "crash", "t")}
    for command in ("connections list", "dags list-runs", "dags list-import-errors", "audit list", "dags why d"):
        shown.append(local.ok(f"{command} -o json").out)
    shown += [json.dumps(local.tasks()), local.ok("tasks render d t 2026-01-01").out, *logs.values()]
    shown += [path.read_text() for path in local.home.glob(".minisched/logs/*/*/*") if not path.name.startswith("use")]
    with serving(Workspace.open(Project(local.home, Settings()), lambda _: None)) as web:
        web.headers["Authorization"] = f"Bearer {local.ok('tokens add viewer --read-only').out.strip()}"
        runs = "api/v2/dags/d/dagRuns"
        pages = ["dags/d", RUN, f"{RUN}/log?task=use", f"{RUN}/details?task=fetch", runs, f"{runs}/~/taskInstances"]
        shown += [web.get(f"/{page}").raise_for_status().text for page in pages]
        assert web.get(f"/{runs}").json()["dag_runs"][0]["conf"] == {"password": "***", "n": 1}

    assert [line for text in shown for line in text.splitlines() if "SESAME" in line] == []
    assert local.lines("got") == ["SESAME4 SESAME7"]
    assert "with url: *** " in local.tasks()["post"]["reason"]
    assert logs["crash"].startswith("last words *** 1\n")
    assert {"AIRFLOW_CONN_X=***", "AIRFLOW_VAR_API_SECRET=***", "A_TOKEN=***", "***"} <= set(logs["t"].splitlines())
    assert json.loads(local.rows("connections get c")[0]["extra"]) == {"Connection String": "***", "region": "eu"}


def test_one_runs_conf_is_no_secret_in_the_next_run_of_a_shell(local):
    local.bash_dag("echo $PPID {{ dag_run.conf.values() | join }}", dag="max_active_runs=1")
    local.ok("dags trigger d -l 2026-01-01 -c", '{"token": "orders"}')
    local.ok("dags trigger d -l 2026-01-02 -c", '{"table": "orders"}')
    local.until_idle()
    runner = local.log().split()[0]
    assert [local.log(), local.log("t", "2026-01-02")] == [f"{runner} ***\n", f"{runner} orders\n"]


def test_a_secret_that_a_task_puts_in_an_environment_is_masked_from_then_on(local):
    local.write("""
        import subprocess
        @task
        def t():
            subprocess.run("echo $A_TOKEN $TABLE", shell=True, env={"A_TOKEN": "SESAME1", "TABLE": "orders"})
            os.environ["PGPASSWORD"] = "SESAME2"
            os.system("echo $PGPASSWORD")
        with DAG("d", schedule="@daily"): t()
    """)
    local.ok("dags backfill d -s 2026-01-01")
    assert [log.read_text() for log in local.home.rglob("t.1.log")] == ["*** orders\n***\n"]


def test_what_a_listing_shows_is_not_taken_for_the_secret(local):
    local.ok("connections add a --conn-uri postgres://etl:sesame@db")
    copied = json.dumps(local.rows("connections get a")[0])
    assert "Give the real value" in local.call("connections add b --conn-json", copied).err
    assert "Give the real value" in local.call("dags trigger d -c", '{"db": {"password": "***"}}').err


def test_the_token_is_printed_only_to_a_terminal(tmp_path):
    project, notes = Project(tmp_path, Settings(web_port=0)), []
    project.make_state()
    ours, theirs = pty.openpty()
    for stream in (open(theirs, "w"), (tmp_path / "log").open("w")):  # noqa: SIM115
        with closing(stream), mock.patch("sys.stderr", stream):
            listen(project, notes.append).close()
    os.close(ours)
    assert [token_of(project) in note for note in notes] == [True, False]
    assert str(project.state / "web.token") in notes[1]


def test_a_key_opens_the_secrets_however_it_was_made_or_pasted(local):
    raw = b"\xfb\xff\xfe" * 10 + b"ab"
    openssl, python = b64encode(raw).decode(), urlsafe_b64encode(raw)
    assert {"+", "/"} <= set(openssl)
    local.set(fernet_key=python.decode())
    local.ok("variables set a 1")
    rotated = f"{Fernet.generate_key().decode()},{openssl}"
    for key in (openssl, f'"{openssl}"\r\n', openssl.rstrip("="), repr(python), rotated):
        local.set(fernet_key=key)
        assert local.ok("variables get a").out == "1\n"
    local.set(fernet_key=raw.hex())
    assert "must be 32 bytes in base64" in local.call("variables get a").err

"""A pipeline that is written for Airflow, with its own providers and tests, runs unchanged."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import psutil
import psycopg
import pytest

from tests.support import postgres, servers
from tests.support.redis import Broker
from tests.support.site import Site, until

PIPELINE = Path(__file__).with_name("pipeline")
BAD_DAY = "2026-01-02"
TOKEN = "hook-t0ken"


@pytest.fixture
def warehouse(cluster, tmp_path):
    url = cluster.new_database(f"warehouse_{abs(hash(tmp_path))}")
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE TABLE orders (day DATE, id INTEGER, cents INTEGER)")
        connection.url = url
        yield connection


@pytest.fixture
def project(tmp_path, warehouse, api):
    with closing(Site(tmp_path / "project")) as site:
        shutil.copytree(PIPELINE, site.home, dirs_exist_ok=True)
        site.set(create_cron_data_intervals=True, parallelism=4, reserved_live_slots=0)
        slack = {"conn_type": "slackwebhook", "password": f"http://127.0.0.1:{api.server_port}/{TOKEN}"}
        site.env |= servers.NO_AWS_CREDENTIALS | {
            "AIRFLOW_CONN_SHOP": f"http://127.0.0.1:{api.server_port}",
            "AIRFLOW_CONN_SLACK": json.dumps(slack),
            "AIRFLOW_CONN_WAREHOUSE": warehouse.url,
        }
        yield site


@pytest.mark.parametrize("executor", ["local", "celery"])
def test_it_backfills(request, project, warehouse, api, s3, skip, executor):
    days = request.config.getoption("--pipeline-days")
    api.bad_days.add(BAD_DAY)
    s3.create_bucket(Bucket=executor)
    project.env["AIRFLOW_VAR_BUCKET"] = executor
    project.env["AIRFLOW_CONN_LAKE"] = json.dumps({"conn_type": "aws", "extra": {"endpoint_url": s3.meta.endpoint_url}})
    with ExitStack() as stack:
        if executor == "celery":
            if not shutil.which("redis-server"):
                skip("Celery is not tested: redis-server is not installed")
            broker = stack.enter_context(closing(Broker()))
            project.set(executor="celery", broker_url=broker.url, database_url=request.getfixturevalue("postgres_url"))
            project.ok("db migrate")
            project.start("worker -c 4")
        scheduler = project.scheduler()
        until(lambda: project.rows("dags list"))
        project.ok(f"backfill create --dag-id orders --from-date 2026-01-01 --to-date 2026-01-{days:02}")
        until(lambda: len(scheduler.events("run_ended")) == days and api.posted, timeout=240)
        # The providers bring aiohttp's compiled modules with them, which would show here.
        assert not [part for part in psutil.Process(scheduler.pid).memory_maps() if "aiohttp" in part.path]

        assert project.states("orders") == ["success", "failed"] + ["success"] * (days - 2)
        assert [body["text"] for body in api.posted] == [f"check: {BAD_DAY}"]
        assert warehouse.execute("SELECT COUNT(*) FROM orders").fetchone() == (days * servers.PAGES,)
        assert s3.list_objects_v2(Bucket=executor)["KeyCount"] == days - 1
        assert s3.get_object(Bucket=executor, Key="orders/2026-01-03.csv")["Body"].read() == b"1,100\n2,200\n3,300\n"


def test_its_own_tests_pass(project):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests"]
    env = project.env | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(command, cwd=project.home, env=env, capture_output=True, text=True)
    assert "5 passed" in done.stdout, done.stdout + done.stderr
    assert not (project.home / ".minisched").exists()


def test_a_password_never_shows_in_a_providers_log_lines(project):
    project.write("""
        from airflow.providers.postgres.hooks.postgres import PostgresHook
        @task
        def t():
            hook = PostgresHook("warehouse")
            hook.run("SELECT %s", parameters=[hook.connection.password])  # the provider logs the parameters
            hook.log.info("%s %s", hook.get_uri(), hook.sqlalchemy_url.render_as_string(hide_password=False))
        with DAG("d"): t()
    """)
    (project.home / "dags/orders.py").unlink()
    log = project.run("tasks test d t 2026-01-01").out
    assert "parameters: ['***']" in log
    assert log.count("tester:***@") == 2
    assert postgres.PASSWORD not in log

"""Moving history: in from what real Airflows wrote, between databases, and to another id."""

import json
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from scheduler.admin import copying
from tests.support.site import until

RECORDS = Path(__file__).parents[1] / "data" / "airflow"


@pytest.fixture
def airflow(local, request, tmp_path):
    """Return the address of a database as that Airflow left it. The project has the same DAG file."""

    def restore(name):
        local.write((RECORDS / "dags" / "history.py").read_text(), "history.py", header="")
        dump = (RECORDS / f"{name}.sql").read_text()
        if name.endswith("sqlite"):
            with closing(sqlite3.connect(tmp_path / "airflow.db")) as db:
                db.executescript(dump)
            return f"sqlite:///{tmp_path}/airflow.db"
        url = request.getfixturevalue("postgres_url")
        with psycopg.connect(url) as db:
            db.execute(dump)
        return url.replace("postgresql:", "postgresql+psycopg2:")

    return restore


@pytest.mark.parametrize("name", ["2.11.2-sqlite", "2.11.2-postgres", "3.3.2-sqlite", "3.3.2-postgres"], ids=str.upper)
def test_the_schedule_goes_on_where_airflow_stopped(local, airflow, name):
    url = airflow(name)
    local.env["LAST_DAY"] = "5"
    if name.startswith("3"):
        assert "create_cron_data_intervals = false" in local.call("db import-airflow", url).err
        assert local.rows("audit list") == []
        local.set(create_cron_data_intervals=False)
        local.write((local.home / "dags" / "history.py").read_text() + "\n", "history.py", header="")
    dry = local.rows("db import-airflow", url, "--dry-run")
    assert local.rows("dags list-runs") == []
    done = local.ok("db import-airflow", url, "-o", "json")
    assert json.loads(done.out) == dry and "1 run of slow can't be imported until Airflow has ended" in done.err
    assert {row["dag_id"]: (row["imported"], row["is_paused"]) for row in dry} == {
        "orders": (4, False),
        "flaky": (4, False),
        "slow": (3, False),
        "by_hand": (1, False),
        "idle": (0, True),
    }
    assert local.task_states("2026-01-02", "flaky") == {"first": "failed", "second": "upstream_failed"}
    assert set(local.tasks("2026-01-04", "orders")) == {"extract", "parts", "load[0]", "load[1]"}
    assert local.rows("dags list-runs by_hand")[0]["conf"] == {"why": "a test"}

    local.until_idle()
    assert sorted(local.lines("ran")) == [f"{dag_id} 2026-01-05" for dag_id in ("flaky", "orders", "slow")]
    gaps = [
        (gap["kind"], gap["from_date"][:10])
        for dag in ("orders", "flaky", "slow")
        for gap in local.rows("dags gaps", dag)
    ]
    assert gaps == [("failed", "2026-01-02"), ("missing", "2026-01-03")]


def test_importing_again_brings_what_has_changed_and_writes_nothing_there(local, airflow, tmp_path):
    url = airflow("2.11.2-sqlite")
    assert "Did you mean 'slow'" in local.call("db import-airflow", url, "--dag-id", "slwo").err
    assert [row["dag_id"] for row in local.rows("db import-airflow", url, "--dag-id", "slow")] == ["slow"]
    local.ok("db import-airflow", url)
    local.ok("dags pause orders")
    with closing(sqlite3.connect(tmp_path / "airflow.db")) as db, db:
        db.execute("update dag_run set state = 'success'")
    before = (tmp_path / "airflow.db").read_bytes()
    again = {row["dag_id"]: (row["imported"], row["is_paused"]) for row in local.rows("db import-airflow", url)}
    assert (again["slow"], again["flaky"], again["orders"]) == ((1, False), (1, False), (0, True))
    assert local.rows("dags gaps slow") == local.rows("dags gaps flaky") == []
    assert (tmp_path / "airflow.db").read_bytes() == before


def test_a_cleared_task_never_reads_nothing_where_airflow_had_an_xcom(local, airflow):
    local.ok("db import-airflow", airflow("2.11.2-sqlite"), "--dag-id", "orders")
    local.ok("tasks clear orders -s 2026-01-02 -e 2026-01-02 -t load")
    local.until_idle()
    assert "an imported run. Clear that task too" in local.tasks("2026-01-02", "orders")["load"]["reason"]


def test_from_airflow_to_sqlite_to_postgres_to_a_new_name(local, airflow, postgres_url):
    local.ok("db import-airflow", airflow("2.11.2-sqlite"), "--dag-id", "orders")
    local.ok("variables set region north")
    local.ok("db copy", postgres_url)
    assert "not empty" in local.call("db copy", postgres_url).err
    local.set(database_url=postgres_url)
    source = (local.home / "dags" / "history.py").read_text().replace('"ORDERS", "orders"', '"ORDERS", "sales"')
    local.write(source.replace('"4"', '"5"'), "history.py", header="")
    local.ok("dags rename orders sales")
    local.until_idle()
    assert (local.lines("ran"), local.states("sales")) == (["sales 2026-01-05"], ["success"] * 5)

    local.ok("db copy sqlite:///back.db")
    local.set(database_url="sqlite:///back.db")
    assert (local.states("sales"), local.ok("variables get region").out) == (["success"] * 5, "north\n")


def test_a_copy_is_refused_beside_a_scheduler_and_leaves_nothing_if_it_is_cut_short(local, database_url, monkeypatch):
    local.bash_dag("true")
    scheduler = local.scheduler()
    assert "Stop it" in local.call("db copy", database_url).err
    scheduler.kill()
    scheduler.wait()
    with monkeypatch.context() as patch:
        counts = iter([{}, {"run": 1}, {"run": 0}])
        patch.setattr(copying, "count_rows", lambda _: next(counts))
        assert "was not kept" in local.call("db copy", database_url).err
    assert [row["action"] for row in local.rows("audit list")] == []
    local.ok("db copy", database_url)  # which takes only an empty one


def test_rename_beside_a_scheduler_keeps_logs_and_names_who_refers_to_the_old_id(site):
    site.bash_dag("echo hello", "old")
    site.bash_dag("true", "reader", dag="depends_on=['old']")
    site.write("with DAG('starter'): TriggerDagRunOperator(task_id='t', trigger_dag_id='old')", "starter.py")
    scheduler = site.scheduler()
    site.ok("backfill create --dag-id old --from-date 2026-01-01 --to-date 2026-01-02 --wait")
    assert "still declares" in site.call("dags rename old new").err
    (site.home / "dags" / "old.py").unlink()
    site.bash_dag("echo again", "new")
    assert "reader, starter" in site.ok("dags rename old new").err
    assert (site.log(dag_id="new"), site.rows("dags list-import-errors")) == ("hello\n", [])
    site.ok("tasks clear new -s 2026-01-02 -e 2026-01-02")
    until(lambda: site.tasks("2026-01-02", "new")["t"]["try_number"] == 2 and site.states("new") == ["success"] * 2)
    assert site.rows("backfill list")[0]["dag_id"] == "new" and not scheduler.events("dag_step_failed")


def test_delete_shows_what_goes_and_waits_for_running_work(site):
    site.bash_dag("until [ {{ ds }} != 2026-01-05 -o -e go ]; do sleep 0.05; done", "up")
    site.bash_dag("true", "down", dag="depends_on=['up']")
    scheduler = site.scheduler()
    site.ok("backfill create --dag-id up --from-date 2026-01-01 --to-date 2026-01-02 --cascade --wait")
    site.ok("dags trigger up -l 2026-01-05")
    until(
        lambda: len(scheduler.events("task_started")) == 5 and len(list(site.home.glob(".minisched/logs/up/*/*"))) == 3
    )
    (site.home / "dags" / "up.py").unlink()
    assert "has work running" in site.call("dags delete up -y").err
    site.touch("go")
    until(lambda: site.states("up") == ["success"] * 3)
    refused = site.call("dags delete up -o json")
    assert (refused.status, json.loads(refused.out)) == (1, [{"dag_id": "up", "runs": 3, "backfills": 1, "logs": 3}])
    site.ok("dags delete up -y")
    assert site.rows("dags list-import-errors") == [] and not (site.home / ".minisched/logs/up").exists()
    assert [(row["dag_id"], row["succeeded"]) for row in site.rows("backfill list")] == [("down", 2)]
    site.ok("dags trigger down -l 2026-01-07")
    until(lambda: "up" in site.ok("dags why down").out)
    assert not scheduler.events("scheduler_waiting") and not scheduler.events("dag_step_failed")


def test_exports_are_private_and_come_back_the_same(local, tmp_path):
    local.ok("variables set plain", '{"a": 1}')
    local.ok("variables set described é --description why")
    local.ok("connections add db --conn-uri postgres://me:p%40ss@host:5432/db?sslmode=require")
    local.ok("pools set api 3 limited")
    kinds = "variables", "connections", "pools"
    for kind in kinds:
        (tmp_path / f"{kind}.json").touch(0o644)
        local.ok(kind, "export", tmp_path / f"{kind}.json")
        assert stat.S_IMODE((tmp_path / f"{kind}.json").stat().st_mode) == 0o600
    local.set(database_url="sqlite:///other.db")
    for kind in kinds:
        local.ok(kind, "import", tmp_path / f"{kind}.json")
        assert local.ok(kind, "export", "-").out == (tmp_path / f"{kind}.json").read_text()
    assert json.loads((tmp_path / "connections.json").read_text())["db"]["password"] == "p@ss"


def test_postgres_learns_of_a_long_history_as_it_comes_in(local, airflow, postgres_url, monkeypatch):
    monkeypatch.setattr("scheduler.admin.airflow_tables._RUNS_AT_A_TIME", 1)
    source = airflow("2.11.2-sqlite")
    local.set(database_url=postgres_url)
    local.ok("db import-airflow", source, "--dag-id", "orders")
    with psycopg.connect(postgres_url) as db:
        known = db.execute("select distinct tablename from pg_stats where attname = 'dag_id'").fetchall()
    assert {("run",), ("run_window",)} <= set(known)

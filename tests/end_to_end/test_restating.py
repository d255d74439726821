"""Restating a range of a real warehouse with one command, while the scheduler is killed."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.site import until

WAREHOUSE = """
import sqlite3

def load(statement, start, end):
    with sqlite3.connect(os.environ["SITE"] + "/warehouse.db", timeout=60) as db:
        db.execute(statement, {"start": start.isoformat(), "end": end.isoformat()})
        db.execute("insert into loads values (?, ?)", (statement.split()[2], start.isoformat()))

def summing(table, source):
    @task(task_id="sum")
    def work(data_interval_start, data_interval_end):
        statement = f"replace into {table} select :start, sum(amount) from {source} where at >= :start and at < :end"
        load(statement, data_interval_start, data_interval_end)
    return work()

def every(step, count):
    return lambda logical_date: [logical_date + step * index for index in range(count)]

DATES = {"start_date": datetime(2026, 1, 4), "end_date": datetime(2026, 1, 17, 23)}
with DAG("ingest", schedule="0 */8 * * *", **DATES):
    summing("ingest", "source")
"""
DECLARED = """
with DAG("marts", schedule="@daily", depends_on=["ingest"], **DATES):
    summing("marts", "ingest")
with DAG("report", schedule="@weekly", depends_on=["marts"], **DATES):
    summing("report", "marts")
"""
SENSED = """
from airflow.sensors.external_task import ExternalTaskSensor

with DAG("marts", schedule="@daily", **DATES):
    dates = every(timedelta(hours=8), 3)
    ExternalTaskSensor(task_id="wait", external_dag_id="ingest", execution_date_fn=dates) >> summing("marts", "ingest")
with DAG("report", schedule="@weekly", **DATES):
    dates = every(timedelta(days=1), 7)
    ExternalTaskSensor(task_id="wait", external_dag_id="marts", execution_date_fn=dates) >> summing("report", "marts")
"""


@pytest.mark.parametrize(
    ("database_url", "readers"),
    [("sqlite", DECLARED), ("postgres", SENSED)],
    ids=["depends_on", "sensors"],
    indirect=["database_url"],
)
def test_five_changed_days_reach_the_weekly_total(site, readers):
    def sql(statement):
        with closing(sqlite3.connect(site.home / "warehouse.db", timeout=60)) as db, db:
            return db.execute(statement).fetchall()

    for table in ("source", "ingest", "marts", "report"):
        sql(f"create table {table} (at text primary key, amount integer)")
    sql("create table loads (name text, at text)")
    rows = (f"('2026-01-{day:02}T{hour:02}:30', {day * hour + 1})" for day in range(4, 18) for hour in range(24))
    sql(f"insert into source values {', '.join(rows)}")
    site.write(WAREHOUSE + readers)
    site.ok("backfill create --dag-id report --from-date 2026-01-04 --to-date 2026-01-11 --fill-upstream --wait")
    assert sql("select count(*) from loads") == [(42 + 14 + 2,)]

    sql("delete from loads")
    sql("update source set amount = amount * 3 where at between '2026-01-05' and '2026-01-10'")
    (asked,) = site.rows(
        "backfill create --dag-id ingest --from-date 2026-01-05 --to-date 2026-01-09T23:00",
        *("--reprocess-behavior", "completed", "--cascade", "--max-active-runs", 2),
    )
    for loaded in (2, 9):
        scheduler = site.start()
        until(lambda loaded=loaded: sql("select count(*) from loads")[0][0] >= loaded)
        scheduler.kill()
        scheduler.wait()
    site.until_idle()

    assert site.rows("backfill list")[0] == site.rows("backfill list")[0] | {"id": asked["id"], "state": "success"}
    rebuilt = "select sum(amount) from source group by at >= '2026-01-11' order by min(at)"
    assert sql("select amount from report order by at") == sql(rebuilt)
    loads = sql("select name, count(*), count(distinct at) from loads group by name order by name")
    assert loads == [("ingest", 15, 15), ("marts", 5, 5), ("report", 1, 1)]
    assert [site.rows("dags gaps", name) for name in ("ingest", "marts", "report")] == [[], [], []]


LATE_READER = """
with DAG("up", schedule="@daily", start_date=START):
    EmptyOperator(task_id="t")
with DAG("down", schedule="@daily", start_date=START):
    dates = lambda date: date - timedelta(days=2)
    ExternalTaskSensor(task_id="t", external_dag_id="up", execution_date_fn=dates, timeout=0, poke_interval=0.1)
"""


def test_what_a_function_really_read_is_what_turns_stale_and_cascades(local):
    local.write(LATE_READER)
    local.ok("backfill create --dag-id up --from-date 2026-01-01 --to-date 2026-01-04 --wait")
    local.ok("backfill create --dag-id down --from-date 2026-01-03 --to-date 2026-01-04 --wait")
    rerun = "backfill create --dag-id up --from-date 2026-01-02 --to-date 2026-01-02 --reprocess-behavior completed"
    local.ok(rerun, "--wait")
    gaps = local.rows("dags gaps down --from-date 2026-01-03 --to-date 2026-01-04")
    assert [(gap["kind"], gap["from_date"][:10], gap["count"]) for gap in gaps] == [("stale", "2026-01-04", 1)]
    plan = [(row["dag_id"], row["logical_date"][:10]) for row in local.rows(rerun, "--cascade", "--dry-run")]
    assert ("down", "2026-01-04") in plan and ("down", "2026-01-03") not in plan


def test_a_backfills_sensor_waits_for_a_rerun_to_come_without_timing_out(local):
    local.write(LATE_READER)
    local.ok("backfill create --dag-id up --from-date 2026-01-01 --to-date 2026-01-01 --wait")
    local.ok("backfill create --dag-id up --from-date 2026-01-01 --to-date 2026-01-01 --reprocess-behavior completed")
    local.ok("backfill pause 2")
    local.ok("backfill create --dag-id down --from-date 2026-01-03 --to-date 2026-01-03")
    scheduler = local.scheduler()
    until(lambda: scheduler.events("task_rescheduled"))
    assert scheduler.events("task_rescheduled")[0].get("until") is None
    assert "which backfill 2 has yet to run" in local.ok("dags why down").out
    local.ok("backfill unpause 2")
    until(lambda: local.states("down") == ["success"])
    assert local.rows("dags gaps down --from-date 2026-01-03 --to-date 2026-01-03") == []


def test_check_finds_an_unknown_upstream_and_a_cycle_and_lineage_lists_the_edges(local):
    local.write(
        """
        DAG("a", schedule="@daily", depends_on=["b"])
        DAG("b", schedule="@daily", depends_on=[Upstream("a", lookback=timedelta(days=1))])
        DAG("c", schedule="@daily", depends_on=["ingets"])
        DAG("ingest", schedule="@daily")
    """.replace("DAG(", "with DAG(").replace(")\n", "): EmptyOperator(task_id='t')\n")
    )
    checked = local.call("dags check")
    assert checked.status == 1 and "wait for each other" in checked.out and "Did you mean 'ingest'" in checked.out
    edges = [(row["upstream"], row["downstream"], row["lookback_seconds"]) for row in local.rows("dags lineage a")]
    assert edges == [("a", "b", 86400), ("b", "a", 0)]


def test_a_test_run_does_not_wait_for_its_upstream(local):
    local.bash_dag("touch ran", dag="depends_on=['up']")
    local.ok("dags test d 2026-01-01")
    assert (local.home / "ran").exists()

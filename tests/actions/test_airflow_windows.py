"""`db import-airflow` refuses a DAG whose windows are not Airflow's, and names the edit that makes them agree."""

import json
import re
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import pytest

from scheduler.admin.airflow_import import import_airflow
from scheduler.common.errors import Conflict

DUMP = Path(__file__).parents[1] / "data" / "airflow" / "2.11.2-sqlite.sql"
FROM_SIX = "schedule=timedelta(days=1), start_date=datetime(2025, 3, 1, 6)"
DAILY = "schedule='@daily', start_date=START"


@pytest.fixture
def refusal(inline, tmp_path):
    """Airflow has run `flaky` for the UTC days from 1 to 4 January, unless the statements change that."""
    with closing(sqlite3.connect(tmp_path / "airflow.db", isolation_level=None)) as db:
        db.execute("PRAGMA synchronous = OFF")
        db.executescript(DUMP.read_text())

        def attempt(arguments, *statements):
            for statement in statements:
                db.execute(statement)
            inline.load(f"import pendulum\nwith DAG('flaky', {arguments}): EmptyOperator(task_id='first')")
            try:
                import_airflow(inline.sim.ws, f"sqlite:///{tmp_path}/airflow.db", ["flaky"], dry_run=True)
            except Conflict as error:
                return str(error)
            return ""

        yield attempt


def shifted(by):
    columns = "execution_date", "data_interval_start", "data_interval_end"
    return "UPDATE dag_run SET " + ", ".join(f"{name} = datetime({name}, '{by}') || '.000000'" for name in columns)


def advised(message):
    return re.search(r"pendulum\.datetime\(.*?\)", message)[0]


@pytest.mark.parametrize("run_type", ["scheduled", "backfill"])
def test_a_timedelta_gets_the_start_date_that_lies_on_airflows_grid(refusal, run_type):
    found = refusal(FROM_SIX, f"UPDATE dag_run SET run_type = '{run_type}'")
    assert "flaky: " in found and advised(found) == 'pendulum.datetime(2025, 3, 1, tz="UTC")'
    assert not refusal(f"schedule=timedelta(days=1), start_date={advised(found)}")


@pytest.mark.parametrize("run_type", ["scheduled", "manual"])
def test_a_cron_that_airflow_read_in_another_zone_is_refused(refusal, run_type):
    found = refusal(DAILY, shifted("-1 hour"), f"UPDATE dag_run SET run_type = '{run_type}'")
    assert "default_timezone" in found and not refusal(f"schedule='@daily', start_date={advised(found)}")


@pytest.mark.parametrize("compressed", [False, True])
def test_a_zone_that_agrees_only_in_winter_is_named(refusal, compressed):
    text = json.dumps({"dag": {"timetable": {"__var": {"timezone": "Europe/London"}}}})
    values = f"NULL, x'{zlib.compress(text.encode()).hex()}'" if compressed else f"'{text}', NULL"
    table = "CREATE TABLE serialized_dag (dag_id, data, data_compressed, last_updated)"
    found = refusal(DAILY, table, f"INSERT INTO serialized_dag VALUES ('flaky', {values}, '2026-01-01')")
    assert "Europe/London" in found and not refusal(f"schedule='@daily', start_date={advised(found)}")


def test_manual_runs_show_the_kind_of_window_but_not_a_timedeltas_grid(refusal):
    assert not refusal(FROM_SIX, "UPDATE dag_run SET run_type = 'manual'")
    found = refusal(FROM_SIX, "UPDATE dag_run SET data_interval_end = data_interval_start")
    assert "create_cron_data_intervals = false" in found


def test_another_schedule_is_refused_and_added_holidays_are_not(refusal):
    assert "the schedule that Airflow ran" in refusal("schedule=timedelta(hours=12), start_date=START")
    assert "2026-01-04T01:00" in refusal("schedule='@hourly', start_date=START")
    assert not refusal(f"{DAILY}, holidays=['2026-01-05']")

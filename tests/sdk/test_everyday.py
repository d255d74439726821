"""Conditions, the calendar operators, plugins' macros and the DAG's own small methods."""

import sys
from datetime import UTC, datetime

import pytest

from scheduler import DAG
from scheduler.common.errors import Invalid


@pytest.mark.parametrize(
    ("decorators", "state", "reason"),
    [
        ("@task.run_if(lambda context: context['ds'] == '2026-01-01')", "success", None),
        ("@task.run_if(lambda context: False, 'not today')", "skipped", "not today"),
        ("@task.skip_if(lambda context: (True, 'a holiday'))", "skipped", "a holiday"),
        ("@task.skip_if(lambda context: False)\n@task.run_if(lambda context: 0)", "skipped", "its condition is False"),
    ],
)
def test_a_condition_skips_its_task(inline, decorators, state, reason):
    assert inline.run(f"{decorators}\n@task.bash\ndef t(): return 'true'\nwith DAG('d'): t()") == {"t": state}
    assert inline.reason() == reason


def follows(inline, making, date="2026-01-01", zone="UTC"):
    states = inline.run(
        f"""
        import pendulum
        from datetime import time
        with DAG("d", start_date=pendulum.datetime(2026, 1, 1, tz="{zone}")):
            branch = {making}, task_id="t", follow_task_ids_if_true="yes", follow_task_ids_if_false=["no"])
            branch >> [EmptyOperator(task_id="yes"), EmptyOperator(task_id="no")]
        """,
        date=date,
    )
    assert {states["yes"], states["no"]} == {"success", "skipped"}
    return states["yes"] == "success"


@pytest.mark.parametrize(("days", "holds"), [("'thursday'", True), ("{WeekDay.MONDAY, 'Friday'}", False)])
def test_a_branch_goes_by_the_logical_dates_weekday(inline, days, holds):
    assert follows(inline, f"BranchDayOfWeekOperator(week_day={days}, use_task_logical_date=True") == holds


def test_a_misspelt_weekday_is_refused(inline):
    with pytest.raises(Invalid, match="Did you mean 'MONDAY'"):
        inline.load("with DAG('d'): DayOfWeekSensor(task_id='t', week_day='Mondy')")


@pytest.mark.parametrize(
    ("lower", "upper", "zone", "holds"),
    [
        ("time(0)", "time(1)", "UTC", True),
        ("time(2)", "time(3)", "UTC", False),
        ("time(23)", "time(2)", "UTC", True),
        ("time(9)", "time(11)", "Asia/Tokyo", True),
        ("None", "datetime(2026, 1, 1)", "UTC", False),
        ("datetime(2026, 1, 1)", "None", "UTC", True),
    ],
)
def test_a_branch_goes_by_the_time(inline, lower, upper, zone, holds):
    making = f"BranchDateTimeOperator(target_lower={lower}, target_upper={upper}, use_task_logical_date=True"
    assert follows(inline, making, "2026-01-01T01:00:00", zone) == holds


def test_a_branch_goes_by_the_clock_unless_told_otherwise(inline):
    assert follows(inline, "BranchDateTimeOperator(target_lower=datetime.now() - timedelta(days=1), target_upper=None")


@pytest.mark.parametrize(("day", "state"), [("Thursday", "success"), ("Friday", "failed")])
def test_the_weekday_sensor(inline, day, state):
    making = f"DayOfWeekSensor(task_id='t', week_day='{day}', use_task_logical_date=True, timeout=0)"
    assert inline.run(f"with DAG('d'): {making}") == {"t": state}


def test_a_plugins_macros_are_found_in_the_plugins_folder(inline, monkeypatch):
    (inline.home / "plugins").mkdir()
    (inline.home / "plugins/fiscal_plugin.py").write_text(
        "from airflow.plugins_manager import AirflowPlugin\n"
        "def year(ds): return 'FY' + ds[2:4]\n"
        "class Fiscal(AirflowPlugin): name, macros = 'fiscal', [year]"
    )
    monkeypatch.setattr(sys, "path", [*sys.path, str(inline.home / "plugins")])
    inline.run("with DAG('d'): BashOperator(task_id='t', bash_command='echo {{ macros.fiscal.year(ds) }}')")
    assert inline.returned() == "FY26"


@pytest.mark.parametrize(("hour", "previous", "following"), [(0, 9, 10), (6, 9, 11), (7, 10, 11)])
def test_a_dag_knows_the_points_around_an_instant(hour, previous, following):
    dag = DAG("d", schedule="0 6 * * *")
    at = datetime(2026, 1, 10, hour, tzinfo=UTC)
    assert dag.previous_schedule(at) == datetime(2026, 1, previous, 6, tzinfo=UTC)
    assert dag.following_schedule(at) == datetime(2026, 1, following, 6, tzinfo=UTC)


def test_test_mode_is_off_in_a_run(inline):
    inline.run("with DAG('d'): task(task_id='t')(lambda test_mode: [test_mode])()")
    assert inline.returned() == [False]


def test_test_mode_is_on_under_tasks_test(local):
    local.bash_dag("echo mode {{ test_mode }}")
    assert "mode True" in local.run("tasks test d t 2026-01-01").out


def test_a_task_triggers_a_dag_by_the_function_and_reads_an_xcom_by_the_class(inline):
    inline.run("""
        from airflow.api.common.trigger_dag import trigger_dag
        from airflow.models import XCom
        with DAG("other"): EmptyOperator(task_id="e")
        with DAG("d"):
            first = task(task_id="first")(lambda: trigger_dag("other", "mine").run_id)()
            first >> task(task_id="t")(lambda run_id: XCom.get_one(dag_id="d", task_id="first", run_id=run_id))()
    """)
    assert inline.returned() == "mine"
    assert len(inline.sim.runs("other")) == 1

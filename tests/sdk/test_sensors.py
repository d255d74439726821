"""A sensor says what it waits for."""

import pytest

INGEST = """
with DAG("ingest", schedule="@daily"):
    with TaskGroup("g", prefix_group_id=False): EmptyOperator(task_id="a")
    EmptyOperator(task_id="b")
"""


def sensor(inline, making, dag=""):
    inline.load(f"{INGEST}\nwith DAG('d', schedule='@daily', {dag}): {making}")


@pytest.mark.parametrize(
    ("making", "awaited"),
    [
        ("FileSensor(filepath='/nowhere/{{ ds }}.csv'", "the file /nowhere/2026-01-01.csv"),
        ("DateTimeSensor(target_time='2099-01-01', timeout=10**9", "the time 2099-01-01T00:00:00+00:00"),
        ("ExternalTaskSensor(external_dag_id='ingest'", "ingest 2026-01-01, which has no run"),
    ],
)
def test_dags_why_says_what_a_rescheduled_sensor_waits_for(inline, making, awaited):
    inline.sim.now = inline.sim.now.now(inline.sim.now.tzinfo)  # a sensor reads the real clock
    sensor(inline, f"{making}, task_id='t', mode='reschedule')")
    assert inline.run() == {"t": "up_for_reschedule"}
    assert any(f"t waits for {awaited}." in answer["message"] for answer in inline.sim.why("2026-01-01"))


def test_a_sensor_on_a_partial_run_says_so(inline):
    sensor(inline, "ExternalTaskSensor(task_id='t', external_dag_id='ingest', timeout=0)")
    inline.sim.backfill("2026-01-01", "2026-01-01", "ingest", task_regex="a")
    inline.run()
    assert "ingest 2026-01-01, which is partial" in inline.reason()


def test_a_group_without_a_prefix_can_be_waited_for(inline):
    sensor(inline, "ExternalTaskSensor(task_id='t', external_dag_id='ingest', external_task_group_id='g', timeout=0)")
    inline.sim.backfill("2026-01-01", "2026-01-01", "ingest")
    assert inline.run() == {"t": "success"}


def test_a_trigger_is_not_softened_by_the_defaults_for_sensors(inline):
    sensor(
        inline,
        "TriggerDagRunOperator(task_id='t', trigger_dag_id='absent')",
        "default_args={'never_fail': True, 'mode': 'overwrite'}",
    )
    assert inline.run() == {"t": "failed"}

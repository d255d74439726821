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


@pytest.mark.parametrize(
    ("making", "sleeps"),
    [
        ("FileSensor(filepath='f'", "may"),
        ("FileSensor(filepath='f', mode='reschedule'", "no"),
        ("FileSensor(filepath='f', pre_execute=print", "must"),
        ("ExternalTaskSensor(external_dag_id='ingest'", "no"),
        ("type('Mine', (TimeDeltaSensor,), {'poke': lambda *_: 0})(delta=1", "must"),
        ("PythonSensor(python_callable=lambda path: os.path.exists(path), op_args=['f']", "may"),
        ("PythonSensor(python_callable=lambda seen=[]: seen.append(1)", "must"),
        ("PythonSensor(python_callable=lambda seen: seen.pop(), op_kwargs={'seen': [1, 0]}", "must"),
    ],
)
def test_a_sensor_must_keep_its_process_if_it_may_have_state(inline, making, sleeps):
    assert inline.spec(f"with DAG('d'): {making}, task_id='t')").tasks["t"].sleeps == sleeps


@pytest.mark.parametrize("mode", ["poke", "reschedule"])
def test_a_sensor_on_a_task_has_no_process_and_goes_on_when_that_task_ends(inline, mode):
    inline.sim.now = inline.sim.now.now(inline.sim.now.tzinfo)
    inline.load(f"""
        with DAG("ingest", schedule="@daily"):
            BashOperator(task_id="a", bash_command="true") >> BashOperator(task_id="b", bash_command="true")
        with DAG("d", schedule="@daily"):
            ExternalTaskSensor(task_id="t", external_dag_id="ingest", external_task_id="a", mode={mode!r})
    """)
    assert inline.run() == {"t": "deferred" if mode == "poke" else "up_for_reschedule"}
    inline.sim.wait(hours=5)
    inline.sim.restart()
    inline.sim.backfill("2026-01-01", "2026-01-01", "ingest")
    assert (inline.sim.running, inline.reason()) == (
        ["a 01-01"],
        "waits for the task a of ingest 2026-01-01, which is running",
    )
    inline.sim.finish("a 01-01")
    assert inline.sim.running == ["b 01-01", "t 01-01"]


@pytest.mark.parametrize(("options", "state"), [("", "failed"), ("soft_fail=True", "skipped")])
def test_the_execution_timeout_counts_the_whole_wait(inline, options, state):
    inline.sim.now = inline.sim.now.now(inline.sim.now.tzinfo)
    sensor(inline, f"ExternalTaskSensor(task_id='t', external_dag_id='ingest', execution_timeout=60, {options})")
    inline.run()
    inline.sim.wait(seconds=59)
    assert not inline.sim.running
    inline.sim.wait(seconds=1)
    inline.drain()
    assert (inline.states(), "execution_timeout of 60" in inline.reason()) == ({"t": state}, True)

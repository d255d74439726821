"""Triggering a run of another DAG."""

from datetime import timedelta

import pytest

from scheduler.common.instants import utcnow


@pytest.mark.parametrize(
    ("option", "state", "runs"),
    [("", "failed", 1), ("skip_when_already_exists=True", "skipped", 1), ("reset_dag_run=True", "success", 2)],
)
def test_a_date_that_has_a_run_fails_skips_or_is_reset(inline, option, state, runs):
    inline.sim.now = utcnow() + timedelta(minutes=1)  # a task stamps the run that it asks for by the real clock
    states = inline.run(f"""
        with DAG("other"): task(task_id="t")(lambda: note("ran"))()
        with DAG("d", default_args={{"trigger_dag_id": "other", "logical_date": "{{{{ ds }}}}"}}):
            first = TriggerDagRunOperator(task_id="first")
            first >> task(task_id="meanwhile")(lambda: None)() >> TriggerDagRunOperator(task_id="again", {option})
    """)
    assert states == {"first": "success", "meanwhile": "success", "again": state}
    assert inline.notes == ["ran"] * runs

"""`self.defer`, with a user's own trigger."""

import pytest

from scheduler.common.instants import utcnow

SOURCE = """
import asyncio
from airflow.triggers.base import *
from airflow.triggers.temporal import TimeDeltaTrigger
class Mine(BaseTrigger):
    def serialize(self): return "Mine", ARGUMENTS
    async def run(self):
        {run}
    async def cleanup(self): note("cleanup")
class Waits({base}):
    def execute(self, context):
        self.defer(trigger=Mine(), method_name="resume", kwargs={{"round": 1}}, timeout={timeout})
    def resume(self, context, event, round):
        if round == 1:
            self.defer(trigger=TimeDeltaTrigger(timedelta(seconds=0.01)), method_name="finish", kwargs={{"first": event}})
    def finish(self, context, event, first):
        return [first, event.timestamp() <= time.time() + 1, context["ds"]]
with DAG("d"): Waits(task_id="t", {options})
"""
NEVER = "await asyncio.sleep(60); yield"


@pytest.fixture(autouse=True, params=["handed over", "in its own process"])
def where(inline, request):
    inline.module.ARGUMENTS = {} if request.param == "handed over" else {"client": object()}
    inline.sim.now = utcnow()  # A trigger reads the real clock.
    return request.param


def run(inline, body, base="BaseOperator", timeout=None, options=""):
    return inline.run(SOURCE.format(run=body, base=base, timeout=timeout, options=options))["t"]


def test_a_task_resumes_with_each_event_and_its_last_result_is_its_xcom(inline, where):
    run(inline, "yield TriggerEvent({'n': 1})")
    assert inline.returned() == [{"n": 1}, True, "2026-01-01"]
    assert (inline.notes, inline.tasks()["t"]["try_number"]) == (["cleanup"], 1)
    assert any(workload.is_trigger for workload in inline.sim.executor.started) == (where == "handed over")


@pytest.mark.parametrize(
    ("body", "timeout", "reason"),
    [
        ("raise ValueError('lost'); yield", None, "the trigger Mine failed: ValueError: lost"),
        ("raise TimeoutError('its own'); yield", 60, "the trigger Mine failed: TimeoutError: its own"),
        ("return; yield", None, "the trigger Mine ended without an event"),
        (NEVER, 0.01, "the trigger Mine timed out after 0.01 seconds"),
    ],
)
def test_a_trigger_that_gives_no_event_fails_the_try(inline, body, timeout, reason):
    assert run(inline, body, timeout=timeout, options="retries=1") == "failed"
    assert inline.reason() == reason
    assert inline.notes == ["cleanup"] * 2


def test_a_sensors_timeout_is_not_retried(inline):
    assert run(inline, NEVER, "BaseSensorOperator", 0.01, "retries=1") == "failed"
    assert inline.notes == ["cleanup"]


def test_a_soft_sensors_timeout_is_a_skip(inline):
    assert run(inline, NEVER, "BaseSensorOperator", 0.01, "soft_fail=True") == "skipped"


@pytest.mark.parametrize("base", ["BaseOperator", "BaseSensorOperator"])
@pytest.mark.parametrize(
    ("event", "state", "tries"), [("Success", "success", 1), ("Skipped", "skipped", 1), ("Failed", "failed", 2)]
)
def test_a_trigger_can_end_the_try(inline, base, event, state, tries):
    assert run(inline, f"yield Task{event}Event(xcoms={{'return_value': 5}})", base, options="retries=1") == state
    assert (inline.tasks()["t"]["try_number"], inline.returned()) == (tries, 5)


def test_a_secret_in_what_is_stored_is_encrypted(inline):
    inline.module.ARGUMENTS = {"headers": {"password": "hunter2-xyz"}}
    assert run(inline, "yield TriggerEvent('hunter2-xyz')") == "success"
    waits = [str(workload.wait) for workload in inline.sim.executor.started if workload.wait]
    assert (inline.returned()[0], len(waits), "hunter2" in str(waits)) == ("hunter2-xyz", 3, False)


def test_a_task_can_start_from_its_trigger_with_its_templates_rendered(inline):
    (inline.home / "2026-01-01.csv").touch()
    source = f"""
    from airflow.triggers.base import StartTriggerArgs
    class Arrives(BaseOperator):
        start_from_trigger, template_fields = True, ["filepath"]
        filepath = "{inline.home}/{{{{ ds }}}}.csv"
        start_trigger_args = StartTriggerArgs("airflow.triggers.file.FileTrigger", "done", {{"filepath": None}})
        def done(self, context, event): return event
    with DAG("d"): Arrives(task_id="t")
    """
    assert (inline.run(source), inline.returned()) == ({"t": "success"}, True)

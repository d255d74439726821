"""`self.defer`, with a user's own trigger."""

import pytest

SOURCE = """
import asyncio
from airflow.triggers.base import *
from airflow.triggers.temporal import TimeDeltaTrigger
class Mine(BaseTrigger):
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
        return [first, event.timestamp() <= time.time(), context["ds"]]
with DAG("d"): Waits(task_id="t", {options})
"""
NEVER = "await asyncio.sleep(60); yield"


def run(inline, body, base="BaseOperator", timeout=None, options=""):
    return inline.run(SOURCE.format(run=body, base=base, timeout=timeout, options=options))["t"]


def test_a_task_resumes_with_each_event_and_its_last_result_is_its_xcom(inline):
    run(inline, "yield TriggerEvent({'n': 1})")
    assert inline.returned() == [{"n": 1}, True, "2026-01-01"]
    assert inline.notes == ["cleanup"]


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


def test_a_task_that_is_stopped_tells_its_trigger(local):
    local.write("""
        import asyncio
        class Mine(BaseTrigger):
            async def run(self): await asyncio.sleep(60); yield
            async def on_kill(self): print("job cancelled")
        class Waits(BaseOperator):
            def execute(self, context): self.defer(trigger=Mine(), method_name="execute")
        with DAG("d"): Waits(task_id="t", execution_timeout=1)
    """)
    done = local.call("dags test d")
    assert "job cancelled" in done.out
    assert "ran past its execution_timeout" in done.out

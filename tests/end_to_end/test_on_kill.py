"""A slow `on_kill` finishes before its task runs again, whatever stopped the task."""

from tests.support.site import until

JOBS = """
import asyncio, subprocess
from airflow.triggers.base import BaseTrigger
def note(name, what):
    with open(os.environ["SITE"] + "/" + name, "a") as file: print(what, file=file)
class Job(BaseOperator):
    def execute(self, context):
        note(self.task_id, "began")
        if context["ti"].try_number == 1: self.wait()
    def wait(self): time.sleep(60)
class Remote(Job):
    def on_kill(self):
        subprocess.run(["sleep", "3.5"], check=True)
        note(self.task_id, "cancelled")
class Watch(BaseTrigger):
    async def run(self): yield await asyncio.sleep(60)
    async def on_kill(self):
        await asyncio.sleep(3.5)
        note("deferred", "cancelled")
class Deferred(Job):
    def wait(self): self.defer(trigger=Watch(), method_name="execute")
"""


def test_after_a_timeout_a_clear_a_mark_and_a_cancel(local):
    local.write(
        JOBS
        + """
with DAG("d", default_args={"retries": 1, "retry_delay": 0}):
    Remote(task_id="timed_out", execution_timeout=1), Remote(task_id="cleared"), Remote(task_id="marked")
    Remote.partial(task_id="mapped", execution_timeout=1).expand(params=[{"n": 1}])
    Deferred(task_id="deferred", execution_timeout=1)
with DAG("old", schedule="@daily", start_date=START): Remote(task_id="cancelled")
"""
    )
    local.ok("dags trigger d -l 2026-01-01")
    local.ok("backfill create --dag-id old --from-date 2026-01-01 --to-date 2026-01-01")
    local.scheduler()
    until(lambda: all(map(local.lines, ["cleared", "marked", "cancelled"])))
    local.ok("tasks clear d -t cleared -y")
    local.ok("tasks mark d marked 2026-01-01 success")
    local.ok("backfill cancel 1 --kill")
    until(lambda: local.states() + local.states("old") == ["success", "failed"])
    for name in ("timed_out", "cleared", "mapped", "deferred"):
        assert local.lines(name) == ["began", "cancelled", "began"], name
    assert local.lines("marked") == local.lines("cancelled") == ["began", "cancelled"]

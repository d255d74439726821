"""Waits, with real processes."""

import pytest

from tests.end_to_end.test_versions import anywhere  # noqa: F401
from tests.support.site import alive, until

JOBS = """
import asyncio
def note(line):
    with open(os.environ["SITE"] + "/notes", "a") as file: print(line, file=file)
class Done(BaseTrigger):
    def __init__(self, name): self.name = name
    def serialize(self): return "jobs.Done", {"name": self.name}
    async def run(self):
        note(f"watching {self.name} {os.getpid()}")
        self.log.info("looking at %s", self.name)
        while not os.path.exists(os.environ["SITE"] + "/" + self.name): await asyncio.sleep(0.02)
        yield TriggerEvent(self.name)
    async def on_kill(self): note(f"on_kill {self.name}")
    async def cleanup(self): note(f"cleanup {self.name}")
class Blocks(Done):
    async def run(self):
        while not os.path.exists(os.environ["SITE"] + "/" + self.name): time.sleep(0.02)
        yield TriggerEvent(self.name)
class Crashes(Done):
    async def run(self): os._exit(3); yield
class Job(BaseOperator):
    def __init__(self, kind=Done, **kwargs): super().__init__(**kwargs); self.kind = kind
    def execute(self, context):
        note(f"submit {self.task_id}")
        self.defer(trigger=self.kind(self.task_id), method_name="resume")
    def resume(self, context, event): note(f"resume {event} VERSION")
"""


def notes(site, word):
    return [line.partition(" ")[2] for line in site.lines("notes") if line.startswith(word)]


def start(site, tasks):
    site.write(f"{JOBS}with DAG('d'): {tasks}")
    scheduler = site.scheduler()
    site.ok("dags trigger d -l 2026-01-01")
    return scheduler


def test_triggers_share_a_process_that_ends_with_the_last_and_a_stop_tells_them(anywhere):  # noqa: F811
    site = anywhere
    start(site, "Job(task_id='a'), Job(task_id='b'), Job(task_id='c', execution_timeout=2)")
    until(lambda: len(notes(site, "watching")) == 3)
    (pid,) = {line.split()[1] for line in notes(site, "watching")}
    assert site.task_states()["a"] == "deferred"
    site.write((site.home / "dags/d.py").read_text().replace("VERSION", "NEW"), header="")
    site.touch("a")
    site.ok("tasks mark d b 2026-01-01 success")
    until(lambda: site.states() == ["failed"])
    assert (sorted(notes(site, "on_kill")), sorted(notes(site, "cleanup"))) == (["b", "c"], ["a", "b", "c"])
    assert (notes(site, "resume"), "execution_timeout" in site.tasks()["c"]["reason"]) == (["a VERSION"], True)
    assert ("looking at a" in site.log("a"), "looking at b" in site.log("a")) == (True, False)
    until(lambda: not alive(pid))


def test_a_trigger_that_blocks_or_crashes_harms_no_other(local):
    start(local, "Job(task_id='good'), Job(task_id='blocks', kind=Blocks), Job(task_id='crashes', kind=Crashes)")
    until(lambda: "started again" in local.call("tasks logs d blocks 2026-01-01").out)
    local.touch("good")
    until(lambda: local.task_states() == {"good": "success", "blocks": "deferred", "crashes": "failed"})
    local.touch("blocks")
    until(lambda: local.task_states()["blocks"] == "success")
    assert sorted(notes(local, "submit")) == ["blocks", "crashes", "good"]
    assert local.tasks()["crashes"]["reason"] == "the trigger Crashes failed: it ended or blocked its process"


def test_the_foreground_runs_triggers_and_a_stopping_scheduler_does_not_wait_for_them(local):
    local.write(f"{JOBS}with DAG('d', schedule='@daily', start_date=START): Job(task_id='a')")
    command = local.start("backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-01-01 --wait")
    until(lambda: notes(local, "watching"))
    scheduler = local.scheduler()
    until(lambda: len(notes(local, "watching")) == 2)
    scheduler.terminate()
    until(lambda: len(notes(local, "watching")) == 3, timeout=15)
    local.touch("a")
    assert (command.wait(), notes(local, "submit"), notes(local, "on_kill")) == (0, ["a"], [])


def test_one_retry_does_not_deadlock_a_catchup_of_sensors(local):
    local.write("""
        common = dict(schedule="@daily", start_date=START, end_date=datetime(2026, 1, 20), catchup=True, is_paused_upon_creation=False)
        with DAG("up", max_active_runs=1, **common):
            BashOperator(task_id="t", bash_command="[ {{ ds }}{{ ti.try_number }} != 2026-01-021 ]", retries=1, retry_delay=1)
        for name in "abc":
            with DAG(name, **common): ExternalTaskSensor(task_id="t", external_dag_id="up")
    """)
    local.until_idle()
    assert local.states("a") == local.states("c") == ["success"] * 20


@pytest.mark.parametrize("making", ["FileSensor(filepath=path", "Stateful(filepath=path"])
def test_sensors_in_poke_mode_do_not_starve_their_producer(local, making):
    local.write(f"""
        path = os.environ["SITE"] + "/there"
        class Stateful(FileSensor):
            def poke(self, context): return super().poke(context)
        with DAG("d"):
            for index in range(70): {making}, task_id=f"s{{index}}", poke_interval=1, priority_weight=2)
            BashOperator(task_id="producer", bash_command=f"touch {{path}}")
    """)
    local.ok("dags trigger d")
    local.until_idle()
    assert local.states() == ["success"]


def test_a_watcher_starts_a_dag_for_each_file_also_after_a_kill_and_stops_with_a_pause(anywhere):  # noqa: F811
    site = anywhere
    site.write("""
        from airflow.providers.standard.triggers.file import FileDeleteTrigger
        trigger = FileDeleteTrigger(os.environ["SITE"] + "/flag", poke_interval=0.02)
        flag = Asset("flag", watchers=[AssetWatcher("arrival", trigger)])
        for name in "de":
            with DAG(name, schedule=[flag], is_paused_upon_creation=False):
                task(lambda triggering_asset_events: print([e.extra for e in triggering_asset_events[flag]]), task_id="t")()
    """)
    for count in (1, 2):
        scheduler = site.scheduler()
        site.touch("flag")
        until(lambda count=count: site.states() == site.states("e") == ["success"] * count)
        scheduler.kill()
    site.scheduler()
    assert "{'from_trigger': True, 'payload': True}" in site.log(run=site.rows("dags list-runs d")[0]["run_id"])
    assert "The watcher 'arrival' of asset 'flag'" in site.ok("dags why d").out
    site.ok("dags pause d"), site.ok("dags pause e")
    until(lambda: not site.sql("SELECT 1 FROM watcher"))

"""The race's workloads of tasks that wait."""

import statistics
import time

from benchmarks.systems import DAY, OPEN, PAST, Result, System

_TASKS_IN_RUN, _EVENTS = 100, 10
_MODULE = """\
import asyncio, os, time

from airflow.sdk import BaseOperator
from airflow.triggers.base import BaseTrigger, StartTriggerArgs, TriggerEvent


def stamp(name, key):
    with open(f"{root}/{{name}}.stamps", "a") as file:
        file.write(f"{{time.time()}} t {{key}}\\n")


class Flag(BaseTrigger):
    def __init__(self, name, pause):
        super().__init__()
        self.name, self.pause = name, pause

    def serialize(self):
        return "flags.Flag", {{"name": self.name, "pause": self.pause}}

    async def run(self):
        stamp("watching", self.name)
        while not os.path.exists("{root}/" + self.name):
            await asyncio.sleep(self.pause)
        yield TriggerEvent(time.time())


class Wait(BaseOperator):
    start_from_trigger = True

    def __init__(self, name, pause, **kwargs):
        super().__init__(**kwargs)
        self.start_trigger_args = StartTriggerArgs("flags.Flag", "resume", {{"name": name, "pause": pause}})

    def resume(self, context, event):
        stamp("resumed", event)
"""
_DEFERRED = """\
from datetime import datetime

from airflow.sdk import DAG
from flags import Wait

with DAG("many", schedule="0 0 * * *", {past}, catchup=False, max_active_runs=1000):
    for index in range({tasks}):
        Wait("never", 30, task_id=f"t{{index}}")
with DAG("few", schedule=None, {open}):
    for index in range({events}):
        Wait(f"flag{{index}}", 0.1, task_id=f"t{{index}}")
"""
_SENSORS = """\
from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.sensors.filesystem import FileSensor
from airflow.sdk import DAG

with DAG("sensors", schedule=None, {open}):
    for index in range(300):
        FileSensor(task_id=f"s{{index}}", filepath="{root}/there", poke_interval=5, priority_weight=2)
    BashOperator(task_id="producer", bash_command="touch {root}/there")
"""


def deferred(system: System) -> Result:
    """What `--waiting` triggers cost, each of which looks for a file every 30 s, and how other work goes."""
    runs = system.args.waiting // _TASKS_IN_RUN
    (system.dags / "flags.py").write_text(_MODULE.format(root=system.root))
    (system.dags / "many.py").write_text(_DEFERRED.format(past=PAST, open=OPEN, tasks=_TASKS_IN_RUN, events=_EVENTS))
    system.write_dag("chain", None, OPEN, 20)
    system.has_triggers = True
    system.boot(helpers={"flags"})
    idle = system.footprint()
    system.backfill("many", runs, DAY, cap=runs)
    watching = system.wait_stamps("watching", runs * _TASKS_IN_RUN)
    busy = system.footprint()
    system.cli("dags", "trigger", "chain")
    chain = system.wait_stamps("chain", 20)
    system.cli("dags", "trigger", "few")
    system.wait_stamps("watching", len(watching) + _EVENTS)
    for index in range(_EVENTS):
        time.sleep(0.5)
        (system.root / f"flag{index}").touch()
        resumed = system.wait_stamps("resumed", index + 1)
    return {
        "deferred": len(watching),
        "seconds_to_defer": watching[-1].at - watching[0].at,
        "more_pss_mib": busy["pss_mib"] - idle["pss_mib"],
        "cpu_percent": busy["cpu_percent"],
        "task_to_task_ms": 1000 * (chain[-1].at - chain[0].at) / (len(chain) - 1),
        "event_to_resume_ms": statistics.median(1000 * (stamp.at - float(stamp.key)) for stamp in resumed),
    }


def sensors(system: System) -> Result:
    """300 `FileSensor`s in poke mode, which outrank the task that makes their file."""
    (system.dags / "sensors.py").write_text(_SENSORS.format(root=system.root, open=OPEN))
    system.boot()
    began = time.monotonic()
    system.cli("dags", "trigger", "sensors")
    system.wait_succeeded("sensors", 1)
    return {"seconds": time.monotonic() - began}

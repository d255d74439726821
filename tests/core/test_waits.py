"""Tasks that wait. It is 11 January 2026, 12:00 UTC."""

import pytest

from scheduler import DAG, BashOperator, FileSensor
from scheduler.actions import marks, pools
from scheduler.actions.backfill import steer
from scheduler.actions.stored import StoredData
from scheduler.common.alerts import HeldUp
from scheduler.common.task_waits import TaskWait, TriggerSpec
from scheduler.common.workloads import Result
from scheduler.core.model.states import TaskState
from tests.support.sim import make_dag

JOB = TaskWait("a job", trigger=TriggerSpec("jobs", "Done", "{}"), is_deferral=True, then="[]")


def defer(sim, label="t 01-01"):
    sim.finish(label, Result.RESCHEDULED, wait=JOB, xcoms={"job": "7"})


def triggers(sim):
    sim.step()
    return [token for token, workload in sim.executor.running.items() if workload.is_trigger]


def test_a_deferred_task_holds_no_slot_or_pool_and_resumes_the_same_try(sim):
    sim.restart(parallelism=1, reserved_live_slots=0)
    pools.set_pools(sim.ws, {"one": {"slots": 1}})
    sim.deploy(make_dag(task={"pool": "one"}))
    sim.backfill("2026-01-01", "2026-01-02")
    defer(sim)
    assert (sim.running, sim.tasks("2026-01-01")) == (["t 01-01", "t 01-02"], {"t": "deferred"})
    assert "t waits for a job." in sim.answers("2026-01-01")["sensor"]
    sim.executor.fire(*triggers(sim))
    assert sim.running == ["t 01-02"]
    sim.finish("t 01-02")
    (resumed,) = sim.executor.running.values()
    assert (resumed.wait.event, resumed.try_number) == ("{}", 1)


def test_it_still_counts_under_its_own_cap(sim):
    sim.deploy(make_dag(task={"max_active_tis_per_dag": 1}))
    sim.backfill("2026-01-01", "2026-01-02")
    defer(sim)
    assert sim.running == ["t 01-01"]
    sim.executor.fire(*triggers(sim))
    sim.finish("t 01-01")
    assert sim.running == ["t 01-02"]


@pytest.mark.parametrize("after", range(0, 24, 3))
def test_it_resumes_once_whatever_is_killed(sim, after):
    sim.deploy(make_dag())
    sim.backfill("2026-01-01", "2026-01-01")
    sim.step()
    sim.executor.end(*sim.executor.running, Result.RESCHEDULED, wait=JOB)
    sim.crash("sql", after)
    sim.executor.end(*triggers(sim), Result.FAILED)  # Its worker is lost.
    sim.step()
    sim.executor.running.clear()  # a reboot
    sim.restart()
    sim.executor.fire(*triggers(sim))
    sim.crash("sql", after)
    sim.drain()
    steps = [workload.wait and workload.wait.event for workload in sim.executor.started if not workload.is_trigger]
    assert (steps, sim.states(), sim.tasks("2026-01-01", key="try_number")) == (
        [None, "{}"],
        {"01-01": "success"},
        {"t": 1},
    )


@pytest.mark.parametrize("when", ["as it waits", "as it defers", "with no scheduler"])
@pytest.mark.parametrize(("how", "state"), [("clear", "running"), ("mark", "success"), ("kill", "failed")])
def test_stopping_it_tells_its_trigger(sim, how, state, when):
    sim.deploy(make_dag())
    number = sim.backfill("2026-01-01", "2026-01-01")
    sim.step()
    sim.executor.end(*sim.executor.running, Result.RESCHEDULED, wait=JOB)
    if when != "as it defers":
        sim.step()
    if when == "with no scheduler":
        sim.executor.running.clear()
        sim.restart()
    if how == "mark":
        marks.mark(sim.ws, "d", "t", "2026-01-01", TaskState.SUCCESS)
    else:
        sim.clear() if how == "clear" else steer.cancel(sim.ws, number, kill=True)
    assert (sim.tasks("2026-01-01"), [one.is_trigger for one in sim.executor.stopped]) == ({"t": state}, [True])
    assert [(one.wait, one.try_number) for one in sim.executor.running.values()] == [(None, 2)] * (how == "clear")


class Stateful(FileSensor):
    def poke(self, context):
        return False


def sensors(sim, kind, count, **options):
    with DAG("d", schedule="@daily", start_date="2026-01-01", auto_register=False) as dag:
        for index in range(count):
            kind(task_id=f"s{index}", filepath="f", priority_weight=2, **options)
        BashOperator(task_id="producer", bash_command="true", **options)
    sim.deploy(dag)
    sim.trigger("2026-01-01")
    stored, asleep = StoredData(sim.project), set()
    while sim.running and (
        awake := [one for one in sim.executor.running.values() if one.token not in asleep and one.task_id[0] == "s"]
    ):
        for one in awake:
            if one.may_sleep:
                stored.note_wait(
                    "d", one.run_id, (one.task_id, -1), one.task_start_date, {"words": "a file", "sleeps": True}
                )
                asleep.add(one.token)
            else:
                wait = TaskWait("a file", is_deferral=True)
                sim.executor.end(one.token, Result.RESCHEDULED, wait=wait, again_at=sim.now.replace(hour=13))
    return len(asleep)


@pytest.mark.parametrize(("kind", "others"), [(FileSensor, "deferred"), (Stateful, "waiting")])
def test_sleeping_sensors_are_bounded_and_starve_no_task(sim, kind, others):
    assert sensors(sim, kind, 100) == 64
    states = sim.tasks("2026-01-01")
    assert (states["producer"], list(states.values()).count(others)) == ("running", 36)


def test_sleepers_that_hold_a_pool_are_named_in_why_the_log_and_an_alert(sim):
    sim.restart(alert_urls=("json://127.0.0.1",))
    pools.set_pools(sim.ws, {"shared": {"slots": 2}})
    assert sensors(sim, FileSensor, 2, pool="shared") == 2
    assert "producer waits because 2 sleeping tasks hold every slot of pool 'shared'" in sim.answers()["deadlock"]
    assert (len(sim.log.named("dag_warning")), list(map(type, sim.alerts()))) == (1, [HeldUp])

"""Mapped tasks under clears and reruns. The run is that of 10 January."""

import pytest

from scheduler import DAG, task, task_group
from scheduler.actions import clearing, marks
from scheduler.common.workloads import Result
from scheduler.core.model.states import TaskState
from tests.support.pipelines import shell


@task
def step(item=None):
    pass


def mapped_dag(**options):
    with DAG("d", schedule="@daily", start_date="2026-01-01") as dag:
        step.override(task_id="load", **options).expand(item=step.override(task_id="files")())
    return dag


def expand(sim, copies, name="load"):
    sim.finish(f"{name} 01-10", Result.EXPANDED, copies=copies)


@pytest.fixture
def two_copies(sim):
    sim.deploy(mapped_dag(), live=True)
    sim.finish("files 01-10")
    expand(sim, 2)
    return sim


@pytest.mark.parametrize("count", [1, 4])
def test_a_clear_while_a_copy_runs_expands_the_task_anew(two_copies, count):
    sim = two_copies
    sim.finish("load[0] 01-10")
    sim.clear()
    sim.finish("files 01-10")
    expand(sim, count)
    assert sim.running == [f"load[{index}] 01-10" for index in range(count)]


def test_a_task_is_expanded_anew_only_when_its_old_copies_have_stopped_also_across_a_restart(two_copies):
    sim = two_copies
    sim.executor.stop = lambda token, reason: None
    sim.clear(task_regex="load")
    sim.fail("load[0] 01-10")
    sim.restart()
    assert sim.running == ["load[1] 01-10"]
    sim.fail("load[1] 01-10")
    assert sim.running == ["load 01-10"]


def test_clearing_the_source_alone_takes_unfinished_copies_along(two_copies):
    sim = two_copies
    sim.clear(task_regex="files")
    sim.finish("files 01-10")
    assert sim.running == ["load 01-10"]


def test_clearing_the_source_alone_leaves_finished_copies(two_copies):
    sim = two_copies
    sim.drain()
    sim.clear(task_regex="files")
    sim.drain()
    assert sim.started[4:] == ["files 01-10"]


def test_clearing_the_source_alone_takes_all_copies_along_if_one_has_failed(two_copies):
    sim = two_copies
    sim.drain("load[1] 01-10")
    sim.clear(task_regex="files")
    sim.finish("files 01-10")
    assert sim.running == ["load 01-10"]


@pytest.mark.parametrize(("has_new_list", "running"), [(False, "load[1] 01-10"), (True, "load 01-10")])
def test_one_copy_runs_again_alone_only_on_the_list_that_the_others_had(two_copies, has_new_list, running):
    sim = two_copies
    sim.drain()
    sim.wait(minutes=1)
    if has_new_list:
        sim.clear(task_regex="files")
        sim.drain()
    sim.clear(tasks=[("load", 1)])
    assert sim.running == [running]


def test_a_mapped_group_is_expanded_anew_as_one_once_its_list_is_new(sim):
    @task_group
    def group(item):
        step.override(task_id="b")(step.override(task_id="a")(item))

    with DAG("d", schedule="@daily", start_date="2026-01-01") as dag:
        group.expand(item=step.override(task_id="files")())
    sim.deploy(dag, live=True)
    sim.finish("files 01-10")
    expand(sim, 2, "group.a")
    sim.drain()
    sim.wait(minutes=1)
    sim.clear(task_regex="files")
    sim.drain()
    sim.clear(task_regex="group.b")
    assert sim.running == ["group.a 01-10"]


def test_only_failed_leaves_a_running_copy_alone(two_copies):
    sim = two_copies
    sim.fail("load[0] 01-10")
    sim.clear(only_failed=True)
    sim.drain()
    assert sim.started[2:] == ["load[0] 01-10", "load[1] 01-10", "load[0] 01-10"]


def test_only_running_leaves_a_failed_copy_alone(two_copies):
    sim = two_copies
    sim.fail("load[0] 01-10")
    sim.clear(only_running=True)
    assert sim.running == ["load[1] 01-10"]


def test_a_clear_counts_each_copy(sim):
    sim.deploy(mapped_dag(), live=True)
    sim.finish("files 01-10")
    expand(sim, 200)
    assert [planned.instances for planned in clearing.plan_clear(sim.ws, clearing.Clearing(dag_id="d"))] == [201]


def test_a_failed_copy_takes_along_the_setup_and_teardown_of_its_own_index(sim):
    @task_group
    def g(item):
        up = shell("up")
        up >> shell("work") >> shell("down").as_teardown(setups=up)

    with DAG("d", schedule="@daily", start_date="2026-01-01") as dag:
        g.expand(item=[1, 2])
    sim.deploy(dag, live=True)
    expand(sim, 2, "g.up")
    sim.drain("g.work[1] 01-10")
    before = len(sim.started)
    sim.clear(only_failed=True)
    sim.drain()
    assert sim.started[before:] == ["g.up[1] 01-10", "g.work[1] 01-10", "g.down[1] 01-10"]


def test_a_failed_source_fails_the_mapped_task_whatever_its_rule(sim):
    sim.deploy(mapped_dag(trigger_rule="all_done"), live=True)
    sim.fail("files 01-10")
    assert sim.tasks("2026-01-10") == {"files": "failed", "load": "upstream_failed"}


def test_an_eager_rule_does_not_expand_a_task_before_its_list_is_there(sim):
    dag = mapped_dag(trigger_rule="one_success")
    shell("quick", dag=dag) >> dag.get_task("load")
    sim.deploy(dag, live=True)
    sim.finish("quick 01-10")
    assert sim.running == ["files 01-10"]


@pytest.mark.parametrize("how", ["backfill", "clear"])
def test_whoever_reruns_a_copy_expands_a_remade_list_anew(two_copies, how):
    sim = two_copies
    sim.drain()
    sim.wait(minutes=1)
    sim.clear(task_regex="files")
    sim.drain()
    marks.mark(sim.ws, "d", "load", "2026-01-10", TaskState.FAILED, map_index=1)
    if how == "backfill":
        sim.backfill("2026-01-10", "2026-01-10", only_failed_tasks=True)
    else:
        sim.clear(only_failed=True)
    assert sim.running == ["load 01-10"]

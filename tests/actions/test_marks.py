"""Settling a task by hand. It is 11 January 2026, 12:00 UTC."""

from scheduler.actions import marks, views
from scheduler.core.model.states import TaskState
from tests.support.sim import make_dag

ON_PAST = {"depends_on_past": True}


def test_marking_gets_depends_on_past_over_a_lost_day(sim):
    sim.deploy(make_dag(chain="a b", catchup=True, end_date="2026-01-03", task=ON_PAST), live=True)
    sim.drain("a 01-01")
    assert "scheduled__2026-01-01T00:00:00+00:00, which is failed" in sim.answers("2026-01-03")["past"]
    marks.mark(sim.ws, "d", "a", "2026-01-01", TaskState.SUCCESS)
    sim.drain()
    assert (set(sim.states().values()), sim.started.count("a 01-01")) == ({"success"}, 1)


def test_marking_a_task_as_failed_gives_its_run_that_reason(sim):
    sim.deploy(make_dag(chain="a b"), live=True)
    sim.drain()
    marks.mark(sim.ws, "d", "b", "2026-01-10", TaskState.FAILED)
    assert sim.runs()[0]["reason"] == "b: marked as failed by hand"


def test_a_marked_task_keeps_the_time_that_it_took(sim):
    sim.deploy(make_dag(chain="a"), live=True)
    sim.drain("a 01-10")
    run = views.one_run(sim.ws, "d", "2026-01-10")
    ended = sim.ws.now()
    sim.wait(hours=1)
    marks.mark(sim.ws, "d", "a", "2026-01-10", TaskState.SUCCESS)
    assert [(view.task.state, view.task.end_date) for view in views.tasks_of_run(sim.ws, run)] == [("success", ended)]


def test_marking_a_running_task_stops_it(sim):
    sim.deploy(make_dag(chain="a b"), live=True)
    sim.step()
    marks.mark(sim.ws, "d", "a", "2026-01-10", TaskState.SUCCESS)
    assert sim.running == ["b 01-10"]

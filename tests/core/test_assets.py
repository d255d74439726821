"""DAGs that are scheduled on assets, in the simulation."""

import random
from collections import Counter
from datetime import timedelta

import pytest
import sqlalchemy as sa

from scheduler import Asset, AssetOrTimeSchedule, CronDataIntervalTimetable
from scheduler.actions import assets, dags, lineage, marks, upkeep
from scheduler.actions.backfill import steer
from scheduler.assets import store as stored_assets
from scheduler.common.workloads import Result
from scheduler.core.engine.engine import Engine
from scheduler.core.engine.in_flight import Scope
from scheduler.core.model.states import TaskState
from scheduler.core.runs import store as runs
from scheduler.store import tables
from tests.support.sim import at, make_dag

A, B, C = Asset("a"), Asset("b"), Asset("c")


def producer(asset, **task):
    return make_dag(f"make_{asset.name}", chain=asset.name, task={"outlets": [asset], **task})


def deploy(sim, schedule, live=True, **options):
    sim.deploy(producer(A), producer(B), producer(C))
    sim.deploy(make_dag(schedule=schedule, **options), live=live)


def update(sim, name, day):
    sim.trigger(f"2026-01-{day:02}", f"make_{name}")
    sim.finish(f"{name} 01-{day:02}")


def consumed(sim, dag_id="d"):
    """Return each run's events, as "asset day"."""
    sim.step()
    with sim.ws.db.read() as tx:
        found = [stored_assets.consumed_by(tx, run) for run in reversed(runs.search(tx, dag_id))]
    return [[f"{event.name} {event.data_interval_start.day}" for event in events] for events in found]


def why(sim):
    return " ".join(str(value) for row in sim.why() for value in row.values())


def test_a_list_needs_an_update_to_each_asset(sim):
    deploy(sim, [A, B])
    update(sim, "a", 2)
    update(sim, "a", 3)
    assert consumed(sim) == []
    assert "waits for an update to: b. Already updated: a." in why(sim)
    update(sim, "b", 5)
    assert consumed(sim) == [["a 2", "a 3", "b 5"]]


def test_the_run_spans_the_windows_of_its_sources(sim):
    deploy(sim, A & B)
    update(sim, "a", 5)
    update(sim, "b", 2)
    assert sim.windows() == [(at("2026-01-02"), at("2026-01-06"))]
    assert sim.runs()[0]["run_type"] == "asset_triggered"


def test_conditions_nest(sim):
    deploy(sim, A | (B & C))
    update(sim, "b", 1)
    assert "waits for an update to: a | c." in why(sim)
    update(sim, "c", 2)
    update(sim, "a", 3)
    assert consumed(sim) == [["b 1", "c 2"], ["a 3"]]


@pytest.mark.parametrize("result", [Result.FAILED, Result.SKIPPED])
def test_only_a_success_updates_an_asset(sim, result):
    deploy(sim, [A])
    sim.trigger("2026-01-01", "make_a")
    sim.finish("a 01-01", result)
    assert consumed(sim) == []


def test_runs_of_one_instant_take_neither_each_others_date_nor_a_point(sim):
    sim.now = at("2026-01-11")
    deploy(sim, AssetOrTimeSchedule(timetable=CronDataIntervalTimetable("@daily", "UTC"), assets=[A]))
    update(sim, "a", 1)
    update(sim, "a", 2)
    sim.wait(days=1)
    assert [(run["run_type"], run["logical_date"] - at("2026-01-11")) for run in sim.runs()[1:]] == [
        ("scheduled", timedelta()),
        ("asset_triggered", timedelta(microseconds=1)),
        ("asset_triggered", timedelta(microseconds=2)),
    ]


def test_a_run_on_assets_waits_for_the_windows_that_it_depends_on(sim):
    deploy(sim, [A], depends_on=["make_b"])
    update(sim, "a", 2)
    assert sim.running == []
    update(sim, "b", 2)
    assert sim.running == ["t 01-11"]


def test_a_run_on_assets_turns_stale_like_any_other(sim):
    deploy(sim, [A], depends_on=["make_b"])
    update(sim, "b", 2)
    update(sim, "a", 2)
    sim.drain()
    sim.clear("2026-01-02", "2026-01-02", "make_b")
    assert "stale" in [row["kind"] for row in sim.why(sim.runs()[0]["run_id"])]


def test_lineage_shows_the_edges_through_assets(sim):
    deploy(sim, [A])
    assert [(edge.upstream, edge.downstream, edge.asset) for edge in lineage.edges(sim.ws, "d")] == [
        ("make_a", "d", A.name)
    ]


def test_events_gather_at_the_cap(sim):
    deploy(sim, [A], max_active_runs=1)
    for day in (1, 2, 3):
        update(sim, "a", day)
    assert "max_active_runs=1" in why(sim)
    sim.drain()
    assert consumed(sim) == [["a 1"], ["a 2", "a 3"]]


def test_events_wait_for_a_paused_dag(sim):
    deploy(sim, [A], live=False)
    update(sim, "a", 1)
    update(sim, "a", 2)
    assert consumed(sim) == []
    assert "It is paused" in why(sim)
    dags.unpause(sim.ws, "d")
    assert "1 run is now due." in sim.notes
    assert consumed(sim) == [["a 1", "a 2"]]


def test_skip_missed_drops_the_waiting_events(sim):
    deploy(sim, [A], live=False)
    update(sim, "a", 1)
    dags.unpause(sim.ws, "d", skip_missed=True)
    update(sim, "a", 2)
    assert consumed(sim) == [["a 2"]]


def test_events_wait_for_a_broken_file(sim):
    deploy(sim, [A])
    sim.break_file()
    update(sim, "a", 1)
    assert consumed(sim) == []
    sim.deploy(make_dag(schedule=[A]))
    assert consumed(sim) == [["a 1"]]


def test_a_backfill_in_the_foreground_leaves_its_events_for_a_scheduler(sim):
    deploy(sim, [A])
    scope = Scope(steer.create(sim.ws, sim.draft("2026-01-01", "2026-01-02", "make_a")))
    sim.engine = Engine(sim.session, sim.settings, sim.executor, sim.log, scope=scope)
    sim.drain()
    assert consumed(sim) == []
    sim.restart()
    assert consumed(sim) == [["a 1", "a 2"]]


@pytest.mark.parametrize("has_failed", [True, False])
def test_marking_a_success_updates_the_asset_once(sim, has_failed):
    deploy(sim, [A])
    sim.trigger("2026-01-01", "make_a")
    sim.fail("a 01-01") if has_failed else sim.step()
    for _ in range(2):
        marks.mark(sim.ws, "make_a", "a", "2026-01-01", TaskState.SUCCESS)
        assert consumed(sim) == [["a 1"]]


def test_an_attempt_that_was_cleared_as_it_ended_updates_nothing(sim):
    deploy(sim, [A])
    sim.trigger("2026-01-01", "make_a")
    sim.step()
    sim.executor.end(*sim.executor.running, Result.SUCCESS)
    sim.clear(dag_id="make_a")
    assert consumed(sim) == []
    sim.drain()
    assert consumed(sim) == [["a 1"]]


def test_cleaning_keeps_the_events_that_are_still_needed(sim):
    deploy(sim, A & B)
    for day, result in ((1, Result.SUCCESS), (2, Result.FAILED)):
        update(sim, "a", day)
        update(sim, "b", day)
        sim.finish("t 01-11", result)
    update(sim, "a", 3)
    update(sim, "a", 4)
    sim.wait(days=2)
    upkeep.clean(sim.ws, sim.now, dry_run=False)
    update(sim, "b", 5)
    assert consumed(sim) == [[], ["a 2", "b 2"], ["a 3", "a 4", "b 5"]]


def test_a_name_and_a_uri_are_one_asset(sim):
    sim.deploy(make_dag(schedule=[Asset("s3://lake/orders/")]), make_dag("e", [Asset.ref(name="a")]), live=True)
    sim.deploy(producer(Asset("a", "s3://lake/orders")))
    update(sim, "a", 1)
    assert consumed(sim) == consumed(sim, "e") == [["a 1"]]
    assert [(view.asset.name, view.scheduled_dags) for view in assets.list_assets(sim.ws)] == [("a", ["d", "e"])]


def test_an_idle_pass_asks_nothing_about_assets(sim):
    deploy(sim, [A, B])
    update(sim, "a", 1)
    statements = []
    sa.event.listen(sim.session.connection, "before_cursor_execute", lambda *args: statements.append(args[2]))
    sim.wait(minutes=1)
    assert statements
    assert not [statement for statement in statements if "asset" in statement]


@pytest.mark.parametrize("seed", range(4))
def test_each_event_is_consumed_exactly_once_whatever_crashes(sim, seed):
    chance = random.Random(seed)
    sim.deploy(producer(A, retries=1, retry_delay=1), producer(B))
    sim.deploy(
        make_dag("either", A | B, "c", task={"outlets": [C]}, max_active_runs=1),
        make_dag("both", [A, C], max_active_runs=2),
        live=True,
    )
    days = {"make_a": list(range(1, 11)), "make_b": list(range(1, 11))}
    for _ in range(60):
        roll = chance.random()
        if roll < 0.3 and days[dag_id := chance.choice(list(days))]:
            day = f"2026-01-{days[dag_id].pop():02}"
            sim.backfill(day, day, dag_id) if roll < 0.1 else sim.trigger(day, dag_id)
        elif roll < 0.4:
            chance.choice([dags.pause, dags.unpause])(sim.ws, chance.choice(["either", "both"]))
        elif roll < 0.5:
            sim.now += timedelta(seconds=2)
        elif sim.executor.running:
            result = Result.FAILED if roll > 0.92 else Result.SUCCESS
            sim.executor.end(chance.choice(list(sim.executor.running)), result)
        if chance.random() < 0.6:
            sim.crash(chance.choice(["sql", "sql", "sql", "start", "forget"]), chance.randrange(40))
        else:
            sim.step()
    for dag_id in ("either", "both"):
        dags.unpause(sim.ws, dag_id)
    sim.drain()
    sim.wait(seconds=5)
    sim.drain()

    with sim.ws.db.read() as tx:
        events = {asset.name: stored_assets.events_of(tx, asset.spec) for asset in (A, B, C)}
        succeeded = sa.select(tables.run.c.run_id, tables.task.c.task_id).join(tables.task)
        succeeded = succeeded.where(tables.task.c.state == "success", tables.task.c.task_id != "t")
        sources = Counter((event.source_run_id, event.name) for found in events.values() for event in found)
        assert sources == Counter(map(tuple, tx.execute(succeeded)))
        assert events["c"]

        for dag_id, names in (("either", "ab"), ("both", "ac")):
            taken = []
            for run in reversed(runs.search(tx, dag_id)):
                own = stored_assets.consumed_by(tx, run)
                assert run.window == (min(e.data_interval_start for e in own), max(e.data_interval_end for e in own))
                assert dag_id == "either" or {event.name for event in own} == set(names)
                assert not run.on_point
                taken += [event.id for event in own]
            sent = sorted((event.id, name) for name in names for event in events[name])
            assert taken == [event_id for event_id, _ in sent[: len(taken)]]
            left = {name for _, name in sent[len(taken) :]}
            assert left == {key.name for key in stored_assets.pending(tx, dag_id)}
            assert len(left) < (1 if dag_id == "either" else 2)

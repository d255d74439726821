"""Versions, and the windows that a deploy outdates. It is 11 January 2026, 12:00 UTC."""

from dataclasses import replace
from datetime import timedelta

import pytest

from scheduler.actions import dags, history, upkeep, versions
from scheduler.actions.backfill.dry_run import dry_run
from scheduler.admin import retiring
from scheduler.catalog.readers import Declared, Reading
from scheduler.catalog.versions import seconds_to_stand
from scheduler.cli.words import command
from scheduler.common.code import Code, Manifest, digest
from scheduler.common.workloads import Result
from scheduler.core.model.states import Reprocess
from scheduler.parsing.specs import dag_spec
from scheduler.store import dags as stored_dags
from scheduler.wording.backfills import summary
from tests.support.sim import make_dag, typed


def deploy(sim, chain="a b c", dag_id="d", options=None, **commands):
    dag = make_dag(dag_id, chain=chain, **{"task": {"retries": 1, "retry_delay": 0}} | (options or {}))
    for task_id, text in commands.items():
        dag.task_dict[task_id].bash_command = text
    sim.now += timedelta(seconds=1)
    sim.deploy(dag)
    return sim.ws.dag(dag_id)[0].code_version


def ran(sim, first="2026-01-01", last="2026-01-03", dag_id="d", **options):
    before = len(sim.started)
    sim.backfill(first, last, dag_id, **options)
    sim.drain()
    return sorted(sim.started[before:])


def outdated(sim, dag_id="d"):
    sim.step()
    found = history.find_gaps(sim.ws, dag_id).outdated
    return found and (found.count, " ".join(found.tasks))


def test_a_run_keeps_its_version_through_a_deploy_and_a_retry_and_ends_outdated(sim):
    old = deploy(sim)
    sim.backfill("2026-01-01", "2026-01-02", max_active_runs=1)
    sim.finish("a 01-01")
    new = deploy(sim, "a b", a="fixed")
    sim.fail("b 01-01")
    sim.drain()
    assert [workload.code_version for workload in sim.executor.started] == [old] * 4 + [new] * 2
    assert ([run["code_version"] for run in sim.runs()], outdated(sim)) == ([old, new], (1, "a"))


def test_a_deploy_starts_nothing_leaves_the_gaps_as_they_are_and_a_rollback_undoes_it(sim):
    first = deploy(sim)
    ran(sim)
    gaps = history.find_gaps(sim.ws, "d").found
    deploy(sim, b="fixed")
    assert (outdated(sim), sim.running, history.find_gaps(sim.ws, "d").found) == ((3, "b"), [], gaps)
    assert "3 windows are outdated: b changed" in sim.answers()["outdated"]
    assert "is outdated: b changed" in sim.answers("2026-01-02")["outdated"]
    ran(sim, "2026-01-04", "2026-01-04")
    assert (deploy(sim), outdated(sim)) == (first, (1, "b"))


def test_only_the_changed_tasks_and_those_after_them_run_again(sim):
    deploy(sim)
    ran(sim, last="2026-01-01")
    deploy(sim, c="fixed")
    ran(sim, "2026-01-02", "2026-01-02")
    deploy(sim, b="fixed", c="fixed")
    ran(sim, "2026-01-03", "2026-01-03")
    remedy = history.find_gaps(sim.ws, "d").outdated.remedy
    assert command(remedy).endswith("--to-date 2026-01-02T00:00:00+00:00 --reprocess-behavior outdated")
    assert ran(sim, last="2026-01-04", reprocess=Reprocess.OUTDATED) == ["b 01-01", "b 01-02", "c 01-01", "c 01-02"]
    assert (outdated(sim), sim.outcomes(4)) == (None, ["rerun", "rerun", "not outdated", "not outdated"])


def test_a_new_task_outdates_and_runs_alone_and_a_removed_one_is_remembered(sim):
    deploy(sim, "a b")
    ran(sim, last="2026-01-01")
    deploy(sim, "a")
    assert outdated(sim) is None
    ran(sim, "2026-01-02", "2026-01-02")
    deploy(sim, "a b")
    assert (outdated(sim), ran(sim, reprocess=Reprocess.OUTDATED)) == ((1, "b"), ["b 01-02"])


def test_a_cascade_takes_the_readers_and_a_running_total(sim):
    deploy(sim, "a")
    deploy(sim, "x", "total", {"depends_on": ["d"], "task": {"depends_on_past": True}})
    ran(sim, last="2026-01-01")
    deploy(sim, "a", a="fixed")
    ran(sim, "2026-01-02", "2026-01-02")
    ran(sim, last="2026-01-02", dag_id="total")
    assert ran(sim, reprocess=Reprocess.OUTDATED, cascade=True) == ["a 01-01", "x 01-01", "x 01-02"]


@pytest.mark.parametrize(("pulls", "tasks"), [((), "b c"), (("a",), "a b c")])
def test_after_a_clean_the_whole_run_goes_again_only_if_it_needs_xcoms(sim, monkeypatch, pulls, tasks):
    def with_pulls(dag):
        spec = dag_spec(dag)
        return replace(spec, tasks=spec.tasks | {"c": replace(spec.tasks["c"], pulls=pulls)})

    monkeypatch.setattr("tests.support.sim.dag_spec", with_pulls)
    deploy(sim)
    ran(sim, last="2026-01-01")
    upkeep.clean(sim.ws, sim.now + timedelta(seconds=1), dry_run=False)
    ran(sim, "2026-01-02", "2026-01-02")
    deploy(sim, b="fixed")
    said = summary(dry_run(sim.ws, sim.draft("2026-01-01", "2026-01-02", reprocess=Reprocess.OUTDATED)))
    assert ("In 1 window the XComs" in said) == bool(pulls)
    assert ran(sim, reprocess=Reprocess.OUTDATED) == sorted(
        [*(f"{t} 01-01" for t in tasks.split()), "b 01-02", "c 01-02"]
    )


def test_a_clear_takes_todays_code_also_in_a_running_run(sim):
    deploy(sim)
    sim.backfill("2026-01-01", "2026-01-01")
    sim.finish("a 01-01")
    new = deploy(sim, "a b c e", a="fixed", b="fixed")
    sim.clear(task_regex="b")
    sim.drain()
    assert [(w.task_id, w.code_version) for w in sim.executor.started[2:]] == [("b", new), ("c", new), ("e", new)]
    assert outdated(sim) == (1, "a")


def test_a_file_that_changed_under_a_run_outdates_it_for_good(sim):
    deploy(sim)
    sim.backfill("2026-01-01", "2026-01-01")
    sim.finish("a 01-01", changed_file="dbt/a.sql")
    sim.drain()
    deploy(sim, a="other")
    deploy(sim)
    assert "ran while dbt/a.sql changed" in sim.answers()["outdated"]
    assert (len(ran(sim, reprocess=Reprocess.OUTDATED)), outdated(sim)) == (3, None)


def test_an_old_version_that_no_longer_loads_uses_its_tasks_tries(sim):
    deploy(sim, "a")
    sim.backfill("2026-01-01", "2026-01-01")
    for turn in range(5):
        sim.finish("a 01-01", Result.NOT_STARTED, reason="d.py:1: no module")
        assert sim.states() == {"01-01": "failed" if turn == 4 else "running"}
        sim.wait(seconds=2)
        deploy(sim, "a", a=f"turn {turn}" if turn else "true")


def test_marked_windows_count_as_made_by_the_version_of_their_day(sim):
    deploy(sim)
    ran(sim, "2026-01-01", "2026-01-01")
    ran(sim, "2026-01-05", "2026-01-05")
    deploy(sim, a="fixed")
    ran(sim, "2026-01-02", "2026-01-04", mark_success=True)
    assert outdated(sim) == (2, "a")
    deploy(sim, a="fixed", c="fixed")
    assert outdated(sim) == (5, "a c")


def test_accepting_ends_what_is_outdated_or_stale_until_something_else_changes(sim):
    for dag_id, reads in {"src": [], "mid": ["src"], "d": ["mid"]}.items():
        deploy(sim, "a", dag_id, {"depends_on": reads})
        ran(sim, dag_id=dag_id)
    ran(sim, dag_id="src", reprocess=Reprocess.COMPLETED)
    deploy(sim, "a", "d", {"depends_on": ["mid"]}, a="fixed")

    def stale():
        return sum(gap.windows for gap in history.find_gaps(sim.ws, "d").found if gap.kind == "stale")

    assert history.accept(sim.ws, "d", typed("2026-01-02"), None, "small") == ("d", 2, 2)
    assert (outdated(sim), stale()) == ((1, "a"), 1)
    ran(sim, "2026-01-03", "2026-01-03", "src", reprocess=Reprocess.COMPLETED)
    assert (outdated(sim), stale()) == ((1, "a"), 2)
    with sim.ws.db.read() as tx:
        assert tx.exec_driver_sql("SELECT note FROM audit WHERE action = 'dags accept'").scalar() == "small"


def test_versions_are_listed_and_cleaned_away_once_nothing_refers_to_them(sim):
    first = deploy(sim)
    ran(sim)
    second, third = deploy(sim, b="try"), deploy(sim, b="try", c="fixed")

    def listed():
        return [(view.record.version, view.changed_tasks, view.windows) for view in versions.list_versions(sim.ws, "d")]

    assert listed() == [(first, [], 3), (second, ["b"], 0), (third, ["c"], 0)]
    ran(sim, reprocess=Reprocess.OUTDATED)
    ran(sim, "2026-01-04", "2026-01-04")
    upkeep.clean(sim.ws, sim.now + timedelta(days=1), dry_run=False)
    assert listed() == [(third, [], 4)]
    with sim.ws.db.read() as tx:
        assert tx.exec_driver_sql("SELECT count(*) FROM code_file").scalar() == 3


def test_a_rename_keeps_what_is_outdated_and_lets_a_waiting_run_go_on(sim):
    deploy(sim, options={"task": {"retries": 1}})
    ran(sim)
    sim.backfill("2026-01-04", "2026-01-04")
    sim.fail("a 01-04")
    sim.delete_file()
    new = deploy(sim, dag_id="e", c="fixed")
    retiring.rename(sim.ws, "d", "e")
    sim.wait(minutes=10)
    sim.drain()
    assert (outdated(sim, "e"), sim.executor.started[-1].code_version) == ((3, "c"), new)


def test_what_changes_while_the_source_does_not_outdates_nothing(sim):
    def read(source, **commands):
        dag = make_dag(chain="a b")
        for task_id, text in commands.items():
            dag.task_dict[task_id].bash_command = text
        sim.deploy(dag, source=source)

    read("one", a="as the old library had it")
    ran(sim)
    read("one", a="as the new one has it")
    read("two", a="as the new one has it", b="fixed")
    assert outdated(sim) == (3, "b")


HELPER = b"def one():\n    return 1\n\n\ndef two():\n    return 2\n"


@pytest.mark.parametrize(
    ("chain", "helper", "loose_ends", "seconds"),
    [
        ("a b", HELPER, (), 0),
        ("a b c", HELPER.replace(b"return 2", b"return 3"), (), 1.5),
        ("a c", HELPER.replace(b"    return 1\n\n\n", b" pass\n"), (), 1.5),
        ("a b", HELPER.replace(b"return 2", b"return"), (), 1.5),
        ("a", HELPER + b"#", (), 10),
        ("a b", b"", (), 10),
        ("a b", HELPER[:24], (), 10),
        ("a b", HELPER + b"import late", ("late",), 10),
    ],
)
def test_a_deploy_that_looks_half_copied_must_stand_for_longer(sim, chain, helper, loose_ends, seconds):
    def reading(chain, helper, loose_ends=()):
        code = Code(Manifest("d.py", {"helper.py": digest(helper)}, {}, loose_ends), {"helper.py": helper})
        declared = Declared(dag_spec(make_dag(chain=chain)), "d.py", 1, {})
        return Reading("d.py", {"d.py": "1"}, [declared], digest(helper), code=code)

    sim.catalog(lambda publisher: publisher.publish(reading("a b", HELPER), ()))
    new = reading(chain, helper, loose_ends)
    with sim.ws.db.read() as tx:
        assert seconds_to_stand(tx, new, new.dags, stored_dags.of_file(tx, "d.py")) == seconds
    assert dags.import_errors(sim.ws) == []

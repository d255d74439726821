from datetime import datetime, timedelta, timezone

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from scheduler.common.errors import UserError
from scheduler.common.project import Project, Settings
from scheduler.core.runs import store as runs
from scheduler.store import control, schema, tables
from scheduler.store.database import Database
from tests.support.sim import at, make_dag


def test_the_migrations_build_exactly_the_declared_schema(sim):
    with sim.ws.db.read() as tx:
        context = MigrationContext.configure(tx, opts={"version_table": schema.VERSION_TABLE, "compare_type": True})
        assert compare_metadata(context, tables.metadata) == []
        for table in tables.metadata.tables.values():  # which alembic doesn't compare
            assert (
                sa.inspect(tx).get_pk_constraint(table.name)["constrained_columns"] == table.primary_key.columns.keys()
            )
    assert ScriptDirectory(schema.MIGRATIONS).get_current_head() == schema.VERSION


@pytest.mark.parametrize(("version", "message"), [("9999", "newer minisched"), ("0000", "Run `minisched db migrate`")])
def test_a_database_of_another_version_is_refused(tmp_path, database_url, version, message):
    schema.ensure_schema(db := Database(Project(tmp_path, Settings(database_url=database_url))))
    with db.write() as tx:
        tx.execute(sa.text(f"UPDATE {schema.VERSION_TABLE} SET version_num = '{version}'"))
    with pytest.raises(UserError, match=message):
        schema.ensure_schema(db)


def test_another_programs_tables_are_left_alone(tmp_path, database_url):
    db = Database(Project(tmp_path, Settings(database_url=database_url)))
    with db.engine.begin() as tx:
        tx.execute(sa.text("CREATE TABLE dag (theirs INTEGER)"))
    with pytest.raises(UserError, match="another program's table 'dag'"):
        schema.ensure_schema(db, upgrade=True)
    assert sa.inspect(db.engine).get_table_names() == ["dag"]


def test_commands_that_race_to_an_empty_database_all_succeed(site):
    site.bash_dag("true")
    racers = [site.start("dags list") for _ in range(4)]
    assert [racer.wait(60) for racer in racers] == [0] * 4, [racer.text for racer in racers]
    assert all("@daily" in racer.text for racer in racers)


def test_an_instant_keeps_its_meaning_and_a_naive_one_is_refused(sim):
    with sim.ws.db.write() as tx:
        control.update(tx, last_pass=datetime(2026, 1, 1, 8, tzinfo=timezone(timedelta(hours=2))))
        assert control.get(tx).last_pass.isoformat() == "2026-01-01T06:00:00+00:00"
        with pytest.raises(sa.exc.StatementError, match="no time zone"):
            control.update(tx, last_pass=datetime(2026, 1, 1))


def test_a_change_from_a_state_that_has_passed_is_refused(sim):
    sim.deploy(make_dag())
    sim.trigger("2026-01-01")
    with sim.ws.db.read() as tx:
        seen_queued = runs.at(tx, "d", at("2026-01-01"))
    sim.step()
    with pytest.raises(tables.Outdated), sim.ws.db.write() as tx:
        runs.fail_queued(tx, seen_queued, "too late", sim.now)
    assert sim.states() == {"01-01": "running"}


@pytest.mark.parametrize(
    "nonsense",
    [
        {"state": "running", "spec_id": None},
        {"state": "success", "owed": True},
        {"state": "running", "awaits": at("2026-01-01")},
        {"state": "queued", "end_date": at("2026-01-01")},
        {"run_type": "marked"},
        {"windows": 2},
    ],
    ids=lambda values: ",".join(values),
)
def test_the_schema_forbids_a_run_that_makes_no_sense(sim, nonsense):
    sim.deploy(make_dag(), live=True)
    sim.step()
    with pytest.raises(sa.exc.IntegrityError), sim.ws.db.engine.begin() as tx:
        tx.execute(tables.run.update().values(nonsense))

"""A read sees one instant, whatever is committed meanwhile."""

import sqlalchemy as sa

from scheduler.actions.why import why
from scheduler.store import control, locks
from tests.support.sim import make_dag


def test_why_is_right_with_a_pass_between_any_two_of_its_queries(sim):
    def commit_a_pass(connection, *_):
        if connection is not sim.session.connection and not in_pass:
            in_pass.append(True)
            for label in sim.running[:1]:
                sim.finish(label)
            sim.step()
            in_pass.clear()

    in_pass = []
    sim.deploy(make_dag(chain="a b"))
    sim.backfill("2025-01-01", "2025-12-31", max_active_runs=2)
    sim.step()
    sa.event.listen(sim.ws.db.engine, "after_cursor_execute", commit_a_pass)
    try:
        answers = why(sim.ws, "d")
    finally:
        sa.event.remove(sim.ws.db.engine, "after_cursor_execute", commit_a_pass)
    assert len({answer.run_id for answer in answers} - {None}) == 2


def test_the_reads_of_a_snapshot_agree_until_it_ends(db):
    def revision(db):
        with db.read() as tx:
            return control.revision(tx)

    with db.snapshot() as still:
        before = revision(still)
        with db.write():
            pass
        assert (revision(still), revision(db)) == (before, before + 1)
    assert revision(still) == before + 1


def test_a_connection_that_has_read_writes_after_the_last_writer(db):
    with locks.Session(db) as session:
        with session.transaction(writes=False) as tx:
            control.revision(tx)
        with session.transaction(writes=True) as tx:
            assert db.file or tx.exec_driver_sql("SHOW transaction_isolation").scalar() == "read committed"

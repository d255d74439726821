"""What a backfill says of the DAGs above and below it. `a` feeds `b`, which feeds `c`."""

import pytest

from scheduler.core.model.states import Reprocess
from tests.support.chains import deploy


@pytest.fixture
def chain(sim):
    deploy(sim, "a")
    deploy(sim, "b", "a")
    deploy(sim, "c", "b")
    sim.backfill("2026-01-01", "2026-01-05", "a", cascade=True)
    sim.drain()
    return sim


def notes_on(sim, dag_id, reprocess, last="2026-01-05", **options):
    sim.notes.clear()
    sim.draft("2026-01-01", last, dag_id, reprocess=reprocess, **options)
    return "\n".join(note for note in sim.notes if "left alone" not in note)


@pytest.mark.parametrize("cascade", [False, True])
def test_it_names_stale_inputs_that_would_keep_it_stale(chain, cascade):
    chain.clear("2026-01-02", "2026-01-03", "a")
    chain.drain()
    said = notes_on(chain, "c", Reprocess.STALE, cascade=cascade)
    assert "It reads stale windows of b" in said
    assert (
        "b --from-date 2026-01-02T00:00:00+00:00 --to-date 2026-01-03T00:00:00+00:00 --reprocess-behavior stale" in said
    )
    assert notes_on(chain, "b", Reprocess.STALE, cascade=True) == ""


def test_it_names_inputs_that_are_lacking_unless_it_fills_them(chain):
    assert "windows of b that are missing" in notes_on(chain, "c", Reprocess.NONE, "2026-01-06")
    assert notes_on(chain, "c", Reprocess.NONE, "2026-01-06", fill_upstream=True) == ""


def test_it_names_the_readers_of_what_it_reruns(chain):
    assert "The runs of b, c that read these windows will be stale" in notes_on(chain, "a", Reprocess.COMPLETED)
    assert notes_on(chain, "a", Reprocess.COMPLETED, cascade=True) == ""
    assert notes_on(chain, "a", Reprocess.STALE) == ""

"""Today's code opens what each release stored, and still offers all that it offered.

What is right is what the release itself printed. `tests/data/README.md` says how a release is recorded.
"""

import json
import re
import shutil
import sys
from contextlib import closing

import pytest

from tests.support import releases
from tests.support.redis import Broker
from tests.support.releases import RELEASES, Snapshot, differences

pytestmark = pytest.mark.parametrize("release", releases.recorded_releases())


@pytest.fixture(params=["sqlite", "postgres"])
def snapshot(request, release):
    return Snapshot(release, request.param)


@pytest.fixture
def upgraded(request, snapshot, local):
    if snapshot.database == "postgres":
        local.set(database_url=request.getfixturevalue("postgres_url"))
    snapshot.restore(local)
    local.ok("db migrate")
    return local


@pytest.fixture
def broker(snapshot, skip):
    """The project on Postgres uses Celery."""
    if snapshot.database == "sqlite":
        yield None
        return
    if not shutil.which("redis-server"):
        skip("An upgrade with Celery is not tested: redis-server is not installed")
    with closing(Broker()) as broker:
        yield broker


def assert_same(recorded, given):
    found = list(differences(recorded, given))
    assert not found, "\n".join(found)


def test_the_commands_show_the_stored_project_as_the_release_did(upgraded, snapshot):
    recorded = snapshot.read("commands.json")
    # Release 517c88c counted a cascade once for each of its DAGs, though it listed it once.
    is_open = [row["state"] in ("queued", "running", "paused") for row in recorded["backfill list -o json"]["out"]]
    recorded["status -o json"]["out"][0]["open_backfills"] = sum(is_open)
    assert_same(recorded, releases.read_with_commands(upgraded))


def test_the_api_shows_the_stored_project_as_the_release_did(upgraded, snapshot):
    assert_same(snapshot.read("api.json"), releases.read_with_api(upgraded))


def test_the_work_in_flight_ends_and_can_be_steered_as_under_the_release(broker, upgraded, snapshot):
    assert_same(snapshot.read("finished.json"), releases.finish(upgraded, broker))
    assert upgraded.states("half_done") == ["success"] * 6
    assert_same(snapshot.read("steered.json"), releases.steer(upgraded))


def test_every_name_flag_setting_and_route_is_still_offered(release):
    record = RELEASES / release / "interface.json"
    promised = json.loads(record.read_text())
    offered = releases.interface(sys.executable, record)
    assert promised.keys() - offered.keys() == set()
    lost = [f"{entry}: {name}" for entry, names in promised.items() for name in names if name not in offered[entry]]
    assert lost == []


def test_the_record_has_rows_in_every_table(release):
    dump = (RELEASES / release / "postgres/database.sql").read_text(encoding="utf-8")
    tables = set(re.findall(r"^CREATE TABLE (\S+)", dump, re.MULTILINE))
    assert tables
    assert set(re.findall(r"^INSERT INTO (\S+)", dump, re.MULTILINE)) == tables


def test_a_run_that_was_left_under_a_cancelled_backfill_is_released(request, snapshot, local):
    if snapshot.database == "postgres":
        local.set(database_url=request.getfixturevalue("postgres_url"))
    snapshot.restore(local)
    local.sql("UPDATE run SET state = 'queued' WHERE paced_by = 3 AND state = 'running'")
    local.ok("db migrate")
    assert local.sql("SELECT paced_by FROM run WHERE dag_id = 'killed' AND state = 'queued'") == [(None,)]
    assert local.rows(f"dags why killed {releases.DAY}")[-1]["kind"] == "due"

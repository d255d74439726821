import gc
import shutil
import sys
import tempfile
import zlib
from contextlib import closing
from functools import cache

import pytest
import sqlalchemy as sa
from hypothesis import HealthCheck, settings

from scheduler.common.project import Project, Settings
from scheduler.store.database import Database
from scheduler.store.schema import ensure_schema
from tests.support import warm
from tests.support.inline_dags import Inline
from tests.support.postgres import Cluster, find_binaries
from tests.support.redis import Broker
from tests.support.sim import Sim
from tests.support.site import Site

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")
    parser.addoption("--both-databases", action="store_true", help="run every test that can on SQLite and on Postgres")
    parser.addoption("--cold", action="store_true", help="start every process as a fresh interpreter")
    parser.addoption("--pipeline-days", type=int, default=6, help="days that the providers' pipeline backfills, to 31")
    parser.addoption("--stack", default=".venv/stack", metavar="VENV", help="the environment with dbt and Cosmos")
    parser.addoption("--vault", metavar="PROGRAM", help="also test the secrets backend of this Vault or OpenBao")
    parser.addoption("--simulations", type=int, metavar="N", help="run N random simulations, not the seeded few")


def pytest_collection_modifyitems(config, items):
    """To save time, most tests that can run on both databases run on one, which their name decides.

    Those of the store and of earlier releases always run on both, and so do all in a run of simulations.
    """
    items[:] = [item for item in items if all(config.getoption(*mark.args) for mark in item.iter_markers("needs"))]
    items.sort(key=lambda item: item.path.name != "test_stack.py")  # The longest begins first.
    gc.freeze()  # Otherwise each full collection goes through all that the tests have imported.
    if config.getoption("--both-databases") or config.getoption("--simulations"):
        return
    names = {item.nodeid for item in items}

    def is_wanted(item):
        on_sqlite, on_postgres = item.nodeid.replace("postgres", "sqlite"), item.nodeid.replace("sqlite", "postgres")
        has_twin = on_sqlite != on_postgres and names.issuperset([on_sqlite, on_postgres])
        if not has_twin or item.path.parent.name in ("store", "compatibility"):
            return True
        return item.nodeid == (on_sqlite if zlib.crc32(on_sqlite.encode()) % 3 else on_postgres)

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)


@pytest.fixture(scope="session", autouse=True)
def warm_servers(request):
    if request.config.getoption("--cold") or sys.platform != "linux":
        yield
        return
    with tempfile.TemporaryDirectory(prefix="minisched-warm-") as folder, warm.servers(folder):
        warm.folder = folder
        yield


@pytest.fixture(autouse=True)
def cold(request, monkeypatch):
    if request.node.get_closest_marker("cold"):
        monkeypatch.setattr(warm, "folder", None)


@pytest.fixture(scope="session")
def skip(request):
    return pytest.fail if request.config.getoption("--no-skips") else pytest.skip


@pytest.fixture(scope="session")
def cluster(skip):
    if not find_binaries():
        skip("Postgres is not tested: its server binaries (initdb) are not installed")
    with closing(Cluster()) as cluster:
        yield cluster


@pytest.fixture
def broker(skip):
    if not shutil.which("redis-server"):
        skip("Celery is not tested: redis-server is not installed")
    with closing(Broker()) as broker:
        yield broker


@pytest.fixture(scope="module")
def browser(skip):
    from playwright.sync_api import expect, sync_playwright

    if not (
        program := next(
            filter(None, map(shutil.which, ["chromium-headless-shell", "chromium", "chromium-browser"])), None
        )
    ):
        skip("The web page is not tested in a browser: chromium is not installed")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, request):
    """It may not fail, break its policy, or ask another host. Its timers run fast, unless the test is `real_time`."""
    marker = request.node.get_closest_marker("screen")
    with browser.new_context(**marker.kwargs if marker else {}) as context:
        page, faults = context.new_page(), []
        if not request.node.get_closest_marker("real_time"):
            page.add_init_script(
                "{ const real = setTimeout; setTimeout = (f, ms) => real(f, ms <= 2000 ? ms / 8 : ms); }"
            )
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        yield page
    assert faults == []


@pytest.fixture
def postgres_url(cluster):
    return cluster.empty_database()


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    return f"sqlite:///{tmp_path}/test.db" if request.param == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture(scope="session")
def migrated(request, tmp_path_factory):
    @cache
    def make(kind):
        url = "sqlite:///test.db" if kind == "sqlite" else request.getfixturevalue("cluster").new_database("shared")
        db = Database(Project(tmp_path_factory.mktemp(kind), Settings(database_url=url)))
        if db.file:  # as for the tests' Postgres, since no power is cut here
            sa.event.listen(db.engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous = OFF"))
        ensure_schema(db)
        return db

    return make


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, migrated):
    """A database that many tests use in turn."""
    return migrated(request.param)


@pytest.fixture
def sim(tmp_path, db):
    with closing(Sim(tmp_path, db)) as sim:
        yield sim


@pytest.fixture
def inline(tmp_path, migrated):
    """A simulation on SQLite whose tasks really run, in this process."""
    with Inline.opened(tmp_path, migrated("sqlite")) as inline:
        yield inline


@pytest.fixture
def site(tmp_path, database_url):
    """A project on each database in turn."""
    with closing(Site(tmp_path / "project", database_url)) as site:
        yield site


@pytest.fixture
def local(tmp_path):
    """A project on its default SQLite file, for what has nothing to do with the database."""
    with closing(Site(tmp_path / "project")) as site:
        yield site


@pytest.fixture(scope="class")
def shared(tmp_path_factory):
    """Like `local`, for a class of tests that each look at one part of a result that is slow to make."""
    with closing(Site(tmp_path_factory.mktemp("shared") / "project")) as site:
        yield site

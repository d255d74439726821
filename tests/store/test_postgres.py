"""Postgres as others have set it up: its settings, its encodings, its addresses, and a pooler before it."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from urllib.parse import quote

import pytest

from scheduler.common.errors import Unavailable, UserError
from scheduler.common.instants import utcnow
from scheduler.common.project import Project, Settings
from scheduler.process.launcher import child_environment
from scheduler.store import control, locks
from scheduler.store.database import Database
from scheduler.store.schema import ensure_schema
from tests.support.postgres import PASSWORD, Pooler, find_pgbouncer, free_port
from tests.support.site import until

ADVISORY_LOCKS = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"


@pytest.fixture
def connect(tmp_path):
    with ExitStack() as stack:

        def connect(url):
            db = Database(Project(tmp_path, Settings(database_url=url)))
            stack.callback(db.engine.dispose)
            return db

        yield connect


@pytest.fixture
def ready(postgres_url, connect):
    """A database that is set up, reached directly."""
    ensure_schema(db := connect(postgres_url))
    return db


@pytest.fixture
def set_default(cluster):
    """Change a setting for the sessions that begin from now on."""
    yield lambda setting: cluster.execute(f"ALTER DATABASE postgres SET {setting}")
    cluster.execute("BEGIN READ WRITE; ALTER DATABASE postgres RESET ALL; COMMIT")


@pytest.fixture
def start_pooler(cluster, skip):
    if not find_pgbouncer():
        skip("Poolers are not tested: pgbouncer is not installed")
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(closing(Pooler(cluster, **settings)))


def ask(db, query):
    with db.read() as tx:
        return tx.exec_driver_sql(query).scalar()


# Settings


def test_instants_are_read_under_any_date_style(ready, postgres_url, connect, set_default):
    set_default("DateStyle = 'SQL, DMY'")
    now = utcnow()
    with connect(postgres_url).write() as tx:
        control.update(tx, last_pass=now)
        assert control.get(tx).last_pass == now


def test_a_writer_that_waited_its_turn_succeeds_under_any_isolation_level(ready, postgres_url, connect, set_default):
    set_default("default_transaction_isolation = serializable")
    db = connect(postgres_url)

    def write():
        with db.write() as tx:
            return control.revision(tx)

    with ThreadPoolExecutor() as threads:
        with db.write() as tx:
            first = control.revision(tx)
            second = threads.submit(write)
            until(lambda: ask(ready, "SELECT count(*) FROM pg_locks WHERE NOT granted"))
        assert second.result() == first + 1


@pytest.mark.parametrize(
    ("name", "theirs", "ours"),
    [
        ("synchronous_commit", "off", "on"),
        ("synchronous_commit", "remote_apply", "remote_apply"),
        ("statement_timeout", "5s", "0"),
        ("idle_session_timeout", "5s", "0"),
        ("client_encoding", "LATIN1", "UTF8"),
    ],
)
def test_a_default_gives_way_if_it_weakens_a_promise(cluster, connect, set_default, name, theirs, ours):
    set_default(f"{name} = '{theirs}'")
    assert ask(connect(cluster.url()), f"SHOW {name}") == ours


def test_a_database_that_was_read_only_is_written_to_once_it_is_not(ready, postgres_url, connect, set_default, cluster):
    set_default("default_transaction_read_only = on")
    db = connect(postgres_url)
    with pytest.raises(Unavailable, match="names the primary server"), db.write():
        pass
    cluster.execute("BEGIN READ WRITE; ALTER DATABASE postgres RESET ALL; COMMIT")
    with db.write():
        pass


def test_a_search_path_without_a_schema_is_named(postgres_url, connect, set_default):
    set_default("search_path = nowhere")
    with pytest.raises(UserError, match="search_path names a schema"):
        ensure_schema(connect(postgres_url))


def test_a_search_path_that_hides_our_tables_begins_no_second_history(ready, postgres_url, connect, set_default):
    set_default("search_path = information_schema")
    with pytest.raises(UserError, match="tables in the schema public"):
        ensure_schema(connect(postgres_url))


def test_a_schema_that_the_address_names_gets_tables_of_its_own(cluster, connect):
    ensure_schema(first := connect(url := cluster.new_database("two_schemas")))
    with first.write() as tx:
        tx.exec_driver_sql("CREATE SCHEMA second")
    ensure_schema(connect(f"{url}?options=-csearch_path%3Dsecond"))
    assert ask(first, "SELECT count(*) FROM second.control") == 1


def test_a_sql_ascii_database_keeps_any_text(cluster, connect):
    db = connect(cluster.new_database("plain", "ENCODING SQL_ASCII LOCALE 'C' TEMPLATE template0"))
    ensure_schema(db)
    with db.write() as tx:
        control.update(tx, host="Zürich → 東京")
        assert control.get(tx).host == "Zürich → 東京"


def test_a_database_that_cannot_hold_all_text_is_not_set_up(cluster, connect):
    db = connect(cluster.new_database("western", "ENCODING LATIN1 LOCALE 'C' TEMPLATE template0"))
    with pytest.raises(UserError, match="has the encoding LATIN1"):
        ensure_schema(db)


def test_an_old_sqlite_is_named(connect, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(UserError, match=r"needs 3\.35"):
        connect("sqlite:///test.db")


# Addresses


@pytest.mark.parametrize(
    "hosts", ["127.0.0.1:{closed},127.0.0.1:{port}", "[::1]:{closed},127.0.0.1:{port}", "{folder}:{port}"]
)
def test_libpqs_ways_to_name_hosts_work(cluster, connect, hosts):
    hosts = hosts.format(closed=free_port(), port=cluster.port, folder=quote(str(cluster.root), safe=""))
    assert ask(connect(f"postgresql://tester:{PASSWORD}@{hosts}/postgres"), "SHOW port") == str(cluster.port)


def test_of_several_hosts_one_that_is_read_only_is_passed_over(cluster, connect, set_default):
    set_default("default_transaction_read_only = on")
    db = connect(cluster.url().removesuffix("/postgres") + f",127.0.0.1:{free_port()}/postgres")
    with pytest.raises(Unavailable, match=r"session is read-only.*Connection refused"):
        ask(db, "SELECT 1")


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("me:hunter2@{host},{host}/x", "Can't use the database postgresql://me:***@/x?host=127.0.0.1,127.0.0.1&port="),
        ("me@{host},{host}/x?password=hunter2", "Can't use the database"),
        ("me@{host},{host}/x?password=x@hunter2", "%40"),
        ("me:hunter2@{host}/x?sslmod=require", 'invalid connection option "sslmod"'),
        ("me:hunter2@/x?host=127.0.0.1,127.0.0.1&port=1,2,3", "each host one port"),
    ],
)
def test_a_fault_in_an_address_is_named_without_the_password(connect, address, message):
    with pytest.raises(UserError) as caught:
        ensure_schema(connect("postgresql://" + address.format(host=f"127.0.0.1:{free_port()}")))
    assert message in str(caught.value)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("address", "left"),
    [
        ("me@corp:hunter2@a:1,b:2/x", "me@corp@a:1,b:2/x"),
        ("me:hunter2@[::1]:1,b:2/x?application_name=a@b", "me@[::1]:1,b:2/x?application_name=a@b"),
        ("%2Frun:1/x?sslpassword=hunter2&password=hunter2&user=me", "%2Frun:1/x?user=me"),
    ],
)
def test_tasks_get_the_address_without_its_secrets(tmp_path, monkeypatch, address, left):
    monkeypatch.setenv("COPY", url := f"postgresql://{address}")
    assert child_environment(Project(tmp_path, Settings(database_url=url)))["COPY"] == f"postgresql://{left}"


# Poolers


@pytest.mark.parametrize("round_robin", [0, 1])
def test_no_lock_is_taken_through_a_pooler_that_shares_sessions(ready, start_pooler, connect, round_robin):
    db = connect(start_pooler(pool_mode="transaction", server_round_robin=round_robin).url)
    with db.read(), db.read():  # so that the pooler has two sessions to choose from
        pass
    with pytest.raises(UserError, match="pool in session mode"), locks.Session(db) as session:
        session.try_lock(locks.SCHEDULER)
    assert ask(ready, ADVISORY_LOCKS) == 0


def test_a_pooler_in_session_mode_keeps_a_lock_for_as_long_as_its_holder(ready, start_pooler, connect):
    db = connect(start_pooler(pool_mode="session").url)
    with locks.Session(db) as standby:
        with locks.Session(db) as active:
            assert active.try_lock(locks.SCHEDULER)
            assert not standby.try_lock(locks.SCHEDULER)
        until(lambda: standby.try_lock(locks.SCHEDULER))


def test_a_holder_writes_no_more_once_its_pooler_has_given_its_session_away(ready, start_pooler, connect):
    pooler = start_pooler(pool_mode="session")
    with locks.Session(connect(pooler.url)) as first:
        assert first.try_lock(locks.SCHEDULER)
        pooler.execute("SET pool_mode = 'transaction'")
        with first.transaction(writes=True):  # at whose end the session goes back to the pool
            pass
        with suppress(UserError), locks.Session(connect(pooler.url)) as second:
            second.try_lock(locks.SCHEDULER)
        with pytest.raises(Unavailable, match="Lost the lock"), first.transaction(writes=True):
            pass


def test_work_that_needs_no_lock_goes_through_a_pooler_in_transaction_mode(ready, start_pooler, connect):
    pooler = start_pooler(pool_mode="transaction")
    for db in (connect(pooler.url), connect(pooler.url)):
        for _ in range(8):  # the driver prepares a statement that it has run five times
            with db.write():
                pass


def test_our_settings_hold_in_each_session_that_a_pooler_hands_out(ready, start_pooler, connect, set_default):
    set_default("synchronous_commit = off")
    db = connect(start_pooler(pool_mode="transaction", server_reset_query_always=1).url)
    assert ask(db, "SHOW synchronous_commit") == "on"

"""Each process logs in to Postgres as its parent does, and none waits for a database that turns it away."""

import os

import pytest

from tests.support.postgres import PASSWORD
from tests.support.site import until


@pytest.mark.parametrize(
    ("address", "env"),
    [
        ("", {"PGHOST": "127.0.0.1", "PGPORT": "{port}", "PGUSER": "tester", "PGDATABASE": "postgres", "PGPASSWORD": PASSWORD}),
        ("tester@127.0.0.1:{port}/postgres?passfile=passwords", {}),
        ("?service=ours", {"PGSERVICEFILE": "services", "PGPASSWORD": PASSWORD}),
    ],
    ids=["variables", "password file", "service"],
)  # fmt: skip
def test_a_task_that_has_a_database_of_its_own_still_reaches_ours(
    local, postgres_url, cluster, tmp_path, monkeypatch, address, env
):
    monkeypatch.chdir(tmp_path)  # which is not the project's folder
    (tmp_path / "services").write_text(f"[ours]\nhost=127.0.0.1\nport={cluster.port}\nuser=tester\ndbname=postgres\n")
    (tmp_path / "passwords").write_text(f"*:*:*:*:{PASSWORD}\n")
    os.chmod(tmp_path / "passwords", 0o600)
    local.set(database_url="postgresql://" + address.format(port=cluster.port))
    local.env |= {name: value.format(port=cluster.port) for name, value in env.items()}
    local.write("""
        def t():
            assert "PGPASSWORD" not in os.environ
            os.environ.update(theirs := {"PGPASSWORD": "theirs", "PGDATABASE": "shop", "PGSSLMODE": "require"})
            os.chdir("/")
            Variable.set("rows", "3")
            assert theirs.items() <= os.environ.items()
        with DAG("d"): task(t, execution_timeout=20)()
    """)
    local.ok("dags trigger d")
    local.until_idle()
    assert (local.states(), local.ok("variables get rows").out) == (["success"], "3\n")


@pytest.fixture
def guest(local, postgres_url, cluster):
    """A project whose role can be turned away while it works."""
    cluster.execute(f"CREATE ROLE guest LOGIN PASSWORD '{PASSWORD}'; GRANT ALL ON SCHEMA public TO guest")
    local.set(database_url=postgres_url.replace("tester", "guest"))
    yield local
    local.close()
    cluster.execute("DROP OWNED BY guest; DROP ROLE guest")


def test_a_refused_login_ends_a_scheduler_a_worker_a_backfill_and_a_task(guest, cluster, broker):
    guest.write("""
        def t():
            open(os.environ["SITE"] + "/began", "w").close()
            while not os.path.exists(os.environ["SITE"] + "/go"): time.sleep(0.02)
            Variable.set("rows", "3")
        with DAG("d", schedule="@daily", start_date=START): task(t)()
    """)
    processes = [guest.scheduler(), guest.start("dags backfill d -s 2026-01-01")]
    guest.set(executor="celery", broker_url=broker.url)
    processes.append(guest.start("worker"))
    until(lambda: (guest.home / "began").exists() and "worker_ready" in processes[-1].text)
    cluster.execute("ALTER ROLE guest PASSWORD 'changed'")
    cluster.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'guest'")
    guest.touch("go")
    for process in processes:
        assert process.wait(20) == 1
        assert "password authentication failed" in process.text.splitlines()[-1]
    log = next(guest.home.rglob("t.1.log"))
    until(lambda: "password authentication failed" in log.read_text() and not guest.survivors())
    assert "Waiting" not in log.read_text()


def test_a_denied_permission_ends_the_scheduler(guest, cluster):
    guest.bash_dag("true")
    scheduler = guest.scheduler()
    cluster.execute("REVOKE INSERT ON task FROM guest")
    guest.ok("dags unpause d")
    assert scheduler.wait(20) == 1
    assert "permission denied for table task" in scheduler.text.splitlines()[-1]

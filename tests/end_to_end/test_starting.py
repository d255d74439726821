"""What the commands that keep running wait for at their start, and what they refuse."""

import re
import shutil
import subprocess
from contextlib import closing

import httpx
import pytest

from scheduler.executors.celery import broker as celery_side
from tests.support import postgres, redis
from tests.support.postgres import Pooler, find_pgbouncer, free_port
from tests.support.site import until


@pytest.fixture(scope="module")
def broker(skip, tmp_path_factory):
    """A Redis that also speaks TLS, with a certificate for localhost that it signed itself."""
    if not (shutil.which("redis-server") and shutil.which("openssl")):
        skip("Starting with Celery is not tested: redis-server or openssl is not installed")
    folder = tmp_path_factory.mktemp("tls")
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost -keyout key -out certificate"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    port = free_port()
    files = ["--tls-cert-file", folder / "certificate", "--tls-key-file", folder / "key"]
    with closing(redis.Broker("--tls-port", str(port), "--tls-auth-clients", "no", *files)) as broker:
        broker.tls_port = port
        broker.certificate = folder / "certificate"
        yield broker


@pytest.fixture
def site(local, postgres_url, broker):
    local.set(database_url=postgres_url, executor="celery", broker_url=broker.url, web_port=0)
    return local


def get(url):
    return httpx.get(url, trust_env=False, timeout=40)


def test_a_scheduler_waits_for_postgres_and_then_serves_its_page(local, postgres_url, cluster):
    local.set(database_url=postgres_url, web_port=0, metrics_port=(port := free_port()))
    cluster.stop()
    try:
        scheduler = local.start("scheduler --web --log-format json")
        until(lambda: scheduler.events("scheduler_waiting") or scheduler.poll())
        assert "minisched_alive 0" in get(f"http://127.0.0.1:{port}/metrics").text
    finally:
        cluster.start()
    until(lambda: scheduler.events("scheduler_started"))
    assert get(re.search(r"http://\S+", scheduler.text)[0] + "api/v2/monitor/health").status_code == 200


def test_a_worker_waits_for_redis(site, broker):
    broker.close()
    try:
        worker = site.start("worker --log-format json")
        until(lambda: worker.events("worker_waiting") or worker.poll())
        assert "Can't use the broker" in worker.events("worker_waiting")[0]["cause"]
    finally:
        broker.start()
    until(lambda: worker.events("worker_ready"))


@pytest.mark.parametrize("command", ["worker", "web"])
def test_sigterm_ends_the_wait_for_postgres(site, command):
    site.set(database_url=f"postgresql://127.0.0.1:{free_port()}/x")
    process = site.start(command)
    until(lambda: "Connection refused" in process.text)
    process.terminate()
    assert process.wait(40) == 0


def test_until_idle_does_not_wait_for_postgres(local):
    local.set(database_url=f"postgresql://127.0.0.1:{free_port()}/x")
    assert "Connection refused" in local.call("scheduler --until-idle").err


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        (postgres.PASSWORD, "wrong-pw", "password authentication failed"),
        (r"/postgres$", "/absent", 'database "absent" does not exist'),
        (r"$", "?sslmode=require", "does not support SSL"),
    ],
)
def test_a_postgres_that_turns_us_away_is_not_waited_for(local, cluster, right, wrong, message):
    local.set(database_url=re.sub(right, wrong, cluster.url()))
    assert message in local.call("scheduler").err


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("redis://:wrong-pw@127.0.0.1:{broker.port}", "invalid username-password pair"),
        ("redis://:wrong-pw/x@127.0.0.1:{broker.port}", "%2F"),
        ("rediss://:wrong-pw@localhost:{broker.tls_port}", "self-signed certificate"),
        ("rediss://:wrong-pw@127.0.0.1:{broker.tls_port}?ssl_ca_certs={broker.certificate}", "mismatch"),
    ],
)
def test_a_broker_that_cannot_be_used_is_named_without_its_password(site, broker, address, message):
    site.set(broker_url=address.format(broker=broker))
    done = site.call("scheduler --until-idle")
    assert message in done.err
    assert "wrong-pw" not in done.err


@pytest.mark.parametrize("option", ["ssl_cert_reqs=none", "ssl_ca_certs={broker.certificate}"])
def test_the_address_can_accept_a_brokers_certificate(broker, option):
    celery_side.check(f"rediss://:{redis.PASSWORD}@localhost:{broker.tls_port}?{option.format(broker=broker)}")


@pytest.mark.parametrize(
    ("mode", "command", "message"),
    [
        ("transaction", "scheduler --until-idle", "pool in session mode"),
        ("transaction", "dags backfill d -s 2026-01-01", "pool in session mode"),
        ("statement", "scheduler", "statement pooling"),
    ],
)
def test_no_task_starts_behind_a_pooler_that_shares_sessions(
    local, postgres_url, cluster, skip, mode, command, message
):
    if not find_pgbouncer():
        skip("Poolers are not tested: pgbouncer is not installed")
    local.bash_dag("echo >> ran", dag="is_paused_upon_creation=False")
    local.set(database_url=postgres_url)
    local.ok("db migrate")
    with closing(Pooler(cluster, pool_mode=mode)) as pooler:
        local.set(database_url=pooler.url)
        assert message in local.call(command).err
    assert not local.lines("ran")

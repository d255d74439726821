"""Alerts that reach a webhook on loopback."""

import socket
import threading

import pytest

from tests.support.postgres import free_port
from tests.support.servers import http_api
from tests.support.site import until


@pytest.fixture
def hook():
    with http_api() as server:
        server.address = f"json://127.0.0.1:{server.server_port}/hook"
        yield server


def test_a_broken_shared_module_is_one_message(site, hook):
    site.set(alert_urls=hook.address, web_url="https://page.example/")
    site.write("TABLE = 1", "shared.py", header="")
    for name in "abc":
        site.write(f"import shared\nwith DAG('{name}', schedule='@daily'): EmptyOperator(task_id='t')", f"{name}.py")
    assert len(site.rows("dags list")) == 3
    site.write("TABLE = (", "shared.py", header="")
    scheduler = site.scheduler()
    until(lambda: len(scheduler.events("import_error")) >= 3)
    site.sql("update dag_file set error_since = '2026-01-01 00:00:00' where error is not null")  # a minute passes
    site.ok("pools set wake 1")
    until(lambda: site.ok("pools set wake 1") and scheduler.events("alert_sent"))
    scheduler.terminate()
    scheduler.wait()
    site.until_idle()
    (message,) = hook.posted
    assert "a.py, b.py, c.py" in message["message"] and "shared.py:1" in message["message"]
    assert message["message"].endswith("https://page.example/")


def test_an_alert_outlives_a_kill_and_a_silent_address_delays_nothing(local, hook):
    local.bash_dag("[ {{ ds }} != 2026-01-01 ]")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        local.set(alert_urls=f"json://127.0.0.1:{silent.getsockname()[1]}/?rto=60")
        local.ok("dags trigger d -l 2026-01-01")
        scheduler, accepted = local.scheduler(), []
        threading.Thread(target=lambda: accepted.append(silent.accept()), daemon=True).start()
        until(lambda: accepted)
        local.ok("dags trigger d -l 2026-01-02")
        until(lambda: local.states() == ["failed", "success"])
        scheduler.kill()
        scheduler.wait()
    local.set(alert_urls=f"{hook.address}, json://127.0.0.1:{free_port()}/secret-path")
    log = local.until_idle()
    assert [message["title"] for message in hook.posted] == ["minisched: 1 failed run in d"]
    assert "alert_not_sent" in log and "secret-path" not in log


def test_a_backfill_in_the_foreground_tells_of_its_failure(local, hook):
    local.bash_dag("false")
    local.set(alert_urls=hook.address)
    assert local.call("dags backfill d -s 2026-01-01 -e 2026-01-03").status == 1
    assert ["3 runs failed" in message["message"] for message in hook.posted] == [True]


def test_alerts_test_says_which_address_failed(local, hook):
    assert "no address" in local.call("alerts test").err
    local.set(alert_urls=f'["{hook.address}", "json://127.0.0.1:{free_port()}/"]')
    done = local.call("alerts test")
    assert (done.status, len(hook.posted)) == (1, 1) and "address 2 of alert_urls didn't" in done.err
    local.set(alert_urls="nonsense://secret")
    assert "Apprise doesn't know address 1" in (error := local.call("scheduler").err) and "secret" not in error


def test_log_url_leads_to_the_page(inline):
    inline.set(web_url="https://page.example")
    inline.run("with DAG('d'): PythonOperator(task_id='t', python_callable=lambda ti: ti.log_url)")
    assert (
        inline.returned() == "https://page.example/dags/d/runs/manual__2026-01-01T00:00:00+00:00/log?task=t&attempt=1"
    )

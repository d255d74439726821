"""Tokens for some DAGs, and the page under a path."""

import shutil
import subprocess
from contextlib import closing, contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from scheduler.actions import tokens
from tests.support import chains
from tests.support.browser import press
from tests.support.postgres import free_port
from tests.support.sim import Sim, make_dag
from tests.support.site import until
from tests.support.web import TOKEN, serving, text, write_log

RANGE = {"from_date": "2026-01-01T00:00:00Z", "to_date": "2026-01-02T00:00:00Z"}


def test_a_token_for_some_dags_sees_all_and_changes_only_those(sim, web):
    for name, upstream in (("team_a_raw", ""), ("mart", "team_a_raw")):
        chains.deploy(sim, name, upstream)
    sim.backfill("2026-01-01", "2026-01-02", "team_a_raw", cascade=True)
    sim.drain()
    sim.wait(hours=1)
    sim.clear("2026-01-01", "2026-01-01", "team_a_raw")
    sim.drain("team_a_raw 01-01")
    web.headers["Authorization"] = f"Bearer {tokens.add(sim.ws, 'a', read_only=False, dags=['team_a_*'])}"
    restate = RANGE | {"dag_id": "team_a_raw", "reprocess_behavior": "completed"}
    refused = [
        web.patch("/api/v2/dags/mart", json={"is_paused": False}),
        web.post("/api/v2/dags/mart/dagRuns", json={"logical_date": None}),
        web.post("/api/v2/dags/mart/clearTaskInstances", json={"dry_run": False, "only_failed": False}),
        web.post("/api/v2/backfills", json=restate | {"cascade": True}),
        web.post("/api/v2/plan", json={}),
    ]
    assert [(reply.status_code, "mart" in reply.json()["detail"]) for reply in refused] == [(403, True)] * 5
    assert web.post("/pools/size", data={"name": "p", "slots": 1}).status_code == 403
    assert (sim.running, len(sim.backfills())) == ([], 1)
    assert "Trigger" not in text(web.get("/dags/mart")) and "Trigger" in text(web.get("/dags/team_a_raw"))
    assert web.post("/api/v2/backfills", json=restate).status_code == 200


@contextmanager
def nginx(folder, port, target):
    """It serves `target` under /sched, and nothing else."""
    temporary = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (settings := folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid {folder}/nginx.pid; events {{}}
        http {{ access_log off; {temporary}
            server {{ listen 127.0.0.1:{port};
                location /sched/ {{ proxy_pass {target}; }} location / {{ return 404; }} }} }}
    """)
    with subprocess.Popen([NGINX, "-e", "stderr", "-c", settings]) as process:
        try:
            until((folder / "nginx.pid").exists)
            yield
        finally:
            process.terminate()


NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")


@pytest.mark.parametrize("ending", ["", "/"], ids=["path passed on", "path taken off"])
def test_the_page_works_under_a_path_behind_nginx(tmp_path, migrated, page, skip, ending):
    if not NGINX:
        skip("The page is not tested behind a proxy: nginx is not installed")
    address = f"http://127.0.0.1:{(port := free_port())}/sched"
    with (
        closing(Sim(tmp_path, migrated("sqlite"), web_url=address)) as sim,
        serving(sim.ws) as web,
        nginx(tmp_path, port, f"{web.base_url}{ending}"),
    ):
        strays = []
        page.on("request", lambda request: request.url.startswith(address) or strays.append(request.url))
        sim.deploy(make_dag())
        page.goto(f"{address}/login?token={TOKEN}")
        expect(page.locator("main")).to_contain_text("All is right")
        page.get_by_role("link", name="d", exact=True).click()
        press(page, "Trigger")
        press(page, "Trigger")
        page.wait_for_url(f"{address}/dags/d/runs/manual*")
        write_log(sim, "first\n")
        page.get_by_role("link", name="Log 1").click()
        write_log(sim, "second\n")
        expect(page.locator("#log")).to_contain_text("second")
        assert httpx.get(f"{address}/api/v2/dags", headers=web.headers, trust_env=False).json()["total_entries"] == 1
        press(page, "Sign out")
        expect(page.get_by_label("Token")).to_be_visible()
        assert strays == []

import re

import httpx
import pytest
import sqlalchemy as sa

from scheduler.actions import tokens, views
from scheduler.common.errors import Conflict, Invalid
from scheduler.store import tables
from tests.support.sim import make_dag
from tests.support.web import TOKEN

FROM_OUR_PAGE = {"Sec-Fetch-Site": "same-origin"}


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


def signed_in(web, secret):
    client = httpx.Client(base_url=web.base_url, headers=FROM_OUR_PAGE, trust_env=False, verify=False)
    assert client.get("/login", params={"token": secret}).status_code == 303
    return client


def everything(sim):
    with sim.ws.db.read() as tx:
        return {table.name: tx.execute(sa.select(table)).all() for table in tables.metadata.sorted_tables}


def test_a_token_is_stored_hashed_and_its_name_is_in_the_audit_log(sim, web):
    sim.deploy(make_dag())
    secret = tokens.add(sim.ws, "ci", read_only=False)
    assert web.patch("/api/v2/dags/d", json={"is_paused": False}, headers=bearer(secret)).status_code == 200
    assert web.patch("/api/v2/dags/d", json={"is_paused": True}).status_code == 200
    assert [(one.actor, one.via) for one in views.changes(sim.ws, "d")] == [("web_token", "api"), ("ci", "api")]
    assert secret not in repr(everything(sim))
    with pytest.raises(Conflict):
        tokens.add(sim.ws, "ci", read_only=True)
    with pytest.raises(Invalid):
        tokens.add(sim.ws, "web_token", read_only=True)


def test_deleting_a_token_ends_its_sessions_at_once(sim, web):
    secret = tokens.add(sim.ws, "ci", read_only=False)
    browser, other = signed_in(web, secret), signed_in(web, TOKEN)
    assert browser.get("/").status_code == 200
    tokens.delete(sim.ws, "ci")
    tokens.add(sim.ws, "ci", read_only=False)
    assert [client.get("/").status_code for client in (browser, other)] == [401, 200]
    assert web.get("/api/v2/dags", headers=bearer(secret)).status_code == 401


def test_signing_out_ends_the_session_on_the_server(web):
    browser = signed_in(web, TOKEN)
    cookies = dict(browser.cookies)
    browser.post("/logout")
    browser.cookies.update(cookies)
    assert browser.get("/").status_code == 401


def test_a_read_only_token_changes_nothing_through_any_route(sim, web):
    sim.deploy(make_dag())
    sim.backfill("2026-01-01", "2026-01-02")
    secret = tokens.add(sim.ws, "viewer", read_only=True)
    browser = signed_in(web, secret)
    routes = [
        (method, path) for path, methods in web.get("/openapi.json").json()["paths"].items() for method in methods
    ]
    routes += [
        ("post", path) for path in ("/dags/d/schedule", "/dags/d/runs", "/dags/d/backfills", "/backfills/1/pause")
    ]
    before = everything(sim)
    for method, path in routes:
        path = re.sub(r"\{.*?\}", "1", path.replace("{dag_id}", "d"))
        for reply in (web.request(method, path, headers=bearer(secret)), browser.request(method, path)):
            assert (reply.status_code == 403) == (method != "get"), (method, path)
    assert len(routes) > 20 and everything(sim) == before

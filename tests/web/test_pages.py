import html
import re
from datetime import timedelta

import pytest
from dateutil.relativedelta import relativedelta

from scheduler.model.workloads import Outcome, Result
from scheduler.parsing.specs import dag_spec
from scheduler.web.render import schedule_words
from tests.support.sim import make_dag
from tests.support.web import TOKEN

MARKUP = "<img src=x onerror=alert(1)>"
RUN = "/dags/d/runs/2026-01-01T00:00:00+00:00"
sqlite_only = pytest.mark.parametrize("db", ["sqlite"], indirect=True)


def text(reply):
    assert reply.status_code == 200, reply.text
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", reply.text)).split())


@sqlite_only
def test_every_route_but_health_needs_the_token_and_no_other_site_can_use_the_cookie(sim, web):
    sim.deploy(make_dag())
    documented = web.get("/openapi.json").json()["paths"]
    del web.headers["Authorization"]
    asked = [(method, re.sub(r"{\w+}", "1", path)) for path, methods in documented.items() for method in methods]
    asked += [
        ("get", path) for path in ("/", "/openapi.json", "/dags/d", f"{RUN}/log.txt?task=t", "/static/%2e%2e/app.py")
    ]
    let_in = {path: reply.status_code for m, path in asked if (reply := web.request(m, path)).status_code != 401}
    assert (len(asked), let_in) == (24, {"/api/v2/monitor/health": 200, "/static/%2e%2e/app.py": 404})
    assert web.get("/", headers={"Authorization": "Bearer tökén".encode()}).status_code == 401
    assert web.get("/login?token=wrong").status_code == 401

    cookie = web.get(f"/login?token={TOKEN}").headers["set-cookie"]
    assert ("HttpOnly" in cookie, TOKEN in cookie, web.get("/").status_code) == (True, False, 200)
    ours = str(web.base_url)
    for headers in (
        {},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Origin": ours, "Sec-Fetch-Site": "same-site"},
    ):
        assert web.post("/dags/d/runs", headers=headers).status_code == 403
    assert sim.runs() == []
    assert web.post("/dags/d/runs", headers={"Origin": ours}).status_code == 200
    web.post("/logout", headers={"Origin": ours})
    assert web.get("/").status_code == 401


def test_what_users_wrote_is_shown_as_text(sim, web):
    sim.deploy(make_dag(description=MARKUP, tags=[MARKUP]))
    sim.trigger("2026-01-01", conf={MARKUP: MARKUP}, run_id=MARKUP)
    sim.backfill("2026-01-02", "2026-01-02", conf={"a": MARKUP})
    sim.step()
    for token, workload in sim.executor.running.items():
        sim.executor.outcomes[token] = Outcome(Result.FAILED, MARKUP)
        (log := sim.project.log_file(*workload.log)).parent.mkdir(parents=True)
        log.write_bytes(f"\x1b[31m{MARKUP}".encode() + b"\xff")
    sim.step()
    pages = "/", f'/?q=">{MARKUP}', "/dags/d", "/backfills/1", RUN, f"{RUN}/log?task=t", f"/dags/{MARKUP}"
    replies = [web.get(path, headers={"Accept": "text/html"}) for path in pages]
    replies.append(web.post("/dags/d/backfills/preview", data={"from_date": MARKUP, "to_date": "2026-01-01"}))
    for reply in replies:
        assert (MARKUP in reply.text, html.escape(MARKUP) in reply.text) == (False, True), reply.url
        assert "default-src 'self'" in reply.headers["Content-Security-Policy"]
    whole = web.get(f"{RUN}/log.txt?task=t")
    assert (whole.headers["Content-Type"][:10], whole.content[-1]) == ("text/plain", 0xFF)


@sqlite_only
def test_a_log_of_a_gigabyte_opens_at_its_tail_and_is_followed_by_whole_characters(sim, web):
    sim.deploy(make_dag())
    sim.trigger("2026-01-01")
    sim.step()
    (log := sim.project.log_file(*sim.executor.started[0].log)).parent.mkdir(parents=True)
    with log.open("wb", buffering=0) as file:
        file.seek(2**30)
        file.write(b"the end \xc3")
        page = web.get(f"{RUN}/log?task=t").text
        assert ("the end </pre>" in page, len(page) < 300_000) == (True, True)
        file.write(b"\xa9")
    end = re.search(r'data-end="(\d+)"', page)[1]
    assert web.get(f"{RUN}/log.json?task=t&start={end}").json()["text"] == "é"


def test_an_hourly_dags_gap_shows_in_the_year_and_in_the_month(sim, web):
    sim.deploy(make_dag(schedule="@hourly", start_date="2026-01-10"))
    sim.backfill("2026-01-10", "2026-01-10 19:00")
    sim.backfill("2026-01-11", "2026-01-11 11:00")
    sim.drain()
    year = web.get("/dags/d")
    assert re.findall(r'class="mark (partial|missing)" title="([^"]*)"', year.text) == [
        ("partial", "2026-01-10 00:00 UTC to 2026-01-10 23:00 UTC: 20 success, 4 missing")
    ]
    assert "No scheduler is running" in text(year)
    month = web.get("/dags/d?zoom=month").text
    assert re.findall(r'class="mark missing" title="2026-01-10 (\d\d)', month) == ["20", "21", "22", "23"]
    assert web.get("/dags/d?at=1900-01-01&until=2999-12-31").status_code == 200


def test_a_backfills_points_are_paged_through_those_reached_and_those_not(sim, web):
    sim.deploy(make_dag(schedule="@hourly"))
    sim.backfill("2026-01-01", "2026-01-10", max_active_runs=3)
    sim.fail("t 01-01")
    pages = [
        re.findall(r'<td>(?:<a [^>]*>)?<time datetime="([^"]*)', web.get(f"/backfills/1?page={n}").text)
        for n in (1, 2, 3, 4)
    ]
    assert (list(map(len, pages)), len(set().union(*pages))) == ([100, 100, 17, 0], 217)
    assert text(web.get("/backfills/1?only=failed")).count("00 UTC created") == 1


@sqlite_only
def test_the_dialog_gives_the_notes_in_its_own_labels_and_the_command(sim, web):
    sim.deploy(make_dag(schedule="0 6 * * *", chain="a b"))
    fields = {
        "from_date": " 2026/1/2 ",
        "to_date": "2026-01-04",
        "task_regex": "^a$",
        "downstream": "on",
        "max_rate": "",
    }
    said = text(
        web.post("/dags/d/backfills/preview", data=fields | {"max_active_runs": "", "dag_run_conf": '{"a": 1}'})
    )
    assert "2 to create, 0 to rerun" in said and "use “To” 2026-01-04T06:00:00+00:00" in said
    flags = """--from-date 2026/1/2 --to-date 2026-01-04 --task-regex '^a$' --downstream --dag-run-conf '{"a": 1}'"""
    assert f"minisched backfill create --dag-id d {flags} Copy" in said
    refused = web.post("/dags/d/backfills", data=fields | {"task_regex": "("})
    assert (refused.status_code, "not a valid regular expression" in refused.json()["detail"]) == (422, True)
    assert sim.running == []


@sqlite_only
def test_the_buttons_clear_retry_change_the_cap_and_cancel(sim, web):
    sim.deploy(make_dag(chain="a b"))
    sim.backfill("2026-01-01", "2026-01-03", max_active_runs=1, max_failures=1)
    sim.fail("a 01-01")
    assert "“Pause after failures” is 1" in text(web.get("/backfills/1"))
    web.post("/backfills/1/retry")
    web.post("/backfills/1/cap", data={"max_active_runs": 2})
    assert sim.running == ["a 01-01", "a 01-02"]
    web.post("/backfills/1/cancel", data={"kill": "on"})
    assert sim.states() == {"01-01": "failed", "01-02": "failed"}
    assert web.post(f"{RUN}/clear", data={"task": "a"}).json()["notes"][0] == "2 task(s) cleared."
    assert sim.running == ["a 01-01"]
    waiting = web.post("/dags/d/runs", data={"logical_date": "2026-02-01"}).json()["go"]
    assert "its window is open until 2026-02-02" in text(web.get(waiting))


@pytest.mark.parametrize(
    ("schedule", "words"),
    [
        ("0 6 * * *", "Every day at 06:00 (UTC)"),
        ("*/5 * * * *", "Every 5 minutes (UTC)"),
        (timedelta(hours=1), "Every hour"),
        (timedelta(minutes=90), "Every 1 hour 30 minutes"),
        (relativedelta(months=3), "Every 3 months (UTC)"),
        (None, "When triggered"),
    ],
)
def test_a_schedule_in_words(schedule, words):
    assert schedule_words(dag_spec(make_dag(schedule=schedule)).schedule) == words

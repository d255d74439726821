import html
import random
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import combinations, pairwise, product

import pytest
from dateutil.relativedelta import relativedelta

from scheduler import Asset
from scheduler.actions import dags, pools, tokens
from scheduler.common.workloads import Outcome, Result
from scheduler.parsing.specs import dag_spec
from scheduler.web.ui import terminal
from scheduler.web.ui.graph_layout import Node, layout
from scheduler.wording.schedules import schedule_words
from tests.support import chains
from tests.support.sim import make_dag
from tests.support.web import TOKEN, previewed, text, write_log

MARKUP = "<img src=x onerror=alert(1)>"
RUN = "/dags/d/runs/2026-01-01T00:00:00+00:00"
sqlite_only = pytest.mark.parametrize("db", ["sqlite"], indirect=True)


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
    assert (len(asked), let_in) == (31, {"/api/v2/monitor/health": 200, "/static/%2e%2e/app.py": 404})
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
    sim.deploy(make_dag(description=MARKUP, tags=[MARKUP], params={MARKUP: MARKUP}))
    sim.trigger("2026-01-01", conf={MARKUP: MARKUP}, run_id=MARKUP)
    sim.backfill("2026-01-02", "2026-01-02", conf={"a": MARKUP})
    sim.step()
    for token, workload in sim.executor.running.items():
        sim.executor.outcomes[token] = Outcome(Result.FAILED, MARKUP)
        (log := sim.project.log_file(*workload.log)).parent.mkdir(parents=True)
        log.write_bytes(f"\x1b[31m{MARKUP}".encode() + b"\xff")
    sim.step()
    web.post(
        f"{RUN}/mark", data={"task": "t", "state": "failed", "seen": "failed 1", "note": MARKUP}
    ).raise_for_status()
    pages = "/", f'/?q=">{MARKUP}', "/dags/d", "/backfills/1", RUN, f"{RUN}/log?task=t", f"/dags/{MARKUP}"
    pages += (
        f'/?tag=">{MARKUP}',
        "/dags/d/runs",
        f'/dags/d/backfills?from_date=">{MARKUP}',
        f"{RUN}/clear?task={MARKUP}",
    )
    refused = web.post("/dags/d/runs", data={"logical_date": MARKUP}).json()
    assert (MARKUP in refused["html"], html.escape(MARKUP) in refused["html"]) == (False, True)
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
        assert ("the end </span></pre>" in page, len(page) < 300_000) == (True, True)
        end = web.get(f"{RUN}/log.json?task=t").json()["end"]
        file.write(b"\xa9")
    assert web.get(f"{RUN}/log.json?task=t&start={end}").json()["text"] == "é"


@sqlite_only
@pytest.mark.parametrize("line", ["é" * 40 + "\n", "€"], ids=["lines", "one line"])
def test_paging_a_log_either_way_shows_all_of_it_in_whole_characters(sim, web, line):
    whole = line * (700_000 // len(line.encode()))
    sim.deploy(make_dag())
    sim.trigger("2026-01-01")
    write_log(sim, whole)
    sim.drain()

    def walk(query, button):
        while query:
            page = web.get(f"{RUN}/log{html.unescape(query[1])}").text
            span = re.search(r"bytes ([\d,]+) to ([\d,]+)", page)
            start, end = (int(number.replace(",", "")) for number in span.groups())
            assert (
                re.sub("<[^>]*>", "", re.search(r"<pre.*</pre>", page, re.S)[0]).encode() == whole.encode()[start:end]
            )
            yield start, end
            query = re.search(f'href="([^"]*)">{button}<', page)

    for spans in (list(walk((0, "?task=t"), "Earlier"))[::-1], list(walk((0, "?task=t&start=0"), "Later"))):
        assert (spans[0][0], spans[-1][1]) == (0, len(whole.encode()))
        assert all(later[0] <= earlier[1] for earlier, later in pairwise(spans))


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        ("\x1b[1;31mred\x1b(B\x1b[m <plain>", '<span class="bold fg1">red</span> &lt;plain&gt;'),
        ("\x1b[38:5:196mred\x1b[0m", '<span class="fg1">red</span>'),
        ("\x1b[38:2::0:200:0ma\nb\x1b[39m", '<span class="fg2">a</span>\n<span class="fg2">b</span>'),
        ("\x1b]8;;http://example.com\x1b\\link\x1b]8;;\x1b\\ \x1b]0;title\x07text", "link text"),
        ("10%\r50%\r\x1b[K100%\r\ndone\r\n", "100%\ndone\n"),
    ],
)
def test_a_terminals_escapes(printed, shown):
    assert "".join(block for _, block in terminal.blocks(printed.encode(), 0)) == shown
    assert terminal.plain(printed) == html.unescape(re.sub("<[^>]*>", "", shown))


def test_an_hourly_dags_gap_shows_in_the_year_and_in_the_month(sim, web):
    sim.deploy(make_dag(schedule="@hourly", start_date="2026-01-10"))
    sim.backfill("2026-01-10", "2026-01-10 19:00")
    sim.backfill("2026-01-11", "2026-01-11 11:00")
    sim.drain()
    year = web.get("/dags/d")
    assert re.findall(r'class="mark (mixed|partial|missing)" title="([^"]*)"', year.text) == [
        ("mixed", "2026-01-10 00:00 UTC to 2026-01-10 23:00 UTC: 20 success, 4 missing")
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
    assert (list(map(len, pages)), len(set().union(*pages))) == ([100, 100, 17, 17], 217)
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
    assert web.post(f"{RUN}/clear", data={"task": "a"}).json()["notes"][0] == "2 tasks cleared."
    assert sim.running == ["a 01-01"]
    waiting = web.post("/dags/d/runs", data={"logical_date": "2026-02-01"}).json()["go"]
    assert "its window is open until 2026-02-02" in text(web.get(waiting))


def test_the_server_knows_a_form_that_comes_twice(sim, web):
    sim.deploy(make_dag())
    action = re.search(r'action="([^"]*)"', web.get("/dags/d/runs").text)[1]
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: web.post(action), range(4)))
    assert sorted(reply.status_code for reply in replies) == [200, 409, 409, 409]
    assert [reply.json()["done"] for reply in replies if reply.is_error] == [True] * 3
    assert (len(sim.runs()), action in web.get("/dags/d/runs").text) == (1, False)


@sqlite_only
def test_a_backfill_that_has_grown_since_its_preview_is_not_started(sim, web):
    sim.deploy(make_dag())
    fields = {"from_date": "2026-01-09", "to_date": "2026-02-01"}
    seen = previewed(web, fields)
    sim.wait(days=1)
    assert web.post("/dags/d/backfills", data=fields | {"seen": seen}).status_code == 409
    web.post("/dags/d/backfills", data=fields | {"seen": previewed(web, fields), "max_rate": "30/min"})
    said = text(web.get("/backfills/1"))
    assert "Range 2026-01-09 00:00 UTC to 2026-01-11 00:00 UTC" in said and "Max rate 30/min" in said
    assert "The windows after 2026-01-11 00:00 UTC had not closed then" in said


def test_a_backfill_whose_failed_day_was_mended_says_so(sim, web):
    sim.deploy(make_dag())
    sim.backfill("2026-01-01", "2026-01-02")
    sim.drain("t 01-02")
    assert "Log of t" in text(web.get("/backfills/1"))
    sim.clear("2026-01-02", "2026-01-02")
    sim.drain()
    said = text(web.get("/backfills/1"))
    assert "1 of the 1 window that failed here has succeeded since" in said and "Log of t" not in said


def test_a_long_backfills_picture_still_shows_one_failure(sim, web):
    sim.deploy(make_dag(schedule="*/10 * * * *"))
    sim.backfill("2026-01-01", "2026-01-10", max_active_runs=1)
    sim.fail("t 01-01")
    kinds = re.findall(r'<rect class="(\w+)[^"]*" x="([\d.]+)%"', web.get("/backfills/1").text)
    assert (kinds[0][0], kinds[-1]) == ("not_reached", ("failed", "0.0"))
    sim.deploy(make_dag("e"))
    sim.backfill("2026-01-01", "2026-01-10", "e", mark_success=True)
    assert re.findall(r'<rect class="(\w+)[^"]*" x="0.0%" width="100.0%"', web.get("/backfills/2").text) == ["marked"]


def test_the_list_counts_filters_and_sorts(sim, web):
    chains.deploy(sim, "raw", tags=["core"])
    chains.deploy(sim, "mart", "raw", tags=["core"])
    sim.deploy(make_dag("slow", "0 6 * * *", start_date="2026-01-11", deadline=timedelta(hours=1)), live=True)
    sim.deploy(make_dag("etl"), path="etl.py")
    sim.deploy(make_dag("other"), path="team_b/etl.py")
    sim.break_file("team_b/etl.py")
    sim.backfill("2026-01-01", "2026-01-02", "raw", cascade=True)
    sim.drain()
    sim.clear("2026-01-01", "2026-01-01", "raw")
    sim.trigger("2026-01-05", "etl")
    sim.drain("t 01-05")
    sim.wait(hours=18, minutes=1)
    sim.wait(hours=2)

    def listed(query):
        return re.findall(r'<tr id="dag-(\w+)"', web.get(f"/?{query}").text)

    assert "1 failed 1 late 1 stale 1 broken" in text(web.get("/"))
    assert [listed(f"need={kind}") for kind in ("failed", "late", "stale", "broken")] == [
        ["etl"],
        ["slow"],
        ["mart"],
        ["other"],
    ]
    assert (listed("tag=core"), listed("tag=core&need=stale"), listed("paused=no")) == (
        ["mart", "raw"],
        ["mart"],
        ["slow"],
    )
    assert listed("sort=attention") == ["other", "etl", "slow", "mart", "raw"]
    assert (listed("sort=latest")[:2], listed("sort=next")[0]) == (["slow", "etl"], "slow")
    assert "boom" not in text(web.get("/dags/etl"))
    dags.unpause(sim.ws, "other")
    assert "Next run starts not until its file is mended" in text(web.get("/dags/other"))


@sqlite_only
def test_the_lineage_has_dags_and_assets_with_their_states(sim, web):
    chains.deploy(sim, "raw")
    chains.deploy(sim, "mart", "raw", task={"outlets": [Asset("sales")]})
    sim.deploy(make_dag("export", [Asset("sales")]), make_dag("alone"))
    chains.deploy(sim, "sibling", "raw")
    sim.trigger("2026-01-01", "raw")
    sim.drain("raw 01-01")
    boxes = re.findall(r'<g class="box (\w*)".*?<title>(.*?)<', web.get("/lineage?dag=mart").text, re.S)
    assert boxes == [("failed", "raw"), ("missing", "mart"), ("asset", "asset sales"), ("missing", "export")]
    assert ("sibling" in (said := text(web.get("/lineage"))), "alone" in said) == (True, False)


@sqlite_only
def test_a_wait_links_to_what_holds_it_up(sim, web):
    pools.set_pools(sim.ws, {"db": {"slots": 1}})
    sim.deploy(make_dag(task={"pool": "db"}, max_active_runs=2))
    sim.trigger("2026-01-01", run_id="with/slash")
    sim.trigger("2026-01-02")
    sim.trigger("2026-01-03")
    sim.step()
    for day, words in (("02", "in use, by t of d in run with/slash"), ("03", "one of these ends: with/slash")):
        page = web.get(f"/dags/d/runs/2026-01-{day}")
        assert words in text(page)
        assert web.get(re.search(r'<a href="([^"]*)">with/slash', page.text)[1]).headers["location"] == RUN
    chains.deploy(sim, "mart", "d")
    sim.trigger("2026-01-01", "mart")
    sim.step()
    assert f'<a href="{RUN}">' in web.get("/dags/mart/runs/2026-01-01").text


@sqlite_only
def test_a_read_only_token_is_offered_nothing_that_it_cannot_do(sim, web):
    sim.deploy(make_dag())
    sim.backfill("2026-01-01", "2026-01-03", max_active_runs=1, max_failures=1)
    sim.fail("t 01-01")

    def offered():
        pages = "".join(web.get(path).text for path in ("/", "/dags/d", RUN, "/backfills/1"))
        return {
            address.split("/")[-1] for address in re.findall(r'(?:action|data-dialog|data-backfill)="([^"?]*)', pages)
        }

    assert offered() >= {"schedule", "runs", "backfills", "clear", "mark", "retry", "cap", "cancel", "unpause"}
    web.headers["Authorization"] = f"Bearer {tokens.add(sim.ws, 'viewer', read_only=True)}"
    assert offered() == {"", "logout", "details"}


@sqlite_only
def test_the_calendar_shows_holidays_range_runs_and_marked_windows_from_the_start_on(sim, web):
    sim.deploy(make_dag(start_date="2025-12-20", holidays=["2025-12-25"], max_windows_per_run=3))
    sim.backfill("2026-01-01", "2026-01-03")
    sim.backfill("2026-01-04", "2026-01-05", mark_success=True)
    sim.drain()
    page = web.get("/dags/d").text
    assert re.findall(r'<th scope="row">(\w+ 20\d\d)', page) == ["Dec 2025", "Jan 2026"]
    shown = Counter(re.findall(r'<(?:button|span) class="mark ([^"]*)"', page))
    assert [shown[kind] for kind in ("holiday", "success ranged", "marked")] == [1, 3, 2]


def test_no_box_overlaps_another_and_a_frame_holds_just_its_group():
    chance = random.Random(1)
    for _ in range(100):
        groups = [(), (), ("g",), ("g", "inner"), ("h",)]
        keys = list("abcdefghijkl")
        nodes = [Node(key, [key], dict.fromkeys(chance.sample(keys, 2)), chance.choice(groups)) for key in keys]
        graph = layout(nodes)

        def meet(a, b):
            return a.x < b.x + b.width and b.x < a.x + a.width and a.y < b.y + b.height and b.y < a.y + a.height

        assert not any(meet(*pair) for pair in combinations(graph.boxes, 2))
        for frame, box in product(graph.frames, graph.boxes):
            assert meet(frame, box) == (frame.node.lines[0] in box.node.groups)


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

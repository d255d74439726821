"""In a browser: a page is current or says that it isn't, and what it holds can be found."""

import re

import pendulum
import pytest
from playwright.sync_api import expect

from scheduler.actions import dags
from scheduler.common.workloads import Result
from tests.support import chains
from tests.support.browser import each_way, phone
from tests.support.sim import at, make_dag
from tests.support.web import start_mapped, write_log

RUN = "/dags/d/runs/2026-01-01"
NEW_YORK = pendulum.datetime(2025, 1, 1, tz="America/New_York")


def test_signing_out_leaves_nothing_behind(sim, web, page, visit):
    sim.deploy(make_dag())
    assert visit("/dags/d").headers["cache-control"] == "no-store"
    cookies = page.context.cookies()
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/login")
    page.go_back()
    expect(page.locator("h1")).to_have_text("Sign in")
    page.context.add_cookies(cookies)
    assert visit("/dags/d").status == 401


def test_an_update_that_is_refused_does_not_cut_signing_out_short(sim, page, visit):
    def answer_late(route):
        answer = route.fetch()
        page.evaluate("import('/static/fresh.js').then(({ refresh }) => refresh()).then(() => null)")
        route.fulfill(response=answer)

    sim.deploy(make_dag())
    visit("/dags/d")
    page.route("**/logout", answer_late)
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/login", timeout=10_000)


def test_a_selection_or_a_picked_range_holds_no_update_back(sim, page, visit):
    sim.deploy(make_dag())
    visit("/dags/d")
    page.locator('.calendar [data-from^="2026-01-01"]').focus()
    page.keyboard.press("Shift+ArrowRight")
    page.evaluate("getSelection().selectAllChildren(document.querySelector('#summary dt'))")
    sim.trigger("2026-01-01")
    dags.unpause(sim.ws, "d")
    sim.step()
    expect(page.get_by_role("switch")).to_be_checked()
    expect(page.locator("[data-picked]")).to_have_class(["mark running", "mark missing"])
    assert page.evaluate("String(getSelection())") == "Schedule"


def test_a_slow_reply_gets_a_notice_and_updates_go_on(sim, page, visit):
    sim.deploy(make_dag())
    visit("/dags/d")
    held = []
    page.route("**/dags/d", lambda route: held.append(route))
    expect(page.locator("#offline")).to_contain_text("slow to answer, so this page is as it was at")
    dags.unpause(sim.ws, "d")
    page.route("**/dags/d", lambda route: route.continue_())
    expect(page.get_by_role("switch")).to_be_checked()
    expect(page.locator("#offline")).to_be_hidden()
    for route in held:
        route.abort()


def test_each_try_has_its_own_state_and_a_log_is_followed_through_paging_and_rescheduling(sim, page, visit):
    sim.deploy(make_dag(task={"retries": 12, "retry_delay": 0}))
    sim.trigger("2026-01-01")
    for _ in range(12):
        sim.fail("t 01-01")
    write_log(sim, "a line of the log\n" * 20_000)
    visit(RUN)
    page.get_by_role("link", name="8 earlier").click()
    expect(page.locator("h1")).to_have_text(re.compile(r"t, try 1\s+(failed|up for retry)"))
    page.get_by_role("link", name="Try 13").click()
    expect(page.locator("#parts")).to_contain_text("Only a part is shown")
    page.get_by_role("link", name="Earlier").click()
    page.get_by_role("link", name="Later").click()
    sim.finish("t 01-01", Result.RESCHEDULED, again_at=at("2026-01-11 12:01"))
    expect(page.locator("h1")).to_contain_text("up for reschedule")
    sim.wait(minutes=2)
    write_log(sim, "\x1b[32mpoked again\x1b[0m\n")
    expect(page.locator("#log .fg2")).to_be_in_viewport()
    assert (
        page.evaluate(
            "new Set(['#log', '#log .fg2'].map((s) => getComputedStyle(document.querySelector(s)).color)).size"
        )
        == 2
    )


def test_a_mapped_tasks_failures_lead_to_their_page_which_outlasts_a_clear(sim, page, visit):
    start_mapped(sim, 110)
    sim.drain("load[3] 01-01", "load[105] 01-01")
    visit(RUN)
    expect(page.locator("#summary")).to_contain_text("2 of 110 failed")
    page.get_by_role("link", name="load[105]", exact=True).click()
    expect(page.locator("#sought")).to_be_in_viewport()
    expect(page.locator(".pager")).to_contain_text("Page 2 of 2")
    visit(f"{RUN}?page=2")
    sim.clear()
    sim.step()
    expect(page.locator("#tasks .name")).to_have_text(["load"])


@pytest.mark.screen(timezone_id="Asia/Tokyo")
def test_times_show_in_the_chosen_zone(sim, page, visit):
    sim.deploy(make_dag(schedule="0 22 * * *", start_date=NEW_YORK))
    sim.trigger("2025-11-02T22:00-05:00")
    sim.drain()
    visit("/dags/d")
    cell = page.locator(".calendar .success")
    for choice, said, day in (("dag", "02 22:00 EST", 2), ("browser", "03 12:00 JST", 3), ("UTC", "03 03:00 UTC", 3)):
        page.get_by_label("Show times in").select_option(choice)
        expect(cell).to_have_attribute("title", f"2025-11-{said}: success")
        assert cell.evaluate("(cell) => cell.parentElement.cellIndex") == day


@pytest.mark.parametrize("db", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("schedule", "first", "last", "zone"),
    [
        ("0 9,17 * * 1-3", "2025-03-10", "2025-03-11", "dag"),
        ("*/10 2 * * *", "2025-03-10 06:40", "2025-03-10 06:50", "UTC"),
        ("30 19 * * *", "2025-03-09", "2025-03-10", "UTC"),  # two on one day, as the clocks go forward
        ("30 * * * *", "2025-11-02 05:30", "2025-11-02 06:30", "dag"),  # two at 01:30, as they go back
    ],
)
def test_every_run_can_be_opened_from_the_calendar(sim, page, visit, schedule, first, last, zone):
    sim.deploy(make_dag(schedule=schedule, start_date=NEW_YORK))
    sim.backfill(first, last)
    sim.drain("t 03-09", "t 03-10", "t 11-02")
    visit("/")
    page.get_by_label("Show times in").select_option(zone)
    visit(f"/dags/d?at={last}")
    opened, left = set(), [page.url]
    while left:
        page.goto(here := left.pop())
        marks = ".runs .whole .failed" if "until=" in here else ".calendar .failed"
        for index in range(page.locator(marks).count()):
            with page.expect_navigation():
                page.locator(marks).nth(index).click()
            opened.add(page.title().split()[0]) if "/runs/" in page.url else left.append(page.url)
            page.goto(here)
    assert (len(opened), opened) == (2, {run["run_id"] for run in sim.runs()})


@phone
def test_a_range_is_picked_by_touch(sim, page, visit):
    sim.deploy(make_dag())
    visit("/dags/d")
    page.get_by_role("button", name="Pick a range").tap()
    for day in (6, 2):
        page.locator(f'.calendar [data-from^="2026-01-0{day}"]').tap()
    expect(page.locator("#preview")).to_contain_text("5 to create")


@each_way
def test_from_a_stale_mart_to_the_log_of_what_failed_in_restating_it(sim, page, visit, use):
    for name, upstream in (("raw", ""), ("clean", "raw"), ("mart", "clean")):
        chains.deploy(sim, name, upstream)
    sim.backfill("2026-01-01", "2026-01-05", "raw", cascade=True)
    sim.drain()
    sim.wait(hours=1)
    sim.clear("2026-01-02", "2026-01-03", "raw")
    sim.drain()

    def go(role, name, heading):
        use(page, page.get_by_role(role, name=name).first)
        expect(page.locator("#dialog-title" if role == "button" and "Restate" in name else "h1")).to_contain_text(
            heading
        )
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    visit("/")
    go("link", "2 stale", "DAGs")
    expect(page.locator(".dags .name")).to_have_text(["clean", "mart"])
    expect(page.locator(".dags .marks .stale")).to_have_count(4)
    go("link", "mart", "2 stale")
    expect(page.locator("#stale tr").last).to_contain_text(
        re.compile(r"where raw 2026-01-02 00:00 UTC to 2026-01-03 00:00 UTC have changed")
    )
    expect(page.locator(".runs .whole .stale")).to_have_count(2)
    expect(page.locator("#stale").get_by_role("button")).to_have_count(1)
    go("button", "Restate them", "Backfill mart")
    expect(page.locator("#preview")).to_contain_text("0 to create, 4 to rerun. Runs by DAG")
    expect(page.locator("#preview .axis .name")).to_have_text(["mart", "clean"])
    go("button", "Start backfill", "Backfill 2")
    write_log(sim, "no such column")
    sim.finish("clean 01-02")
    sim.finish("mart 01-02")
    sim.fail("clean 01-03")
    expect(page.locator("h1")).to_contain_text("failed")
    expect(page.locator("#picture")).to_contain_text(
        re.compile(r"1 remaining, of which 1 blocked.*2 of 2, 1 failed", re.S)
    )
    expect(page.locator(".axis rect")).to_have_class(
        [f"{kind} apart" for kind in ("success", "blocked", "success", "failed")]
    )
    go("link", "Log of clean", "try 2")
    expect(page.locator("#log")).to_have_text("no such column")


def test_a_busy_log_stays_still_while_it_is_read(sim, page, visit):
    sim.deploy(make_dag())
    sim.trigger("2026-01-01")
    write_log(sim, "".join(f"early {number} {'x' * 90}\n" for number in range(2500)))
    visit(f"{RUN}/log?task=t")
    expect(page.locator("#log")).to_contain_text("early 2499")
    page.mouse.move(300, 400)
    page.mouse.wheel(0, -20_000)
    place = """() => { const at = document.caretRangeFromPoint(300, 400);
        return at.startContainer.data.slice(at.startOffset).match(/early \\d+/)?.[0] }"""
    page.wait_for_function(f"() => parseInt(({place})()?.slice(6)) < 2000")
    before = page.evaluate(place)
    write_log(sim, "".join(f"late {number} {'x' * 90}\n" for number in range(2500)))
    for _ in range(3):
        page.wait_for_event("requestfinished")
    assert page.evaluate(place) == before


@phone
def test_on_a_phone_a_day_can_be_tapped_and_a_focused_field_shows(sim, page, visit):
    sim.deploy(make_dag())
    visit("/dags/d")
    assert page.locator('.calendar [data-from^="2026-01-05"]').bounding_box()["width"] >= 20
    page.get_by_role("button", name="Backfill", exact=True).tap()
    expect(page.locator("#preview")).not_to_be_empty()
    (conf := page.get_by_label("Conf")).focus()
    box, footer = conf.bounding_box(), page.locator("dialog footer").bounding_box()
    assert box["y"] + 20 <= footer["y"]

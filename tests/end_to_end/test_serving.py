"""`scheduler --web` in a real browser, and the metrics port."""

import re
import shutil
import socket
import time

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright
from prometheus_client.parser import text_string_to_metric_families

from tests.support.postgres import free_port
from tests.support.site import until

expect.set_options(timeout=30_000)


@pytest.fixture
def page(skip):
    if not (browser := shutil.which("chromium") or shutil.which("chromium-browser")):
        skip("The web page is not tested in a browser: chromium is not installed")
    with sync_playwright() as playwright:
        page, faults = playwright.chromium.launch(executable_path=browser).new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        yield page
    assert faults == []


def test_a_backfill_from_the_calendar_to_its_log(local, page):
    local.bash_dag(
        "echo for {{ ds }}; until [ -e go-{{ ds }} ]; do sleep 0.05; done; echo '<b>done</b>'", schedule="'0 6 * * *'"
    )
    local.set(web_port=0)
    scheduler = local.start("scheduler --web")
    link = until(lambda: re.search(r"http://127.0.0.1:\S+", scheduler.text))[0]
    assert (local.home / ".minisched/web.token").stat().st_mode & 0o077 == 0
    page.goto(link)
    page.get_by_role("link", name="d", exact=True).click()

    def day(number):
        return page.locator(f'.calendar [data-from^="2026-01-0{number}"]')

    def field(name):
        return page.get_by_role("dialog").get_by_label(name)

    page.goto(f"{page.url}?at=2026-01-31")
    day(1).focus()
    for key in ("Shift+ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#preview")).to_contain_text("2 to create")
    page.keyboard.press("Escape")
    day(4).hover()
    page.mouse.down()
    day(1).hover()
    page.mouse.up()
    expect(field("From (UTC)")).to_have_value("2026-01-01T06:00")
    expect(page.locator("#preview")).to_contain_text("4 to create")
    field("To (UTC)").fill("2026-01-04")
    field("Max active runs").fill("1")
    expect(page.locator("#preview")).to_contain_text("leaves out that day's later points")
    expect(page.locator(".command code")).to_contain_text("--to-date 2026-01-04 --max-active-runs 1")
    page.get_by_role("button", name="Start backfill").click()

    expect(page.locator("#progress")).to_contain_text("1 running")
    page.get_by_role("button", name="Pause").click()
    expect(page.locator("h1")).to_contain_text("paused")
    page.get_by_role("link", name="2026-01-01 06:00 UTC").click()
    page.get_by_role("link", name="Log 1").click()
    expect(page.locator("#log")).to_have_text(re.compile(r"\nfor 2026-01-01\s*$"))
    for number in (1, 2, 3):
        local.touch(f"go-2026-01-0{number}")
    expect(page.locator("#log")).to_have_text(re.compile(r"\nfor 2026-01-01\n<b>done</b>\s*$"))
    expect(page.locator("h1")).to_contain_text("success")
    assert local.states() == ["success"]

    page.goto(link.partition("login")[0] + "backfills/1")
    page.get_by_role("button", name="Unpause").click()
    expect(page.locator("h1")).to_contain_text("success")
    expect(page.locator("#progress")).to_contain_text("3 succeeded")
    scheduler.kill()  # the server ends with it
    expect(page.locator("#offline")).to_be_visible()


def test_a_port_that_is_taken_is_named(local):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"127.0.0.1:{port}: Address already in use" in local.call("web --port", port).err
        local.set(metrics_port=port)
        assert "Set another metrics_port" in local.call("scheduler").err


def test_metrics(local):
    local.bash_dag(
        "[ {{ ds }} != 2026-01-01 ]", dag="is_paused_upon_creation=False, deadline=timedelta(microseconds=1)"
    )
    local.write("raise ValueError", "broken.py")
    local.set(metrics_port=(port := free_port()))
    local.ok(
        "backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-01-05 --max-active-runs 1 --max-failures 1"
    )
    scheduler = local.scheduler()
    until(lambda: len(scheduler.events("run_ended")) == 2)
    scraped = httpx.get(f"http://127.0.0.1:{port}/metrics", trust_env=False).text
    found = {
        " ".join([sample.name.removeprefix("minisched_"), *sample.labels.values()]): sample.value
        for family in text_string_to_metric_families(scraped)
        for sample in family.samples
    }
    wanted = {"alive": 1, "slots": 32, "slots_in_use": 0, "import_errors": 1, "schedule_lateness_seconds_count": 1}
    wanted |= {"runs d failed": 1, "tasks_ended_total d success": 1, "backfill_points 1 d remaining": 4}
    wanted |= {"tasks_ended_total d skipped": 0, "deadlines_missed_total d": 1, "stale_windows d": 0}
    assert time.time() - 60 < found["last_success_timestamp_seconds d"] <= time.time()
    assert ({name: found[name] for name in wanted}, found["pass_duration_seconds_count"] > 0) == (wanted, True)

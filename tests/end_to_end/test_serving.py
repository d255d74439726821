"""`scheduler --web` in a real browser, and the metrics port."""

import re
import shutil
import socket
import time
from contextlib import closing
from pathlib import Path

import httpx
from playwright.sync_api import expect
from prometheus_client.parser import text_string_to_metric_families

from tests.support.postgres import free_port
from tests.support.site import Site, until


def test_a_backfill_from_the_calendar_to_its_log(local, page):
    local.bash_dag(
        "echo for {{ ds }}; until [ -e go-{{ ds }} ]; do sleep 0.05; done; echo '<b>done</b>'", schedule="'0 6 * * *'"
    )
    address = signed_in(local, page, "scheduler --web")
    assert (local.home / ".minisched/web.token").stat().st_mode & 0o077 == 0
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

    page.goto(f"{address}/backfills/1")
    page.get_by_role("button", name="Unpause").click()
    expect(page.locator("h1")).to_contain_text("success")
    expect(page.locator("#progress")).to_contain_text("3 succeeded")
    local.processes[-1].kill()  # the server ends with it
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


def signed_in(site, page, command="web"):
    site.set(web_port=0)
    server = site.start(command)
    address, token_file = until(lambda: re.search(r"(http://127.0.0.1:\d+)/ .* in (.+)\)", server.text)).groups()
    token = Path(token_file).read_text().strip()
    assert token not in server.text
    page.goto(f"{address}/login?token={token}")
    return address


def test_a_tasks_templates_and_xcoms_show_with_secrets_masked(local, page):
    local.write(
        """
        with DAG("d", schedule="@daily", start_date=START, params={"region": "eu", "api_key": "hunter22"}):
            @task
            def first(): return {"rows": 3, "token": "made-up-here", "copied": "stored-sesame"}
            first() >> BashOperator(task_id="t", bash_command="echo {{ ds }} {{ var.value.db_password }}")
        """
    )
    local.ok("variables set db_password stored-sesame")
    local.ok("dags trigger d --logical-date 2026-01-01")
    local.until_idle()
    address = signed_in(local, page)
    page.goto(f"{address}/dags/d/runs/2026-01-01")
    page.locator("#details-t").click()
    expect(page.locator("#rendered")).to_contain_text("echo 2026-01-01 ***")
    page.keyboard.press("Escape")
    page.locator("#details-first").click()
    expect(page.locator("#xcoms")).to_contain_text('"rows": 3, "token": "***", "copied": "***"')
    page.goto(f"{address}/dags/d")
    page.get_by_role("button", name="Trigger").click()
    expect(page.locator(".params")).to_contain_text('region"eu" api_key"***"')


def test_a_workers_log_is_followed_capped_and_downloaded_and_an_outage_shows(tmp_path, cluster, broker, page):
    with closing(Site(tmp_path / "project", cluster.empty_database())) as site:
        site.set(executor="celery", broker_url=broker.url)
        site.bash_dag("echo begun; until [ -e go ]; do sleep 0.05; done; yes $(seq -s, 300) | head -n 5000; echo ended")
        site.ok("dags trigger d --logical-date 2026-01-01")
        shutil.copytree(site.home / "dags", tmp_path / "worker/dags")
        site.start("worker", env=site.env | {"MINISCHED_HOME": str(tmp_path / "worker")})
        address = signed_in(site, page, "scheduler --web")
        page.goto(f"{address}/dags/d/runs/2026-01-01/log?task=t")
        expect(page.locator("#log")).to_have_text(re.compile(r"\nbegun\s*$"))
        site.touch("go")
        expect(page.locator("#log > span").last).to_have_text(re.compile(r"ended\s*$"))
        expect(page.locator("#parts")).to_contain_text("the last 4 MiB are kept")
        expect(page.locator("h1")).to_contain_text("success")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download").click()
        saved = download.value.path().read_bytes()
        assert (saved[-10:], 4 * 2**20 <= len(saved) < 5_400_000) == (b"300\nended\n", True)

        page.goto(f"{address}/dags/d")
        cluster.stop()
        try:
            expect(page.locator("#offline")).to_contain_text("The database doesn't answer")
        finally:
            cluster.start()
        expect(page.locator("#offline")).to_be_hidden()

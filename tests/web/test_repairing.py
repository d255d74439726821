"""From the front page to a project that is right again, and to what made a run late."""

import pytest
from playwright.sync_api import expect

from scheduler.actions.backfill import points
from tests.support import chains
from tests.support.browser import each_way, press
from tests.support.web import text


@pytest.fixture(autouse=True)
def outdated(sim):
    """Three days of raw, of the mart that reads it and of another DAG, and then a fix to the first and the last."""
    for name, upstream in (("raw", ""), ("mart", "raw"), ("other", "")):
        chains.deploy(sim, name, upstream)
    for name in "raw", "other":
        sim.backfill("2026-01-01", "2026-01-03", name, cascade=True)
    sim.drain()
    sim.wait(hours=1)
    for name in "raw", "other":
        fix(sim, name)
    sim.executor.started.clear()


def fix(sim, name, command="fixed"):
    dag = chains.make_dag(name, chain=name)
    dag.get_task(name).bash_command = command
    sim.deploy(dag)


@each_way
def test_a_deploy_is_seen_and_applied_and_a_late_mart_is_traced_to_its_input(sim, page, visit, use):
    def go(role, name, heading):
        use(
            page,
            (page.get_by_role("dialog") if page.locator("dialog[open]").count() else page)
            .get_by_role(role, name=name)
            .first,
        )
        expect(page.get_by_role("heading", name=heading).first).to_be_visible()
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    visit("/")
    expect(page.locator("main")).to_contain_text("6 outdated")
    go("link", "See the plan", "Plan")
    go("link", "raw changed", "Version 2")
    expect(page.locator("#summary")).to_contain_text("Changed tasksraw")
    expect(page.locator("#code .added").last).to_be_visible()
    page.go_back()
    use(page, page.get_by_label("Run other"))
    expect(page.locator("#dag-other")).to_contain_text("left out")
    go("button", "Apply", "Apply this plan?")
    go("button", "Apply", "Backfill 3")
    sim.drain()
    assert sorted(sim.started) == [f"{name} 01-0{day}" for name in ("mart", "raw") for day in "123"]

    sim.deploy(chains.make_dag("raw", chain="raw"), live=True)
    chains.deploy(sim, "mart", "raw", live=True)
    sim.drain()
    sim.wait(hours=11)
    sim.wait(minutes=41)
    sim.drain()
    visit("/dags/mart/runs/2026-01-11")
    expect(page.locator("#path p")).to_contain_text("raw took 41m")
    go("link", "raw 2026-01-11", "scheduled__2026-01-11")


def test_dates_narrow_the_plan_and_what_is_accepted_stands(sim, page, visit):
    visit("/plan")
    page.get_by_label("To (UTC)").fill("2026-01-02")
    expect(page.locator("#dag-raw")).to_contain_text("2 outdated")
    press(page, "Accept")
    press(page, "Accept")
    expect(page.locator("#toast")).to_contain_text("4 windows accepted")
    visit("/plan")
    expect(page.locator("#dag-raw")).to_contain_text("1 outdated")
    assert sim.running == []


def test_a_dag_that_is_left_out_counts_only_its_closed_windows(sim, web):
    chains.deploy(sim, "monthly", "raw", schedule="@monthly")
    said = text(web.get("/plan?exclude=mart&exclude=monthly"))
    assert "mart is left out as you asked. That leaves 3 windows" in said and "monthly is left out" not in said


def test_only_the_plan_that_was_shown_is_applied(sim, web):
    shown = web.get("/api/v2/plan").json()
    parts = {(part["dag_id"], part["cause"], part["windows"]) for part in shown["parts"]}
    assert (parts, shown["runs"]) == ({("raw", "outdated", 3), ("other", "outdated", 3), ("mart", "reader", 3)}, 9)
    fix(sim, "mart")
    assert web.post("/api/v2/plan", json={"seen": shown["digest"]}).status_code == 409
    assert web.post("/api/v2/plan", json={"seen": web.get("/api/v2/plan").json()["digest"]}).json()["id"] == 3
    sim.drain()
    assert "All is right" in text(web.get("/plan/verdict"))
    assert text(web.get("/plan")).count("No scheduler is running") == 1


def test_the_calendar_and_the_chart_tell_which_code_made_what(sim, web):
    sim.backfill("2026-01-04", "2026-01-06", "raw")
    sim.step()
    sim.wait(minutes=10)
    sim.drain()
    said = text(web.get("/dags/raw"))
    assert "Version 1" in said and "Version 2" in said
    assert "Version 2" in text(web.get("/dags/raw/runs/2026-01-04"))
    assert text(web.get("/dags/raw/versions")).count("3 windows") == 2
    chart = web.get("/dags/raw/times")
    assert "raw takes 10m lately" in text(chart) and chart.text.count('class="deploy"') == 2


def test_a_long_backfills_picture_has_every_kind_of_window_in_few_bars(sim):
    chains.deploy(sim, "hours", schedule="@hourly", start_date="2025-10-01")
    sim.backfill("2025-11-05T07:00", "2025-11-05T07:00", "hours")
    sim.drain("hours 11-05")
    sim.backfill("2025-10-01", "2025-10-02", "hours")
    sim.drain()
    sim.backfill("2025-10-01", "2025-11-20", "hours", max_active_runs=3)
    sim.step()
    bars = points.bars(sim.ws, 5)
    assert {bar.kind for bar in bars} == {"already exists", "running", "not reached"} and len(bars) < 8

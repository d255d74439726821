"""In a browser: every action happens once, on what the person saw."""

import pytest
from playwright.sync_api import expect

from scheduler.actions.backfill import steer
from tests.support.browser import press
from tests.support.sim import make_dag

RUN = "/dags/d/runs/2026-01-01"


def double_click(page, target, gap=200):
    target.click(trial=True)
    box = target.bounding_box()
    for _ in range(2):
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.wait_for_timeout(gap)


@pytest.mark.real_time
def test_a_double_click_or_a_held_key_acts_once(sim, page, visit):
    # On a busy machine the second click comes late, so the page's half second is stretched.
    page.add_init_script("{ const real = setTimeout; setTimeout = (f, ms) => real(f, ms === 500 ? 1200 : ms); }")
    sim.deploy(make_dag())
    sim.backfill("2026-01-01", "2026-01-02")
    visit("/backfills/1")
    page.evaluate("addEventListener('submit', () => (window.sent = (window.sent ?? 0) + 1))")
    double_click(page, page.locator("#hold"), 120)
    expect(page.locator("#hold")).to_have_text("Unpause")
    assert (sim.row(1)["state"], page.evaluate("sent")) == ("paused", 1)

    visit("/dags/d")
    page.locator('.calendar [data-from^="2026-01-05"]').focus()
    page.keyboard.press("Shift+ArrowRight")
    page.keyboard.down("Enter")
    expect(page.locator("#preview")).to_contain_text("2 to create")
    page.get_by_label("From (UTC)").focus()
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    page.keyboard.press("Escape")

    press(page, "Trigger")
    double_click(page, page.locator("[data-go]"), 120)
    page.wait_for_url("**/runs/manual*")
    assert (len(sim.runs()), len(sim.backfills())) == (1, 1)


def test_a_form_whose_answer_was_lost_is_not_done_again(sim, page, visit):
    sim.deploy(make_dag())
    visit("/dags/d")
    page.route("**/runs?form=*", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "Trigger")
    press(page, "Trigger")
    expect(page.get_by_role("dialog")).to_contain_text("Check whether the change was made")
    press(page, "Trigger")
    expect(page.locator("#toast")).to_contain_text("done already")
    assert len(sim.runs()) == 1


def test_clear_gets_its_tasks_when_it_opens_and_refuses_once_one_has_succeeded(sim, page, visit):
    sim.deploy(make_dag(chain="a b c"))
    sim.trigger("2026-01-01")
    sim.step()
    visit(RUN)
    press(page, "Clear")
    expect(page.locator("#preview")).to_contain_text("1 running a")
    sim.drain("b 01-01")
    press(page, "Clear")
    expect(page.get_by_role("dialog")).to_contain_text("nothing was cleared")
    expect(page.locator("#preview")).to_contain_text("1 success a")
    press(page, "Close")

    press(page, "Clear")
    expect(page.get_by_label("Only those that failed")).to_be_checked()
    press(page, "Clear")
    expect(page.locator("#toast")).to_contain_text("2 tasks cleared")
    expect(page.locator("#open-clear")).to_be_focused()
    assert sim.running == ["b 01-01"]


def test_a_task_is_marked_with_a_note_unless_it_has_moved_on(sim, page, visit):
    sim.deploy(make_dag(chain="a b"))
    sim.trigger("2026-01-01")
    sim.step()
    visit(RUN)
    for moves_on in (True, False):
        page.locator("#mark-a").click()
        page.get_by_label("As a success").check()
        page.get_by_label("Note").fill("loaded by hand")
        if moves_on:
            sim.fail("a 01-01")
            press(page, "Mark it")
            expect(page.get_by_role("dialog")).to_contain_text("is now failed, so it was not marked")
        press(page, "Close" if moves_on else "Mark it")
    expect(page.locator("#task-a")).to_contain_text("by hand: loaded by hand")
    assert sim.running == ["b 01-01"]
    visit("/dags/d")
    expect(page.locator("#changes tr").nth(1)).to_contain_text("loaded by hand")


def test_start_waits_for_a_preview_that_has_work_and_a_dialog_reopens_fresh(sim, page, visit):
    sim.deploy(make_dag())
    sim.backfill("2026-01-01", "2026-01-01")
    sim.drain("t 01-01")
    visit("/dags/d")
    press(page, "Backfill")
    start = page.get_by_role("button", name="Start backfill")
    page.get_by_label("From (UTC)").fill("2026-01-02")
    page.get_by_label("To (UTC)").fill("2026-01-01")
    expect(page.locator("#preview")).to_contain_text("Swap the dates")
    expect(start).to_be_disabled()
    page.get_by_label("From (UTC)").fill("2026-01-01")
    expect(page.locator("#preview")).to_contain_text("1 failed window would stay failed")
    expect(start).to_be_disabled()
    page.keyboard.press("Enter")
    page.get_by_role("button", name="to “Failed”").click()
    expect(page.locator("#preview")).to_contain_text("1 to rerun")
    expect(start).to_be_enabled()
    press(page, "Close")
    press(page, "Backfill")
    expect(page.get_by_label("Reprocess behaviour")).to_have_value("none")
    assert len(sim.backfills()) == 1


def test_retry_and_unpause_ask_first_with_todays_figures(sim, page, visit):
    sim.deploy(make_dag(catchup=True))
    sim.backfill("2026-01-01", "2026-01-06", max_active_runs=1)
    sim.finish("t 01-01")
    visit("/backfills/1")
    steer.update(sim.ws, 1, max_active_runs=3)
    press(page, "Change cap")
    expect(page.get_by_label("Max active runs")).to_have_value("3")
    press(page, "Close")
    press(page, "Cancel")
    press(page, "Cancel backfill")
    expect(page.locator("#summary")).to_be_focused()  # its button has gone
    sim.drain()
    press(page, "Retry")
    expect(page.get_by_role("dialog")).to_contain_text("goes on with 4 points")
    press(page, "Retry backfill")
    expect(page.locator("#toast")).to_contain_text("goes on with 4 points")
    sim.drain()

    visit("/")
    page.get_by_role("switch").click()
    expect(page.get_by_role("dialog")).to_contain_text("4 runs are due")
    assert sim.running == []
    page.get_by_label("Skip them").check()
    press(page, "Unpause")
    expect(page.get_by_role("switch")).to_be_checked()
    assert sim.running == []


def test_the_cap_dialog_changes_only_what_was_edited(sim, page, visit):
    sim.deploy(make_dag(max_active_runs=1))
    sim.backfill("2026-01-01", "2026-01-03")
    sim.step()
    visit("/backfills/1")
    press(page, "Change cap")
    page.get_by_label("Max rate").fill("30/hour")
    press(page, "Change")
    expect(page.locator("#toast")).to_contain_text("Its rate is changed")
    sim.trigger("2026-01-09")
    assert sim.running == ["t 01-01"]


def test_a_rerun_takes_what_went_on_without_the_failed_task(sim, page, visit):
    dag = make_dag(chain="load report send")
    dag.get_task("report").trigger_rule = "all_done"
    sim.deploy(dag)
    sim.trigger("2026-01-01")
    sim.drain("load 01-01")
    visit(RUN)
    page.locator("#again-load").click()
    expect(page.locator("#preview")).to_contain_text("send")
    press(page, "Clear")
    expect(page.locator("#toast")).to_contain_text("3 tasks cleared")


def test_a_preview_is_tried_again_and_an_early_enter_says_why_nothing_started(sim, page, visit):
    sim.deploy(make_dag())
    visit("/dags/d")
    press(page, "Backfill")
    page.get_by_label("From (UTC)").fill("2026-01-01")
    page.route("**/preview*", lambda route: route.abort())
    page.get_by_label("To (UTC)").fill("2026-01-02")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was started")
    expect(page.locator("#preview")).to_contain_text("Trying again")
    page.unroute("**/preview*")
    expect(page.get_by_role("button", name="Start backfill")).to_be_enabled()
    assert sim.backfills() == []


def test_a_run_for_a_mistyped_date_is_cancelled_and_a_cancelled_backfills_tasks_are_stopped(sim, page, visit):
    sim.deploy(make_dag())
    sim.trigger("2062-01-01")
    visit("/dags/d/runs/2062-01-01")
    press(page, "Cancel")
    press(page, "Cancel run")
    page.wait_for_url("**/dags/d")
    assert sim.runs() == []

    sim.backfill("2026-01-01", "2026-01-01")
    sim.step()
    steer.cancel(sim.ws, 1, kill=False)
    visit("/backfills")
    page.get_by_role("link", name="Backfill 1").click()
    press(page, "Stop its tasks")
    press(page, "Stop them")
    expect(page.locator("dialog[open]")).to_have_count(0)
    assert (sim.running, sim.states()) == ([], {"01-01": "failed"})

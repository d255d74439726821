"""What pages say of runs that are out of the ordinary."""

import pytest

from scheduler import Asset
from scheduler.actions import pools, tokens
from scheduler.web.ui import terminal
from tests.support import chains
from tests.support.sim import make_dag
from tests.support.web import previewed, text

RUN = "/dags/d/runs/2026-01-01"


def test_a_backfill_of_other_windows_than_were_shown_is_not_started(sim, web):
    sim.deploy(make_dag())
    sim.backfill("2026-01-01", "2026-01-02")
    sim.drain("t 01-01")
    fields = {"from_date": "2026-01-01", "to_date": "2026-01-02", "reprocess_behavior": "failed"}
    seen = previewed(web, fields)
    sim.clear()
    sim.drain("t 01-02")
    assert web.post("/dags/d/backfills", data=fields | {"seen": seen}).status_code == 409


@pytest.mark.parametrize(
    ("printed", "kept", "hidden"),
    [
        ("row 7,BAD\r is invalid\n", "row 7,BAD", "\r"),
        ("text\r\x1b[0m\n", "text", "\x1b"),
        ("10%\r99%\n", "99%", "10%"),
    ],
)
def test_a_carriage_return_hides_only_a_progress_bars_earlier_states(printed, kept, hidden):
    assert kept in terminal.plain(printed) and hidden not in terminal.plain(printed)


def test_a_dot_in_a_tasks_name_makes_no_group(sim, web):
    sim.deploy(make_dag(chain="publish_v1.2 publish_v1.3"))
    sim.trigger("2026-01-01")
    sim.drain()
    said = text(web.get("/dags/d"))
    assert "publish_v1.2" in said and "publish_v1 " not in said


def test_failed_runs_of_a_dag_with_no_schedule_count_until_a_later_one_succeeds(sim, web):
    sim.deploy(make_dag(schedule=None))
    for day in "01", "02":
        sim.trigger(f"2026-01-{day}")
        sim.drain(f"t 01-{day}")
    assert "1 failed" in text(web.get("/"))
    sim.trigger("2026-01-03")
    sim.drain()
    assert "1 failed" not in text(web.get("/"))


def test_a_renamed_task_is_counted_by_a_clear_and_its_old_log_stays_linked(sim, web):
    sim.deploy(make_dag(chain="old"))
    sim.trigger("2026-01-01")
    sim.drain("old 01-01")
    sim.deploy(make_dag(chain="renamed"))
    assert "renamed" in text(web.post(f"{RUN}/clear/preview", data={}))
    sim.clear()
    sim.drain()
    assert "old, log 1" in text(web.get(RUN))


def test_a_dag_says_which_asset_it_waits_for_and_its_run_counts_every_event(sim, web):
    sim.deploy(make_dag(schedule=Asset("orders") & Asset("rates")), live=True)
    ids = {one["name"]: one["id"] for one in web.get("/api/v2/assets").json()["assets"]}
    for _ in range(119):
        web.post("/api/v2/assets/events", json={"asset_id": ids["orders"]})
    assert sim.answers()["assets"].rstrip(".") in text(web.get("/dags/d"))
    web.post("/api/v2/assets/events", json={"asset_id": ids["rates"]})
    assert "and 20 more" in text(web.get(f"/dags/d/runs/{sim.runs()[0]['run_id']}"))


def test_a_cascades_preview_lists_each_dag_and_its_filters_agree_with_its_rows(sim, web):
    chains.deploy(sim, "d", schedule="@hourly")
    chains.deploy(sim, "mart", "d")
    fields = {"from_date": "2026-01-01", "to_date": "2026-01-05 23:00", "cascade": "on"}
    assert "mart 2026-01-05" in text(web.post("/dags/d/backfills/preview", data=fields))
    sim.backfill("2026-01-01", "2026-01-01 23:00", cascade=True)
    sim.drain("d 01-01")
    assert "mart 2026-01-01" in text(web.get("/backfills/1?only=blocked")).rpartition("Outcome")[2]


def test_a_failed_day_that_a_backfill_passed_over_is_in_its_failed_filter(sim, web):
    sim.deploy(make_dag())
    sim.backfill("2026-01-01", "2026-01-01")
    sim.drain("t 01-01")
    sim.backfill("2026-01-01", "2026-01-02")
    sim.drain()
    assert "2026-01-01" in text(web.get("/backfills/2?only=failed")).rpartition("Outcome")[2]


def test_who_did_what_links_to_runs_and_has_the_changes_of_no_dag(sim, web):
    sim.deploy(make_dag())
    sim.trigger("2026-01-01")
    sim.drain("t 01-01")
    web.patch("/api/v2/dags/d/dagRuns/2026-01-01/taskInstances/t", json={"new_state": "success", "note": "by hand"})
    tokens.add(sim.ws, "nightly", read_only=True)
    page = web.get("/changes")
    assert "nightly" in text(page) and 'href="/dags/d/find?run=manual' in page.text
    assert "2026-01-11 12:00:00 UTC web_token by api" in text(web.get(RUN))


def test_a_pool_shows_what_holds_it_and_what_waits_and_can_be_made_larger(sim, web):
    pools.set_pools(sim.ws, {"warehouse": {"slots": 1}})
    sim.deploy(make_dag(task={"pool": "warehouse"}))
    sim.backfill("2026-01-01", "2026-01-02")
    sim.step()
    said = text(web.get("/pools"))
    assert "1 of 1 in use" in said and "2026-01-01 00:00 UTC holds it t d 2026-01-02 00:00 UTC waits" in said
    web.post("/pools/size", data={"name": "warehouse", "slots": 2})
    assert len(sim.running) == 2
    refusal = web.post("/pools/size", data={"name": "warehouse", "slots": "many"}).json()
    assert "Slots must be a whole number" in refusal["html"]

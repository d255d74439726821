"""Deadlines, and the alerts that passes store. The clock stands at noon on 11 January."""

from contextlib import closing
from datetime import timedelta

import pytest

from scheduler import DeadlineAlert, DeadlineReference, SyncCallback
from scheduler.actions import dags, secrets
from scheduler.actions.alerts import Outbox
from scheduler.cli.alert_sender import paragraphs_of
from scheduler.common.alerts import RunLate
from scheduler.common.errors import Invalid
from scheduler.common.workloads import Result
from scheduler.parsing.specs import dag_spec
from scheduler.wording.alerts import fitted, title
from tests.support.chains import deploy
from tests.support.sim import Sim, at, make_dag

HOUR = timedelta(hours=1)
ADDRESS = "json://127.0.0.1/hook"


@pytest.fixture
def sim(tmp_path, db):
    with closing(Sim(tmp_path, db, alert_urls=(ADDRESS,), web_url="https://page.example")) as sim:
        yield sim


def misses(sim):
    sim.step()
    return [f"{one.logical_date:%d} {one.due:%d %H:%M}" for one in sim.alerts() if isinstance(one, RunLate)]


def message(sim):
    """Take what the address has yet to get."""
    sim.step()
    with closing(Outbox(sim.ws, ADDRESS, [ADDRESS])) as outbox:
        if not (batch := outbox.next_batch(ADDRESS, at_once=True)):
            return None
        outbox.note_sent(ADDRESS, batch)
    return "\n".join(fitted(title(batch), paragraphs_of(sim.ws, batch), None))


def tonight(sim, **options):
    """Its first window closes at midnight, and the clock is then put there."""
    sim.deploy(make_dag(**{"start_date": "2026-01-11", "deadline": HOUR} | options), live=True)
    sim.step()
    sim.wait(hours=12)


def test_a_miss_is_reported_once_and_stops_nothing(sim):
    tonight(sim)
    sim.wait(minutes=59)
    assert misses(sim) == []
    sim.wait(minutes=1)
    sim.restart()
    sim.wait(hours=1)
    assert (misses(sim), sim.running) == (["11 12 01:00"], ["t 01-11"])
    assert "1 window missed a deadline" in sim.answers()["deadline"]
    assert "these are running: t" in message(sim)
    sim.drain()
    assert "deadline" not in sim.answers() and "missed its deadline" in sim.answers("2026-01-11")["deadline"]


def test_a_run_that_was_in_time_is_not_late_when_it_is_cleared(sim):
    tonight(sim)
    sim.drain()
    sim.clear("2026-01-11", "2026-01-11")
    sim.wait(hours=3)
    assert misses(sim) == []


def test_a_run_that_failed_is_late_too(sim):
    tonight(sim)
    sim.fail("t 01-11")
    sim.wait(hours=1)
    assert misses(sim) == ["11 12 01:00"]


def test_a_run_behind_a_cap_is_late_though_it_was_never_made(sim):
    tonight(sim, max_active_runs=1, catchup=True)
    sim.wait(days=2, hours=1)
    assert (misses(sim), len(sim.runs())) == (["11 12 01:00", "12 13 01:00", "13 14 01:00"], 2)
    assert "max_active_runs=1" in message(sim)


def test_a_run_that_waits_for_its_upstream_says_so(sim):
    deploy(sim, "up")
    tonight(sim, depends_on=["up"])
    sim.wait(hours=1)
    assert "waits for" in (text := message(sim)) and "--dag-id up" in text


def test_a_broken_file_makes_its_windows_late(sim):
    sim.deploy(make_dag(start_date="2026-01-11", deadline=HOUR), live=True)
    sim.break_file()
    sim.step()
    sim.wait(hours=13)
    assert (misses(sim), sim.runs()) == (["11 12 01:00"], [])
    assert "until this import error is mended: d.py:1: boom" in message(sim)


def test_windows_that_an_outage_skipped_are_one_message(sim):
    tonight(sim)
    sim.drain()
    sim.wait(days=90, hours=2)
    assert len(misses(sim)) == 90
    text = message(sim)
    assert "90 missed deadlines in d" in text and "So did 89 more" in text and len(text) < 700
    assert message(sim) is None


def test_a_paused_dag_and_a_backfill_have_no_deadline(sim):
    tonight(sim)
    sim.drain()
    dags.pause(sim.ws, "d")
    sim.wait(days=3)
    sim.backfill("2026-01-01", "2026-01-03")
    sim.wait(hours=2)
    dags.unpause(sim.ws, "d", skip_missed=True)
    sim.wait(hours=2)
    assert misses(sim) == []


def test_a_manual_run_counts_from_when_it_was_asked_for(sim):
    sim.deploy(make_dag(deadline=HOUR))
    sim.trigger("2026-01-03")
    sim.wait(minutes=59)
    assert misses(sim) == []
    sim.wait(minutes=1)
    assert misses(sim) == ["03 11 13:00"]


@pytest.mark.parametrize(
    ("reference", "interval", "due"),
    [
        (DeadlineReference.DAGRUN_LOGICAL_DATE, 26 * HOUR, "12 02:00"),
        (DeadlineReference.DAGRUN_QUEUED_AT, HOUR / 2, "12 00:30"),
        (DeadlineReference.FIXED_DATETIME(at("2026-01-12 05:00")), -2 * HOUR, "12 03:00"),
        (DeadlineReference.AVERAGE_RUNTIME(max_runs=2), HOUR, None),
    ],
)
def test_airflows_references(sim, reference, interval, due):
    tonight(sim, deadline=DeadlineAlert(reference, interval, SyncCallback(print)))
    sim.wait(hours=6)
    assert misses(sim) == ([f"11 {due}"] if due else [])
    assert [one.event for one in sim.executor.started if one.event] == ["deadline"] * bool(due)


def test_the_average_runtime_counts_once_there_are_enough_runs(sim):
    tonight(sim, deadline=DeadlineAlert(DeadlineReference.AVERAGE_RUNTIME(max_runs=1), HOUR, SyncCallback(print)))
    sim.wait(hours=3)
    sim.drain()
    sim.wait(hours=21)
    sim.wait(hours=5)
    assert misses(sim) == ["12 13 04:00"]


@pytest.mark.parametrize("given", [3600, "1h", -HOUR, DeadlineAlert(DeadlineReference.DAGRUN_QUEUED_AT, HOUR, print)])
def test_a_bad_deadline_is_refused(given):
    with pytest.raises(Invalid, match="deadline"):
        dag_spec(make_dag(deadline=given))


def test_a_deadlines_callbacks_run_with_airflows_context(inline):
    inline.load(
        """
        from airflow.sdk import AsyncCallback, BaseNotifier, DeadlineAlert, DeadlineReference, SyncCallback
        async def ping(text, context):
            note([text, context["dag_run"]["dag_run_id"], context["deadline"]["deadline_time"]])
        class Tell(BaseNotifier):
            template_fields = ("text",)
            def __init__(self, text): self.text = text
            def notify(self, context): note(self.text)
        callbacks = AsyncCallback(ping, {"text": "late"}), AsyncCallback(Tell, {"text": "{{ dag_run.dag_id }} is late"})
        alerts = [DeadlineAlert(DeadlineReference.DAGRUN_LOGICAL_DATE, timedelta(0), one) for one in callbacks]
        with DAG("d", schedule="@daily", start_date=START, deadline=alerts):
            PythonOperator(task_id="t", python_callable=int)
        """
    )
    inline.run()
    assert inline.notes == [["late", "manual__2026-01-01T00:00:00+00:00", "2026-01-11T12:00:00+00:00"], "d is late"]


def test_a_backfill_with_90_failures_is_one_alert(sim):
    sim.deploy(make_dag())
    sim.backfill("2025-01-01", "2025-03-31")
    while sim.running:
        sim.drain(*sim.running, *(f"t {month:02}-{day:02}" for month in (1, 2, 3) for day in range(1, 32)))
    assert len(sim.alerts()) == 1
    assert "backfill 1 failed: 90 runs failed" in (text := message(sim)) and "https://page.example/backfills/1" in text


def test_a_cascade_is_told_of_when_all_of_it_has_ended(sim):
    deploy(sim, "up")
    deploy(sim, "down", "up")
    sim.backfill("2026-01-01", "2026-01-02", "up", cascade=True)
    sim.fail("up 01-01")
    sim.finish("up 01-02")
    assert message(sim) is None
    sim.drain()
    assert "DAG up: backfill 1 failed" in (text := message(sim)) and "DAG down: backfill 1 failed" in text


def test_a_backfill_that_pauses_itself_is_told_of(sim):
    sim.deploy(make_dag())
    sim.backfill("2026-01-01", "2026-01-05", max_active_runs=1, max_failures=1)
    sim.fail("t 01-01")
    assert "backfill 1 paused itself: too many runs failed" in message(sim)


def test_an_import_error_is_told_of_once_it_has_lasted_a_minute(sim):
    sim.deploy(dag := make_dag())
    sim.break_file()
    sim.wait(seconds=50)
    sim.deploy(dag)
    sim.break_file()
    sim.wait(seconds=50)
    assert message(sim) is None
    sim.wait(seconds=10)
    assert "d.py:1: boom" in message(sim)
    sim.restart()
    sim.wait(hours=1)
    assert message(sim) is None


def test_secrets_are_masked_and_a_tasks_words_call_no_one(sim):
    secrets.save(sim.ws, "connection", {"db": {"password": "hunter22", "extra": '{"token": "abc123"}'}}, "fail")
    sim.deploy(make_dag())
    sim.trigger("2026-01-01")
    sim.finish("t 01-01", Result.FAILED, reason="hunter22 abc123 <!channel> @everyone <https://evil.example|click>")
    text = message(sim)
    assert "*** ***" in text and not any(word in text for word in ("hunter22", "!channel", "@everyone", "https://evil"))
    assert text.endswith("https://page.example/dags/d/runs/manual__2026-01-01T00:00:00+00:00")


def test_a_message_waits_for_a_lull_and_only_one_process_sends_it(sim):
    sim.deploy(make_dag())
    sim.trigger("2026-01-01")
    sim.fail("t 01-01")
    with closing(Outbox(sim.ws, ADDRESS, [])) as first, closing(Outbox(sim.ws, ADDRESS, [])) as second:
        assert first.next_batch(ADDRESS) is None
        sim.wait(seconds=3)
        assert (len(first.next_batch(ADDRESS).troubles), second.next_batch(ADDRESS)) == (1, None)


def test_no_alert_is_stored_without_an_address(sim):
    sim.restart(alert_urls=())
    tonight(sim)
    sim.fail("t 01-11")
    sim.wait(hours=1)
    assert (sim.alerts(), len(sim.log.named("deadline_missed"))) == ([], 1)

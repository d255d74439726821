"""Holidays, lists of crons, and timetables that are stored as their windows."""

from datetime import UTC, date, datetime, timedelta
from unittest import mock

import holidays
import pendulum
import pytest

from scheduler import DagRunInfo, EventsTimetable, MultipleCronTriggerTimetable, Timetable
from scheduler.actions import history
from scheduler.actions.backfill import steer
from scheduler.common.errors import Invalid
from scheduler.parsing.specs import dag_spec
from scheduler.sdk.definitions import own_timetables
from tests.support.sim import at, make_dag, typed


def windows(sim, first, last, **options):
    sim.deploy(make_dag(start_date=options.pop("start_date", "2025-01-01"), **options))
    return [f"{run.window.start:%m-%d %H} {run.window.end:%m-%d %H}" for run in sim.preview(first, last)]


@pytest.mark.parametrize(
    "given", ["US", " us ", "NYSE", [date(2025, 11, 27)], ["2025-11-27"], ["US", "2025-12-24"], holidays.US()], ids=str
)
def test_the_window_before_a_holiday_runs_on(sim, given):
    found = windows(sim, "2025-11-26", "2025-11-29", schedule="0 6 * * 1-5", holidays=given)
    assert found == ["11-26 06 11-28 06", "11-28 06 12-01 06"]


def test_a_holiday_is_a_day_in_the_dags_zone(sim):
    start = pendulum.datetime(2025, 1, 1, tz="America/New_York")
    found = windows(sim, "2025-11-27", "2025-11-29", schedule="0 22 * * *", holidays="US", start_date=start)
    assert found == ["11-27 03 11-29 03"]


def test_a_subdivision_has_days_of_its_own(sim):
    assert windows(sim, "2026-01-05", "2026-01-06", holidays="DE-BY") == ["01-05 00 01-07 00"]
    assert len(windows(sim, "2026-01-05", "2026-01-06", holidays="DE")) == 2


def days_off(given, zone="UTC"):
    return dag_spec(make_dag(holidays=given, start_date=pendulum.datetime(2026, 1, 1, tz=zone))).schedule.holidays


@pytest.mark.parametrize(
    ("given", "zone"),
    [
        ("2026-10-05T00:00:00+02:00", "Europe/Berlin"),
        ("2026-10-04T22:00:00Z", "Europe/Berlin"),
        (at("2026-10-04T22:00"), "Europe/Berlin"),
        ("2026-10-05 23:30", "Europe/Berlin"),
        ("2026-10-05T23:30-04:00", "America/New_York"),
        ("2026-10-05", "America/New_York"),
        (pendulum.datetime(2026, 10, 5), "America/New_York"),
    ],
    ids=str,
)
def test_a_holiday_with_a_time_of_day(given, zone):
    assert days_off([given], zone) == "2026-10-05"


def test_a_calendar_with_few_years_takes_none_from_another():
    short = holidays.DE()
    short.end_year = 2026
    assert "2028-07-04" in days_off([short, "US"])


@pytest.mark.parametrize(
    ("code", "day"), [("DE-Augsburg", "2026-08-08"), ("de-bayern", "2026-01-06"), ("NZ_south_canterbury", "2026-09-28")]
)
def test_a_subdivision_may_have_a_name(code, day):
    assert day in days_off(code)


@pytest.mark.parametrize(("code", "hint"), [("NYSEE", "'NYSE'"), ("DE-BAY", "DE-BY"), (7, "takes a code")])
def test_an_unknown_code_suggests_the_nearest(code, hint):
    with pytest.raises(Invalid, match=hint):
        dag_spec(make_dag(holidays=code))


def test_the_last_weekday_of_the_month(sim):
    assert windows(sim, "2025-05-01", "2025-08-01", schedule="0 0 LW * *") == [
        *("05-30 00 06-30 00", "06-30 00 07-31 00", "07-31 00 08-29 00")
    ]


def test_a_list_of_crons_is_one_schedule(sim):
    found = windows(sim, "2026-01-02", "2026-01-04", schedule=["0 6 * * *", "0 6,18 * * 5"])
    assert found == ["01-02 06 01-02 18", "01-02 18 01-03 06", "01-03 06 01-04 06"]


def test_several_cron_triggers_fire_once_at_each_instant(sim):
    schedule = MultipleCronTriggerTimetable("0 6 * * *", "0 6,18 * * *", timezone="UTC")
    assert windows(sim, "2026-01-02", "2026-01-03", schedule=schedule) == ["01-02 06 01-02 06", "01-02 18 01-02 18"]


def test_events_run_once_each_and_then_the_schedule_has_ended(sim):
    events = EventsTimetable([at("2026-01-12"), at("2026-01-03"), at("2026-01-03")])
    sim.deploy(make_dag(schedule=events, catchup=True), live=True)
    sim.drain()
    sim.wait(days=30)
    sim.drain()
    assert (sim.started, history.find_gaps(sim.ws, "d").found) == (["t 01-03", "t 01-12"], [])
    assert "has run out" in " ".join(sim.answers().values())


def test_next_years_holidays_pause_no_backfill_and_make_no_gap(sim):
    sim.deploy(make_dag(holidays=["2026-01-06"]))
    number = sim.backfill("2026-01-01", "2026-01-10", max_active_runs=1)
    sim.finish("t 01-01")
    sim.deploy(make_dag(holidays=["2026-01-06", "2027-01-06"]))
    sim.drain()
    assert (sim.row(number)["state"], len(sim.started), history.find_gaps(sim.ws, "d").found) == ("success", 9, [])


def test_a_holiday_that_is_added_inside_a_backfill_pauses_it(sim):
    sim.deploy(make_dag(holidays=["2026-01-06"]))
    number = sim.backfill("2026-01-01", "2026-01-10", max_active_runs=1)
    sim.deploy(make_dag(holidays=["2026-01-06", "2026-01-08"]))
    sim.drain()
    assert sim.row(number)["state"] == "paused"
    steer.cancel(sim.ws, number)


class Workdays(Timetable):
    """Each weekday, once it is over."""

    def next_dagrun_info(self, *, last_automated_data_interval, restriction):
        start = last_automated_data_interval.end if last_automated_data_interval else restriction.earliest
        while start.weekday() > 4:
            start += timedelta(days=1)
        if restriction.latest and start > restriction.latest:
            return None
        return DagRunInfo.interval(start, start + timedelta(days=1))


def read_on(day):
    return mock.patch.object(own_timetables, "utcnow", lambda: at(day))


def test_a_users_timetable_is_stored_as_its_windows(sim):
    sim.deploy(make_dag(schedule=Workdays(), catchup=True), live=True)
    sim.drain()
    assert sim.started == [f"t 01-0{day}" for day in (1, 2, 5, 6, 7, 8, 9)]
    assert (sim.windows()[1], history.find_gaps(sim.ws, "d").found) == ((at("2026-01-02"), at("2026-01-03")), [])


def test_a_longer_list_of_windows_is_no_edit_of_the_past(sim):
    with read_on("2026-01-11"):
        sim.deploy(make_dag(schedule=Workdays()))
    number = sim.backfill("2026-01-01", "2026-01-09", max_active_runs=1)
    sim.finish("t 01-01")
    with read_on("2026-06-11"):
        sim.deploy(make_dag(schedule=Workdays()))
    sim.drain()
    assert (sim.row(number)["state"], len(sim.started)) == ("success", 7)


def test_a_backfill_beyond_what_is_known_is_refused(sim):
    with read_on("2024-01-11"):
        sim.deploy(make_dag(schedule=Workdays(), start_date="2024-01-01"))
    with pytest.raises(Invalid, match="known only from 2024-01-01"):
        sim.backfill("2023-12-01", "2024-01-09")
    with pytest.raises(Invalid, match="known only until 2025-02-03"):
        sim.backfill("2025-01-01", "2025-03-01")
    assert len(history.window_states(sim.ws, "d", typed("2024-01-01"), typed("2024-01-07"))) == 5


DAY = datetime(2026, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda last: DagRunInfo.interval(DAY, DAY + timedelta(days=1)), "doesn't move forward"),
        (lambda last: DagRunInfo.exact((last.start if last else DAY) - timedelta(days=1)), "doesn't move forward"),
        (lambda last: DagRunInfo.interval(DAY, DAY - timedelta(days=1)), "before it starts"),
        (lambda last: DAY, "must return a DagRunInfo"),
    ],
)
def test_a_timetable_that_stands_still_or_goes_back_is_refused(answer, words):
    class Odd(Timetable):
        def next_dagrun_info(self, *, last_automated_data_interval, restriction):
            return answer(last_automated_data_interval)

    with pytest.raises(Invalid, match=words):
        dag_spec(make_dag(schedule=Odd()))

import json
from datetime import UTC, datetime, timedelta, timezone
from itertools import islice, pairwise
from pathlib import Path
from zoneinfo import ZoneInfo

import dateutil.tz
import pendulum
import pytest
from dateutil.relativedelta import relativedelta
from hypothesis import given
from hypothesis import strategies as st

from scheduler.common.errors import Invalid
from scheduler.core.model.spec import ScheduleSpec
from scheduler.core.runs.schedule import starting_at
from scheduler.parsing.specs import dag_spec
from scheduler.timetables.points import timetable
from tests.support.sim import at, make_dag

CASES = list(map(json.loads, (Path(__file__).parents[1] / "data/windows.jsonl").read_text().splitlines()))


def points_of(schedule, start=datetime(2026, 1, 1)):
    spec = dag_spec(make_dag(schedule=schedule, start_date=start))
    return timetable(starting_at(spec, spec.start_date).schedule)


def first(points, start, count):
    return [f"{point:%Y-%m-%d %H:%M}" for point in islice(points.forward(at(start)), count)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['schedule']} {case['timezone']} {case['from']}")
def test_reference_windows(case):
    points = points_of(case["schedule"], datetime(2020, 1, 1, tzinfo=ZoneInfo(case["timezone"])))
    expected, start, end = list(pairwise(map(at, case["points"]))), at(case["from"]), at(case["to"])
    assert list(points.windows(start, end)) == expected
    assert list(points.windows(start, end, backwards=True)) == expected[::-1]
    assert points.count(start, end, 10**6) == len(expected)


ZONES = [
    "UTC",
    "Europe/London",
    "America/Santiago",
    "Australia/Lord_Howe",
    "America/Nuuk",
    "Pacific/Apia",
    "Asia/Tehran",
]
SCHEDULES = st.one_of(
    st.builds(
        "{} {} {}".format,
        st.sampled_from(["0", "30", "*/20", "15,45"]),
        st.sampled_from(["*", "0", "1", "2", "23", "0-3", "*/4", "0,23"]),
        st.sampled_from(["* * *", "* * 0", "* * 1-5", "1,L * *"]),
    ),
    st.timedeltas(timedelta(minutes=7), timedelta(days=9)),
    st.sampled_from([relativedelta(months=1), relativedelta(days=1), relativedelta(months=3, day=31)]),
)


@given(
    SCHEDULES, st.sampled_from(ZONES), st.integers(2010, 2030), st.sampled_from([3, 4, 9, 10, 12]), st.integers(1, 30)
)
def test_windows_tile_and_read_the_same_from_either_end(schedule, zone, year, month, day):
    points = points_of(schedule, datetime(2020, 1, 31, 2, 30, tzinfo=ZoneInfo(zone)))
    start = datetime(year, month, day, tzinfo=UTC)
    windows = list(points.windows(start, start + timedelta(days=12)))
    assert all(window.start < window.end for window in windows)
    assert all(earlier.end == later.start for earlier, later in pairwise(windows))
    assert list(points.windows(start, start + timedelta(days=12), backwards=True)) == windows[::-1]
    assert points.count(start, start + timedelta(days=12), 10**6) == len(windows)
    for window in windows[::7]:
        middle = window.start + (window.end - window.start) / 2
        assert (points.floor(middle), points.ceiling(middle)) == window == points.last_closed(window.end)


@pytest.mark.parametrize("zone", [ZoneInfo, pendulum.timezone, dateutil.tz.gettz])
def test_a_daily_cron_in_london_fires_once_as_summer_time_ends(zone):
    points = points_of("30 1 * * *", datetime(2026, 1, 1, tzinfo=zone("Europe/London")))
    assert first(points, "2026-10-24", 3) == ["2026-10-24 00:30", "2026-10-25 01:30", "2026-10-26 01:30"]


def test_a_fixed_offset_is_a_zone():
    points = points_of("@daily", datetime(2026, 1, 1, tzinfo=timezone(timedelta(hours=5, minutes=30))))
    assert first(points, "2026-07-01", 1) == ["2026-07-01 18:30"]


def test_a_timedelta_counts_from_the_start_date_in_both_directions():
    points = points_of(timedelta(hours=6), datetime(2026, 1, 2, 2, 15))
    assert first(points, "2026-01-01 19:00", 3) == ["2026-01-01 20:15", "2026-01-02 02:15", "2026-01-02 08:15"]


@pytest.mark.parametrize("step", [relativedelta(months=1), pendulum.duration(months=1)])
def test_a_short_month_does_not_drag_the_later_ones(step):
    points = points_of(step, datetime(2026, 1, 31))
    assert first(points, "2026-01-01", 3) == ["2026-01-31 00:00", "2026-02-28 00:00", "2026-03-31 00:00"]


@pytest.mark.parametrize(
    ("odd", "plain"),
    [
        ("5-5 * * * *", "5 * * * *"),
        ("05-5/2 3-3 * * *", "5 3 * * *"),
        ("0 0 * * MON-mon", "0 0 * * 1"),
        (" @Daily ", "0  0 * * *"),
    ],
)
def test_cron_means_what_its_writer_meant(odd, plain):
    assert first(points_of(odd), "2026-01-01", 5) == first(points_of(plain), "2026-01-01", 5)


@pytest.mark.parametrize(
    ("schedule", "message"),
    [
        ("0 0 6 * * *", "five cron fields"),
        ("R 6 * * *", "random"),
        ("0 0 30 2 *", "never comes"),
        ("61 * * * *", "not valid cron"),
        ("@dayly", "Did you mean '@daily'"),
        ("None", "without quotes"),
        (timedelta(0), "from one second"),
        (relativedelta(months=-1), "step forward"),
        (relativedelta(day=1), "step forward"),
        (3600, "not supported"),
    ],
)
def test_a_schedule_that_nobody_means_is_refused(schedule, message):
    with pytest.raises(Invalid, match=message):
        points_of(schedule)


@pytest.mark.parametrize("hours", ["*", "*/1", "0-23"])
def test_every_way_to_say_each_hour_fires_twice_in_the_repeated_one(hours):
    points = timetable(ScheduleSpec("cron", zone="Europe/Berlin", cron=f"0 {hours} * * *"))
    assert points.count(datetime(2026, 10, 24, 22, tzinfo=UTC), datetime(2026, 10, 25, 22, tzinfo=UTC), 100) == 25

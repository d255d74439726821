"""The rule `long-catchup`: in a new database, the DAG would start a great many runs."""

import math
from collections.abc import Iterator

from scheduler.common.findings import Finding
from scheduler.common.instants import utcnow
from scheduler.sdk.arguments import in_utc
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.schedules import schedule_of
from scheduler.timetables.points import timetable

_MOST_RUNS = 100
_COUNT_UP_TO = 1_000_000


def check(dag: DAG) -> Iterator[Finding]:
    count = _catchup_runs(dag)
    if count > _MOST_RUNS:
        runs = f"{count:,}" if count <= _COUNT_UP_TO else "over a million"
        message = (
            f"catchup would start {runs} runs in a new database. "
            "Move start_date, set catchup_window, or turn catchup off and backfill."
        )
        yield Finding(dag.fileloc, dag.line, "long-catchup", message)


def _catchup_runs(dag: DAG) -> int:
    start = dag.first_date
    if not dag.catchup or not start:
        return 0
    schedule = schedule_of(dag)
    if not schedule.repeats:
        return 0
    points = timetable(schedule)
    now = utcnow()
    first = in_utc(start)
    if dag.catchup_window:
        first = max(first, now - dag.catchup_window)
    last = min(points.last_closed(now).start, in_utc(dag.end_date or now))
    return math.ceil(points.count(first, last, _COUNT_UP_TO) / int(dag.max_windows_per_run))

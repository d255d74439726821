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
    start = dag.first_date
    if not (dag.catchup and start and (schedule := schedule_of(dag)).repeats):
        return
    points = timetable(schedule)
    now = utcnow()
    first = max(in_utc(start), now - dag.catchup_window) if dag.catchup_window else in_utc(start)
    last = min(points.last_closed(now).start, in_utc(dag.end_date or now))
    count = math.ceil(points.count(first, last, _COUNT_UP_TO) / int(dag.max_windows_per_run))
    if count > _MOST_RUNS:
        runs = f"{count:,}" if count <= _COUNT_UP_TO else "over a million"
        message = (
            f"catchup would start {runs} runs in a new database. "
            "Move start_date, set catchup_window, or turn catchup off and backfill."
        )
        yield Finding(dag.fileloc, dag.line, "long-catchup", message)

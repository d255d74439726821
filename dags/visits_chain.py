"""Three DAGs, each of which sums up the one before it: hours, days and weeks.

To build one week, and then to restate a day of it with all that reads it:

    minisched backfill create --dag-id visits_weekly --from-date 2026-10-04 --to-date 2026-10-04 --fill-upstream --wait
    minisched backfill create --dag-id visits_hourly --from-date 2026-10-05 --to-date 2026-10-05T23:00 \
        --reprocess-behavior completed --cascade --wait
"""

import random
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

from scheduler import DAG, task

DATA = Path("data")  # Python tasks run in the project's folder
START = datetime(2026, 1, 4)


def store(statement: str, *values: object) -> None:
    DATA.mkdir(exist_ok=True)
    with closing(sqlite3.connect(DATA / "visits.db", timeout=60)) as db, db:
        db.execute("CREATE TABLE IF NOT EXISTS visits (grain, start, visits, PRIMARY KEY (grain, start))")
        db.execute(statement, values)


@task
def count(data_interval_start: datetime) -> None:
    """Stand in for a source that corrects its figures: each run finds another number."""
    store("REPLACE INTO visits VALUES ('hour', ?, ?)", data_interval_start.isoformat(), random.randint(50, 150))


@task
def add_up(grain: str, finer: str, data_interval_start: datetime, data_interval_end: datetime) -> None:
    start, end = data_interval_start.isoformat(), data_interval_end.isoformat()
    summing = "REPLACE INTO visits SELECT ?, ?, sum(visits) FROM visits WHERE grain = ? AND start >= ? AND start < ?"
    store(summing, grain, start, finer, start, end)


with DAG("visits_hourly", schedule="@hourly", start_date=START):
    count()

with DAG("visits_daily", schedule="@daily", start_date=START, depends_on=["visits_hourly"]):
    add_up("day", "hour")

with DAG("visits_weekly", schedule="@weekly", start_date=START, depends_on=["visits_daily"]):
    add_up("week", "day")

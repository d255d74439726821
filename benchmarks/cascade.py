"""What dependencies cost: planning and running a cascade over hourly, daily and weekly DAGs, and idle passes.

    python -m benchmarks.cascade [--days 364]

It uses SQLite and the installed minisched, and prints its figures as JSON.
"""

import argparse
import json
import statistics
import tempfile
import time
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil

from scheduler.common.project import Project, Settings
from scheduler.store.database import Database
from scheduler.store.schema import ensure_schema
from tests.support.chains import deploy
from tests.support.sim import Sim
from tests.support.site import Site, until

FIRST = datetime(2020, 1, 5, tzinfo=UTC)
DAGS = """
for name, schedule, upstreams in [
    ("plain", "@hourly", []), ("hours", "@hourly", []), ("days", "@daily", ["hours"]), ("weeks", "@weekly", ["days"])
]:
    with DAG(name, schedule=schedule, start_date=datetime(2020, 1, 5), depends_on=upstreams):
        BashOperator(task_id="t", bash_command="true")
"""


@contextmanager
def folder():
    with tempfile.TemporaryDirectory(prefix="cascade-") as name:
        yield Path(name)


def restate(site, scheduler, dag_id, days, *flags):
    """Return the seconds that a dry run takes, the runs a second, and the scheduler's MiB afterwards."""
    last = FIRST + timedelta(days=days, hours=-1)
    command = f"backfill create --dag-id {dag_id} --from-date {FIRST:%F} --to-date {last:%FT%H:%M}"
    flags = "--reprocess-behavior", "completed", *flags
    began = time.monotonic()
    assert site.run(command, *flags, "--dry-run", "-o", "json").status == 0
    planning = time.monotonic() - began
    (asked,) = site.rows(command, *flags)
    began = time.monotonic()
    until(lambda: not site.sql("select 1 from backfill_plan where ended_at is null"), timeout=3600)
    rate = asked["total"] / (time.monotonic() - began)
    assert site.rows("backfill list")[0]["succeeded"] == asked["total"]
    mib = psutil.Process(scheduler.pid).memory_info().rss / 2**20
    return {"runs": asked["total"], "dry_run_s": round(planning, 2), "runs_per_s": round(rate), "mib": round(mib)}


def wake_ms(site):
    """Return the median time from the end of a day's last input to the start of its task."""
    ended = dict(site.sql("select date(logical_date), max(end_date) from run where dag_id = 'hours' group by 1"))
    started = site.sql("select date(logical_date), start_date from run where dag_id = 'days'")
    gaps = [datetime.fromisoformat(start) - datetime.fromisoformat(ended[day]) for day, start in started]
    return round(1000 * statistics.median(gaps).total_seconds(), 1)


def idle_pass_ms(edges_each):
    with folder() as home:
        ensure_schema(db := Database(Project(home, Settings(database_url="sqlite:///idle.db"))))
        with closing(Sim(home, db)) as sim:
            for index in range(200):
                upstreams = " ".join(f"d{other}" for other in range(max(0, index - edges_each), index))
                deploy(sim, f"d{index}", upstreams, start_date="2030-01-01", live=True)
            sim.step()
            began = time.process_time()
            for _ in range(1000):
                sim.engine.run_pass(sim.now)
            return round(time.process_time() - began, 3)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--days", type=int, default=364)
    days = parser.parse_args().days
    figures = {"idle_pass_ms": {"no_edges": idle_pass_ms(0), "with_edges": idle_pass_ms(2)}}
    with folder() as home, closing(Site(home)) as site:
        site.write(DAGS)
        scheduler = site.scheduler()
        figures["cascade_of_4_weeks"] = restate(site, scheduler, "hours", 28, "--cascade")
        restate(site, scheduler, "plain", 28)
        figures["plain"] = restate(site, scheduler, "plain", days)
        figures["cascade"] = restate(site, scheduler, "hours", days, "--cascade")
        figures["wake_ms"] = wake_ms(site)
        scheduler.terminate()
        scheduler.wait()
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()

"""What large restatements cost the loop, and what a long history costs the commands that plan them.

    python -m benchmarks.restating [--postgres] [--only range chain history]

A real scheduler runs a one-second schedule beside each restatement. It prints JSON lines.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from contextlib import closing, contextmanager, nullcontext
from datetime import UTC, datetime
from pathlib import Path

from scheduler.admin import imported
from scheduler.core.model.records import new_run
from scheduler.core.model.states import RunState, RunType
from scheduler.core.windows.grid import grid_of
from scheduler.store import dags
from scheduler.store.database import Database
from tests.support.postgres import Cluster
from tests.support.site import Site, until

YEAR = "--from-date 2025-01-01 --to-date 2025-12-31T23:00 --reprocess-behavior completed --cascade"
FILE = """
def declare(name, schedule, start=datetime(2025, 1, 1), **options):
    with DAG(name, schedule=schedule, start_date=start, **options):
        BashOperator(task_id="t", bash_command="true")
"""
TICKER = "declare('ticker', timedelta(seconds=1), is_paused_upon_creation=False)\n"
HOURS = """
declare("hours", "@hourly", {0}, max_windows_per_run={1})
declare("reader", "@hourly", {0}, depends_on=["hours"])
declare("trailing", "@daily", {0}, depends_on=[Upstream("hours", lookback=timedelta(days=6))])
"""
CHAIN = 'for index in range(200): declare(f"d{index}", "@daily", depends_on=[f"d{index - 1}"] if index else [])\n'
# The scheduler, with each pass's seconds written to a file.
TIMED = """
import time
from scheduler.cli import main
from scheduler.core.engine.engine import Engine

def run_pass(engine, now, real=Engine.run_pass, file=open("passes", "w", buffering=1)):
    began = time.perf_counter()
    real(engine, now)
    print(time.perf_counter() - began, file=file)

Engine.run_pass = run_pass
main()
"""


@contextmanager
def project(cluster, source):
    url = cluster and cluster.empty_database()
    with tempfile.TemporaryDirectory(prefix="restating-") as name, closing(Site(Path(name), url)) as site:
        site.write(FILE + source)
        site.ok("dags list")
        yield site


def with_history(site, first, only=None):
    """Give each window of each DAG but the ticker a successful run of its own, up to the end of 2025."""
    last = datetime(2025, 12, 31, 23, tzinfo=UTC)
    with Database(site.project).write() as tx:
        for dag in (dag for dag in dags.listed(tx) if dag.dag_id != "ticker" and only in (None, dag.dag_id)):
            grid = grid_of(dags.spec(tx, dag.spec_id).schedule)
            runs = [new_run(dag.dag_id, RunType.SCHEDULED, one) for one in grid.windows(grid.between(first, last))]
            for run in runs:
                run.state, run.spec_id = RunState.SUCCESS, dag.spec_id
                run.start_date = run.end_date = run.run_after
            for start in range(0, len(runs), 5000):
                imported.insert(tx, dag, [(run, []) for run in runs[start : start + 5000]])
        imported.update_statistics(tx)


def seconds(site, command, tries=1):
    took = []
    for _ in range(tries):
        began = time.monotonic()
        done = site.run(command)
        took.append(time.monotonic() - began)
        assert done.status == 0, done.err
    return round(statistics.median(took), 2)


def timed_scheduler(site):
    script = site.home / "timed"
    script.write_text(f"#!{sys.executable}{TIMED}")
    script.chmod(0o755)
    exe, site.executable = site.executable, str(script)
    scheduler = site.scheduler()
    site.executable = exe
    return scheduler


def under_a_scheduler(site, dag_id, most_seconds):
    """Restate the year, for so long at most."""
    scheduler = timed_scheduler(site)
    until(lambda: len(site.states("ticker")) > 2)
    before = len(site.lines("passes"))
    created = seconds(site, f"backfill create --dag-id {dag_id} {YEAR}")
    began = time.monotonic()
    while time.monotonic() - began < most_seconds and site.sql("select 1 from backfill_plan where ended_at is null"):
        time.sleep(2)
    took = time.monotonic() - began
    scheduler.terminate()
    scheduler.wait()
    passes = sorted(map(float, site.lines("passes")[before:]))
    runs = sum("backfill_id" in event for event in scheduler.events("run_started"))
    return {
        "created_s": created,
        "runs": runs,
        "runs_per_s": round(runs / took),
        "longest_pass_ms": round(1000 * passes[-1]),
        "median_pass_ms": round(1000 * statistics.median(passes), 1),
        "windows_skipped": sum(event["count"] for event in scheduler.events("windows_skipped")),
    }


def range_run(cluster, most_seconds):
    with project(cluster, TICKER + HOURS.format("datetime(2025, 1, 1)", 10_000)) as site:
        with_history(site, datetime(2025, 1, 1, tzinfo=UTC))
        return under_a_scheduler(site, "hours", most_seconds)


def chain(cluster, most_seconds):
    with project(cluster, TICKER + CHAIN) as site:
        with_history(site, datetime(2025, 1, 1, tzinfo=UTC))
        return under_a_scheduler(site, "d0", most_seconds)


def history(cluster, _):
    """Return the seconds of each command in an empty project, and how many more it takes after ten years."""
    restate = "backfill create --dag-id hours --reprocess-behavior completed --cascade --dry-run -o json"
    commands = {
        "gaps": "dags gaps reader --to-date 2025-12-31T23:00",
        "dry run of a week": f"{restate} --from-date 2025-06-01 --to-date 2025-06-07T23:00",
        "dry run of a year": f"{restate} --from-date 2025-01-01 --to-date 2025-12-31T23:00",
        "dry run of all": f"{restate} --from-date 2016-01-01 --to-date 2025-12-31T23:00",
    }
    with project(cluster, HOURS.format("datetime(2016, 1, 1)", 1)) as site:
        empty = {name: seconds(site, command, 3) for name, command in commands.items()}
        with_history(site, datetime(2016, 1, 1, tzinfo=UTC))
        return {name: [empty[name], round(seconds(site, commands[name], 3) - empty[name], 2)] for name in commands}


def main():
    cases = {"range": range_run, "chain": chain, "history": history}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--only", nargs="+", choices=cases, default=list(cases))
    parser.add_argument("--seconds", type=int, default=600, help="after which a restatement is left unfinished")
    arguments = parser.parse_args()
    with closing(Cluster(durable=True)) if arguments.postgres else nullcontext() as cluster:
        for name in arguments.only:
            print(json.dumps({name: cases[name](cluster, arguments.seconds)}), flush=True)


if __name__ == "__main__":
    main()

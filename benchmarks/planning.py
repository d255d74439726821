"""What `plan` costs over a long history, and how near its estimate comes.

    python -m benchmarks.planning [--postgres] [--only size estimate]

It prints JSON lines.
"""

import argparse
import json
import statistics
import subprocess
import time
from contextlib import closing, nullcontext
from datetime import UTC, datetime

import psutil

from benchmarks.restating import project, with_history
from scheduler.actions.plan import PlanRequest, make_plan
from scheduler.actions.workspace import Workspace
from scheduler.store import tables
from scheduler.store.database import Database
from tests.support.postgres import Cluster
from tests.support.site import EXE

# 200 DAGs of 5,000 hours, in chains of five
MILLION = """
FIXED = []
for index in range(200):
    reads = [f"d{index - 1}"] if index % 5 else []
    with DAG(f"d{index}", schedule="@hourly", start_date=datetime(2025, 6, 6, 16), end_date=datetime(2025, 12, 31, 23),
             catchup=True, depends_on=reads):
        BashOperator(task_id="t", bash_command=f"true {index in FIXED}")
"""
SLEEPS = """
EDIT = 0
def dag(name, schedule="@daily", **options):
    return DAG(name, schedule=schedule, start_date=START, **options)
def sleep(name, seconds, edit=None, **options):
    return BashOperator(task_id=name, bash_command=f"sleep {seconds} # {edit and EDIT}", **options)
"""
PROJECTS = {
    "a chain of DAGs": """
with dag("d", max_active_runs=3): sleep("extract", 2) >> sleep("load", 0.6, edit=True)
with dag("mart", depends_on=["d"], max_active_runs=2): sleep("build", 0.8)
with dag("week", "0 0 * * 4", depends_on=["mart"]): sleep("send", 2)
""",
    "a small pool": """
with dag("d"): sleep("start", 0.1, edit=True) >> [sleep(f"t{at}", 0.5, pool="small") for at in range(3)]
""",
    "a running total": """
with dag("d"): sleep("prepare", 1, edit=True) >> sleep("add", 0.5, depends_on_past=True)
""",
    "mapped Python tasks": """
with dag("d", max_active_runs=4):
    @task(max_active_tis_per_dag=6)
    def one(seconds): time.sleep(seconds + 0 * EDIT)
    one.expand(seconds=[0.2, 0.4, 0.6, 1.2]) >> sleep("total", 0.3)
""",
    "many DAGs that fill the slots": """
with dag("d"): sleep("load", 0.3, edit=True)
for index in range(8):
    with dag(f"r{index}", depends_on=["d"]): [sleep(f"t{at}", 0.5 + index / 8) for at in range(2)]
""",
}


def size(cluster):
    """Return the seconds and the MiB of the command, with nothing wrong, and after each of two deploys."""
    with project(cluster, MILLION) as site:
        with_history(site, datetime(2025, 6, 6, 16, tzinfo=UTC), only="d0")
        _copy_history(site)
        found, file = {"windows": site.sql("SELECT count(*) FROM run_window")[0][0]}, site.home / "dags/d.py"
        for name, fixed in {"right": "[]", "one_chain": "[0]", "all": "range(200)"}.items():
            file.write_text(file.read_text().replace("FIXED = ", f"FIXED = {fixed} # ", 1))
            site.ok("dags list")
            tries = [_timed(site) for _ in range(3)]
            found[name] = [round(statistics.median(column), 2) for column in zip(*tries, strict=True)]
        return found


def _copy_history(site):
    columns = [column.name for column in tables.run.c if column.name != "id"]
    values = ", ".join(
        f"dag.{name}" if name in ("dag_id", "spec_id", "code_version") else f"run.{name}" for name in columns
    )
    site.sql(f"INSERT INTO run ({', '.join(columns)}) SELECT {values} FROM run, dag WHERE dag.dag_id != 'd0'")
    site.sql("INSERT INTO run_window SELECT dag_id, logical_date, data_interval_end, id FROM run WHERE dag_id != 'd0'")
    site.sql("UPDATE dag SET longest_window = 3600")
    site.sql("ANALYZE")


def _timed(site):
    began, most = time.monotonic(), 0
    with psutil.Popen([EXE, "plan"], env=site.env, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            most = max(most, process.memory_info().rss)
            time.sleep(0.01)
    assert process.returncode == 0
    return time.monotonic() - began, most / 2**20


def estimate(cluster):
    """Return the seconds that were foretold for each project, and those that its `apply` took."""
    found = {}
    for name, source in PROJECTS.items():
        with project(cluster, SLEEPS + source) as site:
            site.ok("pools set small 3 small")
            site.scheduler()
            site.ok("backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-01-21 --cascade --wait")
            site.write((site.home / "dags/d.py").read_text().replace("EDIT = 0", "EDIT = 1"), header="")
            ws = Workspace(site.project, Database(site.project), lambda _: None)
            foretold = make_plan(ws, PlanRequest()).dry_run.seconds
            began = time.monotonic()
            site.ok("apply --yes --wait")
            found[name] = round(foretold, 1), round(time.monotonic() - began, 1)
    return found


def main():
    cases = {case.__name__: case for case in (size, estimate)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--only", nargs="+", choices=cases, default=list(cases))
    arguments = parser.parse_args()
    with closing(Cluster(durable=True)) if arguments.postgres else nullcontext() as cluster:
        for name in arguments.only:
            print(json.dumps({name: cases[name](cluster)}), flush=True)


if __name__ == "__main__":
    main()

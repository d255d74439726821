"""How minisched's costs grow: each workload at a usual size and at ten times that.

    python -m benchmarks.growth --exe MINISCHED [--only history dags length leak shape heavy answers listing]

It prints JSON lines, and uses SQLite. `heavy` needs pandas in minisched's environment.
"""

import argparse
import json
import sqlite3
import statistics
import time
from contextlib import closing
from functools import partial
from itertools import pairwise

import httpx

from benchmarks.race import parse_args, timed
from benchmarks.systems import DAY, FIRST_POINT, FUTURE, HOUR, OPEN, PAST, installation
from tests.support.postgres import free_port

HEADER = "from scheduler import *\nimport time\n"
STAMP = """lambda: open({path!r}, "a").write(f"{{time.time()}} t k\\n")"""


def rates(system):
    """Return throughput and the time between tasks, by the race's own workloads."""
    system.write_dag("daily", "0 0 * * *", PAST, 3)
    system.write_dag("chain", None, OPEN, 100)
    system.boot()
    time.sleep(8 if len(list(system.dags.iterdir())) > 50 else 1)  # a scheduler reads every file again as it starts
    system.backfill("daily", 365, DAY)
    stamps = system.wait_stamps("daily", 1095)
    system.cli("dags", "trigger", "chain")
    gaps = [1000 * (b.at - a.at) for a, b in pairwise(system.wait_stamps("chain", 100))]
    return {"tasks_per_s": 1094 / (stamps[-1].at - stamps[0].at), "between_tasks_ms": statistics.median(gaps)}


def invent_runs(system, dag_id, runs, since):
    """Store so many hourly runs, each of ten finished tasks. Every 97th has failed."""
    hours = f"strftime('%Y-%m-%d %H:%M:%S.000000', '{since}', ({{}}) || ' hours')"
    system.cli("dags", "list")
    with closing(sqlite3.connect(system.home / ".minisched/minisched.db")) as db, db:
        db.executescript(f"""
            WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {runs}),
                at(i, t, u) AS (SELECT i, {hours.format("i - 1")}, {hours.format("i")} FROM n)
            INSERT INTO run (id, dag_id, run_id, run_type, state, logical_date, data_interval_start, data_interval_end,
                             run_after, on_point, conf, owed, clear_number, start_date, end_date, last_date)
                SELECT i, '{dag_id}', 'old' || i, 'backfill', iif(i % 97, 'success', 'failed'), t, t, u, u, 1, '{{}}',
                       0, 0, u, u, t FROM at WHERE i <= {runs};
            UPDATE dag SET longest_window = 3600 WHERE dag_id = '{dag_id}';
            INSERT INTO run_window (dag_id, logical_date, data_interval_end, run)
                SELECT dag_id, logical_date, data_interval_end, id FROM run;
            INSERT INTO task (run, task_id, map_index, state, try_number, tries_before, start_date, end_date)
                SELECT run.id, 't' || value, -1, state, 1, 0, run_after, run_after
                FROM run, json_each('{[*range(10)]}');
            INSERT INTO attempt (run, task_id, map_index, try_number, token, host, start_date, end_date, state)
                SELECT run, task_id, -1, 1, 'old', 'old', start_date, end_date, state FROM task;
        """)


def history(system, rows):
    """With so many finished task rows in the DAG that is then backfilled."""
    system.write_dag("daily", "0 0 * * *", PAST, 3)
    invent_runs(system, "daily", rows // 10, since="1990-01-01")
    return rates(system)


def answers(system, runs):
    """Milliseconds for each command and page, on a DAG with so many runs: the median of five."""
    system.write_dag("big", "0 * * * *", OPEN, 10)
    invent_runs(system, "big", runs, since="2010-01-01")
    create = "backfill", "create", "--dag-id", "big", "--from-date", "2010-01-01", "--to-date"
    system.cli(*create, (FIRST_POINT + (runs - 1) * HOUR).isoformat(), "--wait")  # it passes over each run
    system.cli(*create, "2026-01-01")  # and this one stays open
    commands = ["dags gaps big", "dags calendar big", "dags why big", "backfill list", "backfill show 1"]
    commands += ["backfill retry 2", "backfill update 2 --max-active-runs 2"]
    commands += ["tasks mark big t0 old97 success", "dags unpause big --skip-missed"]
    pages = ["/", "/dags/big", "/dags/big?at=2015-01-01", "/backfills/1", "/dags/big/runs/old97", "/lineage"]
    pages += ["/dags/big/versions", "/dags/big/times", "/pools", "/backfills", "/changes", "/plan", "/plan/verdict"]
    pages += ["/api/v2/dags/big/dagRuns", "/api/v2/dags/big/dagRuns/~/taskInstances"]
    return {command: median_ms(partial(system.cli, *command.split())) for command in commands} | page_times(
        system, pages
    )


def median_ms(ask):
    return 1000 * statistics.median(timed(ask) for _ in range(5))


def page_times(system, pages):
    system.env |= {"MINISCHED_WEB_PORT": str(port := free_port()), "MINISCHED_WEB_TOKEN": "benchmark"}
    system.spawn("web")
    system.wait("the web page", lambda: "http://" in (system.root / "web.log").read_text())
    signed_in = {"Authorization": "Bearer benchmark"}
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=signed_in, timeout=60) as web:
        return {page: median_ms(lambda page=page: web.get(page).raise_for_status()) for page in pages}


def listing(system, count):
    """Milliseconds for the list of so many DAGs, each of which has had a run."""
    for index in range(count):
        system.write_dag(f"daily_{index}", "0 0 * * *", OPEN)
    system.boot()
    system.wait_stamps(f"daily_{count - 1}", 1)
    time.sleep(5)
    pages = ["/", "/?sort=attention", "/?sort=latest", "/?sort=next", "/?q=99", "/lineage"]
    return page_times(system, [*pages, "/pools", "/backfills", "/plan", "/plan/verdict"])


def dags(system, count):
    """With so many idle DAGs."""
    for index in range(count):
        system.write_dag(f"idle_{index}", "0 0 * * *", FUTURE, 3)
    return rates(system)


def memory(system):
    return system.daemons[0].memory_info().rss / 2**20


def length(system, points):
    """The scheduler's memory, 300 tasks into a backfill of so many points."""
    system.write_dag("long", "* * * * *", FUTURE, 1)
    system.boot()
    system.backfill("long", points, HOUR / 60)
    system.wait_stamps("long", 300)
    return {"rss_mib": memory(system)}


def leak(system, tasks):
    """The scheduler's memory after a tenth of so many shell tasks, and after all."""
    system.write_dag("long", "* * * * *", FUTURE, 10)
    system.boot()
    system.backfill("long", tasks // 10, HOUR / 60)
    found, path = {}, system.root / "long.stamps"
    for count in (tasks // 10, tasks):
        while not path.exists() or path.read_bytes().count(b"\n") < count:
            time.sleep(2)
        found[f"rss_mib_at_{count}"] = memory(system)
    return found


def shape(system, tasks):
    """Milliseconds for each task of one run, wide and in a chain."""
    found = {}
    for name, order in (("wide", "made >> EmptyOperator(task_id='end')"), ("chain", "chain(*made)")):
        stamp = STAMP.format(path=str(system.root / f"{name}.stamps"))
        made = f"made = [PythonOperator(task_id=f't{{i}}', python_callable={stamp}) for i in range({tasks})]"
        (system.dags / f"{name}.py").write_text(f"{HEADER}with DAG({name!r}):\n    {made}\n    {order}\n")
    system.boot()
    for name in ("wide", "chain"):
        system.cli("dags", "trigger", name)
        stamps = system.wait_stamps(name, tasks)
        found[f"{name}_ms"] = 1000 * (stamps[-1].at - stamps[0].at) / (tasks - 1)
    return found


def heavy(system, tasks):
    """A file that imports pandas: how often it is loaded, and the throughput."""
    loads, stamp = system.root / "loads", STAMP.format(path=str(system.root / "heavy.stamps"))
    source = f"import pandas\nopen({str(loads)!r}, 'a').write('x')\nwith DAG('heavy', schedule='@daily'):\n"
    (system.dags / "heavy.py").write_text(f"{HEADER}{source}    PythonOperator(task_id='t', python_callable={stamp})\n")
    system.boot()
    system.cli("dags", "pause", "heavy")
    system.wait_stamps("heavy", 1)  # the run that its schedule was due
    time.sleep(7)  # for that run's supervisor to be let go
    before = len(loads.read_text())
    system.backfill("heavy", tasks, DAY)
    stamps = system.wait_stamps("heavy", tasks + 1)[1:]
    return {"loads": len(loads.read_text()) - before, "tasks_per_s": (tasks - 1) / (stamps[-1].at - stamps[0].at)}


SIZES = {
    history: (0, 100_000, 1_000_000),
    dags: (100, 1000),
    length: (50_000, 500_000),
    shape: (500, 5000),
    heavy: (100, 1000),
    leak: (100_000,),
    answers: (100_000,),
    listing: (1000,),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--exe", default="minisched")
    parser.add_argument("--only", nargs="+", choices=[workload.__name__ for workload in SIZES])
    args = parser.parse_args()
    for workload, sizes in SIZES.items():
        for size in sizes if workload.__name__ in (args.only or [workload.__name__]) else ():
            with installation(parse_args(["sqlite", "--exe", args.exe])) as system:
                found = {name: round(value, 2) for name, value in workload(system, size).items()}
            print(json.dumps({"workload": workload.__name__, "size": size} | found), flush=True)


if __name__ == "__main__":
    main()

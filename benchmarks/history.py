"""What a long history costs to bring in: importing it from Airflow, marking it as done, and copying it.

    python -m benchmarks.history

Airflow's database is a SQLite file with 2.11.2's tables, and hourly runs of three tasks. It prints JSON lines.
"""

import json
import os
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.support.postgres import Cluster
from tests.support.site import EXE, Site

TABLES = Path(__file__).parents[1] / "tests/data/airflow/2.11.2-sqlite.sql"
DAGS = """
for name in ("orders", "marked"):
    with DAG(name, schedule="@hourly", start_date="2010-01-01"):
        [EmptyOperator(task_id=f"t{index}") for index in range(3)]
"""


def airflow_with(home, runs):
    hours = "strftime('%Y-%m-%d %H:%M:%S.000000', '2010-01-01', ({}) || ' hours')"
    with closing(sqlite3.connect(path := home / f"airflow-{runs}.db")) as db:
        db.executescript(f"""{TABLES.read_text()}
            DELETE FROM dag_run; DELETE FROM task_instance;
            CREATE INDEX ti_dag_run ON task_instance (dag_id, run_id);  -- Airflow has it, and the record has no indexes
            WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {runs}),
                at(t, u) AS (SELECT {hours.format("i - 1")}, {hours.format("i")} FROM n)
            INSERT INTO dag_run (dag_id, run_id, run_type, state, execution_date, data_interval_start,
                                 data_interval_end, start_date, end_date)
                SELECT 'orders', 'scheduled__' || t, 'scheduled', 'success', t, t, u, u, u FROM at;
            INSERT INTO task_instance (dag_id, run_id, task_id, map_index, state, try_number, pool, pool_slots,
                                       start_date, end_date)
                SELECT dag_id, run_id, 't' || value, -1, 'success', 1, 'default_pool', 1, end_date, end_date
                FROM dag_run, json_each('[0, 1, 2]');
        """)
    return f"sqlite:///{path}"


def measure(site, what, *arguments):
    began = time.monotonic()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    _, status, usage = os.wait4(subprocess.Popen([EXE, *arguments], env=site.env, **quiet).pid, 0)
    assert status == 0, what
    print(json.dumps({"what": what, "seconds": round(time.monotonic() - began, 1), "mib": usage.ru_maxrss // 1024}))


def main():
    mark = "backfill create --dag-id marked --from-date 2010-01-01 --to-date 2021-05-29T15:00 --mark-success"
    with tempfile.TemporaryDirectory() as name, closing(Cluster(durable=True)) as cluster:
        site = Site(Path(name) / "project")
        site.write(DAGS)
        measure(site, "import 10,000 into sqlite", "db", "import-airflow", airflow_with(site.home, 10_000))
        source = airflow_with(site.home, 100_000)
        for kind, url in (("postgres", cluster.url()), ("sqlite", "sqlite:///large.db")):
            site.set(database_url=url)
            measure(site, f"import 100,000 into {kind}", "db", "import-airflow", source)
            measure(site, f"mark 100,000 in {kind}", *mark.split())
        measure(site, "copy all that to postgres", "db", "copy", cluster.new_database("copied"))


if __name__ == "__main__":
    main()

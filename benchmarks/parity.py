"""Runs `parity_dags/` on minisched and on a real Airflow, and compares each task's state, tries and XComs.

    python -m benchmarks.parity --venv AIRFLOW_VENV [--write]

Both backfill 1 January 2026. `--write` stores Airflow's results in `parity.json`, which the tests then hold
minisched to. Needs Postgres's server binaries.
"""

import argparse
import json
import shutil
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import psycopg

from benchmarks import race
from benchmarks.systems import installation
from tests.support.parity import DAGS, DAY, ENVIRONMENT, EXPECTED, ON_PURPOSE, minisched_results, tabulate
from tests.support.site import Site


def airflow_results(venv, dag_ids):
    variables = [f"--env={name}={value}" for name, value in ENVIRONMENT.items()]
    args = race.parse_args(["airflow", "--venv", venv, "--parallelism=8", *variables])
    with installation(args) as airflow:
        shutil.copytree(DAGS, airflow.dags, dirs_exist_ok=True)
        airflow.start()
        airflow.wait("the DAGs", lambda: dag_ids <= {row["dag_id"] for row in airflow.rows("dags", "list")})
        for dag_id in sorted(dag_ids):
            airflow.cli("backfill", "create", "--dag-id", dag_id, "--from-date", DAY, "--to-date", DAY)
        with psycopg.connect(airflow.database_url, autocommit=True) as db:
            ours = "run_id LIKE 'backfill%'"
            runs = f"SELECT dag_id, state FROM dag_run WHERE {ours}"
            airflow.wait("the runs", lambda: all(state in ("success", "failed") for _, state in db.execute(runs)), 600)
            tasks = db.execute(f"SELECT dag_id, task_id, map_index, state, try_number FROM task_instance WHERE {ours}")
            xcoms = db.execute(f"SELECT dag_id, task_id, map_index, key, value::text FROM xcom WHERE {ours}")
            return tabulate(db.execute(runs), tasks, xcoms)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--venv", required=True)
    parser.add_argument("--write", action="store_true")
    args = parser.parse_args()
    with ExitStack() as stack:
        site = stack.enter_context(closing(Site(Path(stack.enter_context(tempfile.TemporaryDirectory())))))
        ours = minisched_results(site, site.until_idle)
        dag_ids = {name for name in ours if " " not in name}
        theirs = airflow_results(args.venv, dag_ids)
    if args.write:
        lines = (f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in sorted(theirs.items()))
        EXPECTED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    differing = sorted(name for name in ours.keys() | theirs.keys() if ours.get(name) != theirs.get(name))
    for name in differing:
        print(f"{name}\n  airflow:   {theirs.get(name)}\n  minisched: {ours.get(name)}")
    print(f"{len(dag_ids)} DAGs, {len(theirs) - len(dag_ids)} tasks, {len(differing)} differences")
    return ours != theirs | ON_PURPOSE


if __name__ == "__main__":
    sys.exit(main())

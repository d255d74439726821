"""Runs the same DAGs on minisched and on a real Airflow, and compares each task's state, tries and XComs.

    python -m benchmarks.parity --venv AIRFLOW_VENV [--write | --seeds SEED ...]

Both backfill 1 January 2026 for the DAGs in `parity_dags/`. Then each generated DAG runs once, and its edges are
compared too. `python -m tests.support.generator SEED` prints one. `--write` stores Airflow's results in `parity.json`
and `parity_generated.jsonl`, which the tests then hold minisched to. Needs Postgres's server binaries.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import psycopg

from benchmarks import race
from benchmarks.systems import installation
from tests.support import generated
from tests.support.generator import SEEDS, generate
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


def airflow_generated(venv, seeds):
    """Return the result of each generated DAG, by seed. Each has a file of its own, since Airflow refuses some."""
    with installation(race.parse_args(["airflow", "--venv", venv, "--parallelism=8"])) as airflow:
        for dag in map(generate, seeds):
            (airflow.dags / f"{dag.dag_id}.py").write_text(dag.source)
        airflow.start()
        with psycopg.connect(airflow.database_url, autocommit=True) as db:
            ended = "SELECT 1 FROM dag_run WHERE state IN ('success', 'failed') UNION ALL SELECT 1 FROM import_error"
            airflow.wait("the generated DAGs", lambda: db.execute(ended).rowcount == len(seeds), 3600)
            return generated.tabulate(seeds, **airflow_rows(db))


def airflow_rows(db):
    errors = db.execute("SELECT filename, stacktrace FROM import_error")
    return {
        "refusals": {Path(file).stem: error for file, error in errors},
        "runs": db.execute("SELECT dag_id, state FROM dag_run"),
        "tasks": db.execute("SELECT dag_id, task_id, map_index, state, try_number FROM task_instance"),
        "xcoms": db.execute("SELECT dag_id, task_id, map_index, value::text FROM xcom WHERE key = 'return_value'"),
        "edges": [
            (dag_id, task["__var"]["task_id"], later)
            for dag_id, data in db.execute("SELECT dag_id, data FROM serialized_dag")
            for task in data["dag"]["tasks"]
            for later in task["__var"].get("downstream_task_ids", ())
        ],
    }


def written_dags_agree(args):
    with tempfile.TemporaryDirectory() as home, closing(Site(Path(home))) as site:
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
    return ours == theirs | ON_PURPOSE


def print_counts(title, groups):
    print(f"\n{title}")
    for name, count in sorted(Counter(name for group in groups for name in group).items()):
        print(f"{count:5}  {name}")


def generated_dags_agree(args):
    seeds = sorted(set(args.seeds))
    theirs = airflow_generated(args.venv, seeds)
    if args.write:
        generated.store(theirs)
    with tempfile.TemporaryDirectory() as home:
        ours = generated.minisched_results(Path(home), theirs)
    ran = [seed for seed in seeds if theirs[seed]["tasks"]]
    print_counts("Features, and how many of the DAGs that Airflow ran have each", (generate(s).features for s in ran))
    reasons = ({found.reason or "UNEXPLAINED" for found in generated.differences(ours[s], theirs[s])} for s in seeds)
    print_counts("Reasons for differences, and how many DAGs have each", reasons)
    problems = generated.unexplained(ours, theirs)
    tasks = sum(len(theirs[seed]["tasks"]) for seed in ran)
    print("", *problems, sep="\n")
    print(f"{len(seeds)} generated DAGs, of which Airflow ran {len(ran)}, {tasks} tasks, {len(problems)} unexplained")
    return not problems


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--venv", required=True)
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--write", action="store_true")
    either.add_argument("--seeds", nargs="+", type=int, default=SEEDS, metavar="SEED", help="generate only these")
    args = parser.parse_args()
    return not all([written_dags_agree(args), generated_dags_agree(args)])


if __name__ == "__main__":
    sys.exit(main())

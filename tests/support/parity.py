"""Runs the DAGs that are compared with Airflow, and puts results from either system into one shape."""

import json
import shutil
from pathlib import Path

DAGS = Path(__file__).parents[2] / "benchmarks/parity_dags"
EXPECTED = DAGS.with_name("parity.json")
DAY = "2026-01-01"
ENVIRONMENT = {
    "AIRFLOW_VAR_LIMITS": '{"rows": 5}',
    "AIRFLOW_CONN_SHOP": "postgresql://etl%40shop:open%2Fsesame@DB.example:5433/orders?sslmode=require",
}
# Airflow keeps its branching and its links in XComs. And each system tags dates in its own way, so the task
# `dated` is compared by what the next task sees.
_OWN_KEYS = "skipmixin_key", "_link_", "external_run_ids"
# Where minisched differs on purpose, and what it gives instead.
ON_PURPOSE = {
    # A branch's choice is its return value, as in Airflow 2.
    "branches choose -1": {"state": "success", "return_value": "left"},
    "branches to_group -1": {"state": "success", "return_value": ["group"]},
    # In a mapped group, Airflow 3.3.2 also ran the side that the branch didn't choose.
    "mapped_groups fork.l 1": {"state": "skipped"},
    "mapped_groups fork.r 0": {"state": "skipped"},
}


def tabulate(runs, tasks, xcoms):
    results = dict(tuple(run) for run in runs)
    for dag_id, task_id, index, state, tries in tasks:
        results[f"{dag_id} {task_id} {index}"] = {"state": state} | ({"tries": tries} if tries > 1 else {})
    for dag_id, task_id, index, key, text in xcoms:
        if not key.startswith(_OWN_KEYS) and task_id != "dated":
            results[f"{dag_id} {task_id} {index}"][key] = json.loads(text)
    return results


def minisched_results(site, run_to_the_end):
    shutil.copytree(DAGS, site.home / "dags", dirs_exist_ok=True)
    site.env |= ENVIRONMENT
    assert site.rows("dags list-import-errors") == []
    for row in site.rows("dags list"):
        site.ok(f"backfill create --dag-id {row['dag_id']} --from-date {DAY} --to-date {DAY}")
    run_to_the_end()
    return tabulate(
        site.sql("SELECT dag_id, state FROM run"),
        site.sql("SELECT dag_id, task_id, map_index, task.state, try_number FROM task JOIN run ON run.id = task.run"),
        site.sql("SELECT dag_id, task_id, map_index, key, value FROM xcom JOIN run ON run.id = xcom.run"),
    )

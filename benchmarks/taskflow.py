"""The race's workloads of `@task` functions, which pass values along, import libraries and read stored data."""

import json
import statistics
import time

from benchmarks.systems import DAY, PAST, Result, System

_FILE = """\
import time
from datetime import datetime

from airflow.sdk import DAG, BaseHook, Variable, task
{at_top}

@task
def step(n):
    {work}
    with open({stamps!r}, "a") as file:
        file.write(f"{{time.time()}} step {{n}}\\n")
    return n + 1


@task
def items():
    return list(range({copies}))


with DAG("flow", schedule="0 0 * * *", {window}, catchup=False):
    {body}
"""


def _run(system: System, runs: int, expected: list[int], body: str, work: str = "pass", at_top: str = "") -> Result:
    """Backfill the DAG, and check that each run's steps were given the `expected` values."""
    stamps_file = str(system.root / "flow.stamps")
    source = _FILE.format(at_top=at_top, work=work, stamps=stamps_file, copies=len(expected), window=PAST, body=body)
    (system.dags / "flow.py").write_text(source)
    system.boot()
    if "get" in work:
        address = system.database_url or "postgresql://user:a-password@127.0.0.1/none"
        system.cli("variables", "set", "region", "north")
        system.cli("connections", "add", "warehouse", "--conn-uri", address.replace("postgresql:", "postgres:"))
    time.sleep(1)
    system.backfill("flow", runs, DAY)
    stamps = system.wait_stamps("flow", runs * len(expected))
    system.wait_succeeded("flow", runs)
    if sorted(int(stamp.key) for stamp in system.stamps("flow")) != sorted(expected * runs):
        raise RuntimeError(f"the steps were not given {json.dumps(expected)[:60]} once in each run")
    return {"tasks": len(stamps), "tasks_per_s_first_to_last": (len(stamps) - 1) / (stamps[-1].at - stamps[0].at)}


def _chain(system: System, work: str = "pass", at_top: str = "") -> Result:
    return _run(system, system.args.days, [1, 2, 3], "step(step(step(1)))", work, at_top)


def flow(system: System) -> Result:
    """Each task takes the value of the one before."""
    return _chain(system)


def pandas(system: System) -> Result:
    """The same, with `import pandas` inside the task."""
    return _chain(system, "import pandas")


def boto(system: System) -> Result:
    """The same, and each task imports boto3 and makes a client, which it doesn't use."""
    client = "boto3.client('s3', 'us-east-1', aws_access_key_id='none', aws_secret_access_key='none')"
    return _chain(system, f"import boto3; {client}")


def secrets(system: System) -> Result:
    """The same, and each task reads a variable and a connection."""
    return _chain(system, "Variable.get('region'), BaseHook.get_connection('warehouse')")


def hook(system: System) -> Result:
    """The same, and each task asks Postgres one query. This needs the provider, and a system on Postgres."""
    if not system.database_url:
        return {"skipped": "it needs a Postgres server"}
    at_top = "from airflow.providers.postgres.hooks.postgres import PostgresHook"
    return _chain(system, "assert PostgresHook('warehouse').get_first('SELECT 1')[0] == 1", at_top)


def mapped(system: System) -> Result:
    """One run, with a copy for each item of a task's list."""
    return _run(system, 1, list(range(system.args.copies)), "step.expand(n=items())")


_FRAME = """\
import os, time
from datetime import datetime

import numpy, pandas
from airflow.sdk import DAG, task


@task
def make():
    dice, rows = numpy.random.default_rng(), 2_000_000
    columns = {{name: dice.random(rows) for name in "abcd"}}
    columns |= {{"n": dice.integers(2**60, size=rows), "name": dice.choice(["north", "south"], rows)}}
    frame = pandas.DataFrame(columns)
    for _ in range(2):  # The first has imports in it.
        began = time.time()
        frame.to_parquet("plain.parquet")
        pandas.read_parquet("plain.parquet")
    return [frame, time.time() - began, time.time()]


@task
def use(given):
    frame, plain, returned = given
    with open({stamps!r}, "a") as file:
        file.write(f"{{time.time() - returned}} {{frame.memory_usage(deep=True).sum()}} {{plain}}\\n")


with DAG("frame", schedule="0 0 * * *", {window}, catchup=False):
    use(make())
"""


def frame(system: System) -> Result:
    """From one task's return of a 100 MB frame to the next one's start, beside pandas' own writing and reading."""
    if system.args.system not in ("sqlite", "postgres"):
        return {"skipped": "it needs minisched's own folder"}
    (system.dags / "frame.py").write_text(_FRAME.format(stamps=str(system.root / "frame.stamps"), window=PAST))
    system.boot()
    before = system.daemons[0].memory_info().rss
    system.backfill("frame", 5, DAY, cap=1)
    stamps = system.wait_stamps("frame", 5)
    return {
        "megabytes": int(stamps[0].task) / 1e6,
        "passed_s": statistics.median(stamp.at for stamp in stamps),
        "plain_s": statistics.median(float(stamp.key) for stamp in stamps),
        "scheduler_more_mib": (system.daemons[0].memory_info().rss - before) / 2**20,
    }

"""Has a real Airflow run `dags/`, and keeps the tables that `db import-airflow` reads.

python -m tests.data.airflow.record AIRFLOW_VENV
"""

import os
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import psutil
import sqlalchemy as sa

from tests.support.postgres import Cluster, free_port
from tests.support.site import until

HERE = Path(__file__).resolve().parent
TABLES = "dag", "dag_run", "task_instance", "task_instance_history"


def run_airflow(venv, home, url):
    """Return its version, once all runs but the slow one have ended."""
    port = free_port()
    env = os.environ | {
        "PATH": f"{venv}/bin:{os.environ['PATH']}",
        "AIRFLOW_HOME": str(home),
        "AIRFLOW__CORE__DAGS_FOLDER": str(HERE / "dags"),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW__CORE__EXECUTOR": "LocalExecutor",
        "AIRFLOW__CORE__PARALLELISM": "3",
        "AIRFLOW__CORE__HOSTNAME_CALLABLE": "platform.system",
        "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"http://127.0.0.1:{port}/execution/",
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": url,
        "AIRFLOW__USAGE_DATA_COLLECTION__ENABLED": "false",
        "_AIRFLOW__SKIP_DATABASE_EXECUTOR_COMPATIBILITY_CHECK": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
    }

    def airflow(*arguments):
        return subprocess.run(["airflow", *arguments], env=env, check=True, capture_output=True, text=True).stdout

    version = airflow("version").split()[-1]
    airflow("db", "migrate")
    airflow("dags", "reserialize")
    airflow("dags", "trigger", "by_hand", "--conf", '{"why": "a test"}')
    services = ["scheduler --skip-serve-logs"] + [f"api-server -H 127.0.0.1 -p {port}"] * version.startswith("3")
    started = [psutil.Popen(["airflow", *one.split()], env=env, stdout=subprocess.DEVNULL) for one in services]
    engine = sa.create_engine(url.replace("psycopg2", "psycopg"), poolclass=sa.NullPool)

    def ended():
        with engine.connect() as connection:
            return connection.scalar(sa.text("SELECT count(*) FROM dag_run WHERE state IN ('success', 'failed')"))

    try:
        until(lambda: ended() == 12, timeout=500)
    finally:
        for process in [each for one in started for each in (one, *one.children(recursive=True))]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    return version


def save(name, dump):
    (HERE / f"{name}.sql").write_text(dump.replace(str(HERE), "").replace(tempfile.gettempdir(), ""))


def main():
    venv = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as home:
        version = run_airflow(venv, home, f"sqlite:///{home}/airflow.db")
        wanted = re.compile(rf'(CREATE TABLE|INSERT INTO) "?({"|".join(TABLES)})"? ')
        with closing(sqlite3.connect(f"{home}/airflow.db")) as db:
            save(f"{version}-sqlite", "\n".join(filter(wanted.match, db.iterdump())) + "\n")
    with tempfile.TemporaryDirectory() as home, closing(Cluster()) as cluster:
        run_airflow(venv, home, cluster.url().replace("postgresql:", "postgresql+psycopg2:"))
        options = ["--inserts", "--no-owner", "--section=pre-data", "--section=data", *(f"-t{name}" for name in TABLES)]
        dump = subprocess.check_output([cluster.bin / "pg_dump", *options, cluster.url()], text=True)
        save(f"{version}-postgres", re.sub(r"(?m)^(--|\\|SET |SELECT ).*\n|^\n", "", dump))


if __name__ == "__main__":
    main()

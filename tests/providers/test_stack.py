"""A whole stack, from an installed package: a secrets backend, S3, Celery, Cosmos and dbt on Postgres."""

import json
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import boto3
import psycopg

from tests.support import servers
from tests.support.site import Site, until

REPOSITORY = Path(__file__).parents[2]
QUIET = {"DO_NOT_TRACK": "1", "AIRFLOW__COSMOS__ENABLE_TELEMETRY": "false", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
DAG_FILE = """
from datetime import datetime
from pathlib import Path

from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, Variable, task
from cosmos import DbtTaskGroup, ProfileConfig, ProjectConfig
from cosmos.profiles import PostgresUserPasswordProfileMapping


@task
def extract(ds):
    import pandas

    return pandas.DataFrame({"day": [ds, ds], "cents": [500, int(Variable.get("cents"))]})


@task
def load(frame):
    PostgresHook("warehouse").insert_rows("orders", frame.values.tolist())


profile = ProfileConfig("shop", "prod", profile_mapping=PostgresUserPasswordProfileMapping("warehouse", {"schema": "public"}))
with DAG("d", schedule="@daily", start_date=datetime(2026, 1, 1), end_date=datetime(2026, 1, 1)):
    models = DbtTaskGroup(project_config=ProjectConfig(Path(__file__).parent / "shop"), profile_config=profile, operator_args={"retries": 1})
    load(extract()) >> models
"""


def test_one_apply_mends_an_edited_model(request, tmp_path, cluster, postgres_url, broker, s3, skip):
    if not (venv := Path(request.config.getoption("--stack")).absolute()).is_dir():
        skip("dbt is not tested: run `make test`, which installs it")
    uv = [Path(sys.executable).with_name("uv"), "pip", "install", "-q", "--python", venv / "bin/python"]
    subprocess.run([*uv, "--no-deps", "--reinstall", "--compile-bytecode", REPOSITORY], check=True)
    url = cluster.new_database("stack")
    manager = boto3.client("secretsmanager", endpoint_url=s3.meta.endpoint_url)
    for name, value in {"variables/cents": "700", "connections/warehouse": url}.items():
        manager.create_secret(Name=f"airflow/{name}", SecretString=value)

    with closing(Site(tmp_path / "project", postgres_url)) as site, psycopg.connect(url, autocommit=True) as warehouse:
        warehouse.execute("CREATE TABLE orders (day TEXT, cents INTEGER)")
        site.executable = str(venv / "bin/minisched")
        site.env |= QUIET | servers.NO_AWS_CREDENTIALS | {"AWS_ENDPOINT_URL": s3.meta.endpoint_url}
        site.env |= {"PATH": f"{venv}/bin:{site.env['PATH']}", "AIRFLOW__COSMOS__CACHE_DIR": str(tmp_path / "cache")}
        site.set(executor="celery", broker_url=broker.url, storage_url="s3://exports/stack", parse_timeout=90)
        site.set(secrets_backend="airflow.providers.amazon.aws.secrets.secrets_manager.SecretsManagerBackend")
        site.set(create_cron_data_intervals=True, fernet_key="k" * 43 + "=")
        shutil.copytree(REPOSITORY / "tests/data/dbt", site.home / "dags/shop")
        site.write(DAG_FILE, header="")
        site.scheduler()
        site.start("worker")

        def run(command):
            done = site.run(command)
            assert done.status == 0, (done, site.tasks())
            return done.out

        def planned():
            return [task for row in json.loads(run("plan -o json")) for task in row["tasks"]]

        until(lambda: site.sql("SELECT 1 FROM dag"), timeout=90)
        run("apply --only missing --yes --wait")
        assert warehouse.execute("SELECT amount, days FROM total, days").fetchall() == [(12, 1)]
        model = site.home / "dags/shop/models/dollars.sql"
        model.write_text(model.read_text().replace(" as amount", " * 2 as amount"))
        until(lambda: len(site.sql("SELECT 1 FROM dag_version")) == 2, timeout=90)
        assert planned() == [f"dbt_task_group.{name}" for name in ("dollars_run", "total.run", "total.test")]
        run("apply --yes --wait")
        assert (warehouse.execute("SELECT amount FROM total").fetchall(), planned()) == ([(24,)], [])
        assert sorted(row["try_number"] for row in site.tasks().values()) == [1, 1, 1, 2, 2, 2]
        assert any(one["Key"].endswith(".parquet") for one in s3.list_objects_v2(Bucket="exports")["Contents"])

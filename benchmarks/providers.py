"""Imports every operator, hook and sensor module of the popular providers, and makes and renders common operators.

    python -m benchmarks.providers VENV [--with-airflow]

It installs minisched and the providers into VENV, without Airflow unless asked. mysqlclient is built from source, and
needs pkg-config and MariaDB's headers. Nothing is run against a server. It exits 1 if under 90% of the modules load.
"""

import argparse
import importlib
import os
import subprocess
import sys
import warnings
from collections import Counter
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROVIDERS = [
    *("amazon", "cncf-kubernetes", "common-sql", "docker", "google", "http", "mysql", "postgres", "redis", "sftp"),
    *("slack", "snowflake", "sqlite", "ssh"),
]
KINDS = {"operators", "hooks", "sensors", "transfers", "triggers", "notifications"}
# No library is to look for this machine's credentials.
NO_CREDENTIALS = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
    "NO_GCE_CHECK": "true",
    "GOOGLE_APPLICATION_CREDENTIALS": os.devnull,
    "KUBECONFIG": os.devnull,
}
DS = "{{ ds }}"
# A class, its arguments, and the attribute in which the date must stand once it is rendered.
COMMON = [
    ("cncf.kubernetes.operators.pod.KubernetesPodOperator", {"image": "i", "arguments": [DS]}, "arguments"),
    ("cncf.kubernetes.operators.kubernetes_pod.KubernetesPodOperator", {"env_vars": {"DAY": DS}}, "env_vars"),
    ("cncf.kubernetes.operators.job.KubernetesJobOperator", {"image": "i", "cmds": [DS]}, "cmds"),
    ("docker.operators.docker.DockerOperator", {"image": "i", "environment": {"DAY": DS}}, "environment"),
    ("google.cloud.operators.bigquery.BigQueryInsertJobOperator", {"configuration": {"query": DS}}, "configuration"),
    (
        "google.cloud.operators.bigquery.BigQueryDeleteTableOperator",
        {"deletion_dataset_table": DS},
        "deletion_dataset_table",
    ),
    ("google.cloud.operators.dataproc.DataprocSubmitJobOperator", {"job": {"day": DS}, "region": "r"}, "job"),
    ("google.cloud.operators.gcs.GCSDeleteObjectsOperator", {"bucket_name": "b", "prefix": DS}, "prefix"),
    ("google.cloud.sensors.gcs.GCSObjectExistenceSensor", {"bucket": "b", "object": DS}, "object"),
    (
        "google.cloud.transfers.gcs_to_bigquery.GCSToBigQueryOperator",
        {"bucket": "b", "source_objects": [DS], "destination_project_dataset_table": "p.d.t"},
        "source_objects",
    ),
    ("mysql.operators.mysql.MySqlOperator", {"mysql_conn_id": "m", "sql": DS}, "sql"),
    ("mysql.transfers.s3_to_mysql.S3ToMySqlOperator", {"s3_source_key": DS, "mysql_table": "t"}, "s3_source_key"),
    ("snowflake.operators.snowflake.SnowflakeOperator", {"sql": DS, "warehouse": "w"}, "sql"),
    ("snowflake.operators.snowflake.SnowflakeSqlApiOperator", {"sql": DS}, "sql"),
    ("snowflake.operators.snowflake.SnowflakeCheckOperator", {"sql": DS}, "sql"),
]


def install(venv, with_airflow):
    uv = [sys.executable, "-m", "uv"]
    subprocess.run([*uv, "venv", "--quiet", "--allow-existing", "--python", sys.executable, venv], check=True)
    packages = [f"apache-airflow-providers-{name}" for name in (*PROVIDERS, "standard", "ftp")]
    options = [] if with_airflow else ["--excludes", "/dev/stdin"]
    command = [*uv, "pip", "install", "--quiet", "--python", venv, "-e", f"{ROOT}[providers]", *options, *packages]
    subprocess.run(command, input=b"apache-airflow", check=True)


def modules_of(provider):
    for file in metadata.files(f"apache-airflow-providers-{provider}"):
        if file.suffix == ".py" and file.stem != "__init__" and KINDS.intersection(file.parts):
            yield ".".join(file.with_suffix("").parts)


def survey():
    from scheduler import DAG
    from scheduler.compat import airflow
    from scheduler.parsing.specs import dag_spec
    from scheduler.sdk.execution.providers import import_string

    airflow.install()
    warnings.simplefilter("ignore")
    loaded, total = Counter(), Counter()
    for provider in PROVIDERS:
        for module in modules_of(provider):
            total[provider] += 1
            try:
                importlib.import_module(module)
                loaded[provider] += 1
            except Exception as error:
                print(f"  {module}: {airflow.explain(error) or repr(error)}"[:300])
        version = metadata.version(f"apache-airflow-providers-{provider}")
        print(f"{provider} {version}: {loaded[provider]} of {total[provider]}")
    for path, arguments, field in COMMON:
        with DAG("d") as dag:
            task = import_string(f"airflow.providers.{path}")(task_id="t", **arguments)
        dag_spec(dag)
        task.render_template_fields({"ds": "2026-01-01"})
        assert "2026-01-01" in str(getattr(task, field)), path
    from_disk = [
        name for name, module in sys.modules.items() if name.startswith("airflow") and vars(module).get("__file__")
    ]
    assert all(name.startswith("airflow.providers.") for name in from_disk), "Airflow itself was imported"
    share = loaded.total() / total.total()
    print(
        f"{loaded.total()} of {total.total()} modules load ({share:.1%}); {len(COMMON)} operators are made and rendered"
    )
    return share >= 0.9


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("venv", type=Path)
    parser.add_argument("--with-airflow", action="store_true")
    options = parser.parse_args()
    if Path(sys.prefix) == options.venv.absolute():
        os.environ.update(NO_CREDENTIALS)
        sys.exit(not survey())
    install(options.venv, options.with_airflow)
    sys.exit(subprocess.call([options.venv.absolute() / "bin/python", __file__, options.venv]))


if __name__ == "__main__":
    main()

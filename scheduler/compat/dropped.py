"""Modules and classes that providers have dropped or moved, and that DAG files still import.

Their present homes are named in text, since those are in packages that may not be installed.
"""

import importlib
from collections.abc import Callable
from types import ModuleType
from typing import Any

from scheduler.sdk.execution.providers import import_string

_P = "airflow.providers"

MOVED = {
    "airflow.contrib.hooks.aws_hook": f"{_P}.amazon.aws.hooks.base_aws",
    "airflow.contrib.hooks.ftp_hook": f"{_P}.ftp.hooks.ftp",
    "airflow.contrib.hooks.redis_hook": f"{_P}.redis.hooks.redis",
    "airflow.contrib.hooks.sftp_hook": f"{_P}.sftp.hooks.sftp",
    "airflow.contrib.hooks.snowflake_hook": f"{_P}.snowflake.hooks.snowflake",
    "airflow.contrib.hooks.ssh_hook": f"{_P}.ssh.hooks.ssh",
    "airflow.contrib.operators.kubernetes_pod_operator": f"{_P}.cncf.kubernetes.operators.pod",
    "airflow.contrib.operators.sftp_operator": f"{_P}.sftp.operators.sftp",
    "airflow.contrib.operators.ssh_operator": f"{_P}.ssh.operators.ssh",
    "airflow.hooks.S3_hook": f"{_P}.amazon.aws.hooks.s3",
    "airflow.hooks.dbapi": f"{_P}.common.sql.hooks.sql",
    "airflow.hooks.dbapi_hook": f"{_P}.common.sql.hooks.sql",
    "airflow.hooks.filesystem": f"{_P}.standard.hooks.filesystem",
    "airflow.hooks.http_hook": f"{_P}.http.hooks.http",
    "airflow.hooks.mssql_hook": f"{_P}.microsoft.mssql.hooks.mssql",
    "airflow.hooks.mysql_hook": f"{_P}.mysql.hooks.mysql",
    "airflow.hooks.postgres_hook": f"{_P}.postgres.hooks.postgres",
    "airflow.hooks.sqlite_hook": f"{_P}.sqlite.hooks.sqlite",
    "airflow.hooks.subprocess": f"{_P}.standard.hooks.subprocess",
    "airflow.kubernetes.secret": f"{_P}.cncf.kubernetes.secret",
    "airflow.operators.docker_operator": f"{_P}.docker.operators.docker",
    "airflow.operators.generic_transfer": f"{_P}.common.sql.operators.generic_transfer",
    "airflow.operators.http_operator": f"{_P}.http.operators.http",
    "airflow.operators.mysql_operator": f"{_P}.mysql.operators.mysql",
    "airflow.operators.postgres_operator": f"{_P}.postgres.operators.postgres",
    "airflow.operators.slack_operator": f"{_P}.slack.operators.slack",
    "airflow.operators.sql": f"{_P}.common.sql.operators.sql",
    "airflow.operators.sqlite_operator": f"{_P}.sqlite.operators.sqlite",
    "airflow.sensors.http_sensor": f"{_P}.http.sensors.http",
    "airflow.sensors.s3_key_sensor": f"{_P}.amazon.aws.sensors.s3",
    "airflow.sensors.sql": f"{_P}.common.sql.sensors.sql",
    "airflow.sensors.sql_sensor": f"{_P}.common.sql.sensors.sql",
    f"{_P}.amazon.aws.operators.s3_bucket": f"{_P}.amazon.aws.operators.s3",
    f"{_P}.amazon.aws.operators.s3_copy_object": f"{_P}.amazon.aws.operators.s3",
    f"{_P}.amazon.aws.operators.sagemaker_endpoint": f"{_P}.amazon.aws.operators.sagemaker",
    f"{_P}.amazon.aws.operators.sagemaker_training": f"{_P}.amazon.aws.operators.sagemaker",
    f"{_P}.amazon.aws.sensors.s3_key": f"{_P}.amazon.aws.sensors.s3",
    f"{_P}.cncf.kubernetes.operators.kubernetes_pod": f"{_P}.cncf.kubernetes.operators.pod",
    f"{_P}.slack.notifications.slack_notifier": f"{_P}.slack.notifications.slack",
}


def _renamed(path: str) -> Callable[[str], Any]:
    return lambda _: import_string(f"{_P}.{path}")


def _sql_operator(database: str, *hook_arguments: str) -> Callable[[str], Any]:
    """Describe `SQLExecuteQueryOperator` with a database's own name for `conn_id`, and its hook's arguments."""
    old_conn_id = f"{database}_conn_id"
    old_names = {old_conn_id, *hook_arguments}

    def make(name: str) -> Any:
        base = import_string(f"{_P}.common.sql.operators.sql.SQLExecuteQueryOperator")

        def construct(self: Any, **kwargs: Any) -> None:
            given = self._defaults | kwargs
            kwargs["conn_id"] = given.get(old_conn_id) or kwargs.get("conn_id") or f"{database}_default"
            hook_params = {key: given[key] for key in hook_arguments if given.get(key)}
            if parameters := hook_params.pop("runtime_parameters", None):
                hook_params["options"] = " ".join(f"-c {key}={value}" for key, value in parameters.items())
            kwargs["hook_params"] = hook_params | (given.get("hook_params") or {})
            base.__init__(self, **{key: value for key, value in kwargs.items() if key not in old_names})

        def argument_names() -> set[str]:
            return {*base.argument_names(), *old_names}

        members = {
            "__init__": construct,
            "argument_names": staticmethod(argument_names),
            old_conn_id: property(lambda self: self.conn_id),
        }
        return type(name, (base,), members)

    return make


# By module and name, how each is made.
DROPPED = {
    f"{_P}.amazon.aws.hooks.base_aws": {"AwsHook": _renamed("amazon.aws.hooks.base_aws.AwsBaseHook")},
    f"{_P}.amazon.aws.operators.athena": {"AWSAthenaOperator": _renamed("amazon.aws.operators.athena.AthenaOperator")},
    f"{_P}.http.operators.http": {"SimpleHttpOperator": _renamed("http.operators.http.HttpOperator")},
    f"{_P}.microsoft.mssql.operators.mssql": {"MsSqlOperator": _sql_operator("mssql")},
    f"{_P}.mysql.operators.mysql": {"MySqlOperator": _sql_operator("mysql")},
    f"{_P}.postgres.operators.postgres": {"PostgresOperator": _sql_operator("postgres", "runtime_parameters")},
    f"{_P}.snowflake.operators.snowflake": {
        "SnowflakeOperator": _sql_operator(
            "snowflake", "warehouse", "database", "role", "schema", "authenticator", "session_parameters"
        )
    },
    f"{_P}.sqlite.operators.sqlite": {"SqliteOperator": _sql_operator("sqlite")},
}


def restore(module: ModuleType) -> None:
    """Give a module what it once had."""
    if new_path := MOVED.get(module.__name__):
        names = vars(importlib.import_module(new_path))
        vars(module).update({name: value for name, value in names.items() if not name.startswith("__")})
    for name, make in DROPPED.get(module.__name__, {}).items():
        if name not in vars(module):  # an older provider still has it
            setattr(module, name, make(name))

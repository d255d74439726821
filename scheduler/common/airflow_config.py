"""Airflow's own settings, from the environment and `airflow.cfg`, and which of them minisched takes over."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from scheduler.common.errors import UserError
from scheduler.common.limits import MAPPED_COPIES

INDIRECT_FORMS = "_cmd", "_secret"  # after a key, these name a command or a secret that has its value


class Given(NamedTuple):
    value: str
    where: str  # its name as the user wrote it


@dataclass(frozen=True)
class Defaults:
    """What a DAG or a task gets where it is silent. Only Airflow's settings change these."""

    catchup: bool | None = None
    max_active_runs: int = 16
    max_active_tasks: int = 16
    max_consecutive_failed_dag_runs: int = 0
    owner: str = "airflow"
    queue: str = "default"
    retries: int = 0
    retry_delay: float = 300
    execution_timeout: float = 0
    weight_rule: str = "downstream"
    email_on_failure: bool = True
    email_on_retry: bool = True
    sensor_timeout: float = 7 * 86400
    max_map_length: int = MAPPED_COPIES


# In both tables, a later row wins over an earlier one for the same field.
AS_DEFAULTS = {
    "scheduler.catchup_by_default": "catchup",
    "core.max_active_runs_per_dag": "max_active_runs",
    "core.dag_concurrency": "max_active_tasks",
    "core.max_active_tasks_per_dag": "max_active_tasks",
    "core.max_consecutive_failed_dag_runs_per_dag": "max_consecutive_failed_dag_runs",
    "operators.default_owner": "owner",
    "celery.default_queue": "queue",
    "operators.default_queue": "queue",
    "core.default_task_retries": "retries",
    "core.default_task_retry_delay": "retry_delay",
    "core.default_task_execution_timeout": "execution_timeout",
    "core.default_task_weight_rule": "weight_rule",
    "email.default_email_on_failure": "email_on_failure",
    "email.default_email_on_retry": "email_on_retry",
    "sensors.default_timeout": "sensor_timeout",
    "core.max_map_length": "max_map_length",
}
AS_SETTINGS = {
    "scheduler.create_cron_data_intervals": "create_cron_data_intervals",
    "core.dags_are_paused_at_creation": "dags_are_paused_at_creation",
    "core.dag_ignore_file_syntax": "dag_ignore_file_syntax",
    "core.dagbag_import_timeout": "parse_timeout",
    "core.parallelism": "parallelism",
    **{f"smtp.smtp_{key}": f"smtp_{key}" for key in ("host", "port", "starttls", "ssl", "user", "password")},
    "smtp.smtp_mail_from": "smtp_mail_from",
    "email.from_email": "smtp_mail_from",
}
SECRETS_BACKENDS = "workers.secrets_backend", "secrets.backend"
_NO_LIMIT = re.compile(r"0|0\.0|-.+")
# Airflow writes these into every file that it makes. Taken over, they would hide the connection `smtp_default`.
_PLACEHOLDERS = {("smtp.smtp_host", "localhost"), ("smtp.smtp_mail_from", "airflow@example.com")}


def airflow_home(home: Path) -> Path:
    return home / os.path.expanduser(os.environ.get("AIRFLOW_HOME", ""))


def read_config(home: Path) -> dict[str, Given]:
    """Return what is set, by `section.key`. The environment wins over the file."""
    named = [home / os.path.expanduser(path)] if (path := os.environ.get("AIRFLOW_CONFIG")) else []
    usual = [folder / "airflow.cfg" for folder in (airflow_home(home), home, home / "config")]
    file = next(filter(os.path.isfile, named + usual), None)
    config = dict(_read_file(file, file.stat().st_mtime_ns)) if file else {}
    for name, value in os.environ.items():
        if parts := re.fullmatch("AIRFLOW__(.+?)__(.+)", name):
            config[f"{parts[1]}.{parts[2]}".lower()] = Given(value, name)
    return config


@lru_cache(maxsize=1)
def _read_file(file: Path, modified: int) -> dict[str, Given]:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(file.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise UserError(f"{file} is not in UTF-8. Save it in that encoding.") from None
    except configparser.ParsingError as error:  # Its own words quote the line, which may hold a password.
        line = getattr(error, "lineno", None) or error.errors[0][0]
        raise UserError(f"{file}:{line} can't be read. Lines read `key = value`, under a `[section]`.") from None
    # Airflow writes both of these, and the second says something only where it differs.
    cron, delta = (parser.get("scheduler", f"create_{kind}_data_intervals", fallback="") for kind in ("cron", "delta"))
    if delta and cron.lower() == delta.lower():
        parser.remove_option("scheduler", "create_delta_data_intervals")
    config = {}
    for section in parser.sections():
        for key, value in parser[section].items():
            name = f"{section.strip().replace('.', '_')}.{key}".lower()
            if (name, value) not in _PLACEHOLDERS:
                config[name] = Given(os.path.expandvars(value).replace("%%", "%"), f"[{section}] {key} in {file}")
    return config


def taken_over(config: Mapping[str, Given], fields: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    """Yield the field, the value and the place of each of those settings that is set."""
    for name, field in fields.items():
        value, where = config.get(name, ("", ""))
        lifts_a_limit = field in ("parallelism", "parse_timeout") and _NO_LIMIT.fullmatch(value.strip())
        if value.strip() and not lifts_a_limit:
            yield field, value, where

"""A project: its folder, its settings, and where its state lies."""

import hashlib
import json
import os
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from scheduler.common.airflow_config import (
    AS_DEFAULTS,
    AS_SETTINGS,
    SECRETS_BACKENDS,
    Defaults,
    Given,
    read_config,
    taken_over,
)
from scheduler.common.errors import NotFound, UserError, suggest
from scheduler.common.limits import LARGEST_NUMBER
from scheduler.core.model.records import UNMAPPED

PREFIX = "MINISCHED_"
SETTINGS_FILE = "minisched.toml"
STATE_FOLDER = ".minisched"
SECRET_SETTINGS = "fernet_key", "smtp_password", "broker_url", "web_token", "alert_urls", "secrets_backend_kwargs"

_TRUTH = dict.fromkeys(["true", "t", "yes", "on", "1"], True) | dict.fromkeys(["false", "f", "no", "off", "0"], False)
_CHOICES = {"dag_ignore_file_syntax": ("glob", "regexp"), "executor": ("local", "celery")}
_LEAST = {"parallelism": 1, "parse_timeout": 0.1, "worker_timeout": 8, "max_active_runs": 1, "max_active_tasks": 1}
_MOST = {"smtp_port": 65535, "web_port": 65535, "metrics_port": 65535}


@dataclass(frozen=True)
class Settings:
    dags_folder: str = "dags"
    database_url: str = f"sqlite:///{STATE_FOLDER}/minisched.db"
    parallelism: int = 32
    reserved_live_slots: int = 8
    dags_are_paused_at_creation: bool = True
    parse_timeout: float = 30
    preload: tuple[str, ...] = ()
    shutdown_grace: float = 30
    lost_host_wait: float = 300
    log_retention: float = 0  # days; 0 keeps logs for good
    create_cron_data_intervals: bool | None = None  # true unless stated
    airflow2_defaults: bool | None = None  # false unless stated
    dag_ignore_file_syntax: str = "glob"
    fernet_key: str = ""
    smtp_host: str = ""
    smtp_port: int = 25
    smtp_starttls: bool = True
    smtp_ssl: bool = False
    smtp_user: str = ""
    smtp_password: str = ""
    smtp_mail_from: str = "minisched@localhost"
    web_host: str = "127.0.0.1"
    web_port: int = 8080
    web_token: str = ""
    web_url: str = ""
    alert_urls: tuple[str, ...] = ()
    metrics_host: str = "127.0.0.1"
    metrics_port: int = 0  # 0 is off
    executor: str = "local"
    broker_url: str = ""
    worker_timeout: float = 25
    storage_url: str = ""  # a folder in the project's state, unless it is set
    secrets_backend: str = ""
    secrets_backend_kwargs: str = ""  # a JSON object
    defaults: Defaults = Defaults()  # no key of ours sets these  # noqa: RUF009


@dataclass(frozen=True)
class Project:
    home: Path
    settings: Settings
    scratch: Path | None = None  # for `dags test`: runs and logs go here, and are thrown away
    spool: Path | None = None  # for a worker: its claims and logs, until the database has them
    checkout: Path | None = None  # for a branch: the folder of its code, in place of `home`
    lookups: int | None = None  # the descriptor on which children can ask for stored data
    libpq: dict[str, str] | None = field(default=None, repr=False, compare=False)  # for a child: see `process/libpq.py`

    @cached_property
    def dags_folder(self) -> Path:
        # Not resolved: deploys switch a symlink from one checkout to the next.
        return Path(os.path.abspath(self.home / os.path.expanduser(self.settings.dags_folder)))

    @cached_property
    def code_home(self) -> Path:
        return self.checkout or self.home

    @cached_property
    def state(self) -> Path:
        return self.scratch or self.home / STATE_FOLDER

    def make_state(self) -> None:
        self.state.mkdir(mode=0o700, exist_ok=True)
        if not (ignore := self.state / ".gitignore").exists():
            self.state.chmod(0o700)
            ignore.write_text("*\n")

    @cached_property
    def secrets_mark(self) -> Path:
        """Touched when a variable or connection changes, so that the files that read one are read again."""
        return self.home / STATE_FOLDER / "secrets-changed"

    @cached_property
    def retry_mark(self) -> Path:
        """Touched to have the files that failed to import read again, since the cause may lie outside them."""
        return self.home / STATE_FOLDER / "retry-imports"

    @cached_property
    def claims(self) -> Path:
        return (self.spool or self.state) / "attempts"

    @cached_property
    def logs(self) -> Path:
        return (self.spool or self.state) / "logs"

    @cached_property
    def storage_is_shared(self) -> bool:
        """A folder that counts from the project's is another on each host."""
        return "://" in self.settings.storage_url or self.settings.storage_url.startswith("/")

    @cached_property
    def outbox(self) -> Path:
        """Has a link to each log that is yet to go to a shared storage. It outlasts a worker's spool."""
        return (self.spool.parent if self.spool else self.logs) / ".outbox"

    @cached_property
    def venvs(self) -> Path:
        return self.home / STATE_FOLDER / "venvs"

    def dag_logs(self, dag_id: str) -> Path:
        return self.logs / _file_name(dag_id)

    def run_logs(self, dag_id: str, run_id: str) -> Path:
        return self.dag_logs(dag_id) / _file_name(run_id)

    def log_file(self, dag_id: str, run_id: str, task_id: str, map_index: int, try_number: int) -> Path:
        return self.run_logs(dag_id, run_id) / f"{task_file_name(task_id, map_index)}.{try_number}.log"


def task_file_name(task_id: str, map_index: int) -> str:
    return _file_name(task_id) + ("" if map_index == UNMAPPED else f"@{map_index}")


def _file_name(text: str) -> str:
    """Spell an id so that it is one name, of its own, inside its folder."""
    name = quote(text, safe="+:")
    if name.startswith("."):
        name = "%2E" + name[1:]
    return name if len(name) <= 200 else f"{name[:160]}={hashlib.sha256(text.encode()).hexdigest()[:32]}"


def find_project() -> Project:
    if named := os.environ.get(f"{PREFIX}HOME"):
        home = Path(named).expanduser().resolve()
        if not home.is_dir():
            raise UserError(f"{PREFIX}HOME is {named!r}, which is not a folder. Run `minisched init` to make it.")
        return Project(home, read_settings(home))
    here = Path.cwd()
    for home in (here, *here.parents):
        if (home / "dags").is_dir() or (home / SETTINGS_FILE).is_file() or (home / STATE_FOLDER).is_dir():
            return Project(home, read_settings(home))
    raise NotFound(f"{here} is not in a minisched project. Run `minisched init` to make one, or set {PREFIX}HOME.")


def read_settings(home: Path) -> Settings:
    airflows = read_config(home)
    given: list[tuple[str, Any, str]] = list(taken_over(airflows, AS_SETTINGS))  # Our own come later, and so win.
    given += _airflows_backend(airflows)
    if (path := home / SETTINGS_FILE).exists():
        try:
            table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise UserError(f'{path} is not valid TOML in UTF-8: {error}. Lines read `key = "value"`.') from None
        given += [(key, value, f"{key} in {path}") for key, value in table.items()]
    for name, value in os.environ.items():
        if name.startswith(PREFIX) and name != f"{PREFIX}HOME" and value.strip() and not _is_service_link(name, value):
            given.append((name.removeprefix(PREFIX).lower(), value, name))

    values = {key: _value(key, value, where) for key, value, where in given}
    defaults = {key: _value(key, value, where, Defaults) for key, value, where in taken_over(airflows, AS_DEFAULTS)}
    settings = Settings(**values, defaults=Defaults(**defaults))
    if settings.executor == "celery":
        _check_celery(settings)
    if "reserved_live_slots" not in values:
        quarter = max(settings.parallelism // 4, 1)
        return replace(settings, reserved_live_slots=min(quarter, settings.parallelism - 1))
    if settings.reserved_live_slots >= settings.parallelism:
        fact = f"reserved_live_slots is {settings.reserved_live_slots}, which leaves backfills no slot."
        raise UserError(f"{fact} Set it below parallelism, which is {settings.parallelism}.")
    return settings


def _airflows_backend(config: Mapping[str, Given]) -> list[tuple[str, Any, str]]:
    """The workers' backend wins, with its own arguments. Each of those may also be a variable of its own."""
    for name in SECRETS_BACKENDS:
        if (backend := config.get(name)) and backend.value.strip():
            text, where = config.get(f"{name}_kwargs", ("", backend.where))
            kwargs = json.loads(_json_object(text.strip() or {}, where) or "{}")
            start = f"{name}_kwarg__"
            kwargs |= {key.removeprefix(start): one.value for key, one in config.items() if key.startswith(start)}
            return [("secrets_backend", *backend), ("secrets_backend_kwargs", kwargs, where)]
    return []


def _is_service_link(name: str, value: str) -> bool:
    """Say whether Kubernetes or Docker set this, for a service whose name begins with ours."""
    if re.search(r"_SERVICE_(HOST|PORT)(_\w+)?$|_PORT_\d+_(TCP|UDP|SCTP)(_\w+)?$", name):
        return True
    return name.endswith("_PORT") and value.startswith(("tcp://", "udp://", "sctp://"))


def _check_celery(settings: Settings) -> None:
    if not settings.database_url.lower().startswith("postgres"):
        fact = """executor is "celery", but workers on other machines can't share a SQLite file."""
        raise UserError(f"{fact} Set database_url to a Postgres database.")
    if not settings.broker_url.startswith(("redis://", "rediss://")):
        raise UserError('executor is "celery", so broker_url must name a Redis, as in "redis://localhost:6379/0".')


def _texts(value: Any, where: str) -> tuple[str, ...]:
    """Read a list, or text with spaces or commas between its items. No error quotes it, since it may be a secret."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError):
            value = tomllib.loads(f"list = {value}")["list"]
    if isinstance(value, str):
        value = [value]
    if not (isinstance(value, list) and all(isinstance(item, str) for item in value)):
        raise UserError(f'{where} must be a list of texts, as in ["one", "two"].')
    # An address may have commas of its own.
    split = (re.split(r"[\s,]+(?=[\w+.-]+://)" if "://" in item else r"[\s,]+", item) for item in value)
    return tuple(dict.fromkeys(filter(None, (text.strip(" \t\r\n,") for texts in split for text in texts))))


def _json_object(value: Any, where: str) -> str:
    """Read a table, or JSON as text. No error quotes it, since it may hold a secret."""
    with suppress(ValueError, TypeError):
        if isinstance(found := json.loads(value) if isinstance(value, str) else value, dict):
            return json.dumps(found) if found else ""
    raise UserError(f'{where} must be a JSON object or a table, as in {{"variables_prefix": "airflow/variables"}}.')


def _value(key: str, value: Any, where: str, owner: type = Settings) -> Any:
    kinds = {field.name: field.type for field in fields(owner) if field.type is not Defaults}
    if key not in kinds:
        hint = suggest(key, kinds) or f" The settings are {', '.join(kinds)}."
        raise UserError(f"{where} is not a setting.{hint}")
    kind, text = kinds[key], str(value).strip()
    if kind == tuple[str, ...]:
        return _texts(value, where)
    if key == "web_url":
        if not re.fullmatch(r"https?://[^\s/?#]+(/[\w.~-]+)*/?", text, re.IGNORECASE):
            raise UserError(f"{where} is {value!r}. It must be the page's address, as in https://example.com/sched.")
        return text.rstrip("/")
    if key == "secrets_backend_kwargs":
        return _json_object(value, where)
    if key == "storage_url" and (found := re.match(r"(s3a?|gc?s)://([^/:@]*)@", text)):
        fact = f"{where} names the connection {found[2]!r}, and the storage uses none."
        raise UserError(f"{fact} Leave that out, and give the credentials in the environment.")
    if kind is str:
        if key in _CHOICES and text not in _CHOICES[key]:
            raise UserError(f"{where} is {value!r}. It must be {' or '.join(_CHOICES[key])}.")
        if isinstance(value, str) and text and text.isprintable():
            return text
        raise UserError(f"{where} must be one line of text, in quotes.")
    if kind in (bool, bool | None):
        if text.lower() in _TRUTH:
            return _TRUTH[text.lower()]
        raise UserError(f"{where} is {value!r}. It must be true or false.")
    least, most = _LEAST.get(key, 0), _MOST.get(key, LARGEST_NUMBER)
    with suppress(ValueError):
        number = int(text) if kind is int else float(text)
        if least <= number <= most:
            return number
    noun = "a whole number" if kind is int else f"a number of {'days' if key == 'log_retention' else 'seconds'}"
    raise UserError(f"{where} is {value!r}. It must be {noun}, from {least} to {most:,}.")

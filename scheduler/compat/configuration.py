"""`conf`: Airflow's settings, as DAG files and providers read them."""

import json
import os
from typing import Any

from scheduler.common.airflow_config import INDIRECT_FORMS, read_config
from scheduler.common.errors import Invalid
from scheduler.sdk import host
from scheduler.sdk.exceptions import NotDefined
from scheduler.sdk.execution import providers

_NONE: Any = object()
_OUR_FOLDERS = ("core", "plugins_folder"), ("logging", "base_log_folder")


def _ours() -> dict[tuple[str, str], object]:
    """Return the settings for which minisched has an answer of its own."""
    return {
        ("core", "default_timezone"): "utc",
        ("core", "parallelism"): host.settings().parallelism,
        ("core", "plugins_folder"): host.home() / "plugins",
        ("logging", "base_log_folder"): host.project and host.project.logs,
        ("operators", "default_deferrable"): False,
        ("operators", "default_owner"): "airflow",
        ("operators", "default_queue"): "default",
        ("smtp", "smtp_mail_from"): host.settings().smtp_mail_from,
    }


def _default(section: str, key: str) -> object:
    if (section, key) in (ours := _ours()):
        return ours[section, key]
    for provider in providers.installed().values():
        if option := provider.data.get("config", {}).get(section, {}).get("options", {}).get(key):
            return option["default"]
    return None


class Configuration:
    """Answers from the environment, then from `airflow.cfg`, then from a default, then from the `fallback`."""

    def get(self, section: str, key: str, fallback: Any = _NONE, **_: Any) -> Any:
        name = f"AIRFLOW__{section}__{key}".upper().replace(".", "_")
        if name == "AIRFLOW__CORE__DAGS_FOLDER" and host.project:
            return str(host.project.dags_folder)
        if name in os.environ:
            return os.environ[name]
        config, entry = read_config(host.home()), f"{section.replace('.', '_')}.{key}".lower()
        # A file that was brought along names the folders of another machine.
        if entry in config and (section.lower(), key.lower()) not in _OUR_FOLDERS:
            return config[entry].value
        for form in INDIRECT_FORMS:
            if given := config.get(entry + form):
                raise Invalid(f"{given.where} is not supported. Give the value itself, as {name}.")
        if (default := _default(section.lower(), key.lower())) is not None:
            return str(default)
        if fallback is _NONE:
            raise NotDefined(f"minisched has no Airflow setting [{section}] {key}. Set {name} in the environment.")
        return fallback

    get_mandatory_value = get

    def has_option(self, section: str, key: str, **_: Any) -> bool:
        return self.get(section, key, None) is not None

    def getint(self, section: str, key: str, fallback: Any = _NONE, **_: Any) -> int | None:
        value = self.get(section, key, fallback)
        return None if value is None else int(value)

    def getfloat(self, section: str, key: str, fallback: Any = _NONE, **_: Any) -> float | None:
        value = self.get(section, key, fallback)
        return None if value is None else float(value)

    def getboolean(self, section: str, key: str, fallback: Any = _NONE, **_: Any) -> bool:
        return str(self.get(section, key, fallback)).strip().lower() in ("true", "t", "1")

    def getlist(self, section: str, key: str, delimiter: str = ",", fallback: Any = _NONE, **_: Any) -> Any:
        value = self.get(section, key, fallback)
        return [item.strip() for item in value.split(delimiter) if item.strip()] if isinstance(value, str) else value

    def getjson(self, section: str, key: str, fallback: Any = None, **_: Any) -> Any:
        text = self.get(section, key, None)
        return json.loads(text) if text else fallback

    def getimport(self, section: str, key: str, fallback: Any = _NONE, **_: Any) -> Any:
        path = self.get(section, key, fallback)
        return providers.import_string(path) if path else None


conf = Configuration()

"""`conf`: Airflow's settings, as DAG files and providers read them."""

import json
import os
from contextlib import suppress
from typing import Any

from scheduler.common.airflow_config import AS_DEFAULTS, AS_SETTINGS, INDIRECT_FORMS, read_config
from scheduler.common.errors import Invalid
from scheduler.sdk import host
from scheduler.sdk.exceptions import NotDefined
from scheduler.sdk.execution import providers

_NONE: Any = object()
_OUR_FOLDERS = ("core", "plugins_folder"), ("logging", "base_log_folder")


def _ours() -> dict[tuple[str, str], object]:
    """Return the settings for which minisched has an answer of its own."""
    settings = host.settings()
    values = {name: getattr(settings.defaults, field) for name, field in AS_DEFAULTS.items()}
    values |= {name: getattr(settings, field) for name, field in AS_SETTINGS.items() if not name.startswith("smtp.")}
    values["scheduler.catchup_by_default"] = bool(settings.defaults.catchup or settings.airflow2_defaults)
    values["scheduler.create_cron_data_intervals"] = settings.create_cron_data_intervals is not False
    return {(name.partition(".")[0], name.partition(".")[2]): value for name, value in values.items()} | {
        ("core", "default_timezone"): "utc",
        ("core", "plugins_folder"): host.home() / "plugins",
        ("kerberos", "ccache"): "/tmp/airflow_krb5_ccache",
        ("kerberos", "kinit_path"): "kinit",
        ("kerberos", "principal"): "airflow",
        ("logging", "base_log_folder"): host.project and host.project.logs,
        ("operators", "default_deferrable"): False,
        ("smtp", "smtp_mail_from"): host.settings().smtp_mail_from,
    }


def _defaults() -> dict[tuple[str, str], object]:
    """Another maker's package may itself read settings as it is imported, so it is not asked."""
    installed = providers.installed(only_airflows=True).values()
    sections = (one for provider in installed for one in provider.data.get("config", {}).items())
    theirs = {(name, key): one["default"] for name, about in sections for key, one in about.get("options", {}).items()}
    return theirs | _ours()


def _typed(text: str) -> object:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return {"true": True, "t": True, "false": False, "f": False}.get(text.lower(), text)


class Configuration:
    """Answers from the environment, then from `airflow.cfg`, then from a default, then from the `fallback`."""

    def get(self, section: str, key: str, fallback: Any = _NONE, **_: Any) -> Any:
        name = f"AIRFLOW__{section}__{key}".upper().replace(".", "_")
        if name == "AIRFLOW__CORE__DAGS_FOLDER" and host.project:
            return str(host.project.dags_folder)
        if name in os.environ:
            return os.environ[name]
        config, entry = read_config(host.home()), f"{section.replace('.', '_')}.{key}".lower()
        place = section.lower(), key.lower()
        # A file that was brought along names the folders of another machine.
        if entry in config and place not in _OUR_FOLDERS:
            return config[entry].value
        for form in INDIRECT_FORMS:
            if given := config.get(entry + form):
                raise Invalid(f"{given.where} is not supported. Give the value itself, as {name}.")
        if (default := (ours if place in (ours := _ours()) else _defaults()).get(place)) is not None:
            return str(default)
        if fallback is _NONE:
            raise NotDefined(f"minisched has no Airflow setting [{section}] {key}. Set {name} in the environment.")
        return fallback

    get_mandatory_value = get

    def getsection(self, section: str, **_: Any) -> dict[str, Any] | None:
        """Numbers and truth values come as such."""
        start = section.replace(".", "_").lower() + "."
        keys = {entry.removeprefix(start) for entry in read_config(host.home()) if entry.startswith(start)}
        keys |= {key for name, key in _defaults() if name == section.lower()}
        texts = {key: self.get(section, key, None) for key in sorted(keys)}
        return {key: _typed(text) for key, text in texts.items() if text is not None} if keys else None

    def has_section(self, section: str) -> bool:
        return self.getsection(section) is not None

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

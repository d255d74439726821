"""Tells cheaply whether files have changed."""

import os
import time
from collections.abc import Mapping

from scheduler.common.airflow_config import Defaults
from scheduler.common.project import Project

SETTINGS = "settings"  # among a file's stamps, the key for the settings that shape its DAGs


def settings_stamp(project: Project) -> str:
    settings = project.settings
    shaping = [settings.create_cron_data_intervals, bool(settings.smtp_host)]
    if settings.airflow2_defaults is not None:
        shaping.append(settings.airflow2_defaults)
    defaults = [] if settings.defaults == Defaults() else [settings.defaults]
    return ":".join(map(str, [*shaping, *defaults]))


def stamp(path: str) -> str:
    """Return a text that changes whenever the file does. It is empty if there is no file."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_size}:{status.st_ino}"


def age(stamps: Mapping[str, str]) -> float:
    """Return the seconds since the newest of these files was changed."""
    ctimes_ns = [int(seen.split(":")[1]) for path, seen in stamps.items() if seen and path != SETTINGS]
    return max(time.time() - max(ctimes_ns, default=0) / 1e9, 0)


def unchanged(stamps: Mapping[str, str]) -> bool:
    return all(stamp(path) == seen for path, seen in stamps.items() if path != SETTINGS)

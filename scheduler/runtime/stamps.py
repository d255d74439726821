"""Tells cheaply whether files have changed."""

import os
from collections.abc import Mapping

from scheduler.model.project import Project

SETTINGS = "settings"  # among a file's stamps, the one for the settings that shape its DAGs


def setting_stamp(project: Project) -> str:
    return f"{project.settings.create_cron_data_intervals}:{bool(project.settings.smtp_host)}"


def stamp(path: str) -> str:
    """Return a mark that changes whenever the file does; an empty one if there is no file."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_size}:{status.st_ino}"


def unchanged(stamps: Mapping[str, str]) -> bool:
    return all(stamp(path) == seen for path, seen in stamps.items() if path != SETTINGS)

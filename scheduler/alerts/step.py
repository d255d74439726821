"""Step: store an alert for each trouble of this pass, and for each import error that has lasted."""

from datetime import timedelta

from scheduler.alerts import store as alerts
from scheduler.common.alerts import FileBroken
from scheduler.core.engine.tick import Tick
from scheduler.store import dags

_PATIENCE = timedelta(minutes=1)  # with a broken file, which a deploy may be about to mend


def store_alerts(tick: Tick) -> None:
    for trouble in tick.troubles:
        alerts.add(tick.tx, trouble, tick.now)


def alert_on_broken_files(tick: Tick) -> None:
    for file in dags.broken_files(tick.tx):
        if file.error and file.error_since and tick.now - file.error_since >= _PATIENCE:
            once = f"{file.path} {file.error_since.isoformat()}"
            alerts.add(tick.tx, FileBroken(file.path, file.error), tick.now, once)

"""Running the scheduler, a worker, or one backfill's work in the foreground."""

from collections.abc import Callable
from contextlib import closing, suppress

from scheduler.actions.lookups import answering
from scheduler.actions.workspace import Workspace
from scheduler.common.errors import Unavailable, UserError, extra
from scheduler.common.log import Log
from scheduler.core.model.records import Backfill
from scheduler.process.signals import Signals
from scheduler.store.database import Database
from scheduler.store.schema import ensure_schema

_RETRY_SECONDS = 0.5
_WRITE_PATIENCE = 2  # seconds that a pass waits for its turn, before it says that it is waiting


def wait_for_database(ws: Workspace, on_wait: Callable[[str], None], *, upgrade: bool = False) -> bool:
    return _wait_for(lambda: ensure_schema(ws.db, upgrade=upgrade), on_wait)


def _wait_for(check: Callable[[], None], on_wait: Callable[[str], None]) -> bool:
    """Call `check` until what it needs is there, and tell each new cause once. Return false if a signal comes first."""
    told = None
    with closing(Signals()) as signals:
        while not signals.count:
            try:
                check()
                break
            except Unavailable as error:
                error.raise_if_lasting()
                if str(error) != told:
                    told = str(error)
                    on_wait(told)
            signals.sleep(_RETRY_SECONDS)
    return not signals.count


def prepare_scheduler(ws: Workspace, log: Log, *, wait: bool) -> bool:
    """Check the broker, and bring the database up to date. Return false if a signal came first."""
    if ws.project.settings.executor == "celery":
        with extra("celery"):
            from scheduler.executors.celery import broker
        with suppress(Unavailable):  # the results of running tasks come in without it
            broker.check(ws.project.settings.broker_url)
    if not wait:
        ensure_schema(ws.db, upgrade=True)
    elif not wait_for_database(ws, lambda cause: log.error("scheduler_waiting", cause=cause), upgrade=True):
        return False
    ws.db.engine.dispose()
    if not ws.project.dags_folder.is_dir():
        log.warning("no_dags_folder", path=str(ws.project.dags_folder), fix="make it, or set dags_folder")
    return True


def run_scheduler(ws: Workspace, log: Log, timed: Callable[[float], None], *, until_idle: bool) -> None:
    from scheduler.daemon.service import Service

    with answering(ws.project, ws.db) as project:
        Service(project, Database(project, patience=_WRITE_PATIENCE), log, until_idle=until_idle).run(timed)


def run_worker(ws: Workspace, log: Log, concurrency: int, queues: list[str]) -> None:
    settings = ws.project.settings
    if settings.executor != "celery":
        first = "workers can't share a SQLite file, so set database_url to Postgres, and " if ws.db.file else ""
        raise UserError(f'No task would reach this worker: {first}set executor = "celery" and broker_url.')
    with extra("celery"):
        from scheduler.executors.celery import broker
        from scheduler.executors.celery.worker import WorkerService

    def on_wait(cause: str) -> None:
        log.error("worker_waiting", cause=cause)

    if wait_for_database(ws, on_wait) and _wait_for(lambda: broker.check(settings.broker_url), on_wait):
        with answering(ws.project, ws.db) as project:
            WorkerService(project, ws.db, log, concurrency, queues).run()


def follow_backfill(
    ws: Workspace, backfill: Backfill, log: Log, show: Callable[[], None], *, work: bool = True, wind_up: bool = False
) -> bool:
    """See `Foreground.follow`."""
    from scheduler.daemon.foreground import Foreground

    with answering(ws.project, ws.db) as project:
        return Foreground(project, ws.db, backfill, log, ws.notify).follow(show, work=work, wind_up=wind_up)

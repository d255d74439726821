"""The commands that keep running: `scheduler`, `web` and `worker`."""

import re
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from scheduler.cli.common import note
from scheduler.model.errors import Invalid, Unavailable, UserError, extra
from scheduler.model.project import find_project
from scheduler.model.spec import DEFAULT_QUEUE

if TYPE_CHECKING:
    from scheduler.actions.workspace import Workspace

app = typer.Typer()


class LogFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


Log = Annotated[LogFormat, typer.Option("--log-format", case_sensitive=False, help="The log's format.")]


def _unopened_workspace() -> "Workspace":
    """Return the workspace without connecting, since its database may be away."""
    project = find_project()
    from scheduler.actions.workspace import Workspace
    from scheduler.store.database import Database

    project.make_state()
    return Workspace(project, Database(project), note)


def _wait_for(check: Callable[[], None], tell: Callable[[str], None]) -> None:
    """Call `check` until what it needs is there, and tell each new cause once. A signal ends the command."""
    from scheduler.process.signals import Signals
    from scheduler.store.database import is_lasting

    told = None
    with closing(Signals()) as signals:
        while not signals.count:
            try:
                check()
                break
            except Unavailable as error:
                if is_lasting(error):
                    raise
                if str(error) != told:
                    told = str(error)
                    tell(told)
            signals.sleep(0.5)
    if signals.count:
        raise typer.Exit


@app.command()
def scheduler(
    until_idle: Annotated[
        bool, typer.Option("--until-idle", help="Exit once nothing can start, is running or waits to retry.")
    ] = False,
    web: Annotated[bool, typer.Option("--web", help="Also serve the web page and the API.")] = False,
    log_format: Log = LogFormat.TEXT,
) -> None:
    """Run the scheduler.

    It reads the DAG folder, creates scheduled and backfill runs, and runs their tasks. Its log goes to stdout.
    On Ctrl-C or SIGTERM it waits up to shutdown_grace for running tasks; a second signal skips the wait, and
    the next scheduler adopts them.
    """
    ws = _unopened_workspace()
    from scheduler.cli.log import make_log
    from scheduler.daemon.service import Service
    from scheduler.store.database import Database
    from scheduler.store.schema import ensure_schema

    metrics = None
    if ws.project.settings.metrics_port:
        with extra("metrics"):
            from scheduler.cli.metrics import Metrics
        metrics = Metrics(replace(ws, note=lambda _: None, reads_files=False))
    log = make_log(as_json=log_format == LogFormat.JSON, observe=metrics.observe if metrics else None)
    if ws.project.settings.executor == "celery":
        with extra("celery"):
            from scheduler.executors.celery import broker
        with suppress(Unavailable):  # the results of running tasks come in without it
            broker.check(ws.project.settings.broker_url)
    if until_idle:  # a script is waiting for it to end
        ensure_schema(ws.db, upgrade=True)
    else:
        _wait_for(lambda: ensure_schema(ws.db, upgrade=True), lambda cause: log.error("scheduler_waiting", cause=cause))
    ws.db.engine.dispose()
    if not ws.project.dags_folder.is_dir():
        log.warning("no_dags_folder", path=str(ws.project.dags_folder), fix="make it, or set dags_folder")
    with ExitStack() as stack:
        if web:
            from scheduler.web.server import beside

            stack.enter_context(beside(ws.project, note))
        service = Service(ws.project, Database(ws.project, patience=2), log, until_idle=until_idle)
        service.run(metrics.passes.observe if metrics else lambda _: None)


@app.command()
def web(
    host: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Default: web_host, or 127.0.0.1.")] = None,
    port: Annotated[
        int | None, typer.Option("-p", "--port", min=0, max=65535, metavar="N", help="Default: web_port, or 8080.")
    ] = None,
) -> None:
    """Serve the web page and the API, and print the address. `scheduler --web` runs both."""
    ws = _unopened_workspace()
    from scheduler.store.schema import ensure_schema
    from scheduler.web.server import listen, serve

    _wait_for(lambda: ensure_schema(ws.db), lambda cause: note(f"{cause} Waiting for it."))
    serve(ws, listen(ws.project, note, host, port))


@app.command()
def worker(
    concurrency: Annotated[
        int, typer.Option("-c", "--concurrency", min=1, max=10_000, metavar="N", help="Tasks at once.")
    ] = 16,
    queues: Annotated[
        str, typer.Option("-q", "--queues", metavar="A,B", help="It runs the tasks whose `queue` is one of these.")
    ] = DEFAULT_QUEUE,
    log_format: Log = LogFormat.TEXT,
) -> None:
    """Run tasks for a scheduler whose executor is celery.

    On Ctrl-C or SIGTERM it takes no new task, and exits when its tasks have ended. A second signal stops them.
    """
    names = sorted(set(queues.replace(",", " ").split()))
    if not names or not all(re.fullmatch(r"[\w.-]+", name) for name in names):
        raise Invalid(f"--queues is {queues!r}. Give names with commas between them, as in default,gpu.")
    ws = _unopened_workspace()
    if ws.project.settings.executor != "celery":
        why = "workers can't share a SQLite file, so set database_url to Postgres, and " if ws.db.file else ""
        raise UserError(f'No task would reach this worker: {why}set executor = "celery" and broker_url.')
    from scheduler.cli.log import make_log
    from scheduler.store.schema import ensure_schema

    with extra("celery"):
        from scheduler.executors.celery import broker
        from scheduler.executors.celery.worker import WorkerService
    log = make_log(as_json=log_format == LogFormat.JSON)
    for check in (lambda: ensure_schema(ws.db), lambda: broker.check(ws.project.settings.broker_url)):
        _wait_for(check, lambda cause: log.error("worker_waiting", cause=cause))
    WorkerService(ws.project, ws.db, log, concurrency, names).run()

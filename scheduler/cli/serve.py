"""The commands that keep running: `scheduler`, `web` and `worker`."""

import re
from contextlib import ExitStack
from dataclasses import replace
from enum import StrEnum
from typing import Annotated

import typer

from scheduler.cli.common import note, workspace
from scheduler.model.errors import Invalid, Refusal, extra
from scheduler.model.spec import DEFAULT_QUEUE

app = typer.Typer()


class LogFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


Log = Annotated[LogFormat, typer.Option("--log-format", case_sensitive=False, help="The log's format.")]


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
    ws = workspace(upgrade=True)
    from scheduler.daemon.log import make_log
    from scheduler.daemon.service import Service
    from scheduler.store.database import Database

    ws.db.engine.dispose()
    metrics = None
    if ws.project.settings.metrics_port:
        with extra("metrics"):
            from scheduler.daemon.metrics import Metrics
        metrics = Metrics(replace(ws, note=lambda _: None, reads_files=False))
    log = make_log(as_json=log_format == LogFormat.JSON, observe=metrics.observe if metrics else None)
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
    ws = workspace()
    from scheduler.web.server import open_door, serve

    serve(ws, open_door(ws.project, note, host, port))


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
    ws = workspace()
    if ws.project.settings.executor != "celery":
        why = "workers can't share a SQLite file, so set database_url to Postgres, and " if ws.db.file else ""
        raise Refusal(f'No task would reach this worker: {why}set executor = "celery" and broker_url.')
    from scheduler.daemon.log import make_log

    with extra("celery"):
        from scheduler.worker.service import WorkerService
    WorkerService(ws.project, ws.db, make_log(as_json=log_format == LogFormat.JSON), concurrency, names).run()

"""The commands that keep running: `scheduler`, `web` and `worker`."""

import re
from contextlib import ExitStack
from dataclasses import replace
from typing import Annotated, Literal

import typer

from scheduler.cli.alerts import sender
from scheduler.cli.common import workspace
from scheduler.cli.output import note
from scheduler.common.errors import Invalid, extra

app = typer.Typer()

UntilIdle = Annotated[bool, typer.Option("--until-idle", help="Exit once nothing can start, runs or waits to retry.")]
WithWeb = Annotated[bool, typer.Option("--web", help="Also serve the web page and the API.")]
Host = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Default: web_host, or 127.0.0.1.")]
Port = Annotated[int | None, typer.Option("-p", "--port", min=0, max=65535, metavar="N", help="Default: web_port.")]
Concurrency = Annotated[int, typer.Option("-c", "--concurrency", min=1, max=10_000, metavar="N", help="Tasks at once.")]
Queues = Annotated[str | None, typer.Option("-q", "--queues", metavar="A,B", help="Default: the default queue.")]
Log = Annotated[Literal["text", "json"], typer.Option("--log-format", case_sensitive=False, help="The log's format.")]


@app.command()
def scheduler(until_idle: UntilIdle = False, web: WithWeb = False, log_format: Log = "text") -> None:
    """Run the scheduler.

    It reads the DAG folder, creates scheduled and backfill runs, and runs their tasks. Its log goes to stdout.
    On Ctrl-C or SIGTERM it waits up to shutdown_grace for running tasks; a second signal skips the wait, and
    the next scheduler adopts them.
    """
    ws = workspace(connect=False)
    from scheduler.actions import services
    from scheduler.actions.airflow_setup import refuse_unsupported
    from scheduler.cli.log import make_log

    refuse_unsupported(ws.project)
    metrics = None
    if ws.project.settings.metrics_port:
        with extra("metrics"):
            from scheduler.cli.metrics import Metrics
        metrics = Metrics(replace(ws, notify=lambda _: None, reads_files=False))
    log = make_log(ws, as_json=log_format == "json", observe=metrics.observe if metrics else None)
    sending_alerts = sender(ws, log)
    if not services.prepare_scheduler(ws, log, wait=not until_idle):  # with --until-idle, a script is waiting
        return
    with sending_alerts, ExitStack() as stack:
        if web:
            from scheduler.web.server import beside

            stack.enter_context(beside(ws.project, note))
        services.run_scheduler(ws, log, metrics.passes.observe if metrics else lambda _: None, until_idle=until_idle)


@app.command()
def web(host: Host = None, port: Port = None) -> None:
    """Serve the web page and the API, and print the address. `scheduler --web` runs both."""
    ws = workspace(connect=False)
    from scheduler.actions.services import wait_for_database
    from scheduler.web.server import listen, serve

    if wait_for_database(ws, lambda cause: note(f"{cause} Waiting for it.")):
        serve(ws, listen(ws.project, note, host, port))


@app.command()
def worker(concurrency: Concurrency = 16, queues: Queues = None, log_format: Log = "text") -> None:
    """Run tasks for a scheduler whose executor is celery.

    On Ctrl-C or SIGTERM it takes no new task, and exits when its tasks have ended. A second signal stops them.
    """
    ws = workspace(connect=False)
    queues = ws.project.settings.defaults.queue if queues is None else queues
    names = sorted(set(queues.replace(",", " ").split()))
    if not names or not all(re.fullmatch(r"[\w.-]+", name) for name in names):
        raise Invalid(f"--queues is {queues!r}. Give names with commas between them, as in default,gpu.")
    from scheduler.actions.airflow_setup import refuse_unsupported
    from scheduler.actions.services import run_worker
    from scheduler.cli.log import make_log

    refuse_unsupported(ws.project)
    run_worker(ws, make_log(ws, as_json=log_format == "json"), concurrency, names)

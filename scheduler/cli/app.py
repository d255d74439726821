"""The top-level commands."""

import os
from pathlib import Path
from typing import Annotated

import typer

from scheduler.cli import access, alerts, assets, backfill, dags, db, diagnostics, pools, secrets, serve, tasks
from scheduler.cli.common import Format, Output, group, note, workspace
from scheduler.cli.output import show, show_record

app = group("A small scheduler with Airflow's data intervals, catchup and backfills. Begin with `minisched init`.")
app.add_typer(serve.app)
app.add_typer(backfill.app, name="backfill")
dags.app.add_typer(diagnostics.app)
app.add_typer(dags.app, name="dags")
app.add_typer(tasks.app, name="tasks")
app.add_typer(secrets.variables, name="variables")
app.add_typer(secrets.connections, name="connections")
app.add_typer(pools.app, name="pools")
app.add_typer(assets.app, name="assets")
app.add_typer(db.app, name="db")
app.add_typer(alerts.app, name="alerts")
app.add_typer(access.audit, name="audit")
app.add_typer(access.tokens, name="tokens")


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"minisched {version('minisched')}")
        raise typer.Exit


@app.callback()
def options(
    _: Annotated[bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")] = False,
) -> None:
    pass


@app.command()
def init(
    folder: Annotated[Path | None, typer.Argument(help="Where. The default is MINISCHED_HOME, or else here.")] = None,
) -> None:
    """Make a project with one example DAG. Nothing is overwritten."""
    from scheduler.actions.init import init

    home = (folder or Path(os.environ.get("MINISCHED_HOME") or ".")).expanduser().resolve()
    for path in init(home):
        print(path)
    note(f"The project in {home} is ready. Run `minisched scheduler` there.")


@app.command()
def status(
    worker: Annotated[bool, typer.Option("--worker", help="Exit by whether a worker on this host is alive.")] = False,
    output: Output = Format.TABLE,
) -> None:
    """Say whether a scheduler is alive, and what it is doing. Exit 1 if none is, for use as a health check."""
    from scheduler.actions.upkeep import status
    from scheduler.cli.rows import status_row

    now = status(workspace())
    row = status_row(now)
    if output in (Format.TABLE, Format.PLAIN):
        own = {name: value for name, value in row.items() if name != "workers"}
        if output == Format.TABLE:
            show_record(own)
        else:
            show([own], output, " ".join(own))
        if row["workers"]:
            print()
            show(row["workers"], output, "name state queues running concurrency heartbeat? warnings")
    else:
        show([row], output, "")
    raise typer.Exit(not (now.worker_is_here if worker else now.alive))

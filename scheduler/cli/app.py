"""The top-level commands."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from scheduler.cli import backfill, dags, insight, pools, secrets, tasks
from scheduler.cli.common import Format, Output, Yes, confirm, group, note, workspace
from scheduler.cli.output import show, show_record
from scheduler.model.instants import parse_date

app = group("A small scheduler with Airflow's data intervals, catchup and backfills. Begin with `minisched init`.")
db = group("Look after the database.")
app.add_typer(backfill.app, name="backfill")
dags.app.add_typer(insight.app)
app.add_typer(dags.app, name="dags")
app.add_typer(tasks.app, name="tasks")
app.add_typer(secrets.variables, name="variables")
app.add_typer(secrets.connections, name="connections")
app.add_typer(pools.app, name="pools")
app.add_typer(db, name="db")


class LogFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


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
def scheduler(
    until_idle: Annotated[
        bool, typer.Option("--until-idle", help="Exit once nothing can start, is running or waits to retry.")
    ] = False,
    log_format: Annotated[LogFormat, typer.Option(case_sensitive=False, help="The log's format.")] = LogFormat.TEXT,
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
    log = make_log(as_json=log_format == LogFormat.JSON)
    if not ws.project.dags_folder.is_dir():
        log.warning("no_dags_folder", path=str(ws.project.dags_folder), fix="make it, or set dags_folder")
    Service(ws.project, Database(ws.project, patience=2), log, until_idle=until_idle).run()


@app.command()
def status(output: Output = Format.TABLE) -> None:
    """Say whether a scheduler is alive, and what it is doing. Exit 1 if none is, for use as a health check."""
    from scheduler.actions.upkeep import status

    row = status(workspace())
    if output == Format.TABLE:
        show_record(row)
    else:
        show([row], output, " ".join(row))
    raise typer.Exit(not row["alive"])


@db.command()
def clean(
    before: Annotated[str, typer.Option("--clean-before-timestamp", metavar="DATE", help="What ended before this.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count what would be removed.")] = False,
    yes: Yes = False,
    output: Output = Format.TABLE,
) -> None:
    """Remove old task rows and logs.

    The runs themselves stay, so their dates never look missing. So do the task states of failed and partial
    runs, which say what is still to be done.
    """
    from scheduler.actions.upkeep import clean

    at, ws = parse_date(before).at, workspace()
    if not dry_run:
        confirm(f"Remove the task rows and logs from before {at.isoformat()}?", yes)
    row = clean(ws, at, dry_run=dry_run)
    show([row], output, " ".join(row))
    note("Dry run: nothing was removed." if dry_run else "Removed.")


@db.command()
def migrate() -> None:
    """Set up the database, or upgrade it to this version's format."""
    print(f"The database {workspace(upgrade=True).db.name} is up to date.")

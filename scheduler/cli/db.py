"""`minisched db`."""

from typing import Annotated

import typer

from scheduler.cli.common import Yes, complete_dag, group, workspace
from scheduler.cli.output import Format, Output, confirm, note, show
from scheduler.common.instants import parse_date

app = group("Look after the database, and move history in or out.")


@app.command()
def clean(
    before: Annotated[str, typer.Option("--clean-before-timestamp", metavar="DATE", help="What ended before this.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count what would be removed.")] = False,
    yes: Yes = False,
    output: Output = Format.TABLE,
) -> None:
    """Remove old task rows, logs, stored values and virtualenvs.

    The runs themselves stay, so their dates never look missing. So do the task states of failed and partial
    runs, which say what is still to be done.
    """
    from scheduler.actions.upkeep import clean

    at, ws = parse_date(before).at, workspace()
    if not dry_run:
        confirm(f"Remove the task rows, logs, stored values and unused virtualenvs from before {at.isoformat()}?", yes)
    row = clean(ws, at, dry_run=dry_run)._asdict()
    show([row], output, " ".join(row))
    note("Dry run: nothing was removed." if dry_run else "Removed.")


@app.command()
def migrate() -> None:
    """Set up the database, or upgrade it to this version's format."""
    print(f"The database {workspace(upgrade=True).db.name} is up to date.")


@app.command()
def copy(
    url: Annotated[str, typer.Argument(metavar="URL", help="An empty database, written as for database_url.")],
    output: Output = Format.TABLE,
) -> None:
    """Copy everything into an empty database: from SQLite to Postgres, or back. Stop the scheduler first."""
    from scheduler.admin.copying import copy_database

    name, counts = copy_database(workspace(), url)
    show([{"table": table, "rows": rows} for table, rows in counts.items()], output, "table rows")
    note(f"Copied to {name}, and the counts agree. To use it, set database_url to it.")


@app.command()
def import_airflow(
    url: Annotated[str, typer.Argument(metavar="URL", help="Airflow's sql_alchemy_conn: Postgres or SQLite.")],
    dag_ids: Annotated[
        list[str] | None,
        typer.Option("-d", "--dag-id", metavar="DAG", autocompletion=complete_dag, help="Only these DAGs."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("-n", "--dry-run", help="Only say what would be imported.")] = False,
    output: Output = Format.TABLE,
) -> None:
    """Bring runs, task states, pause flags and each schedule's place over from Airflow 2.10 or later.

    Airflow's database is only read. Importing again brings what has ended there since.
    """
    from scheduler.admin.airflow_import import import_airflow

    columns = "dag_id imported already_here left_out is_paused goes_on_from"
    reports = import_airflow(workspace(), url, dag_ids or (), dry_run=dry_run)
    show([{name: getattr(report, name) for name in columns.split()} for report in reports], output, columns)
    if dry_run:
        note("Dry run: nothing was stored.")

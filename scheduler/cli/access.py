"""`minisched tokens` and `minisched audit`: who may make changes, and who has."""

from typing import Annotated

import typer

from scheduler.cli.common import Limit, OneDag, group, optional_date, workspace
from scheduler.cli.output import Format, Output, note, show

tokens = group("Give each person or program its own token for the web page and the API.")
audit = group("See who changed what.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="Whose it is, as the audit log will say.")]


@tokens.command()
def add(
    name: Name,
    read_only: Annotated[bool, typer.Option("--read-only", help="It can look, and change nothing.")] = False,
    dags: Annotated[
        list[str] | None, typer.Option("--dag", metavar="PATTERN", help="It can change only these DAGs.")
    ] = None,
) -> None:
    """Make a token, and print it."""
    from scheduler.actions.tokens import add

    print(add(workspace(), name, read_only=read_only, dags=dags or ()))
    note("Keep it now: it is not shown again.")


@tokens.command("list")
def list_tokens(output: Output = Format.TABLE) -> None:
    """List the tokens, without their secrets."""
    from scheduler.actions.tokens import listed
    from scheduler.cli.rows import keys, times

    columns = "name read_only dags? created_at"
    show(
        [keys(token, "name read_only dags") | times(token, "created_at") for token in listed(workspace())],
        output,
        columns,
    )


@tokens.command()
def delete(name: Name) -> None:
    """Remove a token, and end its sessions."""
    from scheduler.actions.tokens import delete

    delete(workspace(), name)
    print(f"Deleted the token {name}.")


@audit.command("list")
def list_changes(
    dag_id: OneDag = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Only from this instant on.")] = None,
    limit: Limit = None,
    output: Output = Format.TABLE,
) -> None:
    """List the changes that people and programs have asked for, the latest first."""
    from scheduler.actions.filters import check_dag
    from scheduler.actions.views import changes
    from scheduler.cli.rows import change_row

    first, ws = optional_date(since), workspace()
    if dag_id is not None:
        check_dag(ws, dag_id)
    found = changes(ws, dag_id, since=first.at if first else None, limit=limit)
    show(list(map(change_row, found)), output, "at actor via? action dag_id target note")

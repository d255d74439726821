"""`minisched variables` and `minisched connections`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from scheduler.cli.common import ExportFile, group, workspace
from scheduler.cli.output import Format, Output, note, show
from scheduler.common.connections import parse
from scheduler.common.errors import NotFound
from scheduler.common.messages import counted

variables = group("Keep values for `Variable.get` and `{{ var.value.NAME }}`. They are stored encrypted.")
connections = group("Keep the addresses and passwords of outside systems. They are stored encrypted.")

Key = Annotated[str, typer.Argument(metavar="KEY", help="The variable's name.")]
ConnId = Annotated[str, typer.Argument(metavar="CONN_ID", help="The connection's id.")]
Field = Annotated[str | None, typer.Option(metavar="TEXT", help="One field.")]
Default = Annotated[str | None, typer.Option("-d", "--default", help="Print this if there is none.")]
OnExisting = Annotated[
    Literal["overwrite", "skip", "fail"], typer.Option("-a", "--action-on-existing-key", help="If one is set already.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the connections that exist already.")]
COLUMNS = "conn_id conn_type host port schema login password extra description"


@variables.command("list")
def list_variables(output: Output = Format.TABLE) -> None:
    """List the variables, without their values."""
    from scheduler.actions.secrets import everything

    found = everything(workspace(), "variable")
    show([{"key": key, "description": body["description"]} for key, body in found.items()], output, "key description")


@variables.command("get")
def get_variable(key: Key, default: Default = None) -> None:
    """Print a variable's value."""
    from scheduler.actions.secrets import get

    try:
        print(get(workspace(), "variable", key)["value"])
    except NotFound:
        if default is None:
            raise
        print(default)


@variables.command("set", context_settings={"ignore_unknown_options": True})  # so that a value may begin with -
def set_variable(
    key: Key,
    value: Annotated[str, typer.Argument(metavar="VALUE", help="Text, or JSON for `{{ var.json.KEY }}`.")],
    description: Annotated[str | None, typer.Option(help="What it is for.")] = None,
) -> None:
    """Set a variable."""
    from scheduler.actions.secrets import save, variable

    save(workspace(), "variable", {key: variable(value, description)}, "overwrite")
    print(f"Set the variable {key}.")


@variables.command("delete")
def delete_variable(key: Key) -> None:
    """Remove a variable."""
    from scheduler.actions.secrets import delete

    delete(workspace(), "variable", key)
    print(f"Deleted the variable {key}.")


@variables.command("import")
def import_variables(file: ExportFile, existing: OnExisting = "overwrite") -> None:
    """Import what `airflow variables export` wrote."""
    from scheduler.actions.secrets import read_export, save, variable

    bodies = {key: variable(value) for key, value in read_export(file, "variables").items()}
    print(f"Imported {counted(save(workspace(), 'variable', bodies, existing), 'variable')}.")


@variables.command("export")
def export_variables(file: ExportFile) -> None:
    """Write the variables, with their values, to a file that only you can read. Airflow imports it too."""
    _export("variable", file)


def _export(kind: Literal["variable", "connection"], file: Path) -> None:
    from scheduler.actions.secrets import exported, write_export

    write_export(file, content := exported(workspace(), kind))
    note(f"Exported {counted(len(content), kind)}.")


@connections.command("export")
def export_connections(file: ExportFile) -> None:
    """Write the connections, with their passwords, to a file that only you can read. Airflow imports it too."""
    _export("connection", file)


@connections.command("list")
def list_connections(output: Output = Format.TABLE) -> None:
    """List the connections, with passwords masked."""
    from scheduler.actions.secrets import connection_row, everything

    show([connection_row(*item) for item in everything(workspace(), "connection").items()], output, COLUMNS)


@connections.command("get")
def get_connection(conn_id: ConnId, output: Output = Format.TABLE) -> None:
    """Show one connection, with passwords masked."""
    from scheduler.actions.secrets import connection_row, get

    show([connection_row(conn_id, get(workspace(), "connection", conn_id))], output, COLUMNS)


@connections.command()
def add(
    conn_id: ConnId,
    conn_uri: Annotated[str | None, typer.Option(metavar="URI", help="As in postgres://user:password@host/db.")] = None,
    conn_json: Annotated[str | None, typer.Option(metavar="JSON", help="An object with the fields.")] = None,
    conn_type: Field = None,
    conn_host: Field = None,
    conn_port: Field = None,
    conn_schema: Field = None,
    conn_login: Field = None,
    conn_password: Field = None,
    conn_extra: Field = None,
    conn_description: Field = None,
) -> None:
    """Add a connection: from a URI, from JSON, or field by field."""
    from scheduler.actions.secrets import save

    fields = {"conn_type": conn_type, "host": conn_host, "port": conn_port, "schema": conn_schema}
    fields |= {"login": conn_login, "password": conn_password}
    if sum(map(bool, (conn_uri, conn_json, any(fields.values())))) != 1:
        raise typer.BadParameter("give one of --conn-uri, --conn-json, or --conn-type with the other fields.")
    more = {name: value for name, value in (("extra", conn_extra), ("description", conn_description)) if value}
    save(workspace(), "connection", {conn_id: parse(conn_id, conn_uri or conn_json or fields) | more}, "fail")
    print(f"Added the connection {conn_id}.")


@connections.command("delete")
def delete_connection(conn_id: ConnId) -> None:
    """Remove a connection."""
    from scheduler.actions.secrets import delete

    delete(workspace(), "connection", conn_id)
    print(f"Deleted the connection {conn_id}.")


@connections.command("import")
def import_connections(file: ExportFile, overwrite: Overwrite = False) -> None:
    """Import what `airflow connections export FILE.json` wrote."""
    from scheduler.actions.secrets import read_export, save

    bodies = {name: parse(name, given) for name, given in read_export(file, "connections").items()}
    saved = save(workspace(), "connection", bodies, "overwrite" if overwrite else "skip")
    print(f"Imported {counted(saved, 'connection')}.")

"""`minisched pools`."""

from typing import TYPE_CHECKING, Annotated

import typer

from scheduler.cli.common import ExportFile, group, workspace
from scheduler.cli.output import Format, Output, note, show
from scheduler.common.messages import counted

if TYPE_CHECKING:
    from scheduler.actions.pools import PoolStatus

app = group("Limit how many tasks use something at once, across DAGs and backfills.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The pool's name.")]


def _show(pools: "list[PoolStatus]", output: Format) -> None:
    show([pool._asdict() for pool in pools], output, "pool slots in_use description")


@app.command("list")
def list_(output: Output = Format.TABLE) -> None:
    """List the pools."""
    from scheduler.actions.pools import list_pools

    _show(list_pools(workspace()), output)


@app.command()
def get(name: Name, output: Output = Format.TABLE) -> None:
    """Show one pool."""
    from scheduler.actions.pools import list_pools

    _show(list_pools(workspace(), name), output)


@app.command("set", context_settings={"ignore_unknown_options": True})  # so that -1 is a number
def set_(
    name: Name,
    slots: Annotated[int, typer.Argument(metavar="SLOTS", help="-1 for no limit.")],
    description: Annotated[str, typer.Argument(metavar="[DESCRIPTION]", help="What it guards.")] = "",
    output: Output = Format.TABLE,
) -> None:
    """Make or resize a pool. It takes effect at once."""
    from scheduler.actions.pools import list_pools, set_pools

    set_pools(ws := workspace(), {name: {"slots": slots, "description": description}})
    _show(list_pools(ws, name), output)


@app.command()
def delete(name: Name) -> None:
    """Remove a pool. Tasks that name it wait until it is back."""
    from scheduler.actions.pools import delete_pool

    delete_pool(workspace(), name)
    print(f"Deleted the pool {name}.")


@app.command("import")
def import_(file: ExportFile) -> None:
    """Import what `airflow pools export` wrote."""
    from scheduler.actions.pools import set_pools
    from scheduler.actions.secrets import read_export

    set_pools(workspace(), given := read_export(file, "pools"))
    print(f"Imported {counted(len(given), 'pool')}.")


@app.command()
def export(file: ExportFile) -> None:
    """Write the pools to a file. Airflow imports it too."""
    from scheduler.actions.pools import exported
    from scheduler.actions.secrets import write_export

    write_export(file, content := exported(workspace()))
    note(f"Exported {counted(len(content), 'pool')}.")

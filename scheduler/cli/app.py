"""The top-level commands."""

import os
from collections import Counter
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup, TyperOption

from scheduler.cli.common import group, workspace
from scheduler.cli.output import Format, Output, note, show, show_record

# For each group of commands: its module, and its name there.
_GROUPS = {name: f"{name}.app" for name in ("backfill", "dags", "tasks", "pools", "assets", "db", "alerts")}
_GROUPS |= {"variables": "secrets.variables", "connections": "secrets.connections"}
_GROUPS |= {"audit": "access.audit", "tokens": "access.tokens"}


class OneValueGroup(TyperGroup):
    """Refuses an option that takes one value and is given twice, of which the parser would keep only the last."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command:
            # Other faults are left to the real reading, which comes next.
            trial = command.context_class(command, ctx, name, resilient_parsing=True, **command.context_settings)
            _, _, given = command.make_parser(trial).parse_args(list(rest))
            for option, times in Counter(given).items():
                if times > 1 and isinstance(option, TyperOption) and not (option.multiple or option.is_flag):
                    trial.fail(f"{max(option.opts, key=len)} is given {times} times, and takes one value.")
        return name, command, rest


def make_app(first_word: str = "") -> typer.Typer:
    """If the command line begins with a group's name, only that group is loaded."""
    about = "A small scheduler with Airflow's data intervals, catchup and backfills. Begin with `minisched init`."
    app = group(about, cls=OneValueGroup, add_completion=first_word not in _GROUPS)
    app.callback()(options)
    if first_word not in _GROUPS:
        app.command()(init)
        app.command()(status)
        app.add_typer(_load("plan.app"))
        app.add_typer(_load("serve.app"))
    for name in [first_word] if first_word in _GROUPS else _GROUPS:
        app.add_typer(_load(_GROUPS[name]), name=name, cls=OneValueGroup)
    return app


def _load(path: str) -> typer.Typer:
    module, name = path.split(".")
    found: typer.Typer = getattr(import_module(f"scheduler.cli.{module}"), name)
    return found


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"minisched {version('minisched')}")
        raise typer.Exit


def options(
    _: Annotated[bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")] = False,
) -> None:
    pass


def init(
    folder: Annotated[Path | None, typer.Argument(help="Where. The default is MINISCHED_HOME, or else here.")] = None,
) -> None:
    """Make a project with one example DAG. Nothing is overwritten."""
    from scheduler.actions.init import init

    home = (folder or Path(os.environ.get("MINISCHED_HOME") or ".")).expanduser().resolve()
    for path in init(home):
        print(path)
    note(f"The project in {home} is ready. Run `minisched scheduler` there.")


def status(
    worker: Annotated[bool, typer.Option("--worker", help="Exit by whether a worker on this host is alive.")] = False,
    output: Output = Format.TABLE,
) -> None:
    """Say whether a scheduler is alive, and what it is doing. Exit 1 unless one can make runs: a health check."""
    from scheduler.actions.upkeep import status
    from scheduler.cli.rows import status_row

    now = status(workspace())
    row = status_row(now)
    own = {name: value for name, value in row.items() if name != "workers"}
    if output == Format.TABLE:
        show_record(own)
    else:
        show([row], output, " ".join(own))
    if row["workers"] and output in (Format.TABLE, Format.PLAIN):
        print()
        show(row["workers"], output, "name state queues running concurrency heartbeat? warnings")
    raise typer.Exit(not (now.worker_is_here if worker else now.alive))

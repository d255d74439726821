"""Arguments and helpers that the commands share."""

from contextlib import suppress
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scheduler.cli.output import cell, mask_secrets_of, note
from scheduler.common.errors import UserError
from scheduler.common.instants import TypedDate, parse_date
from scheduler.common.limits import LARGEST_NUMBER
from scheduler.common.messages import Message

if TYPE_CHECKING:
    from scheduler.actions.workspace import Workspace


def complete_dag(incomplete: str) -> list[str]:
    """No file is read for this, and no trouble is told."""
    from scheduler.actions.dags import stored_ids

    with suppress(UserError):
        return [dag_id for dag_id in stored_ids(workspace(connect=False)) if dag_id.startswith(incomplete)]
    return []


DagId = Annotated[str, typer.Argument(metavar="DAG", autocompletion=complete_dag, help="The DAG's id.")]
BackfillId = Annotated[int, typer.Argument(metavar="ID", min=0, max=LARGEST_NUMBER, help="From `backfill list`.")]
ExportFile = Annotated[Path, typer.Argument(metavar="FILE", help="A JSON file.")]
OneDag = Annotated[
    str | None, typer.Option("-d", "--dag-id", metavar="DAG", autocompletion=complete_dag, help="Only this DAG's.")
]
Limit = Annotated[int | None, typer.Option(min=1, max=LARGEST_NUMBER, metavar="N", help="At most N.")]
AsOf = Annotated[str | None, typer.Argument(metavar="[DATE]", help="Default: the last closed window.")]
Note = Annotated[str | None, typer.Option("--note", metavar="TEXT", help="Why, for those who look later.")]
Yes = Annotated[bool, typer.Option("-y", "--yes", help="Don't ask first. Only a terminal is ever asked.")]
StartDate = Annotated[str | None, typer.Option("-s", "--start-date", metavar="DATE", help="The first logical date.")]
EndDate = Annotated[str | None, typer.Option("-e", "--end-date", metavar="DATE", help="The last logical date.")]
MapKey = Annotated[
    str | None, typer.Option(metavar="NAME", help="Only this mapped copy, and what is downstream of it.")
]
TaskRegex = Annotated[str | None, typer.Option("-t", "--task-regex", metavar="REGEX", help="Only tasks that match.")]


def group(about: str, **options: Any) -> typer.Typer:
    plain = {"add_completion": False, "pretty_exceptions_enable": False, "rich_markup_mode": None}
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
    return typer.Typer(help=about, no_args_is_help=True, context_settings=settings, **plain | options)  # type: ignore[arg-type]


def workspace(*, upgrade: bool = False, connect: bool = True) -> "Workspace":
    """Without `connect`, the database is not looked at yet, since it may be away."""
    from scheduler.common.project import find_project

    project = find_project()
    from scheduler.actions.workspace import Workspace

    @cache  # each thing is said once
    def notify(message: Message) -> None:
        from scheduler.cli.words import say

        note(cell(say(message)))

    ws = Workspace.open(project, notify, upgrade=upgrade) if connect else Workspace.unopened(project, notify)
    mask_secrets_of(ws)
    return ws


def optional_date(text: str | None) -> TypedDate | None:
    return None if text is None else parse_date(text)


def given_fields(ctx: typer.Context, request: Any) -> dict[str, Any]:
    """Return the command's parameters that are named as fields of a request's class."""
    return {field.name: ctx.params[field.name] for field in fields(request) if field.name in ctx.params}

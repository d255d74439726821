"""Arguments and helpers that the commands share."""

import sys
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scheduler.common.instants import TypedDate, parse_date
from scheduler.common.limits import LARGEST_NUMBER
from scheduler.common.messages import Message

if TYPE_CHECKING:
    from scheduler.actions.workspace import Workspace
    from scheduler.common.masking import Masker


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    YAML = "yaml"
    PLAIN = "plain"


Output = Annotated[Format, typer.Option("-o", "--output", case_sensitive=False, help="How to print the result.")]
DagId = Annotated[str, typer.Argument(metavar="DAG", help="The DAG's id.")]
TaskId = Annotated[str, typer.Argument(metavar="TASK", help="The task's id.")]
RunName = Annotated[str, typer.Argument(metavar="RUN", help="A run id or a logical date.")]
BackfillId = Annotated[int, typer.Argument(metavar="ID", min=0, max=LARGEST_NUMBER, help="From `backfill list`.")]
ExportFile = Annotated[Path, typer.Argument(metavar="FILE", help="A JSON file.")]
Note = Annotated[str | None, typer.Option("--note", metavar="TEXT", help="Why, for those who look later.")]
Yes = Annotated[bool, typer.Option("-y", "--yes", help="Don't ask first. Only a terminal is ever asked.")]
StartDate = Annotated[str | None, typer.Option("-s", "--start-date", metavar="DATE", help="The first logical date.")]
EndDate = Annotated[str | None, typer.Option("-e", "--end-date", metavar="DATE", help="The last logical date.")]
TaskRegex = Annotated[
    str | None, typer.Option("-t", "--task-regex", metavar="REGEX", help="Only tasks whose id matches.")
]
Upstream = Annotated[bool, typer.Option("-u", "--upstream", help="Also the tasks upstream of those that match.")]
Downstream = Annotated[bool, typer.Option("-d", "--downstream", help="Also the tasks downstream of those that match.")]


def group(about: str, **options: Any) -> typer.Typer:
    plain = {"add_completion": False, "pretty_exceptions_enable": False, "rich_markup_mode": None}
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
    return typer.Typer(help=about, no_args_is_help=True, context_settings=settings, **plain, **options)  # type: ignore[arg-type]


_opened: "Workspace | None" = None  # the command's


def masker() -> "Masker":
    """Return the masker for what the command prints."""
    from scheduler.actions.masking import masker

    assert _opened
    return masker(_opened)


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def workspace(*, upgrade: bool = False, connect: bool = True) -> "Workspace":
    """Without `connect`, the database is not looked at yet, since it may be away."""
    global _opened
    from scheduler.common.project import find_project

    project = find_project()
    from scheduler.actions.workspace import Workspace

    @cache  # each thing is said once
    def notify(message: Message) -> None:
        from scheduler.cli.output import cell
        from scheduler.cli.words import say

        note(cell(say(message)))

    _opened = Workspace.open(project, notify, upgrade=upgrade) if connect else Workspace.unopened(project, notify)
    return _opened


def optional_date(text: str | None) -> TypedDate | None:
    return None if text is None else parse_date(text)


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str, yes: bool) -> None:
    if not yes and can_ask():
        typer.confirm(question, abort=True, err=True)

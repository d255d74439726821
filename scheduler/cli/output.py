"""What a command prints and asks. Rows come as a table, JSON, YAML or plain columns."""

import json
import shutil
import sys
from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from enum import Enum, StrEnum
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scheduler.common.masking import Masker, masked_rows, may_have_free_text
from scheduler.core.model.spec import Json

if TYPE_CHECKING:
    from scheduler.actions.workspace import Workspace

_PROSE = {"reason", "error", "warnings", "description", "target", "note"}
_PROSE_WIDTH = 40  # the least that is wrapped into
_RICH_ROWS = 300  # rich takes about a millisecond a row
_COLOURS = {"success": "green", "failed": "red", "upstream_failed": "red", "running": "cyan", "paused": "yellow"}


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    YAML = "yaml"
    PLAIN = "plain"


Output = Annotated[Format, typer.Option("-o", "--output", case_sensitive=False, help="How to print the result.")]
_opened: "Workspace"  # the command's
_day_text, _time_text = cache(date.isoformat), cache(time.isoformat)


def mask_secrets_of(ws: "Workspace") -> None:
    global _opened
    _opened = ws


def masker() -> Masker:
    from scheduler.actions.masking import masker

    return masker(_opened)


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str, yes: bool) -> None:
    if not yes and can_ask():
        typer.confirm(question, abort=True, err=True)


def _instant(at: datetime) -> str:
    """`isoformat` is slow, and a long listing has few days and few times of day."""
    return f"{_day_text(at.date())}T{_time_text(at.time())}+00:00" if at.tzinfo is UTC else at.isoformat()


def _data(value: Any) -> Any:
    if isinstance(value, datetime):
        return _instant(value)
    return value.value if isinstance(value, Enum) else value


def cell(value: Any) -> str:
    if isinstance(value, datetime):
        return _instant(value)
    if isinstance(value, str):
        text = str(value)
    elif isinstance(value, list):
        text = "; ".join(map(cell, value))
    else:
        text = "" if value is None else json.dumps(value) if isinstance(value, dict) else str(_data(value))
    # What a task or a file said must not steer the terminal.
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def show(rows: Sequence[Json], output: Format, columns: str) -> None:
    """`columns` are the table's. One that ends in `?` can be spared on a narrow terminal. JSON has every key."""
    if may_have_free_text(rows):
        rows = masked_rows(list(rows), cache(masker))
    if output == Format.JSON:
        lines = ",\n  ".join(map(json.JSONEncoder(default=_data, check_circular=False).encode, rows))
        print(f"[\n  {lines}\n]" if rows else "[]")
    elif output == Format.YAML:
        import yaml

        print(yaml.safe_dump(json.loads(json.dumps(rows, default=_data)), sort_keys=False), end="")
    else:
        _table(columns.split(), rows, output)


def show_record(row: Json) -> None:
    width = max(map(len, row))
    for name, value in masked_rows(row, masker).items():
        if value is not None:
            print(f"{name:{width}}  {cell(value)}")


def _table(columns: list[str], rows: Sequence[Json], output: Format) -> None:
    names = [name.rstrip("?") for name in columns]
    if output == Format.TABLE:
        names = [name for name in names if name not in _PROSE or not rows or any(row[name] for row in rows)]
    blank = "-" if output == Format.PLAIN else ""
    cells = {name: [cell(row[name]) or blank for row in rows] for name in names}
    widths = {name: max(map(len, [name, *texts])) for name, texts in cells.items()}
    if output == Format.TABLE and sys.stdout.isatty():
        # No id or date is ever cut short. Spare columns go, and if that isn't enough each row becomes a block.
        def spare_room() -> int:
            needs = (min(width, _PROSE_WIDTH) if name in _PROSE else width for name, width in widths.items())
            return shutil.get_terminal_size().columns + 2 - sum(need + 2 for need in needs)

        for name in reversed(columns):
            if name.endswith("?") and spare_room() < 0 and len(rows) > 1:
                widths.pop(name.rstrip("?"), None)
        if spare_room() < 0 and rows:
            for index, row in enumerate(rows):
                print(end="\n" if index else "")
                show_record({name: row[name] for name in names})
            return
        if len(rows) <= _RICH_ROWS:
            _in_colour({name: cells[name] for name in widths})
            return
    form = "  ".join(f"%-{width}s" for width in widths.values())
    lines = zip(*([name, *cells[name]] for name in widths), strict=True)
    print("\n".join([(form % line).rstrip() for line in lines]))


def _in_colour(cells: dict[str, list[str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = [Column(name, no_wrap=name not in _PROSE, overflow="fold") for name in cells]
    table = Table(*columns, box=None, pad_edge=False)
    for line in zip(*cells.values(), strict=True):
        table.add_row(*(Text(text, _COLOURS.get(text, "")) for text in line))
    Console().print(table)

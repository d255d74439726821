"""Prints rows as a table, JSON, YAML or plain columns."""

import json
import shutil
import sys
import textwrap
from collections.abc import Sequence
from datetime import datetime
from enum import Enum
from typing import Any

from scheduler.cli.common import Format
from scheduler.model.spec import Json

_PROSE = {"reason", "error", "warnings", "description"}
_RICH_ROWS = 300  # rich takes about a millisecond a row
_COLOURS = {"success": "green", "failed": "red", "upstream_failed": "red", "running": "cyan", "paused": "yellow"}


def _data(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    return value.value if isinstance(value, Enum) else value


def cell(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(cell, value))
    text = "" if value is None else json.dumps(value) if isinstance(value, dict) else str(_data(value))
    # What a task or a file said must not steer the terminal.
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def show(rows: Sequence[Json], output: Format, columns: str) -> None:
    """`columns` are those of the table. JSON and YAML have every key."""
    if output == Format.JSON:
        lines = ",\n".join(f"  {json.dumps(row, default=_data)}" for row in rows)
        print(f"[\n{lines}\n]" if rows else "[]")
    elif output == Format.YAML:
        import yaml

        print(yaml.safe_dump(json.loads(json.dumps(rows, default=_data)), sort_keys=False), end="")
    else:
        _table(columns.split(), rows, output)


def show_record(row: Json) -> None:
    width = max(map(len, row))
    for name, value in row.items():
        if value is not None:
            print(f"{name:{width}}  {cell(value)}")


def _table(names: list[str], rows: Sequence[Json], output: Format) -> None:
    if output == Format.TABLE:
        names = [name for name in names if name not in _PROSE or not rows or any(row[name] for row in rows)]
    cells = [[cell(row[name]) or ("-" if output == Format.PLAIN else "") for name in names] for row in rows]
    widths = [max(len(line[index]) for line in (names, *cells)) for index in range(len(names))]
    if output == Format.PLAIN or not sys.stdout.isatty() or len(rows) > _RICH_ROWS:
        for line in (names, *cells):
            print("  ".join(text.ljust(width) for text, width in zip(line, widths, strict=True)).rstrip())
        return

    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(*names, box=None, pad_edge=False)
    room = max(40, shutil.get_terminal_size().columns - sum(widths[:-1]) - 2 * len(names))
    for line in cells:
        if names[-1] in _PROSE:
            line[-1] = textwrap.fill(line[-1], room, break_long_words=False, break_on_hyphens=False)
        table.add_row(*(Text(text, _COLOURS.get(text, "")) for text in line))
    # Wider than any row, so that no id or date is cut short. A narrow terminal wraps the lines instead.
    Console(width=sum(widths) + 2 * len(names) + 10).print(table)

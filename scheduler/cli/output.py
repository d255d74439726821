"""Prints rows as a table, JSON, YAML or plain columns."""

import json
import shutil
import sys
from collections.abc import Sequence
from datetime import datetime
from enum import Enum
from functools import cache
from typing import Any

from scheduler.cli.common import Format, masker
from scheduler.common.masking import masked_rows
from scheduler.core.model.spec import Json

_PROSE = {"reason", "error", "warnings", "description", "target", "note"}
_PROSE_WIDTH = 40  # the least that is wrapped into
_RICH_ROWS = 300  # rich takes about a millisecond a row
_COLOURS = {"success": "green", "failed": "red", "upstream_failed": "red", "running": "cyan", "paused": "yellow"}


def _data(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    return value.value if isinstance(value, Enum) else value


def cell(value: Any) -> str:
    if isinstance(value, datetime):
        return value.isoformat()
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
    rows = masked_rows(list(rows), cache(masker))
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
    form = "  ".join(f"{{:{width}}}" for width in widths.values()).format
    print("\n".join(map(str.rstrip, map(form, *([name, *cells[name]] for name in widths)))))


def _in_colour(cells: dict[str, list[str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(
        *(Column(name, no_wrap=name not in _PROSE, overflow="fold") for name in cells), box=None, pad_edge=False
    )
    for line in zip(*cells.values(), strict=True):
        table.add_row(*(Text(text, _COLOURS.get(text, "")) for text in line))
    Console().print(table)

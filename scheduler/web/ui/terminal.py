"""Turns what a task printed for a terminal into HTML: colours become classes, and other escapes go."""

import re
from collections.abc import Iterator

from markupsafe import Markup, escape
from rich.ansi import AnsiDecoder
from rich.color import ColorSystem
from rich.style import Style
from rich.text import Text

_BLOCK_BYTES = 8192
# What rich leaves as junk, or passes over: a command that a bell ends, and a colour that is spelt with colons.
_COMMAND = re.compile(r"\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)?")
_COLONS = re.compile(r"\x1b\[[\d;]*[34]8:[\d:;]*m")


# A state of a progress bar, which the next one replaces. Other text before a carriage return may be data.
_PROGRESS = re.compile(r"\d ?%|\d/\d+(?![/\d])|\w/s\b|[\u2500-\u259f]{2}|[#=]{3}|^\W*$")


def blocks(data: bytes, start: int) -> Iterator[tuple[int, Markup]]:
    """Yield a piece of a log in blocks of whole lines. A block keeps its number as the log grows."""
    decoder, position = AnsiDecoder(), 0
    while position < len(data):
        number = (start + position) // _BLOCK_BYTES
        end = data.find(b"\n", (number + 1) * _BLOCK_BYTES - start - 1) + 1 or len(data)
        lines = data[position:end].decode(errors="replace").split("\n")
        yield number, Markup("\n".join(_as_html(decoder, line) for line in lines))
        position = end


def plain(text: str) -> str:
    decoder = AnsiDecoder()
    return "\n".join(line if _is_plain(line) else _decode(decoder, line).plain for line in text.split("\n"))


def _is_plain(line: str) -> bool:
    return "\x1b" not in line and "\r" not in line


def _decode(decoder: AnsiDecoder, line: str) -> Text:
    line = _COLONS.sub(lambda found: re.sub(":+", ";", found[0]), _COMMAND.sub("", line))
    first, *rest = (decoder.decode_line(part) for part in line.split("\r"))
    parts = [part for part in (first, *rest) if part.plain] or [first]
    return Text("␍").join([part for part in parts[:-1] if not _PROGRESS.search(part.plain)] + parts[-1:])


def _as_html(decoder: AnsiDecoder, line: str) -> str:
    if _is_plain(line) and not decoder.style:
        return escape(line)
    decoded, position = _decode(decoder, line), 0
    text, pieces = decoded.plain, list[str]()
    for start, end, style in decoded.spans:
        names = _classes(style) if isinstance(style, Style) else ""
        pieces += escape(text[position:start]), f'<span class="{names}">{escape(text[start:end])}</span>'
        position = end
    return "".join([*pieces, escape(text[position:])])


def _classes(style: Style) -> str:
    """The page's policy allows no inline style, so each colour becomes the nearest of a terminal's own eight."""
    names = [name for name in ("bold", "dim", "italic", "underline") if getattr(style, name)]
    for prefix, colour in (("fg", style.color), ("bg", style.bgcolor)):
        if colour and (number := colour.downgrade(ColorSystem.STANDARD).number) is not None:
            names.append(f"{prefix}{number % 8}")
    return " ".join(names)

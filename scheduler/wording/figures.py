"""Figures as people read them."""

from scheduler.common.messages import counted


def duration(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    minutes, hours = round(seconds / 60), round(seconds / 3600)
    if seconds < 90:
        return f"{round(seconds)}s"
    if minutes < 60:
        return f"{minutes}m"
    return f"{minutes // 60}h{minutes % 60:02}m" if hours < 48 else f"{hours // 24}d{hours % 24}h"


def length(seconds: float) -> str:
    return f"{seconds:.2g}s" if 0.01 <= seconds < 9.5 else duration(seconds) or ""


def in_full(seconds: float) -> str:
    """Say a round figure in its unit, as in "2 days"."""
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds % size == 0:
            return counted(int(seconds // size), unit)
    return counted(round(seconds), "second")


def about(seconds: float) -> str:
    return "under a second" if seconds < 1 else f"about {duration(seconds)}"

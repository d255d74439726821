"""Errors that are told to a person rather than shown as a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class Refusal(Exception):
    """A request that changed nothing. Its message gives the value, the rule and the fix."""


class Invalid(Refusal):
    """A value that is wrong in itself, whatever is stored."""


class NotFound(Refusal):
    pass


class Conflict(Refusal):
    """A request that clashes with what is stored."""


class Unavailable(Refusal):
    """The database can't be used just now. Trying again later may work."""


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known name, or nothing."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""

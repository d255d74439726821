"""Errors that are told to a person rather than shown as a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from scheduler.common.messages import Message, Part, plain


class UserError(Exception):
    """A request that changed nothing. Its message gives the value, the rule and the remedy."""

    def __init__(self, *message: Part) -> None:
        super().__init__(*message)
        self.message: Message = message

    def __str__(self) -> str:
        return plain(self.message)


class Invalid(UserError):
    """A value that is wrong in itself, whatever is stored."""


class NotFound(UserError):
    pass


class Conflict(UserError):
    """A request that clashes with what is stored."""


class Forbidden(UserError):
    """A change that whoever asks may not make."""


class Unavailable(UserError):
    """The database can't be used just now."""

    def __init__(self, *message: Part, lasting: bool = False) -> None:
        super().__init__(*message)
        self.lasting = lasting

    def raise_if_lasting(self) -> None:
        """Call this before waiting. An outage may pass, but it takes a person to mend a refused login."""
        if self.lasting:
            raise self


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known name, or nothing."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Explain a failure to import what one of the package's extras brings."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UserError(needs_extra(name, error)) from None


def needs_extra(name: str, error: ModuleNotFoundError) -> str:
    remedy = f"In minisched's source folder, run: pip install '.[{name}]'"
    return f"This needs minisched's extra `{name}`: {error.name} is not installed. {remedy}"

"""Column types that mean the same on SQLite and Postgres."""

from collections.abc import Callable
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

import msgspec
import sqlalchemy as sa

from scheduler.common.codec import decode, encode
from scheduler.common.waits import Blocker

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")  # only INTEGER counts up by itself in SQLite
Json = sa.JSON(none_as_null=True)


class Instant(sa.TypeDecorator[datetime]):
    """SQLite drops an offset without converting, so values are converted here, and naive ones refused."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        if value is not None and value.tzinfo is None:
            raise TypeError(f"{value} has no time zone")
        return value and value.astimezone(UTC)

    def result_processor(self, dialect: sa.Dialect, coltype: Any) -> Callable[[Any], datetime | None] | None:
        # A long history has many values, so each gets one call at most. A session of Postgres is in UTC already.
        return (lambda text: text and datetime.fromisoformat(text + "Z")) if dialect.name == "sqlite" else None


class Text(sa.TypeDecorator[str]):
    """A task's error may hold a NUL or half a character, which would make the database refuse its result."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and value.replace("\0", "\\0").encode(errors="backslashreplace").decode()


class Word(sa.TypeDecorator[StrEnum]):
    impl = sa.Text
    cache_ok = True

    def __init__(self, words: type[StrEnum]) -> None:
        super().__init__()
        self.words = words

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and str(value)

    def result_processor(self, dialect: sa.Dialect, coltype: Any) -> Callable[[Any], StrEnum | None]:
        by_text: dict[str | None, StrEnum | None] = {word.value: word for word in self.words}
        return (by_text | {None: None}).__getitem__


class BlockerJson(sa.TypeDecorator[Blocker]):
    impl = sa.JSON(none_as_null=True)
    cache_ok = True

    def process_bind_param(self, value: Blocker | None, dialect: sa.Dialect) -> Any:
        return value and msgspec.to_builtins(value)

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Blocker | None:
        return None if value is None else msgspec.convert(value, Blocker)


class Value(sa.TypeDecorator[Any]):
    """A dataclass, as JSON."""

    impl = sa.JSON(none_as_null=True)
    cache_ok = True

    def __init__(self, kind: type) -> None:
        super().__init__()
        self.kind = kind

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> Any:
        return value and encode(value)

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Any:
        return None if value is None else decode(self.kind, value)

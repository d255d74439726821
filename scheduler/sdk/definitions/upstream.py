"""What a DAG's `depends_on` holds."""

from datetime import timedelta

from scheduler.common.errors import Invalid
from scheduler.sdk import arguments

_LONGEST_LOOKBACK = timedelta(days=3660)


class Upstream:
    """A DAG whose windows another reads: those that overlap its own, and the `lookback` before them.

    An `offset` shifts all of that: -1 hour has a 03:00 report read up to a 02:00 load.
    """

    def __init__(self, dag_id: str, *, lookback: timedelta = timedelta(), offset: timedelta = timedelta()) -> None:
        self.dag_id = arguments.identifier("the dag_id in depends_on", dag_id)
        if not (isinstance(lookback, timedelta) and timedelta() <= lookback <= _LONGEST_LOOKBACK):
            raise Invalid(f"lookback is {lookback!r}. It takes a timedelta of up to ten years.")
        if not (isinstance(offset, timedelta) and abs(offset) <= _LONGEST_LOOKBACK):
            raise Invalid(f"offset is {offset!r}. It takes a timedelta of up to ten years either way.")
        self.lookback, self.offset = lookback, offset


def upstreams(depends_on: object) -> list[Upstream]:
    """Accept ids, `Upstream`s and DAGs, or one of them alone."""
    given = arguments.one_or_many(depends_on)
    return [item if isinstance(item, Upstream) else Upstream(getattr(item, "dag_id", item)) for item in given]

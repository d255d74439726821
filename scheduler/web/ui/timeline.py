"""Lays the windows of several DAGs out on one time axis, for a backfill and for its preview."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta, tzinfo
from typing import NamedTuple

from scheduler.actions.backfill.points import Bar
from scheduler.core.model.states import NOT_CHOSEN, PointOutcome

_MOST_APART = 200  # bars in a row. If there are more, neighbours of one kind are joined.
_TICKS = 5
_LONG = timedelta(days=60)  # On a longer axis, the hour of a tick makes no difference to the eye.
_LEFT_ALONE = PointOutcome.ALREADY_EXISTS, PointOutcome.IN_FLIGHT, *NOT_CHOSEN
_ON_TOP = ["not reached", "waiting", "queued", "running", "blocked", "failed"]


class Placed(NamedTuple):
    span: Bar
    left: float  # in percent
    width: float


class Timeline(NamedTuple):
    rows: dict[str, list[Placed]]
    ticks: list[str]
    kinds: list[str]


def timeline(spans: Iterable[Bar], zone: tzinfo) -> Timeline | None:
    by_dag: dict[str, list[Bar]] = defaultdict(list)
    for span in spans:
        by_dag[span.dag_id].append(span._replace(kind="left alone") if span.kind in _LEFT_ALONE else span)
    if not (windows := [span.window for row in by_dag.values() for span in row]):
        return None
    start, end = min(window.start for window in windows), max(window.end for window in windows)
    whole = max(end - start, timedelta(seconds=1))

    def bar(span: Bar) -> Placed:
        left, width = (span.window.start - start) / whole, (span.window.end - span.window.start) / whole
        return Placed(span, round(100 * min(left, 0.997), 2), round(100 * max(width, 0.003), 2))

    rows = {dag_id: sorted(map(bar, _joined(row)), key=_layer) for dag_id, row in by_dag.items()}
    ticks = _labels([(start + whole * index / (_TICKS - 1)).astimezone(zone) for index in range(_TICKS)])
    return Timeline(rows, ticks, list(dict.fromkeys(one.span.kind for row in rows.values() for one in row)))


def _joined(spans: list[Bar]) -> list[Bar]:
    if len(spans) <= _MOST_APART:
        return spans
    joined: list[Bar] = []
    for span in sorted(spans, key=lambda span: (span.kind, span.window)):
        if joined and joined[-1].kind == span.kind and joined[-1].window.end >= span.window.start:
            span = Bar(span.dag_id, joined.pop().window.joined(span.window), span.kind)
        joined.append(span)
    return joined


def _layer(bar: Placed) -> int:
    return _ON_TOP.index(bar.span.kind) if bar.span.kind in _ON_TOP else -1


def _labels(ticks: list[datetime]) -> list[str]:
    days_will_do = ticks[-1] - ticks[0] > _LONG or not any(at.hour or at.minute for at in ticks)
    return [f"{at:%d %b %Y}" if days_will_do else f"{at:%d %b %H:%M}" for at in ticks]

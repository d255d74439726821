"""Words for why windows are stale, and for the upstream windows that a run lacks."""

from collections.abc import Sequence

from scheduler.common.instants import DateRange
from scheduler.common.messages import Message, NewBackfill, Part, some
from scheduler.common.waits import Lack, Outdated, Root
from scheduler.core.model.states import CauseKind, InputState, Reprocess

_MOST_NAMED = 4
_STATES = {
    InputState.MISSING: "no run yet",
    InputState.FAILED: "failed",
    InputState.PARTIAL: "partial",
    InputState.IN_FLIGHT: "in flight",
    InputState.WAITING: "its run is held up in turn",
    InputState.TO_BE_RUN: "backfill {} has yet to run there",
    InputState.BLOCKED: "blocked in backfill {}",
}
_TO_FILL = InputState.MISSING, InputState.FAILED, InputState.PARTIAL


def cause(dag_id: str, roots: Sequence[Root]) -> str:
    """Return words that can follow "it is stale: "."""
    said = [
        _root(root) if root.dag_id == dag_id else f"it reads {root.dag_id} {_dates(root.dates)}, where {_root(root)}"
        for root in roots[:_MOST_NAMED]
    ]
    rest = len(roots) - _MOST_NAMED
    return "; ".join(said) + (f"; and {rest:,} more causes" if rest > 0 else "")


def _root(root: Root) -> str:
    match root.kind:
        case CauseKind.UPSTREAM:
            several = len({date for dates in root.changed for date in dates}) > 1
            changed = "have changed since they were read" if several else "has changed since it was read"
            return " ".join(filter(None, [root.source, _dates(root.changed), changed]))
        case CauseKind.UNSEEN:
            return f"the sensor {root.source} counts as a success, with no sign that it saw its input done"
        case CauseKind.PAST:
            return f"the earlier window {_dates(root.changed)} has changed since it was built on"
        case CauseKind.TASK:
            tasks = some(root.tasks, _MOST_NAMED)
            if len(root.tasks) > 1:
                return f"the tasks {tasks} are older than their input, {root.source}"
            return f"the task {tasks} is older than its input, {root.source}"
        case CauseKind.FAILED_TASK:
            return f"the task {root.source} failed, and the run went on without it"
        case CauseKind.REWRITE:
            return f"the run {root.source} wrote it again, and failed"
    raise ValueError(root.kind)


def outdated(found: Outdated) -> str:
    """Return words that can follow "it is outdated: "."""
    files = f", or ran while {some(found.files, _MOST_NAMED)} changed" if found.files else ""
    return f"{some(found.tasks, _MOST_NAMED)} changed since{files}"


def _dates(stretches: Sequence[DateRange]) -> str:
    named = [first.isoformat() + ("" if first == last else f" to {last.isoformat()}") for first, last in stretches]
    return some(named, _MOST_NAMED)


def lacking(lacks: Sequence[Lack], *, with_remedy: bool = True) -> Message:
    """Return words that can follow "waits for", with the backfills that would fill what nothing else will."""
    rest = sum(lack.count for lack in lacks[_MOST_NAMED:])
    message: list[Part] = ["; ".join(map(_stretch, lacks[:_MOST_NAMED])), f"; and {rest} more." if rest else "."]
    to_fill = [lack for lack in lacks if lack.state in _TO_FILL and with_remedy]
    for dag_id in dict.fromkeys(lack.dag_id for lack in to_fill):
        own = [lack for lack in to_fill if lack.dag_id == dag_id]
        reprocess = Reprocess.FAILED if any(lack.state == InputState.FAILED for lack in own) else Reprocess.NONE
        first, last = min(lack.first for lack in own), max(lack.last for lack in own)
        message += " To fill what has closed, ", NewBackfill(dag_id, first, last, reprocess), "."
    return tuple(message)


def _stretch(lack: Lack) -> str:
    if lack.state == InputState.NO_WINDOWS:
        return f"{lack.dag_id}, which is no DAG with a repeating schedule, so mend depends_on"
    dates = lack.first.isoformat()
    if lack.count > 1:
        dates += f" to {lack.last.isoformat()}, {lack.count} windows"
    return f"{lack.dag_id} {dates} ({_STATES[lack.state].format(lack.backfill_id)})"

"""Words for why windows are stale."""

from collections.abc import Sequence

from scheduler.common.instants import DateRange
from scheduler.common.messages import some
from scheduler.common.waits import Root
from scheduler.core.model.states import CauseKind

_MOST_NAMED = 4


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


def _dates(stretches: Sequence[DateRange]) -> str:
    named = [first.isoformat() + ("" if first == last else f" to {last.isoformat()}") for first, last in stretches]
    return some(named, _MOST_NAMED)

"""Words for a run's critical path."""

from scheduler.common.messages import Message, Part
from scheduler.common.waits import CriticalPath, Step
from scheduler.core.model.states import TaskState
from scheduler.wording.figures import length

_MOST_NAMED = 3
_LEAST_SHARE = 0.1
_VERBS = {TaskState.FAILED: "failed after", TaskState.RUNNING: "has run for"}


def critical_path(path: CriticalPath) -> Message:
    """Return words that can follow the run's name. They have the steps that most of the time went to."""
    last = path.steps[-1]
    seconds = length(max((last.end - path.since).total_seconds(), 0))
    if not path.has_ended:
        opening = f"is still open {seconds} after it was due" if path.was_due else f"has been going for {seconds}"
    else:
        opening = f"ended {seconds} after it was due" if path.was_due else f"took {seconds}"
    said: list[Part] = [f"{'first ' if path.was_rerun else ''}{opening}: "]
    for index, one in enumerate(telling(path)):
        said += ["; then " if index else "", f"{_subject(one, last)} {step(one)}"]
    return *said, "."


def _subject(one: Step, last: Step) -> str:
    if one.run == last.run:
        return one.task or "it"
    run = f"{one.run.dag_id} {one.run.logical_date.isoformat(timespec='seconds')}"
    return f"{run} {one.task}" if one.task else run


def telling(path: CriticalPath) -> list[Step]:
    """What took longer than it usually does comes before what is merely long."""
    total = sum(step.seconds for step in path.steps)
    ranked = sorted(path.steps, key=lambda one: (_excess(one) >= total * _LEAST_SHARE, one.seconds), reverse=True)
    named = [one for one in ranked[:_MOST_NAMED] if one.seconds >= total * _LEAST_SHARE] or ranked[:1]
    return sorted(named, key=lambda one: one.start)


def _excess(one: Step) -> float:
    return one.seconds - (one.usual or 0)


def step(one: Step) -> str:
    if one.waited_for:
        return f"waited {length(one.seconds)} for {one.waited_for}"
    verb = _VERBS.get(one.state or TaskState.SUCCESS, "took")
    return f"{verb} {length(one.seconds)}" + ("" if one.usual is None else f", usually {length(one.usual)}")

"""Trigger rules: what a task does, given how its upstream tasks have ended so far."""

from collections import Counter

from scheduler.model.states import TaskState, TriggerRule

GO = TaskState.RUNNING
_SKIP, _FAIL = TaskState.SKIPPED, TaskState.UPSTREAM_FAILED


def verdict(rule: TriggerRule, ended: Counter[TaskState], total: int) -> TaskState | None:
    """Return `GO`, or the state that the task ends in without running, or none while that is open.

    A verdict is given early only if no ending of the other upstream tasks could change it, so a run's
    result doesn't depend on which task was quicker.
    """
    if not total or rule == TriggerRule.ALWAYS:
        return GO
    good, skipped = ended[TaskState.SUCCESS], ended[TaskState.SKIPPED]
    bad = ended[TaskState.FAILED] + ended[TaskState.UPSTREAM_FAILED]
    # Each rule: what settles it at once, then what it comes to when all have ended.
    match rule:
        case TriggerRule.ALL_SUCCESS:
            early, last = bad and _FAIL, _SKIP if skipped else GO
        case TriggerRule.ALL_FAILED:
            early, last = (good or skipped) and _SKIP, GO
        case TriggerRule.ALL_DONE | TriggerRule.ALL_DONE_SETUP_SUCCESS:
            early, last = 0, GO
        case TriggerRule.ALL_DONE_MIN_ONE_SUCCESS:
            early, last = skipped and _SKIP, GO if good else _FAIL
        case TriggerRule.ALL_SKIPPED:
            early, last = (good or bad) and _SKIP, GO
        case TriggerRule.NONE_FAILED:
            early, last = bad and _FAIL, GO
        case TriggerRule.NONE_FAILED_MIN_ONE_SUCCESS:
            early, last = bad and _FAIL, GO if good else _SKIP
        case TriggerRule.NONE_SKIPPED:
            early, last = skipped and _SKIP, GO
        case TriggerRule.ONE_DONE:
            early, last = (good or ended[TaskState.FAILED]) and GO, _SKIP
        case TriggerRule.ONE_FAILED:
            early, last = bad and GO, _SKIP
        case TriggerRule.ONE_SUCCESS:
            early, last = good and GO, _FAIL if bad else _SKIP
    if isinstance(early, TaskState):
        return early
    return last if good + skipped + bad == total else None

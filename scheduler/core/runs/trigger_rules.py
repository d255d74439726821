"""Trigger rules: what a task does, given how its upstream tasks have ended so far."""

from collections import Counter

from scheduler.core.model.states import TaskState, TriggerRule

GO = TaskState.RUNNING
SKIP = TaskState.SKIPPED
FAIL = TaskState.UPSTREAM_FAILED


def verdict(rule: TriggerRule, ended: Counter[TaskState], total: int) -> TaskState | None:
    """Return `GO`, or the state that the task ends in without running, or none while that is open.

    A verdict is given early only if no ending of the other upstream tasks could change it, so a run's
    result doesn't depend on which task was quicker.
    """
    if not total or rule == TriggerRule.ALWAYS:
        return GO
    succeeded = ended[TaskState.SUCCESS]
    skipped = ended[TaskState.SKIPPED]
    failed = ended[TaskState.FAILED] + ended[TaskState.UPSTREAM_FAILED]

    # What settles it at once.
    match rule:
        case TriggerRule.ALL_SUCCESS | TriggerRule.NONE_FAILED | TriggerRule.NONE_FAILED_MIN_ONE_SUCCESS if failed:
            return FAIL
        case TriggerRule.ALL_FAILED if succeeded or skipped:
            return SKIP
        case TriggerRule.ALL_SKIPPED if succeeded or failed:
            return SKIP
        case TriggerRule.ALL_DONE_MIN_ONE_SUCCESS | TriggerRule.NONE_SKIPPED if skipped:
            return SKIP
        case TriggerRule.ONE_DONE if succeeded or ended[TaskState.FAILED]:
            return GO
        case TriggerRule.ONE_FAILED if failed:
            return GO
        case TriggerRule.ONE_SUCCESS if succeeded:
            return GO
    if succeeded + skipped + failed != total:
        return None

    # What it comes to when all have ended.
    match rule:
        case TriggerRule.ALL_SUCCESS if skipped:
            return SKIP
        case TriggerRule.ALL_DONE_MIN_ONE_SUCCESS if not succeeded:
            return FAIL
        case TriggerRule.NONE_FAILED_MIN_ONE_SUCCESS if not succeeded:
            return SKIP
        case TriggerRule.ONE_DONE | TriggerRule.ONE_FAILED:
            return SKIP
        case TriggerRule.ONE_SUCCESS:
            return FAIL if failed else SKIP
    return GO

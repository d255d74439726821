"""The words for states and kinds. They are stored and printed as spelt here."""

from enum import StrEnum


class RunType(StrEnum):
    SCHEDULED = "scheduled"
    BACKFILL = "backfill"
    MANUAL = "manual"
    ASSET_TRIGGERED = "asset_triggered"
    MARKED = "marked"  # stands for windows that were recorded as done, and has no tasks


class RunState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCESS = "success"
    FAILED = "failed"
    PARTIAL = "partial"


class TaskState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    RESTARTING = "restarting"  # cleared while it ran; it waits again once that attempt has been stopped
    UP_FOR_RETRY = "up_for_retry"
    UP_FOR_RESCHEDULE = "up_for_reschedule"  # a sensor between two pokes
    DEFERRED = "deferred"  # it waits in the middle of a try, with no process of its own
    SUCCESS = "success"
    FAILED = "failed"
    UPSTREAM_FAILED = "upstream_failed"
    SKIPPED = "skipped"
    EXCLUDED = "excluded"


class Stop(StrEnum):
    """Why a running attempt is to be stopped."""

    CLEARED = "cleared"
    MARKED_SUCCESS = "marked_success"
    MARKED_FAILED = "marked_failed"
    RUN_STOPPED = "run_stopped"


class BackfillState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    PAUSED = "paused"
    SUCCESS = "success"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Reprocess(StrEnum):
    NONE = "none"
    FAILED = "failed"
    COMPLETED = "completed"
    STALE = "stale"
    OUTDATED = "outdated"
    GAPS = "gaps"  # all that is missing, failed, partial or stale
    NEEDED = "needed"  # the gaps and what is outdated, each with only the tasks that it needs


class PointOutcome(StrEnum):
    CREATED = "created"
    RERUN = "rerun"
    MARKED = "marked"
    ALREADY_EXISTS = "already exists"
    IN_FLIGHT = "in flight"
    NOT_STALE = "not stale"
    NOT_OUTDATED = "not outdated"
    NO_COPY = "no such copy"
    NOT_REACHED = "not reached"
    WAITING = "waiting"  # for an input
    BLOCKED = "blocked"  # in a cascade, by an input that won't come until a person steps in


class InputState(StrEnum):
    """Why an upstream window can't be read yet."""

    MISSING = "missing"
    FAILED = "failed"
    PARTIAL = "partial"
    IN_FLIGHT = "in flight"
    WAITING = "waiting"  # its run lacks an input in turn, or needs a person
    TO_BE_RUN = "to be run"  # by an open backfill
    BLOCKED = "blocked"  # the same cascade can't run it
    NO_WINDOWS = "no windows"  # there is no such DAG, or it has no repeating schedule


class CauseKind(StrEnum):
    """Why a window is stale, or outdated."""

    UPSTREAM = "upstream"  # windows that it read have changed
    UNSEEN = "unseen"  # its sensor counts as a success, with no sign that its input was there
    PAST = "past"  # the window that it builds on has changed
    TASK = "task"  # a task has changed, and those after it have not
    FAILED_TASK = "failed_task"  # a task failed, and the run went on without it
    REWRITE = "rewrite"  # a run on no point wrote the window again, and failed
    CODE = "code"  # tasks have another fingerprint than in the version that made them
    MIXED = "mixed"  # what a task made is from no one version
    ACCEPTED = "accepted"  # it reads a stale window, and a person has said that it stands all the same


class DagStatus(StrEnum):
    OK = "ok"
    BROKEN = "broken"  # its file doesn't import
    MISSING = "missing"  # no file declares it just now; a deploy may bring it back
    GONE = "gone"


class TriggerRule(StrEnum):
    ALL_SUCCESS = "all_success"
    ALL_FAILED = "all_failed"
    ALL_DONE = "all_done"
    ALL_DONE_MIN_ONE_SUCCESS = "all_done_min_one_success"
    ALL_DONE_SETUP_SUCCESS = "all_done_setup_success"
    ALL_SKIPPED = "all_skipped"
    ALWAYS = "always"
    NONE_FAILED = "none_failed"
    NONE_FAILED_MIN_ONE_SUCCESS = "none_failed_min_one_success"
    NONE_SKIPPED = "none_skipped"
    ONE_DONE = "one_done"
    ONE_FAILED = "one_failed"
    ONE_SUCCESS = "one_success"


class Event(StrEnum):
    """What a callback is for."""

    SUCCESS = "success"
    FAILURE = "failure"
    RETRY = "retry"
    DEADLINE = "deadline"
    SKIPPED = "skipped"


OUTDATED = frozenset({CauseKind.CODE, CauseKind.MIXED})
STALE = frozenset(CauseKind) - OUTDATED - {CauseKind.ACCEPTED}
OPEN_RUN = frozenset({RunState.QUEUED, RunState.RUNNING})
OPEN_BACKFILL = frozenset({BackfillState.QUEUED, BackfillState.RUNNING, BackfillState.PAUSED})
BY_TASK = frozenset({Reprocess.OUTDATED, Reprocess.NEEDED})  # These rerun only the tasks that need it.
NOT_CHOSEN = PointOutcome.NOT_STALE, PointOutcome.NOT_OUTDATED, PointOutcome.NO_COPY
RAN = frozenset({PointOutcome.CREATED, PointOutcome.RERUN})
BUSY_TASK = frozenset({TaskState.RUNNING, TaskState.RESTARTING})
MID_TRY = frozenset({TaskState.UP_FOR_RESCHEDULE, TaskState.DEFERRED})
FAILED_TASK = frozenset({TaskState.FAILED, TaskState.UPSTREAM_FAILED})
ENDED_TASK = FAILED_TASK | {TaskState.SUCCESS, TaskState.SKIPPED, TaskState.EXCLUDED}

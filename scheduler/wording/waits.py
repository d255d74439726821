"""A sentence for each cause of a wait."""

from datetime import datetime

from scheduler.common import messages as m
from scheduler.common import waits as w
from scheduler.common.messages import Field, Message, RunName, counted, some
from scheduler.core.model.records import task_name
from scheduler.core.model.states import OPEN_RUN, InputState, TaskState
from scheduler.wording import lateness, windows
from scheduler.wording.windows import lacking

_NAMED_TASKS = 5
_DELAYS = {TaskState.UP_FOR_RETRY: "is retried", TaskState.UP_FOR_RESCHEDULE: "pokes again"}


def describe(wait: w.Wait) -> Message:
    """Return a whole sentence, as `dags why` gives it."""
    if wait.tasks:
        return (f"In run {wait.run_id}, ", *_of_tasks(wait.cause, _named(wait.tasks)))
    if wait.run_id:
        return (f"Run {wait.run_id} ", *_of_run(wait.cause))
    if wait.backfill_id:
        return (f"Backfill {wait.backfill_id} ", *_of_backfill(wait.cause, wait.backfill_id))
    return _of_dag(wait.cause)


def warning(cause: w.Cause) -> Message:
    """Return what is wrong with a DAG, in words that can follow its name."""
    match cause:
        case w.Noted(text) | w.WorkersLackFile(text):
            return (text,)
        case w.MovingStart():
            return ("its start_date moves with the clock, so the earliest value seen is kept. Write a fixed date.",)
        case w.FileUnusable(_, is_broken):
            return (f"its file is {'broken' if is_broken else 'missing'}, so it starts no run",)
        case w.DagGone():
            return ("its file is gone, so it starts no run",)
        case w.PoolTooSmall(name, size, needed):
            has = "doesn't exist" if size is None else f"has {counted(size, 'slot')} and a task needs {needed}"
            return f"its pool {name!r} {has}. To go on, ", m.SetPool(name, needed), "."
        case w.HeldBySleepers(pool, count, (task, run)):
            what = f"every slot of pool {pool!r}" if pool else "all the room that there is"
            they_hold = counted(count, "sleeping task holds", "sleeping tasks hold")
            fact = f"{they_hold} {what}, such as {task} of {run.dag_id} in run "
            fix = f'Give them {"another pool, or " if pool else ""}mode="reschedule".'
            return fact, _name(run), f". If they wait for the work that they hold up, neither can go on. {fix}"
        case w.NoWorker(queue, lacks_broker=True):
            return (f"the workers for the queue {queue!r} can't reach the broker. Check Redis and broker_url.",)
        case w.NoWorker(queue):
            return f"no worker is ready for the queue {queue!r}. To go on, ", m.Start("worker", queue), "."
    raise TypeError(cause)


def blocker(cause: w.Blocker, backfill_id: int) -> Message:
    """Return a backfill's `reason`. One that begins with "waiting" ends by itself."""
    unpause, retry = m.SteerBackfill("unpause", backfill_id), m.SteerBackfill("retry", backfill_id)
    anew = "To go on, ", m.SteerBackfill("cancel", backfill_id), " and create a new backfill."
    match cause:
        case w.Noted(text):
            return (text,)
        case w.RunsFailed(count):
            return (f"{counted(count, 'run')} failed",)
        case w.PointWaits(date, ()):
            return (f"waiting: its window {_at(date)} waits for another run of the same DAG to end.",)
        case w.PointWaits(date, lacks):
            return f"waiting: its window {_at(date)} waits for ", *lacking(lacks)
        case w.PointsBlocked(count, first, ()):
            return (f"{counted(count, 'window was', 'windows were')} not run, from {_at(first)} on.",)
        case w.PointsBlocked(count, first, lacks):
            is_missing = any(lack.state == InputState.MISSING for lack in lacks)  # or else a retry is the remedy
            fact = f"{counted(count, 'window was', 'windows were')} not run. The first, {_at(first)}, lacks "
            return fact, *lacking(lacks, with_remedy=is_missing)
        case w.PastFailed(run):
            waits = "depends_on_past: it waits for run ", _name(run), ", where a task failed. "
            if run.backfill_id == backfill_id:
                return *waits, "Mend the cause, then ", retry, "."
            return *waits, "To go on, ", *_mend_past(run), ", then ", unpause, "."
        case w.DagGone():
            return "its DAG is gone from the DAG folder. Bring it back, then ", unpause, "."
        case w.TooManyFailures(limit):
            which = "To see which, ", m.SteerBackfill("show", backfill_id), ". Mend the cause, then ", retry, "."
            return "too many runs failed: ", Field.MAX_FAILURES, f" is {limit}. ", *which
        case w.ScheduleChanged():
            return "its DAG's schedule has changed, so the points that it was to run are no longer the DAG's. ", *anew
        case w.Protected():
            return (
                "its DAG's allowed_run_types no longer has backfill. Add that, or else ",
                m.SteerBackfill("cancel", backfill_id),
                ".",
            )
        case w.SelectedTasksGone():
            return "its DAG no longer has any of the tasks that it selects. ", *anew
        case w.FileUnusable(path, is_broken):
            trouble = "is broken (import error)" if is_broken else "has vanished or lost the DAG"
            return (f"waiting: its DAG file {path} {trouble}. It goes on when the file is mended.",)
        case w.BlockedOnPast(_, root):
            return "waiting: depends_on_past holds it behind run ", _name(root), f", which is {root.state}."
        case w.SharedRunSlot(dag_id, run_id):
            return "waiting: its DAG has max_active_runs=1, and run ", RunName(dag_id, run_id), " has that slot."
    return "waiting: ", *warning(cause)


def _of_dag(cause: w.Cause) -> Message:
    match cause:
        case w.NoScheduler():
            return "No scheduler is running. To go on, ", m.Start("scheduler"), "."
        case w.DagGone(path):
            return (f"The DAG is no longer in {path}. No run starts until it is back.",)
        case w.FileUnusable(path, _, error):
            trouble = error or f"{path} no longer declares the DAG."
            return (f"No run starts until this import error is mended: {trouble}",)
        case w.Late(latest, count):
            return (f"{counted(count, 'window')} missed a deadline, with no success since. The last is {_at(latest)}.",)
        case w.Stale(dag_id, count, roots, remedy):
            they_are = counted(count, "window is", "windows are")
            return f"{they_are} stale: {windows.cause(dag_id, roots)}. To put that right, ", remedy, "."
        case w.Watching(asset, name, trouble, has_host):
            how = f"is tried again and again. Last, {trouble}" if trouble else "runs" if has_host else "waits to start"
            return (f"The watcher {name!r} of asset {asset!r} {how}.",)
        case w.Lag(upstream):
            return (f"It depends on {upstream!r}, which {cause}",)
        case w.LateDataOwed(since):
            return (f"restate_last owes a restatement from {_at(since)} on, once no open backfill has those windows.",)
        case w.Outdated():
            return outdated(cause)
        case w.NoSchedule(dag_id):
            return "It has no schedule. For one run, ", m.SteerDag("trigger", dag_id), "."
        case w.ScheduleKnown(since, until):
            ahead = f"to {_at(until)}" if until else "to its end"
            return (f"Its schedule is known from {_at(since)} {ahead}. Reading its file again extends that.",)
        case w.ScheduleEnded(end_date, is_once):
            why = "@once has run" if is_once else "its timetable has no further window"
            if end_date:
                why = f"its end_date is {_at(end_date)}"
            return (f"Its schedule has run out: {why}. A backfill or a trigger still runs it.",)
        case w.DagPaused(dag_id):
            return "It is paused, so no scheduled run starts. To go on, ", m.SteerDag("unpause", dag_id), "."
        case w.WindowOpen(start, until):
            is_open = f"Its window is open until {_at(until)}, and it starts then."
            return (f"The next scheduled run is for {_at(start)}. {is_open}",)
        case w.Due(logical_date) if logical_date:
            return (f"The run for {_at(logical_date)} is due.",)
        case w.AssetsLacking(lacking, updated):
            so_far = f" Already updated: {_named(updated)}." if updated else ""
            return (f"Its next run on assets waits for an update to: {lacking}.{so_far}",)
        case w.AssetsUpdated(updated, cap):
            held = f" It waits under the DAG's max_active_runs={cap}, and takes any later updates too." if cap else ""
            return (f"A run is due for the updates to: {_named(updated)}.{held}",)
        case w.MoreWaiting(count):
            return (f"{counted(count, 'more run waits', 'more runs wait')} for input. Name a run to see for what.",)
        case w.MoreRuns(count):
            return (f"{counted(count, 'more run is', 'more runs are')} running. Name a run to see why it waits.",)
        case w.TaskFailed(run, task_id, map_index, map_key):
            log = m.SeeLog(run.dag_id, run.run_id, task_id, map_index)
            return f"To see why task {task_name(task_id, map_index, map_key)} failed, ", log, "."
    raise TypeError(cause)


def _of_backfill(cause: w.Cause, backfill_id: int) -> Message:
    match cause:
        case w.BackfillPaused(None):
            return "is paused. To go on, ", m.SteerBackfill("unpause", backfill_id), "."
        case w.BackfillPaused(reason) if reason:
            return "is paused: ", *blocker(reason, backfill_id)
        case w.BackfillBlocked(reason):
            return "is ", *blocker(reason, backfill_id)
        case w.BackfillAtCap(cap):
            more = m.ChangeBackfill(backfill_id, Field.MAX_ACTIVE_RUNS)
            return f"has {counted(cap, 'run')} in flight, which is all that its cap allows. For more, ", more, "."
        case w.BackfillAtRate(next_start):
            sooner = m.ChangeBackfill(backfill_id, Field.MAX_RATE)
            return f"starts its next run at {_at(next_start)}, by its ", Field.MAX_RATE, ". For sooner, ", sooner, "."
        case w.Due():
            return ("is free to go on.",)
    raise TypeError(cause)


def _of_run(cause: w.Cause) -> Message:
    match cause:
        case w.RunEnded(state, reason):
            return (f"has ended as {state}" + (f": {reason}" if reason else "."),)
        case w.WindowOpen(_, until):
            return (f"waits because its window is open until {_at(until)}.",)
        case w.DagPaused(dag_id):
            return "is the schedule's, which is paused. To go on, ", m.SteerDag("unpause", dag_id), "."
        case w.RunWasLate(due):
            return (f"missed its deadline, {_at(due)}.",)
        case w.CriticalPath():
            return lateness.critical_path(cause)
        case w.InputsLacking(lacks):
            return "waits for ", *lacking(lacks)
        case w.Replaced(count, of):
            return (f"no longer counts for {count} of its {counted(of, 'window')}, which later runs have covered.",)
        case w.Stale(dag_id, _, roots, remedy):
            return f"is stale: {windows.cause(dag_id, roots)}. To restate it, ", remedy, "."
        case w.Outdated(remedy=remedy):
            return f"is outdated: {windows.outdated(cause)}. To restate it, ", remedy, "."
        case w.RunsAtCap(cap, running):
            rivals = [part for run in running for part in (", ", _name(run))][1:]
            return f"waits under the DAG's max_active_runs={cap}. It starts when one of these ends: ", *rivals, "."
        case w.Due():
            return ("is free to start.",)
    raise TypeError(cause)


def _of_tasks(cause: w.Cause, names: str) -> Message:
    match cause:
        case w.Running():
            return (f"these are running: {names}.",)
        case w.SensorWaits(awaited):
            return (f"{names} waits for {awaited}.",)
        case w.Delayed(state, until, after):
            ending = f", after: {after}." if after else "."
            return (f"{names} {_DELAYS.get(state, 'starts')} at {_at(until)}{ending}",)
        case w.BlockedOnPast(earlier, root):
            through: Message = () if root == earlier else ("which waits for run ", _name(root), ", ")
            behind = f"depends_on_past holds {names} behind run ", _name(earlier), ", "
            fact = *behind, *through, f"which is {root.state}."
            return fact if root.state in OPEN_RUN else (*fact, " To go on, ", *_mend_past(root), ".")
        case w.TasksAtCap("max_active_tasks", cap, spans_runs):
            across = ", which counts across all its runs" if spans_runs else ""
            return (f"{names} waits under the DAG's max_active_tasks={cap}{across}.",)
        case w.TasksAtCap(argument, cap):
            return (f"{names} waits under its {argument}={cap}.",)
        case w.PoolFull(pool, used, size, holders):
            full = f"{names} waits because pool {pool!r} has {used} of {counted(size, 'slot')} in use"
            by = [part for task, run in holders for part in (f", by {task} of {run.dag_id} in run ", _name(run))]
            return full, *by, ". For more, ", m.SetPool(pool), "."
        case w.SlotsFull(parallelism):
            return (f"{names} waits for a slot: all {parallelism} are in use. The setting is parallelism.",)
        case w.SensorsAtCap(cap):
            return (
                f'{names} waits because {cap} sensors keep a process already. Use mode="reschedule" or deferrable.',
            )
        case w.SlotsReserved(reserved):
            kept = f"the last {reserved} are kept for live runs"
            return (f"{names} waits for a slot: {kept}. The settings are reserved_live_slots and parallelism.",)
        case w.WorkersBusy(queue):
            busy = f"the workers for the queue {queue!r} have no slot for it"
            return f"{names} waits because {busy}. To check on them, ", m.See("workers"), "."
        case w.Due():
            return (f"{names} is ready to start.",)
    return f"{names} waits because ", *warning(cause)


def _name(run: w.RunRef) -> RunName:
    return RunName(run.dag_id, run.run_id)


def _mend_past(run: w.RunRef) -> Message:
    return m.ClearRun(run.dag_id, run.logical_date, run.last_date, only_failed=True), " or mark its task as a success"


def _at(instant: datetime) -> str:
    return instant.isoformat(timespec="seconds")


def _named(task_ids: tuple[str, ...]) -> str:
    return some(task_ids, _NAMED_TASKS)


def outdated(found: w.Outdated) -> m.Message:
    they_are = counted(found.count, "window is", "windows are")
    return f"{they_are} outdated: {windows.outdated(found)}. To put that right, ", found.remedy, "."

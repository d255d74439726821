"""`plan` and `apply`: one cascade of all that is wrong, and what the planner says that it will run."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from scheduler.actions.backfill import steer
from scheduler.actions.backfill.draft import check_size, note_left_out
from scheduler.actions.backfill.dry_run import DryRun, PlannedRun, evaluate
from scheduler.actions.backfill.request import check_count
from scheduler.actions.dates import check_order, note_bare_dates
from scheduler.actions.history import let_stand
from scheduler.actions.workspace import Workspace, check_note
from scheduler.common.errors import Conflict, Invalid, NotFound, suggest
from scheduler.common.instants import ALL_TIME, DateRange, TypedDate
from scheduler.common.messages import Field, See, SteerBackfill, counted, some
from scheduler.common.records import DagVersion
from scheduler.common.waits import Root
from scheduler.core.backfills import store as backfills
from scheduler.core.backfills.cascade import in_cascade, plans_for
from scheduler.core.backfills.choose import Chooser
from scheduler.core.backfills.repair import Repair, Trouble
from scheduler.core.model.records import Backfill
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.states import BackfillState, DagStatus, Reprocess
from scheduler.core.windows import outdated
from scheduler.core.windows.lineage import Lineage, WindowSets
from scheduler.store import versions

_MOST_DECIDED = 20_000  # windows, for a summary. Past that, its counts of runs and tasks go by each DAG's first ones.
_SAMPLE = 2_000
_MOST_NAMED = 10
_MOST_EXPLAINED = 30  # DAGs
_KINDS = [kind.value for kind in Trouble if kind != Trouble.READER]


@dataclass(frozen=True, kw_only=True)
class PlanRequest:
    dag_ids: Sequence[str] = ()  # none for all
    excluded: Sequence[str] = ()  # these don't run, whatever they read
    first: TypedDate | None = None
    last: TypedDate | None = None
    only: str | None = None  # kinds of trouble, with commas between
    max_active_runs: int | None = None
    max_failures: int | None = None
    note: str | None = None
    dags_folder: Path | None = None  # a branch's, in place of the project's


class Part(NamedTuple):
    """The windows of one DAG that will run for one kind of trouble."""

    dag_id: str
    trouble: Trouble
    spans: Spans
    windows: int
    dates: DateRange
    roots: Sequence[Root] = ()  # of what is stale
    changed_tasks: Sequence[str] = ()  # of what is outdated
    version: DagVersion | None = None  # the latest that changed any of those


@dataclass
class ProjectPlan:
    backfill: Backfill | None = None  # none if there is nothing to run
    dry_run: DryRun = field(default_factory=lambda: DryRun(0, True))
    parts: list[Part] = field(default_factory=list)
    has_left_out: bool = False  # Something may be wrong that it doesn't run.

    @property
    def digest(self) -> str:
        """It changes whenever what would run does."""
        parts = [(part.dag_id, part.trouble, list(part.spans), part.changed_tasks) for part in self.parts]
        return hashlib.sha256(repr((parts, self.dry_run.digest)).encode()).hexdigest()[:32]

    def check_seen(self, seen: str | None) -> None:
        if seen not in (None, self.digest):
            raise Conflict("The plan has changed since it was shown, so nothing was done. Look again.")

    @property
    def acceptable(self) -> list[Part]:
        return [part for part in self.parts if part.trouble in (Trouble.STALE, Trouble.OUTDATED)]

    def runs(self) -> Iterator[tuple[PlannedRun, Part]]:
        by_dag: dict[str, list[Part]] = {}
        for part in self.parts:
            by_dag.setdefault(part.dag_id, []).append(part)
        for run in self.dry_run.runs:
            yield run, next(part for part in by_dag[run.dag_id] if run.window.start in part.spans)


def make_plan(ws: Workspace, request: PlanRequest, *, with_every_run: bool = False) -> ProjectPlan:
    """Nothing is stored. To carry it out, create its backfill."""
    only = _kinds(request.only)
    check_order(request.first, request.last)
    check_count(Field.MAX_ACTIVE_RUNS, request.max_active_runs)
    check_count(Field.MAX_FAILURES, request.max_failures)
    note = check_note(request.note)
    if request.dags_folder:
        from scheduler.catalog.branch import as_if_deployed, read_branch

        readings = read_branch(ws.project, request.dags_folder)
    else:
        ws.refresh(retry=True)
    with ws.db.read() as tx:
        lineage = as_if_deployed(tx, readings) if request.dags_folder else Lineage.load(tx)
        left_out: dict[str, Spans] = {}
        chooser = Chooser(lineage, ws.now(), left_out, request.excluded)
        repair = Repair(chooser, _asked(ws, lineage, request), only)
        chosen = check_size(lineage.graph, repair.choose())
        plans = plans_for(lineage.graph, chosen, Reprocess.NEEDED, request.max_active_runs)
        is_huge = sum(plan.total for plan in plans) > _MOST_DECIDED and not with_every_run
        most = max(_SAMPLE // len(plans), 5) if is_huge else None
        found = ProjectPlan(dry_run=evaluate(ws, lineage, plans, most))
        will_run = found.dry_run.will_run
        plans = [in_cascade(lineage.graph, plan, will_run[plan.dag_id]) for plan in plans if will_run[plan.dag_id]]
        for index, plan in enumerate(plans):
            found.parts += _parts(chooser, repair, plan.dag_id, plan.todo, explain=index < _MOST_EXPLAINED)
        found.has_left_out = bool(left_out or any(repair.held.values()) or any(repair.taken.values()))
        for dag_id in sorted(left_out.keys() & request.excluded):
            windows = counted(lineage.graph.grid(dag_id).count(left_out.pop(dag_id)), "window")
            ws.note(f"{dag_id} is left out as you asked. That leaves {windows} wrong or stale.")
        note_left_out(ws, lineage, left_out)
        _note_the_rest(ws, lineage, repair, will_run)
    if plans:
        found.backfill = Backfill(
            dag_id=plans[0].dag_id,
            from_date=min(plan.first_point for plan in plans),
            to_date=max(plan.last_point for plan in plans),
            reprocess_behavior=Reprocess.NEEDED,
            cascade=True,
            fill_upstream=True,
            note=note,
            created_at=ws.now(),
            plans=[replace(plan, max_failures=request.max_failures) for plan in plans],
        )
    return found


def apply(ws: Workspace, request: PlanRequest, seen: str | None) -> Backfill:
    """`seen` is the digest of the plan that was shown, if one was."""
    (found := make_plan(ws, request)).check_seen(seen)
    if not found.backfill:
        raise Conflict("There is nothing to run.")
    return steer.create(ws, found.backfill)


def accept(ws: Workspace, request: PlanRequest, seen: str | None) -> int:
    """Let the plan's outdated and stale windows stand, and return how many there were."""
    (found := make_plan(ws, request)).check_seen(seen)
    if parts := found.acceptable:
        with ws.change(*dict.fromkeys(part.dag_id for part in parts)) as tx:
            for part in parts:
                let_stand(ws, Lineage.load(tx), part.dag_id, part.spans, request.note)
    return sum(part.windows for part in parts)


def unfinished_apply(ws: Workspace) -> Backfill | None:
    with ws.db.read() as tx:
        return next((one for one in backfills.search(tx, only_open=True) if one.is_repair), None)


def _kinds(text: str | None) -> list[Trouble]:
    words = [] if text is None else text.lower().replace(",", " ").split() or [text]
    for word in words:
        if word not in _KINDS:
            raise Invalid(Field.ONLY, f" takes {', '.join(_KINDS)}, not {word!r}.{suggest(word, _KINDS)}")
    return list(map(Trouble, words))


def _asked(ws: Workspace, lineage: Lineage, request: PlanRequest) -> WindowSets:
    graph, first, last = lineage.graph, request.first, request.last
    present = [dag_id for dag_id, dag in lineage.dags.items() if dag.status != DagStatus.GONE]
    for dag_id in (*request.dag_ids, *request.excluded):
        if dag_id not in present:
            raise NotFound(
                f"There is no DAG {dag_id!r}.{suggest(dag_id, present)} For those that there are, ", See("DAGs"), "."
            )
        if not graph.has_windows(dag_id):
            raise Invalid(f"DAG {dag_id!r} has no repeating schedule, so it has no windows to plan.")
    asked = {}
    for dag_id in filter(graph.has_windows, request.dag_ids or present):
        note_bare_dates(ws, graph.specs[dag_id], first, last, Field.TO_DATE)
        grid = graph.grid(dag_id)
        start = grid.points.ceiling(first.at) if first else ALL_TIME.start
        asked[dag_id] = Spans.of(start, grid.points.after(last.at) if last else ALL_TIME.end)
    return asked


def _parts(chooser: Chooser, repair: Repair, dag_id: str, spans: Spans, *, explain: bool) -> Iterator[Part]:
    lineage, grid = chooser.lineage, chooser.lineage.graph.grid(dag_id)
    troubles = repair.troubles(dag_id) | {Trouble.READER: spans}
    for trouble in Trouble:
        if not (own := spans & troubles[trouble]):
            continue
        spans -= own
        part = Part(dag_id, trouble, own, grid.count(own), grid.bounds(own))
        if trouble == Trouble.STALE and explain:
            part = part._replace(roots=chooser.staleness.roots(dag_id, own))
        elif trouble == Trouble.OUTDATED:
            tasks = sorted({name for cause in outdated.causes_of(lineage, dag_id, own) for name in cause.tasks or ()})
            part = part._replace(changed_tasks=tasks, version=_changed_in(lineage, dag_id, tasks) if explain else None)
        yield part


def _changed_in(lineage: Lineage, dag_id: str, task_ids: Collection[str]) -> DagVersion | None:
    """Return the earliest of the versions since which these tasks have been as they are today."""
    records, todays = versions.of_dag(lineage.tx, dag_id), lineage.dags[dag_id].code_version
    fingerprints, found = versions.fingerprints(lineage.tx, records), None
    for record in reversed(records) if todays in fingerprints else ():
        if all(fingerprints[record.version].get(name) == fingerprints[todays or ""][name] for name in task_ids):
            found = record
        elif found:
            break
    return found


def _note_the_rest(ws: Workspace, lineage: Lineage, repair: Repair, will_run: WindowSets) -> None:
    def listed(sets: WindowSets) -> str:
        counts = +Counter(
            {name: lineage.graph.grid(name).count(spans - will_run.get(name, NOTHING)) for name, spans in sets.items()}
        )
        by_dag = some([f"{name} {count:,}" for name, count in counts.items()], _MOST_NAMED)
        return counted(counts.total(), f"window ({by_dag}) is", f"windows ({by_dag}) are") if counts else ""

    if missing := listed(repair.left_missing):
        ws.note(
            f"{missing} missing, and left out as catchup is off. To take what is missing, use ",
            Field.ONLY,
            " missing.",
        )
    if held := listed(repair.held):
        ws.note(f"{held} left out, for lack of windows that haven't closed, or that no backfill may run.")
    for number, sets in repair.taken.items():
        if left := listed({name: spans & repair.wrong.get(name, NOTHING) for name, spans in sets.items()}):
            is_paused = backfills.get(lineage.tx, number).state == BackfillState.PAUSED
            remedy = (" It is paused. To go on, ", SteerBackfill("retry", number), ".") if is_paused else ()
            ws.note(f"{left} left to backfill {number}, which is still open.", *remedy)
    if broken := [name for name, dag in lineage.dags.items() if dag.status in (DagStatus.BROKEN, DagStatus.MISSING)]:
        fact = f"The files of {some(broken, _MOST_NAMED)} can't be read, so their edits aren't seen, and no run starts."
        ws.note(fact, " For why, ", See("import errors"), ".")

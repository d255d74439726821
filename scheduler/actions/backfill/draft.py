"""Turns a request into a backfill with its plans. Nothing is stored, so a dry run starts from the same draft."""

from dataclasses import replace

from scheduler.actions.backfill.notes import note_neighbours, note_surprises
from scheduler.actions.backfill.request import Request, check_request, check_windows_per_run, parse_rate, points_of
from scheduler.actions.workspace import Workspace, check_allowed, check_map_key, check_note, check_params, select_tasks
from scheduler.common.errors import Invalid
from scheduler.common.limits import BACKFILL_CAP, POINTS_IN_BACKFILL
from scheduler.common.messages import Field, counted
from scheduler.core.backfills.cascade import in_cascade, plans_for
from scheduler.core.backfills.choose import Chooser, join
from scheduler.core.backfills.history import windows_to_run
from scheduler.core.model.records import Backfill, Plan
from scheduler.core.model.spans import Spans
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import BY_TASK, Reprocess, RunType
from scheduler.core.windows.graph import Graph
from scheduler.core.windows.grid import grid_of
from scheduler.core.windows.lineage import Lineage, WindowSets


def draft(ws: Workspace, request: Request) -> Backfill:
    """Check a request and tell the notes on it."""
    check_request(request)
    _, spec = ws.dag_to_run(request.dag_id)
    check_allowed(spec, RunType.BACKFILL)
    now = ws.now()
    first, last, asked = points_of(ws, request, spec, now)
    check_params(spec, request.conf or {})
    if request.map_key is not None and request.reprocess == Reprocess.NONE and not request.only_failed_tasks:
        request = replace(request, reprocess=Reprocess.COMPLETED)
    failed_only = request.only_failed_tasks and request.reprocess in (Reprocess.NONE, Reprocess.FAILED)
    backfill = Backfill(
        dag_id=spec.dag_id,
        from_date=first,
        to_date=last,
        reprocess_behavior=Reprocess.FAILED if failed_only else request.reprocess,
        cascade=request.cascade,
        fill_upstream=request.fill_upstream,
        mark_success=request.mark_success,
        note=check_note(request.note),
        created_at=now,
    )
    if backfill.is_cascade:
        ws.refresh()
    with ws.db.read() as tx:
        lineage = Lineage.load(tx)
        backfill.plans = [_named_plan(request, backfill, lineage.graph, spec, asked)]
        if not request.mark_success:
            note_surprises(ws, lineage, backfill.plan)
        if backfill.is_cascade:
            _plan_cascade(ws, lineage, backfill, request.windows_per_run)
        check_windows_per_run([lineage.graph.specs[plan.dag_id] for plan in backfill.plans], request.windows_per_run)
        note_neighbours(ws, lineage, backfill)
    return backfill


def _named_plan(request: Request, backfill: Backfill, graph: Graph, spec: DagSpec, asked: Spans) -> Plan:
    # What reads a cascade's windows must not be made from tasks that are older than their input.
    downstream = request.downstream or request.cascade
    chosen = select_tasks(spec, request.task_regex, upstream=request.upstream, downstream=downstream)
    while request.cascade and (builders := spec.building_on(chosen) - chosen):
        chosen = spec.with_setups(chosen | spec.with_downstream(builders))
    if request.run_backwards and (spec.past_readers & chosen or spec.senses_itself):
        why = "uses depends_on_past" if spec.past_readers & chosen else "has a sensor on its own runs"
        raise Invalid(f"DAG {spec.dag_id!r} {why}, so it must run oldest first. Drop ", Field.RUN_BACKWARDS, ".")
    grid, most_windows = grid_of(spec.schedule), 1 if request.mark_success else graph.windows_per_run(spec)
    first, last = grid.bounds(asked)
    return Plan(
        dag_id=spec.dag_id,
        schedule=spec.schedule,
        first_point=first,
        last_point=last,
        total=grid.count(asked),
        todo=asked,
        policy=backfill.reprocess_behavior,
        only_failed_tasks=request.only_failed_tasks and backfill.reprocess_behavior == Reprocess.FAILED,
        selected=None if request.task_regex is None else sorted(chosen),
        map_key=check_map_key(spec, request.map_key),
        conf=request.conf,
        run_backwards=request.run_backwards and not request.mark_success,
        windows_per_run=min(request.windows_per_run or most_windows, most_windows),
        max_active_runs=request.max_active_runs or min(BACKFILL_CAP, spec.max_active_runs),
        cap_is_default=request.max_active_runs is None,
        max_failures=request.max_failures,
        start_gap=parse_rate(request.max_rate),
        max_rate=request.max_rate,
    )


def _plan_cascade(ws: Workspace, lineage: Lineage, backfill: Backfill, windows_per_run: int | None) -> None:
    """A cascade's windows are chosen now. Each then runs, unless it is current by the time that it is reached."""
    named, graph, chooser = backfill.plan, lineage.graph, Chooser(lineage, backfill.created_at)
    chosen = _choose(chooser, backfill)
    note_left_out(ws, lineage, chooser.left_out)
    if left_alone := grid_of(named.schedule).count(named.todo - chosen[named.dag_id]):
        why = ("with no such copy.",) if named.map_key else ("by ", Field.REPROCESS, ".")
        ws.note(f"Of {named.dag_id}, {counted(left_alone, 'window is', 'windows are')} left alone, ", *why)
    policy = Reprocess.NEEDED if named.goes_by_task else Reprocess.GAPS
    if named.policy != Reprocess.COMPLETED and not named.map_key:
        named.policy = policy
    backfill.plans = [in_cascade(graph, named, chosen.pop(named.dag_id))]
    # The tasks, conf and rate that were asked for are for the DAG that was named.
    for plan in plans_for(
        graph, chosen, policy, None if named.cap_is_default else named.max_active_runs, windows_per_run
    ):
        spec = graph.specs[plan.dag_id]
        backwards = named.run_backwards and not (spec.past_readers or spec.senses_itself)
        backfill.plans.append(replace(plan, run_backwards=backwards, max_failures=named.max_failures))


def note_left_out(ws: Workspace, lineage: Lineage, left_out: WindowSets) -> None:
    for dag_id, spans in sorted(left_out.items()):
        if lineage.graph.has_windows(dag_id):
            windows = counted(lineage.graph.grid(dag_id).count(spans), "window is", "windows are")
            ws.note(f"{dag_id} allows no backfills, by its allowed_run_types, so its {windows} left out.")
        else:
            ws.note(f"{dag_id} has no repeating schedule, so it has no windows to run, and is left out.")


def _choose(chooser: Chooser, backfill: Backfill) -> WindowSets:
    named, graph = backfill.plan, chooser.lineage.graph
    dag_id, mends_stale = named.dag_id, named.policy in (Reprocess.STALE, Reprocess.GAPS, Reprocess.NEEDED)
    own = windows_to_run(chooser.lineage, named, named.todo)
    chosen = {dag_id: own | chooser.whole(dag_id, own) if mends_stale or named.policy in BY_TASK else own}
    if backfill.fill_upstream:
        chosen = check_size(graph, join(chosen, chooser.inputs({dag_id: named.todo}, with_stale=mends_stale)))
    if backfill.cascade and mends_stale:
        chosen = join(chosen, chooser.stale_below(dag_id, named.todo))
    if backfill.cascade:
        unchanged_past = None if named.builds_on_past(graph.specs[dag_id]) else dag_id
        chosen = chooser.readers(chosen, None, unchanged_past)
        while backfill.fill_upstream and mends_stale and (uncovered := chooser.behind_accepted(dag_id, chosen)):
            chosen = join(chosen, chooser.readers(uncovered, None, unchanged_past))
    return check_size(graph, chosen)


def check_size(graph: Graph, chosen: WindowSets) -> WindowSets:
    for dag_id, spans in chosen.items():
        if graph.grid(dag_id).count(spans, POINTS_IN_BACKFILL) > POINTS_IN_BACKFILL:
            raise Invalid(f"That would run more than {POINTS_IN_BACKFILL:,} windows of {dag_id!r}. Split the range.")
    return chosen

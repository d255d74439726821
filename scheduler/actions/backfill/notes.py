"""What a person should know before a backfill starts: what it reads, what it leaves stale, and what it sets off."""

from scheduler.actions.workspace import Workspace
from scheduler.assets import rules
from scheduler.common.messages import Field, counted, some
from scheduler.core.backfills.choose import Chooser
from scheduler.core.backfills.history import decisions, windows_to_run
from scheduler.core.model.records import Backfill, Plan
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.spec import Edge, Waiter
from scheduler.core.runs.clearing import task_ids_of
from scheduler.core.windows.grid import scheduled
from scheduler.core.windows.lineage import Lineage, WindowSets
from scheduler.core.windows.state import UNFILLED, States, WindowState
from scheduler.store import dags

_MOST_WINDOWS = 20_000  # of a plain backfill, that the notes go by
_MOST_NAMED = 5


def note_surprises(ws: Workspace, lineage: Lineage, plan: Plan) -> None:
    spec, path = lineage.graph.specs[plan.dag_id], lineage.dags[plan.dag_id].path
    anyway = "Its tasks run all the same."
    if spec.start_date and plan.first_point < spec.start_date:
        ws.note(f"The range begins before the DAG's start_date, {spec.start_date.isoformat()}. {anyway}")
    if spec.end_date and plan.last_point > spec.end_date:
        ws.note(f"The range goes on after the DAG's end_date, {spec.end_date.isoformat()}. {anyway}")
    for file in dags.files(lineage.tx, path).values():
        for finding in file.findings:
            if plan.dag_id in finding["dag_ids"]:
                ws.note(f"Warning: {finding['file']}:{finding['line']}: {finding['message']}")


def note_neighbours(ws: Workspace, lineage: Lineage, backfill: Backfill) -> None:
    named, graph = backfill.plan, lineage.graph
    spec = graph.specs[named.dag_id]
    planned = {plan.dag_id: plan.todo for plan in backfill.plans}
    if not backfill.is_cascade:
        if not (graph.into(named.dag_id) or graph.out_of(named.dag_id) or spec.output_assets or named.selected):
            return
        first_ones = graph.grid(named.dag_id).head(named.todo, _MOST_WINDOWS)
        planned = {named.dag_id: windows_to_run(lineage, named, first_ones)}
    if not backfill.mark_success:
        _note_inputs(ws, Chooser(lineage, ws.now()), planned)
        _note_older_tasks(ws, lineage, named, planned[named.dag_id])
        _note_consumers(ws, lineage, backfill, planned)
    if not backfill.cascade:
        _note_readers(ws, lineage, backfill, planned)


def _note_inputs(ws: Workspace, chooser: Chooser, planned: WindowSets) -> None:
    graph = chooser.lineage.graph
    stale: WindowSets = {}
    lacking: dict[str, States] = {}
    for dag_id, spans in planned.items():
        for edge in graph.into(dag_id):
            if edge.upstream == dag_id or not graph.has_windows(edge.upstream):
                continue
            name = edge.upstream
            needed = chooser.lineage.needs(edge, graph.reader(dag_id, spans)) - planned.get(name, NOTHING)
            if not (needed := needed and needed & graph.grid(name).closed_by(ws.now())):
                continue
            states = chooser.staleness.states(name, needed)
            stale[name] = stale.get(name, NOTHING) | states.of(WindowState.STALE)
            if edge.waiter == Waiter.RUN:  # a sensor may accept any state
                known = lacking.get(name, States())
                due = {kind: scheduled(graph.specs[name], states.of(kind)) for kind in UNFILLED}
                lacking[name] = States({kind: known.of(kind) | spans for kind, spans in due.items()})
    for name, spans in stale.items():
        if remedy := chooser.remedy(name, States({WindowState.STALE: spans})):
            ws.note(f"It reads stale windows of {name}, so what reads those stays stale. First ", remedy, ".")
    for name, states in lacking.items():
        if remedy := chooser.remedy(name, states):
            fact = f"It needs windows of {name} that are missing or have failed, and can't finish without them."
            ws.note(fact, " First ", remedy, ".")


def _note_older_tasks(ws: Workspace, lineage: Lineage, plan: Plan, spans: Spans) -> None:
    spec, older = lineage.graph.specs[plan.dag_id], set[str]()
    for keys in {decision.clear for decision in decisions(lineage, plan, spans if plan.selected else NOTHING)}:
        rerun = task_ids_of(keys)
        older |= spec.data_tasks & spec.with_downstream(spec.data_tasks & rerun - spec.teardowns_of.keys()) - rerun
    if names := some(sorted(older), _MOST_NAMED):
        fact = f"Where they have run, these tasks will be older than their input, and their windows stale: {names}."
        ws.note(fact, " To rerun them too, use ", Field.DOWNSTREAM, ".")


def _note_consumers(ws: Workspace, lineage: Lineage, backfill: Backfill, planned: WindowSets) -> None:
    specs = lineage.graph.specs
    tasks = [
        specs[plan.dag_id].tasks[name]
        for plan in backfill.plans
        for name in plan.selected or specs[plan.dag_id].tasks
        if planned[plan.dag_id]
    ]
    among = rules.consumers((lineage.dags[name], spec) for name, spec in specs.items())
    if consumers := rules.recipients([outlet.event_key for task in tasks for outlet in task.outlets], among):
        names = some(sorted(consumers), 20)
        ws.note(f"Its runs update assets, so these DAGs that are scheduled on them will run too: {names}.")


def _note_readers(ws: Workspace, lineage: Lineage, backfill: Backfill, planned: WindowSets) -> None:
    graph, named = lineage.graph, backfill.plan
    spares_marks = backfill.mark_success and not lineage.filled(named.dag_id, planned[named.dag_id])

    def has_read(edge: Edge, spans: Spans) -> Spans:
        if edge.reads_past and edge.downstream == named.dag_id and not named.builds_on_past(graph.specs[named.dag_id]):
            return NOTHING
        found = graph.grid(edge.downstream).snap(lineage.filled(edge.downstream, spans))
        return found - lineage.states(edge.downstream, found).of(WindowState.MARKED) if spares_marks else found

    left = {name: spans - planned.get(name, NOTHING) for name, spans in lineage.follow(planned, has_read).items()}
    remedy = () if backfill.mark_success else (" To rerun them too, use ", Field.CASCADE, ".")
    if later := left.pop(named.dag_id):
        grid = graph.grid(named.dag_id)
        first, last = (date.isoformat() for date in grid.bounds(later))
        which = f"{counted(grid.count(later), 'other window')} will be stale, from {first} to {last}"
        ws.note(f"This DAG builds on its earlier windows, so {which}.", *remedy)
    if readers := sorted(name for name, spans in left.items() if spans):
        ws.note(f"The runs of {some(readers, _MOST_NAMED)} that read these windows will be stale.", *remedy)

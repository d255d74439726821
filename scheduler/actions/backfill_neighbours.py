"""Notes on the DAGs above and below a backfill: inputs that aren't ready, and readers that it leaves stale."""

from collections import defaultdict
from datetime import datetime
from itertools import islice

from scheduler.actions.cascades import Plan
from scheduler.actions.drafts import Draft, decisions
from scheduler.actions.workspace import Workspace
from scheduler.model.messages import Field, NewBackfill, some
from scheduler.model.states import Reprocess, RunState
from scheduler.rules.gaps import GAP_KINDS, STALE
from scheduler.store import snapshots

_MOST_POINTS = 1000  # Only so many points of each DAG are looked at, so that a preview stays quick.
_MOST_NAMED = 5


def note_neighbours(ws: Workspace, drafted: Draft) -> None:
    asked = drafted.backfill
    reruns_successes = asked.reprocess_behavior in (Reprocess.COMPLETED, Reprocess.STALE)
    if not (drafted.spec.edges or drafted.others or reruns_successes):
        return
    with ws.db.read() as tx:
        planned = {part.dag.dag_id: part.points for part in drafted.parts if part.points is not None}
        plan = Plan(ws, tx, *snapshots.lineage(tx), planned)
        _note_inputs(plan, drafted)
        readers = sorted({edge.downstream for edge in plan.lineage.out_of(asked.dag_id)} - {asked.dag_id})
        if readers and reruns_successes and not asked.cascade:
            first_points = islice(decisions(tx, drafted), _MOST_POINTS)
            if any(one.runs and one.run and one.run.state == RunState.SUCCESS for one in first_points):
                ws.note(
                    f"The runs of {some(readers, _MOST_NAMED)} that read these windows will be stale. "
                    "To rerun them too, use ",
                    Field.CASCADE,
                    ".",
                )


def _note_inputs(plan: Plan, drafted: Draft) -> None:
    stale: defaultdict[str, set[datetime]] = defaultdict(set)
    lacking: defaultdict[str, set[datetime]] = defaultdict(set)
    for part in drafted.parts:
        edges = [edge for edge in plan.lineage.into(part.dag.dag_id) if edge.upstream != edge.downstream]
        if not (edges := [edge for edge in edges if plan.has_windows(edge.upstream)]):
            continue
        readers = sorted(one.window for one in islice(decisions(plan.tx, part), _MOST_POINTS) if one.runs)
        for edge in edges if readers else ():
            for date, state in plan.other_inputs(edge, readers):
                if state == STALE:
                    stale[edge.upstream].add(date)
                elif state in GAP_KINDS and edge.kind == "depends_on":  # a sensor may accept any state
                    lacking[edge.upstream].add(date)
    for dag_id, dates in stale.items():
        plan.ws.note(
            f"It reads stale windows of {dag_id}, so what reads those stays stale. First ",
            NewBackfill(dag_id, min(dates), max(dates), Reprocess.STALE),
            ".",
        )
    for dag_id, dates in lacking.items():
        plan.ws.note(
            f"It needs windows of {dag_id} that are missing or have failed, and can't finish without them. First ",
            NewBackfill(dag_id, min(dates), max(dates), Reprocess.FAILED),
            ".",
        )

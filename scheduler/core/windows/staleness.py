"""Which windows are stale, and why. `dags gaps`, `dags why`, the page, the metrics and the planner all ask here."""

from collections import defaultdict

from scheduler.common.instants import DateRange
from scheduler.common.waits import Root
from scheduler.core.model.records import StaleCause
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.spec import Edge
from scheduler.core.model.states import STALE, CauseKind
from scheduler.core.windows.lineage import Lineage
from scheduler.core.windows.state import SUCCEEDED, States, WindowState


class Staleness:
    """A window is stale if it has a stored cause, or reads a stale one. This knows of some DAGs and all above them."""

    def __init__(self, lineage: Lineage, *dag_ids: str) -> None:
        self._lineage = lineage
        wanted = set(lineage.graph.above(*dag_ids))
        self._causes = {name: lineage.causes(name, Spans.of()) for name in wanted & lineage.dags_with(STALE)}
        own = {name: lineage.periods_of(name, causes) for name, causes in self._causes.items()}

        def unless_accepted(edge: Edge, spans: Spans) -> Spans:
            if edge.downstream not in wanted:
                return NOTHING
            accepted = Spans(one.span for one in lineage.causes(edge.downstream, spans, [CauseKind.ACCEPTED]))
            return lineage.graph.grid(edge.downstream).snap(spans - accepted) if accepted else spans

        self._spans = lineage.follow(own, unless_accepted)

    def of(self, dag_id: str) -> Spans:
        """Return the windows that are stale, or would be if they had succeeded."""
        return self._spans.get(dag_id, NOTHING)

    def states(self, dag_id: str, spans: Spans) -> States:
        """Only a window that has succeeded shows as stale. Any other is a gap already."""
        found = self._lineage.states(dag_id, spans)
        found.add(WindowState.STALE, self.of(dag_id) & found.of(*SUCCEEDED))
        return found

    def roots(self, dag_id: str, spans: Spans) -> list[Root]:
        """Return the causes that make these windows stale: their own, and then those of what they read."""
        above = self._lineage.follow({dag_id: spans}, lambda edge, more: more & self.of(edge.upstream), upward=True)
        found: list[Root] = []
        for name, stale in above.items():
            alike: dict[tuple[CauseKind, str], list[StaleCause]] = defaultdict(list)
            for cause in self._causes.get(name, ()):
                if stale.touching(cause.start, cause.end):
                    alike[cause.kind, cause.source].append(cause)
            found += (self._root(causes, stale) for _, causes in sorted(alike.items()))
        return found

    def _root(self, causes: list[StaleCause], among: Spans) -> Root:
        graph, first = self._lineage.graph, causes[0]
        own = among & self._lineage.periods_of(first.dag_id, causes)
        changed = Spans(cause.changed for cause in causes if cause.changed)
        dates: tuple[DateRange, ...] = ()
        if changed and first.source in graph.specs:
            edges = [edge for edge in graph.into(first.dag_id) if edge.upstream == first.source]
            read = Spans.union(self._lineage.needs(edge, graph.reader(first.dag_id, own)) for edge in edges)
            dates = tuple(graph.grid(first.source).ranges(changed & read or changed))
        tasks = tuple(sorted({task_id for cause in causes for task_id in cause.tasks or ()}))
        return Root(first.dag_id, tuple(graph.grid(first.dag_id).ranges(own)), first.kind, first.source, dates, tasks)

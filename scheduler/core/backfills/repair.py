"""Which windows `plan` finds: all that is wrong, what that needs, and what reads it."""

from collections.abc import Collection
from datetime import timedelta
from enum import StrEnum
from functools import cache

from scheduler.core.backfills import store as backfills
from scheduler.core.backfills.choose import Chooser, join
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.spec import Waiter
from scheduler.core.windows import outdated
from scheduler.core.windows import store as windows
from scheduler.core.windows.grid import scheduled
from scheduler.core.windows.lineage import WindowSets
from scheduler.core.windows.state import SUCCEEDED, UNFILLED, WindowState


class Trouble(StrEnum):
    """Why a window is in a plan. It has the first of these that fits."""

    FAILED = "failed"
    PARTIAL = "partial"
    MISSING = "missing"
    STALE = "stale"
    OUTDATED = "outdated"
    READER = "reader"  # It is current, and reads a window that will run.


class Repair:
    def __init__(self, chooser: Chooser, asked: WindowSets, only: Collection[Trouble]) -> None:
        """With no `only`, a missing window is taken if its DAG catches up."""
        self._chooser, self._lineage, self._only = chooser, chooser.lineage, only
        self.troubles = cache(self._troubles)
        self.taken = backfills.taken(self._lineage.tx)  # by backfill
        self.left_missing: WindowSets = {}
        self.held: WindowSets = {}  # They lack an input that no backfill can run.
        self.wrong = {dag_id: self._wrong(dag_id, spans) for dag_id, spans in asked.items()}

    def _troubles(self, dag_id: str) -> dict[Trouble, Spans]:
        """A running run counts with what it will be when it ends. No window is in two of the sets."""
        lineage, grid = self._lineage, self._lineage.graph.grid(dag_id)
        spec, dates = lineage.graph.specs[dag_id], windows.dates(lineage.tx, dag_id)
        closed = grid.closed_by(self._chooser.now)
        last = grid.points.floor(closed.end)
        meant = scheduled(spec, grid.between(spec.begins_at or (dates.first if dates else last), last))
        states = self._chooser.remember(dag_id, closed & (meant | (grid.between(*dates) if dates else NOTHING)))
        ran = states.of(*SUCCEEDED, WindowState.RUNNING)
        stale = ran & self._chooser.staleness.of(dag_id)
        return {
            Trouble.FAILED: states.of(WindowState.FAILED),
            Trouble.PARTIAL: states.of(WindowState.PARTIAL),
            Trouble.MISSING: states.of(WindowState.MISSING) & meant,
            Trouble.STALE: stale,
            Trouble.OUTDATED: ran & lineage.periods_of(dag_id, outdated.causes_of(lineage, dag_id, ran)) - stale,
        }

    def _wrong(self, dag_id: str, asked: Spans) -> Spans:
        troubles, lineage = self.troubles(dag_id), self._lineage
        found = Spans.union(troubles[kind] for kind in self._only or troubles if kind != Trouble.MISSING)
        if Trouble.OUTDATED in self._only and (stale := troubles[Trouble.STALE]):
            found |= stale & lineage.periods_of(dag_id, outdated.causes_of(lineage, dag_id, stale))
        missing = troubles[Trouble.MISSING] & asked
        if self._only:
            return found & asked | (missing if Trouble.MISSING in self._only else NOTHING)
        self.left_missing[dag_id] = missing - (wanted := self._caught_up(dag_id, missing))
        return found & asked | wanted

    def _caught_up(self, dag_id: str, missing: Spans) -> Spans:
        spec = self._lineage.graph.specs[dag_id]
        if spec.catchup_window and missing:
            since = self._chooser.now - timedelta(seconds=spec.catchup_window)
            return missing & self._lineage.graph.grid(dag_id).snap(Spans.of(since, missing.end))
        return missing if spec.catchup else NOTHING

    def choose(self) -> WindowSets:
        chooser, taken = self._chooser, join(*self.taken.values())

        def free(found: WindowSets) -> WindowSets:
            return {name: left for name, spans in found.items() if (left := spans - taken.get(name, NOTHING))}

        def kept_up(dag_id: str, spans: Spans) -> Spans:
            missing = self.troubles(dag_id)[Trouble.MISSING] & spans
            wanted = NOTHING if self._only else self._caught_up(dag_id, missing)
            return spans - chooser.states(dag_id, spans).of(WindowState.MISSING) | wanted

        chosen: WindowSets = {}
        news = free({name: chooser.widened(name, spans) for name, spans in self.wrong.items() if spans})
        while news:
            read = chooser.readers(news, kept_up)
            needed = chooser.inputs(free(read), with_stale=not self._only or Trouble.STALE in self._only)
            chosen = join(chosen, free(read))
            news = free({name: spans - chosen.get(name, NOTHING) for name, spans in needed.items()})
        return self._without_held(chosen)

    def _without_held(self, chosen: WindowSets) -> WindowSets:
        lineage, graph = self._lineage, self._lineage.graph
        for dag_id in (name for name in graph.below(*chosen) if name in chosen):
            held = NOTHING
            for edge in (edge for edge in graph.into(dag_id) if edge.waiter == Waiter.RUN or edge.needs_success):
                if not graph.has_windows(name := edge.upstream):
                    held |= chosen[dag_id] if edge.waiter == Waiter.RUN else NOTHING
                    continue
                needed = scheduled(graph.specs[name], lineage.needs(edge, graph.reader(dag_id, chosen[dag_id])))
                never = needed - self._chooser.runnable(name, needed) | needed & self.held.get(name, NOTHING)
                held |= lineage.readers(edge, never and self._chooser.states(name, never).of(*UNFILLED))
            self.held[dag_id] = held & chosen[dag_id]
            chosen[dag_id] -= held
        return chosen

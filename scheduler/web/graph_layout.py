"""Lays a DAG's graph out in columns, left to right."""

from collections import defaultdict
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from scheduler.model.spec import DagSpec, TaskSpec

MOST_TASKS = 200
_CHARACTER, _BOX, _LANE, _GAP = 7.3, 40, 8, 44  # pixels

Place = tuple[str, int]  # a task, and a column: its own, or one that its edges cross


class Box(NamedTuple):
    task: TaskSpec
    x: float
    y: float
    width: float


class Dependencies(NamedTuple):
    boxes: list[Box]
    edges: list[tuple[str, str | None]]  # an SVG path, and its label
    width: float
    height: float


def graph(spec: DagSpec) -> Dependencies:
    depth: dict[str, int] = {}
    feeds: dict[Place, list[Place]] = {}
    for name, task in spec.tasks.items():
        depth[name] = 1 + max(map(depth.__getitem__, task.upstream), default=-1)
        feeds[name, depth[name]] = [(parent, depth[name] - 1) for parent in task.upstream]
        for parent in task.upstream:  # an edge gets a lane in each column that it crosses, so no box hides it
            feeds |= {(parent, at): [(parent, at - 1)] for at in range(depth[parent] + 1, depth[name])}
    columns = defaultdict(list)
    for place in feeds:
        columns[place[1]].append(place)

    def height(place: Place) -> int:
        return _BOX + 12 if depth[place[0]] == place[1] else _LANE + 4

    tallest = max((sum(map(height, column)) for column in columns.values()), default=0)
    middle: dict[Place, float] = {}
    lefts, widths, x = [], [], 1.0
    for _, column in sorted(columns.items()):
        y = (tallest - sum(map(height, column))) / 2
        for place in sorted(column, key=lambda place: fmean([middle[source] for source in feeds[place]] or [0])):
            middle[place], y = y + height(place) / 2, y + height(place)
        texts = (text for name, at in column if depth[name] == at for text in (name, spec.tasks[name].operator))
        lefts.append(x)
        widths.append(24 + _CHARACTER * max(map(len, texts)))
        x += widths[-1] + _GAP

    edges = []
    for name, task in spec.tasks.items():
        for parent in task.upstream:
            way = [*((parent, at) for at in range(depth[parent], depth[name])), (name, depth[name])]
            hops = ((lefts[b[1]] - _GAP, middle[a], middle[b] - middle[a]) for a, b in pairwise(way))
            curves = (f"{left:g} {y:g} c{_GAP / 2} 0 {_GAP / 2} {drop:g} {_GAP} {drop:g}" for left, y, drop in hops)
            edges.append(("M" + " L".join(curves), dict(task.labels).get(parent)))
    boxes = [Box(spec.tasks[n], lefts[at], middle[n, at] - _BOX / 2, widths[at]) for n, at in depth.items()]
    return Dependencies(boxes, edges, x - _GAP + 1, tallest)

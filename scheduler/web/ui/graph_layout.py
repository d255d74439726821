"""Lays a graph out in columns, left to right, with a frame around each group."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean
from typing import Any, NamedTuple

MOST_NODES = 200
_CHARACTER, _LINE, _LANE, _SPACE, _GAP, _MARGIN, _TITLE = 7.3, 15, 4, 12, 44, 8, 22  # pixels

Place = tuple[str, int]  # a node, and a column: its own, or one that its edges cross
Path = tuple[str, ...]  # groups, the outermost first


class Node(NamedTuple):
    key: str
    lines: Sequence[str]
    parents: Mapping[str, str | None]  # each with the label of its edge
    groups: Path = ()
    about: Any = None  # for the template


class Box(NamedTuple):
    node: Node
    x: float
    y: float
    width: float
    height: float


class Arrow(NamedTuple):
    path: str
    is_reversed: bool  # it closes a cycle, so it points left
    label: str | None
    x: float  # the middle of its last curve, where its label goes
    y: float


class Graph(NamedTuple):
    boxes: list[Box]
    frames: list[Box]
    arrows: list[Arrow]
    width: float
    height: float


@dataclass
class _Block:
    """A place, or a group with all that is in it."""

    first: int  # column
    last: int
    height: float
    middles: dict[Place, float]  # from its top
    frames: dict[Path, tuple[float, "_Block"]] = field(default_factory=dict)


def layout(nodes: Sequence[Node]) -> Graph:
    """The nodes come each after its parents. An edge from a later one is taken to close a cycle."""
    order = {node.key: index for index, node in enumerate(nodes)}
    by_key = {node.key: node for node in nodes}
    edges = [
        (node.key, parent, True, label) if order[parent] > order[node.key] else (parent, node.key, False, label)
        for node in nodes
        for parent, label in node.parents.items()
        if parent != node.key
    ]
    depth = dict.fromkeys(order, 0)
    for source, target, _, _ in sorted(edges, key=lambda edge: order[edge[1]]):
        depth[target] = max(depth[target], depth[source] + 1)
    ways = [[*((a, at) for at in range(depth[a], depth[b])), (b, depth[b])] for a, b, _, _ in edges]
    feeds: dict[Place, set[Place]] = {place: set() for place in depth.items()}
    for before, after in (hop for way in ways for hop in pairwise(way)):
        feeds.setdefault(after, set()).add(before)  # an edge gets a lane in each column, so that no box hides it

    reach: dict[Path, int] = defaultdict(int)
    for node in nodes:
        for path in _within(node.groups):
            reach[path] = max(reach[path], depth[node.key])
    blocks = []
    for key, at in feeds:
        height = _height(by_key[key]) if depth[key] == at else _LANE
        path = max((path for path in _within(by_key[key].groups) if reach[path] >= at), key=len, default=())
        blocks.append((path, _Block(at, at, height, {(key, at): height / 2})))
    whole = _pack(blocks, (), feeds)

    nesting = max(len(node.groups) for node in nodes)
    widths: dict[int, float] = defaultdict(float)
    gaps: dict[int, float] = defaultdict(lambda: _GAP + 2 * _MARGIN * nesting)
    for node in nodes:
        longest = max(map(len, [*node.lines, *node.groups]))
        widths[depth[node.key]] = max(widths[depth[node.key]], 24 + _CHARACTER * longest)
    for _, target, _, label in edges:
        gaps[depth[target]] = max(gaps[depth[target]], 16 + 2 * _MARGIN * nesting + _CHARACTER * len(label or ""))
    lefts = [1.0 + _MARGIN * nesting]
    for at in range(1, whole.last + 1):
        lefts.append(lefts[-1] + widths[at - 1] + gaps[at])

    def curve(before: Place, after: Place) -> str:
        gap, drop = gaps[after[1]], whole.middles[after] - whole.middles[before]
        start = f"{lefts[before[1]] + widths[before[1]]:g} {whole.middles[before]:g}"
        return f"{start} c{gap / 2} 0 {gap / 2} {drop:g} {gap} {drop:g}"

    arrows = []
    for way, (_, _, is_reversed, label) in zip(ways, edges, strict=True):
        x, y = lefts[way[-1][1]] - gaps[way[-1][1]] / 2, fmean(whole.middles[place] for place in way[-2:])
        drawn = "M" + " L".join(curve(*hop) for hop in pairwise(way))
        arrows.append(Arrow(drawn, is_reversed, label, x, y))
    boxes = [
        Box(node, lefts[at], whole.middles[key, at] - _height(node) / 2, widths[at], _height(node))
        for node, (key, at) in zip(nodes, depth.items(), strict=True)
    ]
    frames = []
    for path, (top, block) in sorted(whole.frames.items()):
        margin = _MARGIN * (nesting + 1 - len(path))
        left, right = lefts[block.first] - margin, lefts[block.last] + widths[block.last] + margin
        frames.append(Box(Node("", [path[-1]], {}), left, top, right - left, block.height))
    return Graph(boxes, frames, arrows, lefts[-1] + widths[whole.last] + lefts[0], whole.height)


def _height(node: Node) -> float:
    return 10 + _LINE * len(node.lines)


def _within(groups: Path) -> Iterable[Path]:
    return (groups[:length] for length in range(1, len(groups) + 1))


def _pack(placed: list[tuple[Path, _Block]], group: Path, feeds: Mapping[Place, set[Place]]) -> _Block:
    """Stack a group's blocks, each as near as it can be to those that feed it."""
    blocks = [block for path, block in placed if path == group]
    for inner in dict.fromkeys(path[: len(group) + 1] for path, _ in placed if path != group):
        blocks.append(_pack([pair for pair in placed if pair[0][: len(inner)] == inner], inner, feeds))
    whole = _Block(min(block.first for block in blocks), max(block.last for block in blocks), 0, {})
    floor: dict[int, float] = defaultdict(lambda: _TITLE if group else 1)

    def wanted_top(block: _Block) -> float:
        outside = ((source, y) for place, y in block.middles.items() for source in feeds[place])
        return fmean([whole.middles[source] - y for source, y in outside if source in whole.middles] or [0])

    for column in range(whole.first, whole.last + 1):
        for block in sorted((block for block in blocks if block.first == column), key=wanted_top):
            columns = range(block.first, block.last + 1)
            top = round(max(wanted_top(block), *map(floor.__getitem__, columns)))
            floor |= dict.fromkeys(columns, top + block.height + _SPACE)
            whole.middles |= {place: top + y for place, y in block.middles.items()}
            whole.frames |= {path: (top + y, inside) for path, (y, inside) in block.frames.items()}
    whole.height = max(floor.values()) - _SPACE + _MARGIN
    if group:
        whole.frames[group] = 0, whole
    return whole

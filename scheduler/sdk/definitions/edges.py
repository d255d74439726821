"""Putting tasks in order: `>>` and `<<` on tasks, outputs, groups, labels and lists of them."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self, TypeVar

from scheduler.common.errors import Invalid

if TYPE_CHECKING:
    from scheduler.sdk.definitions.operator import BaseOperator

Nodes = TypeVar("Nodes", bound="Node | Iterable[Node]")


class Node:
    @property
    def roots(self) -> Sequence["BaseOperator"]:
        """Return the tasks that an edge into this leads to."""
        raise NotImplementedError

    @property
    def leaves(self) -> Sequence["BaseOperator"]:
        """Return the tasks that an edge out of this starts from."""
        return self.roots

    def set_downstream(self, others: "Node | Iterable[Node]", edge_modifier: "Label | None" = None) -> None:
        for other in nodes(others):
            _link(self, other, edge_modifier.label if edge_modifier else None)

    def set_upstream(self, others: "Node | Iterable[Node]", edge_modifier: "Label | None" = None) -> None:
        for other in nodes(others):
            other.set_downstream(self, edge_modifier)

    def __rshift__(self, others: Nodes) -> Nodes:
        others = _keeping_order(others)
        self.set_downstream(others)
        return others

    def __lshift__(self, others: Nodes) -> Nodes:
        others = _keeping_order(others)
        self.set_upstream(others)
        return others

    def __rrshift__(self, others: Iterable["Node"]) -> Self:
        self.set_upstream(others)
        return self

    def __rlshift__(self, others: Iterable["Node"]) -> Self:
        self.set_downstream(others)
        return self


class Junction(Node):
    """While it has no tasks of its own, what comes before it is joined to what comes after it."""

    def __init__(self) -> None:
        self.before: list[Node] = []
        self.after: list[Node] = []

    @property
    def roots(self) -> Sequence["BaseOperator"]:
        return []

    def link_again(self) -> None:
        """Give its edges to the tasks that it got after they were declared."""
        if self.roots:
            for earlier in self.before[:]:
                _link(earlier, self, None)
        if self.leaves:
            for later in self.after[:]:
                _link(self, later, None)


class Label(Junction):
    """Names the edges that pass through it: `check >> Label("no errors") >> publish`."""

    def __init__(self, label: str) -> None:
        super().__init__()
        self.label = str(label)


class _NoTasks(list[Node]):
    """Stands for the empty list in `extract >> [] >> publish`."""

    def __init__(self) -> None:
        self.junction = Junction()


def _keeping_order(others: Any) -> Any:
    return _NoTasks() if type(others) is list and not others else others


def _link(earlier: Node, later: Node, label: str | None) -> None:
    # taken first, since a new edge may change them
    roots = later.roots
    leaves = earlier.leaves
    for leaf in leaves:
        for root in roots:
            leaf.add_edge_to(root, label)
    if isinstance(later, Junction) and not later.leaves and earlier not in later.before:
        later.before.append(earlier)
        for node in later.after:
            _link(earlier, node, _label_of(later, label))
    if isinstance(earlier, Junction) and not leaves and later not in earlier.after:
        earlier.after.append(later)
        for node in earlier.before:
            _link(node, later, _label_of(earlier, label))


def _label_of(junction: Junction, otherwise: str | None) -> str | None:
    return junction.label if isinstance(junction, Label) else otherwise


def nodes(given: Any) -> list[Node]:
    if isinstance(given, _NoTasks) and not given:
        return [given.junction]
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, Node | str) else [given]
    for item in items:
        if not isinstance(item, Node):
            hint = " Call it first, as in `extract() >> load()`." if callable(item) else ""
            raise Invalid(f"Only tasks, groups and lists of them can be put in order, and {item!r} is none.{hint}")
    return items


def cross_downstream(from_tasks: Node | Iterable[Node], to_tasks: Node | Iterable[Node]) -> None:
    """Put each of the first tasks before each of the second."""
    later = nodes(to_tasks)
    for node in nodes(from_tasks):
        node.set_downstream(later)


def chain(*steps: Node | Sequence[Node]) -> None:
    """Put the steps in a row. Two lists side by side are joined item by item."""
    for earlier, later in pairwise(step for step in steps if isinstance(step, Node) or step):
        if isinstance(earlier, Node) or isinstance(later, Node):
            cross_downstream(earlier, later)
        elif len(earlier) != len(later):
            raise Invalid(f"chain can't join a list of {len(earlier)} to one of {len(later)}. Use chain_linear.")
        else:
            for one, other in zip(earlier, later, strict=True):
                cross_downstream(one, other)


def chain_linear(*steps: Node | Iterable[Node]) -> None:
    """Put the steps in a row, with all of each before all of the next."""
    for earlier, later in pairwise(filter(None, map(nodes, steps))):
        cross_downstream(earlier, later)

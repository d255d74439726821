"""Writes a small Airflow DAG file from a seed. `python -m tests.support.generator SEED` prints one.

Any change to what it writes needs new results from Airflow: see `benchmarks/parity.py`.
"""

import sys
from dataclasses import dataclass, field, replace
from functools import cache
from random import Random
from typing import NamedTuple

SEEDS = range(400)
REDUCTIONS = SEEDS[350:]  # these map and then reduce, which chance alone seldom brings to a good end

# A task with an eager rule may start while upstream tasks still run. It is given no outputs, since what it saw of
# them would be a matter of timing in any scheduler.
EAGER_RULES = "one_success", "one_failed", "one_done", "always"
PATIENT_RULES = (
    *("all_failed", "all_done", "all_skipped", "all_done_min_one_success"),
    *("none_failed", "none_failed_min_one_success", "none_skipped"),
)

HEADER = '''\
from datetime import datetime, timedelta

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, TaskGroup, task, task_group
from airflow.sdk.exceptions import AirflowSkipException


def show(value):
    return str(value) if isinstance(value, str | int | None) else f"[{' '.join(map(show, value))}]"


@task
def step(does="succeed", given=(), item="", ti=None):
    """Return the task's name and all that it received."""
    if does == "fail" or (does, ti.try_number) == ("fail once", 1) or (does, ti.map_index) == ("fail copy 0", 0):
        raise ValueError("on purpose")
    if does == "skip" or (does, ti.map_index) == ("skip copy 0", 0):
        raise AirflowSkipException("on purpose")
    if does != "return None":
        return f"{ti.task_id.split('.')[-1]}({' '.join(map(show, [item, *given])).strip()})"


@task
def items(count):
    return list(range(count))


@task.branch
def branch(follow, ti=None):
    """Follow the tasks at these places among those directly downstream."""
    return [name for place, name in enumerate(sorted(ti.task.downstream_task_ids)) if place in follow] or None


@task.short_circuit
def gate(is_open):
    return is_open


'''


@dataclass(eq=False)
class Node:
    """A variable of the DAG file that can stand beside `>>`."""

    name: str
    function: str = ""  # of a task: its function in the header, or "empty"
    rule: str = "all_success"
    in_mapped_group: bool = False
    inside: list["Node"] = field(default_factory=list)  # the tasks made in a group, or in a teardown's `with` block
    before: list["Node"] = field(default_factory=list)  # what the file puts before it with an arrow
    is_hollow: bool = False  # a group that may have no task for an edge to start from when the edge is declared
    is_group: bool = False
    is_mapped: bool = False
    is_setup: bool = False  # or is a group whose edges may start from one
    is_teardown: bool = False
    is_mapped_over: bool = False
    wants_followers: int = 0


class Generated(NamedTuple):
    dag_id: str
    source: str
    features: set[str]
    tasks: dict[str, Node]  # by id, without the groups' prefix
    groups: list[Node]


@dataclass
class Scope:
    """The body of the DAG, of a group or of a `with teardown:` block."""

    depth: int = 0
    in_group: bool = False
    in_mapped_group: bool = False
    after_setup: bool = False  # Airflow allows only the default trigger rule directly after a setup
    outputs: list[Node] = field(default_factory=list)  # the tasks whose results can be passed on here
    nodes: list[Node] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    postponed: list[list[str]] = field(default_factory=list)  # statements for the end of the body

    def inner(self, before, **changes):
        after_setup = self.after_setup or any(node.is_setup for node in before)
        fresh = {"outputs": list(self.outputs), "nodes": [], "lines": [], "postponed": []}
        return replace(self, depth=self.depth + 1, after_setup=after_setup, **fresh | changes)


def indented(lines):
    return [f"    {line}" for line in lines or ["pass"]]


def listed(nodes):
    return f"[{', '.join(node.name for node in nodes)}]" if nodes else None


def keywords(**arguments):
    return ", ".join(f"{name}={value}" for name, value in arguments.items() if value is not None)


class Writer:
    def __init__(self, seed):
        self.random, self.features = Random(seed), set()
        self.tasks, self.groups = [], []

    # Python promises the same numbers in every version only for `random()`, so all choices are made from it.

    def chance(self, share):
        return self.random.random() < share

    def pick(self, options):
        return options[int(self.random.random() * len(options))]

    def weighted(self, weights):
        return self.pick([option for option, weight in weights.items() for _ in range(weight)])

    def some(self, options, count):
        return sorted(options, key=lambda _: self.random.random())[:count]

    # Bodies and edges

    def body(self, scope, size):
        """Return the lines of a body of about `size` tasks."""
        last = len(self.tasks) + size
        while len(self.tasks) < last:
            nests, maps = scope.depth < 2, not scope.in_mapped_group
            weights = {self.step: 14, self.empty: 2, self.branch: 2, self.gate: 2, self.mapped_task: 4 * maps}
            weights |= {
                self.group: 5 * nests,
                self.mapped_group: 2 * nests * maps,
                self.empty_group: 2 * bool(scope.nodes),
            }
            weights |= {self.setup_and_teardown: 1, self.teardown_block: nests}
            scope.nodes.append(self.weighted(weights)(scope, self.upstream(scope)))
        for statement in self.some(scope.postponed, len(scope.postponed)):
            scope.lines += statement
        scope.postponed.clear()
        return scope.lines

    def upstream(self, scope):
        """Choose what the next node follows. It is always something earlier, which keeps cycles out."""
        first = [node for node in scope.nodes if node.wants_followers]
        for node in first:
            node.wants_followers -= 1
        others = [node for node in scope.nodes[-4:] if node not in first]
        return first + self.some(others, max(0, self.pick([0, 1, 1, 1, 2, 2, 3]) - len(first)))

    def link(self, scope, before, node, *, now=False):
        node.before += before
        together = len(before) > 1 and self.chance(0.3)
        for starts in [before] if together else [[earlier] for earlier in before]:
            name, arrow = listed(starts) if together else starts[0].name, self.pick([">>", ">>", "<<"])
            line = f"{name} >> {node.name}" if arrow == ">>" else f"{node.name} << {name}"
            if now or self.chance(0.7):
                scope.lines.append(line)
            else:
                scope.postponed.append([line])
            if node.is_group:
                self.features.add(f"edge to a group, with {arrow}")
            if any(start.is_group for start in starts):
                self.features.add(f"edge from a group, with {arrow}")
        return node

    # Tasks

    def rule(self, scope, before, *, eager):
        if scope.after_setup or any(node.is_setup for node in before) or not before or self.chance(0.4):
            rule = "all_success"
        else:
            rule = self.pick(PATIENT_RULES + EAGER_RULES * 2 * eager)
        if rule == "always" and scope.in_mapped_group:  # which Airflow refuses
            rule = "all_done"
        if before:
            self.features.add(f"rule {rule}")
        return rule

    def task(self, scope, function, call="", rule="all_success", **options):
        """Write `t1 = function.override(task_id="t1", **options)call`."""
        self.tasks.append(node := Node(f"t{len(self.tasks) + 1}", function, rule, scope.in_mapped_group))
        given = keywords(task_id=repr(node.name), trigger_rule=None if rule == "all_success" else repr(rule), **options)
        maker = "EmptyOperator" if function == "empty" else f"{function}.override"
        scope.lines.append(f"{node.name} = {maker}({given}){call}")
        return node

    def behaviour(self, *, copies):
        """Return what a step does, and its retries."""
        weights = {"succeed": 12, "fail": 3, "skip": 2, "fail once": 1, "return None": 1}
        does = self.weighted(weights | {"fail copy 0": 3 * copies, "skip copy 0": 3 * copies})
        self.features.add(f"step: {does}")
        retries = 1 if does == "fail once" or (does == "fail" and self.chance(0.2)) else None
        return None if does == "succeed" else repr(does), retries

    def step(self, scope, before):
        given = [node for node in before if node in scope.outputs and self.chance(0.5)]
        if scope.outputs and self.chance(0.15) and (distant := self.pick(scope.outputs)) not in before:
            given.append(distant)
        self.features |= {"XComs reduced" if node.is_mapped else "XCom passed on" for node in given}
        does, retries = self.behaviour(copies=scope.in_mapped_group)
        rule = self.rule(scope, before + given, eager=not given)
        arguments = keywords(does=does, given=listed(given), item="item" if scope.in_mapped_group else None)
        node = self.task(scope, "step", f"({arguments})", rule, retries=retries)
        scope.outputs.append(node)
        return self.link(scope, [earlier for earlier in before if earlier not in given], node)

    def empty(self, scope, before):
        self.features.add("EmptyOperator")
        return self.link(scope, before, self.task(scope, "empty", rule=self.rule(scope, before, eager=True)))

    def branch(self, scope, before):
        self.features.add("branch in a mapped group" if scope.in_mapped_group else "branch")
        follow = self.pick([[0], [0], [1], [1], [0, 1], []])
        node = self.task(scope, "branch", f"({follow})", self.rule(scope, before, eager=True))
        node.wants_followers = 2
        return self.link(scope, before, node)

    def gate(self, scope, before):
        is_open, skips_all = self.chance(0.25), self.chance(0.5)
        how = "open" if is_open else "closed to all downstream" if skips_all else "closed to the next tasks"
        self.features.add(f"short circuit: {how}")
        rule = self.rule(scope, before, eager=True)
        node = self.task(scope, "gate", f"({is_open})", rule, ignore_downstream_trigger_rules=skips_all)
        node.wants_followers = 1
        return self.link(scope, before, node)

    # Mapping

    def expansion(self, scope):
        """Return the text of something to map over, and the nodes in it."""
        mapped = [node for node in scope.outputs if node.is_mapped]
        weights = {"a literal": 5, "an output": 7, "a mapped output": 8 * bool(mapped)}
        kind = self.weighted(weights | {"None": 1, "a skipped task": 1, "a failed task": 1})
        self.features.add(f"expansion over {kind}")
        if kind == "a mapped output":
            source = self.pick(mapped)
            source.is_mapped_over = True
        elif kind in ("a literal", "an output"):
            count = self.pick([0, 1, 2, 2, 3])
            self.features.add(f"expansion of {count if count < 2 else 'many'}")
            if kind == "a literal":
                return str(list(range(count))), []
            source = self.task(scope, "items", f"({count})")
            self.link(scope, self.some(scope.nodes, self.pick([0, 0, 1])), source)
        else:
            does = {"None": "return None", "a skipped task": "skip", "a failed task": "fail"}[kind]
            source = self.task(scope, "step", f"(does={does!r})")
        return source.name, [source]

    def mapped_task(self, scope, before):
        self.features.add("mapped task")
        over, sources = self.expansion(scope)
        does, retries = self.behaviour(copies=True)
        call = (f".partial(does={does})" if does else "") + f".expand(item={over})"
        rule = self.rule(scope, before + sources, eager=not sources)
        node = self.task(scope, "step", call, rule, retries=retries)
        node.is_mapped, node.wants_followers = True, self.pick([0, 1])
        scope.outputs.append(node)
        return self.link(scope, before, node)

    def mapped_group(self, scope, before, *, returns=False):
        self.features.add("mapped group")
        over, _ = self.expansion(scope)
        node, inner = self.new_group(scope), scope.inner(before, in_group=True, in_mapped_group=True)
        first, name = len(self.tasks), node.name
        lines = self.body(inner, self.pick([1, 2, 2, 3]))
        node.inside, node.is_setup = self.tasks[first:], any(node.is_setup for node in inner.nodes)
        if returns:
            inner.nodes.append(self.step(inner, self.upstream(inner)))
            lines = self.body(inner, 0)
        if returns or (inner.nodes[-1] in inner.outputs and self.chance(0.6)):
            lines.append(f"return {inner.nodes[-1].name}")
            node.inside, node.is_group, node.is_mapped = inner.nodes[-1:], False, True
            scope.outputs.append(node)
        scope.lines += [f"@task_group(group_id={name!r})", "def each(item):", *indented(lines)]
        scope.lines.append(f"{name} = each.expand(item={over})")
        return self.link(scope, before, node)

    def reduction(self, scope):
        """Return the lines of a mapped task or group, and of a task that gathers its results or maps over them."""
        of_group = self.chance(0.7)
        mapped = self.mapped_group(scope, [], returns=True) if of_group else self.mapped_task(scope, [])
        calls = {"XComs reduced": f"(given=[{mapped.name}])"}
        if not of_group or self.chance(0.1):  # seldom after a group, where Airflow can't do it
            calls["expansion over a mapped output"] = f".expand(item={mapped.name})"
            mapped.is_mapped_over = True
        for feature, call in calls.items():
            self.features.add(feature)
            self.task(scope, "step", call, self.pick(["all_success", "none_failed", "all_done", "all_done"]))
        return self.body(scope, 0)

    # Groups

    def new_group(self, scope):
        self.features.add("nested group" if scope.in_group else "group")
        self.groups.append(node := Node(f"g{len(self.groups) + 1}", is_group=True, wants_followers=1))
        return node

    def group(self, scope, before):
        node, inner, first = self.new_group(scope), scope.inner(before, in_group=True), len(self.tasks)
        if self.chance(0.15):
            self.features.add("group of only setups or teardowns")
            roles = self.pick([["setup"], ["teardown"], ["setup", "teardown"]])
            inner.nodes = [self.setup(inner)] if "setup" in roles else []
            if "teardown" in roles:
                self.teardown(inner, inner.nodes)
            lines = inner.lines
        else:
            lines = self.body(inner, self.pick([1, 2, 2, 3]))
        node.inside, node.is_setup = self.tasks[first:], any(node.is_setup for node in inner.nodes)
        when = self.weighted({"at once": 4, "after its edges in": 1, "last": bool(before)})
        node.is_hollow = when != "at once" or all(task.is_setup or task.is_teardown for task in node.inside)
        if when == "at once":
            scope.lines += [f"with TaskGroup({node.name!r}) as {node.name}:", *indented(lines)]
            scope.outputs = inner.outputs
            return self.link(scope, before, node)
        self.features.add(f"group filled {when}")
        node.is_setup |= inner.after_setup
        scope.lines.append(f"{node.name} = TaskGroup({node.name!r})")
        self.link(scope, before, node, now=True)
        filling = [f"with {node.name}:", *indented(lines)]
        if when == "last":
            scope.postponed.append(filling)
        else:
            scope.lines += filling
        return node

    def empty_group(self, scope, before):
        self.features.add("empty group")
        before = before or scope.nodes[-1:]
        node = self.new_group(scope)
        node.is_hollow, node.is_setup = True, scope.inner(before).after_setup
        scope.lines.append(f"{node.name} = TaskGroup({node.name!r})")
        return self.link(scope, before, node, now=self.chance(0.7))

    # Setups and teardowns

    def setup(self, scope):
        self.features.add("setup in a group" if scope.in_group else "setup")
        does, retries = self.behaviour(copies=scope.in_mapped_group)
        node = self.task(scope, "step", f"({keywords(does=does)}).as_setup()", retries=retries)
        node.is_setup = True
        return node

    def teardown(self, scope, setups):
        self.features.add("teardown in a group" if scope.in_group else "teardown")
        does, retries = self.behaviour(copies=scope.in_mapped_group)
        options = keywords(setups=listed(setups), on_failure_fail_dagrun=self.chance(0.25) or None)
        node = self.task(scope, "step", f"({keywords(does=does)}).as_teardown({options})", retries=retries)
        node.is_teardown = True
        return node

    def setup_and_teardown(self, scope, before):
        """Write up to two setups, a row of work, and mostly a teardown."""
        setups = [self.link(scope, before, self.setup(scope)) for _ in range(self.pick([0, 1, 1, 1, 2]))]
        work = self.step(scope, setups or before)
        scope.nodes.append(work)
        if self.chance(0.5):
            work = self.step(scope, [work])
        return self.link(scope, [work], self.teardown(scope, setups)) if self.chance(0.85) else work

    def teardown_block(self, scope, before):
        self.features.add("with teardown:")
        setup = self.link(scope, before, self.setup(scope))
        teardown = self.teardown(scope, [setup])
        first = len(self.tasks)
        lines = self.body(scope.inner([setup]), self.pick([1, 2, 3]))
        teardown.inside = self.tasks[first:]
        scope.lines += [f"with {teardown.name}:", *indented(lines)]
        return teardown


@cache
def generate(seed):
    writer, dag_id = Writer(seed), f"seed_{seed}"
    lines = writer.reduction(Scope()) if seed in REDUCTIONS else writer.body(Scope(), writer.pick([4, 5, 6, 7, 8]))
    options = 'schedule="@once", start_date=datetime(2026, 1, 1), default_args={"retry_delay": timedelta(0)}'
    source = HEADER + "\n".join([f'with DAG("{dag_id}", {options}):', *indented(lines), ""])
    return Generated(dag_id, source, writer.features, {node.name: node for node in writer.tasks}, writer.groups)


if __name__ == "__main__":
    print(generate(int(sys.argv[1])).source, end="")

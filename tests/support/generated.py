"""Puts the results of the generated DAGs into one shape, stores Airflow's, and compares minisched's with them."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tests.support import inline
from tests.support.generator import EAGER_RULES, generate

STORED = Path(__file__).parents[2] / "benchmarks/parity_generated.jsonl"
FAILED = {"failed", "upstream_failed"}


def digest(seed):
    return hashlib.sha256(generate(seed).source.encode()).hexdigest()[:8]


def tabulate(seeds, *, refusals, runs, edges, tasks, xcoms):
    """Return a result for each seed: how the run ended, and each task's upstream tasks and rows.

    A row is a map index, a state, a number of tries and the returned value.
    """
    found = {dag_id: {"run": state, "tasks": {}} for dag_id, state in runs}
    for dag_id, error in refusals.items():
        found[dag_id] = {"run": "cycle" if "cycle" in error.lower() else f"refused: {error}", "tasks": {}}
    values = {(dag_id, task_id, index): json.loads(text) for dag_id, task_id, index, text in xcoms}
    for dag_id, task_id, index, state, tries in sorted(tasks):
        task = found[dag_id]["tasks"].setdefault(task_id, {"after": [], "rows": []})
        task["rows"].append([index, state, tries, values.get((dag_id, task_id, index))])
    for dag_id, earlier, later in sorted(set(edges)):
        found[dag_id]["tasks"][later]["after"].append(earlier)
    return {seed: {"seed": seed, "source": digest(seed), **found[generate(seed).dag_id]} for seed in seeds}


def minisched_results(home, airflow_results):
    """Run the same seeds as Airflow did.

    Edges are compared on their own, so a DAG runs with Airflow's: then edges that differ on purpose hide nothing
    else. Every other DAG has its tasks end in the reverse order, which must make no difference.
    """
    dags = {seed: generate(seed) for seed in airflow_results}
    sources = {dag.dag_id: dag.source for dag in dags.values()}
    wiring = {dags[seed].dag_id: Result(result).edges() for seed, result in airflow_results.items() if result["tasks"]}
    newest_first = {dag.dag_id for seed, dag in dags.items() if seed % 2}
    return tabulate(dags, **inline.run(home, sources, wiring=wiring, newest_first=newest_first))


def store(results):
    STORED.write_text("".join(json.dumps(result, separators=(",", ":")) + "\n" for result in results.values()))


def stored():
    return {result["seed"]: result for result in map(json.loads, STORED.read_text().splitlines())}


class Row(NamedTuple):
    state: str
    tries: int
    value: Any


class Result:
    """How one DAG ended in one system."""

    def __init__(self, result):
        self.run, self.tasks, self.dag = result["run"], result["tasks"], generate(result["seed"])

    def node(self, task_id):
        return self.dag.tasks[task_id.rpartition(".")[2]]

    def upstream(self, task_id):
        return set(self.tasks[task_id]["after"])

    def ancestors(self, task_id):
        return {found for earlier in self.upstream(task_id) for found in (earlier, *self.ancestors(earlier))}

    def edges(self):
        return {(earlier, task_id) for task_id in self.tasks for earlier in self.upstream(task_id)}

    def states(self, task_ids):
        return {row[1] for task_id in task_ids for row in self.tasks[task_id]["rows"]}

    def rows(self, task_id, like):
        """Return the rows by map index.

        Airflow expands over a literal list when it makes the run, and minisched when the task's turn comes. So one
        row of a mapped task that never ran stands for each copy that the other system has.
        """
        rows = {index: Row(*rest) for index, *rest in self.tasks[task_id]["rows"]}
        if -1 in rows and not rows[-1].tries:
            return {index: rows[-1] for index, *_ in like.tasks[task_id]["rows"]}
        return rows


@dataclass
class Case:
    """A task, or a copy of one, that ended differently in the two systems."""

    airflow: Result
    task_id: str
    ours: Row
    theirs: Row

    @property
    def node(self):
        return self.airflow.node(self.task_id)

    def skippers(self):
        """Return the branches and short circuits that succeeded and could skip the task."""
        direct, function = self.airflow.upstream(self.task_id), lambda name: self.airflow.node(name).function
        return [
            name
            for name in self.airflow.ancestors(self.task_id)
            if function(name) == "gate" or (function(name) == "branch" and name in direct)
            if "success" in self.airflow.states([name])
        ]


# Differences on purpose that no other task can see.


def an_empty_operator_uses_no_try(case):
    return case.node.function == "empty" and case.ours == ("success", 0, None) and case.theirs == ("success", 1, None)


def the_choice_of_a_branch_is_always_its_xcom(case):
    return case.node.function == "branch" and case.theirs == case.ours._replace(value=None)


# Differences on purpose that the tasks downstream can see.


def a_branch_in_a_mapped_group_skips_for_its_own_copy(case):
    """Airflow runs the tasks that it didn't choose. The same goes for a short circuit."""
    within = any(case.airflow.node(name).in_mapped_group for name in case.skippers())
    return within and case.node.in_mapped_group and case.ours == ("skipped", 0, None)


def the_results_of_a_mapped_group_are_always_a_list(case):
    """Airflow gives None for no results and the bare value for one, so the task's code gets a type by chance."""
    sources = [name for name in case.airflow.upstream(case.task_id) if case.airflow.node(name).in_mapped_group]
    if case.node.in_mapped_group or not isinstance(case.ours.value, str):
        return False
    for source in sources:
        values = [value for *_, value in case.airflow.tasks[source]["rows"] if value is not None]
        if len(values) <= 1:
            as_list, bare = (f"[{values[0]}]", values[0]) if values else ("[]", "None")
            if case.theirs == case.ours._replace(value=case.ours.value.replace(as_list, bare)):
                return True
    return False


def a_task_can_be_mapped_over_the_results_of_a_mapped_group(case):
    """Airflow fails each copy that returns no list of its own, and never expands the task."""
    feeds = any(group.is_mapped_over and case.node in group.inside for group in case.airflow.dag.groups)
    return feeds and (case.ours.state, case.theirs.state) == ("success", "failed")


# Races in Airflow, which gives minisched's result when its tasks end in another order.

_SKIPS_AT_ONCE = {
    "all_success": {"skipped"},
    "none_skipped": {"skipped"},
    "all_done_min_one_success": {"skipped"},
    "all_failed": {"skipped", "success"},
    "all_skipped": {"success", *FAILED},
}


def airflow_saw_a_reason_to_skip_before_a_failure(case):
    """With a reason for each, Airflow goes by the one that it sees first. minisched waits, and the failure wins."""
    if (case.ours, case.theirs) != (("upstream_failed", 0, None), ("skipped", 0, None)):
        return False
    airflow = case.airflow
    direct = airflow.states(airflow.upstream(case.task_id))
    setups = airflow.states(name for name in airflow.ancestors(case.task_id) if airflow.node(name).is_setup)
    reason_to_skip = "skipped" in setups or direct & _SKIPS_AT_ONCE.get(case.node.rule, set())
    return bool(reason_to_skip and FAILED & (direct | setups))


def airflow_started_an_eager_task_before_it_was_skipped(case):
    """Airflow starts it before the branch or short circuit has ended. minisched waits for that, and skips it."""
    started = case.theirs.tries > 0
    return case.node.rule in EAGER_RULES and bool(case.skippers()) and started and case.ours == ("skipped", 0, None)


def airflow_skipped_an_always_task_that_was_on_its_way(case):
    """Both systems start it with the run. On Airflow, a branch or short circuit that is quicker marks it skipped."""
    marked = case.theirs.state == "skipped" and case.theirs.tries == 1
    return case.node.rule == "always" and bool(case.skippers()) and marked


def airflow_expanded_an_eager_task_before_its_list_was_there(case):
    """It then gives up on the task, though nothing before it failed."""
    nothing_failed = FAILED.isdisjoint(case.airflow.states(case.airflow.ancestors(case.task_id)))
    eager_copy = case.node.rule in EAGER_RULES and case.node.in_mapped_group
    gave_up = case.theirs == ("upstream_failed", 0, None)
    return eager_copy and nothing_failed and gave_up and case.ours.state != "skipped"


HARMLESS = an_empty_operator_uses_no_try, the_choice_of_a_branch_is_always_its_xcom
SPREADING = (
    a_branch_in_a_mapped_group_skips_for_its_own_copy,
    the_results_of_a_mapped_group_are_always_a_list,
    a_task_can_be_mapped_over_the_results_of_a_mapped_group,
)
RACES = (
    airflow_saw_a_reason_to_skip_before_a_failure,
    airflow_started_an_eager_task_before_it_was_skipped,
    airflow_skipped_an_always_task_that_was_on_its_way,
    airflow_expanded_an_eager_task_before_its_list_was_there,
)
_ENDING_RULES = HARMLESS + SPREADING + RACES


# Edges that only minisched has, on purpose.


def a_teardown_block_encloses_all_its_tasks(ours, earlier, later):
    """Airflow leaves out mapped tasks, setups, teardowns, and most tasks with an edge from outside the block."""
    for task_id in ours.tasks:
        block = ours.node(task_id).inside
        setups = {name for name in ours.upstream(task_id) if ours.node(name).is_setup}
        if (earlier in setups and ours.node(later) in block) or (later == task_id and ours.node(earlier) in block):
            return True
    return False


def an_arrow_holds_though_its_group_had_no_tasks_for_it(ours, earlier, later):
    """Airflow drops most arrows to or from a group that is empty, is filled later, or has no work."""

    def holds(node, task_id):
        return node is ours.node(task_id) or (not node.function and ours.node(task_id) in node.inside)

    def comes_before(node, *, past_a_hollow_group):
        return any(
            (holds(start, earlier) and (past_a_hollow_group or start.is_hollow))
            or (start.is_hollow and comes_before(start, past_a_hollow_group=True))
            for start in node.before
        )

    ends = (node for node in (ours.node(later), *ours.dag.groups) if holds(node, later))
    return any(comes_before(node, past_a_hollow_group=node.is_hollow) for node in ends)


EDGE_RULES = a_teardown_block_encloses_all_its_tasks, an_arrow_holds_though_its_group_had_no_tasks_for_it
IMPLIED = "an edge of Airflow's is a longer path here, through an edge that only minisched has"
DOWNSTREAM = "downstream of another difference"
CYCLE = "Airflow takes an arrow from a hollow group to start at all the tasks around it, and finds a cycle"
ON_PURPOSE = {IMPLIED, DOWNSTREAM, CYCLE, *(rule.__name__ for rule in HARMLESS + SPREADING + EDGE_RULES)}


class Difference(NamedTuple):
    reason: str | None  # none if nothing explains it
    text: str


def differences(our_result, airflow_result):
    ours, theirs = Result(our_result), Result(airflow_result)
    if ours.tasks and ours.tasks.keys() == theirs.tasks.keys():
        return [*_in_edges(ours, theirs), *_in_endings(ours, theirs)]
    cycle = theirs.run == "cycle" and ours.tasks and any(group.is_hollow for group in ours.dag.groups)
    text = f"the tasks: airflow {theirs.run} {[*theirs.tasks]}, minisched {ours.run} {[*ours.tasks]}"
    return [Difference(CYCLE if cycle else None, text)]


def _in_edges(ours, theirs):
    added = ours.edges() - theirs.edges()
    for earlier, later in sorted(added):
        reason = next((rule.__name__ for rule in EDGE_RULES if rule(ours, earlier, later)), None)
        yield Difference(reason, f"{earlier} >> {later}: only in minisched")
    for earlier, later in sorted(theirs.edges() - ours.edges()):
        implied = any(
            earlier in {start, *ours.ancestors(start)} and end in {later, *ours.ancestors(later)}
            for start, end in added
        )
        yield Difference(IMPLIED if implied else None, f"{earlier} >> {later}: only in airflow")


def _in_endings(ours, theirs):
    """The first difference on each path through the DAG needs a rule to explain it."""
    diverged = set()
    for task_id in sorted(theirs.tasks, key=lambda name: len(theirs.ancestors(name))):
        follows = not diverged.isdisjoint(theirs.ancestors(task_id))
        our_rows, their_rows = ours.rows(task_id, like=theirs), theirs.rows(task_id, like=ours)
        for index in sorted(our_rows.keys() | their_rows.keys()):
            case = Case(theirs, task_id, our_rows.get(index), their_rows.get(index))
            if case.ours == case.theirs:
                continue
            rule = next((rule for rule in _ENDING_RULES if case.ours and case.theirs and rule(case)), None)
            if rule not in HARMLESS:
                diverged.add(task_id)
            reason = rule.__name__ if rule else DOWNSTREAM if follows else None
            yield Difference(reason, f"{task_id}[{index}]: airflow {case.theirs}, minisched {case.ours}")
    if ours.run != theirs.run:
        yield Difference(DOWNSTREAM if diverged else None, f"the run: airflow {theirs.run}, minisched {ours.run}")


def unexplained(ours, theirs):
    """Return a line for each difference that no rule explains."""
    found = ((seed, difference) for seed in theirs for difference in differences(ours[seed], theirs[seed]))
    return [f"seed {seed}, {difference.text}" for seed, difference in found if not difference.reason]

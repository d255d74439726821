"""The tasks of one run as a graph: whose turn has come, given how the others ended.

Each task keeps a tally of how its upstream tasks ended, so the end of one task costs only its own edges,
however large the graph is. A mapped task is one row, with no index, until it is expanded into copies.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from scheduler.model.records import UNMAPPED, Task, TaskKey
from scheduler.model.spec import DagSpec
from scheduler.model.states import ENDED_TASK, TaskState
from scheduler.rules.triggers import verdict, with_setups


class Graph:
    def __init__(self, spec: DagSpec, selected: list[str] | None, tasks: Iterable[Task]) -> None:
        self._spec = spec
        self.rows: dict[str, dict[int, Task]] = defaultdict(dict)
        self._skipped: set[TaskKey] = set()
        for task in tasks:
            self.rows[task.task_id][task.map_index] = task
            self._skipped.update(self._skipped_by(task))
        # Within a mapped group, a copy waits only for the copies with its own index, so those edges aren't tallied.
        self._paired: dict[str, list[str]] = defaultdict(list)
        self._children: dict[str, list[str]] = defaultdict(list)
        self._followers: dict[str, list[str]] = defaultdict(list)  # paired tasks, and those that need it as a setup
        self._expected: Counter[str] = Counter()
        self._ended: dict[str, Counter[TaskState]] = defaultdict(Counter)
        for task_id, parents in self._edges(selected).items():
            for parent in parents:
                if self._together(parent, task_id):
                    self._paired[task_id].append(parent)
                    self._followers[parent].append(task_id)
                    continue
                self._children[parent].append(task_id)
                self._expected[task_id] += len(self.rows[parent])
                self._ended[task_id].update(task.state for task in self.rows[parent].values())
            for setup in spec.tasks[task_id].setups:
                self._followers[setup].append(task_id)

    def _edges(self, selected: list[str] | None) -> dict[str, Iterable[str]]:
        """Return each task's upstream tasks. Selected tasks keep their order across those left out."""
        tasks = self._spec.tasks
        excluded = {
            name for name, rows in self.rows.items() if any(r.state == TaskState.EXCLUDED for r in rows.values())
        }
        if selected is None and not excluded:
            return {task_id: task.upstream for task_id, task in tasks.items()}
        chosen = set(selected or tasks) - excluded
        nearest: dict[str, set[str]] = {}
        for task_id, task in tasks.items():
            nearest[task_id] = {a for up in task.upstream for a in ((up,) if up in chosen else nearest[up])}
        return {task_id: nearest[task_id] | (set(task.upstream) - excluded) for task_id, task in tasks.items()}

    def _together(self, one: str, other: str) -> bool:
        group = self._spec.tasks[one].mapped
        return group is not None and group == self._spec.tasks[other].mapped

    def _skipped_by(self, task: Task) -> Iterator[TaskKey]:
        for task_id in task.skips or ():
            if task_id in self._spec.tasks and (task.map_index == UNMAPPED or self._together(task.task_id, task_id)):
                yield task_id, task.map_index

    def _states(self, task: Task, task_id: str) -> Iterator[TaskState]:
        """Yield the states of those rows of another task that matter to this one."""
        rows = self.rows[task_id]
        if task.map_index == UNMAPPED or UNMAPPED in rows or not self._together(task.task_id, task_id):
            yield from (row.state for row in rows.values())
        else:
            yield rows[task.map_index].state if task.map_index in rows else TaskState.SKIPPED

    def verdict(self, task: Task) -> TaskState | None:
        if task.key in self._skipped or (task.task_id, UNMAPPED) in self._skipped:
            return TaskState.SKIPPED
        spec = self._spec.tasks[task.task_id]
        ended, expected = self._ended[task.task_id], self._expected[task.task_id]
        if parents := self._paired.get(task.task_id):
            paired = Counter(state for parent in parents for state in self._states(task, parent))
            ended, expected = ended + paired, expected + paired.total()
        found = verdict(spec.trigger_rule, ended, expected)
        setups = Counter(state for setup in spec.setups for state in self._states(task, setup))
        del setups[TaskState.EXCLUDED]
        return with_setups(found, setups, teardown=spec.is_teardown)

    def known_copies(self, task: Task) -> int:
        """Return how many copies an unexpanded task gets, if an upstream task of its group has shown that."""
        parents = self._paired.get(task.task_id, ()) if task.map_index == UNMAPPED else ()
        return next((len(self.rows[parent]) for parent in parents if UNMAPPED not in self.rows[parent]), 0)

    def note_end(self, task: Task) -> Iterator[Task]:
        """Count a task that has just ended, and yield those whose verdict that may change."""
        assert task.state in ENDED_TASK
        for key in self._skipped_by(task):
            self._skipped.add(key)
            yield from self._near(task, key[0])
        for child in self._children[task.task_id]:
            ended = self._ended[child]
            ended[task.state] += 1
            # Asked once for all copies, or a mapped task after a mapped task would cost their product.
            if child in self._paired or verdict(self._spec.tasks[child].trigger_rule, ended, self._expected[child]):
                yield from self.rows[child].values()
        for follower in self._followers[task.task_id]:
            yield from self._near(task, follower)

    def _near(self, task: Task, task_id: str) -> Iterable[Task]:
        rows = self.rows[task_id]
        return (
            [rows[task.map_index]]
            if task.map_index in rows and self._together(task.task_id, task_id)
            else rows.values()
        )

    def expand(self, task: Task, copies: list[Task]) -> Iterator[Task]:
        """Put the copies in the task's place, and yield the tasks whose verdict that may change."""
        self.rows[task.task_id] = {copy.map_index: copy for copy in copies}
        for child in self._children[task.task_id]:
            self._expected[child] += len(copies) - 1
        yield from copies
        for follower in self._followers[task.task_id]:
            yield from self.rows[follower].values()

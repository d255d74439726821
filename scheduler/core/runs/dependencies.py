"""The tasks of one run as a graph: whose turn has come, given how the others ended.

Each task keeps a tally of how its upstream tasks ended, so the end of one task costs only its own edges,
however large the graph is. A mapped task is one row, with no index, until it is expanded into copies.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from scheduler.core.model.records import UNMAPPED, TaskInstance, TaskKey
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import ENDED_TASK, TaskState, TriggerRule
from scheduler.core.runs.trigger_rules import GO, verdict


class Dependencies:
    def __init__(self, spec: DagSpec, selected: list[str] | None, tasks: Iterable[TaskInstance]) -> None:
        self._spec = spec
        self._together = spec.mapped_together
        self.rows: dict[str, dict[int, TaskInstance]] = defaultdict(dict)
        self._skipped: set[TaskKey] = set()
        for task in tasks:
            self.rows[task.task_id][task.map_index] = task
            self._skipped.update(self._skipped_by(task))
        # Within a mapped group, a copy waits only for the copies with its own index, so those edges aren't tallied.
        self._paired: dict[str, list[str]] = defaultdict(list)
        self._children: dict[str, list[str]] = defaultdict(list)
        self._followers: dict[str, list[str]] = defaultdict(list)  # those that wait for it outside their tally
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
            task_spec = spec.tasks[task_id]
            before = *spec.scopes.get(task_id, ()), *spec.skippers.get(task_id, ())
            for awaited in {*task_spec.setups, *task_spec.maps_over, *before}:
                self._followers[awaited].append(task_id)

    def _edges(self, selected: list[str] | None) -> dict[str, Iterable[str]]:
        """Return each task's upstream tasks. Selected tasks keep their order across those left out."""
        tasks = self._spec.tasks
        every_row = (row for rows in self.rows.values() for row in rows.values())
        excluded = {row.task_id for row in every_row if row.state == TaskState.EXCLUDED}
        if selected is None and not excluded:
            return {task_id: task.upstream for task_id, task in tasks.items()}
        chosen = set(selected or tasks) - excluded
        nearest: dict[str, set[str]] = {}
        for task_id, task in tasks.items():
            nearest[task_id] = {a for up in task.upstream for a in ((up,) if up in chosen else nearest[up])}
        return {task_id: nearest[task_id] | (set(task.upstream) - excluded) for task_id, task in tasks.items()}

    def _skipped_by(self, task: TaskInstance) -> Iterator[TaskKey]:
        for task_id in task.skips or ():
            if task_id in self._spec.tasks and (task.map_index == UNMAPPED or self._together(task.task_id, task_id)):
                yield task_id, task.map_index

    def _states(self, task: TaskInstance, task_id: str) -> Iterator[TaskState]:
        """Yield the states of those rows of another task that matter to this one."""
        rows = self.rows[task_id]
        if task.map_index == UNMAPPED or UNMAPPED in rows or not self._together(task.task_id, task_id):
            yield from (row.state for row in rows.values())
        else:
            yield rows[task.map_index].state if task.map_index in rows else TaskState.SKIPPED

    def verdict(self, task: TaskInstance) -> TaskState | None:
        if task.key in self._skipped or (task.task_id, UNMAPPED) in self._skipped:
            return TaskState.SKIPPED
        spec = self._spec.tasks[task.task_id]
        ended, expected = self._ended[task.task_id], self._expected[task.task_id]
        if parents := self._paired.get(task.task_id):
            paired = Counter(state for parent in parents for state in self._states(task, parent))
            ended, expected = ended + paired, expected + paired.total()
        by_rule = verdict(spec.trigger_rule, ended, expected)
        if by_rule is None or not self._have_ended(task, self._spec.skippers.get(task.task_id, ())):
            return None
        return self._teardown_verdict(task, by_rule) if spec.is_teardown else self._work_verdict(task, by_rule)

    def _teardown_verdict(self, task: TaskInstance, by_rule: TaskState) -> TaskState | None:
        """A teardown needs one of its setups."""
        if by_rule != GO:
            return by_rule
        # A failure ends the tasks after it at once, while others in the teardown's scope may still be at work.
        if not self._have_ended(task, self._spec.scopes[task.task_id]):
            return None
        setups = self._setup_states(task)
        by_setups = verdict(TriggerRule.ONE_SUCCESS, setups, setups.total())
        return self._verdict_on_needs(task, Counter()) if by_setups == GO else by_setups

    def _work_verdict(self, task: TaskInstance, by_rule: TaskState) -> TaskState | None:
        """Whatever its trigger rule, work needs all of its setups."""
        if by_rule == TaskState.UPSTREAM_FAILED:
            return by_rule
        by_needs = self._verdict_on_needs(task, self._setup_states(task))
        return by_rule if by_needs == GO else by_needs

    def _verdict_on_needs(self, task: TaskInstance, needs: Counter[TaskState]) -> TaskState | None:
        """All must have succeeded. A task that is yet to be expanded also needs the lists that it is mapped over."""
        for source in self._spec.tasks[task.task_id].maps_over if task.map_index == UNMAPPED else ():
            if UNMAPPED in self.rows[source]:
                needs[self.rows[source][UNMAPPED].state] += 1
            elif not self._have_ended(task, [source]):
                return None
        del needs[TaskState.EXCLUDED]
        return verdict(TriggerRule.ALL_SUCCESS, needs, needs.total()) if needs else GO

    def _setup_states(self, task: TaskInstance) -> Counter[TaskState]:
        states = (state for setup in self._spec.tasks[task.task_id].setups for state in self._states(task, setup))
        return Counter(state for state in states if state != TaskState.EXCLUDED)

    def _have_ended(self, task: TaskInstance, task_ids: Iterable[str]) -> bool:
        return all(state in ENDED_TASK for task_id in task_ids for state in self._states(task, task_id))

    def known_copies(self, task: TaskInstance) -> list[TaskInstance]:
        """Return the copies of an upstream task in an unexpanded task's group. It gets one for each."""
        parents = self._paired.get(task.task_id, ()) if task.map_index == UNMAPPED else ()
        rows = next((self.rows[parent] for parent in parents if UNMAPPED not in self.rows[parent]), {})
        return [rows[index] for index in sorted(rows)]

    def note_end(self, task: TaskInstance) -> Iterator[TaskInstance]:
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

    def _near(self, task: TaskInstance, task_id: str) -> Iterable[TaskInstance]:
        rows = self.rows[task_id]
        if task.map_index != UNMAPPED and task.map_index in rows and self._together(task.task_id, task_id):
            return [rows[task.map_index]]
        return rows.values()

    def expand(self, task: TaskInstance, copies: list[TaskInstance]) -> Iterator[TaskInstance]:
        """Put the copies in the task's place, and yield the tasks whose verdict that may change."""
        self.rows[task.task_id] = {copy.map_index: copy for copy in copies}
        for child in self._children[task.task_id]:
            self._expected[child] += len(copies) - 1
        yield from copies
        for follower in self._followers[task.task_id]:
            yield from self.rows[follower].values()

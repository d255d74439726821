"""Task groups."""

from collections.abc import Container, Iterator
from itertools import count
from typing import TYPE_CHECKING, Any, ClassVar, Self, Unpack

from scheduler.common.errors import Invalid
from scheduler.sdk import arguments
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.edges import Junction
from scheduler.sdk.definitions.expansion import Expansion
from scheduler.sdk.definitions.options import GroupDescription, keys

if TYPE_CHECKING:
    from scheduler.sdk.definitions.operator import BaseOperator


class TaskGroup(Junction):
    """Tasks made inside `with TaskGroup("name"):` get the prefix `name.`, and can be ordered as one."""

    entered: ClassVar[list["TaskGroup"]] = []

    def __init__(
        self,
        group_id: str,
        prefix_group_id: bool = True,
        parent_group: "TaskGroup | None" = None,
        dag: DAG | None = None,
        default_args: dict[str, Any] | None = None,
        add_suffix_on_collision: bool = False,
        **others: Unpack[GroupDescription],
    ) -> None:
        super().__init__()
        self.label = group_id
        arguments.refuse_others(f"Task group {group_id!r}", others, harmless=keys(GroupDescription))
        parent, dag = enclosing(parent_group, dag)
        self.parent_group = parent
        if not dag:
            raise Invalid(f"Task group {group_id!r} is in no DAG. Make it inside `with DAG`, or pass dag=.")
        self.dag: DAG = dag
        self.group_id = (parent.prefix if parent else "") + arguments.identifier("group_id", group_id)
        if add_suffix_on_collision:
            self.group_id += _free_suffix(self.group_id, dag.task_group_dict, dag.task_dict)
        if dag.task_group_dict.setdefault(self.group_id, self) is not self:
            raise Invalid(f"DAG {dag.dag_id!r} already has a task group {self.group_id!r}. Rename one.")
        self.prefix: str = f"{self.group_id}." if prefix_group_id else ""
        inherited = parent.default_args if parent else {}
        self.default_args: dict[str, Any] = arguments.merge_defaults(inherited, default_args or {})
        self.mapped_over: Expansion | None = parent.mapped_over if parent else None
        self.children: dict[str, BaseOperator | TaskGroup] = {}
        if parent:
            parent.children[self.group_id] = self

    @classmethod
    def current(cls, dag: DAG | None = None) -> "TaskGroup | None":
        dag = dag or DAG.current()
        return next((group for group in reversed(cls.entered) if dag in (None, group.dag)), None)

    def __enter__(self) -> Self:
        TaskGroup.entered.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        TaskGroup.entered.pop()

    def __repr__(self) -> str:
        return f"<TaskGroup: {self.group_id}>"

    def iter_tasks(self) -> Iterator["BaseOperator"]:
        for child in self.children.values():
            yield from child.iter_tasks() if isinstance(child, TaskGroup) else [child]

    def child_id(self, label: str) -> str:
        return self.prefix + label

    def get_child_by_label(self, label: str) -> "BaseOperator | TaskGroup":
        return self.children[self.child_id(label)]

    def has_task(self, task: "BaseOperator") -> bool:
        return task in self.iter_tasks()

    def get_roots(self) -> Iterator["BaseOperator"]:
        return iter(self.roots)

    def get_leaves(self) -> Iterator["BaseOperator"]:
        return iter(self.leaves)

    @property
    def dag_id(self) -> str | None:
        return self.dag.dag_id if self.dag else None

    @property
    def roots(self) -> list["BaseOperator"]:
        inside = {task.task_id for task in self.iter_tasks()}
        return [task for task in self.iter_tasks() if inside.isdisjoint(task.upstream_task_ids)]

    @property
    def leaves(self) -> list["BaseOperator"]:
        """What follows a group waits for its work, and not for its teardowns."""
        inside = {task.task_id: task for task in self.iter_tasks()}
        work = {name for name, task in inside.items() if not task.is_teardown}
        leaves = []
        for name, task in inside.items():
            is_last_work = name in work and work.isdisjoint(task.downstream_task_ids)
            sets_up_others = task.is_setup and not inside.keys().isdisjoint(task.downstream_task_ids)
            if is_last_work and not sets_up_others:
                leaves.append(task)
        return leaves


def enclosing(group: TaskGroup | None, dag: DAG | None) -> tuple[TaskGroup | None, DAG | None]:
    """Return the group and the DAG that something made now joins: those given, or those of the open `with` blocks."""
    group = group or TaskGroup.current(dag)
    return group, dag or (group.dag if group else DAG.current())


def get_unique_task_id(task_id: str, dag: DAG | None = None, task_group: TaskGroup | None = None) -> str:
    group, dag = enclosing(task_group, dag)
    return task_id + _free_suffix((group.prefix if group else "") + task_id, dag.task_dict if dag else ())


def _free_suffix(name: str, *taken: Container[str]) -> str:
    """Return nothing, or `__1`, `__2` and so on: the first that makes the name a new one."""
    suffixes = (f"__{number}" if number else "" for number in count())
    return next(suffix for suffix in suffixes if not any(name + suffix in names for names in taken))

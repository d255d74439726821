"""What the checks of a DAG file find."""

from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Finding:
    file: str
    line: int
    rule: str
    message: str
    dag_ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class DagReference:
    """A task's mention of another DAG. Only all the files together show whether that DAG exists."""

    file: str
    line: int
    task_id: str
    dag_id: str  # the other DAG
    tasks: tuple[str, ...] = ()  # the tasks that it names in the other DAG

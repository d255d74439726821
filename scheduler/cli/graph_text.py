"""Prints a DAG's graph."""

import json

from scheduler.cli.output import cell
from scheduler.model.spec import DagSpec


def as_text(spec: DagSpec) -> str:
    lines = []
    for task_id, task in spec.tasks.items():
        marks = [task.operator, task.mapped and "mapped", task.trigger_rule != "all_success" and task.trigger_rule]
        lines.append(f"{task_id} ({', '.join(mark for mark in marks if mark)})")
        for child in spec.downstream[task_id]:
            label = dict(spec.tasks[child].labels).get(task_id)
            lines.append(f"  >> {child}" + (f"  [{cell(label)}]" if label else ""))
    return "\n".join(lines)


def as_dot(spec: DagSpec) -> str:
    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    lines = [f"digraph {quoted(spec.dag_id)} {{", "  rankdir=LR;", "  node [shape=box];"]
    for task_id, task in spec.tasks.items():
        lines.append(f"  {quoted(task_id)};")
        for parent in task.upstream:
            label = dict(task.labels).get(parent)
            lines.append(f"  {quoted(parent)} -> {quoted(task_id)}" + (f" [label={quoted(label)}];" if label else ";"))
    return "\n".join([*lines, "}"])

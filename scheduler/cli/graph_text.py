"""Prints a DAG's graph, and the graph of the DAGs."""

import json
from collections.abc import Sequence
from datetime import timedelta
from itertools import groupby

from scheduler.cli.output import cell
from scheduler.core.model.spec import DagSpec, Edge


def as_text(spec: DagSpec) -> str:
    lines = []
    for task_id, task in spec.tasks.items():
        marks = [task.operator, task.mapped and "mapped", task.trigger_rule != "all_success" and task.trigger_rule]
        lines.append(f"{task_id} ({', '.join(mark for mark in marks if mark)})")
        for child in spec.downstream[task_id]:
            label = dict(spec.tasks[child].labels).get(task_id)
            lines.append(f"  >> {child}" + (f"  [{cell(label)}]" if label else ""))
    return "\n".join(lines)


def lineage_as_text(edges: Sequence[Edge]) -> str:
    lines = []
    for upstream, outgoing in groupby(edges, key=lambda edge: edge.upstream):
        lines.append(cell(upstream))
        lines += (f"  >> {cell(edge.downstream)}  [{_label(edge)}]" for edge in outgoing)
    return "\n".join(lines)


def _label(edge: Edge) -> str:
    if edge.kind == "depends_on":
        lookback = f", lookback {timedelta(seconds=edge.lookback)}" if edge.lookback else ""
        return f"depends_on{lookback}{_shift(-edge.offset)}"
    if edge.kind == "asset":
        return f"asset {cell(edge.asset)}"
    if edge.delta is None:
        return f"{edge.kind} {edge.task_id}, dates computed by each run"
    return f"{edge.kind} {edge.task_id}{_shift(edge.delta)}"


def _shift(back: float) -> str:
    return f", {timedelta(seconds=abs(back))} {'earlier' if back > 0 else 'later'}" if back else ""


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

"""A DAG's code versions, the windows that other code than today's made, and letting history stand."""

import difflib
from collections.abc import Iterator
from typing import NamedTuple

from scheduler.actions.workspace import Workspace
from scheduler.common import waits
from scheduler.common.code import Code, Manifest
from scheduler.common.errors import NotFound
from scheduler.common.messages import ClearRun, NewBackfill, See
from scheduler.common.records import DagVersion
from scheduler.core.model.spans import Spans
from scheduler.core.model.states import CauseKind, Reprocess, RunType
from scheduler.core.windows import outdated
from scheduler.core.windows.lineage import Lineage
from scheduler.store import versions

_SHORTEST_ID = 4


class VersionView(NamedTuple):
    record: DagVersion
    is_current: bool
    changed_tasks: list[str]  # since the one before
    windows: int  # whose latest run had it


def records_of(ws: Workspace, dag_id: str) -> list[DagVersion]:
    with ws.db.read() as tx:
        return versions.of_dag(tx, dag_id)


def list_versions(ws: Workspace, dag_id: str, part: slice = slice(None)) -> list[VersionView]:
    """Return them oldest first."""
    dag, _ = ws.dag(dag_id)
    with ws.db.read() as tx:
        records = versions.of_dag(tx, dag_id)
        pairs = list(zip([*records[:1], *records], records, strict=False))[part]
        fingerprints = versions.fingerprints(tx, [record for pair in pairs for record in pair])
        windows = versions.count_windows(tx, dag_id)
    found = []
    for before, record in pairs:
        changed = {name for name, _ in fingerprints[before.version].items() ^ fingerprints[record.version].items()}
        is_current = record.version == dag.code_version
        found.append(VersionView(record, is_current, sorted(changed), windows.get(record.version, 0)))
    return found


def place_of(ws: Workspace, dag_id: str, name: str) -> int:
    """Return where a version stands among the DAG's. It may be named by the start of its id, or of its commit's."""
    ws.dag(dag_id)
    start, records = name.strip().lower(), records_of(ws, dag_id)
    named = [one for one in records if one.version.startswith(start) or (one.commit or "").startswith(start)]
    if len(named) != 1 or len(start) < _SHORTEST_ID:
        fact = f"DAG {dag_id!r} has {'several versions that begin with' if named[1:] else 'no version'} {name!r}."
        raise NotFound(fact, " For those that it has, ", See("versions", dag_id), ".")
    return records.index(named[0])


def code_of(ws: Workspace, version: str) -> Code:
    with ws.db.read() as tx:
        return versions.code(tx, version)


def diff(ws: Workspace, dag_id: str, name: str) -> str:
    """Return what a version changed."""
    index, records = place_of(ws, dag_id, name), records_of(ws, dag_id)
    old = code_of(ws, records[index - 1].version) if index else Code(Manifest(""))
    return "".join(_differences(old, code_of(ws, records[index].version)))


def outdated_windows(ws: Workspace, dag_id: str) -> waits.Outdated | None:
    with ws.db.read() as tx:
        return why_outdated(Lineage.load(tx), dag_id, Spans.of())


def _differences(old: Code, new: Code) -> Iterator[str]:
    before, after = old.manifest.files, new.manifest.files
    for name in sorted({name for name, _ in before.items() ^ after.items()}):
        if name not in old.contents and name not in new.contents:
            verb = "added" if name not in before else "changed" if name in after else "removed"
            yield f"{name} was {verb}. It can't be pinned, so its content is not stored.\n"
            continue
        texts = (code.contents.get(name, b"").decode(errors="replace") for code in (old, new))
        names = f"a/{name}" if name in before else "/dev/null", f"b/{name}" if name in after else "/dev/null"
        old_lines, new_lines = ([f"{line}\n" for line in text.splitlines()] for text in texts)
        yield from difflib.unified_diff(old_lines, new_lines, *names)


def why_outdated(lineage: Lineage, dag_id: str, among: Spans) -> waits.Outdated | None:
    if not (spans := outdated.windows_of(lineage, dag_id, among)):
        return None
    causes, grid = outdated.causes_of(lineage, dag_id, spans), lineage.graph.grid(dag_id)
    tasks = sorted({task_id for cause in causes for task_id in cause.tasks or ()})
    files = sorted({cause.source for cause in causes if cause.kind == CauseKind.MIXED and cause.source})
    has_readers = bool(lineage.graph.out_of(dag_id))
    remedy = NewBackfill(dag_id, *grid.bounds(spans), Reprocess.OUTDATED, cascade=has_readers)
    allowed = lineage.graph.specs[dag_id].allows(RunType.BACKFILL)
    return waits.Outdated(
        grid.count(spans), tuple(tasks), tuple(files), remedy if allowed else ClearRun(dag_id, *grid.bounds(spans))
    )

"""Puts together the version of a DAG file that has been loaded."""

import glob
import os
import re
from collections.abc import Collection
from typing import NamedTuple

from scheduler.common.code import READ_AT_LOAD, Code, Manifest, digest
from scheduler.parsing import source_files
from scheduler.parsing.fingerprints.modules import Modules
from scheduler.parsing.fingerprints.tasks import Fingerprint, Fingerprinter
from scheduler.parsing.used_files import UsedFiles, check_size
from scheduler.sdk.definitions.dag import DAG

_VARIABLE = re.compile(rb"""["']([A-Z]\w*)""")  # A text that may name one of the environment.


class Version(NamedTuple):
    code: Code
    fingerprints: dict[DAG, dict[str, Fingerprint]]
    source_hash: str  # of the code, and of the settings, secrets and environment variables that it may go by


def version_of(dags: Collection[DAG], files: UsedFiles) -> Version:
    files.loading = False  # What is opened from here on is opened by us.
    modules, name_of = Modules(files), files.places.name_of
    modules.take_late_imports()
    patterns = sorted({pattern for dag in dags for task in dag.tasks for pattern in source_files.patterns_of(task)})
    declared = {pattern for dag in dags for task in dag.tasks for pattern in source_files.declared_by(task)}
    watched = {pattern: _watch(pattern, files, pattern in declared) for pattern in patterns}
    fingerprints = {}
    for dag in dags:
        fingerprinter = Fingerprinter(dag, files, modules, watched)
        fingerprints[dag] = {task.task_id: fingerprinter.of(task) for task in dag.tasks}
    modules.take_late_imports()  # of the modules that the tasks name
    contents = {name_of(path): source for path, source in (files.contents | files.sources).items()}
    loose_ends = tuple(sorted(modules.loose_ends.union(pattern for pattern in patterns if not watched[pattern])))
    if opened := {name_of(path): key for path, key in files.opened.items() if name_of(path) not in contents}:
        watched[READ_AT_LOAD] = dict(sorted(opened.items()))
    pinned = {name: digest(contents[name]) for name in sorted(contents)}
    manifest = Manifest(files.short_name(files.dag_file), pinned, watched, loose_ends)
    quoted = {word.decode() for source in contents.values() for word in _VARIABLE.findall(source)}
    files.surroundings.update(
        ascii([manifest, sorted(item for item in os.environ.items() if item[0] in quoted)]).encode()
    )
    return Version(Code(manifest, contents), fingerprints, files.surroundings.hexdigest())


def _watch(pattern: str, files: UsedFiles, is_declared: bool) -> dict[str, str]:
    for whole in source_files.anchored(pattern, files.dag_file):  # A new file shows in the stamp of its folder.
        top = re.split(r"/[^/]*[*?[]", whole)[0]
        for folder in (
            top,
            *glob.glob(f"{top}/**/" if top == whole or "**" in whole else f"{os.path.dirname(whole)}/", recursive=True),
        ):
            files.watch(folder.rstrip("/"))
    paths = source_files.matching(pattern, files.dag_file)
    for path in paths:
        files.watch(path)
        if is_declared:  # A pattern may take in data by mistake.
            check_size(files.short_name(path), os.path.getsize(path))
    return source_files.digests(files, paths)

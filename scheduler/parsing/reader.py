"""The job of a reader: load one DAG file, and report what it declares."""

import base64
import json
import os
from dataclasses import replace
from functools import partial

from scheduler.common.codec import encode
from scheduler.common.errors import UserError
from scheduler.common.project import Project
from scheduler.core.model.spec import Json
from scheduler.parsing.fingerprints.tasks import Fingerprint
from scheduler.parsing.fingerprints.version import version_of
from scheduler.parsing.lint.checks import dag_references, findings_in
from scheduler.parsing.loader import Loader
from scheduler.parsing.specs import TaskInvalid, dag_spec
from scheduler.process import background
from scheduler.process.channel import Channel
from scheduler.process.messages import DeclaredDag, FileRead, ReadFile
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.own_timetables import has_own_rule
from scheduler.sdk.definitions.schedules import schedule_spec, timing


def read_file(project: Project, channel: Channel, job: ReadFile) -> None:
    background.begin(channel)
    os.nice(5)  # Running tasks come first.
    loader = Loader.reporting_to(channel, project, job.path)
    dags = list(loader.load().values())
    files = loader.files

    for dag in dags:
        if has_own_rule(timing(dag)):
            loader.run_guarded(partial(schedule_spec, dag))  # which keeps the answer
    specs = [_spec(dag, loader) for dag in dags]
    findings = findings_in(dags, files.sources, all_checks=job.all_checks)
    code, fingerprints, source_hash = loader.run_guarded(partial(version_of, dags, files))
    declared = [_declared(dag, spec, fingerprints[dag]) for dag, spec in zip(dags, specs, strict=True)]
    findings = [replace(finding, file=files.short_name(finding.file)) for finding in findings]
    references = list(dag_references(dags)) if job.all_checks else []
    references = [replace(reference, file=files.short_name(reference.file)) for reference in references]
    contents = {name: base64.b64encode(content).decode() for name, content in code.contents.items()}
    channel.send(FileRead(declared, findings, references, files.stamps, source_hash, code.manifest, contents))
    background.exit_with_group()


def _declared(dag: DAG, spec: Json, fingerprints: dict[str, Fingerprint]) -> DeclaredDag:
    for task in spec["tasks"]:
        if pulls := fingerprints[task["task_id"]].pulls:
            task["pulls"] = sorted(pulls)
    return DeclaredDag(spec, str(dag.fileloc), dag.line, {name: one.digest for name, one in fingerprints.items()})


def _spec(dag: DAG, loader: Loader) -> Json:
    try:
        # A value that JSON can't hold must fail here, where the error can name the DAG's line.
        return dict(json.loads(json.dumps(encode(dag_spec(dag)), allow_nan=False)))
    except TaskInvalid as error:
        loader.refuse(*error.declared_at, str(error))
    except UserError as error:
        loader.refuse(dag.fileloc, dag.line, str(error))
    except Exception as error:
        loader.refuse(dag.fileloc, dag.line, repr(error))

"""The fingerprints of one DAG's tasks."""

import ast
import glob
import os
import re
import sys
from collections.abc import Hashable, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, cast

import jinja2
import jinja2.meta

from scheduler.common.errors import Invalid
from scheduler.common.masking import Masker
from scheduler.parsing.fingerprints.modules import Modules
from scheduler.parsing.fingerprints.syntax import COLOURS, summary
from scheduler.parsing.fingerprints.tracing import OUTPUT_OF, Trace, Tracer
from scheduler.parsing.source_files import declared_by
from scheduler.parsing.used_files import UsedFiles, check_size
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.mapping import MappedOperator
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.options import TaskOptions, keys
from scheduler.sdk.execution import macros, plugins, templates
from scheduler.sdk.operators.sensors import BaseSensorOperator

# Of what every task has, only these decide its result. All that its own class adds does too.
_DECIDING = {"trigger_rule", "do_xcom_push", "multiple_outputs", "render_template_as_native_obj"}
_SCHEDULING = {*keys(TaskOptions), "deferrable", "start_from_trigger"} - _DECIDING
_SCHEDULING |= {"task_id", "label", "_display_name", "own_start_date", "own_end_date", "own_source_files", "_log"}
_SCHEDULING |= {
    "_dag",
    "declared_at",
    "downstream_task_ids",
    "edge_labels",
    "feeds_a_mapping",
    "on_failure_fail_dagrun",
}
_SCHEDULING |= {"_defaults", "_as_made", "_partial", *COLOURS}
_AMBIGUOUS = {"source_files", "executor", "resources", "email", "owner", "queue", "start_date", "end_date", "label"}
_WAITING = {"poke_interval", "timeout", "mode", "exponential_backoff", "max_wait"}
_OF_TEMPLATES = "render_template_as_native_obj", "jinja_environment_kwargs", "template_undefined"
_SCRIPTS = ".sql", ".sh", ".bash"  # A task's code may name one of these too.
_SOURCES = *_SCRIPTS, ".py", ".j2", ".jinja", ".yaml", ".yml", ".toml"  # Tasks hardly ever write these.
_HAS_ENDING = re.compile(rf"\.(?:{'|'.join(ending[1:] for ending in _SOURCES)})\b(?![.-]\w)")
_FILE_NAME = re.compile(rf"(?<![\w./-])[\w./-]{{1,999}}?{_HAS_ENDING.pattern}")
_PULL, _DEFAULTS = "xcom_pull", "default_args"
_INCLUDES = re.compile(r"\{%[-+]?\s*(include|import|from|extends)\b")
_OF_COSMOS = "__cosmos_"  # It keeps counts of the models in a param.
_LONGEST_NAME = 1000
_WORD = re.compile(r"[\w.-]+")
_PLUGIN = re.compile(r"\bmacros\.(\w+)\.")


class Fingerprint(NamedTuple):
    digest: str
    pulls: set[str]  # the tasks whose XComs it may need


class Fingerprinter:
    def __init__(self, dag: DAG, files: UsedFiles, modules: Modules, watched: Mapping[str, Mapping[str, str]]) -> None:
        self._dag, self._files, self._modules, self._watched = dag, files, modules, watched
        self._tracer = Tracer(modules, self._on_text, files.began)
        self._macros = dag.user_defined_macros | dag.user_defined_filters
        self._meaningful = {*dag.task_dict, *self._macros, _PULL, _DEFAULTS}
        self._opened = {os.path.basename(path): path for path in files.opened}

    def of(self, task: BaseOperator) -> Fingerprint:
        tracer, trace = self._tracer, Trace()
        given, kind = _arguments(task), task.operator_class
        params = [item for item in self._dag.param_values(task).items() if not item[0].startswith(_OF_COSMOS)]
        tracer.add(trace, (kind, *sorted(given.items()), *sorted(params)))
        tracer.add(trace, tuple(getattr(self._dag, name) or None for name in _OF_TEMPLATES))
        tracer.add_set_up(trace, self._modules.loaded())
        trace.said += sorted({f"{name} {key}" for one in declared_by(task) for name, key in self._watched[one].items()})
        endings = *(given.get("template_ext") or given.get("templates_exts") or kind.template_ext), *_SCRIPTS
        for text in templates.texts_of(task):
            if text.endswith(endings) or ("requirements" in given and text.endswith(".txt")):
                self._add_template(trace, text)
        words = tracer.reach(trace).words
        tracer.add(trace, tuple(self._macros[name] for name in sorted(words & self._macros.keys())))
        if _DEFAULTS in words:
            tracer.add(trace, tuple(item for item in self._dag.default_args.items() if item[0] not in _SCHEDULING))
        return Fingerprint(tracer.reach(trace).digest, _pulls(task, words))

    def _on_text(self, trace: Trace, text: str) -> str:
        if self._macros or _PULL in text or _DEFAULTS in text or text in self._meaningful:
            trace.words |= self._meaningful.intersection([*_WORD.findall(text), *re.findall(r"\w+", text)])
        for name in _FILE_NAME.findall(text) if _HAS_ENDING.search(text) and text not in self._files.sources else ():
            named = name, name == text or "{%" in text
            self._tracer.refer(trace, named, partial(self._fill_named_file, *named))
        if "{%" in text and _INCLUDES.search(text):
            self._add_included(trace, text)
        if path := self._opened.get(text.rpartition("/")[2]):  # The task may read it again.
            trace.said.append(self._files.opened[path])
        modules = self._modules.named_by(text)
        if "macros." in text and not vars(macros).keys() >= set(_PLUGIN.findall(text)):
            modules += (self._modules.at(path, name) for name, path in plugins.files().items())
        for module in modules:
            self._tracer.add_module(trace, module)
        if "://" in text and "@" in text:
            text = Masker()(text)  # The password in an address may rotate.
        return self._files.places.neutral(text.replace(sys.executable, "python")) if "/" in text else text

    def _fill_named_file(self, name: str, may_be_template: bool, trace: Trace) -> None:
        """A command may run it, or code may open it in a folder that it works out."""
        with suppress(Invalid):  # One that is too big is data.
            if may_be_template and name.endswith(_SCRIPTS):
                self._fill_template(name, trace)
            if trace.said:
                return
            is_whole = os.path.isabs(name) and self._files.in_project(name) and os.path.isfile(name)
            ending = "/" + re.sub(r"^[./]*/", "", name)
            for path in [name] if is_whole else (one for one in _sources(self._files.roots[0]) if one.endswith(ending)):
                check_size(name, os.path.getsize(path))
                self._files.count_in(path)
                self._modules.loose_ends.discard(name)
                trace.said.append(_without_layout(path) or self._files.opened[path])

    def _add_included(self, trace: Trace, text: str) -> None:
        environment = templates.environment(self._dag, self._dag)
        with suppress(jinja2.TemplateError):
            names = list(jinja2.meta.find_referenced_templates(environment.parse(text)))
            if None in names:  # Its name is worked out as the task runs.
                names += environment.list_templates(
                    filter_func=lambda name: name.endswith((*_SCRIPTS, ".j2", ".jinja"))
                )
            for name in filter(None, names):
                self._add_template(trace, name)

    def _add_template(self, trace: Trace, name: str) -> None:
        if len(name) < _LONGEST_NAME and "\n" not in name:
            self._tracer.refer(trace, ("template", name), partial(self._fill_template, name))

    def _fill_template(self, name: str, trace: Trace) -> None:
        environment = templates.environment(self._dag, self._dag)
        try:
            text, path, _ = templates.source_of(environment, name)
        except (jinja2.TemplateNotFound, ValueError):
            if len(name.split()) == 1 and not name.startswith(("/", "{", ".")):
                self._modules.loose_ends.add(name)
                for folder in templates.folders(self._dag):
                    self._files.watch(os.path.abspath(os.path.join(folder, name)))
            return
        if path and os.path.isfile(path):  # A loader of the DAG's own may have read it.
            self._files.read(os.path.abspath(path))
        with suppress(jinja2.TemplateError):
            tokens = environment.lex(text)
            said = "".join(part for _, kind, part in tokens if kind != "whitespace" and "comment" not in kind)
            if _INCLUDES.search(text):
                self._add_included(trace, text)
            text = said
        trace.said.append(self._on_text(trace, f"{text}\n"))


@cache
def _sources(folder: str) -> list[str]:
    return sorted(path for path in glob.glob(f"{glob.escape(folder)}/**", recursive=True) if path.endswith(_SOURCES))


def _without_layout(path: str) -> str | None:
    with suppress(SyntaxError, ValueError):
        return summary(ast.parse(Path(path).read_bytes())).digest if path.endswith(".py") else None
    return None


def _arguments(task: BaseOperator) -> dict[str, Any]:
    kind = task.operator_class
    given = vars(task) | {"upstream_task_ids": tuple(sorted(task.upstream_task_ids))}
    if isinstance(task, MappedOperator):
        _, shared, defaults, _ = task.written_in_file()
        given |= {name: defaults[name] for name in kind.own_argument_names() & defaults.keys()} | shared
    left_out = _left_out(cast(Hashable, kind))
    given |= {name: vars(task)[f"own_{name}"] for name in {"start_date", "end_date"} - left_out if name not in given}
    given = {name: value for name, value in given.items() if name not in left_out and value is not None}
    if "cosmos" in sys.modules:
        from scheduler.parsing import dbt

        return dbt.deciding(task, given)
    return given


@cache
def _left_out(kind: Any) -> set[str]:
    """An operator may use some of the usual names for things of its own, such as the `queue` that it sends to."""
    own = set() if kind.__module__.startswith("scheduler.") else kind.own_argument_names() & _AMBIGUOUS
    return _SCHEDULING - own | (_WAITING if issubclass(kind, BaseSensorOperator) else set())


def _pulls(task: BaseOperator, words: set[str]) -> set[str]:
    outputs = {word.removeprefix(OUTPUT_OF) for word in words if word.startswith(OUTPUT_OF)}
    if _PULL not in words:
        return outputs
    before = task.get_flat_relative_ids(upstream=True)
    return outputs | (before & words or before)

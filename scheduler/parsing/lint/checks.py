"""Runs the rules that find what in a DAG would go wrong unnoticed, above all in a backfill."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from scheduler.common.findings import Finding
from scheduler.parsing.lint import (
    broken_templates,
    coarse_date,
    hidden_failures,
    long_catchup,
    range_runs,
    unquoted,
    wall_clock,
)
from scheduler.parsing.lint.silencing import is_silenced
from scheduler.parsing.lint.texts import string_literals, template_files
from scheduler.parsing.lint.used_code import UsedCode, UsedNode
from scheduler.parsing.lint.warnings import warnings_for
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.schedules import schedule_of


class Checks:
    def __init__(self, sources: Mapping[str, bytes], *, all_checks: bool) -> None:
        """Without `all_checks`, only reads of the wall clock are looked for."""
        self._sources = sources
        self._all_checks = all_checks

    def run(self, dags: Collection[DAG]) -> list[Finding]:
        """Return each finding once, with all the DAGs that it concerns."""
        dag_ids: dict[Finding, list[str]] = {}
        for dag in dags:
            for finding in set(self._findings(dag)):
                if not is_silenced(finding.file, finding.line, finding.rule):
                    dag_ids.setdefault(finding, []).append(dag.dag_id)
        return sorted(replace(finding, dag_ids=tuple(ids)) for finding, ids in dag_ids.items())

    def _findings(self, dag: DAG) -> Iterator[Finding]:
        code = self._code_of(dag)
        texts = [*string_literals(code), *template_files(dag)]
        yield from wall_clock.check(code, texts)
        if self._all_checks:
            yield from wall_clock.check_start_date(dag, code)
            yield from coarse_date.check(dag, code, texts)
            yield from range_runs.check(dag, code, texts)
            yield from unquoted.check(dag, code, texts)
            yield from long_catchup.check(dag)
            yield from broken_templates.check(dag, texts)
            yield from hidden_failures.check(dag)
            yield from _dag_warnings(dag)

    def _code_of(self, dag: DAG) -> list[UsedNode]:
        if self._used_code is None:
            return []
        return self._used_code.reached_from([(dag.fileloc, dag.line), *(task.declared_at for task in dag.tasks)])

    @cached_property
    def _used_code(self) -> UsedCode | None:
        """Parsing is slow, so it is left out where a quick search shows that it would find nothing."""
        if self._all_checks or any(map(wall_clock.may_be_read_in, self._sources.values())):
            return UsedCode(self._sources)
        return None


def _dag_warnings(dag: DAG) -> Iterator[Finding]:
    for warning in warnings_for(dag, schedule_of(dag)):
        file, line = warning.task.declared_at if warning.task else (dag.fileloc, dag.line)
        yield Finding(file, line, warning.rule, warning.message)

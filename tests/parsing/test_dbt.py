"""Which edits of a dbt project reach which model's task."""

import shutil
from pathlib import Path

import pytest

from scheduler.parsing import dbt

TASKS = {"dollars": ("dollars", False), "total": ("total", False), "days": ("days", False), "tests": ("total", True)}
TASKS["whole"] = None, True
ALL = "dollars total days tests"
NEW_MACRO = "{% macro generate_schema_name(name, node) %}x{% endmacro %}"


def deciding(root):
    for cached in (dbt._text, dbt._parsed, dbt._digest):
        cached.cache_clear()
    project = dbt._Project(root)
    return {
        task: list(project.deciding(model and root / f"models/{model}.sql", runs_tests))
        for task, (model, runs_tests) in TASKS.items()
    }


@pytest.fixture
def root(tmp_path):
    return Path(shutil.copytree(Path(__file__).parents[1] / "data/dbt", tmp_path / "shop"))


def changed_by(root, name, old, new):
    before, path = deciding(root), root / name
    path.parent.mkdir(exist_ok=True)
    assert not old or old in path.read_text()
    path.write_text(path.read_text().replace(old, new) if old else new)
    return {task for task, said in deciding(root).items() if said != before[task]}


@pytest.mark.parametrize(
    ("name", "old", "new", "tasks"),
    [
        ("models/days.sql", "distinct", "", "days whole"),
        ("models/dollars.sql", "day,", "", "dollars whole"),
        ("models/new.sql", "", "select 1", "whole"),
        ("macros/to_dollars.sql", "100", "10", "dollars whole"),
        ("macros/schemas.sql", "", NEW_MACRO, f"{ALL} whole"),
        ("tests/positive.sql", "", "select 1 where false", "tests whole"),
        ("models/schema.yml", "All that", "Everything that", ""),
        ("models/schema.yml", "not_null", "unique", "tests whole"),
        ("models/schema.yml", "schema: public", "schema: landing", "dollars days whole"),
        ("models/schema.yml", "- name: orders", "- name: orders\n      - {name: other, identifier: x}", ""),
        ("models/schema.yml", "    columns:", "    config: {alias: sum}\n    columns:", "total tests whole"),
        ("models/schema.yml", "    columns:", "    tags: [nightly]\n    columns:", "whole"),
        ("models/schema.yml", "version: 2", "version: [", f"{ALL} whole"),
        ("dbt_project.yml", "table", "view", f"{ALL} whole"),
        ("dbt_project.yml", "table", "table\n    days:\n      +schema: marts", "days whole"),
        ("dbt_project.yml", "profile: shop", "profile: shop\nvars: {description: 1}", f"{ALL} whole"),
        ("package-lock.yml", "", "packages: [{package: a/b, version: 1.0}]", f"{ALL} whole"),
        ("logs/dbt.log", "", "ran", ""),
    ],
)
def test_an_edit_reaches_the_tasks_that_it_may_change(root, name, old, new, tasks):
    assert changed_by(root, name, old, new) == set(tasks.split())


def test_an_ephemeral_model_is_part_of_its_readers(root):
    changed_by(root, "dbt_project.yml", "table", "table\n    dollars:\n      +materialized: ephemeral")
    assert changed_by(root, "macros/to_dollars.sql", "100", "10") == {"dollars", "total", "tests", "whole"}

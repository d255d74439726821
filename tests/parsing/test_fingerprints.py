"""Which edits change which tasks' fingerprints. The project is in `tests/data/fingerprints`."""

import ast
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from scheduler.catalog.readers import Readers
from scheduler.common.project import Project, Settings
from scheduler.process.events import Events
from scheduler.process.launcher import Launcher

SAMPLE = Path(__file__).parents[1] / "data/fingerprints"
ALL = "all"
EDITS = [
    # A task's own function and arguments
    ("d.py", "return 1\n", "return 2\n", "decorated"),
    ("d.py", "{RATE:>4}", "{RATE:>5}", "constant"),
    ("d.py", "RATE=1", "RATE=2", "shadowing"),
    ("d.py", 'by_name("a")', 'by_name("b")', "by_name"),
    ("d.py", "value=[1, 2]", "value=[1, 3]", "mapped"),
    ("d.py", 'item=["x", "y"]', 'item=["x"]', "each.inner"),
    ("d.py", "return value", "return [value]", "takes mapped each.inner"),
    ("d.py", "ls {HERE}", "ls -l {HERE}", "shell"),
    ("d.py", '"MODE": "a"', '"MODE": "b"', "shell"),
    ("d.py", '"all_success"', '"all_done"', "query"),
    ("d.py", "shell >> macro", "[shell, first] >> macro", "macro"),
    ("d.py", '"region": "eu"', '"region": "us"', ALL),
    ("d.py", "prec = 20", "prec = 10", ALL),
    # Constants, closures, decorators and factories
    ("d.py", "RATE = 3", "RATE = 4", "constant"),
    ("d.py", '"users", "items"', '"users"', "constant"),
    ("d.py", "scaled(2)", "scaled(4)", "double"),
    ("d.py", "factor * 2", "factor * 3", "double triple"),
    ("d.py", "**kwargs) + 0", "**kwargs) + 1", "decorated"),
    ("d.py", "    @timed\n", "", "decorated"),
    ("d.py", "max, 4, 5", "max, 4, 6", "partial"),
    ("d.py", 'lambda: "left"', 'lambda: "links"', "left"),
    ("d.py", 'return "cached"', 'return "kept"', "of_libraries"),
    ("d.py", "number != 0", "number > 0", "of_libraries"),
    ("d.py", "trim_blocks=True", "trim_blocks=False", "of_libraries"),
    # Classes
    ("d.py", 'return "base"', 'return "other"', "query"),
    ("d.py", "batch = 100", "batch = 200", "query"),
    ("d.py", "limit: int = 10", "limit: int = 11", "of_classes"),
    ("d.py", 'RED = "r"', 'RED = "R"', "of_classes"),
    ("lib/shapes.py", "side**2", "side * 2", "of_classes"),
    ("lib/shapes.py", "3.14", "3.1416", ""),
    # Helpers, near and far, early and late
    ("lib/money.py", "cents / CENTS", "cents * CENTS", "by_alias"),
    ("lib/money.py", "110", "111", "by_module"),
    ("lib/units.py", "CENTS = 100", "CENTS = 10", "by_alias"),
    ("lib/units.py", "amount, 2", "amount, 1", "by_alias"),
    ("lib/units.py", "UNUSED = 1", "UNUSED = 2", ""),
    ("lib/heavy.py", "LEVELS, LIMITS", "LIMITS, LEVELS", "late"),
    ("lib/heavy.py", "+= 1", "+= 2", "late"),
    ("lib/heavy.py", 'return "one"', 'return "uno"', "late_module"),
    ("lib/heavy.py", 'return "spare"', 'return "idle"', ""),
    ("lib/heavy.py", "by hand", "manually", ""),
    ("lib/deep.py", "LEVELS = 7", "LEVELS = 9", "late"),
    ("lib/deep.py", "OTHER = 8", "OTHER = 9", ""),
    ("jobs/a.py", "job a", "job A", "by_name"),
    # Templates and other files
    ("sql/load.sql", "select 1", "select 2", "query"),
    ("sql/filter.sql", "kind = 1", "kind = 2", "query"),
    ("sql/unused.sql", "select 2", "select 3", ""),
    ("sql/load.sql", "Loads a day", "Loads one day", ""),
    ("sql/load.sql", "{{ ds }}", "{{ds}}", ""),
    ("sql/filter.sql", "\n", "\r\n", ""),
    ("run.sh", "script", "other", "script"),
    ("d.py", "text.upper()", "text.lower()", "macro"),
    ("../plugins/own.py", 'return "today"', 'return "now"', "plugin"),
    ("models/orders.sql", "select 3", "select 4", "dbt"),
    ("models/new.sql", "", "select 5", "dbt"),
    ("config.json", '"size": 5', '"size": 6', "configured"),
    ("config.json", '"unused": 1', '"unused": 2', ""),
    # What only describes or schedules
    ("d.py", "# a comment", "# another", ""),
    ("d.py", "Uses a constant.", "Uses two.", ""),
    ("d.py", "An operator of the project's own.", "Ours.", ""),
    ("d.py", "import decimal\n", "\n\n\nimport decimal\n", ""),
    ("d.py", "retries=2", "retries=5", ""),
    ("d.py", 'pool="default_pool"', 'pool="other", queue="big", priority_weight=3', ""),
    ("d.py", '"owner": "ann", "retries": 1', '"owner": "bob", "email": "b@example.com"', ""),
    ("d.py", "timedelta(hours=1)", "timedelta(hours=2)", ""),
    ("d.py", "poke_interval=60, timeout=600", "poke_interval=5, mode='reschedule'", ""),
    ("d.py", 'tags=["a"]', 'tags=["b"], max_active_runs=2', ""),
    ("d.py", 'print("alert")', 'print("alarm")', ""),
    ("d.py", ", on_failure_callback=alert", "", ""),
    ("d.py", 'doc_md="Shouts."', 'doc_md="Is loud."', ""),
    ("d.py", "datetime(2026, 1, 1)", "datetime(2025, 1, 1)", ""),
    ("d.py", "shell >> macro", "shell >> macro >> BashOperator(task_id='new', bash_command='true')", "new"),
]


class Checkout:
    def __init__(self, home, launcher, events):
        self.dags = home / "dags"
        self._parts = Project(home, Settings()), launcher, events

    def read(self):
        (reading,) = Readers(*self._parts).read_all(["d.py"])
        assert not reading.error, reading.error
        return reading

    def fingerprints(self):
        return self.read().dags[0].fingerprints


def checkout_in(home):
    shutil.copytree(SAMPLE, home, ignore=shutil.ignore_patterns("__pycache__"))
    with closing(Launcher(Project(home, Settings()))) as launcher, closing(Events()) as events:
        yield Checkout(home, launcher, events)


@pytest.fixture
def checkout(tmp_path):
    yield from checkout_in(tmp_path / "project")


def changed(before, after):
    return {name for name, _ in before.items() ^ after.items()}


def test_each_edit_changes_the_tasks_that_it_reaches_and_no_other(checkout):
    before, wrong = checkout.fingerprints(), []
    for name, old, new, tasks in EDITS:
        path = checkout.dags / name
        text = path.read_text() if old else ""
        assert text.count(old) == 1, old
        path.write_text(text.replace(old, new))
        found = changed(before, checkout.fingerprints())
        path.write_text(text) if old else path.unlink()
        if found != (before.keys() if tasks == ALL else set(tasks.split())):
            wrong.append((old, new, sorted(found)))
    assert not wrong, "\n".join(map(repr, wrong))


def test_formatting_another_checkout_and_another_process_change_nothing(checkout, tmp_path, monkeypatch):
    before = checkout.fingerprints()
    monkeypatch.setenv("SOMETHING_ELSE", "1")
    for other in checkout_in(tmp_path / "elsewhere"):
        for path in other.dags.parent.rglob("*.py"):
            path.write_text(ast.unparse(ast.parse(path.read_text())))
        assert changed(before, other.fingerprints()) == set()


def test_a_version_has_what_is_imported_late_and_its_templates_and_watches_the_rest(checkout):
    manifest = checkout.read().code.manifest
    modules = "d.py jobs/a.py lib/__init__.py lib/deep.py lib/heavy.py lib/money.py lib/shapes.py lib/units.py"
    assert list(manifest.pinned) == [*modules.split(), "run.sh", "sql/filter.sql", "sql/load.sql", "~/plugins/own.py"]
    assert {pattern: list(files) for pattern, files in manifest.watched.items()} == {
        "models/**": ["models/orders.sql"],
        "": ["config.json"],
    }
    assert manifest.loose_ends == ("not_installed_here",)


def test_a_task_is_known_to_need_the_outputs_that_it_is_given(checkout):
    tasks = checkout.read().dags[0].spec.tasks.values()
    assert {task.task_id: task.pulls for task in tasks if task.pulls} == {"takes": ("constant",)}

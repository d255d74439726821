"""Tasks in virtual environments and other interpreters. pip installs from a folder, and never from an index."""

import math
import os
import signal
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from scheduler.common import venvs
from scheduler.common.errors import Invalid
from scheduler.sdk.operators.environments import Environment
from tests.support.site import until


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """An interpreter with nothing installed."""
    return Environment((), None, False, (), None).python(tmp_path_factory.mktemp("bare"))


@pytest.fixture
def wheels(tmp_path):
    """A folder with one package, `greeting`."""
    with zipfile.ZipFile(tmp_path / "greeting-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("greeting.py", "WORD = 'hello'")
        wheel.writestr("greeting-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n")
        wheel.writestr("greeting-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("greeting-1.0.dist-info/RECORD", "")
    return tmp_path


def external(inline, bare, body, options="", call="t()", conf=None, parameters="**context"):
    source = f"""
        with DAG("d"):
            @task.external_python(python="{bare}", {options})
            def t({parameters}) -> "Unknown":
                {body}
            {call}
    """
    return inline.run(source, conf)["t"]


def test_the_other_interpreter_gets_arguments_and_context_without_minisched(inline, bare):
    body = "import importlib.util as u; return [u.find_spec('scheduler'), u.find_spec('pendulum'), name, context['params'], context['data_interval_start'].isoformat(), virtualenv_string_args]"
    external(inline, bare, body, "string_args=['s']", "t('{{ ds }}.txt')", {"n": 1}, "name, **context")
    assert inline.returned() == [None, None, "2026-01-01.txt", {"n": 1}, "2026-01-01T00:00:00+00:00", ["s"]]


def test_dates_have_pendulums_methods_where_it_is_installed(inline):
    body = "return [logical_date.add(days=1).to_date_string(), at.add(days=1).isoformat()]"
    call = "t(__import__('pendulum').parse('2026-01-01T00:00+02:00'))"
    external(inline, sys.executable, body, call=call, parameters="at, logical_date")
    assert inline.returned() == ["2026-01-02", "2026-01-02T00:00:00+02:00"]


def test_env_vars_can_replace_the_environment(inline, bare):
    body = "import os; return [os.environ.get('A'), os.environ.get('PATH')]"
    external(inline, bare, body, "env_vars={'A': '1'}, inherit_env=False")
    assert inline.returned() == ["1", None]


@pytest.mark.parametrize(
    ("body", "parameters", "state", "reason"),
    [
        ("raise ValueError('bad row')", "", "failed", "ValueError: bad row"),
        ("return START", "", "failed", "NameError: name 'START' is not defined"),
        ("raise SystemExit(5)", "", "skipped", "exited with status 5"),
        ("raise SystemExit(6)", "", "failed", "exited with status 6"),
        ("pass", "ti", "failed", "'ti' can't go to another interpreter"),
    ],
)
def test_how_the_function_ends_is_how_the_task_does(inline, bare, body, parameters, state, reason):
    assert external(inline, bare, body, "skip_on_exit_code=5", parameters=parameters) == state
    assert reason in inline.reason()


def test_an_interpreter_that_is_absent_is_named(inline):
    external(inline, "/nowhere/python", "pass")
    assert "'/nowhere/python', which is no program" in inline.reason()


def test_a_lambda_is_refused_when_the_file_is_read(inline):
    with pytest.raises(Invalid, match="a function made by `def`"):
        inline.load("with DAG('d'): PythonVirtualenvOperator(task_id='t', python_callable=lambda: 1)")


@pytest.mark.parametrize("form", ["branch_virtualenv", f"branch_external_python(python={sys.executable!r})"])
def test_the_branch_forms_skip(inline, form):
    states = inline.run(f"""
        @task.{form}
        def t(): return "a"
        with DAG("d"): t() >> [EmptyOperator(task_id="a"), EmptyOperator(task_id="b")]
    """)
    assert states == {"t": "success", "a": "success", "b": "skipped"}


def test_requirements_come_from_a_template_file_and_serve_every_copy(inline, wheels):
    (inline.home / "needs.txt").write_text("# ours\ngreeting=={{ params.version }}\n")
    inline.run(f"""
        @task.virtualenv(requirements="needs.txt", system_site_packages=False, index_urls=[], pip_install_options=["-f", "{wheels}"])
        def greet(name):
            import greeting
            return f"{{greeting.WORD}} {{name}}"
        with DAG("d", params={{"version": "1.0"}}): task(task_id="t")(lambda said: said)(greet.expand(name=["a", "b.txt"]))
    """)
    assert inline.returned() == ["hello a", "hello b.txt"]
    assert len(list(inline.home.glob(".minisched/venvs/*/complete"))) == 1


def test_a_failed_install_is_the_tasks_error_in_pips_words(inline):
    inline.run("""
        @task.virtualenv(requirements=["greeting==9"], index_urls=[])
        def t(): pass
        with DAG("d"): t()
    """)
    assert "No matching distribution found for greeting==9" in inline.reason()
    assert not list(inline.home.glob(".minisched/venvs/*/complete"))


def test_thirty_two_tasks_at_once_share_one_build(wheels, capfd):
    environment = Environment(("greeting",), None, False, ("-f", str(wheels)), ())

    def use(_):
        python = environment.python(wheels / "venvs")
        return len(list(python.parents[1].glob("lib/*/site-packages/greeting.py")))

    with ThreadPoolExecutor(32) as pool:
        assert list(pool.map(use, range(32))) == [1] * 32
    assert capfd.readouterr().out.count("Successfully installed") == 1


def test_a_build_that_is_killed_is_started_afresh(wheels):
    environment = Environment(("greeting",), None, False, ("-f", str(wheels)), ())
    code = f"from scheduler.sdk.operators.environments import *; {environment!r}.python(Path('{wheels}/venvs'))"
    with subprocess.Popen([sys.executable, "-c", code], start_new_session=True) as builder:
        [listed] = until(lambda: list(wheels.glob("venvs/*/requirements.txt")))
        os.killpg(builder.pid, signal.SIGKILL)
    assert not listed.with_name("complete").exists()
    subprocess.run([environment.python(wheels / "venvs"), "-c", "import greeting"], check=True)


def test_a_new_token_builds_no_environment_and_cleaning_spares_one_in_use(tmp_path, monkeypatch):
    monkeypatch.setattr(Environment, "_build", lambda self, base, folder, lock: folder.mkdir())
    first, second = (
        Environment((), None, False, (), (f"https://u:{token}@index/",)).python(tmp_path) for token in "ab"
    )
    (unused := tmp_path / "unused").mkdir()
    (unused / venvs.MARK).touch()
    assert (first, venvs.remove_unused(tmp_path, 0, dry_run=False)) == (second, 0)
    assert venvs.remove_unused(tmp_path, math.inf, dry_run=False) == 1
    assert (first.parents[1].exists(), unused.exists()) == (True, False)

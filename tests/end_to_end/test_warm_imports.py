"""Libraries that are imported ahead of a task, with no setting and no change to its result."""

import json
import sys

import pytest

from scheduler.task_runner import warm_imports as warming

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only there are attempts forked")


@pytest.mark.parametrize(
    ("body", "making", "warm"),
    [
        (
            "'Loads.'; import os.path, numpy as np; from pyarrow.parquet import x",
            "task(f)(1, '{{ ds }}')",
            "numpy pyarrow.parquet",
        ),
        ("import pandas.testing; return lambda: pandas", "task(f).partial(a=1).expand(b=task(list)())", "pandas"),
        ("import yaml, helper, numpy", "PythonOperator(task_id='f', python_callable=f)", "yaml"),
        ("os.environ['TZ'] = 'Asia/Tokyo'; import pandas", "task(f)()", ""),
        ("from .pandas import x", "task(f)()", ""),
        ("import polars", "task(f)()", ""),
        ("import pandas", "task(functools.wraps(f)(lambda *a: f()))()", ""),
        ("import pandas", "task(f, pre_execute=print)()", ""),
        ("import pandas", "task(f, on_execute_callback=print).expand(a=[1])", ""),
        ("import pandas", "task(f).expand(a=task(list)().map(print))", ""),
        ("import pandas", "task(f)('{{ macros.mine.set_up() }}')", ""),
        ("import pandas", "type('Mine', (PythonOperator,), {})(task_id='f', python_callable=f)", ""),
        ("import pandas", "task(f)().operator.pre_execute = print", ""),
    ],
)
def test_only_safe_libraries_are_warm_and_only_if_no_code_of_the_users_comes_first(
    inline, monkeypatch, body, making, warm
):
    monkeypatch.setattr(
        warming, "sys", type("Fresh", (), {"modules": {}, "stdlib_module_names": sys.stdlib_module_names})
    )
    dag = inline.load(f"import functools\ndef f(a=0, b=0): {body}\nwith DAG('d'): {making}")
    assert warming.warm_imports(dag.get_task("f")) == tuple(warm.split())


def test_a_task_gets_what_a_fresh_interpreter_would_give_it(local):
    local.write("VERSION = 'ours'", "vendored/yaml.py", header="")
    local.write("vendored", ".airflowignore", header="")
    local.write(f"""
        import json, random, time
        def tell(name, *seen):
            with open(os.environ["SITE"] + "/" + name, "a") as file: print(json.dumps(seen), file=file)
        @task
        def draws():
            import {", ".join(sorted(warming.SAFE))}
            tell("draws", random.random(), numpy.random.random(), pandas.Series(range(10**5)).sample(3).tolist())
            tell("state", hasattr(pandas, "mine"), float((numpy.ones((200, 200)) @ numpy.ones((200, 200)))[0, 0]))
            tell("parent", os.getppid(), "libarrow" in open(f"/proc/{{os.getppid()}}/maps").read())
            pandas.mine = True
        @task
        def minds(ds):
            if ds == "2026-01-03":
                os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TZ="Asia/Tokyo")
                time.tzset()
                sys.path.insert(0, os.path.dirname(__file__) + "/vendored")
            before = "numpy" in sys.modules
            import numpy, yaml
            tell(ds, before, len(os.listdir("/proc/self/task")), time.tzname[0], getattr(yaml, "VERSION", None))
        with DAG("d", schedule="@daily", start_date=START, max_active_runs=1): draws() >> minds()
    """)
    local.ok("dags backfill d -s 2026-01-01 -e 2026-01-03")
    assert [len(set(map(str, column))) for column in zip(*map(json.loads, local.lines("draws")), strict=True)] == [
        3
    ] * 3
    assert local.lines("state") == ["[false, 200.0]"] * 3
    assert [has_them for _, has_them in map(json.loads, local.lines("parent"))] == [True] * 3
    assert local.lines("2026-01-03") == ['[false, 1, "JST", "ours"]']


def test_a_projects_own_module_of_a_librarys_name_is_imported_by_each_task(local):
    local.write("open(os.environ['SITE'] + '/loads', 'a').write('x\\n')", "lib/requests.py", header="import os\n")
    local.write("lib", ".airflowignore", header="")
    local.write("""
        sys.path.insert(0, os.path.dirname(__file__) + "/lib")
        @task
        def t():
            import requests
        with DAG("d", schedule="@daily", start_date=START): t()
    """)
    local.ok("dags backfill d -s 2026-01-01 -e 2026-01-03")
    assert local.lines("loads") == ["x"] * 3


def test_a_seed_that_the_file_sets_holds_in_every_attempt(local):
    local.write("""
        import random, numpy
        random.seed(42), numpy.random.seed(42)
        with DAG("d", schedule="@daily"): task(lambda: print(round(random.random(), 4), round(numpy.random.random(), 4)), task_id="t")()
    """)
    local.ok("dags backfill d -s 2026-01-01 -e 2026-01-02")
    assert [local.log("t", f"2026-01-0{day}") for day in (1, 2)] == ["0.6394 0.3745\n"] * 2

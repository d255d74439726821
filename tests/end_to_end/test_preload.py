"""The setting `preload`, and the advice to use it."""

import json

import pytest

BACKFILL = "dags backfill d -s 2026-01-01 -e 2026-01-03"
COUNTED = "import os\nwith open(os.environ['SITE'] + '/loads', 'a') as file: print('x', file=file)\n"


def write_dag(site, statement="import heavy"):
    site.write(f"""
        @task
        def t():
            {statement}
        with DAG("d", schedule="@daily", start_date=START, end_date=START, catchup=True): t()
    """)


def test_a_preloaded_module_is_imported_once_and_not_for_shell_tasks(local):
    local.set(preload="json, heavy")
    local.write(COUNTED, "heavy.py", header="")
    local.bash_dag("true", "shell")
    local.ok("dags backfill shell -s 2026-01-01 -e 2026-01-01")
    assert local.lines("loads") == []
    write_dag(local)
    local.ok(BACKFILL)
    assert (local.states(), local.lines("loads")) == (["success"] * 3, ["x"])


def test_a_name_that_cannot_be_preloaded_is_one_warning_and_stops_no_task(local):
    sources = {
        "raises": "1 / 0",
        "crashes": "import os; os.kill(os.getpid(), 9)",
        "threaded": "import threading, time; threading.Thread(target=time.sleep, args=[60], daemon=True).start()",
        "heavy": COUNTED,
    }
    for name, source in sources.items():
        local.write(source, f"{name}.py", header="")
    local.set(preload=json.dumps(["pandsa", *sources]), dags_are_paused_at_creation=False)
    write_dag(local)
    events = map(json.loads, local.until_idle().splitlines())
    warned = [(event["module"], event["reason"]) for event in events if event["level"] == "warning"]
    assert [name for name, _ in warned] == ["pandsa", "raises", "crashes", "threaded"]
    for (_, reason), cause in zip(warned, ["No module named", "ZeroDivisionError", "ended", "thread"], strict=True):
        assert cause in reason
    assert (local.tasks()["t"]["state"], local.tasks()["t"]["try_number"], local.lines("loads")) == (
        "success",
        1,
        ["x"],
    )
    assert "Tasks go on without preloading pandsa" in local.ok(BACKFILL).err


@pytest.mark.parametrize(
    ("statement", "name"), [("import slow.part", "slow.part"), ("from slow import part", "slow.part")]
)
def test_backfill_show_names_the_imports_that_take_most_of_the_time(site, statement, name):
    site.write("", "slow/__init__.py", header="")
    site.write("import time; time.sleep(1)", "slow/part.py", header="")
    write_dag(site, statement)
    site.ok(BACKFILL)
    assert f'`preload = ["{name}"]`' in site.ok("backfill show 1").err
    site.set(preload=name)
    assert "preload" not in site.ok("backfill show 1").err


def test_backfill_show_says_nothing_of_imports_that_are_a_small_part(local):
    local.write("import time; time.sleep(0.06)", "heavy.py", header="")
    write_dag(local, "import heavy; time.sleep(0.5)")
    local.ok(BACKFILL)
    assert local.sql("SELECT count(imports) FROM attempt") == [(3,)]
    assert "preload" not in local.ok("backfill show 1").err

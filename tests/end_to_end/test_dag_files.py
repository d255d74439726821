"""Reading DAG files, good and bad."""

import subprocess
import sys

import pytest

from scheduler.catalog import refresh
from tests.support.site import HEADER_LINES, until


def errors(site):
    return {row["filepath"].rpartition("/dags/")[2]: row["error"] for row in site.rows("dags list-import-errors")}


def listed(site):
    return {row["dag_id"]: row["fileloc"].rpartition("/dags/")[2] for row in site.rows("dags list")}


BAD_FILES = {
    "raises": ("1 / 0", "ZeroDivisionError"),
    "syntax": ("def (", "SyntaxError"),
    "exits": ("sys.exit(0)", "sys.exit(0)"),
    "quits": ("os._exit(0)", "os._exit(0)"),
    "hangs": ("time.sleep(40)", "timed out after 1 seconds"),
    "floods": ("while True: print('x' * 9999)", "timed out"),
    "cycle": ("with DAG('c'): (a := EmptyOperator(task_id='a')) >> EmptyOperator(task_id='b') >> a", "cycle: "),
    "twice": ("a, b = DAG('x'), DAG('x')", "already taken"),
    "cron": ("DAG('y', schedule='0 0 30 2 *')", "never comes"),
    "provider": (
        "from airflow.providers.oracle.hooks.oracle import OracleHook",
        "pip install apache-airflow-providers-oracle",
    ),
    "name": ("from airflow.operators.bash import Nope", "doesn't support airflow.operators.bash.Nope"),
}


class TestBadFiles:
    @pytest.fixture(scope="class")
    @classmethod
    def found(cls, shared):
        shared.set(parse_timeout=1)
        for name, (source, _) in BAD_FILES.items():
            shared.write(source, f"{name}.py")
        shared.write("import ctypes; ctypes.string_at(0)", "crashes.py")
        shared.write("os.fork() or time.sleep(60)\ndag = DAG('forks')", "forks.py")
        shared.write("open('ran', 'w')", "script.py", header="")
        shared.bash_dag("true")
        return errors(shared)

    @pytest.mark.parametrize("name", BAD_FILES)
    def test_the_import_error_has_the_line_and_the_cause(self, found, name):
        _, cause = BAD_FILES[name]
        assert found[f"{name}.py"].startswith(f"{name}.py:{HEADER_LINES + 1}: ")
        assert cause in found[f"{name}.py"]

    def test_a_crash_is_an_import_error(self, found):
        assert "died" in found["crashes.py"]

    def test_no_other_file_is_harmed(self, shared, found):
        assert found.keys() == {"crashes.py", *(f"{name}.py" for name in BAD_FILES)}
        assert listed(shared) == {"d": "d.py", "forks": "forks.py"}

    def test_a_script_that_is_no_dag_file_is_not_run(self, shared, found):
        assert not (shared.home / "ran").exists()


def test_files_that_hang_or_eat_memory_delay_no_other_dag(local):
    for index in range(4):
        local.write("time.sleep(25)", f"a{index}.py")
    # Each mapping of the same pages counts as resident, which is far quicker than filling 2 GiB.
    hoard = """
        import mmap
        os.write(file := os.memfd_create("hoard"), bytes(32 << 20))
        hoard = [mmap.mmap(file, 0, flags=mmap.MAP_SHARED | mmap.MAP_POPULATE) for _ in range(70)]
        time.sleep(25)
    """
    local.write(hoard, "a_hoard.py")
    local.bash_dag("true", dag="is_paused_upon_creation=False")
    scheduler = local.scheduler()
    until(lambda: scheduler.events("run_ended"), timeout=15)
    assert "2 GiB of memory" in until(lambda: scheduler.events("import_error"))[0]["error"]
    scheduler.terminate()
    assert scheduler.wait(10) == 0


def test_both_spellings_give_the_same_objects_and_only_children_see_airflow(local):
    local.write("""
        import airflow, airflow.sdk, airflow.operators.dummy, airflow.providers.standard.operators.bash as new
        from airflow.operators.bash_operator import BashOperator as Old
        assert airflow.DAG is airflow.sdk.DAG is airflow.models.DAG is DAG
        assert Old is new.BashOperator is BashOperator and airflow.operators.dummy.DummyOperator is EmptyOperator
        dag = DAG("d")
    """)
    assert (errors(local), listed(local)) == ({}, {"d": "d.py"})
    probe = "from scheduler import *; import sys; assert 'airflow' not in sys.modules; from airflow import DAG"
    assert (
        "cannot import name 'DAG' from 'airflow'"
        in subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stderr
    )


def test_a_file_is_read_again_when_what_it_imports_or_loads_changes(local):
    local.write("""
        import json, shared
        dag = DAG(shared.NAME, schedule=json.load(open(os.path.dirname(__file__) + "/conf.json")))
    """)
    local.write('"@daily"', "conf.json", header="")
    assert "No module named 'shared'" in errors(local)["d.py"]
    local.write("NAME = 1 / 0", "shared.py", header="")
    assert errors(local)["d.py"].startswith("shared.py:1: ZeroDivisionError")
    for name in ("one", "two"):
        local.write(f"NAME = {name!r}", "shared.py", header="")
        assert list(listed(local)) == [name]
    local.write('"@hourly"', "conf.json", header="")
    assert local.rows("dags list")[0]["schedule"] == "@hourly"


def test_a_dag_id_belongs_to_one_file_and_can_move(site):
    site.write("dag = DAG('x')", "first.py")
    assert listed(site) == {"x": "first.py"}
    site.write("dag = DAG('x')", "copy.py")
    site.write("from first import *\nother = DAG('y')", "importer.py")
    assert errors(site) == {
        "copy.py": f"copy.py:{HEADER_LINES + 1}: dag_id 'x' is already taken by first.py. Rename one."
    }
    site.write("dag = DAG('z')", "first.py")
    assert (listed(site), errors(site)) == ({"x": "copy.py", "y": "importer.py", "z": "first.py"}, {})
    (site.home / "dags/copy.py").rename(site.home / "dags/renamed.py")
    assert (listed(site)["x"], errors(site)) == ("renamed.py", {})


def test_a_file_saved_on_windows_reads_the_same(local):
    source = "from scheduler import DAG\r\ndag = DAG('d', description='é')\r\n"
    (local.home / "dags/d.py").write_bytes(source.encode("utf-8-sig"))
    (local.home / "dags/wide.py").write_bytes(source.encode("utf-16"))
    assert (listed(local), list(errors(local))) == ({"d": "d.py"}, ["wide.py"])


def test_a_backfill_waits_out_a_broken_deploy_and_uses_no_try(local):
    good = "with DAG('d', schedule='@daily', start_date=START): BashOperator(task_id='t', bash_command='until [ -e $SITE/go ]; do sleep 0.05; done')"
    local.write(good)
    scheduler = local.scheduler()
    local.ok("backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-02-09 --max-active-runs 2")
    until(lambda: scheduler.events("task_started"))
    local.write("def (")
    until(lambda: "d.py is broken" in (local.rows("backfill list")[0]["reason"] or ""))
    assert listed(local) == {"d": "d.py"}
    local.touch("go")
    local.write(good)
    until(lambda: local.rows("backfill list")[0]["state"] != "running")
    assert local.states() == ["success"] * 40


def test_a_command_waits_for_the_scheduler_to_read_a_new_file(site):
    site.scheduler()
    site.bash_dag("true")
    site.ok("dags trigger d")
    until(lambda: site.states() == ["success"])


def test_a_chain_of_five_thousand_tasks_runs(local):
    local.write("""
        with DAG("d"):
            made = [BashOperator(task_id=f"t{i}", bash_command="true") if i % 100 == 0 else EmptyOperator(task_id=f"t{i}") for i in range(5000)]
            for earlier, later in zip(made, made[1:]): earlier >> later
    """)
    local.ok("dags trigger d -l 2026-01-01")
    local.until_idle()
    assert list(local.task_states().values()) == ["success"] * 5000


def test_a_command_waits_for_the_scheduler_to_read_its_dags_slow_file(local, monkeypatch):
    monkeypatch.setattr(refresh, "_MOMENT_SECONDS", 0)
    local.scheduler()
    local.write("time.sleep(0.5)\nwith DAG('d'): EmptyOperator(task_id='t')")
    assert local.rows("dags trigger d")[0]["dag_id"] == "d"

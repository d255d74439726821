"""Reading DAG files, good and bad."""

import subprocess
import sys

from tests.support.site import HEADER_LINES, until


def errors(site):
    return {row["filepath"].rpartition("/dags/")[2]: row["error"] for row in site.rows("dags list-import-errors")}


def listed(site):
    return {row["dag_id"]: row["fileloc"].rpartition("/dags/")[2] for row in site.rows("dags list")}


def test_each_kind_of_bad_file_is_an_import_error_with_its_line_and_harms_no_other(local):
    local.set(parse_timeout=1)
    bad = {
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
    for name, (source, _) in bad.items():
        local.write(source, f"{name}.py")
    local.write("import ctypes; ctypes.string_at(0)", "crashes.py")
    local.write("os.fork() or time.sleep(60)\ndag = DAG('forks')", "forks.py")
    local.write("open('ran', 'w')", "script.py", header="")
    local.bash_dag("true")
    found = errors(local)
    assert "died" in found.pop("crashes.py")
    assert found.keys() == {f"{name}.py" for name in bad}
    for name, (_, words) in bad.items():
        assert found[f"{name}.py"].startswith(f"{name}.py:{HEADER_LINES + 1}: ")
        assert words in found[f"{name}.py"]
    assert listed(local) == {"d": "d.py", "forks": "forks.py"}
    assert not (local.home / "ran").exists()


def test_files_that_hang_or_eat_memory_delay_no_other_dag(local):
    for index in range(4):
        local.write("time.sleep(25)", f"a{index}.py")
    local.write("hoard = b'x' * (2200 << 20); time.sleep(25)", "a_hoard.py")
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
        "cannot import name 'DAG' from 'airflow'"  # the folder that the test providers lie in is all that is there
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


def test_a_backfill_waits_out_a_broken_deploy_and_uses_no_try(site):
    good = "with DAG('d', schedule='@daily', start_date=START): BashOperator(task_id='t', bash_command='sleep 0.02')"
    site.write(good)
    scheduler = site.scheduler()
    site.ok("backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-02-09 --max-active-runs 2")
    until(lambda: scheduler.events("run_ended"))
    site.write("def (")
    until(lambda: "d.py is broken" in (site.rows("backfill list")[0]["reason"] or ""))
    assert listed(site) == {"d": "d.py"}
    site.write(good)
    until(lambda: site.rows("backfill list")[0]["state"] != "running")
    assert site.states() == ["success"] * 40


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

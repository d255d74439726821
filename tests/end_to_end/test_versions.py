"""Deploys under real runs."""

import ast
import shutil
import subprocess
import time
from contextlib import closing

import pytest

from tests.support.site import Site, until

PIPELINE = """
import money
with DAG("d", schedule="@daily", start_date=START, on_success_callback=lambda _: money.note("callback")):
    @task
    def extract():
        while os.path.exists(os.environ["SITE"] + "/hold"): time.sleep(0.02)
        return money.read()
    @task
    def publish(amount, ds):
        from lib.late import to_dollars
        money.note(f"{ds} {to_dollars(amount):g}")
    publish(extract())
    BashOperator(task_id="apart", bash_command="apart.sh")
"""
MONEY = """import os
def read():
    return {}
def note(line):
    with open(os.environ["SITE"] + "/published", "a") as file: print(line, file=file)
"""


def write_code(site, amount, divisor):
    site.write(MONEY.format(amount), "money.py", header="")
    site.write(f"def to_dollars(amount):\n    return amount / {divisor}\n", "lib/late.py", header="")


def versions(site):
    return site.rows("dags versions d")


def outdated(site):
    lines = [line for line in site.ok("dags gaps d").out.splitlines() if "outdated" in line]
    return lines[0].partition(" since")[0] if lines else None


def git(site, *arguments):
    who = "-c", "user.name=Test", "-c", "user.email=test@example.com"
    subprocess.run(["git", "-C", site.home / "dags", *who, *arguments], check=True, capture_output=True)


@pytest.fixture(params=["local", "celery"])
def anywhere(request, tmp_path):
    """A project with a scheduler, and on Celery with a worker that has none of its files."""
    on_celery = request.param == "celery"
    with closing(Site(tmp_path / "project", request.getfixturevalue("postgres_url") if on_celery else None)) as site:
        if on_celery:
            site.set(executor="celery", broker_url=request.getfixturevalue("broker").url)
            site.ok("db migrate")
            (tmp_path / "worker").mkdir()
            site.start("worker", env=site.env | {"MINISCHED_HOME": str(tmp_path / "worker")})
        yield site


def test_a_deploy_in_mid_run_mixes_nothing_and_a_fix_outdates_just_what_used_it(anywhere):
    site = anywhere
    site.write(PIPELINE)
    site.write("echo apart", "apart.sh", header="")
    write_code(site, 1200, 100)
    git(site, "init")
    site.touch("hold")
    scheduler = site.scheduler()
    site.ok("backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-01-04 --max-active-runs 2")
    until(lambda: len(scheduler.events("task_started")) == 4)

    write_code(site, 12, 1)
    git(site, "add", ".")
    git(site, "commit", "-m", "From cents to dollars")
    until(lambda: scheduler.events("dag_changed"))
    (site.home / "hold").unlink()
    until(lambda: len(site.lines("published")) == 8)
    assert sorted(site.lines("published"))[:4] == [f"2026-01-0{day} 12" for day in "1234"]
    new, old = versions(site)
    assert (new["subject"], new["changed_tasks"], new["windows"]) == (
        "From cents to dollars",
        ["extract", "publish"],
        2,
    )
    assert [run["code_version"] for run in site.rows("dags list-runs d")] == [new["version"]] * 2 + [old["version"]] * 2
    assert "-    return amount / 100\n+    return amount / 1\n" in site.ok("dags versions d", new["commit"][:7]).out
    assert site.rows("dags accept d") == [{"dag_id": "d", "outdated": 2, "stale": 0}]

    for path in (site.home / "dags").rglob("*.py"):
        path.write_text(ast.unparse(ast.parse(path.read_text())))
    assert (outdated(site), len(versions(site))) == (None, 3)

    site.write("def to_dollars(amount):\n    return round(amount) + 1\n", "lib/late.py", header="")
    assert outdated(site) == "4 windows are outdated: publish changed"
    site.ok(
        "backfill create --dag-id d --from-date 2026-01-03 --to-date 2026-01-09 --reprocess-behavior outdated --wait"
    )
    assert [event["task_id"] for event in scheduler.events("task_started")[12:]] == ["publish"] * 2
    assert ("2026-01-04 13" in site.lines("published"), outdated(site)[:1]) == (True, "2")


def test_a_run_outlives_its_checkout_and_its_scheduler_and_still_knows_its_paths(local):
    source = """
    from pathlib import Path
    sys.path.insert(0, str(Path(__file__).resolve().parent / "vendor"))
    with DAG("d"):
        @task
        def late():
            import words
            print(words.WORD, __file__)
            words.fail()
        @task.external_python(python=sys.executable)
        def elsewhere():
            import plain
            print(plain.WORD)
        gate = BashOperator(task_id="gate", bash_command="until [ -e $SITE/go ]; do sleep 0.02; done")
        gate >> [late(), elsewhere(), BashOperator(task_id="script", bash_command="run.sh")]
    """
    for word in ("old", "new"):
        local.write(source)
        local.write(f"WORD = {word!r}\ndef fail():\n    raise ValueError(WORD)", "vendor/words.py", header="")
        local.write(f"WORD = {word!r}", "plain.py", header="")
        local.write(f"echo {word} {{% include 'more.sh' %}}", "run.sh", header="")
        local.write(word, "more.sh", header="")
        (local.home / "dags").rename(local.home / word)
    (local.home / "dags").symlink_to("old")
    scheduler = local.scheduler()
    local.ok("dags trigger d -l 2026-01-01")
    until(lambda: scheduler.events("task_started"))
    scheduler.kill()
    (local.home / "link").symlink_to("new")
    (local.home / "link").rename(local.home / "dags")
    shutil.rmtree(local.home / "old")
    local.touch("go")
    local.until_idle()
    assert (local.log("script"), local.log("elsewhere")) == ("old old\n", "old\n")
    assert local.log("late").startswith(f"old {local.home}/dags/d.py\n")
    assert 'words.py", line 3, in fail\n    raise ValueError(WORD)\nValueError: old' in local.log("late")
    local.ok("tasks clear d -t script -y")
    local.until_idle()
    rendered = [local.ok("tasks render d script 2026-01-01", *more).out for more in (["--try", "1"], [])]
    assert ["echo old old" in rendered[0], "echo new new" in rendered[1], local.log("script")] == [1, 1, "new new\n"]


def test_a_helper_that_is_empty_for_a_while_is_no_version_and_fails_nothing(local):
    local.write("""
        import helper
        with DAG("d", schedule="@hourly", start_date=START):
            PythonOperator(task_id="t", python_callable=lambda: helper.work())
    """)
    local.write(whole := "import time\ndef work():\n    time.sleep(0.05)\n", "helper.py", header="")
    scheduler = local.scheduler()
    local.ok("backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-01-02T23:00 --max-active-runs 2")
    until(lambda: scheduler.events("run_ended"))
    local.write("", "helper.py", header="")
    time.sleep(3)  # twice as long as a whole deploy must stand
    local.write(whole, "helper.py", header="")
    until(lambda: scheduler.events("backfill_ended"))
    assert (local.states(), len(versions(local))) == (["success"] * 48, 1)


def test_a_source_file_that_changes_under_a_task_outdates_its_window_though_it_changes_back(local):
    local.write("select 1", "dbt/a.sql", header="")
    edit = "cd dags/dbt; {% if ds == '2026-01-01' %} echo 2 > a.sql; printf 'select 1' > a.sql {% endif %}"
    local.bash_dag(edit, task="source_files='dbt/**'")
    local.ok("backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-01-02 --max-active-runs 1 --wait")
    assert "1 window is outdated: t changed since, or ran while dbt/a.sql changed" in local.ok("dags gaps d").out


def test_a_file_past_the_limit_is_refused_and_a_pattern_that_matches_nothing_is_told(local):
    local.write("#" * 11 * 2**20, "huge.py", header="")
    local.write("import huge\nDAG('big')", "big.py")
    local.bash_dag("true", dag="source_files=['dbt/modles/**']")
    found = local.call("dags check").out
    assert "huge.py has 11.0 MiB" in found and "'dbt/modles/**' in source_files matches no file" in found


def test_a_command_in_another_folder_than_the_schedulers_says_so_at_once(local):
    local.bash_dag("true")
    scheduler = local.scheduler()
    until(lambda: scheduler.events("dag_found"))
    shutil.copytree(local.home / "dags", local.home / "branch")
    local.set(dags_folder="branch")
    assert (
        f"scheduler reads its DAGs from {local.home}/dags, not from {local.home}/branch" in local.ok("dags why d").err
    )


def test_a_module_that_no_file_names_cannot_be_pinned_so_a_swap_under_its_run_is_seen(local):
    source = """
    with DAG("d", schedule="@daily", start_date=START):
        gate = BashOperator(task_id="gate", bash_command="until [ -e $SITE/go ]; do sleep 0.02; done")
        gate >> task(lambda: print(__import__("sdrow"[::-1]).WORD), task_id="late")()
    """
    for word in ("old", "new"):
        local.write(source)
        local.write(f"WORD = {word!r}", "words.py", header="")
        (local.home / "dags").rename(local.home / word)
    (local.home / "dags").symlink_to("old")
    scheduler = local.scheduler()
    local.ok("backfill create --dag-id d --from-date 2026-01-01 --to-date 2026-01-01")
    until(lambda: scheduler.events("task_started"))
    (local.home / "link").symlink_to("new")
    (local.home / "link").rename(local.home / "dags")
    local.touch("go")
    until(lambda: scheduler.events("backfill_ended"))
    assert (local.log("late"), outdated(local)[:20]) == ("new\n", "1 window is outdated")

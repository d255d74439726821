"""The command line: what it prints, and what it refuses."""

import json
import os
import pty
import re
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import chdir
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import yaml

from tests.support.postgres import free_port
from tests.support.site import EXE, until

ROOT = Path(__file__).parents[2]
CREATE = "backfill create --dag-id d --from-date 2026-01-01 --to-date"


@pytest.mark.parametrize(
    ("command", "option"),
    [
        (f"{CREATE} 2026-01-02 --dag-id e", "--dag-id"),
        ("tasks clear d -t a --task-regex=b", "--task-regex"),
        ("variables set k -1 --description a --description b", "--description"),
        ("status -ojson -o yaml", "--output"),
        ("web --port 1 -p 99999", "--port"),
    ],
)
def test_an_option_that_takes_one_value_is_not_given_twice(local, command, option):
    done = local.call(command)
    assert (done.status, f"{option} is given 2 times" in done.err) == (2, True)


def test_a_switch_and_a_list_may_be_given_twice(local):
    assert "is given" not in local.call("db import-airflow sqlite:///none.db -d a -d b -n -n").err


def test_the_example_backfill_gives_three_runs_each_with_its_own_data(site):
    shutil.copytree(ROOT / "dags", site.home / "dags", dirs_exist_ok=True)
    scheduler = site.scheduler()
    flags = "--dag-id orders_daily --from-date 2026-10-01 --to-date 2026-10-04 --max-active-runs 2"
    summaries = []
    for behavior in ("none", "completed"):
        [created] = site.rows(f"backfill create {flags} --reprocess-behavior {behavior}")
        until(lambda: site.rows("backfill list")[0]["state"] == "success")
        with sqlite3.connect(site.home / "data/warehouse.db") as warehouse:
            summaries.append(warehouse.execute("SELECT * FROM daily_orders ORDER BY 1").fetchall())
    assert summaries[0] == summaries[1]
    assert [row[:2] for row in summaries[0]] == [
        (f"2026-10-0{d}T06:00:00+00:00", f"2026-10-0{d + 1}T06:00:00+00:00") for d in (1, 2, 3)
    ]
    assert len({row[3] for row in summaries[0]}) == 3
    runs = site.rows("dags list-runs -d orders_daily")
    assert [(run["run_id"], run["state"], run["backfill_id"]) for run in runs] == [
        (f"backfill__2026-10-0{day}T06:00:00+00:00", "success", created["id"]) for day in (3, 2, 1)
    ]
    site.ok("dags unpause weekly_catchup")
    until(lambda: site.states("weekly_catchup") == ["success"] * 13 and "success" in site.states("print_window"))
    assert site.lines("data/weeks/2026-01-04.txt")[-1] == "2026-01-10"
    assert not [event for event in scheduler.events() if event["level"] != "info"]


LISTINGS = {
    "dags list": "dag_id fileloc is_paused schedule warnings",
    "dags list-import-errors": "filepath error",
    "dags list-runs": "dag_id run_id run_type state logical_date data_interval_start data_interval_end run_after "
    "start_date end_date backfill_id execution_date",
    "tasks states-for-dag-run d 2026-01-09": "dag_id logical_date task_id map_index state try_number start_date end_date",
    "backfill list --dag-id d": "id dag_id state from_date to_date reprocess_behavior max_active_runs total "
    "succeeded failed running left_alone remaining reason",
    "backfill show 1": "logical_date outcome run_id state",
    f"{CREATE} 2026-01-03 --dry-run": "logical_date data_interval_start data_interval_end action",
}


def test_an_empty_listing_is_an_empty_array(local):
    assert local.ok("dags list-runs -o json").out == "[]\n"


class TestListings:
    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def created(cls, shared):
        shared.bash_dag("true")
        shared.write("DAG(", "broken.py")
        created = shared.ok(CREATE, "2026-01-02")
        shared.ok("dags trigger d -l 2026-01-09")
        return created

    def test_a_new_backfill_says_that_no_scheduler_is_running(self, created):
        assert "No scheduler is running" in created.err

    @pytest.mark.parametrize("command", LISTINGS)
    def test_each_has_the_promised_keys_in_every_format(self, shared, command):
        rows = shared.rows(command)
        assert set(LISTINGS[command].split()) <= rows[0].keys()
        assert yaml.safe_load(shared.ok(command, "-o", "yaml").out) == rows
        assert len(shared.ok(command, "-o", "plain").out.splitlines()) == len(rows) + 1

    def test_a_date_is_iso_text_or_null(self, shared):
        [run] = shared.rows("dags list-runs")
        assert run["logical_date"] == "2026-01-09T00:00:00+00:00"
        assert run["start_date"] is None


def test_list_runs_filters(site):
    site.bash_dag("test {{ ds }} != 2026-01-02")
    site.ok(CREATE, "2026-01-03")
    site.ok("dags trigger d -l 2026-01-09")
    site.until_idle()

    def days(flags):
        return [int(run["logical_date"][8:10]) for run in site.rows(f"dags list-runs d {flags}")]

    asked = ["", "--state failed", "--no-backfill", "-s 2026-01-02 -e 2026-01-03", "--limit 2"]
    assert list(map(days, asked)) == [[9, 3, 2, 1], [2], [9], [3, 2], [9, 3]]


def test_a_narrow_terminal_cuts_no_id_or_date(local):
    local.bash_dag("true")
    local.ok("dags trigger d -l 2026-01-09")
    ours, theirs = pty.openpty()
    subprocess.run([EXE, "dags", "list-runs"], env=local.env | {"COLUMNS": "30"}, stdout=theirs, check=True)
    assert re.search(
        r"(?s)manual__2026-01-09T00:00:00\+00:00.* 2026-01-09T00:00:00\+00:00", os.read(ours, 9999).decode()
    )
    os.close(ours)
    os.close(theirs)


def test_the_machines_time_zone_changes_no_point(site):
    site.bash_dag("true")
    site.env |= {"TZ": "America/Los_Angeles", "PGTZ": "America/Los_Angeles"}
    previewed = json.loads(site.run(CREATE, "2026-01-04", "--dry-run", "-o", "json").out)
    assert site.run(CREATE, "2026-01-04", "--wait").status == 0
    expected = [f"2026-01-0{day}T00:00:00+00:00" for day in (1, 2, 3, 4)]
    assert (
        [row["logical_date"] for row in previewed]
        == [row["logical_date"] for row in site.rows("backfill show 1")]
        == expected
    )


def test_next_execution_prints_one_instant_a_line(local):
    local.bash_dag("true")
    tomorrow = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1)
    expected = [(tomorrow + timedelta(days=days)).isoformat() for days in (0, 1)]
    assert local.ok("dags next-execution d -n 2").out.splitlines() == expected


def test_bad_input_gets_a_message_and_changes_nothing(site):
    site.bash_dag("true")
    for command, status, message in [
        (f"{CREATE} 01/10/2026", 1, "'01/10/2026' is ambiguous"),
        (f"{CREATE} 2026-01-02 --dag-run-conf [1]", 1, "must be a JSON object"),
        (f"{CREATE} 2026-01-02 --dag-run-conf {{a:1}}", 1, "not valid JSON"),
        (f'{CREATE} 2026-01-02 --dag-run-conf {{"a":NaN}}', 1, "not valid JSON"),
        (f'{CREATE} 2026-01-02 --dag-run-conf {{"a":"{"x" * 70_000}"}}', 1, "the limit is 65,536"),
        (f"{CREATE} 2026-01-02 --max-active-runs 0", 1, "at least 1"),
        (f"{CREATE} 2026-01-02 --reprocess-behavior all", 2, "completed"),
        ("backfill create --dag-id d", 2, "--from-date"),
        ("backfill pause 7", 1, "no backfill 7"),
        ("backfill show 99999999999999999999", 2, "ID"),
        ("dags backfill d", 2, "--start-date"),
        ("dags trigger D", 1, "Did you mean 'd'"),
        ("dags trigger \udcff\0", 1, "There is no DAG"),
        ("dags trigger d -r scheduled__x", 1, "Choose another"),
        ("tasks logs d t 2026-01-01", 1, "has no run '2026-01-01'"),
        ("tasks test d tt 2026-01-01", 1, "Did you mean 't'"),
        ("tasks clear d -t zzz", 1, "matches no task"),
    ]:
        done = site.call(command)
        assert (done.status, done.out) == (status, ""), command
        assert message in done.err
    assert site.rows("backfill list") == site.rows("dags list-runs") == []


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("postgres://me:hunter2@127.0.0.1:{port}/x", "Can't use the database postgresql://me:***@127.0.0.1"),
        ("postgresql://me@127.0.0.1:{port}/x?password=hunter2", "Can't use the database"),
        ("postgresql://me:x@hunter2@127.0.0.1:{port}/x", "%40"),
        ("postgresql://me:hunter2@127.0.0.1:port/x", "not a database address"),
        ("mysql://me:hunter2@127.0.0.1/x", "'mysql' database"),
        ("sqlite:///no/such/folder/x.db", "not a folder"),
        ("sqlite:///dags/d.py", "not a database"),
        ("sqlite://", "nothing would be kept"),
    ],
)
def test_a_database_that_cannot_be_used_is_named_without_its_password(local, url, message):
    local.bash_dag("true")
    local.set(database_url=url.format(port=free_port()))
    done = local.call("dags list")
    assert done.status == 1
    assert message in done.err
    assert "hunter2" not in done.err


def test_outside_a_project_nothing_is_made(local, tmp_path):
    (here := tmp_path / "empty").mkdir()
    del local.env["MINISCHED_HOME"]
    with chdir(here):
        done = local.call("dags list")
    assert done.status == 1
    assert "minisched init" in done.err
    assert list(here.iterdir()) == []


def test_init_makes_a_private_project_that_runs(local, tmp_path):
    (here := tmp_path / "empty").mkdir()
    del local.env["MINISCHED_HOME"]
    with chdir(here):
        local.ok("init")
    assert "state=success" in local.run("scheduler --until-idle", cwd=here).out
    assert (here / ".minisched").stat().st_mode & 0o777 == 0o700
    assert (here / ".minisched/.gitignore").read_text() == "*\n"


def test_the_wheel_has_its_migrations_and_shadows_no_airflow(local, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(unpacked := tmp_path / "unpacked")
    assert sorted(path.name.partition("-")[0] for path in unpacked.iterdir()) == ["minisched", "scheduler"]
    script = "from scheduler.store.schema import MIGRATIONS as M; print(M); from scheduler.cli import main; main()"
    env = local.env | {"PYTHONPATH": str(unpacked)}
    out = subprocess.check_output([sys.executable, "-c", script, "db", "migrate"], env=env, cwd=local.home, text=True)
    assert out.startswith(f"{unpacked}/scheduler/migrations\nThe database")


def test_text_is_printed_whole_in_an_ascii_locale(local):
    local.ok("variables set city Zürich")
    ascii_only = local.env | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert local.run("variables get city", env=ascii_only, encoding="utf-8").out == "Zürich\n"


def test_the_shell_completes_commands_and_dag_ids(local):
    def completed(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" ")), "_MINISCHED_COMPLETE": "complete_bash"}
        return local.run("", env=local.env | words).out.split()

    assert (completed("minisched dags why "), (local.home / ".minisched/minisched.db").exists()) == ([], False)
    local.write("orders, mart = DAG('orders'), DAG('mart')")
    local.ok("dags list")
    assert completed("minisched backfill cr") == ["create"]
    assert completed("minisched backfill create --dag-id or") == ["orders"]

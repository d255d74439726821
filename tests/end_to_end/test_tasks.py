"""What a task sees, and how its attempts end."""

import os
import signal
from contextlib import closing

import psutil
import pytest

from scheduler.common.project import Project, Settings
from scheduler.process import claim, launcher
from tests.support.postgres import PASSWORD
from tests.support.site import Site, alive, until, without_command

RENDERS = {
    "ds": "2026-02-14",
    "ds_nodash": "20260214",
    "local_ds": "2026-02-14",
    "ts": "2026-02-14T00:00:00+00:00",
    "ts_nodash": "20260214T000000",
    "data_interval_start": "2026-02-14T00:00:00+00:00",
    "logical_date": "2026-02-14T00:00:00+00:00",
    "execution_date.add(days=2).in_timezone('Asia/Tokyo')": "2026-02-16T09:00:00+09:00",
    "data_interval_end": "2026-02-15T00:00:00+00:00",
    "data_interval_end | ds_nodash": "20260215",
    "prev_ds": "2026-02-13",
    "next_ds": "2026-02-15",
    "run_id": "scheduled__2026-02-14T00:00:00+00:00",
    "dag_run.run_id": "scheduled__2026-02-14T00:00:00+00:00",
    "macros.ds_add(ds, -14)": "2026-01-31",
    "macros.datetime.utcnow().year > 2025": "True",
    "dag.dag_id ~ task.task_id ~ ti.try_number ~ params.p": "dt1P",
}


def trigger_and_run(site, *flags):
    site.ok("dags trigger d -l 2026-01-01", *flags)
    site.until_idle()
    return site.tasks()


def test_templates_render_as_documented_and_tasks_test_records_nothing(local):
    local.bash_dag("".join(f"echo '{{{{ {name} }}}}'\n" for name in RENDERS), dag="params={'p': 'P'}")
    assert local.run("tasks test d t 2026-02-14").out.splitlines() == list(RENDERS.values())
    assert local.rows("dags list-runs") == []


def test_a_task_can_be_rendered_for_a_date_that_has_no_run(local):
    local.bash_dag("echo '{{ ds }}'")
    assert "echo '1999-12-31'" in local.ok("tasks render d t 1999-12-31").out
    assert local.rows("dags list-runs") == []


def test_a_callable_gets_the_same_values_and_local_ds_is_in_the_dags_zone(local):
    local.write("""
        import pendulum
        def show(first, ds, local_ds, word, **context):
            print(first, ds, local_ds, word, f"{context['data_interval_end']}", __import__("pickle").dumps(context["logical_date"]) > b"")
        with DAG("d", schedule="@daily", start_date=pendulum.datetime(2026, 1, 1, tz="Asia/Tokyo")):
            PythonOperator(task_id="t", python_callable=show, op_args=["{{ ds_nodash }}"], op_kwargs={"word": ["{{ 1 + 1 }}"]})
    """)
    assert (
        local.run("tasks test d t 2026-02-14").out
        == "20260214 2026-02-14 2026-02-15 ['2'] 2026-02-15T15:00:00+00:00 True\n"
    )


def test_conf_stays_text(local):
    local.bash_dag("echo {{ dag_run.conf.word | quote }} {{ params.word | quote }}")
    trigger_and_run(local, "-c", '{"word": "{{ ds }} \' $(touch x); é"}')
    assert local.log() == "{{ ds }} ' $(touch x); é {{ ds }} ' $(touch x); é\n"


@pytest.mark.parametrize("fork", [True, False], ids=["forked", "fresh interpreter"], scope="class")
class TestWaysOfEnding:
    @pytest.fixture(scope="class")
    @classmethod
    def shared(cls, fork, tmp_path_factory):
        with closing(Site(tmp_path_factory.mktemp("endings") / "project")) as site:
            yield site

    @pytest.fixture(scope="class")
    @classmethod
    def tasks(cls, shared, fork):
        shared.write(f"""
            import ctypes, threading
            if not {fork}:
                threading.Thread(target=time.sleep, args=[60], daemon=True).start()
            def raises(): raise ValueError("bad \\0 \\udcff row")
            calls = dict(raises=raises, exits=lambda: sys.exit(0), quits=lambda: os._exit(3), crashes=lambda: ctypes.string_at(0),
                         killed=lambda: os.kill(os.getpid(), 9), closes=lambda: os.closerange(3, 200), threads=lambda: print(threading.active_count()))
            commands = dict(fails="exit 4", skips="exit 99", undefined="{{{{ nope }}}}", shot="sleep 60 & kill -9 $$", binary="printf '\\\\xff'")
            with DAG("d"):
                for name, call in calls.items(): PythonOperator(task_id=name, python_callable=call)
                for name, command in commands.items(): BashOperator(task_id=name, bash_command=command)
        """)
        return trigger_and_run(shared)

    def test_an_ending_that_is_no_failure_has_its_state(self, tasks):
        assert {name: task["state"] for name, task in tasks.items() if task["state"] != "failed"} == {
            "exits": "success",
            "closes": "success",
            "threads": "success",
            "binary": "success",
            "skips": "skipped",
        }

    @pytest.mark.parametrize(
        ("name", "cause"),
        [
            ("raises", "ValueError: bad"),
            ("quits", "status 3"),
            ("crashes", "SIGSEGV"),
            ("killed", "SIGKILL"),
            ("fails", "status 4"),
            ("undefined", "'nope' is undefined"),
            ("shot", "SIGKILL"),
        ],
    )
    def test_a_failures_cause_is_recorded_and_logged(self, shared, tasks, name, cause):
        assert cause in tasks[name]["reason"]
        assert cause in shared.log(name)

    def test_a_traceback_names_the_users_file(self, shared, tasks):
        assert 'd.py", line' in shared.log("raises")

    def test_a_task_has_the_threads_that_its_file_started(self, shared, tasks, fork):
        assert shared.log("threads") == ("1\n" if fork else "2\n")


def test_each_attempt_has_a_log_and_sees_nothing_of_the_last(local):
    local.write("""
        seen = []
        def work(ti):
            seen.append(ti.try_number)
            print(seen, os.environ.get("LEFT"))
            os.environ["LEFT"] = "behind"
            assert ti.try_number == 3
        with DAG("d"):
            PythonOperator(task_id="t", python_callable=work, retries=2, retry_delay=0)
    """)
    assert trigger_and_run(local)["t"]["state"] == "success"
    assert [local.log("t", "2026-01-01", "--try", n).splitlines()[0] for n in (1, 2, 3)] == [
        f"[{n}] None" for n in (1, 2, 3)
    ]
    assert "it has had 3" in local.call("tasks logs d t 2026-01-01 --try 4").err


def test_logs_can_be_followed(local):
    local.bash_dag("echo one; until [ -e go ]; do sleep 0.02; done; echo two")
    local.ok("dags trigger d -l 2026-01-01")
    follower = local.start("tasks logs d t 2026-01-01 -f")
    local.scheduler()
    until(lambda: without_command(follower.text) == "one\n")
    local.touch("go")
    assert (follower.wait(30), without_command(follower.text)) == (0, "one\ntwo\n")


def test_a_timeout_ends_the_whole_tree_before_the_retry(local):
    escape = "(setsid bash -c 'trap \"\" TERM; echo $$ >> pids; sleep 60' &) ; sleep 60 & echo $! >> pids; wait"
    check = "for pid in $(cat pids); do ps -o stat= -p $pid | grep -qv Z && exit 1; done; exit 0"
    local.bash_dag(f"if [ -e pids ]; then {check}; fi; {escape}", task="execution_timeout=1, retries=1, retry_delay=0")
    assert trigger_and_run(local)["t"]["state"] == "success"
    assert "timed out" in local.log("t", "2026-01-01", "--try", 1)
    assert [alive(pid) for pid in local.lines("pids")] == [False, False]


def test_a_timeout_leaves_the_command_time_to_clean_up(local):
    local.bash_dag("trap 'sleep 0.3; echo cleaned > out' TERM; sleep 60 & wait", task="execution_timeout=0.5")
    assert "timed out" in trigger_and_run(local)["t"]["reason"]
    assert local.lines("out") == ["cleaned"]


def test_a_fork_that_left_the_session_ends_with_the_failed_attempt(local):
    local.write("""
        def work():
            done, tell = os.pipe()
            if not (pid := os.fork()):
                os.setsid(), os.write(tell, b"!"), time.sleep(60)
            os.read(done, 1)
            sys.exit(str(pid))
        with DAG("d"): PythonOperator(task_id="t", python_callable=work)
    """)
    pid = trigger_and_run(local)["t"]["reason"].split("'")[1]
    until(lambda: not alive(pid))


def test_a_timeout_also_ends_a_task_that_ignores_it_and_binds_tasks_test(local):
    local.write("""
        import signal
        def stubborn():
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            time.sleep(60)
        with DAG("d"):
            PythonOperator(task_id="t", python_callable=stubborn, execution_timeout=0.3)
    """)
    tried = local.start("tasks test d t 2026-01-01")
    assert "timed out" in trigger_and_run(local)["t"]["reason"]
    assert tried.wait(30) == 1
    assert "timed out" in tried.text


def test_clearing_a_running_task_stops_its_process_first(local):
    local.bash_dag("echo $$ >> pids; [ {{ ti.try_number }} = 2 ] || sleep 60")
    local.scheduler()
    local.ok("dags trigger d -l 2026-01-01")
    [pid] = until(lambda: local.lines("pids"))
    local.ok("tasks clear d")
    until(lambda: local.states() == ["success"])
    assert not alive(pid)


def test_a_flood_of_output_does_not_grow_the_scheduler_or_the_task(local):
    local.bash_dag("head -c 160000000 /dev/zero; ps -o rss= -p $PPID > rss")
    scheduler = psutil.Process(local.scheduler().pid)
    local.ok("dags trigger d -l 2026-01-01")
    until(lambda: local.states() == ["success"])
    [log] = (local.home / ".minisched/logs").rglob("*.log")
    assert log.stat().st_size == 160_000_000 + len(log.open("rb").readline())
    log.unlink()
    assert scheduler.memory_info().rss < 150e6
    assert int(local.lines("rss")[0]) * 1024 < 150e6


def test_tasks_do_not_inherit_the_database_password(local, postgres_url):
    local.set(database_url=postgres_url)
    local.env["COPY"] = postgres_url
    local.bash_dag("env; cat /proc/$PPID/environ")
    local.ok("dags trigger d -l 2026-01-01")
    logged = local.until_idle()
    assert "MINISCHED_DATABASE_URL=postgresql://tester@" in local.log()
    assert PASSWORD not in local.log() + logged


def test_where_forking_is_unsafe_every_child_is_a_fresh_interpreter(local, monkeypatch):
    monkeypatch.setattr(launcher.Launcher.__init__, "__kwdefaults__", {"fork": False})
    local.bash_dag("tr '\\0' ' ' < /proc/$PPID/cmdline")
    local.ok("dags backfill d -s 2026-01-01")
    assert "scheduler.child job" in local.log()


def test_a_killed_supervisor_costs_no_result(local):
    local.bash_dag("echo $PPID > pid; until [ -e go ]; do sleep 0.02; done")
    local.scheduler()
    local.ok("dags trigger d -l 2026-01-01")
    supervisor = psutil.Process(int(until(lambda: local.lines("pid"))[0])).ppid()
    os.kill(supervisor, signal.SIGKILL)
    until(lambda: not alive(supervisor))
    local.touch("go")
    until(lambda: local.states() == ["success"])
    assert local.tasks()["t"]["try_number"] == 1


def test_shell_tasks_share_a_runner_and_see_nothing_of_each_other(local):
    local.write("""
        SHOW = 'echo $PPID {{ ds }} $AIRFLOW_CTX_TASK_ID ${LEFT:-none} $(ls | wc -l) $(umask) >> $SITE/seen; '
        LEAVE = 'export LEFT=1; touch file; umask 77; sleep 60 >/dev/null 2>&1 & echo $! >> $SITE/left'
        with DAG("d", schedule="@daily", params={"files": [["x", "y"]]}):
            a, b = (BashOperator(task_id=name, bash_command=SHOW + LEAVE) for name in "ab")
            a >> b >> BashOperator(task_id="pop", bash_command="echo {{ params.files[0].pop() }} >> $SITE/popped")
            b >> BashOperator(task_id="stay", bash_command="setsid sleep 60 >/dev/null 2>&1 & echo $! >> $SITE/stay")
    """)
    local.ok("dags backfill d -s 2026-01-01 -e 2026-01-02 --max-active-runs 1")
    stayed = [int(pid) for pid in local.lines("stay") if alive(pid)]
    for pid in stayed:
        os.kill(pid, signal.SIGKILL)
    assert len(stayed) == 2
    assert not any(map(alive, local.lines("left")))
    assert local.lines("popped") == ["y", "y"]
    runners, dates, names, variables, file_counts, umasks = zip(*map(str.split, local.lines("seen")), strict=True)
    assert list(zip(dates, names, strict=True)) == [(f"2026-01-0{day}", name) for day in (1, 2) for name in "ab"]
    assert len(set(runners)) == 1
    assert set(variables) == {"none"}
    assert set(file_counts) == {"0"}
    assert len(set(umasks)) == 1


def test_a_runner_that_a_stop_may_reach_takes_no_other_attempt(local):
    local.bash_dag("echo $PPID >> runners; until [ -e go ]; do sleep 0.02; done")
    backfill = local.start("dags backfill d -s 2026-01-01 -e 2026-01-03 --max-active-runs 1")
    until(lambda: local.lines("runners"))
    (held,) = (project := Project(local.home, Settings())).claims.glob("*.run")
    assert claim.living_pid(project, held.stem, to_kill=True) == int(local.lines("runners")[0])
    local.touch("go")  # it ends before the signal comes
    assert backfill.wait(30) == 0
    first, second, third = local.lines("runners")
    assert first != second == third

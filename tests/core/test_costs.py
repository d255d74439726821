"""Guards on speed, as counts that don't depend on the clock."""

import subprocess
import sys
from contextlib import contextmanager

import pytest
import sqlalchemy as sa

from scheduler.actions import dags
from scheduler.common.workloads import Result
from scheduler.core.model.states import Reprocess
from scheduler.core.runs import dependencies
from tests.support.chains import deploy
from tests.support.sim import make_dag


@contextmanager
def statements(sim):
    def note(connection, cursor, statement, *_):
        if not statement.startswith("BEGIN"):
            seen.append(statement)

    seen = []
    sa.event.listen(sim.session.connection, "before_cursor_execute", note)
    yield seen
    sa.event.remove(sim.session.connection, "before_cursor_execute", note)


def test_an_idle_pass_is_one_statement_and_a_task_five_however_many_dags_there_are(sim):
    sim.deploy(
        *(make_dag(f"idle{index}", start_date="2030-01-01", is_paused_upon_creation=False) for index in range(50))
    )
    sim.deploy(make_dag(chain="a b"), live=True)
    sim.step()
    with statements(sim) as seen:
        sim.step()
    assert len(seen) == 1
    sim.executor.end(*sim.executor.running, Result.SUCCESS)
    with statements(sim) as seen:
        sim.engine.run_pass(sim.now)
    assert (len(seen) <= 5, sim.running) == (True, ["b 01-10"]), seen


def test_a_backfill_costs_under_eight_statements_for_a_run_of_three_tasks(sim):
    sim.deploy(make_dag(chain="a b c"))
    sim.backfill("2025-01-01", "2025-03-05", max_active_runs=16)
    with statements(sim) as seen:
        sim.drain()
    assert (len(sim.started), len(seen) < 7.75 * 64) == (192, True), len(seen)


def test_a_long_chain_costs_in_proportion_to_its_tasks(sim, monkeypatch):
    asked = []
    monkeypatch.setattr(
        dependencies, "verdict", lambda *args, real=dependencies.verdict: (asked.append(1), real(*args))[1]
    )
    sim.deploy(make_dag(chain=" ".join(f"t{index}" for index in range(100))), live=True)
    sim.drain()
    assert (len(sim.started), len(asked) <= 300) == (100, True)


def modules_after(site, command, loaded):
    script = f"import sys, atexit; atexit.register(lambda: print(*{loaded}, file=sys.stderr))"
    argv = [sys.executable, "-c", f"{script}; from scheduler.cli import main; main()", *command.split()]
    return subprocess.run(argv, env=site.env, capture_output=True, text=True, check=True).stderr.split()


@pytest.mark.parametrize(("command", "needs"), [("--version", ""), ("dags list-runs -o json", "sqlalchemy croniter")])
def test_a_command_imports_only_the_heavy_modules_that_it_needs(local, command, needs):
    heavy = "sqlalchemy alembic psycopg structlog jinja2 pendulum rich yaml cryptography jsonschema psutil croniter"
    heavy += " fastapi celery prometheus_client sqlalchemy.dialects.postgresql"
    local.ok("db migrate")
    loaded = f"(m for m in {heavy.split()} if m in sys.modules)"
    assert modules_after(local, command, loaded) == needs.split()


@pytest.mark.parametrize(
    ("command", "needs"), [("--help", "cli.db cli.serve"), ("db --help", "cli.db"), ("pools list", "common.project")]
)
def test_a_command_loads_only_its_own_group_and_help_no_project(local, command, needs):
    loaded = "(m for m in ('cli.db', 'cli.serve', 'common.project') if f'scheduler.{m}' in sys.modules)"
    assert modules_after(local, command, loaded) == needs.split()


def test_a_task_with_no_template_imports_nothing(local):
    local.write("""
        @task
        def step(n):
            print(sorted(set(sys.modules) - supervisors))
            return n
        supervisors = set()
        os.register_at_fork(after_in_child=lambda: supervisors.update(sys.modules))
        with DAG("d", schedule="@daily"): step(step(1))
    """)
    local.ok("dags backfill d -s 2026-01-01 -e 2026-01-01")
    assert (local.log("step"), local.log("step__1")) == ("[]\n", "[]\n")


def test_a_file_and_what_it_imports_are_loaded_once_for_many_tasks(local):
    local.write("with open('loads', 'a') as file: file.write('x\\n')", "heavy.py", header="")
    local.write("import heavy\nwith DAG('d', schedule='@daily'): BashOperator(task_id='t', bash_command='true')")
    local.ok("dags backfill d -s 2026-01-01 -e 2026-01-30")
    assert len(local.lines("loads")) == 2  # to read it, and to run it


def test_the_statements_of_a_pass_do_not_grow_with_the_windows_that_it_handles(sim):
    deploy(sim, "hours", schedule="@hourly", start_date="2025-01-01", max_windows_per_run=10_000)
    deploy(sim, "reader", "hours", schedule="@hourly", start_date="2025-01-01")
    deploy(sim, "waiting", "reader", schedule="@hourly", start_date="2025-01-01")
    for dag_id in ("hours", "reader"):
        sim.backfill("2025-01-01", "2025-03-31", dag_id, mark_success=True)
    sim.backfill("2025-01-01", "2025-03-31", "hours", reprocess=Reprocess.COMPLETED, cascade=True)
    with statements(sim) as seen:
        sim.step()
    assert (len(sim.running), len(seen) < 120) == (1, True), len(seen)
    dags.pause(sim.ws, "reader")
    with statements(sim) as seen:
        sim.step()
    assert len(seen) < 30

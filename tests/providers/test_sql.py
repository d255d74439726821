"""The real common.sql, postgres and sqlite providers, against real databases."""

import textwrap

import pytest

IMPORTS = """
from airflow.providers.common.sql.operators.sql import *
from airflow.providers.common.sql.operators.generic_transfer import GenericTransfer
from airflow.providers.common.sql.sensors.sql import SqlSensor
with DAG("d", default_args={"conn_id": "db"}):
    filled = SQLExecuteQueryOperator(task_id="fill", sql=["CREATE TABLE sales (day TEXT, cents INTEGER)", "INSERT INTO sales VALUES ('{{ ds }}', 5), ('x', 7)"])
"""


@pytest.fixture(params=["sqlite", "postgres"])
def run(request, inline, connect, tmp_path):
    """Run tasks after one that fills a table."""
    if request.param == "postgres":
        connect("db", request.getfixturevalue("postgres_url"))
    else:
        connect("db", conn_type="sqlite", host=str(tmp_path / "sales.db"))
    connect("other", conn_type="sqlite", host=str(tmp_path / "other.db"))
    return lambda tasks, **options: inline.run(IMPORTS + textwrap.indent(textwrap.dedent(tasks), "    "), **options)


def test_a_query_is_read_from_a_template_file_and_returns_its_rows(inline, run):
    (inline.home / "query.sql").write_text("SELECT cents FROM sales WHERE day = '{{ ds }}'")
    run("filled >> SQLExecuteQueryOperator(task_id='t', sql='query.sql')")
    assert inline.returned() == [(5,)]


def test_the_providers_and_a_connections_hook_are_looked_up_once_for_a_file(local, postgres_url):
    local.env["AIRFLOW_CONN_DB"] = postgres_url
    local.write("""
        from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
        from scheduler.sdk.execution import providers
        def look(context):
            with open(os.environ["SITE"] + "/known", "a") as file:
                hook = "airflow.providers.postgres.hooks.postgres"
                print(providers.installed.cache_info().currsize, hook in sys.modules, file=file)
        with DAG("d", schedule="@daily", default_args={"conn_id": "db", "sql": "SELECT 1", "pre_execute": look}):
            SQLExecuteQueryOperator(task_id="a") >> SQLExecuteQueryOperator(task_id="b")
    """)
    local.ok("dags backfill d -s 2026-01-01 -e 2026-01-01")
    assert local.lines("known") == ["2 False", "2 True"]


def test_checks_pass_and_fail_by_the_data(inline, run):
    states = run("""
        filled >> SQLColumnCheckOperator(task_id="columns", table="sales", column_mapping={"cents": {"min": {"geq_to": 5}}})
        filled >> SQLTableCheckOperator(task_id="table", table="sales", checks={"two": {"check_statement": "COUNT(*) = 2"}})
        filled >> SQLValueCheckOperator(task_id="t", sql="SELECT SUM(cents) FROM sales", pass_value=13)
    """)
    assert states == {"fill": "success", "columns": "success", "table": "success", "t": "failed"}
    assert "Pass value:13" in inline.reason()


def test_the_sensor_waits_for_a_row(run):
    states = run("""
        filled >> SqlSensor(task_id="there", sql="SELECT COUNT(*) FROM sales WHERE day = '{{ ds }}'", timeout=0)
        filled >> SqlSensor(task_id="absent", sql="SELECT COUNT(*) FROM sales WHERE day = 'y'", timeout=0, soft_fail=True)
    """)
    assert states == {"fill": "success", "there": "success", "absent": "skipped"}


@pytest.mark.parametrize("options", ["", "page_size=1, deferrable=True"])
def test_a_transfer_copies_rows_to_another_database(inline, run, options):
    run(f"""
        copy = GenericTransfer(task_id="copy", source_conn_id="db", destination_conn_id="other", sql="SELECT * FROM sales ORDER BY cents",
                               destination_table="copied", preoperator="CREATE TABLE IF NOT EXISTS copied (day, cents INTEGER)", {options})
        filled >> copy >> SQLExecuteQueryOperator(task_id="t", conn_id="other", sql="SELECT * FROM copied")
    """)
    assert inline.returned() == [("2026-01-01", 5), ("x", 7)]


def test_a_query_chooses_a_branch(run):
    states = run("""
        branch = BranchSQLOperator(task_id="t", sql="SELECT COUNT(*) FROM sales", follow_task_ids_if_true=["yes"], follow_task_ids_if_false=["no"])
        filled >> branch >> [EmptyOperator(task_id="yes"), EmptyOperator(task_id="no", trigger_rule="none_failed")]
    """)
    assert states == {"fill": "success", "t": "success", "yes": "success", "no": "skipped"}


def test_a_providers_operator_can_be_mapped(inline, run):
    run("""
        rows = SQLExecuteQueryOperator.partial(task_id="rows").expand(sql=["SELECT MIN(cents) FROM sales", "SELECT '{{ ds }}'"])
        filled >> rows
        task(task_id="t")(lambda found: found)(rows.output)
    """)
    assert inline.returned() == [[(5,)], [("2026-01-01",)]]


def test_a_providers_own_form_of_task_keeps_conf_as_text(inline, run):
    run(
        """
        @task.sql
        def t(params): return "SELECT '{{ ds }}', '" + params["word"] + "'"
        filled >> t()
        """,
        conf={"word": "{{ 6 * 7 }}"},
    )
    assert inline.returned() == [("2026-01-01", "{{ 6 * 7 }}")]


def test_a_hook_is_found_by_its_connections_type_and_speaks_its_dialect(inline, connect, postgres_url):
    connect("db", postgres_url)
    inline.run("""
        @task
        def t():
            hook = BaseHook.get_hook("db")
            hook.run("CREATE TABLE kept (id INTEGER PRIMARY KEY, word TEXT)")
            for word in ("old", "new"):
                hook.insert_rows("kept", [(1, word)], target_fields=["id", "word"], replace=True, replace_index="id")
            return [type(hook).__name__, type(hook.dialect).__name__, hook.get_records("SELECT * FROM kept")]
        with DAG("d"): t()
    """)
    assert inline.returned() == ["PostgresHook", "PostgresDialect", [(1, "new")]]


def test_a_connection_whose_provider_is_absent_names_the_package(inline, connect):
    connect("db", "mssql://127.0.0.1")
    inline.run(IMPORTS)
    assert "apache-airflow-providers-microsoft-mssql" in inline.reason("fill")


def test_postgres_operator_takes_its_old_arguments(inline, connect, postgres_url):
    connect("db", postgres_url)
    inline.run("""
        from airflow.providers.postgres.operators.postgres import PostgresOperator
        with DAG("d", default_args={"postgres_conn_id": "db"}):
            PostgresOperator(task_id="t", sql="SHOW statement_timeout", runtime_parameters={"statement_timeout": "3000ms"})
    """)
    assert inline.returned() == [("3s",)]


def test_sqlite_operator_has_its_default_connection_and_can_be_mapped(inline, connect, tmp_path):
    connect("sqlite_default", conn_type="sqlite", host=str(tmp_path / "a.db"))
    states = inline.run("""
        from airflow.operators.sqlite_operator import SqliteOperator
        with DAG("d"):
            SqliteOperator(task_id="t", sql="SELECT '{{ ds }}'")
            SqliteOperator.partial(task_id="mapped", sqlite_conn_id="sqlite_default").expand(sql=["SELECT 1"])
    """)
    assert states == {"t": "success", "mapped[0]": "success"}
    assert inline.returned() == [("2026-01-01",)]

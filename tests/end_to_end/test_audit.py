"""Finding out who did what."""

import socket


def test_who_cleared_a_task(site):
    site.bash_dag("true")
    site.ok("dags backfill d -s 2026-01-01 --note", "first load")
    assert "would be cleared" in site.ok("tasks clear d --dry-run").err and site.states() == ["success"]
    site.ok("tasks clear d --note", "bad source")
    assert site.call("tasks mark d nothing 2026-01-01 success").status == 1
    site.ok("variables set api_key hunter22")

    cleared, created = site.rows("audit list --dag-id d")
    assert cleared["actor"].endswith(f"@{socket.gethostname()}") and created["note"] == "first load"
    wanted = {"via": "cli", "action": "tasks clear", "target": "t in backfill__2026-01-01T00:00:00+00:00"}
    assert cleared == cleared | wanted | {"note": "bad source"}
    assert "api_key" in (text := site.ok("audit list").out) and "hunter22" not in text
    assert site.rows("audit list --since 2100-01-01") == []


def test_what_a_task_changes_is_recorded_as_that_tasks(local):
    local.write(
        """
        with DAG("other"): EmptyOperator(task_id="t")
        with DAG("d"):
            PythonOperator(task_id="set", python_callable=lambda: Variable.set("k", "v")) >> TriggerDagRunOperator(task_id="go", trigger_dag_id="other")
        """
    )
    local.ok("dags trigger d")
    local.until_idle()
    found = [(row["via"], row["action"]) for row in local.rows("audit list")]
    assert found == [("task d.go", "dags trigger"), ("task d.set", "variables set"), ("cli", "dags trigger")]


def test_a_mistyped_dag_is_refused_and_a_deleted_one_is_not(local):
    local.write("dag = DAG('orders')\nold = DAG('old')")
    assert local.rows("audit list --dag-id orders") == []
    assert (done := local.call("audit list --dag-id ordrs")).status == 1 and "Did you mean 'orders'?" in done.err
    local.write("dag = DAG('orders')")
    local.ok("dags delete old --yes")
    assert [row["action"] for row in local.rows("audit list --dag-id old")] == ["dags delete"]

"""Assets, with real files and processes."""


def test_a_backfill_with_no_scheduler_starts_one_run_downstream_once_there_is_one(site):
    site.bash_dag("true", task="outlets=[Asset('orders')]")
    site.bash_dag(
        "echo {{ data_interval_start | ds }} {{ data_interval_end | ds }} "
        "{{ triggering_asset_events['orders'] | length }} >> read",
        dag_id="report",
        schedule="[Asset('orders')]",
        dag="is_paused_upon_creation=False",
    )
    assert site.run("dags backfill d -s 2026-01-01 -e 2026-01-03").status == 0
    assert "A run is due for the updates to: orders." in site.ok("dags why report").out
    site.until_idle()
    assert site.lines("read") == ["2026-01-01 2026-01-04 3"]
    (row,) = site.rows("assets list")
    assert (row["name"], row["producing_tasks"], row["scheduled_dags"]) == ("orders", ["d.t"], ["report"])


def test_a_test_run_reads_what_the_real_source_of_an_event_returned(local):
    local.write("""
        with DAG("d", schedule="@daily", start_date=START): task(lambda: "exported", task_id="t", outlets=[Asset("a")])()
        with DAG("e"):
            @task(inlets=[Asset("a")])
            def t(inlet_events): print("got", inlet_events[0][-1].source_task_instance.xcom_pull())
            t()
    """)
    local.ok("dags backfill d -s 2026-01-01")
    assert "got exported" in local.ok("dags test e").out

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

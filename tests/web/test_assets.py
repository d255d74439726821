"""The API's assets, through Airflow's own client."""

import airflow_client.client as airflow
import pytest

from scheduler import Asset
from tests.support.sim import make_dag
from tests.support.web import TOKEN


@pytest.fixture
def api(sim, web):
    orders = Asset("orders", "s3://lake/orders")
    sim.deploy(make_dag(task={"outlets": [orders]}))
    sim.deploy(make_dag("e", [orders]), live=True)
    with airflow.ApiClient(airflow.Configuration(host=str(web.base_url), access_token=TOKEN)) as client:
        yield airflow.AssetApi(client)


def test_an_asset_is_listed_with_its_dags(sim, api):
    sim.deploy(make_dag("other"))
    (asset,) = api.get_assets(name_pattern="ord%").assets
    assert [task.dag_id for task in asset.producing_tasks] == ["d"]
    assert [dag.dag_id for dag in asset.scheduled_dags] == ["e"]
    assert api.get_asset(asset.id) == asset
    assert api.get_assets(dag_ids=["other"]).total_entries == 0


def test_an_event_names_its_source_and_the_run_that_it_started(sim, api):
    sim.trigger("2026-01-01")
    sim.drain()
    (event,) = api.get_asset_events(source_dag_id="d", source_map_index=-1).asset_events
    assert [(run.dag_id, run.state) for run in event.created_dagruns] == [("e", "success")]


def test_a_posted_event_starts_a_run(sim, api, web):
    asset_id = api.get_assets().assets[0].id
    api.create_asset_event(airflow.CreateAssetEventsBody(asset_id=asset_id, extra={"rows": 3}))
    assert sim.windows("e") == [(sim.now, sim.now)]
    assert "On updates to orders" in web.get("/dags/e").text


def test_bad_requests_are_refused(api, web):
    assert web.post("/api/v2/assets/events", json={"asset_id": 99}).status_code == 404
    assert web.get("/api/v2/assets", headers={"Authorization": ""}).status_code == 401

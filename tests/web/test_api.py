import airflow_client.client as airflow
import pytest

from tests.support import chains
from tests.support.sim import at, make_dag
from tests.support.web import TOKEN, start_mapped, write_log

RANGE = {"dag_id": "d", "from_date": "2026-01-01T00:00:00Z", "to_date": "2026-01-03T00:00:00Z"}


@pytest.fixture
def client(web):
    with airflow.ApiClient(airflow.Configuration(host=str(web.base_url), access_token=TOKEN)) as client:
        yield client


def refusal(call, *args):
    with pytest.raises(airflow.ApiException) as caught:
        call(*args)
    return caught.value.status


def test_airflows_own_client_drives_a_backfill(sim, client):
    sim.deploy(make_dag())
    api = airflow.BackfillApi(client)
    body = airflow.BackfillPostBody(**RANGE, max_active_runs=1, dag_run_conf={"full": True}, run_backwards=True)
    assert [row.logical_date.day for row in api.create_backfill_dry_run(body).backfills] == [3, 2, 1]
    assert api.list_backfills("d").total_entries == 0

    made = api.create_backfill(body)
    assert (made.from_date, made.dag_run_conf, made.is_paused) == (at("2026-01-01"), {"full": True}, False)
    assert (sim.running, refusal(api.create_backfill, body)) == (["t 01-03"], 409)
    assert api.pause_backfill(made.id).is_paused
    sim.finish("t 01-03")
    assert (sim.running, api.unpause_backfill(made.id).is_paused, sim.running) == ([], False, ["t 01-02"])
    assert api.cancel_backfill(made.id).completed_at == api.get_backfill(made.id).completed_at == sim.now
    assert (refusal(api.pause_backfill, made.id), refusal(api.get_backfill, 99)) == (409, 404)

    second = api.create_backfill(body)
    page = api.list_backfills("d", limit=1, order_by=["-id"])
    assert ([row.id for row in page.backfills], page.total_entries) == ([second.id], 2)
    assert [row.id for row in api.list_backfills("d", offset=1).backfills] == [second.id]
    assert refusal(api.create_backfill, airflow.BackfillPostBody(**RANGE | {"dag_id": "other"})) == 404


def test_airflows_own_client_reads_dags_runs_and_tasks(sim, client):
    sim.deploy(make_dag(chain="a b", tags=["etl"]), make_dag("e_f", None))
    dags, runs, tasks = airflow.DAGApi(client), airflow.DagRunApi(client), airflow.TaskInstanceApi(client)
    assert [dag.dag_id for dag in dags.get_dags(order_by=["-dag_id"]).dags] == ["e_f", "d"]
    for query, found in (({"tags": ["etl"]}, "d"), ({"dag_id_pattern": "x | E%f"}, "e_f"), ({"offset": 1}, "e_f")):
        assert [dag.dag_id for dag in dags.get_dags(**query).dags] == [found]
    dag = dags.get_dag("d")
    assert (dag.timetable_description, dag.next_dagrun_run_after) == ("Every day at 00:00 (UTC)", at("2026-01-11"))
    assert not dags.patch_dag("e_f", airflow.DAGPatchBody(is_paused=False), update_mask=["is_paused"]).is_paused
    assert dags.get_dags(paused=True).total_entries == 1

    body = airflow.TriggerDAGRunPostBody(logical_date=at("2026-01-05"), dag_run_id="mine/1", conf={"n": 1})
    run = runs.trigger_dag_run("d", body)
    assert (run.state, run.data_interval_end, run.conf) == ("queued", at("2026-01-06"), {"n": 1})
    assert refusal(runs.trigger_dag_run, "d", body) == 409
    sim.backfill("2026-01-01", "2026-01-02", task_regex="a")
    sim.finish("a 01-01")
    assert runs.get_dag_run("d", "mine/1").state == "running"
    (partial,) = runs.get_dag_runs("~", state=["success"]).dag_runs
    assert (partial.logical_date, partial.note) == (at("2026-01-01"), "partial: some of its tasks were left out")
    page = runs.get_dag_runs("d", logical_date_gt=at("2026-01-01"), order_by=["-logical_date"], limit=1)
    assert ([run.dag_run_id for run in page.dag_runs], page.total_entries) == (["mine/1"], 2)
    assert runs.get_dag_runs("d", run_type=["backfill"], run_id_pattern="01-02").total_entries == 1

    found = tasks.get_task_instances("d", "mine/1").task_instances
    assert [(task.task_id, task.state, task.try_number) for task in found] == [("a", "running", 1), ("b", None, 0)]
    assert tasks.get_task_instances("~", "~", state=["skipped"], task_id="b").total_entries == 2
    assert (refusal(tasks.get_task_instances, "d", "nope"), refusal(runs.get_dag_runs, "nope")) == (404, 404)
    health = airflow.MonitorApi(client).get_health()
    assert (health.metadatabase.status, health.scheduler.status) == ("healthy", "unhealthy")


def test_a_bad_request_gets_a_4xx_that_names_the_cause(sim, web):
    sim.deploy(make_dag())
    deep = "[" * 300 + "]" * 300
    head = '{"dag_id": "d", "from_date": "2026-01-01", "to_date": "2026-01-02", '
    for request, body, status, says in [
        ("POST backfills", head + '"max_active_runs": 0}', 422, "max_active_runs"),
        ("POST backfills", head + '"max_active_run": 2}', 422, "max_active_run"),
        ("POST backfills", head + '"dag_run_conf": {"a": NaN}}', 422, "not valid JSON"),
        ("POST backfills", head + '"dag_run_conf": {"a": "\\ud800"}}', 422, "not valid JSON"),
        ("POST backfills", head + f'"dag_run_conf": {{"a": {deep}}}}}', 422, "levels deep"),
        ("POST backfills", head + f'"dag_run_conf": {{"a": "{"x" * 70000}"}}}}', 422, "the limit is"),
        ("POST backfills", head + f'"dag_run_conf": {{"a": "{"x" * 600000}"}}}}', 413, "512 KiB"),
        ("POST backfills", head.replace("2026-01-01", "01/02/2026")[:-2] + "}", 422, "ambiguous"),
        ("POST backfills/dry_run", head.replace("2026-01-01", "2026-01-09")[:-2] + "}", 422, "Swap the dates"),
        ("POST backfills", head.replace('"d"', '"\\u0000\\ud800"')[:-2] + "}", 404, "There is no DAG"),
        ("POST backfills", "{", 422, "JSON"),
        ("POST dags/d/dagRuns", '{"logical_date": null, "note": "hi"}', 422, "note"),
        ("POST dags/d/dagRuns", '{"logical_date": null, "dag_run_id": "a\\nb"}', 422, "printable"),
        ("GET backfills", None, 422, "dag_id"),
        ("GET backfills/99999999999999999999", None, 422, "backfill_id"),
        ("GET dags/d/dagRuns?order_by=conf", None, 422, "logical_date"),
        ("GET dags/d/dagRuns?state=done", None, 422, "success"),
        ("GET dags/d/dagRuns?bundle_version=1", None, 422, "bundle_version"),
        ("GET dags/d/dagRuns?offset=-1", None, 422, "offset"),
        ("GET dags/%00", None, 404, "There is no DAG"),
        ("DELETE dags/d", None, 405, "Not Allowed"),
    ]:
        method, path = request.split()
        reply = web.request(method, f"/api/v2/{path}", content=body, headers={"Content-Type": "application/json"})
        assert (reply.status_code, says in str(reply.json()["detail"])) == (status, True), (request, reply.text)
    assert web.get("/api/v2/dags/d/dagRuns?run_id_pattern=%00%5C").json()["total_entries"] == 0
    assert (sim.runs(), web.get("/api/v2/backfills?dag_id=d").json()["total_entries"]) == ([], 0)


def test_airflows_own_client_clears_marks_and_reads_a_log(sim, client):
    sim.deploy(make_dag(chain="a b"))
    api = airflow.TaskInstanceApi(client)
    sim.trigger("2026-01-02")
    sim.drain("a 01-02")
    sim.trigger("2026-01-01", run_id="one/two")
    write_log(sim, "first\n")
    log = api.get_log("d", "one/two", "a", 1)
    write_log(sim, "second\n")
    sim.fail("a 01-01")
    rest = api.get_log("d", "one/two", "a", 1, token=log.continuation_token)
    assert [line.event for part in (log, rest) for line in part.content.actual_instance] == ["first", "second"]
    assert (rest.continuation_token, refusal(api.get_log, "d", "one/two", "a", 2)) == (None, 404)

    def clear(**given):
        found = api.post_clear_task_instances("d", airflow.ClearTaskInstancesBody(dag_run_id="one/two", **given))
        return [f"{task.task_id} {task.logical_date:%d}" for task in found.task_instances]

    only_a = [airflow.ClearTaskInstancesBodyTaskIdsInner("a")]
    assert (clear(task_ids=only_a, include_future=True), sim.running) == (["a 01", "a 02"], [])
    assert (clear(dry_run=False), sim.running) == (["a 01", "b 01"], ["a 01-01"])
    assert refusal(lambda: clear(dry_run=False, only_failed=False, prevent_running_task=True)) == 409
    sim.fail("a 01-01")

    body = airflow.PatchTaskInstanceBody(new_state="success", note="checked")
    (marked,) = api.patch_task_instance("d", "one/two", "a", body).task_instances
    assert (marked.state, marked.note, sim.running) == ("success", "marked as success by hand: checked", ["b 01-01"])
    assert api.get_task_instance("d", "one/two", "b").state == "running"
    assert refusal(api.patch_task_instance_by_map_index, "d", "one/two", "a", 3, body) == 404


def test_one_copy_of_a_mapped_task_is_marked_or_cleared_alone(sim, web):
    start_mapped(sim, 3)
    sim.drain()
    run = "/api/v2/dags/d/dagRuns/2026-01-01"
    web.patch(f"{run}/taskInstances/load/2", json={"new_state": "failed"}).raise_for_status()
    assert [row["state"] for row in sim.task_rows("2026-01-01")] == ["success", "success", "failed"]
    body = {"task_ids": [["load", 1]], "only_failed": False, "dry_run": False}
    assert web.post("/api/v2/dags/d/clearTaskInstances", json=body).json()["total_entries"] == 1
    assert sim.running == ["load[1] 01-01"]


def test_the_backfill_routes_take_minischeds_own_options(sim, web):
    chains.deploy(sim, "d", max_windows_per_run=3)
    chains.deploy(sim, "mart", "d")
    body = RANGE | {"cascade": True, "windows_per_run": 2, "note": "why"}
    planned = web.post("/api/v2/backfills/dry_run", json=body).json()["backfills"]
    assert [row["dag_id"] for row in planned] == ["d"] * 3 + ["mart"] * 3
    made = web.post("/api/v2/backfills", json=body).json()
    assert (made["cascade"], made["note"], sim.running) == (True, "why", ["d 01-01", "d 01-03"])
    later = {"dag_id": "d", "from_date": "2026-01-05", "to_date": "2026-01-06", "mark_success": True}
    assert web.post("/api/v2/backfills", json=later).json()["state"] == "success"


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ("backfills?dag_id=d&dag_id=e", 422),
        ("dags?paused=true&paused=false", 422),
        ("dags/d/dagRuns/~/taskInstances?task_id=t&task_id=u", 422),
        ("dags/d/dagRuns/r/taskInstances/t/logs/1?map_index=0&map_index=1", 422),
        ("dags/d/dagRuns?state=failed&state=success&order_by=id&order_by=state", 200),
    ],
)
def test_only_a_list_may_be_repeated_in_a_query(sim, web, query, status):
    sim.deploy(make_dag())
    reply = web.get(f"/api/v2/{query}")
    assert (reply.status_code, "takes one value" in reply.text) == (status, status == 422)

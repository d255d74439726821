"""The real postgres provider's spelling of asset URIs, also over what was stored without it."""

from contextlib import contextmanager
from unittest import mock

import pytest

from scheduler.actions import assets
from scheduler.sdk import assets as declared

SHORT, FULL = "postgres://db/w/public/orders", "postgres://db:5432/w/public/orders"
FILE = """
SHORT, FULL = {short!r}, {full!r}
with DAG("d", schedule="@daily", start_date=START): {operator}(task_id="t", outlets=[{outlet}])
with DAG("other"): EmptyOperator(task_id="t", outlets=[Asset("other")], inlets=[{also}])
with DAG("reader", schedule={inlet} & Asset("other"), is_paused_upon_creation=False):
    @task(inlets=[{inlet}])
    def read(inlet_events, triggering_asset_events):
        note([len(triggering_asset_events), len(triggering_asset_events[{inlet}]), len(inlet_events[0])])
    read()
"""


def source(outlet, inlet, also="", runs_code=True):
    operator = "(lambda **options: task(lambda: None, **options)())" if runs_code else "EmptyOperator"
    return FILE.format(short=SHORT, full=FULL, outlet=outlet, inlet=inlet, also=also, operator=operator)


@contextmanager
def without_providers():
    with mock.patch.object(declared, "_providers_uri", lambda uri: uri):
        yield


def read(inline):
    """Complete the reader's condition, and return how many assets, new events and events in all it saw."""
    inline.sim.trigger(dag_id="other")
    inline.drain()
    return inline.notes


@pytest.mark.parametrize(
    "inlet",
    ["Asset(FULL)", "Asset.ref(uri=FULL)", "Asset(SHORT.replace('postgres', 'postgresql'))", "Asset('o', FULL)"],
)
def test_two_spellings_are_one_asset(inline, inlet):
    inline.run(source("Asset(SHORT)", inlet))
    assert read(inline) == [[2, 1, 1]]
    assert [view.asset.uri for view in assets.list_assets(inline.sim.ws)] == [FULL, "other"]


def test_a_uri_that_the_provider_does_not_take_stays_as_it_is(inline):
    assert (
        inline.spec("with DAG('d', schedule=Asset('postgres://db/t')): pass").input_assets[0].uri == "postgres://db/t"
    )


SPELLED_ALIKE = [
    ("Asset(SHORT)", "Asset(SHORT)", ""),
    ("Asset('orders', SHORT)", "Asset.ref(uri=SHORT)", ""),
    ("Asset('orders')", "Asset(SHORT)", "Asset('orders', SHORT)"),
    ("Asset(SHORT)", "Asset.ref(name='orders')", "Asset('orders', SHORT), Asset(FULL)"),
]


@pytest.mark.parametrize("names", SPELLED_ALIKE, ids=str)
def test_an_event_that_was_stored_in_the_old_spelling_still_counts(inline, names):
    with without_providers():
        inline.load(source(*names))
        inline.run()
    inline.run(source(*names), date="2026-01-02")
    assert read(inline) == [[2, 2, 2]]


@pytest.mark.parametrize("names", SPELLED_ALIKE, ids=str)
@pytest.mark.parametrize("stale", ["d", "reader"])
def test_no_update_is_lost_while_only_some_dags_have_been_read_anew(inline, names, stale):
    with without_providers():
        inline.load(source(*names, runs_code=False))
    old = inline.dags
    with mock.patch.object(inline.sim, "deploy"):
        inline.load(source(*names, runs_code=False))
    inline.sim.deploy(*(inline.dags | {stale: old[stale]}).values(), path="d.py")
    inline.run()
    assert read(inline) == [[2, 1, 1]]


def test_two_stored_assets_share_their_events_once_their_uris_agree(inline):
    with without_providers():
        inline.run(source("Asset(SHORT)", "Asset(FULL)"))
    inline.load(source("Asset(SHORT)", "Asset(FULL)"))
    written = next(view for view in assets.list_assets(inline.sim.ws) if view.asset.name == SHORT)
    assets.create_event(inline.sim.ws, written.asset.id, {})
    assert (read(inline), written.scheduled_dags) == ([[2, 1, 2]], ["reader"])


def test_a_named_asset_has_the_events_that_were_stored_under_the_other_spelling(inline):
    with without_providers():
        inline.run(source("Asset(FULL)", "Asset('orders', SHORT)"))
    inline.run(source("Asset(FULL)", "Asset('orders', SHORT)"), date="2026-01-02")
    assert read(inline) == [[2, 1, 2]]

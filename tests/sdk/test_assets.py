"""Assets in DAG files, and what tasks see of their events."""

import pytest

from scheduler.common.codec import decode, encode
from scheduler.common.errors import Invalid
from scheduler.common.workloads import Outcome
from scheduler.core.model.spec import DagSpec

LIVE = "is_paused_upon_creation=False"


@pytest.mark.parametrize(
    ("schedule", "condition"),
    [
        ("a", "a"),
        ("[a, b]", "a & b"),
        ("{b, a}", "a & b"),
        ("a | b | c", "a | b | c"),
        ("[a | b]", "a | b"),
        ("a & (b | c)", "a & (b | c)"),
        ("AssetAny(a, AssetAll(b, c))", "a | (b & c)"),
        ("AssetOrTimeSchedule(timetable=CronTriggerTimetable('@daily', timezone='UTC'), assets=a | b)", "a | b"),
        ("[]", "None"),
    ],
)
def test_a_schedule_becomes_a_condition(inline, schedule, condition):
    spec = inline.spec(f"a, b, c = map(Asset, 'abc')\nwith DAG('d', schedule={schedule}): pass")
    assert str(spec.asset_condition) == condition
    assert decode(DagSpec, encode(spec)) == spec


def test_a_spec_names_what_it_reads_and_writes(inline):
    spec = inline.spec("""
        with DAG('d', schedule=[Asset('b')]):
            EmptyOperator(task_id='t', inlets=[Asset('a'), object()], outlets=Asset('c'))
    """)
    assert sorted(asset.name for asset in spec.input_assets) == ["a", "b"]
    assert [asset.name for asset in spec.output_assets] == ["c"]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("Asset('a', watchers=[object()])", "watchers"),
        ("Asset('')", "printable text"),
        ("Asset('a', extra={'at': START})", "must be JSON"),
        ("DAG('d', schedule=['s3://a'])", "is no asset"),
        ("AssetOrTimeSchedule(timetable='@daily', assets=[Asset('a')])", "takes a timetable"),
    ],
)
def test_a_bad_declaration_is_refused(inline, source, words):
    with pytest.raises(Invalid, match=words):
        inline.load(source)


def test_a_password_is_dropped_from_a_uri(inline):
    spec = inline.spec("with DAG('d', schedule=Asset('postgres://me:secret@db/orders')): pass")
    assert sorted(asset.name for asset in spec.input_assets) == ["postgres://db/orders"]


def test_extra_reaches_the_run_that_it_triggers(inline):
    inline.run(f"""
        from airflow.sdk import Asset, Metadata
        a, b = Asset('a', 's3://lake/a'), Asset('b')
        with DAG('d', schedule='@daily', start_date=START):
            @task(outlets=[a, b])
            def t(outlet_events):
                outlet_events[a].extra = {{'rows': 1}}
                yield Metadata(b, {{'rows': 2}})
                return 'returned'
            t()
        with DAG('e', schedule=[a, b], {LIVE}):
            @task
            def read(triggering_asset_events, when):
                note({{asset.uri: [event.extra for event in events] for asset, events in triggering_asset_events.items()}})
                note(triggering_asset_events[a][0].source_task_instance.xcom_pull('t'))
                note(when)
            read(when='{{{{ (triggering_asset_events.values() | first | first).source_dag_run.data_interval_start | ds }}}}')
    """)
    assert inline.notes == [{"s3://lake/a": [{"rows": 1}], "b": [{"rows": 2}]}, "returned", "2026-01-01"]


def test_an_events_source_gives_its_own_value(inline):
    inline.run("""
        a = Asset('a')
        with DAG('d'):
            export = task(lambda n: n, task_id='export', outlets=[a])
            export.expand(n=[1, None, 3]) >> task(lambda: 'sent', task_id='notify')()
        with DAG('e', schedule=[a]):
            @task(inlets=[a])
            def read(inlet_events):
                note([event.source_task_instance.xcom_pull(default='none') for event in inlet_events[a]])
            read()
    """)
    inline.sim.trigger(dag_id="e")
    inline.drain()
    assert inline.notes == [[1, "none", 3]]


def test_airflow_2s_names_work(inline):
    inline.run(f"""
        from airflow import Dataset
        from airflow.datasets import DatasetAlias, DatasetAny
        from airflow.datasets.metadata import Metadata
        from airflow.timetables.datasets import DatasetOrTimeSchedule
        a = Dataset('s3://lake/a', {{'team': 'x'}})
        with DAG('d'):
            EmptyOperator(task_id='t', outlets=[a])
        with DAG('e', schedule=DatasetAny(a, DatasetAlias('b')), {LIVE}):
            @task
            def read(**context):
                note({{uri: events[0].source_dag_id for uri, events in context['triggering_dataset_events'].items()}})
            read()
    """)
    assert inline.notes == [{"s3://lake/a": "d"}]


def test_an_alias_triggers_its_own_readers_and_the_assets(inline):
    inline.run(f"""
        alias = AssetAlias('files')
        with DAG('d'):
            @task(outlets=[alias])
            def t(outlet_events):
                outlet_events[alias].add(Asset('x'), extra={{'n': 1}})
                yield Metadata(Asset('y'), {{'n': 2}}, alias=alias)
            t()
        for name, on in (('by_alias', alias), ('by_asset', Asset('y'))):
            with DAG(name, schedule=on, {LIVE}):
                @task(inlets=[on])
                def read(dag, inlets, inlet_events):
                    note([dag.dag_id, [event.extra['n'] for event in inlet_events[inlets[0]]]])
                read()
    """)
    assert sorted(inline.notes) == [["by_alias", [1, 2]], ["by_asset", [2]]]


def test_each_copy_of_a_mapped_task_sends_an_event(inline):
    inline.run("""
        a = Asset('a')
        with DAG('d'):
            @task(outlets=[a], max_active_tis_per_dag=1)
            def write(n):
                yield Metadata(a, {'n': n})
            @task(inlets=[a])
            def read(inlet_events):
                note([event.extra['n'] for event in inlet_events[a].ascending(False).limit(2)])
                note(inlet_events[a][-1].source_map_index)
            write.expand(n=[5, 6, 7]) >> read()
    """)
    assert inline.notes == [[7, 6], 2]


def test_a_template_looks_up_an_inlet_by_its_uri(inline):
    inline.run("""
        a = Asset('a', 's3://lake/a')
        with DAG('d'):
            read = task(lambda count: note(count), task_id='read', inlets=[a])
            EmptyOperator(task_id='t', outlets=[a]) >> read("{{ inlet_events.for_asset(uri='s3://lake/a') | length }}")
    """)
    assert inline.notes == ["1"]


def test_an_operator_may_yield_and_then_exit(inline):
    inline.run(f"""
        class Writer(BaseOperator):
            def execute(self, context):
                yield Metadata(Asset('x'), alias='files')
                sys.exit(0)
        with DAG('d'):
            Writer(task_id='t', outlets=[AssetAlias('files')])
        with DAG('e', schedule=Asset('x'), {LIVE}):
            EmptyOperator(task_id='t')
    """)
    assert list(inline.sim.states("e").values()) == ["success"]


def test_extra_that_is_no_json_fails_the_task(inline):
    inline.run("""
        with DAG('d'):
            @task(outlets=[Asset('a')])
            def t():
                yield Metadata(Asset('a'), {'at': START})
            t()
    """)
    assert "must be JSON" in inline.reason()


def test_updates_survive_the_way_to_the_scheduler(inline):
    inline.load("with DAG('d'): EmptyOperator(task_id='t', outlets=[Asset('a', extra={'k': [1]})])")
    inline.sim.trigger()
    inline.sim.step()
    outcome = inline.attempt(*inline.sim.executor.running.values())
    assert outcome.asset_updates
    assert decode(Outcome, encode(outcome)) == outcome


def test_the_decorator_declares_an_asset_and_its_dag(inline):
    inline.run(f"""
        from airflow.sdk import asset
        @asset(schedule=None, uri='s3://lake/d')
        def d(self):
            note(self.uri)
        @asset.multi(schedule=d, outlets=[Asset('x'), Asset('y')], {LIVE})
        def split(d, context):
            note([d.uri, context['dag_run'].run_type])
        @asset(schedule=split, {LIVE})
        @task(retries=2)
        def last():
            note('last')
    """)
    assert inline.notes == ["s3://lake/d", ["s3://lake/d", "asset_triggered"], "last"]

"""What tasks pass to each other, and what becomes of it when they run again."""

from collections import OrderedDict, namedtuple
from datetime import UTC, date, datetime, timedelta, timezone
from enum import Enum
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pendulum
import pydantic
import pytest
from dateutil import tz

from scheduler.sdk.exceptions import FailTask
from scheduler.sdk.execution import xcom
from tests.support.inline_dags import DAY

MAPPED = """
@task
def items(ti, params):
    note(["had", ti.xcom_pull("items", key="mark")])
    ti.xcom_push("mark", 1)
    return params["items"]
@task
def use(item, ti):
    note([item, ti.try_number])
    assert item != "b" or ti.try_number > 1
with DAG("d", schedule="@daily", start_date=START): use.expand(item=items())
"""


def backfill(inline, **options):
    inline.notes.clear()
    inline.sim.backfill(DAY, DAY, **options)
    inline.drain()
    return sorted(inline.notes)


def test_a_rerun_of_failed_tasks_runs_only_the_failed_copies(inline):
    inline.load(MAPPED)
    assert backfill(inline, conf={"items": ["a", "b", "c"]}) == [["a", 1], ["b", 1], ["c", 1], ["had", None]]
    assert backfill(inline, only_failed_tasks=True) == [["b", 2]]


def test_a_whole_rerun_drops_xcoms_and_expands_anew(inline):
    inline.load(MAPPED)
    backfill(inline, conf={"items": ["a", "b", "c"]})
    assert backfill(inline, reprocess="completed", conf={"items": ["z"]}) == [["had", None], ["z", 2]]
    assert inline.states() == {"items": "success", "use[0]": "success"}


@pytest.mark.parametrize(
    ("over", "given", "decoded"),
    [
        ("a=items()", [0, 1, 2], 4),
        ("a=items().map(str)", ["0", "1", "2"], 3),
        ("a=items(), b=items()", [0, 0, 0, 1, 1, 1, 2, 2, 2], 18),
        ("a=task(lambda n: (n + 1,), task_id='up').expand(n=[0, 1, 2])", [[1], [2], [3]], 6),
        ("a=task(lambda n: n or None, task_id='up').expand(n=[0, 1, 0, 2])", [1, 2], 4),
    ],
)
def test_a_copy_decodes_only_its_own_item(inline, monkeypatch, over, given, decoded):
    """If it is mapped over one plain list, that is decoded once more, to name the copies."""
    texts = []
    monkeypatch.setattr(
        xcom, "decode", lambda text, *more, real=xcom.decode: (texts.append(text), real(text, *more))[1]
    )
    inline.run(f"""
        items = task(lambda: [0, 1, 2], task_id="items")
        with DAG("d"): task(lambda a, b=0: note(a), task_id="t").expand({over})
    """)
    assert (sorted(inline.notes), len(texts)) == (given, decoded)
    assert not any(text.startswith("[") for text in texts[1:])


@pytest.mark.parametrize(
    ("making", "cause"),
    [
        ("task(task_id='t')(lambda ti: ti.xcom_pull(key=None))()", "key is text, not None"),
        ("task(task_id='t')(lambda: object())()", "can't hold a object"),
        ("task(task_id='u')(lambda x: x).expand(x=task(task_id='t')(lambda: 'abc')())", "It gave str 'abc'"),
        ("task(task_id='t')(lambda x: x).expand(x=range(10_001))", "10,001 copies"),
        ("task.branch(task_id='t')(lambda: 'bigg')() >> EmptyOperator(task_id='big')", "mean 'big'"),
    ],
)
def test_a_result_that_cannot_be_used_fails_with_its_cause(inline, making, cause):
    assert inline.run(f"with DAG('d', default_args={{'retries': 1}}): {making}")["t"] == "failed"
    assert cause in inline.reason()


def test_a_data_frames_missing_values_stay_missing(inline):
    inline.run("""
        import pandas as pd
        @task
        def orders():
            frame = pd.DataFrame({"cancelled_at": pd.to_datetime(["2026-01-02", None]), "late": pd.to_timedelta([None, "1s"])})
            return frame.to_dict("records")
        with DAG("d"): task(lambda rows: note(rows), task_id="t")(orders())
    """)
    assert inline.notes == [
        [{"cancelled_at": "2026-01-02 00:00:00", "late": None}, {"cancelled_at": None, "late": "0:00:01"}]
    ]


class Colour(Enum):
    RED = "red"


class Open(pydantic.BaseModel, extra="allow"):
    known: int


class Counts(pydantic.RootModel[dict[str, object]]):
    pass


NOON = datetime(2026, 3, 28, 12)
BERLIN = ZoneInfo("Europe/Berlin")


@pytest.mark.parametrize(
    "value",
    [
        pd.Timestamp("2026-01-01 00:00:00.000000001"),
        pd.Timestamp("2026-10-25 01:30:00.123456789", tz="UTC").tz_convert(BERLIN),
        pd.Timedelta(-1, "ns"),
        np.datetime64("2026-01-01T00:00:00", "ns"),
        np.timedelta64(5, "ns"),
        np.timedelta64(2, "M"),
        timedelta.max,
        timedelta(days=999_999, microseconds=1),
        pendulum.duration(months=1, days=9, hours=1, microseconds=5),
        -pendulum.duration(years=1, days=9, hours=1, microseconds=5),
        pendulum.parse("2026-01-01T00:00:00+02:00"),
        pendulum.naive(2026, 1, 1),
        pendulum.datetime(2026, 10, 25, 2, 30, tz="Europe/Berlin", fold=0),
        NOON.replace(tzinfo=UTC),
        NOON.replace(tzinfo=timezone(timedelta(hours=2))),
        Open(known=1, other=2),
        Counts({"a": 1}),
        float("nan"),
    ],
    ids=repr,
)
def test_a_value_comes_back_whole(value):
    back = xcom.decode(xcom.encode(value))
    assert (type(back), str(back)) == (type(value), str(value))


@pytest.mark.parametrize(
    ("value", "back"),
    [
        ([pd.NaT, pd.NA, np.datetime64("NaT", "ns")], [None] * 3),
        (pd.Timestamp(NOON), NOON),
        (pd.Timedelta(-1, "us"), timedelta(microseconds=-1)),
        (pendulum.datetime(2026, 1, 1) - pendulum.datetime(2026, 3, 1, 1), -timedelta(days=59, hours=1)),
        (NOON.replace(tzinfo=tz.gettz("Europe/Berlin")), NOON.replace(tzinfo=BERLIN)),
        (np.datetime64("2026-01-01"), date(2026, 1, 1)),
        ([np.int64(1), np.float64(0.5), np.True_, np.str_("a")], [1, 0.5, True, "a"]),
        (np.array([(1, 2)], dtype="i8,M8[ns]")[0], (1, np.datetime64(2, "ns"))),
        (namedtuple("Row", "a")(1), (1,)),
        (OrderedDict({Colour.RED: Colour.RED, 1: 2, None: 3}), {"red": "red", "1": 2, "null": 3}),
        ({"__minisched__": 1, date(2026, 1, 1): 2}, {"__minisched__": 1, "2026-01-01": 2}),
    ],
    ids=repr,
)
def test_a_value_that_a_plainer_type_can_hold_comes_back_as_that(value, back):
    assert repr(xcom.decode(xcom.encode(value))) == repr(back)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ({1: "a", "1": "b"}, "two keys of one dict are both '1'"),
        (pd.Timestamp(np.datetime64("12000-01-01", "s")), "in the year 12000"),
        (np.complex64(1j), "can't hold a complex"),
    ],
    ids=["keys", "year", "complex"],
)
def test_a_value_that_would_lose_a_part_is_refused(value, cause):
    with pytest.raises(FailTask, match=cause):
        xcom.encode(value)


def test_an_argument_with_nothing_to_render_keeps_its_class(inline):
    inline.run("""
        from collections import Counter
        with DAG("d"): task(lambda counts: counts["absent"], task_id="t")(Counter(a=1))
    """)
    assert inline.returned() == 0


def test_a_task_that_was_looked_up_gives_its_own_value(inline):
    inline.run("""
        from airflow.models import XCom
        @task
        def t(dag_run):
            note({f"{ti.task_id}{ti.map_index}": ti.xcom_pull(default="none") for ti in dag_run.get_task_instances()})
            note([XCom.get_one(dag_id="d", task_id="each", run_id=dag_run.run_id, map_index=n) for n in (None, 0)])
        with DAG("d"): task(lambda n: n, task_id="each").expand(n=[5, 6]) >> task(lambda: 7, task_id="last")() >> t()
    """)
    assert inline.notes == [{"each0": 5, "each1": 6, "last-1": 7, "t-1": "none"}, [None, 5]]


def test_each_task_has_its_own_latest_earlier_value(inline):
    inline.load("""
        @task
        def push(ti, ds, days):
            if ds[-1] in days: ti.xcom_push("mark", [ti.task_id, ti.map_index, ds[-1]])
        @task
        def t(ti, ds):
            earlier = {"key": "mark", "include_prior_dates": True}
            note([ti.xcom_pull(**earlier), ti.xcom_pull(["a", "b"], **earlier), ti.xcom_pull("c", map_indexes=0, **earlier)])
            ti.xcom_push("mark", "mine")
        with DAG("d", schedule="@daily", start_date=START):
            [push.override(task_id="a")(days="1"), push.override(task_id="b")(days="12"), push.override(task_id="c").expand(days=["1", "12"])] >> t()
    """)
    inline.run()
    inline.run(date="2026-01-02")
    assert inline.notes[1] == ["mine", [["a", -1, "1"], ["b", -1, "2"]], ["c", 0, "1"]]


def test_a_variable_holds_an_enums_value(inline):
    inline.run("""
        from enum import Enum
        Stage = Enum("Stage", {"LIVE": "live"}, type=str)
        with DAG("d"): task(lambda: Variable.set("stage", Stage.LIVE) or Variable.get("stage"), task_id="t")()
    """)
    assert inline.returned() == "live"


@pytest.mark.parametrize(
    "making",
    [
        "TriggerDagRunOperator(task_id='t', trigger_dag_id='e', conf=ROW)",
        "task(lambda: Variable.set('row', ROW, serialize_json=True), task_id='t')()",
        "task(lambda outlet_events: outlet_events['a'].extra.update(ROW), task_id='t', outlets=[Asset('a')])()",
    ],
    ids=["conf", "variable", "extra"],
)
def test_what_takes_only_json_refuses_a_missing_timestamp(inline, making):
    source = (
        f"import pandas\nROW = {{'at': pandas.NaT}}\nwith DAG('e'): EmptyOperator(task_id='t')\nwith DAG('d'): {making}"
    )
    assert inline.run(source) == {"t": "failed"}
    assert "NaTType is not JSON" in inline.reason()


@pytest.mark.parametrize("item", ["name", "{'name': name, 'of': object()}"])
@pytest.mark.parametrize(("today", "ran"), [("bca", ["a"]), ("xbc", ["x"]), ("bcd", [])])
def test_a_copy_follows_its_item_when_the_file_gives_the_list_in_another_order(inline, item, today, ran):
    def source(names, failing):
        return f"""
            @task
            def t(item):
                name = item if isinstance(item, str) else item["name"]
                assert name != {failing!r}
                note(name)
            with DAG("d"): t.expand(item=[{item} for name in {names!r}])
        """

    assert inline.run(source("abc", "a")) == {"t[0]": "failed", "t[1]": "success", "t[2]": "success"}
    inline.load(source(today, ""))
    inline.sim.clear(only_failed=True)
    inline.drain()
    assert inline.notes == ["b", "c", *ran]
    assert ran or "no longer has this copy's item" in inline.reason("t[0]")

"""Data frames and large values between tasks."""

import io
from datetime import date, time
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import polars.testing
import pyarrow as pa
import pytest

from scheduler.actions import upkeep
from scheduler.sdk.exceptions import FailTask
from scheduler.sdk.execution import frames, instances, xcom


def passed_on(frame):
    frames.writer(xcom.form_of(frame), frame)(file := io.BytesIO())
    assert file.getvalue().startswith(b"PAR1")
    return frames.read(xcom.form_of(frame), file.getvalue())


def objects(*values):
    return pd.Series(values, dtype=object)


DAYS = pd.date_range("2026-03-28", periods=3, tz="Europe/Berlin")
COLUMNS = {
    "whole": [1, 2, 3],
    "real": np.array([1.5, np.nan, np.inf], dtype="float32"),
    "nullable": pd.array([2**60 + 1, None, 3], dtype="Int64"),
    "truth": pd.array([True, None, False], dtype="boolean"),
    "text": ["é", None, ""],
    "python text": pd.array(["a", None, "b"], dtype="string[python]"),
    "arrow text": pd.array(["a", None, "b"], dtype=pd.ArrowDtype(pa.string())),
    "zoned": DAYS,
    "seconds": pd.to_datetime(["2026-01-01", None, "2026-01-03"]).as_unit("s"),
    "nanoseconds": pd.to_datetime([1, 2, 3], unit="ns"),
    "durations": pd.to_timedelta([1, None, 3], unit="s"),
    "months": pd.period_range("2026-01", periods=3, freq="M"),
    "bins": pd.cut([1, 5, 50], [0, 2, 10, 20]),
    "unused category": pd.Categorical([3, 1, None], categories=[3, 2, 1], ordered=True),
    "object text": objects("a", None, "b"),
    "object text with nan": objects("a", np.nan, "b"),
    "object numbers": objects(2**70, None, 1),
    "mixed": objects(1, "a", 2.5),
    "lists": objects([1], [], ["a", None]),
    "dicts": objects({"a": 1}, {"b": 2}, None),
    "money": objects(Decimal("1.50"), None, Decimal("100")),
    "dates": objects(date(2026, 1, 1), None, date(1, 1, 1)),
    "times": objects(time(1), None, time(2, 3, 4, 5)),
    "bytes": objects(b"\0", None, b""),
    "vectors": objects(np.array([1.0]), np.array([2.0, 3.0]), None),
    "nothing": objects(None, None, None),
}
WIDE = pd.DataFrame(COLUMNS)
SMALL = pd.DataFrame({"a": [1, 2, 3], "b": [1.0, 2.0, 3.0]})
FRAMES = {
    "every type": WIDE,
    "no rows": WIDE[:0],
    "no columns": WIDE[[]],
    "empty": pd.DataFrame(),
    "some rows": WIDE[1:],
    "times as index": SMALL.set_index(DAYS.rename("at")),
    "two levels": WIDE.set_index(["text", "bins"]),
    "index named as a column": SMALL.set_index("a", drop=False),
    "labels twice": SMALL.set_axis(["a", "a"], axis=1),
    "mixed labels": SMALL.set_axis([1, "1"], axis=1),
    "numbered": pd.DataFrame([[1, 2]]),
    "pivoted": SMALL.assign(c=DAYS).pivot(index="a", columns="c"),
}


@pytest.mark.parametrize("name", FRAMES)
def test_a_pandas_frame_comes_back_equal_and_can_be_changed(name):
    found = passed_on(FRAMES[name])
    pd.testing.assert_frame_equal(found, FRAMES[name], check_exact=True, check_index_type=True, check_column_type=True)
    if found.size:
        for position in range(found.shape[1]):
            found.iloc[0, position] = found.iloc[0, position] if np.isscalar(found.iloc[0, position]) else None


@pytest.mark.parametrize("name", [None, 0, "named"])
def test_a_series_keeps_its_name(name):
    pd.testing.assert_series_equal(passed_on(series := SMALL["a"].rename(name)), series)


def test_polars_and_arrow_keep_their_types():
    frame = pl.DataFrame({"a": [1, None], "e": pl.Series(["x", None], dtype=pl.Enum(["y", "x"])), "l": [[1], None]})
    polars.testing.assert_frame_equal(passed_on(frame), frame)
    polars.testing.assert_series_equal(passed_on(frame["e"]), frame["e"])
    columns = {"s": pa.array([1, None], pa.timestamp("s")), "d": pa.array([7, 7]).dictionary_encode(), "l": [[1], None]}
    table = pa.table(columns, metadata={"from": "shop"})
    assert passed_on(table).equals(table, check_metadata=True)


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"odd": [object()]}),
        pd.DataFrame({"odd": [{1: 2}]}),
        pd.DataFrame({"odd": [1j]}),
        pl.DataFrame({"odd": [object()]}),
    ],
)
def test_what_would_not_come_back_equal_is_refused_by_its_column(frame):
    with pytest.raises(FailTask, match="odd"):
        passed_on(frame)


PASSING = """
import pandas as pd
@task(multiple_outputs=True)
def make(params):
    return {"frames": [pd.DataFrame({"n": [n, params["n"]]}) for n in (1, 2)], "big": "x" * 5000}
@task
def add(frame): return frame.sum()
@task
def t(sums, big): note([[int(one["n"]) for one in sums], len(big)])
with DAG("d", schedule="@daily", start_date=START, params={"n": 10}):
    made = make()
    t(add.expand(frame=made["frames"]), made["big"])
"""


def files(inline):
    return sorted(path.suffix for path in (inline.home / ".minisched/storage").rglob("*") if path.is_file())


def test_values_go_through_the_storage_are_replaced_by_a_rerun_and_removed_by_cleaning(inline, monkeypatch):
    monkeypatch.setattr(instances, "XCOM_BYTES", 4000)
    inline.run(PASSING)
    first = files(inline)
    assert set(first) == {".json", ".parquet"}
    inline.sim.backfill("2026-01-01", "2026-01-01", conf={"n": 20}, reprocess="completed")
    inline.drain()
    assert (inline.notes, files(inline)) == ([[[11, 12], 5000], [[21, 22], 5000]], first)
    ws, now = inline.sim.ws, inline.sim.now
    assert upkeep.clean(ws, now.replace(year=2000), dry_run=False).stored_values == 0
    assert upkeep.clean(ws, now.replace(year=2100), dry_run=True).stored_values == len(files(inline)) == len(first)
    upkeep.clean(ws, now.replace(year=2100), dry_run=False)
    assert files(inline) == []


def test_a_value_that_is_gone_fails_its_reader(inline):
    inline.run(PASSING)
    for path in list(inline.home.rglob("*.parquet")):
        path.unlink()
    inline.sim.clear(task_regex="^t$")
    inline.drain()
    assert "is not in the storage" in inline.reason()


def test_text_from_a_frame_is_not_rendered(inline):
    inline.run("""
        import pandas as pd
        @task
        def make(): return pd.DataFrame({"name": ["{" + "{ 6 * 7 }}"]})
        @task.bash
        def t(frame): return f"echo '{frame['name'][0]}' {{{{ ds }}}}"
        with DAG("d"): t(make())
    """)
    assert inline.returned() == "{{ 6 * 7 }} 2026-01-01"

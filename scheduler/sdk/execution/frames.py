"""Data frames as Parquet, so that they come back equal. What Parquet doesn't hold goes in the file's metadata."""

import base64
import io
import json
from collections.abc import Callable
from contextlib import suppress
from datetime import date, time
from functools import partial
from importlib import import_module
from typing import Any, BinaryIO

from scheduler.common.errors import UserError, extra
from scheduler.core.model.spec import Json
from scheduler.sdk.exceptions import FailTask
from scheduler.sdk.execution import xcom

_NOTES = b"minisched"


def _library(name: str) -> Any:
    try:
        with extra("frames"):
            return import_module(name)
    except UserError as error:
        raise FailTask(str(error)) from None


def writer(form: str, frame: Any) -> Callable[[BinaryIO], object]:
    """Whatever is wrong with the frame shows here, and not as it is written. `form` is one of `xcom.FRAMES`."""
    library, kind = form.split(".")
    try:
        if library == "polars":
            table = frame.to_frame() if kind == "Series" else frame
            if odd := [name for name, dtype in table.schema.items() if dtype.is_object()]:
                raise TypeError(f"its column {odd[0]!r} holds Python objects")
            return table.write_parquet  # type: ignore[no-any-return]
        if library == "pandas":
            is_series = kind == "Series"
            notes = {"has_name": is_series and frame.name is not None}
            frame = _table_of(frame.to_frame() if is_series else frame, notes)
        _write(frame.slice(0, 0), io.BytesIO())
    except (TypeError, ValueError, NotImplementedError) as error:
        raise FailTask(f"its data frame can't be stored as Parquet: {'; '.join(map(str, error.args))}") from None
    return partial(_write, frame)


def read(form: str, content: bytes) -> Any:
    library, kind = form.split(".")
    if library == "polars":
        frame = import_module("polars").read_parquet(content)
        return frame.to_series() if kind == "Series" else frame
    table = _read(content)
    if library == "pyarrow":
        return table
    frame, notes = _frame_of(table)
    if kind == "Series":
        return frame.iloc[:, 0].rename(frame.columns[0] if notes["has_name"] else None)
    return frame


def as_lists(form: str, frame: Any) -> Any:
    """Return its labels and values as Python's own."""
    if form == "pyarrow.Table":
        return frame.to_pydict()
    frame = frame.to_frame() if form.endswith("Series") else frame
    return frame.to_dict(as_series=False) if form.startswith("polars") else frame.to_dict("split")


# Arrow


def _write(table: Any, file: BinaryIO) -> None:
    _library("pyarrow.parquet").write_table(table, file)


def _read(content: bytes) -> Any:
    """Parquet lacks some of Arrow's types, such as times in seconds. The file says which they were."""
    arrow = _library("pyarrow")
    file = _library("pyarrow.parquet").ParquetFile(arrow.BufferReader(content))
    schema = arrow.ipc.read_schema(arrow.py_buffer(base64.b64decode(file.metadata.metadata[b"ARROW:schema"])))
    columns = []
    for column, field in zip(file.read().columns, schema, strict=True):
        if arrow.types.is_dictionary(field.type) and not arrow.types.is_dictionary(column.type):
            column = column.dictionary_encode()
        columns.append(column if column.type == field.type else column.cast(field.type))
    return arrow.Table.from_arrays(columns, schema=schema)


# pandas. Arrow's own way would turn whole numbers with nulls into floats, lists into arrays, and more.


def _table_of(frame: Any, notes: Json) -> Any:
    pandas = import_module("pandas")
    levels, index_notes = _levels_of(frame.index)
    named = [*zip(frame.index.names, levels, strict=False), *frame.items()]
    names = [str(label) for label, _ in named]
    if len(set(names)) < len(names):
        names = [f"{position} {name}" for position, name in enumerate(names)]
    parts = [_flatten(label, series.reset_index(drop=True)) for label, series in named]
    flat = pandas.DataFrame({name: series for name, (series, _) in zip(names, parts, strict=True)}, copy=False)
    table = _library("pyarrow").Table.from_pandas(flat, preserve_index=False)
    notes = notes | {"parts": [note for _, note in parts], "index": index_notes, "attrs": xcom.encode(frame.attrs)}
    if not notes.get("is_index"):
        notes["columns"] = _packed(frame.columns)
    return table.replace_schema_metadata({**table.schema.metadata, _NOTES: json.dumps(notes)})


def _frame_of(table: Any) -> tuple[Any, Json]:
    pandas, notes = import_module("pandas"), json.loads(table.schema.metadata[_NOTES])
    parts = [_restore(table.select([position]), note) for position, note in enumerate(notes["parts"])]
    depth = notes["index"].get("levels", 0)
    index = _index_of(parts[:depth], notes["index"])
    frame = pandas.DataFrame(dict(enumerate(parts[depth:])), index=pandas.RangeIndex(len(index)), copy=False)
    frame.index, frame.attrs = index, xcom.decode(notes["attrs"])
    if "columns" in notes:
        frame.columns = _unpacked(notes["columns"])
    return frame, notes


def _levels_of(index: Any) -> tuple[list[Any], Json]:
    pandas, notes = import_module("pandas"), {"names": xcom.encode(list(index.names))}
    if isinstance(index, pandas.RangeIndex):
        return [], notes | {"range": [index.start, index.stop, index.step]}
    levels = (index.get_level_values(level) for level in range(index.nlevels))
    step = index.freqstr if isinstance(index, pandas.DatetimeIndex | pandas.TimedeltaIndex) else None
    more = {"levels": index.nlevels, "is_multi": isinstance(index, pandas.MultiIndex), "freq": step}
    return [pandas.Series(level, dtype=level.dtype) for level in levels], notes | more


def _index_of(levels: list[Any], notes: Json) -> Any:
    pandas = import_module("pandas")
    if "range" in notes:
        index = pandas.RangeIndex(*notes["range"])
    elif notes["is_multi"]:
        index = pandas.MultiIndex.from_arrays([pandas.Index(level, dtype=level.dtype) for level in levels])
    else:
        index = pandas.Index(levels[0], dtype=levels[0].dtype, tupleize_cols=False)
    if notes.get("freq"):
        with suppress(ValueError):  # Its name doesn't say all, as of business days with holidays.
            index.freq = notes["freq"]
    index.names = xcom.decode(notes["names"])
    return index


def _packed(index: Any) -> str:
    """Return labels or categories as text, which is a small Parquet file of their own."""
    _write(_table_of(import_module("pandas").DataFrame(index=index), {"is_index": True}), file := io.BytesIO())
    return base64.b64encode(file.getvalue()).decode()


def _unpacked(text: str) -> Any:
    return _frame_of(_read(base64.b64decode(text)))[0].index


def _flatten(label: Any, series: Any) -> tuple[Any, Json]:
    """Return a column as Arrow keeps it exactly, and what it takes to get it back."""
    pandas = import_module("pandas")
    if isinstance(series.dtype, pandas.CategoricalDtype):
        return series.cat.codes, {"categories": _packed(series.cat.categories), "ordered": bool(series.cat.ordered)}
    if isinstance(series.dtype, pandas.StringDtype) and series.dtype.na_value is pandas.NA:
        return series, {"dtype": f"string[{series.dtype.storage}]"}
    if not pandas.api.types.is_object_dtype(series.dtype):
        return series, {"is_arrow": isinstance(series.dtype, pandas.ArrowDtype)}
    is_null = series.isna().to_numpy()
    kinds, nulls = set(map(type, series.array[~is_null])), set(map(type, series.array[is_null]))
    is_plain = kinds in ({str}, {bytes}, {date}, {time}, {import_module("numpy").ndarray})
    if is_plain and nulls in (set(), {float}, {type(None)}):
        return series, {"objects": "nan" if float in nulls else "plain"}
    with suppress(FailTask, ValueError):
        cells = pandas.Series([xcom.encode(cell) for cell in series], dtype=object)
        if [xcom.decode(cell) for cell in cells[~is_null]] == list(series[~is_null]):
            return cells, {"objects": "json"}
    raise TypeError(f"its column {label!r} has objects that wouldn't come back equal. Give it a dtype, or make it text")


def _restore(table: Any, note: Json) -> Any:
    pandas, column = import_module("pandas"), table.column(0)
    if note.get("objects") == "json":
        return pandas.Series([xcom.decode(cell) for cell in column.to_pylist()], dtype=object)
    if "objects" in note:
        values = column.to_numpy().astype(object)
        if note["objects"] == "nan":
            values[column.is_null().to_numpy()] = float("nan")
        return pandas.Series(values, dtype=object, copy=False)
    if "categories" in note:
        dtype = pandas.CategoricalDtype(_unpacked(note["categories"]), note["ordered"])
        return pandas.Series(pandas.Categorical.from_codes(column.to_numpy().copy(), dtype=dtype))
    if note.get("is_arrow"):
        return pandas.Series(pandas.arrays.ArrowExtensionArray(column))
    series = table.to_pandas().iloc[:, 0]
    return series.astype(note["dtype"]) if "dtype" in note else series

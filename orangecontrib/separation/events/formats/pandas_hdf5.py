"""The "fixed" and "table" formats of ``DataFrame.to_hdf``, read in chunks and without pandas."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import h5py
import numpy as np
import pyarrow as pa

from .hdf5_values import read_members, read_rows
from .inert_pickle import Inert, plain_values
from .raw import Array, Chunk, RawTable, flat_columns, sliced

_OBJECTS = "holds pickled Python objects"
_NONE = "N."  # None, pickled


def opener_for(group: h5py.Group) -> Callable[[], RawTable] | None:
    """What opens the group as a table, if pandas wrote it."""
    kind = _text(group, "pandas_type")
    if kind in ("frame_table", "series_table") and "table" in group:
        return partial(_table_format, group)
    return partial(_fixed_format, group) if kind == "frame" else None


def _text(node: h5py.HLObject, name: str) -> str:
    value = node.attrs.get(name)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value if isinstance(value, str) else ""


def _pickled(node: h5py.HLObject, name: str) -> Any:
    return plain_values(bytes(node.attrs[name]))


def _with_type(values: np.ndarray, pandas_type: str) -> np.ndarray:
    """Times and durations are stored as integers, beside the name of their type."""
    name, _, unit = pandas_type.partition("[")
    if name not in ("datetime64", "timedelta64"):
        return values
    return values.astype(np.int64).view(f"{name}[{unit.split(',')[0].rstrip(']') or 'ns'}]")


def _decoded(codes: np.ndarray, categories: np.ndarray) -> pa.Array:
    ((_, values),) = flat_columns("", categories)
    return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), values)


def _table_format(group: h5py.Group) -> RawTable:
    """One compound dataset, whose members are single columns or blocks of columns."""
    table = group["table"]
    missing = _text(group, "nan_rep").encode()
    order = [str(name) for name in _pickled(group, "non_index_axes")[0][1]]
    places: dict[str, tuple[str, int]] = {}
    types, categories = {}, {}
    for member in _pickled(group, "values_cols"):
        places |= {str(n): (member, at) for at, n in enumerate(_pickled(table, f"{member}_kind"))}
        types[member] = _text(table, f"{member}_dtype")
        if _text(table, f"{member}_meta") == "category":
            stored = group.get(f"meta/{member}/meta/table")
            categories[member] = np.empty(0, object) if stored is None else stored["values"]
    types["index"] = _text(table, "index_kind")
    info = _pickled(group, "info").get("index", {})
    index = info.get("index_name") or ("index" if types["index"] != "integer" else None)
    if index and index not in places:
        places[str(index)] = ("index", 0)
        order.insert(0, str(index))

    def read(names: Sequence[str], start: int, stop: int) -> Chunk:
        members = list(dict.fromkeys(places[name][0] for name in names))
        blocks = read_members(table, members, start, stop)
        return {name: column(blocks, *places[name]) for name in names}

    def column(blocks: Chunk, member: str, position: int) -> Array:
        values = blocks[member][:, position] if blocks[member].ndim > 1 else blocks[member]
        if member in categories:
            return _decoded(np.ascontiguousarray(values), categories[member])
        if values.dtype.kind == "S":
            return np.where(values == missing, np.array(None), values.astype(object))
        return _with_type(values, types[member])

    return sliced(dict(read(order, 0, 0)), len(table), read)


def _fixed_format(group: h5py.Group) -> RawTable:
    """A dataset per block of columns that have one type."""
    if _text(group, "axis0_variety") != "regular":
        raise NotImplementedError("its columns have several levels of names")
    if "shape" in group.get("axis1", group).attrs:  # pandas' mark of an empty array
        empty = {name: np.empty(0) for name in _labels(group["axis0"])}
        return sliced(dict(empty), 0, lambda *_: empty)
    blocks = {"": _index(group)}
    places = {name: ("", name) for name in blocks[""](0, 0)}
    for number in range(int(group.attrs["nblocks"])):
        names = _labels(group[f"block{number}_items"])
        blocks[str(number)] = _block(group[f"block{number}_values"], names)
        places |= {name: (str(number), name) for name in names}

    def read(names: Sequence[str], start: int, stop: int) -> Chunk:
        parts = {key: blocks[key](start, stop) for key in {places[name][0] for name in names}}
        return {name: parts[places[name][0]][name] for name in names}

    order = list(dict.fromkeys([*blocks[""](0, 0), *_labels(group["axis0"])]))
    rows = group["axis1"] if "axis1" in group else group["axis1_label0"]
    n_rows = len(_objects(rows)) if _is_pickled(rows) else len(rows)
    return sliced(dict(read(order, 0, 0)), n_rows, read)


def _is_pickled(dataset: h5py.Dataset) -> bool:
    return _text(dataset, "PSEUDOATOM") == "object"


def _objects(dataset: h5py.Dataset) -> list[Any]:
    """The items of a pickled array of objects, in the order of its rows."""
    array = plain_values(dataset[0].tobytes())
    return list(array.state[-1] if isinstance(array, Inert) else array)


def _labels(dataset: h5py.Dataset) -> list[str]:
    labels = _objects(dataset) if _is_pickled(dataset) else dataset[()].tolist()
    return [
        item.decode(errors="replace") if isinstance(item, bytes) else str(item) for item in labels
    ]


def _block(dataset: h5py.Dataset, names: list[str]) -> Callable[[int, int], Chunk]:
    if _is_pickled(dataset):
        items = _objects(dataset)
        columns = {name: _typed(items[at :: len(names)]) for at, name in enumerate(names)}
        return lambda start, stop: {
            name: column if isinstance(column, str) else column[start:stop]
            for name, column in columns.items()
        }

    def read(start: int, stop: int) -> Chunk:
        values = _with_type(read_rows(dataset, start, stop), _text(dataset, "value_type"))
        return dict(zip(names, values.reshape(len(values), len(names)).T, strict=True))

    return read


def _typed(items: list[Any]) -> pa.Array | str:
    try:
        return pa.array(items, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return _OBJECTS


def _index(group: h5py.Group) -> Callable[[int, int], Chunk]:
    """The levels of the row index that are data: all but unnamed row numbers."""
    if "axis1" in group:
        levels = [(group["axis1"], None)]
    else:
        count = int(group.attrs["axis1_nlevels"])
        levels = [(group[f"axis1_level{n}"], group[f"axis1_label{n}"]) for n in range(count)]
    kept = {}
    for number, (level, codes) in enumerate(levels):
        name, kind = _text(level, "name"), _text(level, "kind")
        if name in ("", _NONE):
            name = f"level_{number}" if codes is not None else "index" * (kind != "integer")
        if name and not _is_pickled(level):
            kept[name] = (level, codes, kind)

    def read(start: int, stop: int) -> Chunk:
        return {
            name: _with_type(read_rows(level, start, stop), kind)
            if codes is None
            else _decoded(codes[start:stop], _with_type(read_rows(level), kind))
            for name, (level, codes, kind) in kept.items()
        }

    return read

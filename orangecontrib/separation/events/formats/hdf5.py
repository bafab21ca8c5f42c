"""HDF5 files: a dataset per column, compound tables, and pandas' two formats."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import h5py
import hdf5plugin  # noqa: F401  (registers Blosc and the other filters)
import numpy as np

from . import pandas_hdf5
from .hdf5_values import probe, read_members, read_rows
from .raw import Chunk, RawTable, Tables, sliced

_ASTROPY_HEADER = ".__table_column_meta__"


@contextmanager
def open_tables(path: Path) -> Iterator[Tables]:
    with h5py.File(path, "r") as file:
        tables: Tables = {}
        _find_tables(file, tables, {file.id})
        yield tables


def _find_tables(group: h5py.Group, tables: Tables, seen: set[object]) -> None:
    name = group.name.lstrip("/") or "/"
    if opener := pandas_hdf5.opener_for(group):
        tables[name] = opener
        return
    # A link to another file is not followed: a file's events are what the file holds.
    links = {key: group.get(key, getlink=True) for key in group}
    members = {
        key: group.get(key)
        for key, link in links.items()
        if not isinstance(link, h5py.ExternalLink) and not key.endswith(_ASTROPY_HEADER)
    }
    datasets = {k: m for k, m in members.items() if isinstance(m, h5py.Dataset) and m.shape}
    if columns := {key: dataset for key, dataset in datasets.items() if not dataset.dtype.names}:
        tables[name] = partial(_dataset_per_column, columns)
    for key, member in members.items():
        if key in datasets and member.dtype.names and member.ndim == 1:
            tables[member.name.lstrip("/")] = partial(_compound, member)
        elif isinstance(member, h5py.Group) and member.id not in seen and key[:3] != "_i_":
            seen.add(member.id)  # links can form cycles; "_i_" holds PyTables' indexes
            _find_tables(member, tables, seen)


def _dataset_per_column(datasets: dict[str, h5py.Dataset]) -> RawTable:
    lengths = Counter(len(dataset) for dataset in datasets.values())
    n_rows = max(lengths, key=lambda length: (lengths[length], length))
    fields = {
        name: probe(dataset.dtype, dataset.shape[1:], dataset.id.get_type())
        if len(dataset) == n_rows
        else f"has {len(dataset):,} rows, and the other columns {n_rows:,}"
        for name, dataset in datasets.items()
    }

    def read(names: Sequence[str], start: int, stop: int) -> Chunk:
        return {name: read_rows(datasets[name], start, stop) for name in names}

    return sliced(fields, n_rows, read)


def _compound(dataset: h5py.Dataset) -> RawTable:
    dtype: np.dtype = dataset.dtype
    stored = dataset.id.get_type()
    fields = {
        name: probe(dtype[name].base, dtype[name].shape, stored.get_member_type(position))
        for position, name in enumerate(dtype.names or ())
    }
    return sliced(fields, len(dataset), partial(read_members, dataset))

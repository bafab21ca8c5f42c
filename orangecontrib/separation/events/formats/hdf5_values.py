"""Reads HDF5 datasets, also the truth values that PyTables stores as bit fields."""

from collections.abc import Sequence
from itertools import pairwise

import h5py
import numpy as np
from h5py import h5s, h5t

from .raw import VECTOR, Array

_BLOCK_BYTES = 1 << 19


def probe(dtype: np.dtype, shape: tuple[int, ...], stored: h5t.TypeID) -> Array | str:
    """An empty column of this type, or why it is none."""
    if dtype.base.kind == "O" and not h5py.check_string_dtype(dtype.base):
        return VECTOR if h5py.check_vlen_dtype(dtype.base) else "holds references"
    return _restored(np.empty((0, *shape), dtype), stored)


def read_rows(dataset: h5py.Dataset, start: int = 0, stop: int | None = None) -> np.ndarray:
    """Rows of a plain dataset."""
    stored = dataset.id.get_type()
    if not _is_bit_field(stored):
        return dataset[start:stop]
    return _restored(_read_as(dataset, dataset.dtype, stored, start, stop), stored)


def read_members(
    dataset: h5py.Dataset, names: Sequence[str], start: int, stop: int
) -> dict[str, np.ndarray]:
    """Rows of some members of a compound dataset."""
    whole, stored = dataset.dtype, dataset.id.get_type()
    types = {name: stored.get_member_type(whole.names.index(name)) for name in names}
    dtype = np.dtype([(name, whole[name]) for name in names])
    memory, offset = h5t.create(h5t.COMPOUND, dtype.itemsize), 0
    for name, kind in types.items():
        member = kind if _is_bit_field(kind) else h5t.py_create(whole[name])
        memory.insert(name.encode(), offset, member)
        offset += whole[name].itemsize
    # Rows are taken apart in blocks that stay in the cache, and that are whole stored chunks.
    chunk, stop = (dataset.chunks or (1,))[0], min(stop, len(dataset))
    step = chunk * max(1, _BLOCK_BYTES // (chunk * dtype.itemsize))
    members = {
        name: np.empty((stop - start, *whole[name].shape), whole[name].base, "F") for name in names
    }
    for low, high in pairwise([start, *range(start + step - start % step, stop, step), stop]):
        rows = _read_as(dataset, dtype, memory, low, high)
        for name, values in members.items():
            values[low - start : high - start] = rows[name]
    return {name: _restored(members[name], kind) for name, kind in types.items()}


def _read_as(
    dataset: h5py.Dataset, dtype: np.dtype, memory: h5t.TypeID, start: int, stop: int | None
) -> np.ndarray:
    """h5py's own indexing asks HDF5 to convert bit fields to integers, which it refuses."""
    shape = (len(range(len(dataset))[start:stop]), *dataset.shape[1:])
    rows = np.zeros(shape, dtype)
    if rows.size:
        space = dataset.id.get_space()
        space.select_hyperslab((start, *[0] * (len(shape) - 1)), shape)
        dataset.id.read(h5s.create_simple(shape), space, rows, memory)
    return rows


def _is_bit_field(stored: h5t.TypeID) -> bool:
    element = stored.get_super() if stored.get_class() == h5t.ARRAY else stored
    return element.get_class() == h5t.BITFIELD


def _restored(values: np.ndarray, stored: h5t.TypeID) -> np.ndarray:
    return values.astype(bool) if _is_bit_field(stored) and values.itemsize == 1 else values

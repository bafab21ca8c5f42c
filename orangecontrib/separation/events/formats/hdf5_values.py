"""Reads HDF5 datasets, with the truth values that PyTables stores as bit fields."""

from collections.abc import Sequence

import h5py
import numpy as np

from .raw import VECTOR, Array


def probe(dtype: np.dtype, shape: tuple[int, ...], stored: h5py.h5t.TypeID) -> Array | str:
    """An empty column of this type, or why it is none."""
    if dtype.base.kind == "O" and not h5py.check_string_dtype(dtype.base):
        return VECTOR if h5py.check_vlen_dtype(dtype.base) else "holds references"
    return _restored(np.empty((0, *shape), dtype), stored)


def read_rows(dataset: h5py.Dataset, start: int = 0, stop: int | None = None) -> np.ndarray:
    """Rows of a plain dataset."""
    return _restored(dataset[start:stop], dataset.id.get_type())


def read_members(
    dataset: h5py.Dataset, names: Sequence[str], start: int, stop: int
) -> dict[str, np.ndarray]:
    """Rows of some members of a compound dataset."""
    stored, members = dataset.id.get_type(), dataset.dtype.names
    whole = len(names) == len(members)
    rows = (dataset if whole else dataset.fields(list(names)))[start:stop]
    return {
        name: _restored(rows[name], stored.get_member_type(members.index(name))) for name in names
    }


def _restored(values: np.ndarray, stored: h5py.h5t.TypeID) -> np.ndarray:
    if stored.get_class() == h5py.h5t.ARRAY:
        stored = stored.get_super()
    is_truth = stored.get_class() == h5py.h5t.BITFIELD and stored.get_size() == 1
    return values.astype(bool) if is_truth else values

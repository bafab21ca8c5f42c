"""What a format hands over, and how its fields become flat Arrow columns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

ONLY_TABLE = "events"
"""The name of the table in a format that holds just one."""

MOST_ELEMENTS = 256
"""An array per event is split into columns up to this size. Larger ones are camera images."""

VECTOR = "is a vector whose length varies"
TIME = pa.timestamp("us")

Array = Any  # a NumPy or an Arrow array, with one item per event
Chunk = Mapping[str, Array]


@dataclass
class RawTable:
    """A table as its format's library presents it."""

    fields: dict[str, Array | str]
    """Per field an empty array of its type, or the reason why it can't be read."""
    n_rows: int | None
    read: Callable[[Sequence[str], int], Iterator[Chunk]]
    """Yields the named fields, in chunks of about the given number of rows."""
    marks: dict[str, dict[str, str]] = field(default_factory=dict)
    """What the file says about a column, as in Orange's headers: role, values, group."""
    notes: list[str] = field(default_factory=list)


Tables = dict[str, Callable[[], RawTable]]
"""What a format's ``open_tables(path)``, a context manager, gives: an opener per table."""


def sliced(fields: dict[str, Array | str], n_rows: int, read: Callable[..., Chunk]) -> RawTable:
    """A table with random access, through ``read(names, start, stop)``."""

    def chunks(names: Sequence[str], rows: int) -> Iterator[Chunk]:
        for start in range(0, n_rows, rows):
            yield read(names, start, min(start + rows, n_rows))

    return RawTable(fields, n_rows, chunks)


def flat_columns(name: str, array: Array | str) -> Iterator[tuple[str, pa.Array | str]]:
    """The columns of a field: truth values, numbers, text or times, or a reason for skipping.

    A record gives ``name.member``, and an array of fixed size ``name_0``, ``name_1``, ...
    """
    if isinstance(array, str):
        yield name, array
    elif isinstance(array, np.ndarray):
        yield from _from_numpy(name, array)
    else:
        yield from _from_arrow(name, array)


def _from_numpy(name: str, array: np.ndarray) -> Iterator[tuple[str, pa.Array | str]]:
    if array.ndim > 1:
        size = int(np.prod(array.shape[1:]))
        if not 0 < size <= MOST_ELEMENTS:
            yield name, f"is an array of {size:,} values per event"
        elif size == 1:
            yield from _from_numpy(name, array.reshape(len(array)))
        else:
            for position in range(array.shape[1]):
                yield from _from_numpy(f"{name}_{position}", array[:, position])
    elif array.dtype.names:
        for member in array.dtype.names:
            yield from _from_numpy(f"{name}.{member}", array[member])
    elif array.dtype.kind in "OSU":
        yield name, _text(array)
    elif array.dtype.kind in "biufMm":
        native = array.dtype.newbyteorder("=") if array.dtype.itemsize <= 8 else np.float64
        yield from _from_arrow(name, pa.array(np.ascontiguousarray(array, native)))
    else:
        yield name, f"holds values of type {array.dtype}"


def _text(array: np.ndarray) -> pa.Array:
    items = array.tolist()
    return pa.array(
        [item.decode(errors="replace") if isinstance(item, bytes) else item for item in items],
        pa.string(),
        from_pandas=True,
    )


def _from_arrow(name: str, array: pa.Array) -> Iterator[tuple[str, pa.Array | str]]:
    kind, types = array.type, pa.types
    if types.is_float16(kind):
        yield name, array.cast(pa.float32())
    elif types.is_floating(kind) or types.is_integer(kind) or types.is_boolean(kind):
        yield name, array
    elif types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        yield name, array.cast(pa.string())
    elif types.is_dictionary(kind):
        yield from _from_arrow(name, array.dictionary_decode())
    elif types.is_decimal(kind) and kind.scale == 0:
        yield name, array.cast(pa.int64() if kind.precision <= 18 else pa.string())
    elif types.is_decimal(kind):
        yield name, array.cast(pa.string()).cast(pa.float64())  # a direct cast rounds badly
    elif types.is_null(kind):
        yield name, array.cast(pa.float64())
    elif types.is_timestamp(kind) or types.is_date(kind):
        yield name, array.cast(TIME, safe=False)
    elif types.is_duration(kind):
        microseconds = array.cast(pa.duration("us"), safe=False).cast(pa.int64())
        yield name, pc.divide(microseconds.cast(pa.float64(), safe=False), 1e6)
    elif types.is_struct(kind):
        for member, values in zip(kind, array.flatten(), strict=True):
            yield from _from_arrow(f"{name}.{member.name}", values)
    elif types.is_fixed_size_list(kind):
        yield from _from_fixed_list(name, array)
    elif types.is_nested(kind):
        yield name, VECTOR
    elif isinstance(array, pa.ExtensionArray) and types.is_nested(kind.storage_type):
        yield from _from_arrow(name, array.storage)
    else:
        yield name, f"holds values of type {kind}"


def _from_fixed_list(name: str, array: pa.Array) -> Iterator[tuple[str, pa.Array | str]]:
    kind, size = array.type, 1
    while pa.types.is_fixed_size_list(kind):
        kind, size = kind.value_type, size * kind.list_size
    if not 0 < size <= MOST_ELEMENTS:
        yield name, f"is an array of {size:,} values per event"
        return
    for position in range(array.type.list_size):
        element = pc.list_element(array, position)
        yield from _from_arrow(name if size == 1 else f"{name}_{position}", element)

"""Rows by key: straight from a database, or from a copy where there is no fast way to them."""

import mmap
import tempfile
import weakref
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from ..core.errors import InputError, quoted
from ..core.progress import Progress
from ..core.threads import parallel_map
from .backends.base import ROW, Backend
from .hashing import hash_rows

_KEY = "(key)"
_copies: "weakref.WeakSet[CopiedRows]" = weakref.WeakSet()


class BadKeyError(InputError):
    """The key doesn't tell the events apart."""

    def __init__(self, key: Sequence[str], problem: str) -> None:
        super().__init__(
            f"The key {quoted(key)} has {problem} values. Choose a key that tells all rows apart; "
            "columns that the rows of one event share belong under the groups."
        )

    def __reduce__(self) -> tuple[type, tuple[str, ...]]:
        return InputError, self.args


class KeyedRows:
    """A table's rows with an int64 key: the key column itself, or a hash of any other key."""

    def __init__(self, backend: Backend, key: tuple[str, ...]) -> None:
        self.backend, self.key = backend, key
        self.n_rows = backend.n_rows
        self.is_integer = len(key) == 1 and (
            key[0] == ROW or pa.types.is_integer(backend.schema.field(key[0]).type)
        )

    def keys_of(self, rows: pa.RecordBatch | pa.Table) -> np.ndarray:
        """The keys of rows that have the key's columns."""
        columns = [rows.column(name) for name in self.key]
        if any(column.null_count for column in columns):
            raise BadKeyError(self.key, "missing")
        keys = columns[0].to_numpy() if self.is_integer else hash_rows(columns)
        return keys.astype(np.int64, copy=False)

    def scan(self, columns: Sequence[str]) -> Iterator[tuple[np.ndarray, pa.RecordBatch]]:
        """All rows in batches, each with its keys."""
        for batch in self.backend.scan(list(dict.fromkeys([*self.key, *columns]))):
            if batch.num_rows:
                yield self.keys_of(batch), batch

    def fetch(self, keys: np.ndarray, columns: Sequence[str]) -> pa.Table:
        """The rows of at least one key, in the keys' order and as often as they occur."""
        order = np.argsort(keys)
        ascending = keys[order]
        is_new = np.r_[True, ascending[1:] != ascending[:-1]]
        wanted = ascending[is_new]
        found, rows = self._find(wanted, columns)
        by_key = np.argsort(found, kind="stable")
        if not np.array_equal(found[by_key], wanted):
            raise InputError(
                f"'{self.backend.name}' has changed since it was opened: rows are gone or have "
                "other keys. Open the source again."
            )
        positions = np.empty(len(keys), np.int64)
        positions[order] = by_key[np.cumsum(is_new) - 1]
        taken = parallel_map(lambda name: rows.column(name).take(positions), columns)
        return pa.table(taken, names=list(columns))

    def _find(self, wanted: np.ndarray, columns: Sequence[str]) -> tuple[np.ndarray, pa.Table]:
        rows = self.backend.fetch(self.key[0], wanted, list(dict.fromkeys([*self.key, *columns])))
        return self.keys_of(rows), rows


class CopiedRows(KeyedRows):
    """Some columns in a temporary file: uncompressed Arrow batches, each sorted by key.

    A batch is mapped only while it is read, so memory stays flat. The file has no name and
    vanishes with the last source that uses it, or with the process.
    """

    def __init__(self, rows: KeyedRows, columns: Sequence[str], progress: Progress) -> None:
        super().__init__(rows.backend, rows.key)
        self.origin, self.columns = _origin(rows), set(columns)
        self._batches: list[tuple[int, int, pa.Schema, int, int]] = []
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        done = 0
        for keys, batch in rows.scan(columns):
            progress(done / rows.n_rows if rows.n_rows else 0, "Converting, once")
            batch = batch.select(columns).append_column(_KEY, pa.array(keys))
            if (keys[1:] < keys[:-1]).any():
                batch = batch.take(np.argsort(keys))
            self._append(batch, keys.min(), keys.max())
            done += len(keys)
        self.n_rows = done

    def _append(self, batch: pa.RecordBatch, low: int, high: int) -> None:
        plain = [
            field.with_type(field.type.value_type) if pa.types.is_dictionary(field.type) else field
            for field in batch.schema
        ]
        batch = batch.cast(pa.schema(plain))
        message = memoryview(batch.serialize())
        start = self._file.seek(-self._file.tell() % mmap.ALLOCATIONGRANULARITY, 1)
        self._batches.append((start, len(message), batch.schema, low, high))
        try:
            while message:
                message = message[self._file.write(message) :]
        except OSError as error:
            raise InputError(
                f"The events can't be converted in '{tempfile.gettempdir()}': {error.strerror}. "
                "Free space on that disk, or set TMPDIR to a folder on another."
            ) from None

    def _read(self, start: int, size: int, schema: pa.Schema) -> tuple[np.ndarray, pa.RecordBatch]:
        view = mmap.mmap(self._file.fileno(), size, access=mmap.ACCESS_READ, offset=start)
        batch = pa.ipc.read_record_batch(pa.py_buffer(view), schema)
        return batch.column(_KEY).to_numpy(), batch

    def scan(self, columns: Sequence[str]) -> Iterator[tuple[np.ndarray, pa.RecordBatch]]:
        return (self._read(*batch[:3]) for batch in self._batches)

    def _find(self, wanted: np.ndarray, columns: Sequence[str]) -> tuple[np.ndarray, pa.Table]:
        def search(place: tuple[int, int, pa.Schema, int, int]) -> pa.RecordBatch | None:
            start, size, schema, low, high = place
            near = wanted[np.searchsorted(wanted, low) : np.searchsorted(wanted, high, "right")]
            if not len(near):
                return None
            keys, batch = self._read(start, size, schema)
            if int(high) - int(low) == len(keys) - 1:
                positions = near - low
            else:
                positions = np.searchsorted(keys, near)
                positions = positions[keys[positions] == near]
            return batch.select([*columns, _KEY]).take(positions)

        found = parallel_map(search, self._batches)
        rows = pa.Table.from_batches([batch for batch in found if batch is not None])
        return rows.column(_KEY).to_numpy(), rows


def _origin(rows: KeyedRows) -> tuple[object, ...]:
    return rows.backend.path, rows.backend.table, rows.backend.stamp(), rows.key


def rows_for_draws(rows: KeyedRows, columns: Sequence[str], progress: Progress) -> KeyedRows:
    """``rows`` if they can be fetched by key, or else a copy of these columns."""
    if rows.is_integer and rows.backend.can_fetch(rows.key[0]):
        return rows
    origin = _origin(rows)
    for copy in list(_copies):
        if copy.origin == origin and copy.columns >= set(columns):
            return copy
    copy = CopiedRows(rows, columns, progress)
    if rows.backend.path:
        _copies.add(copy)
    return copy

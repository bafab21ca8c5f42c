"""What a source needs from the place where its events are."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...core.errors import InputError, quoted
from ..table_names import chosen_tables

ROW = "(row number)"
BATCH_ROWS = 1 << 16


class Backend(ABC):
    """One table, read-only. It holds no connection between calls.

    ``skipped`` says why a column can't be read and ``unusable`` why it can't be a feature.
    ``provenance`` lists the columns that say where an event came from.
    """

    def __init__(self, name: str, path: Path | None = None) -> None:
        self.name, self.path = name, path
        self.table: str | None = None
        self.schema = pa.schema([])
        self.n_rows: int | None = None
        self.primary_key: tuple[str, ...] = ()
        self.label: str | None = None
        self.is_store = False
        self.provenance: tuple[str, ...] = ()
        self.notes: list[str] = []
        self.skipped: dict[str, str] = {}
        self.unusable: dict[str, str] = {}

    @abstractmethod
    def scan(self, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        """All rows. The column ``ROW`` numbers them, the same in every scan."""

    def can_fetch(self, key: str) -> bool:
        """Whether ``fetch`` finds rows by this integer column."""
        return False

    def fetch(self, key: str, values: np.ndarray, columns: Sequence[str]) -> pa.Table:
        """The rows whose ``key`` is among the sorted ``values``, in any order."""
        raise NotImplementedError

    def stamp(self) -> tuple[object, ...]:
        """Changes when a file does. A server has none."""
        if self.path is None:
            return ()
        files = (Path(f"{self.path}{suffix}") for suffix in ("", ".wal", "-wal"))
        states = (file.stat() for file in files if file.exists())
        return tuple((state.st_size, state.st_mtime_ns) for state in states if state.st_size)

    def require(self, columns: Sequence[str]) -> None:
        """Refuse columns that the table lacks."""
        present = set(self.schema.names)
        absent = [name for name in columns if name not in present]
        for name in absent:
            if name in self.skipped:
                raise InputError(f"The column '{name}' can't be used: it {self.skipped[name]}.")
        if absent:
            raise InputError(
                f"'{self.name}' has no column {quoted(absent)}. "
                f"Its columns are {quoted(self.schema.names, 12)}."
            )


def choose_table(place: str, tables: Sequence[str], wanted: str | None) -> str:
    """The wanted table of a database; by default the only one, or the one called 'events'."""
    if wanted in tables:
        return str(wanted)
    name, *others = chosen_tables(place, tables, wanted)
    if others:
        raise InputError(f"A database's tables can't be stacked. Choose one of {quoted(tables)}.")
    return name


def numbered(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The batches with the column ``ROW`` added."""
    start = 0
    for batch in batches:
        yield batch.append_column(ROW, pa.array(np.arange(start, start + batch.num_rows)))
        start += batch.num_rows

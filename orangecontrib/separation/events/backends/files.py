"""A table in a ROOT, HDF5, Parquet or CSV file."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from ..reading import list_tables, open_events
from ..table_names import usual_table
from .base import ROW, Backend, numbered


class FileBackend(Backend):
    """Can only be scanned, so draws come from a copy."""

    def __init__(self, path: Path, table: str | None) -> None:
        super().__init__(str(path), path)
        with open_events(path, table) as events:
            self.table = table or usual_table(list_tables(path))
            self.schema, self.n_rows = events.schema, events.n_rows
            self.skipped, self.notes = events.skipped, events.notes

    def scan(self, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        with open_events(self.name, self.table) as events:
            batches = events.chunks([name for name in columns if name != ROW])
            yield from numbered(batches) if ROW in columns else batches

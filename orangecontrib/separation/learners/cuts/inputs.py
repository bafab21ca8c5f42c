"""The files that a model is applied to, read so that their columns can be passed on."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from ...core.errors import InputError
from ...events.formats import parquet
from ...events.formats.raw import ONLY_TABLE, flat_columns
from ...events.reading import open_events, skipped_notes

_VALUES_PER_BATCH = 1 << 21


class InputFile:
    """An event file's flat column ``names``, and the ``schema`` of the batches that it gives.

    A Parquet file's columns come as they are stored, lists and all, unless the batches must
    be ``flat`` and it has columns that are not.
    """

    def __init__(self, path: Path, table: str | None, *, flat: bool) -> None:
        self.path, self._table, self._verbatim = path, table, False
        with open_events(path, table) as events:
            self.names, self.n_rows = events.schema.names, events.n_rows
            self.schema = pa.schema([field.remove_metadata() for field in events.schema])
            self.notes = [*events.notes, *skipped_notes(events.skipped)]
        if events.format == "Parquet" and not (flat and self._is_not_flat(events.skipped)):
            stored = self._stored_schema()
            self._verbatim = stored != self.schema
            self.schema, self.notes = stored, list(events.notes)

    def _stored_schema(self) -> pa.Schema:
        with parquet.open_tables(self.path) as tables:
            return pa.record_batch(tables[ONLY_TABLE]().fields).schema

    def _is_not_flat(self, skipped: dict[str, str]) -> bool:
        return bool(skipped) or self._stored_schema().names != self.names

    def batches(self) -> Iterator[pa.RecordBatch]:
        """The rows in order."""
        if not self._verbatim:
            with open_events(self.path, self._table) as events:
                yield from events.chunks()
            return
        rows = max(4096, _VALUES_PER_BATCH // max(16, len(self.names)))
        try:
            with parquet.open_tables(self.path) as tables:
                yield from map(pa.record_batch, tables[ONLY_TABLE]().read(self.schema.names, rows))
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"'{self.path}' can't be read as Parquet: {error}") from error


def flattened(batch: pa.RecordBatch) -> pa.RecordBatch:
    """The batch with the columns that the readers would make of it."""
    return pa.record_batch(
        {
            name: array
            for field, column in zip(batch.schema.names, batch.columns, strict=True)
            for name, array in flat_columns(field, column)
            if not isinstance(array, str)
        }
    )

"""Streams a table of a file into the events table, in memory that does not grow with it."""

from collections.abc import Callable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from ...core.errors import quoted
from ..reading import EventFile
from .catalogue import CLASS, EVENTS, OWN_COLUMNS, Connection, ImportedTable, sql_name
from .columns import without_nan

_ROW_GROUP = 122_880  # DuckDB compresses and writes rows in groups of this many
_VALUES_PER_CHUNK = 1 << 22


class _Stream:
    """A table's chunks, for DuckDB to pull from its own threads.

    DuckDB keeps what was registered until the transaction ends, so it can't be given the chunks
    themselves; and given a pyarrow reader, it would read ahead without bounds.
    """

    def __init__(self, events: EventFile, table: ImportedTable, on_chunk: Callable[[int], object]):
        self._events, self._table, self._on_chunk = events, table, on_chunk
        numbered = [(f"c{position}", field.type) for position, field in enumerate(events.schema)]
        self.schema = pa.schema([("entry", pa.int64()), *numbered])
        self.empty = set(table.columns.values())
        self.own_labels: set[str] = set()
        self.error: BaseException | None = None

    def __arrow_c_schema__(self) -> object:
        return self.schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.RecordBatchReader.from_batches(self.schema, self._chunks()).__arrow_c_stream__()

    def _chunks(self) -> Iterator[pa.RecordBatch]:
        table = self._table
        rows = min(_ROW_GROUP, _VALUES_PER_CHUNK // len(table.columns))
        try:
            for chunk in self._events.chunks(rows=rows, table=table.table):
                columns = [without_nan(column) for column in chunk.columns]
                self._survey(columns)
                entries = pa.arange(table.n_events, table.n_events + len(chunk))
                table.n_events += len(chunk)
                self._on_chunk(len(chunk))
                yield pa.record_batch([entries, *columns], schema=self.schema)
        except GeneratorExit:
            raise
        except BaseException as error:  # DuckDB would keep only its text
            self.error = error

    def _survey(self, columns: list[pa.Array]) -> None:
        for (name, stored), column in zip(self._table.columns.items(), columns, strict=True):
            if column.null_count < len(column):
                self.empty.discard(stored)
            if name.lower() == CLASS and len(self.own_labels) < 2:
                self.own_labels.update(map(str, pc.unique(column).drop_null()[:5].to_pylist()))


def limit_memory(connection: Connection, n_columns: int) -> None:
    """DuckDB fills the memory that it gets. This much lets two cores write a narrow table."""
    megabytes = 200 + 12 * min(n_columns, 20) + n_columns
    connection.execute(f"SET memory_limit = '{megabytes}MB'")


def insert_table(
    connection: Connection,
    events: EventFile,
    table: ImportedTable,
    on_chunk: Callable[[int], object],
) -> None:
    """Insert the events within the open transaction, and complete ``table`` with what they are."""
    stream = _Stream(events, table, on_chunk)
    names = ", ".join(map(sql_name, [*OWN_COLUMNS, *table.columns.values()]))
    connection.register("incoming", stream)
    try:
        connection.execute(
            f"INSERT INTO {EVENTS} ({names}) SELECT entry + ?, ?, ?, ?, * FROM incoming",
            [table.first_key, table.label, table.path, table.table],
        )
    except RuntimeError as error:
        if "interrupted" in str(error):  # DuckDB's report of Ctrl+C
            connection.interrupt()
            raise KeyboardInterrupt from None
        raise
    if stream.error:
        raise stream.error
    table.empty = sorted(stream.empty)
    if len(stream.own_labels) > 1:
        table.notes = [
            *table.notes,
            f"All of '{events.path.name}' is imported as '{table.label}', but its own class "
            f"column holds {quoted(sorted(stream.own_labels))}. To use those labels, open the "
            "file in Event Source instead.",
        ]

"""Reads event files of every format, in chunks or whole."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from ..core.errors import InputError, quoted, warn
from .file_types import AnyPath, format_of
from .formats.raw import RawTable, Tables, flat_columns
from .names import column_notes, unique_names
from .table_names import chosen_tables

if TYPE_CHECKING:
    from Orange.data import Table

_VALUES_PER_CHUNK = 1 << 21


class _Part:
    """One table of a file, as flat columns."""

    def __init__(self, raw: RawTable) -> None:
        self.raw = raw
        flat = [
            (field, position, name, array)
            for field, probe in raw.fields.items()
            for position, (name, array) in enumerate(flat_columns(field, probe))
        ]
        flat_names = [name or "unnamed" for _, _, name, _ in flat]
        self.places: dict[str, tuple[str, int]] = {}
        self.skipped: dict[str, str] = {}
        columns = []
        for name, (field, position, _, array) in zip(unique_names(flat_names), flat, strict=True):
            if isinstance(array, str):
                self.skipped[name] = array
            else:
                self.places[name] = field, position
                columns.append(pa.field(name, array.type, metadata=raw.marks.get(field) or None))
        self.schema = pa.schema(columns)

    def chunks(self, schema: pa.Schema, rows: int) -> Iterator[pa.RecordBatch]:
        places = [self.places[name] for name in schema.names or self.schema.names[:1]]
        for chunk in self.raw.read(list(dict.fromkeys(field for field, _ in places)), rows):
            flat = {field: list(flat_columns(field, array)) for field, array in chunk.items()}
            arrays = [flat[field][position][1] for field, position in places]
            if schema.names:
                batch = pa.record_batch(arrays, schema=schema)
            else:
                batch = pa.record_batch(arrays, names=[""]).select([])
            for start in range(0, len(batch), rows):
                yield batch.slice(start, rows)


class EventFile:
    """A table of an open file, or several like ones stacked.

    Columns hold truth values, numbers, text or UTC times. A field's metadata has what an
    Orange header says of it: ``role`` (class, meta, weight), ``kind``, ``values``, ``group``.
    """

    def __init__(self, path: Path, kind: str, tables: dict[str, RawTable]) -> None:
        self.path, self.format = path, kind
        self._parts = {name: _Part(raw) for name, raw in tables.items()}
        parts = self._parts.values()
        self.tables = list(tables)
        self.schema = self._common_schema()
        counts = [raw.n_rows for raw in tables.values() if raw.n_rows is not None]
        self.n_rows = sum(counts) if counts else None
        self.skipped = {name: why for part in parts for name, why in part.skipped.items()}
        self.notes = [note for raw in tables.values() for note in raw.notes]
        if not self.schema.names:
            problem = f"'{self.tables[0]}' of '{path}' has no column with one value per event."
            raise InputError(" ".join([problem, *skipped_notes(self.skipped)]))

    def _common_schema(self) -> pa.Schema:
        (first, model), *others = self._parts.items()
        for name, part in others:
            if differing := set(model.places) ^ set(part.places):
                raise InputError(
                    f"The tables '{first}' and '{name}' of '{self.path}' can't be stacked: only "
                    f"one has {quoted(sorted(differing))}. Choose tables with the same columns."
                )
        schemas = [part.schema for part in self._parts.values()]
        try:
            return pa.unify_schemas(schemas, promote_options="permissive")
        except pa.ArrowException as error:
            raise InputError(f"The tables of '{self.path}' can't be stacked. {error}") from None

    def chunks(
        self,
        columns: Sequence[str] | None = None,
        rows: int | None = None,
        table: str | None = None,
    ) -> Iterator[pa.RecordBatch]:
        """The events in order, at most ``rows`` at a time; with ``table``, one of ``tables``."""
        names = self.schema.names if columns is None else list(columns)
        if missing := [name for name in names if name not in self.schema.names]:
            reasons = {name: self.skipped[name] for name in missing if name in self.skipped}
            raise InputError(
                " ".join(
                    [f"'{self.path}' has no column {quoted(missing)}.", *skipped_notes(reasons)]
                )
            )
        schema = pa.schema([self.schema.field(name) for name in names])
        rows = rows or max(4096, _VALUES_PER_CHUNK // max(16, len(names)))
        with _explained(self.path, self.format):
            for name in self.tables if table is None else [table]:
                yield from self._parts[name].chunks(schema, rows)


@contextmanager
def _explained(path: Path, kind: str) -> Iterator[None]:
    """The libraries meet a damaged file with errors of any type."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        detail = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        cause = (
            ""
            if isinstance(error, NotImplementedError)
            else (" It may be truncated, damaged or of another format.")
        )
        raise InputError(f"'{path}' can't be read as {kind}: {detail}.{cause}") from error


@contextmanager
def _tables_of(path: Path, kind: str) -> Iterator[Tables]:
    reader = import_module(f"{__package__}.formats.{kind.lower()}")
    with ExitStack() as stack:
        with _explained(path, kind):
            tables = stack.enter_context(reader.open_tables(path))
        yield tables


def list_tables(path: AnyPath) -> list[str]:
    """The names of a file's tables. The only table of a Parquet or CSV file is "events"."""
    path = Path(path).expanduser()
    with _tables_of(path, format_of(path)) as tables:
        return list(tables)


@contextmanager
def open_events(path: AnyPath, table: str | None = None) -> Iterator[EventFile]:
    """Open a table of a file, or all that match a pattern like ``parameters/tel_*``."""
    path = Path(path).expanduser()
    kind = format_of(path)
    with _tables_of(path, kind) as tables:
        names = chosen_tables(str(path), list(tables), table)
        with _explained(path, kind):
            events = EventFile(path, kind, {name: tables[name]() for name in names})
        yield events


def skipped_notes(skipped: dict[str, str]) -> list[str]:
    """A sentence per reason for which columns were skipped."""
    return column_notes("Skipped", skipped)


def read_events(path: AnyPath, table: str | None = None) -> "Table":
    """A whole ROOT, HDF5, Parquet or CSV file as an Orange table.

    ``table`` is a name or a pattern. Columns that can't be features are skipped, with a
    warning, and are listed in the result's ``attributes["skipped columns"]``.
    """
    from .conversion import whole_table
    from .oddities import infinity_notes, spelling_notes

    with open_events(path, table) as events:
        columns = pa.Table.from_batches(events.chunks(rows=events.n_rows), events.schema)
    notes = [*events.notes, *skipped_notes(events.skipped)]
    data = whole_table(columns)
    notes += spelling_notes(data.domain) + infinity_notes(columns)
    data.name = events.path.name.partition(".")[0]
    if events.skipped:
        data.attributes["skipped columns"] = dict(events.skipped)
    warn([" ".join(notes)] if notes else [])  # the File widget shows only the last warning
    return data

"""Adds one file to an open store, in one transaction."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import duckdb
import pyarrow as pa
import xxhash

from ...core.errors import InputError
from ...core.progress import Progress, part_of
from ..file_types import format_of
from ..reading import EventFile, open_events
from .catalogue import (
    EVENTS,
    OWN_COLUMNS,
    Connection,
    ImportedTable,
    record,
    sql_name,
    stray_columns,
)
from .columns import needed_changes, stored_names
from .insertion import insert_table, limit_memory
from .summary import StoreSummary

MOST_COLUMNS = 5_000

_VALUES_ALTERED_AT_ONCE = 1 << 22
_ROLES = {"class": "the target", "meta": "a meta", "weight": "the weight"}


class Appender:
    """Knows what the store holds, and keeps ``summary`` up to date."""

    def __init__(self, connection: Connection, summary: StoreSummary) -> None:
        self.connection, self.summary = connection, summary
        self._by_path: dict[str, ImportedTable] = {}
        self._by_content: dict[tuple[str, str], ImportedTable] = {}
        self._names: dict[str, str] = {}
        self._next_key = 0
        for table in summary.tables:
            self._remember(table)
        self._drop_stray_columns()

    def _remember(self, table: ImportedTable) -> None:
        self._by_path[table.path] = self._by_content[table.digest, table.table] = table
        self._names = table.columns | self._names
        self._next_key = table.first_key + table.n_events

    def add(self, path: Path, label: str, choice: str | None, progress: Progress) -> None:
        """Import those of the chosen tables that the store does not have yet."""
        message = f"Importing {path.name}"
        progress(0.0, message)
        has_tables = format_of(path) in ("ROOT", "HDF5")
        file = self._identified(path, label, part_of(progress, 0, 0.05), message)
        if not has_tables and not self._new_tables(file, [EVENTS]):
            return
        with open_events(path, choice if has_tables else None) as events:
            if new := self._new_tables(file, events.tables):
                self._import(file, events, new, part_of(progress, 0.05, 1), message)

    def _identified(self, path: Path, label: str, step: Progress, message: str) -> ImportedTable:
        """A file is known by its bytes, so that a copy or a new name is no new file."""
        status = path.stat()
        name = str(path).encode(errors="replace").decode()
        file = ImportedTable(name, status.st_size, status.st_mtime_ns, "", "", label, 0)
        before = self._by_path.get(name)
        if before and (before.size, before.modified) == (file.size, file.modified):
            return replace(file, digest=before.digest)
        digest = xxhash.xxh3_128()
        with path.open("rb") as stream:
            while block := stream.read(1 << 20):
                digest.update(block)
                step(min(1.0, stream.tell() / file.size), message)
        if before and before.digest != digest.hexdigest():
            raise InputError(
                f"'{path}' has changed since it was imported. To use its present contents, "
                "import into a new store; if it holds only other events, rename it."
            )
        return replace(file, digest=digest.hexdigest())

    def _new_tables(self, file: ImportedTable, tables: list[str]) -> list[str]:
        known = [t for name in tables if (t := self._by_content.get((file.digest, name)))]
        for table in known:
            if table.label != file.label and table.n_events:
                alias = "" if table.path == file.path else f" (from '{table.path}')"
                raise InputError(
                    f"'{file.path}' is already in the store as class '{table.label}'{alias}, so "
                    f"it can't also be '{file.label}'. To change its class, use a new store."
                )
        if len(known) == len(tables):
            self.summary.repeated[Path(file.path)] = Path(known[0].path)
        return [name for name in tables if (file.digest, name) not in self._by_content]

    def _import(
        self, file: ImportedTable, events: EventFile, new: list[str], step: Progress, message: str
    ) -> None:
        if len(events.schema) > MOST_COLUMNS:
            raise InputError(
                f"'{file.path}' has {len(events.schema):,} columns; a store takes {MOST_COLUMNS:,}."
            )
        names = stored_names(events.schema.names, self._names)
        file = replace(file, columns=names, skipped=events.skipped)
        file.set_aside = _set_aside(events.schema, names)
        file.notes = [f"{events.path.name}: {note}" for note in events.notes] + [
            f"The column '{name}' is stored as '{stored}'."
            for name, stored in names.items()
            if name != stored
        ]
        expected = events.n_rows or file.size / (8 * len(names))
        tables, done = [], 0

        def on_chunk(count: int) -> None:
            nonlocal done
            done += count
            step(min(1.0, done / expected), message)

        changes = needed_changes(self.connection, events, names)
        with self._transaction(changes, len(self._names | names), lambda: step(0.0, message)):
            for name in new:
                table = replace(file, table=name, first_key=self._next_key + done)
                insert_table(self.connection, events, table, on_chunk)
                record(self.connection, table)
                tables.append(table)
            status = events.path.stat()
            if (status.st_size, status.st_mtime_ns) != (file.size, file.modified):
                raise InputError(
                    f"'{file.path}' is still being written. Import it when it is done."
                )
        for table in tables:
            self._remember(table)
        self.summary.tables += tables
        self.summary.added[events.path] = done

    @contextmanager
    def _transaction(
        self, changes: list[str], n_columns: int, may_cancel: Callable[[], object]
    ) -> Iterator[None]:
        """A transaction in which the events table has been changed.

        DuckDB holds an altered column in memory until a checkpoint. So a large store is altered
        beforehand, a column at a time, which loses nothing if the import then fails.
        """
        execute = self.connection.execute
        beforehand = self._next_key * len(changes) > _VALUES_ALTERED_AT_ONCE
        try:
            for change in changes if beforehand else ():
                may_cancel()
                execute(f"RESET memory_limit; {change}; CHECKPOINT")
            limit_memory(self.connection, n_columns)
            self.connection.begin()
            for change in () if beforehand else changes:
                execute(change)
            yield
            self.connection.commit()
        except BaseException:
            with suppress(duckdb.Error):  # none was begun, or a failed commit has ended it
                self.connection.rollback()
            with suppress(duckdb.Error):  # on a full disk, the next import does it
                self._drop_stray_columns()
            raise

    def _drop_stray_columns(self) -> None:
        for name in stray_columns(self.connection, self.summary.tables):
            self.connection.execute(f"ALTER TABLE {EVENTS} DROP COLUMN {sql_name(name)}")


def _set_aside(schema: pa.Schema, names: dict[str, str]) -> dict[str, str]:
    reasons = {}
    for field in schema:
        role = (field.metadata or {}).get(b"role", b"").decode()
        if field.name.lower() in OWN_COLUMNS:
            reasons[names[field.name]] = "is the file's own label, key or provenance"
        elif role in _ROLES:
            reasons[names[field.name]] = f"is {_ROLES[role]} in its file"
    return reasons

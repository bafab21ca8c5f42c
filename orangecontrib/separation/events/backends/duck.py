"""A table in an event store or another DuckDB file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ...core.errors import InputError
from ...core.threads import thread_count
from .. import store
from ..store import sql_name
from .base import BATCH_ROWS, ROW, Backend, choose_table, numbered

_MOST_THREADS = 8
_LEAST_MEGABYTES = 48
_KEYS_PER_QUERY = 400_000
_VALUES_PER_BATCH = 1 << 21
_readers: set[Any] = set()


def _tables(connection: Any) -> dict[str, tuple[str, str]]:
    """Each table's name as it is offered, with its name in SQL and its kind."""
    listed = connection.execute(
        "SELECT table_schema, table_name, table_type FROM information_schema.tables ORDER BY ALL"
    ).fetchall()
    own = store.is_store(connection)
    return {
        name if schema == "main" else f"{schema}.{name}": (
            f"{sql_name(schema)}.{sql_name(name)}",
            kind,
        )
        for schema, name, kind in listed
        if not (own and name.startswith("separation_"))
    }


def duck_tables(path: Path) -> list[str]:
    """The tables and views, without a store's own bookkeeping."""
    with store.connect(path) as connection:
        return list(_tables(connection))


class DuckBackend(Backend):
    """Fetches by joining a table of keys."""

    path: Path

    def __init__(self, path: Path, table: str | None) -> None:
        super().__init__(str(path), path)
        with self._connect() as connection:
            tables = _tables(connection)
            self.table = choose_table(self.name, list(tables), table)
            self._from, kind = tables[self.table]
            schema = connection.sql(f"FROM {self._from} LIMIT 0").to_arrow_table().schema
            described = connection.execute(f"DESCRIBE {self._from}").fetchall()
            self.primary_key = tuple(name for name, _, _, key, *_ in described if key == "PRI")
            self._has_rowid = kind == "BASE TABLE" and "rowid" not in map(str.lower, schema.names)
            if kind == "BASE TABLE":
                (self.n_rows,) = connection.sql(f"SELECT count(*) FROM {self._from}").fetchall()[0]
            self.is_store = self.table == store.EVENTS and store.is_store(connection)
            if self.is_store:
                self.primary_key, self.provenance = (store.KEY,), (store.CLASS, *store.PROVENANCE)
                self.unusable = store.unusable_columns(connection)
                imported = store.imported_tables(connection)
                if len({part.label for part in imported if part.n_events}) > 1:
                    self.label = store.CLASS
        odd = pa.types.is_nested, pa.types.is_binary, pa.types.is_interval, pa.types.is_time
        self.skipped = {
            field.name: "is no number, text or date"
            for field in schema
            if any(check(field.type) for check in odd)
        }
        self.schema = pa.schema(field for field in schema if field.name not in self.skipped)

    @contextmanager
    def _connect(self) -> Iterator[Any]:
        """DuckDB keeps what it has read up to its limit, which by default is most of the memory."""
        import duckdb

        threads = min(thread_count(), _MOST_THREADS)
        try:
            with store.connect(self.path) as connection:
                _readers.add(connection)
                try:
                    if self.n_rows is not None:  # A view may need any amount.
                        # Connections to one file share the settings.
                        each = _LEAST_MEGABYTES + threads * len(self.schema.names)
                        connection.execute(f"SET memory_limit = '{each * len(_readers)}MB'")
                        connection.execute(f"SET threads = {threads}")
                    yield connection
                finally:
                    _readers.discard(connection)
        except (duckdb.Error, OSError) as error:
            detail = str(error).partition("\n")[0]
            raise InputError(f"'{self.name}' can't be read: {detail}") from None

    def _select(self, columns: Sequence[str]) -> str:
        names = (f"rowid AS {sql_name(ROW)}" if n == ROW else sql_name(n) for n in columns)
        return f"SELECT {', '.join(names)} FROM {self._from}"

    def scan(self, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        if ROW not in columns or self._has_rowid:
            return self._stream(self._select(columns), len(columns))
        ordered = f"{self._select(self.schema.names)} ORDER BY ALL"
        return numbered(self._stream(ordered, len(self.schema.names)))

    def _stream(self, query: str, width: int) -> Iterator[pa.RecordBatch]:
        with self._connect() as connection:
            size = min(2 * BATCH_ROWS, _VALUES_PER_BATCH // width)
            with connection.sql(query).to_arrow_reader(size) as reader:
                yield from reader

    def can_fetch(self, key: str) -> bool:
        return key != ROW or self._has_rowid

    def fetch(self, key: str, values: np.ndarray, columns: Sequence[str]) -> pa.Table:
        if key != ROW and self.schema.field(key).type == pa.uint64():
            values = values.view(np.uint64)
        column = "rowid" if key == ROW else sql_name(key)
        query = f"{self._select(columns)} WHERE {column} IN (FROM separation_wanted)"
        parts = []
        with self._connect() as connection:
            for start in range(0, len(values), _KEYS_PER_QUERY):
                wanted = pa.table({"key": values[start : start + _KEYS_PER_QUERY]})
                connection.register("separation_wanted", wanted)
                parts.append(connection.sql(query).to_arrow_table())
        return pa.concat_tables(parts)

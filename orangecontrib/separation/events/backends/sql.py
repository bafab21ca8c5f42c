"""A table in SQLite, PostgreSQL, MySQL or MariaDB."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from ...core.errors import InputError
from .base import BATCH_ROWS, ROW, Backend, choose_table, numbered
from .engines import Database

_KEYS_PER_QUERY = 50_000
_VALUES_PER_BATCH = 1 << 19
_ROWS_AT_ONCE = 512  # More would outlive Python's young generation, and be collected slowly.
_TYPES = (
    (sa.Boolean, pa.bool_()),
    (sa.Integer, pa.int64()),
    ((sa.Float, sa.Numeric), pa.float64()),
    ((sa.String, sa.Uuid), pa.string()),
    (sa.DateTime, pa.timestamp("us")),
    (sa.Date, pa.date32()),
)


def sql_tables(database: Database) -> list[str]:
    """The tables and views of the default schema."""
    with database.connect() as connection:
        inspector = sa.inspect(connection)
        return sorted(inspector.get_table_names() + inspector.get_view_names())


class SqlBackend(Backend):
    """Reads with plain SELECTs, which hold nothing of the user's but quoted names."""

    def __init__(self, database: Database, table: str | None) -> None:
        super().__init__(database.name, database.path)
        self._database = database
        tables = sql_tables(database)
        with database.connect() as connection:
            inspector = sa.inspect(connection)
            schema, _, name = (table or "").partition(".")
            elsewhere = table not in tables and name and schema in inspector.get_schema_names()
            if not (elsewhere and inspector.has_table(name, schema)):
                schema, name = "", choose_table(database.name, tables, table)
            self.table = f"{schema}.{name}" if schema else name
            self._from = sa.table(_quoted(name), schema=_quoted(schema) if schema else None)
            with warnings.catch_warnings(action="ignore", category=sa.exc.SAWarning):
                columns = inspector.get_columns(name, schema or None)
                primary = inspector.get_pk_constraint(name, schema or None)
            if connection.dialect.name == "mysql":  # SQLAlchemy leaves backticks doubled.
                for column in columns:
                    column["name"] = column["name"].replace("``", "`")
            self.primary_key = tuple(primary["constrained_columns"])
            types = {c["name"]: self._type_of(connection, c["name"], c["type"]) for c in columns}
            self._has_rowid = bool(self.path) and (
                name in inspector.get_table_names()
                and inspector.get_table_options(name).get("sqlite_with_rowid", True)
            )
        self.schema = pa.schema({name: kind for name, kind in types.items() if kind})
        self.skipped = {name: "is no number, text or date" for name in types if not types[name]}

    def _type_of(self, connection: sa.Connection, name: str, declared: Any) -> pa.DataType | None:
        if self.path and isinstance(declared, sa.types.NullType):  # SQLite needs no types.
            known = self._select([name]).where(self._column(name).is_not(None)).limit(1000)
            kinds = set(map(type, connection.execute(known).scalars()))
            if bytes in kinds:
                return None
            return pa.string() if str in kinds else pa.int64() if kinds == {int} else pa.float64()
        if not self.path and isinstance(declared, sa.REAL):
            return pa.float32()
        return next((arrow for kind, arrow in _TYPES if isinstance(declared, kind)), None)

    def _column(self, name: str) -> Any:
        return sa.literal_column("_rowid_ - 1") if name == ROW else sa.column(_quoted(name))

    def _select(self, columns: Sequence[str]) -> sa.Select:
        return sa.select(*map(self._column, columns)).select_from(self._from)

    def scan(self, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        if ROW not in columns or self._has_rowid:
            return self._stream(self._select(columns), columns)
        stored = [name for name in columns if name != ROW]
        ordered = self._select(stored).order_by(*map(self._column, self.schema.names))
        return numbered(self._stream(ordered, stored))

    def _stream(self, query: sa.Select, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        size = min(BATCH_ROWS, _VALUES_PER_BATCH // len(columns))
        with (
            self._database.connect() as connection,
            connection.execute(query, execution_options={"yield_per": size}) as result,
        ):
            parts = self._parts(result, columns)
            while some := list(islice(parts, max(1, size // _ROWS_AT_ONCE))):
                yield pa.concat_batches(some)

    def _parts(self, result: sa.Result, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        return (self._batch(rows, columns) for rows in result.partitions(_ROWS_AT_ONCE))

    def can_fetch(self, key: str) -> bool:
        return key != ROW or self._has_rowid

    def fetch(self, key: str, values: np.ndarray, columns: Sequence[str]) -> pa.Table:
        column = sa.literal_column("_rowid_") if key == ROW else self._column(key)
        values = values + (key == ROW)
        batches = [self._batch([], columns)]
        with self._database.connect() as connection:
            for start in range(0, len(values), _KEYS_PER_QUERY):
                # Integers are safe as literals, which no driver's limit on parameters applies to.
                listed = ",".join(map(str, values[start : start + _KEYS_PER_QUERY].tolist()))
                wanted = column.op("IN")(sa.literal_column(f"({listed})"))
                query = self._select(columns).where(wanted)
                result = connection.execute(query, execution_options={"compiled_cache": None})
                batches += self._parts(result, columns)
        return pa.Table.from_batches([pa.concat_batches(batches)])

    def _batch(self, rows: Sequence[Any], columns: Sequence[str]) -> pa.RecordBatch:
        arrays = {}
        by_column = zip(*rows, strict=True) if rows else [()] * len(columns)
        for name, values in zip(columns, by_column, strict=True):
            kind = pa.int64() if name == ROW else self.schema.field(name).type
            try:
                arrays[name] = _array(values, kind)
            except (pa.ArrowException, ValueError, TypeError, OverflowError) as error:
                raise InputError(
                    f"The column '{name}' holds a value that is not of its type: {error}"
                ) from None
        return pa.record_batch(arrays)


def _quoted(name: str) -> sa.quoted_name:
    return sa.quoted_name(name, quote=True)


def _array(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    if pa.types.is_floating(kind):
        return pa.array(np.array(values, kind.to_pandas_dtype()), from_pandas=True)
    if pa.types.is_string(kind):
        return pa.array([None if value is None else str(value) for value in values], kind)
    return pa.array(values).cast(kind)

"""Fits the columns of a file to those of the store, adding and widening columns as needed."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from ...core.errors import InputError
from ..names import match_columns, unique_names
from ..reading import EventFile
from .catalogue import EVENTS, OWN_COLUMNS, Connection, column_types, sql_name

_TIME, _TEXT = "TIMESTAMP", "VARCHAR"
_INTEGERS = {"BIGINT": (-(2**63), 2**63 - 1), "UBIGINT": (0, 2**64 - 1)}
_EXACT = {**_INTEGERS, "DOUBLE": (-(2**53), 2**53)}
_WORDS = {_TIME: "times", _TEXT: "text", "BOOLEAN": "truth values"}


def stored_names(names: list[str], known: dict[str, str]) -> dict[str, str]:
    """The store's name for each of a file's columns, given those of the earlier files.

    DuckDB ignores letter case. Across files so do we; within one, ``X`` after ``x`` is ``X (2)``.
    """
    taken = {known[name]: name for name in reversed(names) if name in known}
    stored = {name: column for column, name in taken.items()}
    proposed = {
        name: f"{name} (in file)" if name.lower() in OWN_COLUMNS else name
        for name in names
        if name not in stored
    }
    proposed = dict(zip(proposed, unique_names(proposed.values()), strict=True))
    free = [name for name in dict.fromkeys(known.values()) if name not in taken]
    alike = {
        name: other
        for name, other in match_columns(proposed.values(), free).items()
        if name.lower() == other.lower()
    }
    stored |= {name: alike[new] for name, new in proposed.items() if new in alike}
    waiting = [name for name in proposed if name not in stored]
    fresh = unique_names(map(proposed.__getitem__, waiting), known.values(), str.lower)
    stored |= dict(zip(waiting, fresh, strict=True))
    return {name: stored[name] for name in names}


def _sql_type(kind: pa.DataType) -> str:
    if pa.types.is_integer(kind):
        return "UBIGINT" if kind == pa.uint64() else "BIGINT"
    if pa.types.is_timestamp(kind):
        return _TIME
    known = {pa.bool_(): "BOOLEAN", pa.float32(): "FLOAT", pa.float64(): "DOUBLE"}
    return known.get(kind, _TEXT)


@dataclass
class _Side:
    """A column in the file or in the store: its type and, if it has any, its extreme values."""

    kind: str
    low: object
    high: object

    def fits(self, kind: str) -> bool:
        if self.kind not in _INTEGERS:
            return kind == "DOUBLE" or self.kind == "BOOLEAN"
        low, high = _EXACT[kind]
        return all(isinstance(v, int) and low <= v <= high for v in (self.low, self.high))


def _common_type(stored: _Side, new: _Side) -> str | None:
    """A type that holds both exactly."""
    if stored.low is None or new.low is None:
        return stored.kind if new.low is None else new.kind
    kinds = {stored.kind, new.kind}
    if kinds & {_TIME, _TEXT}:
        return _TEXT if _TEXT in kinds and kinds & set(_INTEGERS) else None
    return next((kind for kind in _EXACT if stored.fits(kind) and new.fits(kind)), None)


def needed_changes(connection: Connection, events: EventFile, names: dict[str, str]) -> list[str]:
    """The statements after which the events table holds the file's columns without loss."""
    types = column_types(connection)
    wanted = {field.name: _sql_type(field.type) for field in events.schema}
    differing = [name for name, kind in wanted.items() if types.get(names[name], kind) != kind]
    changes = [
        f"ADD COLUMN {sql_name(names[name])} {kind}"
        for name, kind in wanted.items()
        if names[name] not in types
    ]
    for name, (low, high) in _extremes(events, differing).items():
        column, new = sql_name(names[name]), _Side(wanted[name], low, high)
        (extremes,) = connection.execute(
            f"SELECT min({column}), max({column}) FROM {EVENTS}"
        ).fetchall()
        stored = _Side(types[names[name]], *extremes)
        if (common := _common_type(stored, new)) is None:
            raise InputError(
                f"The column '{name}' holds {_described(new)} in '{events.path}', but "
                f"{_described(stored)} in the store. Give it the same type in all files."
            )
        if common != stored.kind:
            values = f"NULL::{common}" if stored.low is None else column
            changes.append(f"ALTER COLUMN {column} TYPE {common} USING {values}")
    return [f"ALTER TABLE {EVENTS} {change}" for change in changes]


def _described(side: _Side) -> str:
    if side.kind in _INTEGERS:
        return f"integers from {side.low} to {side.high}"
    return _WORDS.get(side.kind, "floating-point numbers")


def without_nan(column: pa.Array) -> pa.Array:
    """Missing values are NULL in the store. In SQL, NaN would pass ``size > 100``."""
    if pa.types.is_floating(column.type) and (is_nan := pc.is_nan(column)).true_count:
        return pc.if_else(is_nan, pa.scalar(None, column.type), column)
    return column


def _extremes(events: EventFile, names: list[str]) -> dict[str, tuple[object, object]]:
    found: dict[str, list] = {name: [] for name in names}
    for chunk in events.chunks(names) if names else ():
        for name, column in zip(names, chunk.columns, strict=True):
            values = without_nan(column)
            if values.null_count < len(values):
                found[name] += pc.min_max(values).as_py().values()
    return {n: (min(v, default=None), max(v, default=None)) for n, v in found.items()}

"""Held-out sets that are saved in a store by name, and stay held out whatever the settings."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..core.errors import InputError, quoted
from . import store
from .backends.base import Backend
from .file_types import AnyPath
from .hashing import is_among, unit_hashes
from .index import PART_NAMES
from .keyed import KeyedRows
from .roles import Roles

_SETS = "separation_event_sets"
_KEYS_AT_ONCE = 1 << 19


def event_set_names(path: AnyPath) -> list[str]:
    """The names of the sets in a store."""
    with store.connect(path) as connection:
        if not connection.execute("FROM duckdb_tables() WHERE table_name = ?", [_SETS]).fetchall():
            return []
        found = connection.execute(f"SELECT DISTINCT name FROM {_SETS} ORDER BY name").fetchall()
    return [name for (name,) in found]


def _require_sets(path: AnyPath, names: Sequence[str]) -> None:
    known = event_set_names(path)
    if unknown := [name for name in names if name not in known]:
        raise InputError(
            f"The store has no event set {quoted(unknown)}. It has {quoted(known) or 'none'}."
        )


def _store_of(backend: Backend) -> Path:
    if not (backend.is_store and backend.path):
        raise InputError(
            f"Only an event store keeps event sets, and '{backend.name}' is none. "
            "Import the events first."
        )
    return backend.path


def save_event_set(rows: KeyedRows, keys: np.ndarray, name: str, part: str) -> None:
    """Save the events with these keys as a new set of test or validation events."""
    path = _store_of(rows.backend)
    if not name.strip():
        raise InputError("An event set needs a name.")
    if name in event_set_names(path):
        raise InputError(f"The store has an event set '{name}' already. Choose another name.")
    if not len(keys):
        raise InputError(f"There are no {part} events to save. Hold some out first.")
    members = pa.Table.from_batches(
        batch.select([store.KEY]).filter(is_among(found, keys))
        for found, batch in KeyedRows(rows.backend, rows.key).scan([store.KEY])
    )
    with store.connect(path, write=True) as connection:
        connection.register("members", members)
        connection.execute(
            f"CREATE TABLE IF NOT EXISTS {_SETS} (name VARCHAR, part VARCHAR, {store.KEY} BIGINT)"
        )
        connection.execute(f"INSERT INTO {_SETS} SELECT ?, ?, * FROM members", [name, part])


def delete_event_set(path: AnyPath, name: str) -> None:
    """Forget a store's set. Its events stay in the store."""
    _require_sets(path, [name])
    with store.connect(path, write=True) as connection:
        connection.execute(f"DELETE FROM {_SETS} WHERE name = ?", [name])


def saved_units(
    backend: Backend, roles: Roles, names: Sequence[str] | None
) -> dict[int, np.ndarray]:
    """By part, the sorted hashes of the groups or events in the named sets; by default in all."""
    if names is None:
        names = event_set_names(_store_of(backend)) if backend.is_store else []
    if not names:
        return {}
    _require_sets(path := _store_of(backend), names)
    rows, saved = KeyedRows(backend, roles.key), {}
    columns = list(dict.fromkeys([*roles.key, *roles.groups]))
    for part, part_name in enumerate(PART_NAMES):
        with store.connect(path) as connection:
            query = f"SELECT {store.KEY} FROM {_SETS} WHERE part = ? AND list_contains(?, name)"
            keys = np.unique(
                connection.execute(query, [part_name, list(names)]).fetchnumpy()[store.KEY]
            )
        units = []
        for start in range(0, len(keys), _KEYS_AT_ONCE):
            events = backend.fetch(store.KEY, keys[start : start + _KEYS_AT_ONCE], columns)
            units.append(unit_hashes(rows.keys_of(events), [events[name] for name in roles.groups]))
        if units:
            saved[part] = np.sort(np.concatenate(units))
    return saved

"""Opens stores, with settings under which SQL reaches nothing but the store itself."""

import os
import tempfile
import threading
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ..file_types import AnyPath
from .catalogue import Connection, create_tables, is_store

PATIENCE = 3.0
"""Seconds to wait for a store that is in use. Readers hold one only for a moment."""

_SPILL_FOLDER = Path(tempfile.gettempdir()) / f"orange-separation-{uuid.uuid4().hex}"
_SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "storage_compatibility_version": "v1.2.0",
    "temp_directory": str(_SPILL_FOLDER),
    "enable_external_access": False,
}
_IN_USE = ("lock on file", "another process", "already open", "different configuration")
_DISK_FULL = ("no space left", "not enough space", "quota exceeded", "file too large")

_guard = threading.RLock()
_users: Counter[Path] = Counter()


def is_duckdb_file(path: AnyPath) -> bool:
    """Whether this is a DuckDB database, be it a store or not."""
    path = Path(path).expanduser().resolve()
    with _guard:
        if _users[path]:
            return True  # On POSIX, closing any handle of a file would drop DuckDB's lock.
        if not path.is_file():
            return False
        try:
            with path.open("rb") as file:
                return file.read(12)[8:] == b"DUCK"
        except PermissionError:  # as on Windows while it is being written: let DuckDB say
            return path.suffix.lower() in (".duckdb", ".db")


@contextmanager
def connect(path: AnyPath, *, write: bool = False, create: bool = False) -> Iterator[Connection]:
    """Open a store, or read another DuckDB file. Close it soon: a reader keeps writers out."""
    import duckdb

    path = Path(path).expanduser().resolve()
    with explained(path):
        if create and not (path.exists() and path.stat().st_size):
            _create(path)
        if not path.exists():
            raise InputError(f"The event store '{path}' does not exist.")
        connection = _open(path, write or create)
        try:
            connection.execute("SET enable_progress_bar = false")
            if not is_store(connection) and (write or create):
                raise InputError(
                    f"'{path}' is a database, but not an event store. Choose another file name."
                )
            yield connection
        finally:
            with _guard, suppress(duckdb.Error):
                _users[path] -= 1
                connection.close()


def _open(path: Path, write: bool) -> Connection:
    import duckdb

    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            with _guard:
                if not is_duckdb_file(path):
                    raise InputError(f"'{path}' is not an event store. Choose another file name.")
                # Writers in one process would share DuckDB's lock, and import a file twice.
                if not (write and _users[path]):
                    connection = duckdb.connect(
                        str(path), read_only=not write, config=dict(_SETTINGS)
                    )
                    _users[path] += 1
                    return connection
        except duckdb.Error as error:
            if not any(sign in str(error).lower() for sign in _IN_USE):
                raise InputError(
                    f"The event store '{path}' can't be opened; it may be damaged or truncated. "
                    f"{_first_line(error)}"
                ) from error
        if time.monotonic() > deadline:
            raise InputError(
                f"The event store '{path}' is in use by another import, training or program. "
                "Wait until that ends, or close it, and try again."
            )
        time.sleep(0.05)


def _create(path: Path) -> None:
    """The store gets its name only when it is whole, and never replaces one made meanwhile."""
    import duckdb

    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".new-store-", dir=path.parent) as folder:
        draft = Path(folder, "new.duckdb")
        with duckdb.connect(str(draft), config=dict(_SETTINGS)) as connection:
            create_tables(connection)
            connection.execute("CHECKPOINT")
        if not path.exists():  # The log of a deleted store would be replayed into this one.
            Path(f"{path}.wal").unlink(missing_ok=True)
        try:
            os.link(draft, path)
        except OSError:  # an empty file is in the way, or the file system has no links
            if not (path.exists() and path.stat().st_size):
                draft.replace(path)


class DiskFull(InputError):
    """Nothing more can be imported."""


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Name the cause if the disk or the store fails. Errors in a query are the caller's."""
    import duckdb

    try:
        yield
    except (OSError, duckdb.Error) as error:
        if any(sign in str(error).lower() for sign in _DISK_FULL):
            raise DiskFull(
                f"The disk is full: there is no space left for '{path}'. The store keeps what it "
                "had. Free some space, and repeat to finish."
            ) from error
        if isinstance(error, duckdb.IOException):
            message = f"The event store '{path}' can't be used. {_first_line(error)}"
            raise InputError(message) from error
        raise


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]

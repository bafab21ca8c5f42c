"""Finds the backend for a location. Each library loads only when its backend is needed."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..file_types import format_of
from ..locations import is_server
from ..store import is_duckdb_file
from .base import Backend

if TYPE_CHECKING:
    from .engines import Database


def _kind(location: str) -> str:
    if is_server(location):
        return "sql"
    path = Path(location)
    if is_duckdb_file(path):
        return "duckdb"
    with suppress(OSError), path.open("rb") as file:
        if file.read(16) == b"SQLite format 3\0":
            return "sql"
    return format_of(path)


def _database(location: str, password: str | None) -> "Database":
    from ..passwords import split_password
    from .engines import Database

    return Database(
        split_password(location)[0] if is_server(location) else Path(location), password
    )


def open_backend(location: str, table: str | None, password: str | None = None) -> Backend:
    """Read what columns a table has. ``location`` is as ``clean_location`` returns it."""
    kind = _kind(location)
    if kind == "sql":
        from .sql import SqlBackend

        return SqlBackend(_database(location, password), table)
    if kind == "duckdb":
        from .duck import DuckBackend

        return DuckBackend(Path(location), table)
    from .files import FileBackend

    return FileBackend(Path(location), table)


def tables_at(location: str, password: str | None = None) -> list[str]:
    """The tables to offer."""
    kind = _kind(location)
    if kind == "sql":
        from .sql import sql_tables

        return sql_tables(_database(location, password))
    if kind == "duckdb":
        from .duck import duck_tables

        return duck_tables(Path(location))
    from ..reading import list_tables
    from ..table_names import table_choices

    return table_choices(list_tables(location))

"""The event store: labelled events of many files in one DuckDB file, which needs no server."""

from .catalogue import (
    CLASS,
    ENTRY,
    EVENTS,
    FILE,
    FILE_TABLE,
    KEY,
    PROVENANCE,
    ImportedTable,
    imported_tables,
    is_store,
    sql_name,
    unusable_columns,
)
from .connection import connect, is_duckdb_file
from .importing import import_events
from .summary import StoreSummary, summarize_store

__all__ = [
    "CLASS",
    "ENTRY",
    "EVENTS",
    "FILE",
    "FILE_TABLE",
    "KEY",
    "PROVENANCE",
    "ImportedTable",
    "StoreSummary",
    "connect",
    "import_events",
    "imported_tables",
    "is_duckdb_file",
    "is_store",
    "sql_name",
    "summarize_store",
    "unusable_columns",
]

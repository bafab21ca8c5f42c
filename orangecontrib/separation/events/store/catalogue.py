"""The tables of a store, and what it remembers about each imported file."""

import json
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from ...core.errors import quoted
from ...core.stored import check_format

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection
else:
    Connection = Any

FORMAT_VERSION = 1

EVENTS = "events"
CLASS = "class"
KEY = "event_key"
"""Numbers the events from 0, in the order of their import."""
FILE, FILE_TABLE, ENTRY = PROVENANCE = ("source_file", "source_table", "source_entry")
OWN_COLUMNS = (KEY, CLASS, *PROVENANCE)

_FORMAT, _FILES = "separation_format", "separation_files"


@dataclass
class ImportedTable:
    """A table of a file, as it went into the store. Columns have their names in the store."""

    path: str
    size: int
    modified: int
    digest: str
    table: str
    label: str
    first_key: int
    n_events: int = 0
    columns: dict[str, str] = field(default_factory=dict)
    """The name in the store for each name in the file."""
    empty: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    set_aside: dict[str, str] = field(default_factory=dict)
    """Why a column is imported, but not as a feature."""
    notes: list[str] = field(default_factory=list)

    @property
    def filled(self) -> set[str]:
        """The columns in which it has a value."""
        return set(self.columns.values()) - set(self.empty)


def sql_name(name: str) -> str:
    """A column's or table's name, quoted for DuckDB."""
    return '"' + name.replace('"', '""') + '"'


def create_tables(connection: Connection) -> None:
    connection.execute(f"""
        CREATE TABLE {_FORMAT} AS SELECT {FORMAT_VERSION} AS format_version;
        CREATE TABLE {_FILES} (number INTEGER, description VARCHAR);
        CREATE TABLE {EVENTS} (
            {KEY} BIGINT, {CLASS} VARCHAR, {FILE} VARCHAR, {FILE_TABLE} VARCHAR, {ENTRY} BIGINT
        )""")


def is_store(connection: Connection) -> bool:
    """Whether ``import_events`` made this database. A newer format is refused."""
    found = connection.execute("SELECT 1 FROM duckdb_tables() WHERE table_name = ?", [_FORMAT])
    if not found.fetchall():
        return False
    ((version,),) = connection.execute(f"SELECT max(format_version) FROM {_FORMAT}").fetchall()
    check_format("event store", version, FORMAT_VERSION)
    return True


def imported_tables(connection: Connection) -> list[ImportedTable]:
    """What the store holds, in the order of import. Empty for another database."""
    if not is_store(connection):
        return []
    rows = connection.execute(f"SELECT description FROM {_FILES} ORDER BY number").fetchall()
    return [ImportedTable(**json.loads(description)) for (description,) in rows]


def record(connection: Connection, table: ImportedTable) -> None:
    connection.execute(
        f"INSERT INTO {_FILES} SELECT count(*), ? FROM {_FILES}", [json.dumps(asdict(table))]
    )


def unusable_columns(connection: Connection) -> dict[str, str]:
    """The columns that must not be features, each with a reason that continues its name."""
    if not is_store(connection):
        return {}
    tables = imported_tables(connection)
    return unusable_in(tables) | dict.fromkeys(stray_columns(connection, tables), "has no values")


def column_types(connection: Connection) -> dict[str, str]:
    return {name: kind for name, kind, *_ in connection.execute(f"DESCRIBE {EVENTS}").fetchall()}


def stray_columns(connection: Connection, tables: list[ImportedTable]) -> list[str]:
    """Empty columns that were added to a large store for a file whose import was then killed."""
    known = {*OWN_COLUMNS, *(name for table in tables for name in table.columns.values())}
    return [
        name
        for name in column_types(connection)
        if name not in known
        and connection.execute(f"SELECT count({sql_name(name)}) FROM {EVENTS}").fetchone() == (0,)
    ]


def unusable_in(tables: list[ImportedTable]) -> dict[str, str]:
    """Those that a class has no value in, which would give the label away, and those set aside."""
    filled: dict[str, set[str]] = {}
    for table in tables:
        if table.n_events:
            filled.setdefault(table.label, set()).update(table.filled)
    reasons = {}
    for name in dict.fromkeys(name for table in tables for name in table.columns.values()):
        lacking = [label for label, names in filled.items() if name not in names]
        if lacking and len(lacking) == len(filled):
            reasons[name] = "has no values"
        elif lacking:
            reasons[name] = f"is lacking in class {quoted(lacking)}"
    return reasons | {name: why for table in tables for name, why in table.set_aside.items()}

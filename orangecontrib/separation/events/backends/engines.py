"""Read-only connections to SQLite, PostgreSQL and MySQL or MariaDB, and their errors."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ...core.errors import InputError
from ..passwords import HOST_VARIABLE, PASSWORD_VARIABLE, find_password

_CONNECT_SECONDS, _SILENT_SECONDS = 10, 600


class Database:
    """An SQLite file or a server. Each use opens a connection of its own and closes it."""

    def __init__(self, place: Path | sa.URL, password: str | None = None) -> None:
        self.path = place if isinstance(place, Path) else None
        self._password = ""
        if isinstance(place, Path):
            self.name = str(place)
            address = f"{place.as_uri()}?mode=ro"
            self._engine = sa.create_engine(
                "sqlite://",
                creator=lambda: sqlite3.connect(address, uri=True, check_same_thread=False),
                poolclass=sa.NullPool,
            )
        else:
            self.name = str(place)
            # Even an empty password is passed, or libpq would send PGPASSWORD to any host.
            self._password = password or find_password(place) or ""
            self._engine = _server_engine(place, self._password)

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        """A connection whose failures are reported by their cause."""
        connected = False
        try:
            with self._engine.connect() as connection:
                connected = True
                yield connection
        except sa.exc.SQLAlchemyError as error:
            message = self._explain(error, connected)
        else:
            return
        # Outside the handler, since the driver's error holds the password.
        raise InputError(f"The database '{self.name}' {message}")

    def _explain(self, error: sa.exc.SQLAlchemyError, connected: bool) -> str:
        cause = getattr(error, "orig", None) or error
        detail = str(cause.args[-1] if cause.args else cause).strip().partition("\n")[0]
        if self.path:
            state = "is in use by another program" if "locked" in detail else "can't be read"
            return f"{state}: {detail}"
        if getattr(error, "connection_invalidated", False):
            return f"dropped the connection: {detail}. Try again when the server is up."
        if connected:
            return f"can't be read: {detail}"
        if "password" in detail.lower() or "Access denied" in detail:
            return (
                f"refused the user or the password: {detail}. Enter the password in "
                f"Event Source, or set {PASSWORD_VARIABLE} and {HOST_VARIABLE}."
            )
        return f"can't be reached: {detail}. Check the address and that the server is up."


def _server_engine(url: sa.URL, password: str) -> sa.Engine:
    postgres = url.drivername == "postgresql"
    driver, extra = ("psycopg", "postgres") if postgres else ("pymysql", "mysql")
    if not find_spec(driver):
        raise InputError(
            f"Reading from {url.drivername} needs the package {driver}. "
            f"Install it with: pip install 'Orange3-Separation[{extra}]'"
        )
    options: dict[str, Any] = {"password": password}
    if "connect_timeout" not in url.query:
        options["connect_timeout"] = _CONNECT_SECONDS
    if postgres:
        options |= {"keepalives_idle": 20, "keepalives_interval": 5, "keepalives_count": 4}
    else:
        options |= {
            "password": password.encode(),
            "init_command": "SET SESSION TRANSACTION READ ONLY",
            "read_timeout": _SILENT_SECONDS,
        }
    return sa.create_engine(
        url.set(drivername=f"{'postgresql' if postgres else 'mysql'}+{driver}"),
        connect_args=options,
        execution_options={"postgresql_readonly": True} if postgres else {},
        poolclass=sa.NullPool,
    )

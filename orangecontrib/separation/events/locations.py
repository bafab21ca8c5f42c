"""Where events are: a file's path, or the URL of a database."""

import re
from pathlib import Path
from typing import Any

from ..core.errors import InputError

_URL = re.compile(r"\s*([\w+]{2,})://(.*)", re.DOTALL)
_LOGIN = re.compile(r"\s*[\w+.-]{2,}:.*@|.*password=")
UNREADABLE_ADDRESS = (
    "The server's address can't be read. Write it as postgresql://user@host:port/database."
)


def is_server(location: str) -> bool:
    """Whether this is the URL of a server, and not of a file."""
    url = _URL.match(location)
    return bool(url and not url[1].startswith(("sqlite", "duckdb")))


def clean_location(location: Any) -> tuple[str, str | None]:
    """An absolute path or a server's URL without password; and the password that the URL had."""
    text = location.render_as_string(False) if hasattr(location, "drivername") else str(location)
    if is_server(text):
        from .passwords import split_password

        address, password = split_password(text)
        return address.render_as_string(), password
    if url := _URL.match(text):
        text = getattr(location, "database", None) or url[2].removeprefix("/")
    elif _LOGIN.match(text) and not Path(text).exists():  # It must not be taken for a name.
        raise InputError(UNREADABLE_ADDRESS)
    return str(Path(text).expanduser().absolute()), None

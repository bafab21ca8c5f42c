"""Addresses of database servers, and the passwords that belong to them.

A password is kept for one user on one server, so a workflow that names another server
never gets it.
"""

import os
from contextlib import suppress

import keyring
from keyring.errors import KeyringError
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from ..core.errors import InputError, quoted
from .locations import UNREADABLE_ADDRESS

PASSWORD_VARIABLE, HOST_VARIABLE = "SEPARATION_DB_PASSWORD", "SEPARATION_DB_HOST"
DEFAULT_PORTS = {"postgresql": 5432, "mysql": 3306, "mariadb": 3306}
_SERVICE = "Orange3-Separation"
# Other options of the drivers run statements, write files or connect to a different host.
_OPTIONS = (
    *("connect_timeout", "charset", "sslmode", "sslrootcert", "sslcert", "sslkey"),
    *("ssl_ca", "ssl_cert", "ssl_key", "ssl_verify_cert", "ssl_verify_identity"),
)
_SOCKETS = ("host", "unix_socket")


def split_password(address: str) -> tuple[URL, str | None]:
    """A server's checked address without its password, and the password if it had one."""
    scheme, _, rest = address.strip().partition("://")
    # A password may hold an unescaped @. No part of it must end up in the host's name.
    login, at, server = rest.rpartition("@")
    user, colon, secret = login.partition(":")
    try:
        url = make_url(f"{scheme}://{user}{colon}{secret.replace('@', '%40')}{at}{server}")
    except (ArgumentError, ValueError):
        raise InputError(UNREADABLE_ADDRESS) from None
    kind = {"postgres": "postgresql"}.get(url.get_backend_name(), url.get_backend_name())
    if kind not in DEFAULT_PORTS:
        raise InputError(
            f"'{kind}' is no supported database. Use postgresql, mysql, mariadb or sqlite."
        )
    options = {name: values[-1] for name, values in url.normalized_query.items()}
    password = options.pop("password", None) or url.password
    refused = [
        name
        for name, value in options.items()
        if name not in _OPTIONS
        and not (name in _SOCKETS and not url.host and value[:1] == "/" and "," not in value)
    ]
    if refused:
        raise InputError(
            f"The server's address has the option {quoted(refused)}, which is not allowed. "
            f"Allowed are {quoted(_OPTIONS, len(_OPTIONS))}."
        )
    return URL.create(kind, url.username, None, url.host, url.port, url.database, options), password


def _server(url: URL) -> tuple[str, int]:
    host = url.host or ",".join(str(url.query[name]) for name in _SOCKETS if name in url.query)
    return (host or "localhost").lower(), url.port or DEFAULT_PORTS[url.drivername]


def _account(url: URL) -> str:
    host, port = _server(url)
    return URL.create("database", url.username, None, host, port).render_as_string()


def find_password(url: URL) -> str | None:
    """The password from the environment, if it is meant for this server, or from the keyring."""
    host, port = _server(url)
    meant_for = os.environ.get(HOST_VARIABLE, "").lower()
    if PASSWORD_VARIABLE in os.environ and meant_for in (host, f"{host}:{port}"):
        return os.environ[PASSWORD_VARIABLE]
    with suppress(KeyringError):
        return keyring.get_password(_SERVICE, _account(url))
    return None


def save_password(address: str, password: str) -> bool:
    """Keep a password in the system's keyring. False means that there is no keyring to keep it."""
    account = _account(split_password(address)[0])
    with suppress(KeyringError):
        keyring.set_password(_SERVICE, account, password)
        return keyring.get_password(_SERVICE, account) == password
    return False

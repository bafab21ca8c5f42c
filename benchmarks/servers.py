"""Throw-away PostgreSQL and MariaDB servers on loopback, for tests and benchmarks."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

KINDS = ("postgresql", "mariadb")
_PROGRAMS = {"postgresql": "initdb", "mariadb": "mariadbd"}


def program(kind: str) -> Path | None:
    """Where the server is installed, if it is. Debian keeps both off the path."""
    folders = [
        *map(str, Path("/usr/lib/postgresql").glob("*/bin")),
        "/usr/sbin",
        os.environ["PATH"],
    ]
    found = shutil.which(_PROGRAMS[kind], path=os.pathsep.join(folders))
    return Path(found).resolve() if found else None


class Server:
    """A server whose ``url`` holds the password. It is stopped and started at will."""

    def __init__(self, kind: str, folder: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        postgres, found = kind == "postgresql", program(kind)
        assert found, f"{kind} is not installed"
        self.password = f"s3cret@/{secrets.token_hex(8)}"
        driver, database = ("psycopg", "postgres") if postgres else ("pymysql", "showers")
        self.url = sa.URL.create(
            f"{kind}+{driver}", "analyst", self.password, "127.0.0.1", port, database
        )
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses root.
        self._folder, data, first = folder, folder / "data", folder / "first"
        if self._user:
            shutil.chown(folder, self._user)
        if postgres:
            first.write_text(self.password)
            setup = [
                found,
                "-NU",
                "analyst",
                "-EUTF8",
                "-Ascram-sha-256",
                f"--pwfile={first}",
                data,
            ]
            self._command = [found.with_name("postgres"), "-FD", data, "-h127.0.0.1", f"-p{port}"]
            self._command += ["-k", ""]
        else:
            first.write_text(
                "CREATE DATABASE IF NOT EXISTS showers;\nGRANT ALL ON showers.* TO "
                f"'analyst'@'127.0.0.1' IDENTIFIED BY '{self.password}';\n"
            )
            options = ["--no-defaults", f"--datadir={data}", "--skip-name-resolve"]
            setup = ["mariadb-install-db", *options, "--skip-test-db"]
            self._command = [found, *options, "--bind-address=127.0.0.1", f"--port={port}"]
            self._command += [f"--socket={folder / 'socket'}", f"--init-file={first}"]
        subprocess.run(setup, check=True, capture_output=True, user=self._user, cwd=folder)
        self._stop_signal = signal.SIGQUIT if postgres else signal.SIGKILL
        self.engine = sa.create_engine(self.url, poolclass=sa.NullPool)

    def start(self) -> None:
        """Start the server, and wait until it answers."""
        quiet = subprocess.DEVNULL
        self._process = subprocess.Popen(
            self._command, stdout=quiet, stderr=quiet, user=self._user, cwd=self._folder
        )
        for attempts_left in range(1200, -1, -1):
            try:
                self.engine.connect().close()
                return
            except sa.exc.OperationalError:
                if not attempts_left or self._process.poll() is not None:
                    raise
                time.sleep(0.1)

    def stop(self) -> None:
        """Stop the server at once, as a crash would."""
        self._process.send_signal(self._stop_signal)
        self._process.wait()


@contextmanager
def running(kind: str) -> Iterator[Server]:
    """A new server in a temporary folder."""
    with tempfile.TemporaryDirectory(prefix="separation-server-") as folder:
        server = Server(kind, Path(folder))
        try:
            server.start()
            yield server
        finally:
            server.stop()

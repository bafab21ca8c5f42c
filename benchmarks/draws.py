"""Times the scan and the draws on each back end, and checks that all draw the same events.

Beside each is the obvious way, ``ORDER BY random()``, which has no seed and holds nothing out.
Servers that are not installed are left out.
"""

import sqlite3
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import sqlalchemy as sa

from orangecontrib.separation import EventSource

from . import report, servers
from .ways import Events

ROWS = 100_000 if "--quick" in sys.argv else 1_000_000
SIZES = (2_000, 20_000, 200_000)
Place = tuple[str, object, Callable[[int], object]]


def _create(frame: pd.DataFrame, key: str) -> str:
    types = {"id": f"{key} PRIMARY KEY", "class": "VARCHAR(10)"}
    columns = ", ".join(f"{name} {types.get(name, 'DOUBLE PRECISION')}" for name in frame)
    return f"CREATE TABLE events ({columns})"


def _shuffled(table: str, n: int, random: str = "random()") -> str:
    return f"SELECT * FROM {table} ORDER BY {random} LIMIT {n}"


def _local_places(frame: pd.DataFrame, folder: Path) -> Iterator[Place]:
    parquet, duck, lite = (folder / f"events.{end}" for end in ("parquet", "duckdb", "sqlite"))
    frame.to_parquet(parquet, index=False)
    with duckdb.connect(duck) as connection:
        connection.from_df(frame).create("events")

    def from_duckdb(n: int) -> object:
        with duckdb.connect(duck, read_only=True) as connection:
            return connection.sql(_shuffled("events", n)).df()

    yield "DuckDB", duck, from_duckdb
    yield "Parquet", parquet, lambda n: duckdb.sql(_shuffled(f"'{parquet}'", n)).df()
    with closing(sqlite3.connect(lite)) as database:
        database.execute(_create(frame, "INTEGER"))
        insert = f"INSERT INTO events VALUES ({', '.join('?' * frame.shape[1])})"
        database.executemany(insert, frame.itertuples(index=False))
        database.commit()
        yield "SQLite", lite, lambda n: pd.read_sql(_shuffled("events", n), database)


def _server_places(frame: pd.DataFrame, folder: Path) -> Iterator[Place]:
    text = folder / "events.csv"
    duckdb.from_df(frame).write_csv(str(text), header=False)
    for kind in filter(servers.program, servers.KINDS):
        with servers.running(kind) as server:
            postgres = kind == "postgresql"
            loader = sa.create_engine(
                server.url, connect_args={} if postgres else {"local_infile": True}
            )
            with loader.begin() as connection:
                connection.exec_driver_sql(_create(frame, "BIGINT"))
                cursor = connection.connection.cursor()
                if postgres:
                    with cursor.copy("COPY events FROM STDIN CSV") as copy:
                        copy.write(text.read_bytes())
                else:
                    load = "LOAD DATA LOCAL INFILE %s INTO TABLE events FIELDS TERMINATED BY ','"
                    cursor.execute(load, [str(text)])
                cursor.execute("ANALYZE events" if postgres else "ANALYZE TABLE events")
            loader.dispose()
            query = partial(_shuffled, "events", random="random()" if postgres else "rand()")
            name = "PostgreSQL" if postgres else "MariaDB"
            yield name, server.url, lambda n, q=query, e=server.engine: pd.read_sql(q(n), e)


def main() -> None:
    lines, first = [], None
    with tempfile.TemporaryDirectory() as folder:
        frame = Events(ROWS, Path(folder)).frame.assign(id=np.arange(ROWS))
        for places in (_local_places, _server_places):
            for name, location, obvious in places(frame, Path(folder)):
                source = EventSource(location, "events", target="class", metas=["zenith"])
                cells = [name, f"{report.timed(source.prepare)[1]:.2f}"]
                for n in SIZES:
                    drawn, seconds = report.timed(partial(source.draw, n, 0))
                    cells.append(f"{seconds:.3f} ({report.timed(partial(obvious, n))[1]:.2f})")
                first = drawn if first is None else first
                same = np.array_equal(drawn.X, first.X) and np.array_equal(drawn.Y, first.Y)
                lines.append([*cells, "yes" if same else "NO"])
    header = ["Back end", "Scan, once", *(f"{n:,} events" for n in SIZES), "Same events"]
    report.publish(
        "draws",
        f"Seconds per draw from {ROWS:,} events of 12 features, and for `ORDER BY random()`:",
        report.table(header, lines),
    )


if __name__ == "__main__":
    main()

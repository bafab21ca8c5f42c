"""Importing and reading: events per second and peak memory, beside the obvious ways."""

import tempfile
import warnings
from functools import partial
from pathlib import Path

import duckdb
import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import uproot

from orangecontrib.separation import import_events

from . import report

MILLION = 1_000_000
FEATURES = 12


def columns(n: int, seed: int = 0) -> dict[str, np.ndarray]:
    """Random doubles, which are the hardest to compress."""
    random = np.random.default_rng(seed)
    return {f"x{number}": random.random(n) for number in range(FEATURES)}


def write_parquet(path: Path, millions: int) -> Path:
    with pq.ParquetWriter(path, pa.table(columns(1)).schema, use_dictionary=False) as writer:
        for seed in range(millions):
            writer.write_table(pa.table(columns(MILLION, seed)))
    return path


def ours(store: Path, path: Path) -> None:
    import_events(store, {"gamma": [path]})


def plain_duckdb(store: Path, path: Path) -> None:
    """The same events with class, file and entry, but with no checks."""
    with duckdb.connect(str(store)) as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute(
            "CREATE TABLE events AS SELECT *, 'gamma' AS class "
            "FROM read_parquet(?, filename = true, file_row_number = true)",
            [str(path)],
        )


def seconds_into_new_store(way, path: Path) -> float:
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        return report.timed(lambda: way(Path(folder, "events.duckdb"), path))[1]


def seconds_after_warm_up(way, small: Path, path: Path) -> float:
    seconds_into_new_store(way, small)
    return seconds_into_new_store(way, path)


def from_parquet(folder: Path) -> str:
    small, rows = folder / "small.parquet", []
    pq.write_table(pa.table(columns(10)), small)
    for millions in (2, 20):
        path = write_parquet(folder / "large.parquet", millions)
        for name, way in (("`import_events`", ours), ("DuckDB alone", plain_duckdb)):
            seconds, peak = report.in_own_process(seconds_after_warm_up, way, small, path)
            rows.append([f"{millions} million", name, f"{millions / seconds:.1f} million", peak])
        path.unlink()
    return report.table(["Events from Parquet", "Way", "Events per second", "Peak memory"], rows)


def by_format(folder: Path) -> str:
    from orangecontrib.separation import read_events

    events = columns(MILLION)
    frame = pd.DataFrame(events)

    def write_root(make: str, path: Path) -> None:
        with uproot.recreate(path, compression=uproot.LZ4(1)) as file:
            getattr(file, make)("events", events)

    def read_root(path: Path) -> pd.DataFrame:
        with uproot.open(path) as file:
            return file["events"].arrays(library="pd")

    def write_columns(path: Path) -> None:
        with h5py.File(path, "w") as file:
            file.update(events)

    def read_columns(path: Path) -> pd.DataFrame:
        with h5py.File(path) as file:
            return pd.DataFrame({name: dataset[()] for name, dataset in file.items()})

    to_hdf = partial(frame.to_hdf, key="events", index=False)
    formats = {
        "Parquet": (".parquet", frame.to_parquet, pd.read_parquet),
        "ROOT, TTree": (".root", partial(write_root, "mktree"), read_root),
        "ROOT, RNTuple": (".root", partial(write_root, "mkrntuple"), read_root),
        "HDF5, a dataset per column": (".h5", write_columns, read_columns),
        "HDF5, pandas' fixed": (".h5", to_hdf, pd.read_hdf),
        "HDF5, pandas' table": (".h5", partial(to_hdf, format="table"), pd.read_hdf),
        "CSV": (".csv", partial(pyarrow.csv.write_csv, pa.table(events)), pd.read_csv),
    }
    rows = []
    for name, (suffix, write, read) in formats.items():
        path = folder / f"events{suffix}"
        write(path)
        times = [
            min(seconds_into_new_store(ours, path) for _ in range(2)),
            report.timed(partial(read_events, path), 2)[1],
            report.timed(partial(as_matrix, read, path), 2)[1],
        ]
        rows.append([name, *(f"{seconds:.2f} s" for seconds in times)])
        path.unlink()
    header = ["A million events", "`import_events`", "`read_events`", "pandas, uproot or h5py"]
    return report.table(header, rows)


def as_matrix(read, path: Path) -> np.ndarray:
    return np.ascontiguousarray(read(path).to_numpy())


def main() -> None:
    warnings.filterwarnings("ignore", "serializing objects with pickle")
    with tempfile.TemporaryDirectory() as folder:
        report.publish("importing", from_parquet(Path(folder)), by_format(Path(folder)))


if __name__ == "__main__":
    main()

"""Reading event files, and importing them."""

import os
from itertools import count
from pathlib import Path

import pandas as pd
from Orange.data import table_from_frame

from orangecontrib.separation import import_events, read_events

from ..ways import Events, Ways, Wired

_DUCKDB = """
import duckdb, tempfile
with tempfile.TemporaryDirectory() as folder, duckdb.connect(folder + "/store.duckdb") as store:
    store.execute(
        "CREATE TABLE events AS FROM read_parquet(?, filename = true, file_row_number = true)",
        [{paths!r}],
    )
"""


class _NewStore(os.PathLike):
    """Another file name at each use, since importing into the same store adds nothing."""

    def __init__(self, folder: Path) -> None:
        self._paths = (str(folder / f"store-{number}.duckdb") for number in count())

    def __fspath__(self) -> str:
        return next(self._paths)

    __str__ = __fspath__


def case_read_events(events: Events) -> Ways:
    path = events.parquet
    return Ways(
        obvious=lambda: table_from_frame(pd.read_parquet(path)),
        obvious_name="pandas",
        python=lambda: read_events(path),
    )


def case_import_events(events: Events) -> Ways:
    files = {label: str(events.folder / f"{label}.parquet") for label in ("gamma", "hadron")}
    for label, rows in events.frame.groupby("class"):
        rows.drop(columns="class").to_parquet(files[label], index=False)
    script, store = _DUCKDB.format(paths=list(files.values())), _NewStore(events.folder)
    classes = [{"name": label, "paths": [path], "table": ""} for label, path in files.items()]
    return Ways(
        obvious=lambda: exec(script, {}),
        obvious_name="DuckDB",
        python=lambda: import_events(store, files),
        widget=Wired(
            "Import Events",
            settings={"classes": classes, "store": str(store)},
            start=lambda widget: (widget.set_store(Path(store)), widget.import_files()),
        ),
        command=["import", store, *(a for item in files.items() for a in ("--class", *item))],
        script=script,
    )

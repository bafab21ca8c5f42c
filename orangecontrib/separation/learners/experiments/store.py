"""The file in which a sweep keeps each result as it arrives.

It is JSON Lines: a header, then a line for each finished trial. Appending needs no lock, works
on a network drive, and a process that is killed loses at most the line that it was writing.
"""

import json
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from Orange.data import Table

from ...core.errors import InputError
from ...core.stored import check_format
from .results import results_table

FORMAT_VERSION = 1
_KIND = "Orange3-Separation sweep"
_LONGEST_HEADER = 1000

Record = dict[str, Any]


class ResultStore:
    """Records by the fingerprint of their data and settings. A folder gets ``sweep.jsonl``."""

    def __init__(self, location: str | PathLike) -> None:
        path = Path(location).expanduser()
        self.path = path / "sweep.jsonl" if path.is_dir() else path
        self.records: dict[str, Record] = {}
        self._opening = json.dumps({"kind": _KIND, "format_version": FORMAT_VERSION}) + "\n"
        if self.path.exists() and self.path.stat().st_size:
            self._read()

    def _read(self) -> None:
        with self.path.open("rb") as file:
            try:
                header = json.loads(line := file.readline(_LONGEST_HEADER))
                found = int(header["format_version"]) if header["kind"] == _KIND else None
            except (ValueError, KeyError, TypeError):
                found = None
            if found is None:
                raise InputError(
                    f"'{self.path}' doesn't hold the results of a sweep. Choose another file."
                )
            check_format("sweep", found, FORMAT_VERSION)
            for line in file:
                # The trial of a line that was cut off runs again.
                with suppress(ValueError, KeyError, TypeError):
                    record = json.loads(line)
                    self.records[record["key"]] = {name: record[name] for name in ("row", "notes")}
            self._opening = "" if line.endswith(b"\n") else "\n"

    def create(self) -> None:
        """Make sure that results can be written, before any is computed."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._append(self._opening)
        except OSError as error:
            raise InputError(f"Can't store results in '{self.path}': {error.strerror}.") from error
        self._opening = ""

    def _append(self, text: str) -> None:
        with self.path.open("ab") as file:
            file.write(text.encode())

    def get(self, key: str) -> Record | None:
        return self.records.get(key)

    def __setitem__(self, key: str, record: Record) -> None:
        self.records[key] = record
        self._append(json.dumps({"key": key, **record}) + "\n")


def read_sweep(store: str | Path) -> Table:
    """Every result in a store, in the order of arrival, without running anything."""
    results = ResultStore(store)
    if not results.path.exists():
        raise InputError(f"There is no file '{results.path}'.")
    return results_table([record["row"] for record in results.records.values()])

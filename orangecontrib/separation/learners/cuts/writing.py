"""Writes Arrow batches to a Parquet or CSV file that appears whole or not at all."""

import errno
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from ...core.errors import InputError

_PARQUET, _CSV = (".parquet", ".pq"), ".csv"
_FORMULA = r"^[=+\-@\t\r]"
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def is_csv(output: Path) -> bool:
    """Whether the output is a CSV file, and not Parquet."""
    return output.suffix.lower() == _CSV


def check_output(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse an output that can't be written, or that would replace one of the inputs."""
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"The output '{output}' is also an input. Choose another name for it.")
    if output.suffix.lower() not in (*_PARQUET, _CSV):
        raise InputError(f"The output's name must end in .parquet or .csv, unlike '{output.name}'.")
    if output.is_dir():
        raise InputError(f"The output '{output}' is a folder. Give the name of a file.")
    if not output.parent.is_dir():
        raise InputError(f"The output's folder '{output.parent}' does not exist.")


def _as_text(column: pa.Array) -> pa.Array:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    if pa.types.is_dictionary(column.type):
        return pa.DictionaryArray.from_arrays(column.indices, _as_text(column.dictionary))
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return column
    runs = pc.and_not(*(pc.match_substring_regex(column, form) for form in (_FORMULA, _NUMBER)))
    if not pc.any(runs).as_py():
        return column
    return pc.if_else(runs, pc.utf8_replace_slice(column, 0, 0, "'"), column)


def _for_spreadsheets(batch: pa.RecordBatch) -> pa.RecordBatch:
    names = _as_text(pa.array(batch.schema.names)).to_pylist()
    return pa.RecordBatch.from_arrays([_as_text(column) for column in batch.columns], names)


def _writer(file: Any, schema: pa.Schema, as_csv: bool) -> Any:
    if not as_csv:
        # Measured values hardly repeat: a dictionary or compression would only cost time.
        exact = [column.name for column in schema if not pa.types.is_floating(column.type)]
        return pyarrow.parquet.ParquetWriter(
            file, schema, use_dictionary=exact, compression=dict.fromkeys(exact, "snappy")
        )
    empty = _for_spreadsheets(pa.RecordBatch.from_pylist([], schema))
    return pyarrow.csv.CSVWriter(file, empty.schema)


@contextmanager
def _writing_to(output: Path) -> Iterator[None]:
    """Name the output, not the file beside it, in the errors of a write."""
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        cause = "The disk is full" if full else error.strerror or error
        raise InputError(f"{cause}: '{output}' was not written.") from error


@contextmanager
def batch_writer(output: Path, schema: pa.Schema) -> Iterator[Callable[[pa.RecordBatch], None]]:
    """Provide a function that writes a batch in the background, while the next is prepared."""
    as_csv = is_csv(output)
    partial = output.with_name(f".{uuid4().hex}.partial")
    pending: list[Future] = []

    def write(batch: pa.RecordBatch) -> None:
        if pending:
            pending.pop().result()
        pending.append(thread.submit(writer.write, _for_spreadsheets(batch) if as_csv else batch))

    try:
        with _writing_to(output):
            with (
                partial.open("xb") as file,
                _writer(file, schema, as_csv) as writer,
                ThreadPoolExecutor(1, thread_name_prefix="separation-write") as thread,
            ):
                yield write
                for last in pending:
                    last.result()
            partial.replace(output)
    finally:
        partial.unlink(missing_ok=True)

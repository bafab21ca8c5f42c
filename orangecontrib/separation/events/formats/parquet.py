"""Parquet files."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ...core.errors import InputError, quoted
from .raw import ONLY_TABLE, Chunk, RawTable, Tables

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


@contextmanager
def open_tables(path: Path) -> Iterator[Tables]:
    # With a buffer and no reading ahead, memory does not depend on the size of a row group.
    with (
        pa.OSFile(str(path)) as handle,
        pq.ParquetFile(
            handle, buffer_size=1 << 18, pre_buffer=False, page_checksum_verification=True
        ) as file,
    ):
        yield {ONLY_TABLE: lambda: _table(path, file)}


def _table(path: Path, file: pq.ParquetFile) -> RawTable:
    def read(names: Sequence[str], rows: int) -> Iterator[Chunk]:
        for batch in file.iter_batches(rows, columns=list(names)):
            yield {name: batch.column(name) for name in names}

    schema = file.schema_arrow
    if repeated := {name for name in schema.names if schema.get_field_index(name) < 0}:
        raise InputError(f"'{path}' has several columns named {quoted(sorted(repeated))}.")
    fields = {field.name: pa.nulls(0, field.type) for field in schema}
    marks = {name: {"role": "meta"} for name in fields if _UNNAMED_INDEX.fullmatch(name)}
    return RawTable(fields, file.metadata.num_rows, read, marks)

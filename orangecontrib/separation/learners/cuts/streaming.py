"""Streams event files or an event source through a model, in flat memory."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from Orange.base import Model
from Orange.data import Domain

from ...core.errors import InputError, quoted
from ...core.progress import Progress, silent
from ...events.conversion import to_table
from ...events.file_types import AnyPath, event_files
from ...events.names import match_columns, unique_names
from ...events.oddities import infinite_columns, unknown_categories
from .inputs import InputFile, flattened
from .threshold import Threshold
from .verdicts import OUTSIDE, SCORE, VERDICT, Judge, Tally
from .writing import batch_writer, check_output, is_csv

if TYPE_CHECKING:
    from ...events.source import EventSource


def _count_infinite(judge: Judge, batch: pa.RecordBatch, domain: Domain) -> None:
    read = match_columns([variable.name for variable in domain], batch.schema.names)
    for name in infinite_columns(batch.select(list(read.values()))):
        what = f"events have an infinite '{name}', which was scored as a missing value."
        judge.tally.counts[what] += pc.sum(pc.is_inf(batch.column(name))).as_py()


def _findings(judge: Judge, batch: pa.RecordBatch, domain: Domain, marks: bool) -> list[pa.Array]:
    """The columns that are added to a batch."""
    _count_infinite(judge, batch, domain)
    data = to_table(batch, domain)
    for name, count in unknown_categories(batch, data).items():
        what = f"events have a '{name}' that training did not see, which counts as missing."
        judge.tally.counts[what] += count
    judged = judge(data)
    numbers = pa.array(judged.verdicts, from_pandas=True).cast(pa.int32())
    found = [pa.array(judge.classes.values, pa.string()).take(numbers)]
    if judge.model is not None:
        found.insert(0, pa.array(np.ascontiguousarray(judged.scores)))
    if marks:
        checked = judge.filter_columns(batch.schema.names)
        found.append(pa.array(judge.outside_filter(batch)) if checked else pa.nulls(len(batch)))
    return found


def _column(batch: pa.RecordBatch, field: pa.Field) -> pa.Array:
    if field.name not in batch.schema.names:
        return pa.nulls(len(batch), field.type)
    try:
        return batch.column(field.name).cast(field.type)
    except pa.ArrowException as error:
        raise InputError(
            f"The files' columns '{field.name}' don't fit one type: {error}. "
            "Apply the model to those files separately."
        ) from None


def _stream(
    judge: Judge,
    batches: Iterator[pa.RecordBatch],
    kept: pa.Schema,
    names: list[str],
    output: Path,
) -> Tally:
    """Write the ``kept`` columns and the findings. ``names`` are the batches' flat columns."""
    domain_for, marks = cache(judge.domain_for), bool(judge.filter_columns(names))
    added = {SCORE: pa.float64(), VERDICT: pa.string(), OUTSIDE: pa.bool_()}
    if judge.model is None:
        del added[SCORE]
    if not marks:
        del added[OUTSIDE]
    new_names = unique_names(added, kept.names, str.lower)
    schema = pa.schema([*kept, *zip(new_names, added.values(), strict=True)])
    with closing(batches), batch_writer(output, schema) as write:  # type: ignore[type-var]
        for batch in filter(len, batches):
            flat = flattened(batch)
            found = _findings(judge, flat, domain_for(tuple(flat.schema.names)), marks)
            write(pa.record_batch([*(_column(batch, f) for f in kept), *found], schema=schema))
    return judge.tally


def _require_columns(judge: Judge, names: list[str], owner: str) -> None:
    needed = [variable.name for variable in judge.raw_variables()]
    found = match_columns(needed, names)
    if missing := [name for name in needed if name not in found]:
        raise InputError(
            f"{owner} lacks {quoted(missing)}, which the model or its cut needs. "
            "Give events that have the columns of the training data."
        )


def _common_schema(inputs: list[InputFile], tally: Tally) -> pa.Schema:
    try:
        schema = pa.unify_schemas([one.schema for one in inputs], promote_options="permissive")
    except pa.ArrowException as error:
        raise InputError(
            f"The files' columns don't fit into one table: {error}. "
            "Apply the model to those files separately."
        ) from None
    shared = set(schema.names).intersection(*(one.schema.names for one in inputs))
    if partial := [name for name in schema.names if name not in shared]:
        tally.add_notes([f"Not every file has {quoted(partial)}. The others' cells are empty."])
    return schema


def apply_to_files(
    model: Model | None,
    files: AnyPath | Iterable[AnyPath],
    output: AnyPath,
    *,
    threshold: Threshold | None = None,
    table: str | None = None,
    signal: str | None = None,
    progress: Progress = silent,
) -> Tally:
    """Write the rows of event files, in order and with their score and verdict, to one file.

    ``output`` ends in .parquet or .csv. It appears only when it is complete. ``table`` is the
    name or the pattern of the table in each file. ``signal`` names the class whose probability
    is the score, for a model without a cut. Without a model, ``threshold`` brings its own or
    cuts on the column that it was chosen on.
    """
    output, paths = Path(output).expanduser(), event_files(files)
    check_output(output, paths)
    if model is None and threshold is not None and threshold.model is None:
        judge = Judge(None, threshold, threshold.column)
    else:
        judge = Judge(model or (threshold and threshold.model), threshold, signal=signal)
    inputs = [InputFile(path, table, flat=is_csv(output)) for path in paths]
    for one in inputs:
        _require_columns(judge, one.names, f"'{one.path}'")
        judge.tally.add_notes(one.notes)
    sizes = [one.path.stat().st_size for one in inputs]

    def batches() -> Iterator[pa.RecordBatch]:
        before, total = 0, sum(sizes)
        for one, size in zip(inputs, sizes, strict=True):
            start = judge.tally.events
            for batch in one.batches():
                share = (judge.tally.events - start) / one.n_rows if one.n_rows else 0
                progress((before + share * size) / total, f"{judge.tally.events:,} events")
                yield batch
            before += size

    names = list(dict.fromkeys(name for one in inputs for name in one.names))
    tally = _stream(judge, batches(), _common_schema(inputs, judge.tally), names, output)
    progress(1, f"{tally.events:,} events")
    return tally


def write_judged_source(
    judge: Judge, source: "EventSource", output: AnyPath, progress: Progress = silent
) -> Tally:
    """Like ``apply_to_files``, for all rows and columns of an event source."""
    output = Path(output).expanduser()
    check_output(output, [Path(source.settings.location.removeprefix("sqlite:///"))])
    n_events = source.n_events
    with closing(source.batches()) as rows:  # type: ignore[type-var]
        first = next(rows, None)
        if first is None:
            raise InputError("The event source has no events.")
        _require_columns(judge, first.schema.names, "The event source")

        def batches() -> Iterator[pa.RecordBatch]:
            for batch in chain([first], rows):
                progress(judge.tally.events / n_events)
                yield batch

        return _stream(judge, batches(), first.schema, first.schema.names, output)

"""CSV files. A column's type holds for the whole file, not only for its first rows."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ...core.errors import InputError
from ...core.threads import parallel_map
from . import csv_values
from .csv_layout import find_layout
from .csv_values import TEXT, Reading
from .raw import ONLY_TABLE, Array, Chunk, RawTable, Tables

_BLOCK_BYTES = 1 << 20
_SAMPLE_ROWS = 2000
_TOTAL = re.compile(r"\s*(grand )?(totals?|sum|mean|average)\b", re.IGNORECASE)


@contextmanager
def open_tables(path: Path) -> Iterator[Tables]:
    yield {ONLY_TABLE: lambda: _CsvFile(path).table()}


class _CsvFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained():
            with io.TextIOWrapper(pa.input_stream(path), "utf-8-sig", newline="") as text:
                head = text.readlines(_BLOCK_BYTES // 2)
            self.layout = find_layout("".join(head))
        self.has_events = len(head) > self.layout.skipped_lines
        self.notes = list(self.layout.notes)
        self.readings: dict[str, Reading] = {}

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"'{self.path}' can't be read. {error}") from None
        except (UnicodeError, pa.ArrowInvalid) as error:
            if isinstance(error, pa.ArrowInvalid) and "UTF8" not in str(error):
                raise
            raise InputError(
                f"'{self.path}' is not text in UTF-8. If it is a table, save it as CSV UTF-8."
            ) from None

    def table(self) -> RawTable:
        marks = self.layout.marks
        with self._explained():
            empty = self._choose_readings()
        fields: dict[str, Array | str] = {}
        for name, reading in self.readings.items():
            mark = marks.get(name, {})
            if mark.get("role") == "ignore":
                fields[name] = "is marked to be ignored"
            elif not (name in empty and mark.get("unnamed")):  # a separator that ends each line
                fields[name] = reading.convert(pa.array([], pa.string()))
        return RawTable(fields, None, self._read, marks, self.notes)

    def _choose_readings(self) -> set[str]:
        """Give each column the first reading that fits all of it. Returns the empty columns."""
        names, marks = self.layout.names, self.layout.marks
        first = next(self._blocks(names), None)
        nothing = pa.array([], pa.string())
        sample = {n: first.column(n)[:_SAMPLE_ROWS] if first else nothing for n in names}
        kinds = {name: marks.get(name, {}).get("kind") for name in names}
        mark = csv_values.decimal_mark(
            text for name, text in sample.items() if kinds[name] not in ("category", "text")
        )
        every = csv_values.readings(mark)
        number = next(reading for reading in every if reading.name == "number")
        undecided: dict[str, list[Reading]] = {}
        for name, text in sample.items():
            if kinds[name] in ("category", "text"):
                self.readings[name] = TEXT
            elif csv_values.is_measurement(text, mark):
                self.readings[name] = number
            else:
                self.readings[name] = TEXT
                undecided[name] = [r for r in every if r.fits(text)]
                if undecided[name] == [TEXT]:
                    self._note_text(name, text, number, mark, 0)
                    del undecided[name]
        empty, done = set(undecided), 0
        for block in self._blocks(list(undecided), whole_rows=False) if undecided else ():
            for name, fitting in undecided.items():
                text = block.column(name)
                if text.null_count == len(text) or fitting == [TEXT]:
                    continue
                empty.discard(name)
                undecided[name] = _narrowed(fitting, text)
                if undecided[name] == [TEXT]:
                    self._note_text(name, text, number, mark, done)
            done += len(block)
        for name, fitting in undecided.items():
            self.readings[name] = number if name in empty else self._best(name, fitting)
        return empty

    def _note_text(self, name: str, text: pa.Array, number: Reading, mark: str, done: int) -> None:
        if csv_values.share_of_numbers(text, mark) > 0.5:
            at = number.first_misfit(text)
            if _TOTAL.match(str(text[at])):
                raise InputError(f"Row {done + at + 1:,}, '{text[at]}', is no event. Remove it.")
            self.notes.append(
                f"'{name}' is read as text, because row {done + at + 1:,} holds '{text[at]}'."
            )

    def _best(self, name: str, fitting: list[Reading]) -> Reading:
        if fitting[0].name == "date" and fitting[1].name == "date":
            for block in self._blocks([name], whole_rows=False):
                one, other = (reading.convert(block.column(0)) for reading in fitting[:2])
                if (at := pc.index(pc.equal(one, other), False).as_py()) >= 0:
                    self.notes.append(
                        f"'{name}' is read as text, because '{block.column(0)[at]}' may give the "
                        "day or the month first. Save dates as year-month-day."
                    )
                    return TEXT
        return fitting[0]

    def _read(self, names: Sequence[str], rows: int) -> Iterator[Chunk]:
        done = 0

        def convert(name: str) -> pa.Array:
            text, reading = joined.column(name), self.readings[name]
            try:
                return reading.convert(text)
            except pa.ArrowInvalid:
                at = reading.first_misfit(text)
                raise InputError(
                    f"Row {done + at + 1:,} holds '{text[at]}' in '{name}', a column of numbers. "
                    "Correct the value, or leave it empty if it is missing."
                ) from None

        with self._explained():
            blocks = self._blocks(names)
            while pending := _take(blocks, rows):
                joined = pa.concat_batches(pending)
                yield dict(zip(names, parallel_map(convert, names), strict=True))
                done += len(joined)

    def _blocks(self, names: Sequence[str], whole_rows: bool = True) -> Iterator[pa.RecordBatch]:
        """The text of these columns. ``whole_rows`` reads all, to leave out the empty rows."""
        if not self.has_events:
            return
        layout, ragged = self.layout, []

        def on_ragged(row: csv.InvalidRow) -> str:
            if row.text.strip(f"{layout.separator} \t\x1a") and row.text[0] != "#":
                ragged.append(row)
            return "error" if ragged else "skip"

        try:
            with pa.input_stream(self.path) as stream:
                for block in csv.open_csv(
                    stream,
                    csv.ReadOptions(
                        use_threads=False,
                        block_size=_BLOCK_BYTES,
                        skip_rows=layout.skipped_lines,
                        column_names=layout.names,
                    ),
                    csv.ParseOptions(
                        delimiter=layout.separator,
                        newlines_in_values=True,
                        invalid_row_handler=on_ragged,
                    ),
                    csv.ConvertOptions(
                        column_types=dict.fromkeys(layout.names, pa.string()),
                        include_columns=layout.names if whole_rows else names,
                        null_values=[""],
                        strings_can_be_null=True,
                    ),
                ):
                    yield (_without_empty_rows(block) if whole_rows else block).select(names)
        except pa.ArrowInvalid:
            if not ragged:
                raise
            row = ragged[0]
            raise InputError(
                f"The row '{row.text[:60]}' has {row.actual_columns} values, and the header "
                f"{row.expected_columns}. The file may be truncated, or a value may lack quotes."
            ) from None


def _narrowed(fitting: list[Reading], text: pa.Array) -> list[Reading]:
    """The readings that also fit ``text``. Natural numbers fit every numeric one."""
    natural = not pc.ascii_is_decimal(text).false_count
    if natural and fitting[0].name == "integer" and fitting[0].fits(text):
        return [reading for reading in fitting if reading.name not in ("truth", "time", "date")]
    return [reading for reading in fitting if reading.fits(text)]


def _without_empty_rows(block: pa.RecordBatch) -> pa.RecordBatch:
    if not all(column.null_count for column in block.columns):
        return block
    return block.filter(reduce(pc.or_, (column.is_valid() for column in block.columns)))


def _take(blocks: Iterator[pa.RecordBatch], rows: int) -> list[pa.RecordBatch]:
    taken = []
    while rows > 0 and (block := next(blocks, None)) is not None:
        taken.append(block)
        rows -= len(block)
    return taken

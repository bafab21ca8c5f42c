"""Finds the separator and the header of a CSV file, as people and Orange save it."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from unicodedata import normalize

from ...core.errors import InputError
from ..names import unique_names

_SEPARATORS = "\t;,| "
_NUMBER = re.compile(r"[+\-−]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?")
_FLAGGED = re.compile(r"([cimw][CDST]?|[CDST][cimw]?)#(.*)")
_KINDS = {
    **dict.fromkeys(("c", "continuous", "n", "numeric"), "number"),
    **dict.fromkeys(("d", "discrete", "categorical"), "category"),
    **dict.fromkeys(("s", "string", "text"), "text"),
    **dict.fromkeys(("t", "time", ""), ""),
}
_ROLES = {"c": "class", "m": "meta", "w": "weight", "i": "ignore"}
_FLAG = re.compile(r"[cmwi]|class|meta|weight|ignore|\S+=.*")
_UNESCAPED_SPACE = re.compile(r"(?<!\\) ")


@dataclass
class Layout:
    separator: str
    skipped_lines: int
    """The lines above the first event."""
    names: list[str]
    marks: dict[str, dict[str, str]]
    notes: list[str]


def find_layout(head: str) -> Layout:
    """The layout of a file that starts with the lines in ``head``."""
    if "\0" in head:
        raise InputError("It holds zero bytes, which no text has. Save it as CSV UTF-8.")
    separator, rows = max(
        ((separator, _rows(head, separator)) for separator in _SEPARATORS),
        key=lambda trial: _regularity(*trial),
    )
    if not rows:
        raise InputError("It is empty.")
    if not _regularity(separator, rows)[0]:
        separator, rows = ",", _rows(head, ",")
    rows = {line: row for line, row in rows.items() if row[0][:1] != "#" or len(row) > 1}
    width = _usual_width(rows)
    at = _header_line(rows, width)
    header = [normalize("NFC", cell.strip()) for cell in rows[at]]
    if _are_values(header):
        if any(line < at and row[0][:1] != "#" for line, row in rows.items()):
            raise InputError(
                f"Its header does not name the {width} columns of line {at}. "
                "Give each column a name, and use one separator throughout."
            )
        names = [f"Feature {number}" for number in range(1, width + 1)]
        note = "The file has no header, so its columns are named 'Feature 1', 'Feature 2', ..."
        return Layout(separator, at - 1, names, {}, [note])
    header[0] = header[0].removeprefix("# ")  # as numpy.savetxt writes it
    below = _rows(head, separator, blank=True)
    types, flags = below.get(at + 1, []), below.get(at + 2, [])
    if len(types) == len(flags) == width and _is_orange_header(types, flags):
        at, marks = at + 2, list(map(_marks, types, flags))
    else:
        header, marks = map(list, zip(*map(_without_flags, header), strict=True))
    for name, mark in zip(header, marks, strict=True):
        if not name:
            mark.update(role="meta", unnamed="yes")
    names = unique_names(name or f"Column {n}" for n, name in enumerate(header, 1))
    return Layout(separator, at, names, dict(zip(names, marks, strict=True)), [])


def _rows(head: str, separator: str, blank: bool = False) -> dict[int, list[str]]:
    """The first rows, by the line on which each ends."""
    reader, rows = csv.reader(io.StringIO(head, newline=""), delimiter=separator), {}
    try:
        for row in reader:
            if blank or any(map(str.strip, row)):
                rows[reader.line_num] = row
            if reader.line_num > 500:
                break
    except csv.Error:
        pass  # With a wrong separator a quote may never close. The true reader reports the rest.
    return rows


def _usual_width(rows: dict[int, list[str]]) -> int:
    widths = Counter(len(row) for row in rows.values() if row[0][:1] != "#")
    return max(widths, key=lambda width: (widths[width], width), default=0) or max(
        map(len, rows.values()), default=0
    )


def _regularity(separator: str, rows: dict[int, list[str]]) -> tuple[bool, bool, int]:
    """Whether a separator splits at all, is no mere space, and how many rows it splits alike."""
    width = _usual_width(rows)
    alike = [row for row in rows.values() if len(row) == width]
    if separator == " " and not any(_NUMBER.fullmatch(cell) for row in alike for cell in row):
        return False, False, 0
    return width > 1, separator != " ", len(alike)


def _header_line(rows: dict[int, list[str]], width: int) -> int:
    """The first line that is as wide as the table and no title, padded or not."""
    filled = {
        line: sum(bool(cell.strip()) for cell in row)
        for line, row in rows.items()
        if len(row) == width
    }
    least = max(filled.values()) / 2
    lines = [
        line
        for line, count in filled.items()
        if count > least or (count == width - 1 and not rows[line][0])
    ]
    first = next((line for line in lines if rows[line][0][:1] != "#"), lines[0])
    commented = [line for line in lines if line < first]
    return commented[-1] if commented and _are_values(rows[first]) else first


def _are_values(cells: list[str]) -> bool:
    cells = [cell.strip() for cell in cells if cell.strip()]
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
    numbered_by_pandas = len(numbers) > 1 and numbers == [str(n) for n in range(len(numbers))]
    return 2 * len(numbers) >= len(cells) and not numbered_by_pandas


def _words(cell: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in _UNESCAPED_SPACE.split(cell.strip()) if word]


def _is_orange_header(types: list[str], flags: list[str]) -> bool:
    return all(cell.strip() in _KINDS or len(_words(cell)) > 1 for cell in types) and all(
        _FLAG.fullmatch(word) for cell in flags for word in _words(cell)
    )


def _marks(kind: str, flags: str) -> dict[str, str]:
    marks = {"kind": _KINDS.get(kind.strip(), "category")}
    if kind.strip() not in _KINDS:
        marks["values"] = "\n".join(_words(kind))
    for flag in _words(flags):
        if flag.lower() == "group=true":
            marks["group"] = "True"
        elif "=" not in flag:
            marks["role"] = _ROLES[flag[0]]
    return marks


def _without_flags(name: str) -> tuple[str, dict[str, str]]:
    """Split a name like ``cD#class``."""
    if not (match := _FLAGGED.fullmatch(name)):
        return name, {}
    letters = match[1]
    return match[2], _marks(letters.strip("cimw").lower(), letters.strip("CDST"))

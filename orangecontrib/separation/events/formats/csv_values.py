"""Turns the text of a CSV column into numbers, truth values or times."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from ...core.errors import InputError
from .raw import TIME

_MISSING = [
    *("", "?", "~", ".", "NA", "N/A", "n/a", "#N/A", "<NA>"),
    *("nan", "NaN", "NAN", "-nan", "NaT", "null", "NULL"),
]
_NO_VALUE = pa.scalar(None, pa.string())
_SPACES = " '\u2019\u00a0\u202f"
_MONTHS = ("%b", "%B")
_DAYS = [
    *("%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"),
    *(form for m in _MONTHS for form in (f"%d {m} %Y", f"%d-{m}-%Y", f"{m} %d, %Y")),
]


def _number_pattern(mark: str) -> str:
    """Numbers with this decimal mark, and the other mark or a space between thousands."""
    group = ",."[mark == ","] + _SPACES
    whole = rf"\d+|[1-9]\d{{0,2}}([{group}]\d{{3}})+"
    return rf"^[+\-−]?((({whole})([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?|(?i:inf|infinity))$"


def _matches(text: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(text, pattern)


def trimmed(text: pa.Array) -> pa.Array:
    """Without surrounding spaces, and null where that leaves a sign for a missing value."""
    text = pc.replace_substring(pc.utf8_trim_whitespace(text), "\u00a0", " ")
    return pc.if_else(pc.is_in(text, pa.array(_MISSING)), _NO_VALUE, text)


def decimal_mark(columns: Iterable[pa.Array]) -> str:
    """The decimal mark that a sample of the file shows. Refuses to guess at ``1,234``."""
    votes, doubtful = {".": 0, ",": 0}, None
    for column in columns:
        text = trimmed(column).drop_null()
        point, comma = (_matches(text, _number_pattern(mark)) for mark in votes)
        if pc.or_(point, comma).true_count * 2 > len(text):
            votes["."] += pc.and_not(point, comma).true_count
            votes[","] += pc.and_not(comma, point).true_count
            either = text.filter(pc.and_(pc.and_(point, comma), _matches(text, ",")))
            doubtful = doubtful or (either[0].as_py() if len(either) else None)
    if doubtful and not any(votes.values()):
        raise InputError(
            f"The comma in '{doubtful}' may be a decimal mark or may separate thousands. "
            "Save the numbers with a decimal point and no thousands separator."
        )
    return "," if votes[","] > votes["."] else "."


def _numbers(text: pa.Array, kind: pa.DataType, mark: str) -> pa.Array:
    if mark == ".":
        with suppress(pa.ArrowInvalid):
            return text.cast(kind)
    text = trimmed(text)
    if _matches(text, _number_pattern(mark)).false_count:
        raise pa.ArrowInvalid("not a number")
    if kind != pa.float64():
        text = pc.replace_substring_regex(text, f"[{mark}]0*$", "")
    text = pc.replace_substring_regex(text, f"^\\+|[{',.'[mark == ',']}{_SPACES}]", "")
    return pc.replace_substring(pc.replace_substring(text, mark, "."), "−", "-").cast(kind)


def _truths(text: pa.Array) -> pa.Array:
    text = trimmed(text)
    if _matches(text, "^(?i:true|false)$").false_count:
        raise pa.ArrowInvalid("not a truth value")
    return text.cast(pa.bool_())


def _iso_times(text: pa.Array, zone: str | None) -> pa.Array:
    return trimmed(text).cast(pa.timestamp("ns", zone)).cast(TIME, safe=False)


def _spelled_times(text: pa.Array, form: str) -> pa.Array:
    text = trimmed(text)
    if _matches(text, r"\d{4}").false_count:
        raise pa.ArrowInvalid("no century")
    return pc.strptime(text, form, "us")


@dataclass(frozen=True)
class Reading:
    """One way to read a column. ``convert`` raises ArrowInvalid if a value does not fit."""

    name: str
    convert: Callable[[pa.Array], pa.Array]

    def fits(self, text: pa.Array) -> bool:
        try:
            self.convert(text[:8])  # most readings fail at once, and failing late is slow
            self.convert(text)
        except pa.ArrowInvalid:
            return False
        return True

    def first_misfit(self, text: pa.Array) -> int:
        low, high = 0, len(text)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if self.fits(text[low:middle]) else (low, middle)
        return low


TEXT = Reading("text", lambda text: pc.utf8_normalize(trimmed(text), "NFC"))


def readings(mark: str) -> list[Reading]:
    """The ways to read a column, the most specific first."""
    clocks = ("", " %H:%M", " %H:%M:%S")
    return [
        Reading("integer", partial(_numbers, kind=pa.int64(), mark=mark)),
        Reading("integer", partial(_numbers, kind=pa.uint64(), mark=mark)),
        Reading("identifier", _identifiers),
        Reading("number", partial(_numbers, kind=pa.float64(), mark=mark)),
        Reading("truth", _truths),
        *(Reading("time", partial(_iso_times, zone=zone)) for zone in (None, "UTC")),
        *(Reading("date", partial(_spelled_times, form=d + c)) for d in _DAYS for c in clocks),
        TEXT,
    ]


def _identifiers(text: pa.Array) -> pa.Array:
    """Integers beyond 64 bits stay text, which keeps them exact."""
    text = trimmed(text)
    if _matches(text, r"^[+-]?\d+$").false_count:
        raise pa.ArrowInvalid("not an integer")
    return text


def is_measurement(text: pa.Array, mark: str) -> bool:
    """Whether most values are numbers and some have decimals, so that text is a mistake."""
    text = trimmed(text).drop_null()
    numbers = text.filter(_matches(text, _number_pattern(mark)))
    if _matches(numbers, rf"\d{{16}}[{mark}]0*$").true_count:
        return False  # an identifier that a float might round
    return len(numbers) * 2 > len(text) and pc.match_substring(numbers, mark).true_count > 0


def share_of_numbers(text: pa.Array, mark: str) -> float:
    """The share of the values that are numbers."""
    matches = _matches(trimmed(text), _number_pattern(mark))
    return matches.true_count / max(1, matches.true_count + matches.false_count)

import sqlite3
from contextlib import closing
from datetime import datetime

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orangecontrib.separation.core.errors import InputError
from orangecontrib.separation.events.filter_syntax import quote_name, quote_value
from orangecontrib.separation.events.filters import passes_filter

BATCH = pa.record_batch(
    {
        "MHillas.fSize": [1.0, 10.0, 100.0, np.nan],
        "n": [1, 2, None, 2**60 + 1],
        "u": pa.array([0, 1, 2, 2**64 - 1], pa.uint64()),
        "run type": pa.array(["on", "off", "it's", None]).dictionary_encode(),
        "good": [True, False, True, None],
        "when": [datetime(2020, 1, day) for day in (1, 2, 3, 4)],
    }
)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("", [0, 1, 2, 3]),
        ("1 = 1", [0, 1, 2, 3]),
        ("log10(MHillas.fSize) >= 1", [1, 2]),
        ("not mhillas.fsize > 5", [0]),
        ("MHillas.fSize IS NULL", [3]),
        ("1 < MHillas.fSize <= 100", [1, 2]),
        ("n / 2 == 0.5", [0]),
        ("-n ** 2 = -4", [1]),
        ("n = 1152921504606846977", [3]),
        ("n = 1152921504606846976", []),
        ("u = 18446744073709551615 or u < -1", [3]),
        ("n not in (1, 3)", [1, 3]),
        ("\"run type\" in ('on', 'it''s')", [0, 2]),
        ("`run type` like 'o%' && n > 1", [1]),
        ("good", [0, 2]),
        ("good = false", [1]),
        ("\"when\" between '2020-01-02' and '2020-01-03 12:00'", [1, 2]),
        (" or ".join(f"n = {n}" for n in range(2, 2000)), [1]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_filters(text, rows):
    assert np.flatnonzero(passes_filter(text, BATCH)).tolist() == rows


@pytest.mark.parametrize(
    "text",
    [
        "1 = 1; DROP TABLE events",
        "n > 0) TO 'out.csv' --",
        "n > 0 -- comment",
        "n in (SELECT 1)",
        "nextval('counter') > 0",
        "n >",
        "n = 'one'",
        '"run type" > 1',
        '"run type"',
        "sqrt(n, n)",
        "\"when\" > 'soon'",
        "(" * 500 + "n" + ")" * 500,
    ],
    ids=lambda value: value[:30],
)
def test_anything_but_a_condition_is_refused(text):
    with pytest.raises(InputError, match="filter"):
        passes_filter(text, BATCH)


@given(st.text(min_size=1), st.text())
def test_any_name_and_text_can_be_quoted(name, text):
    batch = pa.record_batch({name: [text, text + "x"]})
    assert passes_filter(f"{quote_name(name)} = {quote_value(text)}", batch).tolist() == [1, 0]


def joined(parts, *forms):
    return st.builds(str.format, st.sampled_from(forms), parts, parts, parts)


NUMBERS = st.recursive(
    st.sampled_from(["a", "b", "1", "-2", "0.5"]),
    lambda parts: joined(parts, "{} + {}", "{} - {}", "{} * {}", "({})", "abs({})"),
    max_leaves=4,
)
COMPARED = "{} < {}", "{} >= {}", "{} <> {}", "{} is not null", "{} not between {} and {}"
CONDITIONS = st.recursive(
    joined(NUMBERS, *COMPARED, "{} in ({}, {})", "{} not in (1, 2)"),
    lambda parts: joined(parts, "{} and {}", "{} or {}", "not {}", "({})"),
    max_leaves=6,
)


@settings(max_examples=150)
@given(CONDITIONS)
def test_a_filter_means_what_it_does_in_sql(text):
    rows = [(a, b) for a in (None, -2, 0, 1) for b in (None, -1.5, 0.5, 1.0)]
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE t (a, b)")
        connection.executemany("INSERT INTO t VALUES (?, ?)", rows)
        expected = [row for (row,) in connection.execute(f"SELECT rowid - 1 FROM t WHERE {text}")]
    batch = pa.record_batch(list(map(pa.array, zip(*rows, strict=True))), names=["a", "b"])
    assert np.flatnonzero(passes_filter(text, batch)).tolist() == expected

from datetime import datetime

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import ContinuousVariable, DiscreteVariable, Domain

from orangecontrib.separation.core.errors import InputError
from orangecontrib.separation.events.conversion import to_arrow, to_table, whole_table
from orangecontrib.separation.events.names import match_columns


@given(st.lists(st.integers(-(2**63), 2**63 - 1), min_size=1))
def test_integers_survive_exactly(numbers):
    data = whole_table(pa.table({"id": numbers}))
    assert [int(value) for value in data.get_column("id")] == numbers


def test_there_and_back():
    columns = {"x": [1.5, None], "kind": ["b", None], "t": [datetime(2011, 1, 2, 3, 4, 5, 6), None]}
    assert to_arrow(whole_table(pa.table(columns))).to_pydict() == columns


@pytest.mark.parametrize(
    ("column", "values", "expected"),
    [
        (["g", "new", None], ("h", "g"), [1, np.nan, np.nan]),
        ([1, 0, 2], ("0.0", "1.0"), [1, 0, np.nan]),
        ([True, False, None], ("0", "1"), [1, 0, np.nan]),
        ([1.0, 0.0, np.nan], ("True", "False"), [0, 1, np.nan]),
        ([None, None, None], ("a",), [np.nan] * 3),
    ],
)
def test_categories_match_by_value(column, values, expected):
    data = to_table(pa.table({"c": column}), Domain([DiscreteVariable("c", values)]))
    np.testing.assert_array_equal(data.X[:, 0], expected)


def test_columns_match_by_name():
    domain = Domain([ContinuousVariable("a"), ContinuousVariable("b")])
    assert to_table(pa.table({"B": [2], "c": [3], "a": [1]}), domain).X.tolist() == [[1, 2]]
    with pytest.raises(InputError, match="lack the column 'b'"):
        to_table(pa.table({"a": [1]}), domain)
    with pytest.raises(InputError, match="'b' should hold numbers"):
        to_table(pa.table({"a": [1], "b": ["x"]}), domain)


def test_no_column_serves_two_names():
    assert match_columns(["x", "X (2)"], ["X", "x"]) == {"x": "x", "X (2)": "X"}
    assert match_columns(["x", "X"], ["x"]) == {"x": "x"}
    assert match_columns(["ab"], ["Ab", "AB"]) == {}

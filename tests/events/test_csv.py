"""CSV files as people, spreadsheets, pandas and Orange save them."""

import gzip
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table
from Orange.data.io import CSVReader

from orangecontrib.separation import mark_groups, read_events
from orangecontrib.separation.core.errors import InputError, SeparationWarning
from orangecontrib.separation.events.groups import group_variables
from orangecontrib.separation.events.reading import open_events

CLEAN = {"id": [2**53 + 1, 2, 3], "size": [1264.5, -2.25, None], "source": ["a b", "c", "c"]}
LINES = ["id,size,source", "9007199254740993,1264.5,a b", "2,-2.25,c", "3,,c"]
TEXT = "\n".join(LINES) + "\n"


def read(folder, content, name="a.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    with open_events(folder / name) as events:
        return pa.Table.from_batches(events.chunks(), events.schema).to_pydict(), events.notes


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT.rstrip(),
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace(",", "\t"),
        TEXT.replace(",", " , "),
        TEXT.replace(",", ";").replace(".", ","),
        TEXT.replace(",", ";").replace(".", ",").replace("1264", "1.264"),
        TEXT.replace("1264.5", '"1,264.5"').replace("-", "−"),
        TEXT.replace("993,", "993.0,"),
        TEXT.replace(",,", ",n/a,"),
        TEXT.replace("\n", ",\n"),
        TEXT.replace("\n", "\n\n,,\n  \n"),
        "Run 7, night 2\n\n" + TEXT,
        "Run 7,,\n,,\n" + TEXT,
        "# made by a, b, c\n" + TEXT,
        "# " + TEXT,
    ],
)
def test_variants_read_like_the_clean_file(tmp_path, text):
    assert read(tmp_path, text) == (CLEAN, [])


def test_compressed(tmp_path):
    assert read(tmp_path, gzip.compress(TEXT.encode()), "a.csv.gz")[0] == CLEAN


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT + "4,1.", "'4,1.' has 2 values.*truncated"),
        (TEXT + "4,#DIV/0!,c\n", "Row 4 holds '#DIV/0!' in 'size'"),
        ("n,x\n1,1.5\n2,2.5\nTotal,4.0\n", "Row 3, 'Total', is no event"),
        ("a;b\n1,234;1\n2,345;2\n", "comma in '1,234'"),
        ("a,b\n1,2,3\n4,5,6\n7,8,9\n", "header does not name the 3 columns"),
        (TEXT.encode("utf-16"), "UTF-8"),
        (TEXT.replace("a b", "é").encode("latin-1"), "UTF-8"),
        (bytes(range(256)), "UTF-8"),
        ("\n\n", "empty"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"a\.csv.*{message}"):
        read(tmp_path, content)


def test_small_and_headless_files(tmp_path):
    assert read(tmp_path, "x,y\n")[0] == {"x": [], "y": []}
    assert read(tmp_path, "x\n1.5\n2\n")[0] == {"x": [1.5, 2]}
    assert read(tmp_path, "x y\n1.5 2\n3 4\n")[0] == {"x": [1.5, 3], "y": [2, 4]}
    columns, (note,) = read(tmp_path, "1.5,2,g\n2.5,3,h\n")
    assert (columns["Feature 1"], "no header" in note) == ([1.5, 2.5], True)
    assert list(read(tmp_path, "x,x,X\n1,2,3\n")[0]) == ["x", "x (2)", "X"]


def test_dates(tmp_path):
    days = [datetime(2011, 2, 1), datetime(2011, 2, 13)]
    for spelled in ("2011-02-01 2011-02-13", "01.02.2011 13.02.2011", "02/01/2011 02/13/2011"):
        assert read(tmp_path, "t,x\n{},1\n{},2\n".format(*spelled.split()))[0]["t"] == days
    columns, (note,) = read(tmp_path, "t,x\n01/02/2011,1\n")
    assert (columns["t"], "day or the month" in note) == (["01/02/2011"], True)


def test_a_type_holds_for_the_whole_file(tmp_path):
    text = "a,b,c,d\n" + "1,,7,1234567890\n" * 100_000 + "0.5,late,x7,-1\n"
    columns, (note,) = read(tmp_path, text)
    assert [column[-2:] for column in columns.values()] == [
        [1, 0.5],
        [None, "late"],
        ["7", "x7"],
        [1234567890, -1],
    ]
    assert "row 100,001 holds 'x7'" in note


def test_accents_as_macos_writes_them(tmp_path):
    assert read(tmp_path, "Gro\u0308ße,x\ne\u0301,1\né,2\n")[0]["Größe"] == ["é", "é"]


@pytest.mark.parametrize("other", ["Gamma", "gamma.", "\uff47amma"])
def test_categories_that_are_nearly_spelt_alike_are_pointed_out(tmp_path, other):
    (tmp_path / "a.csv").write_text(f"x,class\n1,gamma\n2,{other}\n", "utf-8")
    with pytest.warns(SeparationWarning, match="letter case"):
        read_events(tmp_path / "a.csv")


@given(
    rows=st.lists(
        st.tuples(
            st.floats(allow_nan=False),
            st.integers(-(2**63), 2**63 - 1),
            st.text('ab,;"\n é', max_size=5).map("<{}>".format),
        ),
        min_size=1,
    ),
    separator=st.sampled_from(",;\t"),
)
def test_what_pandas_writes_reads_back(tmp_path_factory, rows, separator):
    frame = pd.DataFrame(rows, columns=["x", "n", 'it\'s "text"'])
    text = frame.to_csv(index=False, sep=separator)
    assert read(tmp_path_factory.getbasetemp(), text)[0] == frame.to_dict("list")


def test_the_row_index_of_pandas_is_no_feature(tmp_path):
    pd.DataFrame({"x": [1.5, 2.5]}).to_csv(tmp_path / "a.csv")
    assert [v.name for v in read_events(tmp_path / "a.csv").domain.attributes] == ["x"]


def test_orange_flags(magic):
    data = read_events(Path(__file__).parents[2] / "tutorials" / "magic.csv")
    assert data.domain == magic.domain
    np.testing.assert_array_equal(np.c_[data.X, data.Y], np.c_[magic.X, magic.Y])


def test_a_table_saved_by_orange(tmp_path):
    domain = Domain(
        [ContinuousVariable("x"), DiscreteVariable("on", ("1", "0"))],
        DiscreteVariable("kind", ("hadron x", "gamma")),
        [ContinuousVariable("event"), StringVariable("note")],
    )
    metas = np.array([[1, "007"], [2, ""]], object)
    saved = Table.from_numpy(domain, [[1.5, 0], [np.nan, 1]], [1, 0], metas, np.array([2.0, 3]))
    saved = mark_groups(saved, "event")
    CSVReader.write(str(tmp_path / "a.csv"), saved)
    data = read_events(tmp_path / "a.csv")
    assert data.domain == saved.domain
    assert data.domain.class_var.values == ("hadron x", "gamma")
    for part in ("X", "Y", "W", "metas"):
        np.testing.assert_array_equal(getattr(data, part), getattr(saved, part))
    assert [variable.name for variable in group_variables(data.domain)] == ["event"]

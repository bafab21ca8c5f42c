import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table
from Orange.data.io import CSVReader
from Orange.preprocess import Discretize
from Orange.preprocess.discretize import EqualFreq

from orangecontrib.separation import Discretization, Routing, simulate_showers
from orangecontrib.separation.core.edges import parse_edges
from orangecontrib.separation.core.errors import InputError

SHOWERS = simulate_showers(1000, 0)
NUMBERS = st.floats(allow_nan=False, allow_infinity=False)


def column(values):
    return Table.from_numpy(Domain([ContinuousVariable("x")]), np.array(values, float)[:, None])


def test_bins_hold_their_lower_edge_and_the_outer_ones_are_open():
    data = column([-1e9, 1, 1.5, 2, 1e9, np.nan])
    bins = Discretization("x", [2, 1, 2.0])
    assert bins.edges == [1, 2]
    binned = bins(data)
    np.testing.assert_array_equal(binned.get_column("x bin"), [0, 1, 1, 2, 2, np.nan])
    assert binned.domain["x bin"].values == ("< 1", "1 - 2", "≥ 2")
    assert Routing(bins, data).bins_of(data).tolist() == [0, 1, 1, 2, 2, -1]


def test_the_bin_column_is_a_meta_that_applies_itself():
    bins = Discretization.equal_width(SHOWERS, "alpha", 3)
    binned, new = bins(SHOWERS), simulate_showers(50, 1)
    assert [meta.name for meta in binned.domain.metas] == ["zenith", "alpha", "alpha bin"]
    assert SHOWERS.domain["alpha"] in bins(SHOWERS, keep_feature=True).domain.attributes
    np.testing.assert_array_equal(binned.ids, SHOWERS.ids)
    np.testing.assert_array_equal(
        new.transform(binned.domain).get_column("alpha bin"),
        np.digitize(new.get_column("alpha"), bins.edges),
    )


def test_binning_again_replaces_the_bin_column():
    twice = Discretization("zenith", [30])(Discretization("zenith", [10, 20])(SHOWERS))
    assert [meta.name for meta in twice.domain.metas] == ["zenith", "zenith bin"]
    assert twice.domain["zenith bin"].values == ("< 30", "≥ 30")


def test_equal_width_and_equal_frequency():
    assert Discretization.equal_width(column([0, np.nan, 1, 8]), "x", 4).edges == [2, 4, 6]
    edges = Discretization.equal_frequency(SHOWERS, "zenith", 4).edges
    assert edges == pytest.approx(np.quantile(SHOWERS.get_column("zenith"), [0.25, 0.5, 0.75]))


@given(st.lists(st.integers(0, 5), min_size=2).filter(lambda v: len(set(v)) > 1), st.integers(2, 9))
def test_equal_frequency_leaves_no_bin_empty(values, n_bins):
    edges = Discretization.equal_frequency(column(values), "x", n_bins).edges
    assert 1 <= len(edges) < n_bins
    assert set(np.digitize(values, edges)) == set(range(len(edges) + 1))


@pytest.mark.parametrize(("unit", "scale"), [("degrees", 1), ("radians", np.pi / 180)])
def test_edges_are_linear_in_the_secant_squared(unit, scale):
    edges = Discretization.equal_width(column([0, 60 * scale]), "x", 3, angle=unit).edges
    assert 1 / np.cos(np.radians(np.array(edges) / scale)) ** 2 == pytest.approx([2, 3])


@given(st.lists(NUMBERS, max_size=5))
def test_any_edges_survive_the_table_and_have_distinct_labels(edges):
    bins = Discretization("zenith", edges)
    assert Discretization.from_table(bins.to_table()) == bins == pickle.loads(pickle.dumps(bins))
    assert len(set(bins.bin_variables(SHOWERS.domain)[0].values)) == len(bins.edges) + 1


@pytest.mark.parametrize("file", ["edges.tab", "edges.csv", "plain.csv", "edges.xlsx", "edges.pkl"])
@pytest.mark.parametrize("edges", [[], [1], [-1e-20, 0, 0.1 + 0.2, 1 / 3, 2, 1.23456789e17]])
def test_the_round_trip_through_a_file_is_exact(tmp_path, file, edges):
    bins = Discretization("MHillas.fSize edge 2", edges)
    table, path = bins.to_table(), str(tmp_path / file)
    table.attributes = {}
    if file == "plain.csv":
        CSVReader.write(path, table, with_annotations=False)
    else:
        table.save(path)
    assert Discretization.from_table(Table(path)) == bins
    if file.startswith("edges") and file != "edges.xlsx":
        Table(path).save(path)
        assert Discretization.from_table(Table(path)) == bins


def test_removing_columns_merges_bins():
    table = Discretization("zenith", [10, 20, 30]).to_table()
    first, _, third = table.domain.attributes
    assert Discretization.from_table(table.transform(Domain([third, first]))).edges == [10, 30]
    assert Discretization.from_table(table.transform(Domain([]))) == Discretization("zenith", [])


def test_the_stock_discretize_gives_its_exact_edges_for_several_columns():
    iris = Table("iris")
    stock = Discretize(EqualFreq(3))(iris)
    bins = Discretization.from_table(Discretization.from_discretized(stock).to_table())
    assert [p.edges for p in bins.parts] == [v.compute_value.points for v in stock.domain[:4]]
    np.testing.assert_array_equal(bins(iris).metas[:, 4:], stock.X)
    expected = np.ravel_multi_index(stock.X.T.astype(int), (3, 3, 3, 3))
    np.testing.assert_array_equal(Routing(bins, iris).bins_of(iris), expected)


@pytest.mark.parametrize("text", ["20,1.5,3", "3, 20, 1.5,", " 1.5 3\t20", "1.5; 3;20;20"])
def test_typed_edges(text):
    assert parse_edges(text) == (1.5, 3, 20)


def row(variable, value):
    return Table.from_list(Domain([], None, [variable]), [[value]])


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: Discretization("x", [1, "a"]), "'a' is not a number"),
        (lambda: Discretization("x", [np.inf]), "only the inner edges"),
        (lambda: parse_edges("1,5; 2,5"), "decimal point"),
        (lambda: Discretization("x", [1])(SHOWERS), "lacks 'x'"),
        (lambda: Discretization("class", [1])(SHOWERS), "not numeric"),
        (lambda: Discretization.equal_width(column([3, 3]), "x", 2), "'x' is constant"),
        (lambda: Discretization.equal_frequency(column([np.nan]), "x", 2), "no known value"),
        (lambda: Discretization.equal_width(SHOWERS, "zenith", 0), "number of bins"),
        (lambda: Discretization.equal_width(SHOWERS, "zenith", 3, angle="radians"), "its unit"),
        (lambda: Discretization.from_table(SHOWERS), "1,000 rows"),
        (lambda: Discretization.from_table(SHOWERS[:1, :2]), "which column it bins"),
        (lambda: Discretization.from_table(row(StringVariable("x edge 1"), "low")), "text"),
        (lambda: Discretization.from_table(row(DiscreteVariable("x edge 1", ["a"]), 0)), "text"),
        (lambda: Discretization.from_table(row(ContinuousVariable("x edge 1"), None)), "no value"),
        (lambda: Discretization.from_discretized(SHOWERS), "no discretized column"),
    ],
)
def test_bad_input_names_its_cause(action, message):
    with pytest.raises(InputError, match=message):
        action()


@given(st.lists(st.integers(-60, 60), max_size=60), st.booleans())
def test_few_edges_or_many_give_the_bins_of_orange_s_discretizer(edges, text_meta):
    data = column([np.nan, *range(-61, 62)])
    if text_meta:
        data = data.add_column(StringVariable("name"), ["event"] * len(data), to_metas=True)
    binned = Discretization("x", edges)(data)
    expected = data.transform(binned.domain)
    np.testing.assert_array_equal(binned.get_column("x bin"), expected.get_column("x bin"))
    assert binned.metas.shape == expected.metas.shape

"""The binary formats, against what their own libraries read."""

import os
import pickle

import awkward as ak
import h5py
import hdf5plugin
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import uproot

from orangecontrib.separation import read_events
from orangecontrib.separation.core.errors import InputError, SeparationWarning
from orangecontrib.separation.events.reading import list_tables, open_events

pytestmark = [
    pytest.mark.filterwarnings("ignore::orangecontrib.separation.core.errors.SeparationWarning"),
    pytest.mark.filterwarnings("ignore::pandas.errors.PerformanceWarning"),
    pytest.mark.filterwarnings("ignore:serializing objects with pickle"),
]
IDS = np.array([2**53 + 1, 2**62 + 3, 5, 7, 9])


def columns_of(path, table=None, rows=2):
    with open_events(path, table) as events:
        chunks = list(events.chunks(rows=rows))
        assert all(len(chunk) <= rows for chunk in chunks)
        return pa.Table.from_batches(chunks, events.schema).to_pydict(), events.skipped


def assert_holds(data, expected):
    """``data`` has exactly these columns, with an array's elements as name_0, name_1, ..."""
    flat = {}
    for name, values in expected.items():
        values = np.asarray(values)
        if values.ndim == 1:
            flat[name] = values
        else:
            flat |= {f"{name}_{at}": column for at, column in enumerate(values.T)}
    assert {v.name for v in data.domain.variables + data.domain.metas} == set(flat)
    for name, values in flat.items():
        variable, column = data.domain[name], data.get_column(name)
        if values.dtype.kind in "OSU" or variable.is_string:
            text = [v.decode() if isinstance(v, bytes) else str(v) for v in values]
            assert [variable.str_val(v) if v == v and v != "" else "" for v in column] == text
        else:
            np.testing.assert_array_equal(column, values.astype(float), name)


@pytest.mark.parametrize(
    "name", ["fact_gamma", "fact_proton", "fact_old_signal_2dcols", "fact_crab_dl3_small"]
)
def test_fact_files(reference, name):
    path = reference / "formats" / f"{name}.hdf5"
    with h5py.File(path) as file:
        assert list_tables(path) == list(file)
        for table, group in file.items():
            assert_holds(read_events(path, table), {k: v[()] for k, v in group.items()})


@pytest.mark.parametrize(("name", "n"), [("cta_gammas_diffuse", 4421), ("cta_protons", 5565)])
def test_ctapipe_files(reference, name, n):
    path, group = reference / "formats" / f"{name}.dl1.h5", "dl1/event/telescope/parameters"
    with h5py.File(path) as file:
        rows = np.concatenate([table[()] for table in file[group].values()])
    assert len(rows) == n
    for table in (None, f"/{group}/tel_*", group):
        assert_holds(read_events(path, table), {name: rows[name] for name in rows.dtype.names})
    assert all(columns_of(path, table, 5000)[0] for table in list_tables(path))


def test_pandas_file(reference):
    path = reference / "formats" / "cta_pandas_table.hdf5"
    assert list_tables(path) == ["array_events", "runs", "telescope_events"]
    for table in list_tables(path):
        assert_holds(read_events(path, table), pd.read_hdf(path, table))


@pytest.mark.parametrize(("name", "n_skipped"), [("mars_star", 8), ("uproot-HZZ", 23)])
def test_root_files(reference, name, n_skipped):
    path = reference / "formats" / f"{name}.root"
    with uproot.open(path) as file:
        for table, tree in file.items(cycle=False):
            flat = [b for b in tree.values() if isinstance(b.interpretation, uproot.AsDtype)]
            assert_holds(read_events(path, table), {b.name: b.array(library="np") for b in flat})
    assert len(read_events(path).attributes["skipped columns"]) == n_skipped


@pytest.mark.parametrize("make", ["mktree", "mkrntuple"])
def test_root(tmp_path, make):
    plain = {"id": IDS, "M.f x": np.arange(5, dtype="f4"), "ok": IDS > 6, "u": IDS.astype("u8")}
    more = {
        "pair": np.arange(10.0).reshape(5, 2),
        "hits": ak.Array([[1.0], [], [2.0, 3.0], [], []]),
        "source": ak.Array(["a", "b", "é", "a", "b"]),
    }
    path = tmp_path / "run: 1 é.root"
    with path.open("w+b") as handle, uproot.recreate(handle) as file:
        getattr(file, make)("night/events", plain | more).extend(plain | more)
        file["histogram"] = np.histogram([1, 2])
    assert list_tables(path) == ["night/events"]
    columns, skipped = columns_of(path, rows=3)
    columns.pop("nhits", None)
    expected = {name: values.tolist() for name, values in plain.items()}
    expected |= {"pair_0": [0, 2, 4, 6, 8], "pair_1": [1, 3, 5, 7, 9], "source": [*"abéab"]}
    assert columns == {name: values * 2 for name, values in expected.items()}
    assert list(skipped) == ["hits"]
    with pytest.warns(SeparationWarning, match="'hits'.*vector"):
        assert list(read_events(path).get_column("id")[:5]) == [str(n) for n in IDS]


def test_rntuple_records_and_optional_values(tmp_path):
    with uproot.recreate(tmp_path / "a.root") as file:
        hillas = ak.zip({"width": [1.0, 2.0], "length": [3.0, 4.0]})
        file.mkrntuple("events", {"hillas": hillas, "width": ak.Array([None, 5.0])})
    expected = {"hillas.width": [1, 2], "hillas.length": [3, 4], "width": [None, 5]}
    assert columns_of(tmp_path / "a.root") == (expected, {})


def test_dataset_per_column(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["big"] = np.arange(5, dtype=">f4")
        file["half"] = np.arange(5, dtype="f2")
        file.create_dataset("id", data=IDS.astype(">i8"), **hdf5plugin.Zstd())
        file["position"] = np.arange(10, dtype=">i2").reshape(5, 2)
        file["name"] = ["a", "é", "a", "b", "b"]
        file["image"] = np.zeros((5, 1440))
        file["complex"] = np.zeros(5, complex)
        file["short"], file["scalar"] = [1, 2], 1
        file.create_dataset("hits", (5,), h5py.vlen_dtype("f8"))
        file["broken"], file["loop"] = h5py.SoftLink("/nowhere"), file["/"]
    columns, skipped = columns_of(tmp_path / "a.h5")
    assert columns == {
        "big": [0, 1, 2, 3, 4],
        "half": [0, 1, 2, 3, 4],
        "id": IDS.tolist(),
        "name": [*"aéabb"],
        "position_0": [0, 2, 4, 6, 8],
        "position_1": [1, 3, 5, 7, 9],
    }
    assert set(skipped) == {"image", "complex", "short", "hits"}


@pytest.fixture
def telescopes(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        for number, kind in ((1, ">f4"), (2, "<f8")):
            dtype = [("size", kind), ("core", ">i4", 2), ("cog", [("x", "f8")]), ("kind", "S3")]
            dtype += [("note", h5py.string_dtype()), ("hits", h5py.vlen_dtype("i4"))]
            rows = np.array([(number, (3, 4), (5,), b"LST", "é", np.arange(2))] * number, dtype)
            file.create_dataset(f"p/tel_{number}", data=rows, compression="gzip")
        file["p/trigger"] = np.zeros(2, [("time", "f8")])
    return tmp_path / "a.h5"


def test_a_pattern_stacks_compound_tables(telescopes):
    assert columns_of(telescopes, "p/tel_*")[0] == {
        "size": [1, 2, 2],
        "core_0": [3] * 3,
        "core_1": [4] * 3,
        "cog.x": [5] * 3,
        "kind": ["LST"] * 3,
        "note": ["é"] * 3,
    }


@pytest.mark.parametrize(
    ("table", "message"),
    [(None, r"several tables.*'p/tel_\*'"), ("q", "no table 'q'.*'p/trigger'"), ("p/*", "stacked")],
)
def test_a_bad_choice_of_table(telescopes, table, message):
    with pytest.raises(InputError, match=message):
        read_events(telescopes, table)


FRAME = pd.DataFrame(
    {
        "x": [0.5, 1.5, 2.5, 3.5, 4.5],
        "name": ["a", "é", None, "b", "b"],
        "id": IDS,
        "ok": IDS > 6,
        "größe": np.arange(5, dtype="f4"),
        "other": [*"vwxyz"],
        "y": [1.0, 2, 3, 4, 5],
        "time": pd.date_range("2011-01-01", periods=5),
    }
)


@pytest.mark.parametrize("index", [None, "id", "other", "time", ["id", "other"]])
@pytest.mark.parametrize(
    "options",
    [
        {"format": "fixed"},
        {"format": "table", "complib": "blosc:zstd", "complevel": 3},
        {"format": "table", "data_columns": ["x", "name", "ok"]},
    ],
)
def test_pandas_formats(tmp_path, options, index):
    (FRAME.set_index(index) if index else FRAME).to_hdf(tmp_path / "a.h5", key="a/b", **options)
    assert list_tables(tmp_path / "a.h5") == ["a/b"]
    assert columns_of(tmp_path / "a.h5") == (FRAME.to_dict("list"), {})


def test_pandas_categories_zones_and_numbered_columns(tmp_path):
    times = pd.date_range("2011-01-01 01:00", periods=3, tz="Europe/Berlin")
    frame = pd.DataFrame({"kind": pd.Categorical(["b", None, "a"]), "time": times})
    frame.to_hdf(tmp_path / "a.h5", key="table", format="table")
    frame[["time"]].to_hdf(tmp_path / "a.h5", key="fixed")
    pd.DataFrame(np.eye(2)).to_hdf(tmp_path / "a.h5", key="numbered")
    FRAME[:0].to_hdf(tmp_path / "a.h5", key="empty")
    utc = list(pd.date_range("2011-01-01", periods=3))
    assert columns_of(tmp_path / "a.h5", "table")[0] == {"kind": ["b", None, "a"], "time": utc}
    assert columns_of(tmp_path / "a.h5", "fixed")[0] == {"time": utc}
    assert columns_of(tmp_path / "a.h5", "numbered")[0] == {"0": [1, 0], "1": [0, 1]}
    assert len(read_events(tmp_path / "a.h5", "empty")) == 0


class MakesFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_pickles_in_a_file_do_not_run(tmp_path):
    path, payload = tmp_path / "a.h5", MakesFolder(tmp_path / "ran")
    pd.DataFrame({"x": [1.0], "object": [payload]}).to_hdf(path, key="fixed")
    FRAME.to_hdf(path, key="table", format="table")
    with h5py.File(path, "a") as file:
        file["table"].attrs["info"] = np.bytes_(pickle.dumps({"more": payload}, 0))
    assert columns_of(path, "fixed") == ({"x": [1.0]}, {"object": "holds pickled Python objects"})
    assert len(read_events(path, "table")) == 5
    assert not (tmp_path / "ran").exists()


def test_parquet(tmp_path):
    table = pa.table(
        {
            "id": pa.array([2**63 + 1, None], pa.uint64()),
            "a.b": [1.0, 2.0],
            "a": [{"b": 3.0, "c": [1]}, None],
            "pair": pa.array([[1, 2], [3, 4]], pa.list_(pa.int8(), 2)),
            "class": pa.array(["h", "g"]).dictionary_encode(),
            "hits": [[1], []],
            "blob": [b"\xff", b""],
        }
    )
    pq.write_table(table, tmp_path / "a.parquet")
    columns, skipped = columns_of(tmp_path / "a.parquet")
    assert columns == {
        "id": [2**63 + 1, None],
        "a.b": [1, 2],
        "a.b (2)": [3, None],
        "pair_0": [1, 3],
        "pair_1": [2, 4],
        "class": ["h", "g"],
    }
    assert set(skipped) == {"a.c", "hits", "blob"}
    data = read_events(tmp_path / "a.parquet")
    assert list(data.get_column("id")) == [str(2**63 + 1), ""]
    assert (data.domain.class_var.values, list(data.Y)) == (("g", "h"), [1, 0])
    with open_events(tmp_path / "a.parquet") as events:
        assert next(events.chunks(["pair_1", "a.b"])).to_pydict() == {
            "pair_1": [2, 4],
            "a.b": [1, 2],
        }
        assert len(next(events.chunks([]))) == 2
        with pytest.raises(InputError, match=r"no column 'hits'.*vector"):
            next(events.chunks(["hits"]))


def test_the_row_index_of_pandas_is_no_feature(tmp_path):
    FRAME.iloc[[0, 3, 1]][["x"]].to_parquet(tmp_path / "a.parquet")
    assert [v.name for v in read_events(tmp_path / "a.parquet").domain.attributes] == ["x"]


@pytest.mark.parametrize("suffix", [".root", ".h5", ".parquet"])
def test_truncated_foreign_and_missing_files(tmp_path, suffix):
    path, frame = tmp_path / f"a{suffix}", pd.DataFrame({"x": np.sin(np.arange(5000))})
    with pytest.raises(InputError, match="does not exist"):
        read_events(path)
    if suffix == ".root":
        with uproot.recreate(path) as file:
            file.mktree("events", frame)
    else:
        frame.to_hdf(path, key="events") if suffix == ".h5" else frame.to_parquet(path)
    whole = path.read_bytes()
    for content in (whole[:6], whole[: len(whole) // 2], whole[:-20], b"x,y\n1,2\n"):
        path.write_bytes(content)
        with pytest.raises(InputError, match=rf"a\{suffix}.*truncated"):
            read_events(path)
    (tmp_path / "a.unknown").write_bytes(whole)
    assert len(read_events(tmp_path / "a.unknown")) == 5000


@pytest.mark.parametrize("chunks", [None, (7,), (30_000,)])
def test_a_long_compound_table_reads_whole_and_in_parts(tmp_path, chunks):
    rows = np.zeros(70_001, [("x", ">f8"), ("pair", "i4", 2), ("name", h5py.string_dtype())])
    rows["x"], rows["pair"][:, 1], rows["name"] = np.arange(70_001), -np.arange(70_001), "a"
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("events", data=rows, chunks=chunks)
    with open_events(tmp_path / "a.h5") as events:
        parts = pa.Table.from_batches(events.chunks(rows=33_333))
    np.testing.assert_array_equal(parts["x"], rows["x"])
    whole = read_events(tmp_path / "a.h5")
    np.testing.assert_array_equal(whole.get_column("pair_1"), rows["pair"][:, 1])

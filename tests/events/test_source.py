import copy
import pickle
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.classification import TreeLearner

from orangecontrib.separation import EventSource, import_events, read_events
from orangecontrib.separation.core.errors import InputError, SeparationWarning
from orangecontrib.separation.events import keyed
from orangecontrib.separation.events.event_sets import delete_event_set, event_set_names
from orangecontrib.separation.events.groups import group_variables
from orangecontrib.separation.events.hashing import mix

N = 3000
ODD = 'a "b".c\'d %s :e'


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    signal = random.random(N) < 0.3
    return pd.DataFrame(
        {
            "id": np.arange(N) * 7 - 50,
            "x": random.normal(size=N) + signal,
            ODD: np.where(random.random(N) < 0.1, np.nan, random.random(N)),
            "site": random.choice(["north", "south"], N),
            "shower": np.arange(N) // 4,
            "weight": random.random(N) + 0.5,
            "class": np.where(signal, "gamma", "had'ron"),
        }
    )


def write(frame, path, table="events"):
    if path.suffix == ".parquet":
        frame.to_parquet(path, index=False)
    elif path.suffix == ".csv":
        frame.to_csv(path, index=False)
    elif path.suffix == ".sqlite":
        with closing(sqlite3.connect(path)) as connection:
            frame.to_sql(table, connection, index=False)
    else:
        with duckdb.connect(path) as connection:
            connection.register("frame", frame)
            connection.execute(f'CREATE TABLE "{table}" AS FROM frame')
    return path


@pytest.fixture(scope="module")
def parquet(frame, tmp_path_factory):
    return write(frame, tmp_path_factory.mktemp("événements à #1") / "events.parquet")


@pytest.fixture(scope="module")
def source(parquet):
    return EventSource(parquet, target="class", metas=["id"])


@pytest.fixture
def store(frame, tmp_path):
    files = {
        label: [write(rows.drop(columns=["class", *lacks]), tmp_path / f"{len(lacks)}.parquet")]
        for (label, rows), lacks in zip(frame.groupby("class"), ([], [ODD]), strict=True)
    }
    with pytest.warns(SeparationWarning, match="lacking"):
        import_events(tmp_path / "store.duckdb", files)
    return tmp_path / "store.duckdb"


def column(data, name="id"):
    return data.get_column(name).astype(int).tolist()


def names(variables):
    return [variable.name for variable in variables]


def test_the_hash_is_splitmix64():
    assert mix(np.array([0, 1234567])).tolist() == [0xE220A8397B1DCDAF, 6457827717110365317]


@pytest.mark.parametrize("suffix", [".csv", ".sqlite", ".duckdb", ".parquet"])
@pytest.mark.parametrize("key", ["id", ["site", "id"], None])
def test_every_place_gives_the_same_draws(frame, tmp_path, suffix, key):
    folder = tmp_path / "a b é#%20"
    folder.mkdir()
    rows = frame if key else frame.rename(columns={"id": "number"})
    shuffled = rows.sample(frac=1, random_state=1) if key else rows
    options = {"target": "class", "key": key, "features": ["x", ODD, "site"], "weight": "weight"}
    options |= {"row_filter": "x > -1", "groups": ["shower"]}
    expected = EventSource(write(rows, tmp_path / "plain.parquet"), **options)
    table = "my. table" if suffix in (".sqlite", ".duckdb") else None
    found = EventSource(write(shuffled, folder / f"e{suffix}", table), table, **options)
    for get in (lambda s: s.sample(200, 3), lambda s: s.draw(200, 3, half=1), EventSource.test_set):
        one, other = get(expected), get(found)
        assert one.domain == other.domain
        for part in ("X", "Y", "W", "metas"):
            np.testing.assert_array_equal(getattr(one, part), getattr(other, part))


def test_rows_are_the_files_and_parts_are_disjoint(frame, source):
    parts = source.sample(source.largest_sample(), 0), source.validation_set(), source.test_set()
    assert sorted(key for part in parts for key in column(part)) == frame["id"].tolist()
    assert [round(len(part) / N, 1) for part in parts] == [0.8, 0.1, 0.1]
    drawn = source.draw(5000, 1)
    assert set(column(drawn)) <= set(column(parts[0]))
    rows = frame.set_index("id").loc[column(drawn)]
    np.testing.assert_array_equal(drawn.X[:, :2], rows[["x", ODD]])
    assert np.array(drawn.domain.class_var.values)[drawn.Y.astype(int)].tolist() == [*rows["class"]]
    assert sum(map(len, source.chunks())) == source.n_events == N


@given(st.integers(0, 1200), st.integers(0, 200), st.integers(0, 2**40), st.booleans())
def test_samples_are_nested_and_in_the_wanted_shares(source, n, more, seed, equal):
    small, large = (source.sample(size, seed, equal_shares=equal) for size in (n, n + more))
    assert len(set(column(large))) == n + more
    assert small.metas.tolist() == large.metas[:n].tolist()
    share = 0.5 if equal else source.class_counts[1] / source.class_counts.sum()
    assert abs(small.Y.sum() - share * n) <= 1


def test_seeds_differ_and_ids_follow_the_event(source):
    one, other = source.sample(1500, 0), pickle.loads(pickle.dumps(source)).sample(1500, 1)
    shared = len(set(column(one)) & set(column(other)))
    assert shared == len(set(one.ids) & set(other.ids))
    assert shared == pytest.approx(1500**2 / source.class_counts.sum(), rel=0.05)


def test_too_large_a_sample_says_so(source):
    with pytest.warns(SeparationWarning, match="no more"):
        assert len(source.sample(10 * N, 0)) == source.class_counts.sum()


def test_groups_stay_together(parquet):
    source = EventSource(parquet, target="class", groups="shower")
    sample = source.sample(source.largest_sample(), 0)
    parts = [set(column(p, "shower")) for p in (sample, source.validation_set(), source.test_set())]
    assert sum(map(len, parts)) == N // 4
    assert names(group_variables(sample.domain)) == ["shower"]
    folds = pd.Series(column(sample, "fold")).groupby(column(sample, "shower"))
    assert folds.nunique().max() == 1 and folds.first().nunique() == 5
    for n in (100, 5000):
        one, other = (set(column(source.draw(n, 2, half=half), "shower")) for half in (0, 1))
        assert one and other and not one & other


def test_held_out_events_stay_so_when_rows_or_the_filter_change(frame, source, tmp_path):
    part = write(frame[:1000], tmp_path / "part.parquet")
    fewer = EventSource(part, target="class", metas="id", row_filter="x > 0", validation_fraction=0)
    passing = set(frame[:1000].query("x > 0")["id"])
    assert set(column(fewer.test_set())) == set(column(source.test_set())) & passing
    assert len(fewer.validation_set()) == 0
    write(frame, part)
    assert fewer.n_events == (frame["x"] > 0).sum()


def test_default_features_leave_out_keys_provenance_weights_and_what_a_class_lacks(store):
    source = EventSource(store)
    assert names(source.domain.attributes) == ["x", "site", "shower"]
    assert source.domain.class_var.values == ("gamma", "had'ron")
    assert EventSource(store, target=None).domain.class_var is None
    with pytest.raises(InputError, match="lacking in class"):
        EventSource(store, features=["x", ODD]).prepare()


def test_a_file_also_leaves_out_what_a_class_lacks(frame, tmp_path):
    rows = frame.assign(
        energy=frame["x"].where(frame["class"] == "gamma"), name=frame["x"].map(str)
    )
    source = EventSource(write(rows, tmp_path / "e.parquet"), target="class")
    assert names(source.domain.attributes) == ["x", ODD, "site", "shower"]
    assert "'energy' gives the label away" in source.notes[1]


@pytest.mark.parametrize("values", [(0, 1), (False, True), (-1.0, 1.0), ("2", "10")])
def test_labels_of_any_type(frame, tmp_path, values):
    labels = pd.Series(np.array(values)[np.arange(N) % 2], dtype=object).mask(np.arange(N) < 10)
    source = EventSource(
        write(frame.assign(y=labels), tmp_path / "e.parquet"), target="y", metas="id", features="x"
    )
    drawn = source.draw(100, 0)
    assert drawn.Y.tolist() == [(key + 50) // 7 % 2 for key in column(drawn)]
    assert "10 events with an unknown label were left out." in source.notes


def test_an_id_that_repeats_is_no_key_and_a_large_one_stays_exact(frame, tmp_path):
    path = write(frame.assign(id=frame["shower"], big=2**60 + frame["id"]), tmp_path / "e.parquet")
    assert EventSource(path, target="class").n_events == N
    with pytest.raises(InputError, match="'id' has repeated values"):
        EventSource(path, key="id").prepare()
    sample = EventSource(path, key="big", metas="big").sample(50, 0)
    assert {int(text) - 2**60 for text in sample.get_column("big")} <= set(frame["id"])


def test_a_saved_event_set_stays_held_out(store):
    first = EventSource(store, metas="id", test_fraction=0.3)
    saved = set(column(first.test_set()))
    first.save_event_set("final 'figure'")
    assert event_set_names(store) == ["final 'figure'"]
    later = EventSource(store, metas="id", test_fraction=0, groups="shower", key="id")
    assert set(column(later.test_set(), "shower")) == {(key + 50) // 28 for key in saved}
    assert not saved & set(column(later.sample(later.largest_sample(), 0)))
    assert later.with_settings(event_sets=()).class_counts.sum() == N
    with pytest.raises(InputError, match="already"):
        first.save_event_set("final 'figure'")
    delete_event_set(store, "final 'figure'")
    assert later.class_counts.sum() == N


def test_declared_missing_values_reach_filter_and_model(frame, tmp_path):
    path = write(frame.assign(x=frame["x"].mask(frame["x"] > 1, -999)), tmp_path / "e.parquet")
    source = EventSource(path, target="class", features="x", missing=-999)
    everything = next(source.chunks())
    assert np.isnan(everything.X[:, 0]).tolist() == (frame["x"] > 1).tolist()
    assert source.with_settings(row_filter="x < 0").n_events == (frame["x"] < 0).sum()
    model = pickle.loads(pickle.dumps(TreeLearner(max_depth=3)(source.sample(1000, 0))))
    np.testing.assert_array_equal(model(read_events(path), 1), model(everything, 1))


def test_restricted_sources_share_the_domain_and_the_held_out_sets(frame, source):
    low, high = source.restricted("x", high=np.float64(0.25)), source.restricted("x", 0.25, np.inf)
    assert (low.class_counts + high.class_counts == source.class_counts).all()
    assert sorted([*low.test_set().ids, *high.test_set().ids]) == sorted(source.test_set().ids)
    one = pickle.loads(pickle.dumps(source.restricted("class", value="had'ron")))
    assert one.class_counts[0] == 0 and one.draw(5, 0).Y.tolist() == [1] * 5
    assert source.restricted("x", 99).class_counts.tolist() == [0, 0]
    assert sum(map(len, high.batches(["site"]))) == (frame["x"] >= 0.25).sum()


def test_names_match_in_another_letter_case(parquet, source):
    shouted = EventSource(parquet, target="CLASS", metas="Id", key="ID")
    assert shouted.domain == source.domain


def test_weights(frame, parquet):
    source = EventSource(parquet, target="class", weight="weight", metas="id", test_fraction=0)
    np.testing.assert_allclose(source.class_weights, frame.groupby("class")["weight"].sum())
    drawn = source.draw(50, 0)
    assert drawn.W.tolist() == frame.set_index("id")["weight"][column(drawn)].tolist()


def test_threads_draw_at_once_and_leave_the_store_free(store):
    source = EventSource(store)
    with ThreadPoolExecutor(4) as pool:
        draws = list(pool.map(lambda _: copy.deepcopy(source).draw(500, 0).ids.tolist(), range(4)))
    assert draws[1:] == draws[:-1]
    before = source.fingerprint()
    assert before == EventSource(store).fingerprint() != EventSource(store, metas="x").fingerprint()
    with pytest.raises(InputError) as failed_mid_scan:
        source.with_settings(row_filter="site > 1").prepare()
    assert "compares text" in str(failed_mid_scan.value)
    with duckdb.connect(store) as connection:
        connection.execute("UPDATE events SET x = 0")
    assert source.fingerprint() != before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"table": "other"}, "no table 'other'"),
        ({"target": "kind"}, "no column 'kind'"),
        ({"features": ["x", "class"]}, "both a feature and the target"),
        ({"row_filter": "class = 'gamma'"}, "only one class, 'gamma'"),
        ({"row_filter": "x > 99"}, "No event passes"),
        ({"row_filter": "y > 0"}, "column 'y'"),
        ({"target": "x"}, "more than 100 different"),
        ({"weight": "x"}, "negative weight"),
        ({"weight": "site"}, "numeric"),
        ({"key": ODD}, "missing values"),
        ({"test_fraction": 1}, "fractions"),
    ],
)
@pytest.mark.parametrize("suffix", [".parquet", ".sqlite"])
def test_bad_settings_are_named(frame, tmp_path, suffix, options, message):
    path = write(frame[:500], tmp_path / f"e{suffix}")
    with pytest.raises(InputError, match=message):
        EventSource(path, **{"target": "class"} | options).sample(10, 0)


@pytest.mark.parametrize("suffix", [".parquet", ".sqlite", ".duckdb"])
def test_absent_and_truncated_files_are_named(frame, tmp_path, suffix):
    path = tmp_path / f"e{suffix}"
    with pytest.raises(InputError, match="does not exist"):
        EventSource(path).prepare()
    assert not path.exists()
    content = write(frame, path).read_bytes()
    path.write_bytes(content[: len(content) // 2])
    with pytest.raises(InputError, match=f"e{suffix}"):
        EventSource(path).prepare()


def test_a_full_disk_is_named(frame, tmp_path, monkeypatch):
    class Full:
        tell = seek = close = lambda *_: 0

        def write(self, _):
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(keyed.tempfile, "TemporaryFile", lambda **_: Full())
    with pytest.raises(InputError, match="No space left"):
        EventSource(write(frame, tmp_path / "e.parquet")).prepare()


def test_sqlite_by_url_with_views_and_untyped_columns(frame, tmp_path):
    path = write(frame, tmp_path / "e.sqlite")
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE VIEW doubled AS SELECT 2 * x AS x, class FROM events")
    before = path.read_bytes()
    source = EventSource(f"sqlite:///{path}", "doubled", target="class")
    assert set(source.sample(100, 0).X[:, 0]) <= set(2 * frame["x"])
    assert path.read_bytes() == before


def test_real_files(reference):
    tables = reference / "tables"
    fact = EventSource(tables / "fact_mc.csv", target="class")
    assert any("'pointing_position_zd' gives the label away" in note for note in fact.notes)
    assert names(fact.domain.metas) == ["pointing_position_zd"]
    chosen = fact.with_settings(features=["size", "pointing_position_zd"])
    assert len(chosen.domain.attributes) == 2 and "Leave it out" in chosen.notes[0]
    assert "corsika_event_header_total_energy" not in fact.domain
    atlas = EventSource(tables / "atlas_higgs_10k.csv", target="Label")
    assert len(atlas.domain.attributes) == 30
    cta = EventSource(tables / "cta_dl1_mc.parquet", target="class")
    assert names(group_variables(cta.domain)) == ["obs_id", "event_id"]
    assert len(cta.domain.attributes) == 39 and len(cta.notes) == 1


def test_integers_that_a_float_would_round_are_no_features_by_default(tmp_path):
    (tmp_path / "a.csv").write_text("x,hash\n" + "".join(f"{n},{2**60 + n}\n" for n in range(20)))
    source = EventSource(tmp_path / "a.csv")
    assert [variable.name for variable in source.domain.attributes] == ["x"]
    assert "'hash' (identifiers)" in source.notes[0]


def test_an_orange_header_gives_the_metas_and_the_weight(frame, tmp_path):
    marked = frame.rename(columns={"shower": "mC#shower", "weight": "w#rate", "class": "cD#class"})
    marked.to_csv(tmp_path / "events.csv", index=False)
    test = EventSource(tmp_path / "events.csv", target="class", metas="id").test_set()
    assert names(test.domain.metas) == ["id", "shower"]
    assert np.allclose(test.W, frame.set_index("id")["weight"][test.get_column("id")])
    chosen = EventSource(tmp_path / "events.csv", features=["x", "shower"]).test_set()
    assert not chosen.has_weights() and not chosen.domain.metas

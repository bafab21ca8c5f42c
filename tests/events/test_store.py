import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import duckdb
import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orangecontrib.separation import import_events
from orangecontrib.separation.cli.main import main
from orangecontrib.separation.core.errors import Cancelled, InputError, SeparationWarning
from orangecontrib.separation.events.store import (
    appending,
    connect,
    connection,
    sql_name,
    summarize_store,
    unusable_columns,
)
from orangecontrib.separation.events.store.columns import stored_names

pytestmark = pytest.mark.filterwarnings(
    "ignore::orangecontrib.separation.core.errors.SeparationWarning"
)


@pytest.fixture
def store(tmp_path):
    return tmp_path / "it's é" / "events.duckdb"


@pytest.fixture
def write(tmp_path):
    def write(name, columns):
        pq.write_table(pa.table(columns), tmp_path / f"{name}.parquet")
        return tmp_path / f"{name}.parquet"

    return write


def query(store, sql):
    with duckdb.connect(str(store), read_only=True) as plain:
        return plain.execute(sql).fetchall()


def column(store, name):
    return [v for (v,) in query(store, f"SELECT {sql_name(name)} FROM events ORDER BY event_key")]


def large(n, seed=0):
    random = np.random.default_rng(seed)
    return {f"x{i}": random.normal(size=n) for i in range(4)}


def test_events_keep_their_file_table_and_entry(store, write, tmp_path):
    gamma = write("g", {"x": [1.0, np.nan]})
    with h5py.File(tmp_path / "h.h5", "w") as file:
        file["tel_1/x"], file["tel_2/x"] = [3.0], [4.0, 5.0]
    summary = import_events(store, {"gamma": [gamma], "hadron": str(tmp_path / "h.h5")}, "tel_*")
    assert summary.class_counts == {"gamma": 2, "hadron": 3}
    assert query(store, "SELECT * FROM events") == [
        (0, "gamma", str(gamma), "events", 0, 1.0),
        (1, "gamma", str(gamma), "events", 1, None),
        (2, "hadron", str(tmp_path / "h.h5"), "tel_1", 0, 3.0),
        (3, "hadron", str(tmp_path / "h.h5"), "tel_2", 0, 4.0),
        (4, "hadron", str(tmp_path / "h.h5"), "tel_2", 1, 5.0),
    ]
    assert not import_events(store, {"hadron": tmp_path / "h.h5"}, "tel_2").added


def test_the_same_file_adds_nothing_under_any_name(store, write, tmp_path):
    path = write("a", {"x": [1, 2]})
    import_events(store, {"g": [path, path]})
    import_events(store, {"g": [path]})
    moved = shutil.move(path, tmp_path / "moved.parquet")
    with pytest.warns(SeparationWarning, match="moved.*copy of.*a.parquet"):
        import_events(store, {"g": [moved]})
    with pytest.raises(InputError, match="already in the store as class 'g'"):
        import_events(store, {"h": [moved]})
    with pytest.raises(InputError, match="has changed since"):
        import_events(store, {"g": [write("a", {"x": [1, 2, 3]})]})
    assert column(store, "x") == [1, 2]


def test_a_column_that_a_class_lacks_is_imported_but_unusable(store, write):
    files = {
        "gamma": [write("a", {"x": [1], "energy": [5.0], "core": [1.0], "some": [1]})],
        "hadron": [write("b", {"x": [2], "core": [np.nan]}), write("c", {"some": [2], "x": [3]})],
    }
    summary = import_events(store, files)
    assert column(store, "energy") == [5, None, None]
    with connect(store) as reader:
        lacking = unusable_columns(reader)
    assert lacking == dict.fromkeys(["energy", "core"], "is lacking in class 'hadron'")
    assert summary.incomplete == {"some": "is lacking in 1 of 3 files"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([1], [0.5]),
        (pa.array([0.5], pa.float32()), [0.1]),
        (pa.array([0.5], pa.float32()), [2**24 + 1]),
        ([True], [7]),
        ([True], [0.5]),
        ([1], pa.array([2**64 - 1], pa.uint64())),
        ([-1], pa.array([2**62 + 1], pa.uint64())),
        ([None], ["text"]),
        ([None], [2**62 + 1]),
    ],
)
def test_types_widen_without_loss(tmp_path, write, first, second):
    for order, pair in enumerate([(first, second), (second, first)]):
        paths = [write(f"{order}{at}", {"x": values}) for at, values in enumerate(pair)]
        import_events(tmp_path / f"{order}.duckdb", {"g": paths})
        expected = [pa.array(values)[0].as_py() for values in pair]
        assert column(tmp_path / f"{order}.duckdb", "x") == expected


@pytest.mark.parametrize("second", [["text"], [2**62 + 1]])
def test_types_that_no_column_holds_are_refused(store, write, second):
    with pytest.raises(InputError, match=r"'x' holds .*b.parquet"):
        import_events(store, {"g": [write("a", {"x": [0.5]}), write("b", {"y": [1], "x": second})]})
    assert [row[5:] for row in query(store, "FROM events")] == [(0.5,)]


def test_awkward_names(store, write):
    names = ['a "b"', "M.f", "it's", "a b;--", "?", "$1", "x", "X", "Class", "rowid", "entry"]
    label = "é \"'; --"
    files = {
        label: write("a", {name: [at] for at, name in enumerate(names)}),
        "h": write("b", {"X": [20], "x": [21], "m.F": [22]}),
    }
    summary = import_events(store, files)
    assert query(store, "FROM events")[0][5:] == tuple(range(len(names)))
    assert column(store, "class") == [label, "h"]
    assert [column(store, name) for name in ("x", "X (2)", "M.f")] == [[6, 21], [7, 20], [1, 22]]
    assert "own label" in summary.unusable["Class (in file)"]


NAMES = st.sampled_from(["a", "A", "a (2)", "A (2)", "class", "CLASS", "class (in file)", "b"])


@settings(max_examples=200)
@given(st.lists(st.lists(NAMES, unique=True), max_size=4))
def test_stored_names_never_collide(files):
    known = {}
    for names in files:
        stored = stored_names(names, known)
        assert len(set(stored.values())) == len(names)
        known = stored | known
        every = {*known.values(), *stored.values(), "class"}
        assert len({name.lower() for name in every}) == len(every)


def test_a_file_with_both_classes_is_pointed_out(store, write):
    with pytest.warns(SeparationWarning, match="own class column holds 'g', 'h'"):
        import_events(store, {"g": write("a", {"x": [1, 2], "class": ["g", "h"]})})


@pytest.mark.parametrize("store_is_large", [False, True])
def test_a_bad_file_leaves_no_trace_and_the_others_go_in(
    store, write, tmp_path, monkeypatch, store_is_large
):
    if store_is_large:
        monkeypatch.setattr(appending, "_VALUES_ALTERED_AT_ONCE", 0)
    bad = tmp_path / "bad.csv"
    bad.write_text("x,new\n" + "1.5,2.5\n" * 400_000 + "1.5")
    files = {"g": [write("a", {"x": [1]}), bad], "h": [write("b", {"x": [2]})]}
    with pytest.raises(InputError, match=r"(?s)1 of 3 files.*bad.csv.*truncated"):
        import_events(store, files)
    assert [(row[0], *row[5:]) for row in query(store, "FROM events")] == [(0, 1), (1, 2)]


def test_a_column_left_by_a_killed_import_is_no_feature_and_goes(store, write):
    import_events(store, {"g": write("a", {"x": [1]})})
    with connect(store, write=True) as writer:
        writer.execute("ALTER TABLE events ADD COLUMN new DOUBLE")
        assert unusable_columns(writer) == {"new": "has no values"}
    import_events(store, {"g": write("b", {"x": [2], "NEW": ["text"]})})
    assert column(store, "NEW") == [None, "text"]


def test_cancelling_rolls_back(store, write):
    def cancel(done, message=""):
        if done > 0.5:
            raise Cancelled

    files = {"g": write("a", large(300_000))}
    with pytest.raises(Cancelled):
        import_events(store, files, progress=cancel)
    assert not summarize_store(store).tables
    assert import_events(store, files).class_counts == {"g": 300_000}


def test_folders(store, tmp_path):
    (tmp_path / "in" / "night").mkdir(parents=True)
    with pytest.raises(InputError, match="has no ROOT"):
        import_events(store, {"g": tmp_path / "in"})
    with pytest.raises(InputError, match=r"nothing.csv.*does not exist"):
        import_events(store, {"g": tmp_path / "nothing.csv"})
    assert not store.exists()
    for at, name in enumerate(["b.CSV", "night/c.csv", "a.csv", "._a.csv", "README.txt"]):
        (tmp_path / "in" / name).write_text(f"x\n{at}\n")
    import_events(store, {"g": tmp_path / "in"})
    assert column(store, "x") == [2, 0, 1]


def test_other_files_are_not_taken_for_a_store(tmp_path, write):
    path, other = write("a", {"x": [1]}), write("b", {"x": [2]})
    duckdb.connect(str(tmp_path / "mine.duckdb")).execute("CREATE TABLE events (x INT)").close()
    for target in (path, other, tmp_path / "mine.duckdb"):
        before = target.read_bytes()
        with pytest.raises(InputError, match="another"):
            import_events(target, {"g": path})
        assert target.read_bytes() == before


def test_a_truncated_store_is_refused(store, write):
    import_events(store, {"g": write("a", {"x": [1]})})
    store.write_bytes(store.read_bytes()[:20_000])
    with pytest.raises(InputError, match="truncated"):
        summarize_store(store)


def test_a_connection_reaches_no_other_file(store, write, tmp_path):
    import_events(store, {"g": write("a", {"x": [1]})})
    with connect(store) as reader, pytest.raises(duckdb.Error):
        reader.execute(f"COPY events TO '{tmp_path / 'out.csv'}'")
    assert not (tmp_path / "out.csv").exists()


def test_a_store_in_use(store, write, monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE", 0.1)
    import_events(store, {"g": write("a", {"x": [1]})})
    files = {"g": write("b", {"x": [2]})}
    with connect(store), pytest.raises(InputError, match="in use"):
        import_events(store, files)
    hold = "import duckdb, sys; c = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold, store], **pipes) as other:
        other.stdout.readline()
        with pytest.raises(InputError, match="in use"):
            import_events(store, files)
        other.communicate(b"\n")
    assert import_events(store, files).class_counts == {"g": 2}


def test_two_threads_import_a_file_once(store, write, monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE", 300)
    files = {"g": write("a", large(1000)), "h": write("b", large(1000, 1))}
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda _: import_events(store, files), range(3)))
    assert column(store, "event_key") == list(range(2000))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk(store, write, run_python):
    files = {"g": str(write("a", large(10))), "h": str(write("b", large(400_000)))}
    printed = run_python(f"""
        import resource
        from orangecontrib.separation import import_events
        resource.setrlimit(resource.RLIMIT_FSIZE, (4_000_000, 4_000_000))
        try:
            import_events({str(store)!r}, {files!r})
        except ValueError as error:
            print(error)
    """)
    assert "disk is full" in printed
    assert summarize_store(store).class_counts == {"g": 10}
    assert import_events(store, files).class_counts == {"g": 10, "h": 400_000}


@pytest.mark.slow
def test_an_import_killed_at_any_moment_finishes_when_repeated(tmp_path, write):
    sizes = [300_000, 1000, 150_000, 20]
    kinds = ["f4", "f8", "f4", "f8"]
    paths = [
        str(write(at, large(n, at) | {f"own{at}": np.ones(n), "y": np.ones(n, kind)}))
        for at, (n, kind) in enumerate(zip(sizes, kinds, strict=True))
    ]
    script = (
        "import sys, orangecontrib.separation.events.store.appending, pandas\n"
        "from orangecontrib.separation import import_events\n"
        "print(flush=True); import_events(sys.argv[1], {'g': sys.argv[2:]}); print(flush=True)"
    )
    duration = None
    for step in range(12):
        store = tmp_path / f"{step}.duckdb"
        command = [sys.executable, "-W", "ignore", "-c", script, store, *paths]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            start = time.monotonic()
            if duration is None:
                process.stdout.readline()
                duration = time.monotonic() - start
            else:
                time.sleep(duration * (step / 11) ** 1.5)
                process.kill()
        if store.exists():
            assert query(store, "SELECT count(*) FROM events")[0][0] in np.cumsum([0, *sizes])
        import_events(store, {"g": paths})
        totals = query(store, "SELECT count(*), count(DISTINCT event_key), sum(y) FROM events")
        assert totals == [(sum(sizes),) * 3]


def test_the_command(store, write, capsys):
    a, b, c = (write(at, {"x": [at], "hits": [[1]]}) for at in range(3))
    assert main(["import", store, "--class", "gamma", a, b, "--class", "hadron", c]) == 0
    printed = capsys.readouterr().out
    assert "Class 'gamma': 2 events from 2 files" in printed
    assert "Skipped: 'hits'" in printed
    assert column(store, "class") == ["gamma", "gamma", "hadron"]
    assert main(["import", store, "--class", a]) == 1
    assert "class name" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_memory_is_flat_and_the_order_is_kept(tmp_path, run_python):
    million, peaks = pa.table({f"x{i}": np.arange(1e6) / 7 + i for i in range(12)}), []
    for millions in (3, 12):
        path, store = tmp_path / "a.parquet", tmp_path / f"{millions}.duckdb"
        pq.write_table(pa.concat_tables([million] * millions), path, use_dictionary=False)
        printed = run_python(f"""
            from orangecontrib.separation import import_events
            import_events({str(store)!r}, {{"g": {str(path)!r}}})
            print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
        """)
        peaks.append(int(printed) / 1024)
    assert peaks[1] < peaks[0] + 250
    misplaced = "event_key != rowid OR source_entry != rowid OR x0 != rowid % 1000000 / 7"
    assert query(store, f"SELECT count(*), count_if({misplaced}) FROM events") == [(12_000_000, 0)]

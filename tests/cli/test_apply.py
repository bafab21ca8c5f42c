import errno
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from Orange.classification import LogisticRegressionLearner, TreeLearner
from Orange.clustering import KMeans
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, table_to_frame

import orangecontrib.separation as sep
from orangecontrib.separation.cli.main import main
from orangecontrib.separation.core.errors import Cancelled

TRAIN, NEW = sep.simulate_showers(2000, 0), sep.simulate_showers(500, 1)
FEATURE = TRAIN.domain.attributes[0].name


@pytest.fixture(scope="module")
def model():
    bins = sep.Discretization("zenith", [25])
    return sep.RecallLearner(LogisticRegressionLearner(), "gamma", by=bins)(TRAIN)


@pytest.fixture
def events():
    frame = table_to_frame(NEW, include_metas=True).drop(columns="class")
    return frame.astype(float).reset_index(drop=True).assign(id=2**60 + np.arange(len(NEW)))


@pytest.fixture
def apply(tmp_path, monkeypatch, capsys, model, events):
    folder = tmp_path / "nuit d'été"
    folder.mkdir()
    monkeypatch.chdir(folder)
    events.to_parquet("in.parquet")

    def run(*arguments, model=model):
        Path("model.pkcls").write_bytes(pickle.dumps(model))
        status = main(["apply", "model.pkcls", *arguments])
        return status, "".join(capsys.readouterr())

    return run


def files():
    return {path.name for path in Path().iterdir()} - {"in.parquet", "model.pkcls"}


@pytest.mark.parametrize("output", ["out.parquet", "out.csv"])
def test_files_of_any_format_give_the_models_own_answers(apply, model, events, output):
    events.iloc[:, ::-1].to_csv("in.csv", sep=";", index=False)
    events.to_hdf("in.h5", key="events", format="table")
    status, text = apply("in.parquet", "in.csv", "in.h5", "-o", output)
    assert status == 0
    as_csv = output.endswith("csv")
    found = pd.read_csv(output, float_precision="round_trip") if as_csv else pd.read_parquet(output)
    verdicts, probabilities = model(NEW, model.ValueProbs)
    pd.testing.assert_frame_equal(
        found[list(events)],
        pd.concat([events] * 3, ignore_index=True),
        check_dtype=False,
        check_exact=True,
    )
    assert found["score"].to_numpy() == pytest.approx(np.tile(probabilities[:, 0], 3))
    assert np.array_equal(found["verdict"] == "gamma", np.tile(verdicts == 0, 3))
    assert f"{3 * np.sum(verdicts == 0):,} of 1,500 events" in text


def test_parquet_columns_are_kept_exactly(apply, events):
    n, table = len(events), pa.Table.from_pandas(events.astype({FEATURE: "float32"}))
    for name, column in {
        "pixels": pa.array([[1.0] * (row % 3) for row in range(n)]),
        "time": pa.array(np.arange(n), pa.timestamp("ns", "UTC")),
        "score": pa.array(["old"] * n).dictionary_encode(),
        "raw": pa.array([b"\xff"] * n),
    }.items():
        table = table.append_column(name, column)
    pq.write_table(table, "in.parquet")
    assert apply("in.parquet", "-o", "out.parquet")[0] == 0
    found = pq.read_table("out.parquet")
    assert found.select(table.schema.names).equals(pq.read_table("in.parquet"))
    assert found.schema.names[-2:] == ["score (2)", "verdict"]
    status, text = apply("in.parquet", "-o", "out.csv")
    assert status == 0
    assert "'pixels'" in text


def test_a_stock_model_without_a_cut_and_with_a_numeric_category(apply):
    domain = Domain([DiscreteVariable("tel", ("2", "1"))], DiscreteVariable("y", ("bkg", "sig")))
    tree = TreeLearner()(Table.from_numpy(domain, [[0], [1]] * 5, [0, 1] * 5))
    Path("tel.csv").write_text("tel\n1\n2\n")
    assert apply("tel.csv", "-o", "out.csv", model=tree)[0] == 0
    assert pd.read_csv("out.csv").to_numpy().tolist() == [[1, 1, "sig"], [2, 0, "bkg"]]
    assert apply("tel.csv", "-o", "out.csv", "--signal", "bkg", model=tree)[0] == 0
    assert list(pd.read_csv("out.csv")["score"]) == [0, 1]


def test_text_stays_text_in_spreadsheets(apply, events):
    events[:3].assign(**{"=name": ["=1+1", "-1", "@a"]}).to_parquet("in.parquet")
    assert apply("in.parquet", "-o", "out.csv")[0] == 0
    assert list(pd.read_csv("out.csv")["'=name"]) == ["'=1+1", "-1", "'@a"]


def test_events_outside_the_training_filter_are_marked(apply, events):
    table_to_frame(TRAIN, include_metas=True).astype({"zenith": float}).to_parquet("train.parquet")
    source = sep.EventSource("train.parquet", target="class", row_filter="zenith < 30")
    boosted = sep.ResamplingBoostLearner(sep.StumpLearner(), 2, 300)(source)
    cut = sep.choose_cut(sep.Scored.from_model(boosted, source.validation_set())).model()
    outside = events["zenith"] >= 30
    status, text = apply("in.parquet", "in.parquet", "-o", "out.parquet", model=cut)
    assert status == 0
    marks = pd.read_parquet("out.parquet")["outside_filter"]
    assert np.array_equal(marks[: len(events)], outside)
    assert f"{marks.sum():,} of {len(marks):,} events are outside the filter" in text
    with pytest.warns(sep.SeparationWarning, match="outside the filter"):
        judged, _ = sep.apply_threshold(NEW, model=cut)
    assert np.array_equal(judged.get_column("outside_filter") == 1, outside)


def test_infinite_values_and_differing_columns_are_reported(apply, events):
    events.assign(**{FEATURE: np.inf, "run": 7}).to_parquet("other.parquet")
    status, text = apply("in.parquet", "other.parquet", "-o", "out.parquet")
    assert status == 0
    assert f"500 of 1,000 events have an infinite '{FEATURE}'" in text
    assert "Not every file has 'run'" in text


def test_an_empty_file_gives_an_empty_output(apply, events):
    events[:0].to_parquet("in.parquet")
    assert apply("in.parquet", "-o", "out.parquet")[0] == 0
    assert list(pd.read_parquet("out.parquet")) == [*events, "score", "verdict"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["in.parquet", "-o", "./in.parquet"], "also an input"),
        (["in.parquet", "-o", "model.pkcls"], "also an input"),
        (["in.parquet", "-o", "out.xlsx"], ".parquet or .csv"),
        (["in.parquet", "-o", "nowhere/out.csv"], "'nowhere' does not exist"),
        (["in.parquet", "absent.root", "-o", "out.csv"], "absent.root"),
        (["in.parquet", "cut.parquet", "-o", "out.csv"], "truncated"),
        (["in.parquet", "flat.parquet", "-o", "out.csv"], "'flat.parquet' lacks 'zenith'"),
        (["in.parquet", "-o", "out.csv", "--signal", "hadron"], "chosen for 'gamma'"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(apply, events, arguments, cause):
    whole = Path("in.parquet").read_bytes()
    Path("cut.parquet").write_bytes(whole[:2000])
    events.drop(columns="zenith").to_parquet("flat.parquet")
    status, text = apply(*arguments)
    assert (status, files()) == (1, {"cut.parquet", "flat.parquet"})
    assert cause in text
    assert Path("in.parquet").read_bytes() == whole


def test_a_file_that_is_no_model_is_refused(apply, capsys):
    assert "not a model" in apply("in.parquet", "-o", "out.csv", model={})[1]
    assert main(["apply", "in.parquet", "in.parquet", "-o", "out.csv"]) == 1
    assert "can't be loaded as a model" in capsys.readouterr().err


@pytest.mark.parametrize("output", ["out.parquet", "out.csv"])
def test_a_full_disk_is_named_and_the_old_output_stays(apply, monkeypatch, output):
    Path(output).write_text("last night")
    real_open = Path.open

    def open_on_full_disk(path, mode="r", *args, **kwargs):
        file = real_open(path, mode, *args, **kwargs)
        if mode == "xb":
            real_write = file.write

            def write(data):
                if file.tell() + len(data) > 2000:
                    raise OSError(errno.ENOSPC, "No space left on device")
                return real_write(data)

            file.write = write
        return file

    monkeypatch.setattr(Path, "open", open_on_full_disk)
    status, text = apply("in.parquet", "-o", output)
    assert (status, files()) == (1, {output})
    assert "disk is full" in text
    assert Path(output).read_text() == "last night"


def test_cancelling_leaves_no_output(apply, model, events):
    events.to_parquet("second.parquet")

    def progress(done, message=""):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        sep.apply_to_files(model, ["in.parquet", "second.parquet"], "out.csv", progress=progress)
    assert files() == {"second.parquet"}


def test_a_cut_on_a_column_needs_no_model(apply):
    domain = Domain([ContinuousVariable("hadronness")], DiscreteVariable("y", ("g", "h")))
    data = Table.from_numpy(domain, [[0.1], [0.3], [0.9]], [0, 0, 1])
    threshold = sep.choose_cut(sep.Scored.from_column(data, "hadronness"), 1).threshold
    Path("dl2.csv").write_text("run,hadronness\n1,0.5\n1,0.7\n1,\n")
    tally = sep.apply_to_files(None, "dl2.csv", "out.parquet", threshold=threshold)
    assert list(pd.read_parquet("out.parquet")["verdict"]) == ["g", "h", None]
    assert tally.notes == ["1 of 3 events have no score, and so no verdict."]


def test_clusters_are_computed_from_the_files_columns(apply):
    clustering = KMeans(2, n_init=1, random_state=0).get_model(TRAIN[:, :2])
    cluster = DiscreteVariable("Cluster", ("C1", "C2"), compute_value=clustering)
    data = TRAIN.transform(Domain(TRAIN.domain.attributes[2:], TRAIN.domain.class_var, [cluster]))
    model = sep.CombinedLearner(sep.StumpLearner(), "Cluster")(data)
    assert apply("in.parquet", "-o", "out.parquet", model=model)[0] == 0
    scores = pd.read_parquet("out.parquet")["score"]
    np.testing.assert_allclose(scores, model(NEW, model.Probs)[:, 0])


def test_categories_that_training_did_not_see_are_counted(apply):
    site = DiscreteVariable("site", ("north", "south"))
    train = Table.from_numpy(Domain([site], TRAIN.domain.class_var), TRAIN.Y[:, None], TRAIN.Y)
    Path("in.csv").write_text("n,site\n1,north\n2,\n3,North\n4,east\n")
    status, text = apply("in.csv", "-o", "out.csv", model=sep.StumpLearner()(train))
    assert status == 0
    assert "2 of 4 events have a 'site' that training did not see" in text

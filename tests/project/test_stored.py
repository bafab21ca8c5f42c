"""What each release has saved still opens, with the same results. Newer formats are refused."""

import gzip
import io
import json
import pickle
import re
import shutil

import pytest
from Orange.classification import NaiveBayesLearner
from Orange.data import Table

import orangecontrib.separation as separation
from orangecontrib.separation import InputError
from orangecontrib.separation.cli.main import main
from orangecontrib.separation.core import stored
from orangecontrib.separation.events.store import connect
from scripts import make_stored_files as written

MODELS = ["built-in-trees", "boosted-c45", "thresholded", "combined"]


@pytest.fixture(params=sorted(written.FOLDER.iterdir()), ids=lambda folder: folder.name)
def saved(request, tmp_path):
    """A copy of a release's files."""
    folder = shutil.copytree(request.param, tmp_path / "saved")
    packed = (folder / "events.duckdb.gz").read_bytes()
    (folder / "events.duckdb").write_bytes(gzip.decompress(packed))
    return folder


@pytest.fixture
def events(saved):
    return Table(str(saved / "events.csv"))


def expected(saved, name):
    results = json.loads((saved / "expected.json").read_text("utf-8"))[name]
    return {what: pytest.approx(values, abs=1e-6) for what, values in results.items()}


def raise_version(path, pattern):
    text, count = re.subn(pattern, r"\g<1>99", path.read_text("utf-8"), count=1)
    assert count
    path.write_text(text, "utf-8")


@pytest.mark.parametrize("name", MODELS)
def test_a_model_predicts_the_same(name, saved, events):
    model = pickle.loads((saved / f"{name}.pkcls").read_bytes())
    assert written.model_results(model, events) == expected(saved, name)


def test_a_workflow_gives_the_same_cuts(saved):
    assert written.workflow_results(saved / "workflow.ows") == expected(saved, "workflow")


def test_a_store_gives_the_same_events_and_takes_more(saved):
    store, more = saved / "events.duckdb", saved / "more.csv"
    assert written.store_results(store) == expected(saved, "store")
    more.write_text("size,length,width,alpha\n1.5,2.5,3.5,4.5\n")
    assert sum(separation.import_events(store, {"hadron": more}).class_counts.values()) == 401
    assert written.store_results(store)["test"] == expected(saved, "store")["test"]


def test_a_sweep_has_the_same_results_and_takes_more(saved, events):
    store = saved / "sweep.jsonl"
    assert written.sweep_results(separation.read_sweep(store)) == expected(saved, "sweep")
    again = separation.sweep(events, written.GRID, folds=2, store=store)
    assert written.sweep_results(again) == expected(saved, "sweep")


@pytest.mark.parametrize("name", MODELS)
def test_a_newer_model_is_refused(name, saved, monkeypatch, capsys):
    path = saved / f"{name}.pkcls"
    with monkeypatch.context() as newer:
        newer.setattr(stored, "FORMAT_VERSION", 99)
        path.write_bytes(pickle.dumps(pickle.loads(path.read_bytes())))
    assert main(["apply", path, saved / "events.csv", "-o", saved / "out.csv"]) == 1
    assert "model was saved by a newer version" in capsys.readouterr().err


def test_a_newer_workflow_is_refused(saved, capsys, caplog):
    raise_version(saved / "workflow.ows", r"('__version__': )\d+")
    assert main(["run", saved / "workflow.ows"]) == 1
    printed = capsys.readouterr()
    assert "Binning widget was saved by a newer version" in printed.err
    assert "Traceback" not in printed.err + caplog.text
    assert not printed.out


def test_a_newer_store_is_refused(saved):
    store = saved / "events.duckdb"
    with connect(store, write=True) as writer:
        writer.execute("UPDATE separation_format SET format_version = 99")
    with pytest.raises(InputError, match="store was saved by a newer version"):
        separation.EventSource(store).sample(1, 0)
    with pytest.raises(InputError, match="store was saved by a newer version"):
        separation.import_events(store, {"gamma": saved / "events.csv"})


def test_a_newer_sweep_is_refused(saved):
    raise_version(saved / "sweep.jsonl", r'("format_version": )\d+')
    with pytest.raises(InputError, match="sweep was saved by a newer version"):
        separation.read_sweep(saved / "sweep.jsonl")


def test_every_class_in_a_model_pickles_under_its_public_name(saved, events):
    bins, stump = separation.Discretization("zenith", [25]), separation.StumpLearner()
    source = separation.EventSource(saved / "events.duckdb", missing=[-999])
    on_draws = separation.ResamplingBoostLearner(separation.OneRLearner(), 2)
    models = [
        separation.RecallLearner(separation.Ada2BoostLearner(iterations=2), "gamma")(events),
        separation.CombinedLearner(NaiveBayesLearner(), "zenith bin")(bins(events)),
        separation.SelectionLearner(stump, folds=2)(events),
        separation.SelectionLearner(stump, bins, folds=2)(events),
        separation.Ada2BoostClassifier(iterations=2).fit(events.X, events.Y),
        on_draws(source),
    ]
    modules = set()

    class Recorder(pickle.Unpickler):
        def find_class(self, module, name):
            modules.add(module)
            return super().find_class(module, name)

    Recorder(io.BytesIO(pickle.dumps(models))).load()
    assert {name for name in modules if "separation" in name} == {"orangecontrib.separation"}

"""The jobs of docs/real-data.md give the same on the canvas, in Python and on the command line."""

import re
import shlex
import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import orangecontrib.separation as sep
from orangecontrib.separation.cli.main import main
from orangecontrib.separation.cli.workflow import Workflow
from orangecontrib.separation.events.groups import group_numbers
from scripts.flow import Flow

pytestmark = pytest.mark.filterwarnings("ignore::orangecontrib.separation.SeparationWarning")

PAGE = (Path(__file__).parents[2] / "docs" / "real-data.md").read_text("utf-8")
SIMULATED = ("ceres_", "corsika_", "mc_", "incident_angle")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def example(job, language):
    return re.search(rf"\n## {job}.*?```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def in_python(job):
    exec(example(job, "python"), names := {})
    return names


def on_the_command_line(job):
    for line in example(job, "sh").splitlines():
        assert main(shlex.split(line)[1:]) == 0
    return pd.read_parquet("judged.parquet")


def on_the_canvas(job, flow, *outputs):
    """Save the workflow with Save Model at its end, run it, and return these outputs."""
    chooser = next(node for node in flow.scheme.nodes if node.title == "Recall Chooser")
    save = {"stored_path": ".", "stored_name": f"{job.lower()}.pkcls", "auto_save": True}
    flow.link(chooser, flow.add("Save Model", **save), "Model")
    with Workflow(flow.save(Path(f"{job.lower()}.ows"))) as workflow:
        assert not workflow.run(600).messages()
        results = [workflow.output(*output) for output in outputs]
    Path(save["stored_name"]).unlink()
    return results


def imported(flow, ending):
    classes = [{"name": c, "paths": [c + ending], "table": ""} for c in ("gamma", "proton")]
    source = flow.add("Event Source")
    flow.link(flow.add("Import Events", classes=classes), source, "Event Source")
    return source


def validated_and_tested(job, flow, source):
    """What the CTA and ATLAS jobs share. Returns the script's variables and the judged file."""
    names = "Fuzzy Bayesian Boosting", "Recall Chooser", "Apply Threshold", "Separation Performance"
    boosting, chooser, apply, performance = map(flow.add, names)
    flow.link(source, boosting, "Sample", "Data")
    flow.link(source, chooser, "Validation Data", "Data")
    flow.link(boosting, chooser, "Model")
    flow.link(chooser, apply, "Threshold")
    flow.link(boosting, performance, "Model", "Models")
    for sink in (apply, performance):
        flow.link(source, sink, "Test Data", "Data")
    judged, scores = on_the_canvas(job, flow, (apply.title, "Data"), (performance.title, "Scores"))
    script = in_python(job)
    for column in ("score", "verdict"):
        assert np.array_equal(judged.get_column(column), script["judged"].get_column(column))
    assert np.array_equal(scores.X, script["scores"].X)
    return script, on_the_command_line(job)


def write_fact_files(reference):
    """Train on 700 events of each file. The others, without truth, are tonight's."""
    rest = []
    for label in ("gamma", "proton"):
        with h5py.File(reference / "formats" / f"fact_{label}.hdf5") as file:
            columns = {name: column[:] for name, column in file["events"].items()}
        with h5py.File(f"{label}.hdf5", "w") as file:
            file.create_group("events").update({k: v[:700] for k, v in columns.items()})
        rest.append({k: v[700:] for k, v in columns.items() if not k.startswith(SIMULATED)})
    with h5py.File("tonight.hdf5", "w") as file:
        file.create_group("events").update({k: np.r_[v, rest[1][k]] for k, v in rest[0].items()})


def test_facts_truth_and_pointing_are_no_features(reference):
    write_fact_files(reference)
    sep.import_events("fact.duckdb", {"gamma": ["gamma.hdf5"], "proton": ["proton.hdf5"]})
    features = [variable.name for variable in sep.EventSource("fact.duckdb").domain.attributes]
    assert "width" in features
    assert not [name for name in features if name.startswith(SIMULATED) or "pointing" in name]


def test_a_stereo_event_is_a_group_without_a_mark(reference):
    path = reference / "tables" / "cta_dl1_mc.parquet"
    events = pd.read_parquet(path).groupby(["obs_id", "event_id"], sort=False).ngroup()
    assert np.array_equal(group_numbers(sep.read_events(path)), events)


@pytest.mark.slow
def test_fact(reference):
    write_fact_files(reference)
    flow = Flow()
    bins = {"column": "pointing_position_zd", "method": "Equal frequency", "n_bins": 3}
    binning, chooser = flow.add("Discretize by Binning", **bins), flow.add("Recall Chooser")
    apply = flow.add("Apply Threshold")
    flow.link(imported(flow, ".hdf5"), binning, "Sample", "Data")
    flow.link(binning, chooser)
    flow.link(flow.add("Fuzzy Bayesian Boosting"), chooser, "Learner")
    flow.link(chooser, apply, "Threshold")
    flow.link(flow.file("tonight.hdf5"), apply)
    judged, cut = on_the_canvas("FACT", flow, (apply.title, "Data"), (chooser.title, "Threshold"))
    script, written = in_python("FACT"), on_the_command_line("FACT")

    assert len(set(cut.value)) == 3
    assert np.array_equal(judged.get_column("score"), written["score"])
    assert np.array_equal(script["judged"].get_column("score"), written["score"])
    passed = written["verdict"] == "gamma"
    of_bin = np.digitize(written["pointing_position_zd"], script["bins"].edges)
    assert np.array_equal(passed, written["score"] >= np.take(cut.value, of_bin))
    assert passed[:300].mean() == pytest.approx(0.7, abs=0.09)
    assert passed[300:].mean() < 0.2


@pytest.mark.slow
def test_cta(reference):
    for label, name in (("gamma", "gammas_diffuse"), ("proton", "protons")):
        shutil.copy(reference / "formats" / f"cta_{name}.dl1.h5", f"{label}.dl1.h5")
    flow = Flow()
    script, written = validated_and_tested("CTA", flow, imported(flow, ".dl1.h5"))

    source, judged = script["source"], script["judged"]
    sample = source.sample(source.largest_sample())
    parts = [sample[sample.get_column("fold") == fold] for fold in range(5)]
    events = [
        set(zip(part.get_column("obs_id"), part.get_column("event_id"), strict=True))
        for part in (*parts, source.validation_set(), judged)
    ]
    assert len(set.union(*events)) == sum(map(len, events))
    assert (len(written), written["hillas_width"].isna().sum()) == (9986, 2438)
    assert written["score"].notna().all()
    assert np.isin(judged.get_column("score"), written["score"]).all()
    assert 0.7 < script["scores"].get_column("AUC")[0] < 0.9


@pytest.mark.slow
def test_atlas(reference):
    shutil.copy(reference / "tables" / "atlas_higgs_10k.csv", "atlas.csv")
    flow = Flow()
    settings = {"location": "atlas.csv", "roles": {"Weight": "weight"}, "missing": "-999"}
    script, written = validated_and_tested("ATLAS", flow, flow.add("Event Source", **settings))

    judged, cut, validation = script["judged"], script["cut"], script["source"].validation_set()
    assert cut.signal == "s" and cut.value < 0.1
    assert np.nanmin(judged.X) > -999
    auc = roc_auc_score(judged.Y, judged.get_column("score"), sample_weight=judged.W)
    assert script["scores"].get_column("AUC")[0] == pytest.approx(auc)
    signal = validation[validation.Y == 1]
    passed = script["model"](signal, 1)[:, 1] >= cut.value
    assert np.average(passed, weights=signal.W) == pytest.approx(0.7, abs=0.015)
    assert np.isin(judged.get_column("score"), written["score"]).all()
    assert len(written) == 9998

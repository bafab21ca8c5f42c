import numpy as np
import pandas as pd
import pytest
from Orange.data import Table

from orangecontrib.separation import simulate_showers
from orangecontrib.separation.core.giveaway import giveaway_notes
from orangecontrib.separation.core.labelled import Labelled
from orangecontrib.separation.learners.tables import labelled_of


def flagged(frame, label, groups=None):
    """The columns that a note names when each is judged alone."""
    y = pd.factorize(frame[label])[0]
    return {
        name
        for name, column in frame.drop(columns=label).select_dtypes("number").items()
        if giveaway_notes(
            Labelled(column.to_numpy(float)[:, None], y, y.max() + 1, (0,), groups=groups), [name]
        )
    }


def test_honest_strong_features_pass(magic):
    for data in magic, Table("iris"), Table("heart_disease"), simulate_showers(60_000, 0):
        names = [variable.name for variable in data.domain.attributes]
        assert giveaway_notes(labelled_of(data), names) == []


@pytest.mark.parametrize(
    ("file", "label", "leaks"),
    [
        ("fact_mc.csv", "class", {"pointing_position_zd", "corsika_event_header_total_energy"}),
        ("atlas_higgs_10k.csv", "Label", {"Weight"}),
        ("htru2.csv", "pulsar", set()),
    ],
)
def test_real_tables(reference, file, label, leaks):
    assert flagged(pd.read_csv(reference / "tables" / file), label) == leaks


def test_stereo_events_leak_only_through_ids_and_truth(reference):
    frame = pd.read_parquet(reference / "tables" / "cta_dl1_mc.parquet")
    found = flagged(frame, "class")
    assert {"obs_id", "true_energy", "true_alt"} <= found
    assert all(name.startswith("true_") or name.endswith("_id") for name in found)


def test_ids_missingness_and_runs_are_found_even_for_a_rare_class():
    random = np.random.default_rng(0)
    signal = np.arange(200_000) < 2_000
    noise = random.normal(size=len(signal))
    frame = pd.DataFrame(
        {
            "number": np.arange(len(signal)),
            "energy": np.where(signal, noise, np.nan),
            "angle": np.where(signal, noise, noise.round(1)),
            "strong": noise + 3 * signal,
            "rounded": (noise + 3 * signal).round(),
            "gappy": np.where(noise > 0, np.nan, noise),
            "label": signal,
        }
    )
    assert flagged(frame, "label") == {"number", "energy", "angle"}


def test_a_value_shared_by_the_rows_of_a_group_is_no_leak():
    groups = np.repeat(np.arange(100), 20)
    frame = pd.DataFrame({"height": np.random.default_rng(0).random(100)[groups], "y": groups % 2})
    assert flagged(frame, "y") == {"height"}
    assert flagged(frame, "y", groups) == set()


@pytest.mark.parametrize("y", [[], [0, 1], [0] * 100])
def test_too_few_events_say_nothing(y):
    y = np.array(y, int)
    assert giveaway_notes(Labelled(y[:, None].astype(float), y, 2, (0,)), ["x"]) == []

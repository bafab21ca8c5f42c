"""Choosing, applying and judging cuts."""

import pickle

import numpy as np
import pandas as pd
from Orange.classification import LogisticRegressionLearner
from Orange.data import ContinuousVariable, Table
from sklearn import metrics
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

import orangecontrib.separation as separation

from ..ways import Events, Ways, Wired

EDGES = [15, 25, 35]


def _scored(events: Events) -> tuple[Table, np.ndarray, np.ndarray]:
    is_signal = events.table.Y == 0
    scores = 1 / (1 + np.exp(-np.random.default_rng(0).normal(2.0 * is_signal - 1)))
    data = events.table.add_column(ContinuousVariable("gammaness"), scores, to_metas=True)
    return data, scores, is_signal


def _cut_by_roc(scores: np.ndarray, is_signal: np.ndarray) -> float:
    _, recall, cuts = metrics.roc_curve(is_signal, scores)
    return cuts[np.argmax(recall >= 0.7)]


def case_choose_threshold(events: Events) -> Ways:
    data, scores, is_signal = _scored(events)
    return Ways(
        obvious=lambda: _cut_by_roc(scores, is_signal),
        obvious_name="scikit-learn",
        python=lambda: separation.choose_threshold(scores, is_signal, 0.7),
        widget=Wired("Recall Chooser", [("Data", data)]),
    )


def case_cut_per_bin(events: Events) -> Ways:
    data, scores, is_signal = _scored(events)
    bins, zenith = separation.Discretization("zenith", EDGES), events.frame["zenith"].to_numpy()

    def obvious() -> list[float]:
        numbers = np.digitize(zenith, EDGES)
        return [_cut_by_roc(scores[numbers == n], is_signal[numbers == n]) for n in range(4)]

    return Ways(
        obvious=obvious,
        obvious_name="scikit-learn",
        python=lambda: separation.choose_cut(
            separation.Scored.from_column(data, "gammaness"), by=bins
        ),
        widget=Wired("Recall Chooser", [("Data", bins(data))]),
    )


def case_recall_learner(events: Events) -> Ways:
    data, base = events.table, LogisticRegressionLearner(max_iter=10)

    def obvious() -> float:
        peer = LogisticRegression(max_iter=10)
        scores = cross_val_predict(peer, data.X, data.Y, method="predict_proba")[:, 0]
        peer.fit(data.X, data.Y)
        return _cut_by_roc(scores, data.Y == 0)

    return Ways(
        obvious=obvious,
        obvious_name="scikit-learn",
        python=lambda: separation.RecallLearner(base, "gamma")(data),
        widget=Wired("Recall Chooser", [("Data", data), ("Learner", base)]),
    )


def case_separation_performance(events: Events) -> Ways:
    data, scores, is_signal = _scored(events)
    return Ways(
        obvious=lambda: (
            metrics.roc_auc_score(is_signal, scores),
            metrics.roc_curve(is_signal, scores),
        ),
        obvious_name="scikit-learn",
        python=lambda: separation.separation_performance(
            separation.Scored.from_column(data, "gammaness")
        ),
        widget=Wired("Separation Performance", [("Data", data)]),
    )


def case_apply_threshold(events: Events) -> Ways:
    train, frame = separation.simulate_showers(5000, 1), events.frame
    names = [feature.name for feature in train.domain.attributes]
    model = separation.RecallLearner(separation.Ada2BoostLearner(iterations=30), "gamma")(train)
    peer = HistGradientBoostingClassifier(max_iter=30).fit(train.X, train.Y)
    ours, theirs = events.folder / "model.pkcls", events.folder / "peer.pkl"
    ours.write_bytes(pickle.dumps(model))
    theirs.write_bytes(pickle.dumps(peer))
    output = events.folder / "judged.parquet"

    def obvious() -> pd.DataFrame:
        judged = frame.assign(score=peer.predict_proba(frame[names].to_numpy())[:, 0])
        return judged[judged["score"] >= 0.5]

    return Ways(
        obvious=obvious,
        obvious_name="scikit-learn and pandas",
        python=lambda: separation.apply_threshold(events.table, model=model),
        widget=Wired("Apply Threshold", [("Data", events.table), ("Model", model)]),
        command=["apply", ours, events.parquet, "-o", output],
        script=f"""import pickle, pandas
frame = pandas.read_parquet({str(events.parquet)!r})
peer = pickle.load(open({str(theirs)!r}, "rb"))
frame["score"] = peer.predict_proba(frame[{names!r}].to_numpy())[:, 0]
frame.assign(verdict=frame["score"] >= 0.5).to_parquet({str(output)!r})""",
    )

"""Both boosting widgets, beside scikit-learn's boosters."""

import pandas as pd
from sklearn.ensemble import AdaBoostClassifier, HistGradientBoostingClassifier

import orangecontrib.separation as separation

from ..ways import Events, Ways, Wired

_TREES, _STUMPS = 100, 3


def case_boost_trees(events: Events) -> Ways:
    data, learner = events.table, separation.Ada2BoostLearner(iterations=_TREES)
    learner(data[:1000])  # loads numba and the kernels
    return Ways(
        obvious=lambda: HistGradientBoostingClassifier(max_iter=_TREES).fit(data.X, data.Y),
        obvious_name="scikit-learn's histogram booster",
        python=lambda: learner(data),
        widget=Wired("Fuzzy Bayesian Boosting", [("Data", data)], {"iterations": _TREES}),
    )


def case_boost_stumps(events: Events) -> Ways:
    data, stump = events.table, separation.StumpLearner()
    stump(data[:1000])
    inputs = [("Data", data), ("Learner", stump)]
    return Ways(
        obvious=lambda: AdaBoostClassifier(n_estimators=_STUMPS).fit(data.X, data.Y),
        obvious_name="scikit-learn's AdaBoost",
        python=lambda: separation.Ada2BoostLearner(stump, _STUMPS)(data),
        widget=Wired("Fuzzy Bayesian Boosting", inputs, {"iterations": _STUMPS}),
    )


def case_boost_from_a_source(events: Events) -> Ways:
    def obvious() -> None:
        frame = pd.read_parquet(events.parquet).drop(columns="zenith")
        labels = frame.pop("class")
        HistGradientBoostingClassifier(max_iter=_TREES).fit(frame, labels)

    def source() -> separation.EventSource:
        return separation.EventSource(events.parquet, target="class", metas=["zenith"])

    return Ways(
        obvious=obvious,
        obvious_name="pandas and scikit-learn's histogram booster",
        python=lambda: separation.ResamplingBoostLearner(iterations=_TREES)(source()),
        widget=Wired(
            "Bayesian Boosting (SQL)", [("Event Source", source())], {"iterations": _TREES}
        ),
    )

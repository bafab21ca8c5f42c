"""C4.5, the stump and the simple rules, beside the nearest of scikit-learn's trees."""

from typing import Any

from sklearn.tree import DecisionTreeClassifier

import orangecontrib.separation as separation

from ..ways import Events, Ways, Wired

#: About as many leaves as PRISM has rules. A full tree is slower still: see base_learners.py.
_PEER_DEPTH = 8


def _fitting(events: Events, learner: Any, depth: int, widget: str, method: int) -> Ways:
    data, peer = events.table, DecisionTreeClassifier(criterion="entropy", max_depth=depth)
    learner(data[:1000])  # loads numba and the kernels
    return Ways(
        obvious=lambda: peer.fit(data.X, data.Y),
        obvious_name=f"scikit-learn's tree of depth {depth}",
        python=lambda: learner(data),
        widget=Wired(widget, [("Data", data)], {"method": method}),
    )


def case_c45(events: Events) -> Ways:
    return _fitting(events, separation.C45Learner(), _PEER_DEPTH, "C4.5 Tree", 0)


def case_stump(events: Events) -> Ways:
    return _fitting(events, separation.StumpLearner(), 1, "C4.5 Tree", 1)


def case_one_r(events: Events) -> Ways:
    return _fitting(events, separation.OneRLearner(), 1, "Simple Rules", 0)


def case_prism(events: Events) -> Ways:
    return _fitting(events, separation.PrismLearner(), _PEER_DEPTH, "Simple Rules", 1)

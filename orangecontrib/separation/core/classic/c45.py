"""C4.5 release 8 (Quinlan 1993 and 1996), as Weka's J48 grows and prunes it."""

from ..labelled import Labelled
from ..progress import Progress, silent
from .growing import grow
from .pruning import is_loaded, prune
from .tree import DecisionTree
from .weights import as_counts, with_weight

_GROWING = 0.8


def fit_c45(
    events: Labelled,
    min_leaf_weight: float,
    confidence: float | None,
    subtree_raising: bool,
    progress: Progress = silent,
) -> DecisionTree:
    """Grow a tree and, unless ``confidence`` is None, prune it."""
    X, y, weights = with_weight(events)
    labelled = X, y, as_counts(weights), events.n_classes
    status = "" if is_loaded() else "Loading (the first fit after installing compiles)"

    def growing(done: float, message: str = "", /) -> object:
        return progress(done * _GROWING, status)

    growing(0)
    nodes, errors = grow(*labelled, events.categories, min_leaf_weight, growing)
    growing(1)
    return prune(nodes, errors, *labelled, confidence, subtree_raising)

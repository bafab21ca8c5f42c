"""Finds features that give the label away by themselves.

An honest feature may be strong, but it varies smoothly and leaves some overlap. A leak separates
almost perfectly (an id, a weight), or through single values that only one class takes (the zenith
angles of a few runs, whose rank AUC is 0.5), or by being missing in one class.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from .errors import quoted
from .labelled import Labelled

_CANDIDATES = 40_000
_LEAST_PER_CLASS = 30
_COMMON_VALUE = 8  # So many events with one value are no coincidence, and no single stereo event.
_PERFECT, _STRONG, _ABOVE_SMOOTH, _MISSING_GAP = 0.98, 0.8, 0.12, 0.7
_TRUTH = re.compile(
    r"(^|[._/])(true|truth|mc|corsika|ceres)_|(^|[._/])MMc[A-Z]|_(true|truth)$"
    r"|^(incident_angle$|IncidentAngle\.)"  # FACT: between the true direction and the pointing
)

_BY_ABSENCE = "gives the label away by itself: it is missing mostly in one class"
_BY_VALUES = "gives the label away by itself: the classes take different sets of its values"
_BY_SEPARATING = "gives the label away by itself: it separates the classes almost perfectly"
_NAMED_AS_TRUTH = "is named like simulation truth"
_ADVICE = "Leave it out of the features, unless it means the same in the data to be classified."
#: The findings that no honest feature causes. One that separates may just have an easy task.
ARTEFACTS = (_BY_ABSENCE, _BY_VALUES)


def is_simulation_truth(name: str) -> bool:
    """Whether a column is named as ctapipe, lstchain, FACT or MARS name what was simulated."""
    return bool(_TRUTH.search(name))


def giveaways(events: Labelled, names: Sequence[str]) -> dict[str, str]:
    """What is wrong with each suspect feature, judged on a bounded sample."""
    rows = _sample(events)
    classes, y = np.unique(events.y[rows], return_inverse=True)
    found = {}
    for name, column, categories in zip(names, events.X[rows].T, events.categories, strict=True):
        finding = _finding(column, y, bool(categories)) if len(classes) > 1 else None
        if finding or is_simulation_truth(name):
            found[name] = finding or _NAMED_AS_TRUTH
    return found


def describe_giveaways(found: Mapping[str, str], advice: str = _ADVICE) -> list[str]:
    """One note per finding."""
    columns: dict[str, list[str]] = {}
    for name, finding in found.items():
        columns.setdefault(finding, []).append(name)
    return [
        f"{'Each of ' * (len(names) > 1)}{quoted(names, 12)} {finding}. {advice}"
        for finding, names in columns.items()
    ]


def giveaway_notes(events: Labelled, names: Sequence[str]) -> list[str]:
    """Notes that point out the features which give the label away."""
    return describe_giveaways(giveaways(events, names))


def _sample(events: Labelled) -> np.ndarray:
    """Some hundred rows of each class that has enough, and at most one of each group."""
    random = np.random.default_rng(0)
    rows = random.choice(len(events), min(len(events), _CANDIDATES), replace=False)
    y = events.y[rows]
    most = int(np.clip(20_000 // max(1, events.X.shape[1]), 400, 1000))
    parts = [rows[y == label][:most] for label in range(events.n_classes)]
    if events.groups is not None:
        parts = [part[np.unique(events.groups[part], return_index=True)[1]] for part in parts]
    return np.concatenate([rows[:0], *(part for part in parts if len(part) >= _LEAST_PER_CLASS)])


def _finding(column: np.ndarray, y: np.ndarray, categorical: bool) -> str | None:
    unknown = np.isnan(column)
    if unknown.any():
        if np.ptp(np.bincount(y, unknown) / np.bincount(y)) >= _MISSING_GAP:
            return _BY_ABSENCE
        column = np.where(unknown, np.inf, column)
    order = np.argsort(column)
    values, y = column[order], y[order]
    starts = np.flatnonzero(np.r_[True, values[1:] != values[:-1]])
    counts = np.diff(starts, append=len(y))
    common = (counts >= _COMMON_VALUE) | categorical
    borders = common | np.r_[False, common[:-1]]

    def accuracy(width: int, borders: np.ndarray | bool) -> float:
        cells = np.cumsum((np.diff(starts // width, prepend=0) > 0) | borders)
        return _balanced_accuracy(np.repeat(cells, counts), y)

    fine = accuracy(max(4, len(y) // 128), borders)
    if fine >= _STRONG and not categorical:
        repeated = np.bincount(y, np.repeat(common, counts)) / np.bincount(y)
        has_few_values = fine >= _PERFECT and repeated.max() >= _PERFECT
        if has_few_values or fine - accuracy(len(y) // 10, False) >= _ABOVE_SMOOTH:
            return _BY_VALUES
    return _BY_SEPARATING if fine >= _PERFECT else None


def _balanced_accuracy(cells: np.ndarray, y: np.ndarray) -> float:
    """The mean recall when each event gets the class of the other events in its cell."""
    sizes = np.bincount(y)
    shape = (cells[-1] + 1, len(sizes))
    counts = np.bincount(cells * shape[1] + y, minlength=shape[0] * shape[1]).reshape(shape)
    runner_up = np.sort(counts / sizes, axis=1)[:, -2:-1]
    return float((counts * ((counts - 1) / sizes > runner_up) / sizes).sum() / len(sizes))

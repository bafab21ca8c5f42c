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
_VALUES_AT_ONCE = 12_000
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
    findings = np.full(len(names), "", object)
    if len(classes) > 1:
        X, categorical = events.X[rows].T, np.array(events.categories) > 0
        step = 1 + _VALUES_AT_ONCE // len(rows)
        for part in (slice(at, at + step) for at in range(0, len(X), step)):
            findings[part] = _findings(np.ascontiguousarray(X[part]), y, categorical[part])
    return {
        name: finding or _NAMED_AS_TRUTH
        for name, finding in zip(names, findings, strict=True)
        if finding or is_simulation_truth(name)
    }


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


def _findings(columns: np.ndarray, y: np.ndarray, categorical: np.ndarray) -> np.ndarray:
    """What is wrong with each of ``columns[feature, event]``, or the empty string."""
    found, sizes, n = np.full(len(columns), "", object), np.bincount(y), len(y)

    def shares(flags: np.ndarray) -> np.ndarray:
        return np.array([flags[:, y == label].mean(1) for label in range(len(sizes))])

    unknown = np.isnan(columns)
    if has_unknown := unknown.any():
        columns = np.where(unknown, np.inf, columns)
    order = np.argsort(columns)
    values, labels = np.sort(columns), y.take(order).ravel()
    is_start = np.ones(values.shape, bool)
    np.not_equal(values[:, 1:], values[:, :-1], out=is_start[:, 1:])
    starts = np.flatnonzero(is_start)
    counts, feature = np.diff(starts, append=values.size), starts // n
    common = (counts >= _COMMON_VALUE) | categorical.take(feature)

    def accuracy(width: int, borders: np.ndarray | bool) -> np.ndarray:
        is_new = (
            np.diff((starts + feature * (width - n % width)) // width, prepend=-1) > 0
        ) | borders
        recalls = _recalls(np.repeat(np.cumsum(is_new) - 1, counts), labels, sizes)
        return np.bincount(feature[is_new], recalls)

    fine = accuracy(max(4, n // 128), common | np.roll(common, 1))
    found[fine >= _PERFECT] = _BY_SEPARATING
    if (strong := (fine >= _STRONG) & ~categorical).any():
        repeated = np.empty(values.shape, bool)
        np.put_along_axis(repeated, order, np.repeat(common, counts).reshape(values.shape), 1)
        has_few_values = (fine >= _PERFECT) & (shares(repeated).max(0) >= _PERFECT)
        is_rough = fine - accuracy(n // 10, False) >= _ABOVE_SMOOTH
        found[strong & (has_few_values | is_rough)] = _BY_VALUES
    if has_unknown:
        found[np.ptp(shares(unknown), 0) >= _MISSING_GAP] = _BY_ABSENCE
    return found


def _recalls(cells: np.ndarray, y: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each cell's part of the mean recall, when an event gets the class of the others in it."""
    n_cells, sizes = cells[-1] + 1, sizes[:, None]
    counts = np.bincount(y * n_cells + cells, minlength=len(sizes) * n_cells).reshape(-1, n_cells)
    shares = counts / sizes
    runner_up = shares.min(0) if len(sizes) == 2 else np.sort(shares, 0)[-2]
    return (shares * ((counts - 1) / sizes > runner_up)).mean(0)

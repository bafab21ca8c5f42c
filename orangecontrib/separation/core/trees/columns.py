"""Learns the columns from a sample: bin edges, the order of categories, one-hot bundles."""

from dataclasses import dataclass, field

import numpy as np

from ..labelled import Labelled
from ..threads import parallel_ranges
from .encoder import FOLDS, TreeEncoder
from .pool import take_rows

_MOST_EDGES = 255
_ROWS_TO_BUNDLE = 5_000
_OPEN_BUNDLES = 16
_ROWS_PER_CATEGORY = 300
_MOST_ORDERS = 4


def _edges(ordered: np.ndarray, most: int) -> np.ndarray:
    """Up to ``most`` edges between sorted values, with about equal counts between them."""
    steps = np.flatnonzero(ordered[1:] != ordered[:-1])
    if len(steps) > most:
        # A frequent value fills one bin, and leaves the others to the rest.
        counts = np.diff(steps, prepend=-1)
        filled = np.cumsum(np.minimum(counts, len(ordered) // (2 * most) + 1))
        even = np.linspace(-1, 1, most + 2)[1:-1]
        denser_in_tails = (1 + 0.3 * even + 0.7 * np.sin(even * np.pi / 2)) / 2
        steps = steps[np.unique(np.searchsorted(filled, denser_in_tails * filled[-1]))]
    low, high = ordered[steps], ordered[steps + 1]
    middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)


def _bundles(X: np.ndarray, binary: dict[int, float]) -> list[list[int]]:
    """Sets of two-valued features of which at most one is on in any row of the sample."""
    members: list[list[int]] = []
    taken: list[int] = []
    for feature, off in binary.items():
        on = int.from_bytes(np.packbits(X[:, feature] != off).tobytes())
        for index in range(len(members))[: -_OPEN_BUNDLES - 1 : -1]:
            if not taken[index] & on and len(members[index]) < _MOST_EDGES:
                members[index].append(feature)
                taken[index] |= on
                break
        else:
            members.append([feature])
            taken.append(on)
    return [bundle for bundle in members if len(bundle) > 2]


def _category_codes(
    category: np.ndarray, size: int, is_class: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """Codes that order categories by their smoothed class rate: for new rows, then per fold.

    Where categories are many and small, a row's own label would show in its category's code,
    so each fold of the training rows gets the order that the other folds imply.
    """
    cell = (rows % FOLDS) * (size + 1) + category
    totals = np.bincount(cell, minlength=FOLDS * (size + 1)).reshape(FOLDS, -1)
    hits = np.bincount(cell[is_class], minlength=totals.size).reshape(FOLDS, -1)
    rate = (hits.sum() + 1) / (len(rows) + 2)
    prior = 3 / min(rate, 1 - rate)
    leaks = size > 24 and len(rows) / size < 25 * prior
    totals, hits = (
        np.vstack([counts.sum(0), counts.sum(0) - counts * leaks]) for counts in (totals, hits)
    )
    rates = (hits + prior * rate) / (totals + prior)
    if not leaks:
        rates += np.arange(size + 1) * 1e-12  # equal rates must not merge categories
    order = np.argsort(rates[0])
    repeats = np.ceil(totals[0, order] * min(1, 20_000 / len(rows))).astype(int)
    edges = _edges(np.repeat(rates[0, order], repeats), 31 if leaks else _MOST_EDGES)
    return np.searchsorted(edges, rates).astype(np.uint8)


@dataclass
class _Columns:
    """Collects the columns of an encoder."""

    levels: list[int] = field(default_factory=list)
    origins: list[tuple[int, int, float]] = field(default_factory=list)
    numeric: list[tuple[int, ...]] = field(default_factory=list)
    edges: list[np.ndarray] = field(default_factory=list)
    categorical: list[tuple[int, ...]] = field(default_factory=list)
    flags: list[tuple[int, float]] = field(default_factory=list)
    tables: list[np.ndarray] = field(default_factory=list)
    table_size: int = 0

    def _add(self, levels: int, shares: dict[int, float]) -> None:
        self.origins += [(len(self.levels), feature, share) for feature, share in shares.items()]
        self.levels.append(levels)

    def add_numeric(self, feature: int, edges: np.ndarray, missing: int) -> None:
        """With missing values below all others, a twin column has them above all others."""
        twin = len(edges) if len(edges) > 2 and edges[0] == -np.inf else 0
        self.numeric.append((len(self.levels), feature, missing, twin))
        self.edges.append(np.concatenate([edges, np.full(256 - len(edges), np.inf)]))
        for _ in range(2 if twin else 1):
            self._add(len(edges) + 1, {feature: 1.0})

    def add_categorical(self, source: int, table: np.ndarray, shares: dict[int, float]) -> None:
        self.categorical.append((len(self.levels), source, self.table_size, table.shape[1] - 1))
        self.tables.append(table)
        self.table_size += table.shape[1]
        self._add(int(table.max()) + 1, shares)

    def encoder(self, n_features: int) -> TreeEncoder:
        if not self.levels:
            self.add_numeric(0, np.zeros(0), 0)
        return TreeEncoder(
            n_features,
            levels=np.array(self.levels),
            origins=np.array(self.origins),
            numeric=np.array(self.numeric, np.int64).reshape(-1, 4),
            edges=np.array(self.edges).reshape(-1, 256),
            categorical=np.array(self.categorical, np.int64).reshape(-1, 4),
            flags=np.array(self.flags, float).reshape(-1, 2),
            tables=np.hstack([np.zeros((FOLDS + 1, 0), np.uint8), *self.tables]),
        )


def _numeric_bins(values: np.ndarray) -> tuple[np.ndarray, int, float | None]:
    """From sorted values: the edges, the code for missing, and the "off" value of a flag."""
    known = values[: np.searchsorted(values, np.nan)]
    if not len(known):
        return known, 0, None
    if len(known) < len(values):
        return np.concatenate([[-np.inf], _edges(known, _MOST_EDGES - 1)]), 0, None
    edges, median = _edges(known, _MOST_EDGES), known[len(known) // 2]
    return edges, int(np.searchsorted(edges, median)), median if len(edges) == 1 else None


def _by_columns(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """These rows in column order, transposed in pieces that fit the cache."""
    # One row more keeps columns from falling on the same cache sets.
    result = np.empty((len(rows) | 1, X.shape[1]), order="F")[: len(rows)]

    def fill(start: int, stop: int) -> None:
        for first in range(start, stop, 512):
            part = slice(first, min(first + 512, stop))
            result[part] = take_rows(X, rows[part])

    parallel_ranges(fill, len(rows), least=1 + 200_000 // X.shape[1])
    return result


def learn_columns(events: Labelled, pool: np.ndarray, sample: np.ndarray) -> TreeEncoder:
    """An encoder without oblique columns, from the rows ``sample`` of the rows ``pool``."""
    X, y = _by_columns(events.X, sample), events.y[sample]
    numeric = [feature for feature, size in enumerate(events.categories) if not size]
    parts = parallel_ranges(
        lambda start, stop: [_numeric_bins(np.sort(X[:, f])) for f in numeric[start:stop]],
        len(numeric),
        least=1 + 50_000 // len(X),
    )
    bins = dict(zip(numeric, (entry for part in parts for entry in part), strict=True))
    binary = {feature: off for feature, (_, _, off) in bins.items() if off is not None}
    bundles = _bundles(X, binary) if len(X) >= _ROWS_TO_BUNDLE else []
    bundled = {feature for bundle in bundles for feature in bundle}
    classes = np.argsort(-np.bincount(y), kind="stable")
    contrasts = classes[: _MOST_ORDERS if np.count_nonzero(np.bincount(y)) > 2 else 1]

    columns = _Columns()
    for feature, (edges, missing, _) in bins.items():
        if len(edges) and feature not in bundled:
            columns.add_numeric(feature, edges, missing)
    for feature, size in enumerate(events.categories):
        if size:
            wanted = size * _ROWS_PER_CATEGORY
            rows = sample if wanted <= len(sample) else pool[:: max(1, len(pool) // wanted) | 1]
            values = events.X[rows, feature]
            category = np.where((values >= 0) & (values < size), values, size).astype(np.int64)
            for contrast in contrasts[: size // 2 or 1]:
                table = _category_codes(category, size, events.y[rows] == contrast, rows)
                columns.add_categorical(feature, table, {feature: 1.0})
    for bundle in bundles:
        category = np.full(len(X), len(bundle))
        for index, feature in enumerate(bundle):
            category[X[:, feature] != binary[feature]] = index
        source = ~len(columns.flags)
        columns.flags += [(feature, binary[feature]) for feature in bundle]
        for contrast in contrasts:
            is_class = y == contrast
            excess = np.bincount(category, is_class - is_class.mean(), len(bundle))[: len(bundle)]
            strength = excess**2 / np.bincount(category)[: len(bundle)] + 1e-9
            shares = dict(zip(bundle, strength / strength.sum(), strict=True))
            columns.add_categorical(
                source, _category_codes(category, len(bundle), is_class, sample), shares
            )
    return columns.encoder(X.shape[1])

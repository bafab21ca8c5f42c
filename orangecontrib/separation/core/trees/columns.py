"""Learns the columns from a sample: bin edges, the order of categories, one-hot bundles."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..labelled import Labelled
from ..threads import parallel_ranges
from .categories import category_codes, category_of, interacting_pairs
from .edges import MOST_EDGES, numeric_bins
from .encoder import FOLDS, TreeEncoder
from .pool import take_rows
from .recipe import Effort

_ROWS_TO_BUNDLE = 5_000
_OPEN_BUNDLES = 16
_MOST_ORDERS = 4


def _bundles(X: np.ndarray, binary: dict[int, float]) -> list[list[int]]:
    """Sets of two-valued features of which at most one is on in any row of the sample."""
    members: list[list[int]] = []
    taken: list[int] = []
    for feature, off in binary.items():
        on = int.from_bytes(np.packbits(X[:, feature] != off).tobytes())
        for index in range(len(members))[: -_OPEN_BUNDLES - 1 : -1]:
            if not taken[index] & on and len(members[index]) < MOST_EDGES:
                members[index].append(feature)
                taken[index] |= on
                break
        else:
            members.append([feature])
            taken.append(on)
    return [bundle for bundle in members if len(bundle) > 2]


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

    def add_categorical(
        self, sources: Sequence[tuple[int, int]], table: np.ndarray, shares: dict[int, float]
    ) -> None:
        """``sources`` are one or two of (feature, number of categories)."""
        first, second = [*sources, (0, 0)][:2]
        self.categorical.append((len(self.levels), self.table_size, *first, *second))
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
            categorical=np.array(self.categorical, np.int64).reshape(-1, 6),
            flags=np.array(self.flags, float).reshape(-1, 2),
            tables=np.hstack([np.zeros((FOLDS + 1, 0), np.uint8), *self.tables]),
        )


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


def _spaced(rows: np.ndarray, about: int) -> np.ndarray:
    """An odd step is safe from alternating classes."""
    return rows[:: max(1, len(rows) // about) | 1]


def learn_columns(
    events: Labelled, pool: np.ndarray, sample: np.ndarray, effort: Effort
) -> TreeEncoder:
    """An encoder without oblique columns, from the rows ``sample`` of the rows ``pool``."""
    X, y = _by_columns(events.X, sample), events.y[sample]
    numeric = [feature for feature, size in enumerate(events.categories) if not size]
    parts = parallel_ranges(
        lambda start, stop: [numeric_bins(np.sort(X[:, f])) for f in numeric[start:stop]],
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
    singles = [(feature,) for feature, size in enumerate(events.categories) if size]
    pairs = []
    if effort.rows_for_pairs:
        pairs = interacting_pairs(events, _spaced(pool, effort.rows_for_pairs), classes[0])
    for features in [*singles, *pairs]:
        sources = [(feature, events.categories[feature]) for feature in features]
        size = math.prod(count + 1 for _, count in sources) - 1
        wanted = size * effort.rows_per_category
        rows = sample if wanted <= len(sample) else _spaced(pool, wanted)
        category = np.zeros(len(rows), np.int64)
        for feature, count in sources:
            category = category * (count + 1) + category_of(events.X[rows, feature], count)
        for contrast in contrasts[: size // 2 or 1]:
            table = category_codes(category, size, events.y[rows] == contrast, rows)
            columns.add_categorical(sources, table, dict.fromkeys(features, 1 / len(features)))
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
            table = category_codes(category, len(bundle), is_class, sample)
            columns.add_categorical([(source, len(bundle))], table, shares)
    return columns.encoder(X.shape[1])

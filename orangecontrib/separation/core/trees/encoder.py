"""How features become the byte-coded columns that trees split on."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ..errors import InputError
from ..stored import Stored
from .binning import code_categorical, code_numeric, code_oblique
from .lanes import aligned_zeros
from .routing import BLOCK

_VALUES_PER_CHUNK = 1 << 16
#: Training rows see a category's code as learnt from the other rows, in this many folds.
FOLDS = 8


@dataclass
class TreeEncoder(Stored):
    """Numeric columns, then categorical ones and bundles, then oblique ones.

    The arrays are described where ``binning`` uses them. ``levels`` is the number of codes of
    each column, and ``origins`` has rows (column, feature, share of the column's importance).
    """

    n_features: int
    levels: np.ndarray
    origins: np.ndarray
    numeric: np.ndarray
    edges: np.ndarray
    categorical: np.ndarray
    flags: np.ndarray
    tables: np.ndarray
    inputs: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    normal: np.ndarray = field(default_factory=lambda: np.zeros((0, 256), np.float32))
    projections: np.ndarray = field(default_factory=lambda: np.zeros((0, 3), np.float32))

    @property
    def n_columns(self) -> int:
        return len(self.levels)

    def empty_codes(self, n_rows: int) -> np.ndarray:
        """Room for the codes of ``n_rows`` events, in whole blocks."""
        return aligned_zeros((-(-n_rows // BLOCK), self.n_columns, BLOCK), np.uint8)

    def chunks(self, start: int, stop: int, least: int = 1) -> Iterator[tuple[slice, slice]]:
        """Blocks ``start:stop`` in pieces that fit the cache, as (blocks, rows)."""
        step = max(least, _VALUES_PER_CHUNK // (BLOCK * self.n_features))
        for first in range(start, stop, step):
            last = min(first + step, stop)
            yield slice(first, last), slice(first * BLOCK, last * BLOCK)

    def encode(self, X: np.ndarray, codes: np.ndarray, rows: np.ndarray | None = None) -> None:
        """Fill ``codes`` from ``X``. ``rows`` numbers events that the encoder has learnt from."""
        X = np.ascontiguousarray(X, np.float64).view()
        X.flags.writeable = False  # or numba would compile each kernel for both kinds of array
        if not code_numeric(X, self.numeric, self.edges, codes):
            raise InputError("There are infinite values in the features.")
        if len(self.categorical):
            folded = rows is not None and len(self.tables) > 1
            variants = rows % FOLDS + 1 if rows is not None and folded else np.zeros(len(X))
            code_categorical(
                X, self.categorical, self.flags, self.tables, variants.astype(np.uint8), codes
            )
        if len(self.projections):
            code_oblique(self.inputs, self.normal, self.projections, codes)

    def for_scoring(self, cuts: np.ndarray) -> "TreeEncoder":
        """An encoder for new events, exact only at the mask ``cuts[column, threshold]``."""
        cuts, used = cuts.copy(), cuts.max(1)
        projections = self.projections.copy()
        oblique = used[self.n_columns - len(projections) :]
        if projections[oblique, -1].any():  # a quadratic column needs the squares
            oblique |= projections[:, -2:].any(1)
        projections[~oblique] = 0
        cuts[self.inputs[projections[:, :-3].any(0)]] = True
        columns, has_twin = self.numeric[:, 0], self.numeric[:, 3] > 0
        needed = cuts[columns]
        needed[has_twin, 1:] |= cuts[columns[has_twin] + 1, :-1]
        numeric = needed.any(1)
        needed[has_twin, 0] = True
        # Each edge that no tree needs moves up to the next one that is needed.
        edges = np.where(needed, self.edges, np.inf)[numeric, ::-1]
        return replace(
            self,
            numeric=self.numeric[numeric],
            edges=np.minimum.accumulate(edges, 1)[:, ::-1].copy(),
            categorical=self.categorical[cuts[self.categorical[:, 0]].any(1)],
            tables=self.tables[:1].copy(),
            projections=projections,
        )

    def per_feature(self, per_column: np.ndarray) -> np.ndarray:
        """Share an amount per column out among the features that the columns come from."""
        column, feature = self.origins[:, :2].T.astype(int)
        return np.bincount(feature, per_column[column] * self.origins[:, 2], self.n_features)

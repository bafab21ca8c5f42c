"""The fitted model of the built-in trees."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np

from ..boosting.loop import Round
from ..errors import InputError
from ..labelled import check_no_infinity
from ..stored import Stored
from ..threads import parallel_ranges
from .encoder import TreeEncoder
from .forest import TreeSequence
from .routing import BLOCK


class TreeEnsemble(Stored):
    """Boosted trees, with the encoder that feeds them.

    ``seen`` marks the classes that occurred in training; the others have probability 0.
    """

    def __init__(
        self,
        encoder: TreeEncoder,
        trees: TreeSequence,
        seen: np.ndarray,
        events_used: int,
        curve: Sequence[Round],
    ) -> None:
        cuts = np.zeros((encoder.n_columns, 256), bool)
        cuts[tuple(np.delete(trees.splits[:, :2], trees.starts[:-1], 0).T)] = True
        self.encoder = encoder.for_scoring(cuts)
        self.trees = trees
        self.seen = seen
        self.events_used = events_used
        #: Which features the trees need.
        self.used_features = encoder.per_feature(cuts.max(1)) > 0
        points = [(r.members, r.planned, r.loss, r.auc) for r in curve if r.loss is not None]
        self._curve = np.array(points, float).reshape(-1, 4)

    @property
    def size(self) -> int:
        """The number of members."""
        return self.trees.size

    @property
    def curve(self) -> list[Round]:
        """The learning curve on held-out events."""
        return [
            Round(int(n), int(planned), loss, auc) for n, planned, loss, auc in self._curve.tolist()
        ]

    @property
    def leaf_counts(self) -> np.ndarray:
        """The number of leaves of each member."""
        return np.diff(self.trees.starts[:: len(self.trees.base)])

    @property
    def importances(self) -> np.ndarray:
        """Each original feature's share of the gain of all splits."""
        gains = self.encoder.per_feature(self.trees.column_gains(self.encoder.n_columns))
        return gains / (gains.sum() or 1)

    def truncated(self, members: int) -> "TreeEnsemble":
        """The ensemble of the first members."""
        if not isinstance(members, Integral) or not 0 <= members <= self.size:
            raise InputError(f"The model has {self.size} members; it can't be cut to {members}.")
        curve = [point for point in self.curve if point.members <= members]
        trees = self.trees.first(members)
        return TreeEnsemble(self.encoder, trees, self.seen, self.events_used, curve)

    def probabilities(self, X: np.ndarray, names: Sequence[str] = ()) -> np.ndarray:
        """The probability of each class, for each row. An error uses the features' ``names``."""
        encoder = self.encoder
        if X.ndim != 2 or X.shape[1] != encoder.n_features:
            raise InputError(f"The model needs {encoder.n_features} features, not {X.shape[-1]}.")
        result = np.zeros((len(X), len(self.seen)))
        classes = np.flatnonzero(self.seen)

        def fill(start: int, stop: int) -> None:
            for _, rows in encoder.chunks(start, stop, least=16):
                chunk = X[rows]
                codes = encoder.empty_codes(len(chunk))
                encoder.encode(chunk, codes)
                scores = self.trees.scores(codes).transpose(1, 0, 2).astype(float, order="C")
                scores = scores.reshape(len(scores), -1)[:, : len(chunk)]
                for label, column in zip(classes, _softmax(scores), strict=True):
                    result[rows, label] = column

        try:
            parallel_ranges(fill, -(-len(X) // BLOCK), least=8)
        except InputError:  # The encoder met an infinite value, but does not know where.
            if len(names):
                check_no_infinity(X, names)
            raise
        return result


def _softmax(scores: np.ndarray) -> Sequence[np.ndarray] | np.ndarray:
    """Probabilities ``[class, row]``. A single output is the log-odds of the second class."""
    if len(scores) == 1:
        odds = np.exp(np.clip(scores[0], -700, 700))
        first = 1 / (1 + odds)
        return first, odds * first
    shares = np.exp(scores - scores.max(0))
    return shares / shares.sum(0)

"""Coded events in memory, from which every tree draws its working set."""

from dataclasses import dataclass, replace

import numpy as np

from ..labelled import Labelled
from ..threads import parallel_ranges
from .binning import code_oblique
from .encoder import TreeEncoder
from .routing import BLOCK
from .selection import Selection


@dataclass(frozen=True)
class Pool:
    """Codes, labels and weights in whole blocks. Weights are at most 1, and 0 in the padding."""

    codes: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    size: int

    @classmethod
    def of(
        cls, events: Labelled, selection: Selection, encoder: TreeEncoder, *, learnt: bool
    ) -> "Pool":
        """Code the selected events. ``learnt`` says that the encoder has seen their labels."""
        rows, codes = selection.rows, encoder.empty_codes(len(selection))

        def fill(start: int, stop: int) -> None:
            for blocks, part in encoder.chunks(start, stop):
                chunk = take_rows(events.X, rows[part])
                encoder.encode(chunk, codes[blocks], rows[part] if learnt else None)

        parallel_ranges(fill, len(codes), least=1 + 200 // encoder.n_features)
        labels = np.zeros((len(codes), BLOCK), np.uint8)
        weights = np.zeros((len(codes), BLOCK), np.float32)
        labels.ravel()[: len(rows)] = events.y.take(rows)
        weights.ravel()[: len(rows)] = selection.weights
        return cls(codes, labels, weights, len(rows))

    def extended(self, encoder: TreeEncoder) -> "Pool":
        """The same events with the oblique columns that ``encoder`` adds to their encoder."""
        codes = encoder.empty_codes(self.size)
        codes[:, : self.codes.shape[1]] = self.codes
        code_oblique(encoder.inputs, encoder.normal, encoder.projections, codes)
        return replace(self, codes=codes)

    @property
    def y(self) -> np.ndarray:
        return self.labels.ravel()[: self.size]

    def columns(self, which: np.ndarray | slice) -> np.ndarray:
        """Codes as ``[column, row]``."""
        chosen = self.codes[:, which].transpose(1, 0, 2)
        return chosen.reshape(len(chosen), -1)[:, : self.size]


def take_rows(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """``X[rows]``. ``take`` is faster, but would first copy all of an array in another order."""
    return X.take(rows, 0) if X.flags.c_contiguous else X[rows]

"""The scores of signal and background, with the cut between them."""

from html import escape
from math import ceil, floor
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor

from ...learners.cuts.scored import Scored
from ...learners.cuts.signal import signal_index
from ...learners.cuts.threshold import Threshold
from .base import ACCENT, Plot, class_colour

_BARS = 40
_MOST_CUTS_SHOWN = 30
#: The share of the highest score below which the usual signal event counts as near 0.
_CROWDED = 0.1
_DECADES_BELOW = 3


class Histograms(NamedTuple):
    """The share of the signal's weight and of the background's in each bar.

    Where even the signal crowds near 0, as a rare one's probabilities do, the edges are
    ``logarithmic``: powers of ten, with the lowest scores in the first bar.
    """

    edges: np.ndarray
    signal: np.ndarray
    background: np.ndarray
    logarithmic: bool

    @classmethod
    def of(cls, scored: Scored) -> "Histograms":
        """Count the scores. Call it off the GUI thread."""
        scores, is_signal, weights, _ = scored.arrays()
        scores, shares = scored.sign * scores, []
        most, usual = scores.max(), np.median(scores[is_signal])
        logarithmic = bool(scores.min() >= 0 and 0 < usual < _CROWDED * most)
        if logarithmic:
            scores = np.log10(np.maximum(scores, usual / 10**_DECADES_BELOW))
        span = scores.min(), scores.max()
        for rows in map(np.flatnonzero, (is_signal, ~is_signal)):
            own = None if weights is None else weights[rows]
            counts, edges = np.histogram(scores[rows], _BARS, span, weights=own)
            shares.append(counts / (counts.sum() or 1))
        return cls(edges, shares[0], shares[1], logarithmic)


class ScorePlot(Plot):
    """A histogram per class, and a line per cut."""

    def __init__(self) -> None:
        super().__init__("Score", "Share of the class")
        self.add_legend((10, 4)).setColumnCount(2)

    def show_scores(self, histograms: Histograms, threshold: Threshold) -> None:
        """Draw the histograms and the cuts in place of all that is shown."""
        self.clear()
        target = threshold.target
        signal = signal_index(target, threshold.signal)
        others = ("background", QColor(Qt.gray))
        if len(target.values) == 2:
            others = (target.values[1 - signal], class_colour(target, 1 - signal))
        for shares, (name, colour) in (
            (histograms.signal, (threshold.signal, class_colour(target, signal))),
            (histograms.background, others),
        ):
            fill = QColor(colour)
            fill.setAlpha(80)
            style = {"pen": pg.mkPen(colour, width=1.5), "brush": fill, "fillLevel": 0}
            self.plot(histograms.edges, shares, stepMode="center", name=escape(name), **style)
        top = max(histograms.signal.max(), histograms.background.max())
        cuts, span = np.unique(threshold.value), histograms.edges[[0, -1]]
        self.getAxis("bottom").setTicks(None)
        if histograms.logarithmic:
            cuts = np.log10(np.maximum(cuts, 10 ** span[0]))
            self.mark_decades(floor(span[0]), ceil(span[1]))
        for cut in cuts[:: 1 + len(cuts) // _MOST_CUTS_SHOWN]:
            self.plot([cut, cut], [0, top], pen=pg.mkPen(ACCENT, width=2 if len(cuts) == 1 else 1))
        self.setRange(xRange=span, yRange=(0, 1.15 * top), padding=0.02)

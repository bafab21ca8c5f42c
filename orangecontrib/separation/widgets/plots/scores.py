"""The scores of signal and background, with the cut between them."""

from html import escape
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


class Histograms(NamedTuple):
    """The share of the signal's weight and of the background's in each bar."""

    edges: np.ndarray
    signal: np.ndarray
    background: np.ndarray

    @classmethod
    def of(cls, scored: Scored) -> "Histograms":
        """Count the scores. Call it off the GUI thread."""
        scores, is_signal, weights, _ = scored.arrays()
        scores, shares = scored.sign * scores, []
        span = scores.min(), scores.max()
        for rows in map(np.flatnonzero, (is_signal, ~is_signal)):
            own = None if weights is None else weights[rows]
            counts, edges = np.histogram(scores[rows], _BARS, span, weights=own)
            shares.append(counts / (counts.sum() or 1))
        return cls(edges, *shares)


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
        cuts = np.unique(threshold.value)
        for cut in cuts[:: 1 + len(cuts) // _MOST_CUTS_SHOWN]:
            self.plot([cut, cut], [0, top], pen=pg.mkPen(ACCENT, width=2 if len(cuts) == 1 else 1))
        self.setRange(xRange=histograms.edges[[0, -1]], yRange=(0, 1.15 * top), padding=0.02)

"""ROC curves, and the Q factor against the cut."""

from html import escape
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor

from ...core.measures import OperatingPoint
from ...learners.cuts.scored import Scored
from .base import ACCENT, Plot


class Outline(NamedTuple):
    """A few hundred cuts, in the score's own direction, and the shares that they keep."""

    name: str
    cuts: np.ndarray
    recall: np.ndarray
    background: np.ndarray
    #: Whether each cut keeps enough background for its Q factor to mean something.
    measured: np.ndarray

    @classmethod
    def of(cls, scored: Scored) -> "Outline":
        """Reduce a curve to what a plot needs. Call it off the GUI thread."""
        curve = scored.curve
        cuts, recall, background = curve.outline()
        measured = cuts <= curve.tightest_measured_cut
        return cls(scored.name, scored.sign * cuts, recall, background, measured)


class RocPlot(Plot):
    """Signal kept against background kept, which is on a logarithmic axis."""

    def __init__(self) -> None:
        super().__init__("Background kept", "Signal kept (recall)")
        self.showGrid(True, True, 0.12)
        self.add_legend((10, 10))
        self.show_curves([])

    def show_curves(self, curves: list[tuple[Outline, QColor]]) -> None:
        """Draw these curves in place of all that is shown."""
        self.clear()
        least = min((o.background[o.background > 0].min() for o, _ in curves), default=1e-3)
        self._left = int(np.clip(np.ceil(np.log10(least)), -4, -2))
        for outline, colour in curves:
            shown = outline.background > 0
            self.plot(
                np.log10(outline.background[shown]),
                outline.recall[shown],
                pen=pg.mkPen(colour, width=2),
                name=escape(outline.name) if len(curves) > 1 else None,
            )
        self.mark_decades(self._left, 0)
        self.setRange(xRange=(1.04 * self._left, 0), yRange=(0, 1), padding=0.03)

    def mark(self, kept: OperatingPoint) -> None:
        """Show the operating point. One that keeps no background sits on the left edge."""
        x = np.log10(max(kept.background.value, 10.0**self._left))
        y, pen = kept.recall.value, pg.mkPen(ACCENT, style=Qt.DashLine)
        self.plot([self._left, x, x], [y, y, 0], pen=pen)
        self.plot([x], [y], symbol="o", symbolBrush=ACCENT, symbolPen=None)


class QPlot(Plot):
    """The Q factor of each cut that keeps enough background to tell."""

    def __init__(self) -> None:
        super().__init__("Cut on the score", "Q factor")
        self.showGrid(True, True, 0.12)
        self.add_legend((10, -10))

    def show_curves(self, curves: list[tuple[Outline, QColor]]) -> None:
        """Draw these curves in place of all that is shown."""
        self.clear()
        for outline, colour in curves:
            shown = outline.measured
            self.plot(
                outline.cuts[shown],
                outline.recall[shown] / np.sqrt(outline.background[shown]),
                pen=pg.mkPen(colour, width=2),
                name=escape(outline.name) if len(curves) > 1 else None,
            )
        highest = self.getViewBox().childrenBounds()[1]
        self.setYRange(0, highest[1] if highest else 1, padding=0.03)

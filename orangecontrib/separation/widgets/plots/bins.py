"""A histogram per class, with the edges of the bins."""

from html import escape

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor

from ...learners.binning.histogram import ClassHistogram
from .base import ACCENT, Plot, class_colour

_MOST_LEGEND_ENTRIES = 12


class BinsPlot(Plot):
    """Shows where the edges cut the classes."""

    def __init__(self) -> None:
        super().__init__("Binned column", "Events")
        self.setMinimumWidth(440)
        self.legend = self.add_legend()
        self.legend.setColumnCount(4)
        self.show_histogram(None)

    def show_histogram(self, histogram: ClassHistogram | None) -> None:
        """Draw the histogram, or nothing."""
        self.clear()
        self.legend.clear()
        if histogram is None:
            self.setLabel("bottom", "Binned column")
            self.setRange(xRange=(0, 1), yRange=(0, 1))
            return
        target, edges = histogram.target, histogram.discretization.edges
        for index, counts in enumerate(histogram.counts):
            colour = class_colour(target, index) if target else ACCENT
            fill = QColor(colour)
            fill.setAlpha(50)
            named = target and index < _MOST_LEGEND_ENTRIES
            self.plot(
                histogram.bounds,
                counts,
                stepMode="center",
                pen=pg.mkPen(colour, width=2),
                fillLevel=0,
                brush=fill,
                name=escape(target.values[index]) if target and named else None,
            )
        top = max(1, histogram.counts.max())
        self.plot(
            np.repeat(edges, 2),
            np.tile([0, 1.05 * top], len(edges)),
            connect="pairs",
            pen=pg.mkPen(self.text_colour(), style=Qt.DashLine if len(edges) < 100 else None),
        )
        span = [*histogram.bounds[[0, -1]], *edges]
        self.setLabel("bottom", escape(histogram.discretization.column))
        self.setXRange(min(span), max(span))
        self.setYRange(0, 1.25 * top, padding=0)  # The legend stands above the bars.

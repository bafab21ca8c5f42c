"""The scores of the subsets that a search tried."""

import numpy as np
import pyqtgraph as pg
from Orange.data import Table

from .base import ACCENT, Plot

_MOST_POINTS = 2000


class TracePlot(Plot):
    """Can be redrawn while the search goes on."""

    def __init__(self) -> None:
        super().__init__("Subsets tried", "Cross-validated score")
        self.setMinimumWidth(440)
        self.legend = self.add_legend()
        self.legend.setColumnCount(2)
        self.trials = self.plot(
            pen=None, symbol="o", symbolSize=5, symbolPen=None, symbolBrush="gray", name="Subset"
        )
        self.best = self.plot(pen=pg.mkPen(ACCENT, width=2), name="Best so far")
        self.showGrid(y=True, alpha=0.15)
        self.show_trace(None)

    def show_trace(self, trace: Table | None) -> None:
        """Draw a search's trace, or nothing."""
        rows = np.empty((0, 4)) if trace is None else trace.X
        shown = np.linspace(0, len(rows) - 1, min(len(rows), _MOST_POINTS)).astype(int)
        shown = shown[np.isfinite(rows[shown, 2])]
        scores = rows[shown, 2]
        self.trials.setData(shown + 1, scores)
        self.best.setData(shown + 1, rows[shown, 3])
        name = "score" if trace is None else trace.domain[2].name
        self.setLabel("left", f"Cross-validated {name}")
        low, high = (scores.min(), scores.max()) if len(scores) else (0.5, 1)
        headroom = 0.15 * (high - low or 0.01)  # For the legend.
        self.setRange(xRange=(0, max(len(rows), 10)), yRange=(low, high + headroom))

"""AUC against the number of members."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QSize, Qt

from ...core.boosting.loop import Round
from .base import ACCENT, Plot

_MOST_POINTS = 400


class LearningCurvePlot(Plot):
    """Can be redrawn while the fit goes on."""

    def __init__(self) -> None:
        super().__init__("Members", "Held-out AUC")
        self.curve = pg.PlotDataItem(
            pen=pg.mkPen(ACCENT, width=2), symbolPen=None, symbolBrush=ACCENT, symbolSize=6
        )
        self.kept = pg.InfiniteLine(pen=pg.mkPen("gray", style=Qt.DashLine))
        self.addItem(self.curve)
        self.addItem(self.kept, ignoreBounds=True)
        self.showGrid(y=True, alpha=0.15)
        self.show_curve([])

    def sizeHint(self) -> QSize:
        return QSize(460, 240)

    def show_curve(self, curve: Sequence[Round], kept: int | None = None) -> None:
        """Draw the rounds, and a line at ``kept`` if more members were tried."""
        points = np.array([(r.members, r.auc) for r in curve], float).reshape(-1, 2)
        points = points[np.isfinite(points[:, 1])]
        shown = np.linspace(0, len(points) - 1, min(len(points), _MOST_POINTS)).astype(int)
        members, aucs = points[shown].T
        self.curve.setData(members, aucs, symbol="o" if len(members) <= 30 else None)
        last = int(members[-1]) if len(members) else 0
        self.kept.setVisible(kept is not None and kept < last)
        self.kept.setValue(kept or 0)
        self.setLabel("left", "Held-out AUC" if all(r.held_out for r in curve) else "Training AUC")
        low, high = (aucs.min(), aucs.max()) if len(aucs) else (0.5, 1)
        self.setRange(xRange=(0, max(last, 10)), yRange=(min(low, high - 0.01), high))

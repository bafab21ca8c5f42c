"""The features' importances as bars."""

from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QSize, Qt

from .base import ACCENT, Plot

_MOST_BARS = 12
_LABEL_WIDTH = 180


class ImportancesPlot(Plot):
    """The most important features, from the top down."""

    def __init__(self) -> None:
        super().__init__("Importance (%)", "Feature")
        self.bars = pg.BarGraphItem(x0=0, y=[], width=[], height=0.7, brush=ACCENT, pen=None)
        self.addItem(self.bars)
        self.invertY()
        self.getAxis("left").setStyle(tickLength=0, textFillLimits=[(0, 2)])
        self.setMinimumHeight(_MOST_BARS * self.fontMetrics().height() + 60)
        self.show_importances({})

    def sizeHint(self) -> QSize:
        return QSize(460, 270)

    def show_importances(self, importances: Mapping[str, float]) -> None:
        """Draw shares that sum to 1."""
        names = sorted(importances, key=importances.__getitem__, reverse=True)[:_MOST_BARS]
        percents = [100 * importances[name] for name in names]
        metrics = self.fontMetrics()
        labels = [metrics.elidedText(name, Qt.ElideMiddle, _LABEL_WIDTH) for name in names]
        self.bars.setOpts(y=np.arange(len(names)), width=np.array(percents))
        axis = self.getAxis("left")
        axis.setTicks([list(enumerate(labels))])
        axis.setWidth(max(map(metrics.horizontalAdvance, labels), default=0) + 40)
        some = len(names) < len(importances)
        axis.setLabel(f"Top {len(names)} of {len(importances):,} features" if some else "Feature")
        self.setXRange(0, 1.05 * max(percents, default=0) or 100, padding=0)
        self.setYRange(-0.6, max(len(names), 4) - 0.4, padding=0)

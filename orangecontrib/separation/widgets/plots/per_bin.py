"""One measure in each bin of a column."""

from html import escape

import numpy as np
import pyqtgraph as pg
from AnyQt.QtGui import QColor

from ...learners.cuts.performance import Performance
from .base import Plot

_MOST_LABELS = 6


class PerBinPlot(Plot):
    """A point with its error bar for each model and bin."""

    def __init__(self) -> None:
        super().__init__("Bin", "AUC")
        self.showGrid(False, True, 0.12)
        self.add_legend((10, 4)).setColumnCount(3)

    def show_measure(
        self, measure: str, column: str, models: list[tuple[list[Performance], QColor]]
    ) -> None:
        """Draw the measure in place of all that is shown. The models share their bins."""
        self.clear()
        self.setLabel("bottom", escape(column or "Bins of the column that you choose"))
        self.setLabel("left", measure)
        labels = list(dict.fromkeys(row.bin for rows, _ in models for row in rows))
        positions = {label: position for position, label in enumerate(labels)}
        for number, (rows, colour) in enumerate(models):
            offset = 0.3 * (number - (len(models) - 1) / 2) / len(models)
            points = np.array([(positions[row.bin], *row.measures[measure]) for row in rows])
            x, y, error = points[np.isfinite(points).all(axis=1)].T
            if not len(x):
                continue
            pen = pg.mkPen(colour, width=1.5)
            self.addItem(pg.ErrorBarItem(x=x + offset, y=y, height=2 * error, pen=pen))
            name = escape(rows[0].model) if len(models) > 1 else None
            style = {"symbol": "o", "symbolSize": 7, "symbolBrush": colour, "symbolPen": None}
            self.plot(x + offset, y, pen=pg.mkPen(colour), name=name, **style)
        ticks = list(enumerate(labels))[:: max(1, -(-len(labels) // _MOST_LABELS))]
        self.getAxis("bottom").setTicks([ticks, []])
        low, high = self.getViewBox().childrenBounds()[1] or (0, 1)
        self.setYRange(low, high + 0.15 * (high - low))  # Leaves room for the legend.
        self.setXRange(-0.5, max(len(labels), 1) - 0.5, padding=0)

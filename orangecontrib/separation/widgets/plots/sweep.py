"""A sweep's measure against one parameter, with error bars."""

from html import escape
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor
from Orange.data import Table

from ...learners.experiments.results import DATA, LEARNER, SIZE, factors_of, summarize_sweep
from ...learners.experiments.scores import FIT_TIME
from .base import Plot, series_colours

MOST_LINES, MOST_CHOSEN_LINES = 8, 16
_LEGEND_LETTERS = 70
_MOST_TICKS = 12
_LOGARITHMIC_FROM = 20


def _text(value: Any) -> str:
    return value if isinstance(value, str) else f"{value:.10g}"


def _line_name(names: list[str], values: np.ndarray) -> str:
    return ", ".join(
        value if name in (LEARNER, DATA) else f"{name}={_text(value)}"
        for name, value in zip(names, values, strict=True)
        if not pd.isna(value)
    )


def _line_count(results: Table, names: list[str]) -> int:
    return len(pd.DataFrame({name: results.get_column(name) for name in names}).drop_duplicates())


class SweepPlot(Plot):
    """Means over the folds with their standard errors.

    A learner that wasn't swept over the horizontal parameter is a dashed line.
    """

    def __init__(self) -> None:
        super().__init__(LEARNER, "AUC")
        # Below the axes, the legend hides no point.
        self.legend = pg.LegendItem(labelTextColor=self.text_colour(), verSpacing=-6)
        self.getPlotItem().layout.addItem(self.legend, 4, 1)
        self.clear_lines()

    def clear_lines(self) -> None:
        self.clear()
        self.setTitle(None)
        self.legend.clear()
        self.legend.setFixedHeight(0)
        self.getAxis("bottom").setTicks([[]])

    def show_results(self, results: Table, measure: str, across: str, group: str | None) -> None:
        """Draw a line for each value of ``group``; with None, for each setting that fits in."""
        self.clear_lines()
        self.setLabel("left", f"{measure} (s)" if measure == FIT_TIME else measure)
        self.setLabel("bottom", "Training size" if across == SIZE else escape(across))
        others = [name for name in factors_of(results) if name != across]
        others.sort(key=lambda name: name not in (DATA, LEARNER))
        names = [group] if group in others else others
        most = MOST_CHOSEN_LINES if group in others else MOST_LINES
        while _line_count(results, names) > most:
            names = names[:-1]
        if pooled := [name for name in others if name not in names]:
            self.setTitle(escape(f"Averaged over {', '.join(pooled)}"), color=self.text_colour())
        summary = summarize_sweep(results, measure, [*names, across])
        x = self._positions(summary[across])
        labels = [_line_name(names, row) for row in summary[names].to_numpy(object)]
        lines = summary.assign(x=x).groupby(np.array(labels), sort=False)
        columns = max(1, min(4, _LEGEND_LETTERS // (max(map(len, labels)) + 8)))
        self.legend.setColumnCount(columns)
        for (label, points), colour in zip(lines, series_colours(), strict=False):
            if (item := self._draw(points, colour, summary[across].dtype == float)) and label:
                self.legend.addItem(item, escape(label))
        self.legend.setFixedHeight(8 + 19 * -(-len(self.legend.items) // columns))
        self.enableAutoRange(y=True)

    def _positions(self, values: pd.Series) -> np.ndarray:
        """Place the values and label the axis: by rank, linearly, or over decades by logarithm."""
        if values.dtype == float:
            numbers = values.to_numpy()
            wide = 0 < _LOGARITHMIC_FROM * values.min() <= values.max()
            x = np.log10(numbers) if wide else numbers
        else:
            x = values.cat.codes.where(values.notna()).to_numpy(float)
        ticks = sorted({(at, _text(v)) for at, v in zip(x, values, strict=True) if np.isfinite(at)})
        shown = ticks[:: 1 + len(ticks) // _MOST_TICKS]
        letters = max(8, _LEGEND_LETTERS * 3 // 4 // max(1, len(shown)))
        wrapped = [(at, fill(text, letters, max_lines=3, placeholder="…")) for at, text in shown]
        self.getAxis("bottom").setTicks([wrapped])
        rows = max((text.count("\n") + 1 for _, text in wrapped), default=1)
        self.getAxis("bottom").setHeight((rows + 1) * self.fontMetrics().height() + 10)
        if ticks:
            low, high = ticks[0][0], ticks[-1][0]
            margin = (0.06 * (high - low) if values.dtype == float else 0) or 0.5
            self.setXRange(low - margin, high + margin, padding=0)
        return x

    def _draw(self, points: pd.DataFrame, colour: QColor, joined: bool) -> Any:
        points = points.dropna(subset="mean").sort_values("x")
        placed, item = points.dropna(subset="x"), None
        for level in points["mean"][points["x"].isna()]:
            dashed = pg.mkPen(colour, width=2, style=Qt.DashLine)
            item = self.plot(self.viewRange()[0], [level, level], pen=dashed)
        if len(placed):
            x, y = placed["x"].to_numpy(), placed["mean"].to_numpy()
            pen = pg.mkPen(colour, width=2)
            beam = 0.012 * np.ptp(self.viewRange()[0])
            height = 2 * placed["error"].fillna(0).to_numpy()
            self.addItem(pg.ErrorBarItem(x=x, y=y, height=height, beam=beam, pen=colour))
            symbol = {"symbol": "o", "symbolSize": 7, "symbolBrush": colour, "symbolPen": colour}
            item = self.plot(x, y, pen=pen if joined else None, **symbol)
        return item

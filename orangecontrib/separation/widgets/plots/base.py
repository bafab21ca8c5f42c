"""The look that all plots share."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QSize
from AnyQt.QtGui import QColor, QPalette
from Orange.data import DiscreteVariable
from Orange.widgets.visualize.utils.plotutils import PlotWidget

ACCENT = QColor(230, 126, 34)
#: For models and settings. Orange's own palette has a yellow and a green that vanish on white.
_SERIES = (
    *("#2a85d0", "#e67e22", "#2ca05a", "#d8434e", "#9668c8", "#17a8b5", "#d867b5", "#8a8a8a"),
    *("#a8a020", "#a0654a", "#5f6fe0", "#e0a800", "#5fb89a", "#b03a78", "#6f9a2a", "#6a8aa8"),
)


def series_colours() -> Iterator[QColor]:
    """Colours for lines that stand for no class, legible in the light and the dark style."""
    return cycle(map(QColor, _SERIES))


def class_colour(variable: DiscreteVariable, index: int) -> QColor:
    """The colour that Orange gives to a class everywhere else."""
    return QColor(*(int(part) for part in variable.colors[index]))


class Plot(PlotWidget):
    """A plot with labelled axes that follows the light or dark style."""

    def __init__(self, bottom: str, left: str, **kwargs: Any) -> None:
        super().__init__(enableMenu=False, **kwargs)
        self.setAntialiasing(True)
        self.getPlotItem().setContentsMargins(6, 10, 12, 6)
        self.hideButtons()
        self.setMouseEnabled(False, False)
        for side, label in (("bottom", bottom), ("left", left)):
            self.setLabel(side, label)
            self.getAxis(side).enableAutoSIPrefix(False)

    def sizeHint(self) -> QSize:
        return QSize(420, 300)

    def text_colour(self) -> QColor:
        """The colour for lines and labels that belong to no class."""
        return self.palette().color(QPalette.Text)

    def mark_decades(self, least: int, most: int) -> None:
        """Label the horizontal axis, on which logarithms are drawn, with powers of ten."""
        decades = range(least, most + 1)
        major = [(power, f"{10.0**power:g}") for power in decades]
        minor = [(power + np.log10(step), "") for power in decades[:-1] for step in range(2, 10)]
        self.getAxis("bottom").setTicks([major, minor])

    def add_legend(self, offset: tuple[int, int] = (-10, 10)) -> pg.LegendItem:
        """Show a legend of the named items, by default in the top right corner."""
        return self.addLegend(offset=offset, labelTextColor=self.text_colour())

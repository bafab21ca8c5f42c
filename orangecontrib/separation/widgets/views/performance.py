"""The main area of Separation Performance: the table of measures above three plots."""

from itertools import starmap
from typing import Any

from AnyQt.QtGui import QColor
from AnyQt.QtWidgets import QTabWidget, QWidget

from ...core.measures import Estimate
from ...learners.cuts.comparing import Comparison
from ...learners.cuts.performance import ACCEPTANCES
from ..plots.base import series_colours
from ..plots.per_bin import PerBinPlot
from ..plots.roc import Outline, QPlot, RocPlot
from .figures import FiguresView

_HEADER = (
    *("Model", "AUC"),
    *(f"Efficiency\nat {acceptance}" for acceptance in ACCEPTANCES),
    *("Background\nkept", "Best Q", "Precision", "Significance"),
)
_DIGITS = {"AUC": 4, "Background kept": 4, "Best Q": 2, "Precision": 5, "Significance": 2}


def _cell(measure: str, estimate: Estimate) -> str:
    return f"{estimate:.{_DIGITS.get(measure, 3)}f}".replace(" ± ", "\n± ")


def _coloured(things: list[Any]) -> list[tuple[Any, QColor]]:
    return list(zip(things, series_colours(), strict=False))


class PerformanceView:
    """Each model has one colour in all plots."""

    def __init__(self, area: QWidget) -> None:
        self.scores = FiguresView(_HEADER)
        self.roc_plot, self.q_plot, self.bin_plot = RocPlot(), QPlot(), PerBinPlot()
        self.tabs = QTabWidget(minimumWidth=400)
        self.tabs.addTab(self.roc_plot, "ROC Curve")
        self.tabs.addTab(self.q_plot, "Q Factor")
        self.tabs.addTab(self.bin_plot, "Per Bin")
        area.layout().addWidget(self.scores)
        area.layout().addWidget(self.tabs)

    def show_models(self, comparison: Comparison | None, outlines: list[Outline]) -> None:
        """Fill the table and draw the curves."""
        rows = [] if comparison is None else comparison.overall
        self.scores.show_rows([[row.model, *starmap(_cell, row.measures.items())] for row in rows])
        self.roc_plot.show_curves(_coloured(outlines))
        self.q_plot.show_curves(_coloured(outlines))

    def show_bins(self, comparison: Comparison | None, measure: str) -> None:
        """Draw one measure per bin."""
        column, per_bin = ("", []) if comparison is None else comparison[1:3]
        self.bin_plot.show_measure(measure, column, _coloured(per_bin))

"""What Recall Chooser shows of a cut."""

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QLabel, QWidget
from Orange.widgets import gui

from ...core.measures import OperatingPoint
from ...learners.cuts.choosing import BinCut
from ...learners.cuts.signal import signal_index
from ..controls.form import Form
from ..plots.base import class_colour
from ..plots.roc import RocPlot
from ..plots.scores import ScorePlot
from ..tasks.cut import Chosen
from .figures import FiguresView

_FIGURES = ("Cut", "Recall", "Background kept", "Q factor")


def figures(cut: str, kept: OperatingPoint) -> dict[str, str]:
    """A cut and what it keeps, as labelled text."""
    texts = cut, f"{kept.recall:.1%}", f"{kept.background:.2%}", f"{kept.q:.2f}"
    return dict(zip(_FIGURES, texts, strict=True))


def _bin_row(one: BinCut) -> list[str]:
    cut = f"{one.cut:.4g}" if one.is_own else f"{one.cut:.4g} (of all bins)"
    return [one.label, f"{one.n_signal:,}", *figures(cut, one.kept).values()]


class CutView:
    """The figures in ``form``, and in ``area`` the two plots above a table of the bins."""

    def __init__(self, form: Form, area: QWidget) -> None:
        self.labels = {name: form.add(name, QLabel(textFormat=Qt.PlainText)) for name in _FIGURES}
        self.roc_plot, self.score_plot = RocPlot(), ScorePlot()
        self.bins = FiguresView(("Bin", "Signal events", *_FIGURES))
        plots = gui.hBox(area)
        for plot in (self.roc_plot, self.score_plot):
            plot.setMinimumWidth(230)
            plots.layout().addWidget(plot)
        area.layout().addWidget(self.bins)

    def clear(self) -> None:
        """Show no cut."""
        self.roc_plot.show_curves([])
        self.score_plot.clear()
        self.bins.show_rows([])
        self.bins.hide()
        for label in self.labels.values():
            label.setText("–")

    def show_cut(self, chosen: Chosen) -> None:
        """Fill the view, which is clear."""
        choice = chosen.choice
        threshold, target = choice.threshold, choice.threshold.target
        self.score_plot.show_scores(chosen.histograms, threshold)
        if chosen.outline is not None:
            colour = class_colour(target, signal_index(target, threshold.signal))
            self.roc_plot.show_curves([(chosen.outline, colour)])
            self.roc_plot.mark(choice.kept)
        for name, text in figures(threshold.rule, choice.kept).items():
            self.labels[name].setText(text)
        self.bins.show_rows([_bin_row(one) for one in choice.bins])
        self.bins.setVisible(bool(choice.bins))

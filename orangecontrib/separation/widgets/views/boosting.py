"""The main area of the boosting widgets."""

from AnyQt.QtWidgets import QWidget

from ...core.boosting.loop import Round
from ...learners.boosting.model import Ada2BoostModel
from ..plots.importances import ImportancesPlot
from ..plots.learning_curve import LearningCurvePlot
from .text import text_label


def model_text(model: Ada2BoostModel) -> str:
    """The model in a sentence."""
    members = f"{model.size:,} {'member' if model.has_base else 'tree'}{'s' * (model.size > 1)}"
    points = [p for p in model.curve if p.auc is not None and p.members <= model.size]
    quality = f"; {_auc_text(points[-1])}" if points else ""
    return f"{members} from {model.events_used:,} events{quality}."


def _auc_text(point: Round) -> str:
    return f"{'held-out' if point.held_out else 'training'} AUC {point.auc:.4f}"


class BoostingView:
    """A line of text above the learning curve and the importances."""

    def __init__(self, area: QWidget) -> None:
        self.summary = text_label(area)
        self.curve_plot, self.importances_plot = LearningCurvePlot(), ImportancesPlot()
        self.curve_plot.setMinimumWidth(420)
        for plot in (self.curve_plot, self.importances_plot):
            area.layout().addWidget(plot)

    def show_text(self, text: str) -> None:
        """Say why there is nothing to draw."""
        self.summary.setText(text)
        self.curve_plot.show_curve([])
        self.importances_plot.show_importances({})

    def show_rounds(self, curve: list[Round]) -> None:
        """Draw a fit that is under way."""
        self.curve_plot.show_curve(curve)
        point = curve[-1]
        self.summary.setText("Fitting…" if point.auc is None else f"Fitting: {_auc_text(point)}.")

    def show_model(self, model: Ada2BoostModel, importances: dict[str, float]) -> None:
        """Draw a finished fit."""
        self.summary.setText(model_text(model))
        self.curve_plot.show_curve(model.curve, model.size)
        self.importances_plot.show_importances(importances)

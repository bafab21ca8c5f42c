"""The main area of Parameter Sweep: the plot with its choices, above the table of jobs."""

from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QComboBox, QHBoxLayout, QLabel, QSplitter, QVBoxLayout, QWidget
from Orange.base import Learner
from Orange.data import Table

from ...learners.experiments.results import LEARNER, factors_of
from ...learners.experiments.scores import MEASURES
from ...learners.experiments.sweeps import Sweep
from ..plots.sweep import SweepPlot
from .sweep_jobs import JobTable

EACH_SETTING = "Setting"
_LABELS = {"plot_measure": "Show", "plot_across": "against", "plot_group": "for each"}


class SweepView(QSplitter):
    """Keeps its choices, by name, in the widget's settings ``plot_measure`` and so on."""

    def __init__(self, widget: Any) -> None:
        super().__init__(Qt.Vertical, childrenCollapsible=False)
        self._widget = widget
        self._results: Table | None = None
        self.plot, self.jobs = SweepPlot(), JobTable()
        self.best = QLabel(textFormat=Qt.PlainText, wordWrap=True)
        self.choices: dict[str, QComboBox] = {}
        row = QHBoxLayout()
        for setting, label in _LABELS.items():
            box = self.choices[setting] = QComboBox(minimumContentsLength=8)
            box.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
            box.textActivated.connect(lambda text, setting=setting: self._choose(setting, text))
            row.addWidget(QLabel(label))
            row.addWidget(box, 1)
        upper = QWidget()
        layout = QVBoxLayout(upper)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(row)
        layout.addWidget(self.plot, 1)
        layout.addWidget(self.best)
        self.addWidget(upper)
        self.addWidget(self.jobs)
        self.setSizes([4200, 1800])
        self.show_sweep(None, None)

    def show_sweep(self, plan: Sweep | None, results: Table | None) -> None:
        """Show a sweep as far as it has come, or nothing."""
        if plan is None or plan is not self.jobs.jobs.plan:
            factors = [] if results is None else factors_of(results)
            self._offer("plot_measure", list(MEASURES))
            self._offer("plot_across", factors or [LEARNER])
            self._offer("plot_group", [EACH_SETTING, *factors])
            self.show_best(None)
        self._results = results
        self.jobs.show_plan(plan)
        self._draw()

    def show_best(self, learner: Learner | None) -> None:
        self.best.setText(f"Best: {learner}" if learner else "")

    def _offer(self, setting: str, names: list[str]) -> None:
        box = self.choices[setting]
        box.clear()
        box.addItems(names)
        box.setCurrentText(getattr(self._widget, setting))

    def _choose(self, setting: str, name: str) -> None:
        setattr(self._widget, setting, name)
        self._draw()

    def _draw(self) -> None:
        if self._results is None:
            self.plot.clear_lines()
        else:
            self.plot.show_results(self._results, *(b.currentText() for b in self.choices.values()))

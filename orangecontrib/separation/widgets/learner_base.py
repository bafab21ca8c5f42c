"""What the widgets that send a Learner and a Model share."""

from collections.abc import Callable
from typing import Any

from Orange.base import Learner, Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..core.errors import InputError
from .base import SeparationWidget
from .tasks.job import Job


class LearnerWidget(SeparationWidget, openclass=True):
    """Sends its learner at once, and a model when the fit in the background is done.

    A subclass adds its controls in ``add_controls``, with ``settings_changed`` as their
    callback, and implements ``create_learner``. Unlike Orange's ``OWBaseLearner``, this
    neither blocks the canvas nor puts the training table into the model.
    """

    class Inputs:
        data = Input("Data", Table)

    class Outputs:
        learner = Output("Learner", Learner, dynamic=False, default=True)
        model = Output("Model", Model, dynamic=False)

    learner_name = Setting("", schema_only=True)
    auto_apply = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self.learner: Any = None
        self.model: Any = None
        self._name_edit = gui.lineEdit(
            self.controlArea, self, "learner_name", box="Name", callback=self.settings_changed
        )
        self.add_controls()
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_apply", commit=self.commit)
        self.commit.now()

    def add_controls(self) -> None:
        """Build the controls and the main area."""

    def default_learner_name(self) -> str:
        """The learner's name unless the user types one."""
        return self.name

    def create_learner(self) -> Learner | None:
        """The learner that the settings and inputs describe; None if an input is lacking."""
        raise NotImplementedError

    def fit_task(self) -> Callable[[Job], Model] | None:
        """What fits ``self.learner`` in the background; None while there is no data."""
        learner, data = self.learner, self.data
        if data is None:
            return None
        return lambda job: learner.fit_with(learner.fit_table, data, job)

    def may_wait_for_compiler(self) -> bool:
        """Its learner may be fitted elsewhere, as in Test and Score, which can't tell."""
        return True

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    def handleNewSignals(self) -> None:
        self.commit.now()

    def settings_changed(self) -> None:
        self.commit.deferred()

    @gui.deferred
    def commit(self) -> None:
        self.reset()
        self._name_edit.setPlaceholderText(self.default_learner_name())
        self.learner = self.model = None
        self.clear_outputs()
        try:
            self.learner = self.create_learner()
        except InputError as error:
            self.fail(error)
        if self.learner is None:
            return
        self.learner.name = self.learner_name or self.default_learner_name()
        self.Outputs.learner.send(self.learner)
        if task := self.fit_task():
            self.run(task)

    def clear_outputs(self) -> None:
        super().clear_outputs()
        self.Outputs.learner.send(self.learner)

    def on_done(self, model: Any) -> None:
        self.model = model
        self.show_notes(model.notes)
        self.Outputs.model.send(model)

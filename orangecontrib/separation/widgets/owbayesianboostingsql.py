"""The Bayesian Boosting (SQL) widget."""

from typing import Any

from Orange.base import Learner, Model
from Orange.data import Domain, Table
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..core.boosting.loop import Report
from ..core.trees.options import MOST_ITERATIONS
from ..events.source import EventSource
from ..learners.boosting.model import Ada2BoostModel
from ..learners.boosting.resampling import MOST_WORKING_SET_SIZE, ResamplingBoostLearner
from .base import icon
from .boosting_base import BoostingWidget
from .controls.form import Form
from .tasks.boosting import Fit
from .tasks.job import Job

_ROWS_FOR_IMPORTANCES = 2000


class OWBayesianBoostingSQL(BoostingWidget):
    name = "Bayesian Boosting (SQL)"
    description = "Boost on working sets drawn from more events than fit in memory."
    icon = icon("bayesian-boosting-sql")
    priority = 20
    keywords = "bayesian boosting (sql), vlds, ada2boost, resampling, database, large data"
    settings_version = 1

    class Inputs(BoostingWidget.Inputs):
        source = Input("Event Source", EventSource, default=True)

    class Outputs:
        # Only the model has learnt from the source, so a new link takes that if it can.
        learner = Output("Learner", Learner, dynamic=False)
        model = Output("Model", Model, dynamic=False, default=True)
        training_log = Output("Training Log", Table, explicit=True)

    class Warning(BoostingWidget.Warning):
        rows_selected = Msg(
            "Data has {:,} of the Sample's {:,} rows, but training draws from all of the source's "
            "events.\nOnly changes to columns are repeated. To select rows, use the filter in "
            "Event Source."
        )

    working_set_size = Setting(0)
    new_sample_interval = Setting(0)
    equal_classes = Setting(False)
    fresh_estimates = Setting(True)
    weighted_draws = Setting(True)

    def __init__(self) -> None:
        self.source: EventSource | None = None
        super().__init__()

    def add_controls(self) -> None:
        form = Form(self, "Working sets", self.settings_changed)
        form.number("Size", "working_set_size", 0, MOST_WORKING_SET_SIZE, 1000, automatic=True)
        form.number(
            "New sample interval", "new_sample_interval", 0, MOST_ITERATIONS, automatic=True
        )
        form.check("Equal classes", "equal_classes")
        super().add_controls()
        self.base_form.check("Fresh estimates", "fresh_estimates")
        self.base_form.check("Weighted draws", "weighted_draws")

    @Inputs.source
    def set_source(self, source: EventSource | None) -> None:
        self.source = source

    def training_domain(self) -> Domain:
        if self.data is None and self.source is not None and self.source.last_opened:
            return self.source.last_opened.domain
        return super().training_domain()

    def learner_options(self) -> dict[str, Any]:
        options = super().learner_options() | {
            "working_set_size": self.working_set_size or None,
            "new_sample_interval": self.new_sample_interval or None,
            "equal_classes": self.equal_classes,
        }
        if self.base_learner is not None:
            options |= {
                "fresh_estimates": self.fresh_estimates,
                "weighted_draws": self.weighted_draws,
            }
        return options

    def create_learner(self) -> ResamplingBoostLearner:
        derived = None if self.source is None or self.data is None else self.data.domain
        return ResamplingBoostLearner(**self.learner_options(), derived_domain=derived)

    def boosting_fit(self) -> Fit | None:
        learner, source, data = self.learner, self.source, self.data
        if source is None:
            return super().boosting_fit()
        if data is not None and len(data) < data.attributes.get("sample_rows", 0):
            self.Warning.rows_selected(len(data), data.attributes["sample_rows"])

        def fit(job: Job, watch: Report) -> tuple[Ada2BoostModel, Table | None]:
            model = learner.fit_source(source, job, watch)
            return model, source.draw(_ROWS_FOR_IMPORTANCES) if model.has_base else None

        return fit

    def send_report(self) -> None:
        if self.source is not None:
            settings = self.source.settings
            facts = ("Location", settings.location), ("Filter", settings.row_filter or "")
            self.report_facts(facts, "Event source")
        super().send_report()

"""The Fuzzy Bayesian Boosting widget."""

from Orange.preprocess.preprocess import Preprocess
from Orange.widgets.widget import Input

from ..learners.boosting.learner import Ada2BoostLearner
from .base import icon
from .boosting_base import BoostingWidget


class OWFuzzyBayesianBoosting(BoostingWidget):
    name = "Fuzzy Bayesian Boosting"
    description = "Boost the built-in trees, or any learner that you connect."
    icon = icon("fuzzy-bayesian-boosting")
    priority = 10
    keywords = "fuzzy bayesian boosting, bayesian boosting, ada2boost, adaboost, gradient boosting"
    settings_version = 1

    class Inputs(BoostingWidget.Inputs):
        preprocessor = Input("Preprocessor", Preprocess)

    def __init__(self) -> None:
        self.preprocessor: Preprocess | None = None
        super().__init__()

    @Inputs.preprocessor
    def set_preprocessor(self, preprocessor: Preprocess | None) -> None:
        self.preprocessor = preprocessor

    def create_learner(self) -> Ada2BoostLearner:
        return Ada2BoostLearner(**self.learner_options(), preprocessors=self.preprocessor)

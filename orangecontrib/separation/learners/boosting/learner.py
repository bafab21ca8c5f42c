"""Ada²Boost on a table in memory."""

from dataclasses import replace
from secrets import randbits
from typing import Any

from Orange.base import Learner
from Orange.data import DiscreteVariable, Domain, Table

from ...core.boosting.ensemble import fit_ada2
from ...core.boosting.loop import Report, Round
from ...core.boosting.options import Ada2Options
from ...core.errors import InputError, quoted
from ...core.giveaway import giveaway_notes
from ...core.labelled import Labelled
from ...core.progress import Progress
from ..base import SeparationLearner
from ..cuts.signal import default_signal, signal_index
from ..tables import training_events
from .members import OrangeBase, working_set_of
from .model import Ada2BoostModel


class Reporter:
    """Turns the loop's rounds into progress, and hands them on to whoever draws them."""

    def __init__(self, progress: Progress, watch: Report | None) -> None:
        self._progress, self._watch, self._done = progress, watch, 0.0
        self.held_out = True

    def __call__(self, point: Round) -> None:
        self._done = max(self._done, point.members / point.planned)
        self.heartbeat()
        if self._watch:
            self._watch(point if self.held_out else replace(point, held_out=False))

    def heartbeat(self, done: float = 0, message: str = "", /) -> None:
        """Give the user a chance to cancel within a member."""
        self._progress(self._done, message)


class Ada2BoostLearner(SeparationLearner):
    """Boosts the built-in trees, or any learner by Ada²Boost (RapidMiner's Bayesian Boosting).

    An option that is None is chosen from the data. The built-in trees take ``iterations``,
    ``effort``, ``rescale_label_priors``, ``learning_rate``, ``smoothing`` and ``random_state``,
    and refuse the rest.

    Args:
        base_learner: Fits the members. None means the built-in trees.
        iterations: The number of members. If it is given, nothing stops early.
        effort: "fast", "balanced" or "thorough".
        fuzzy_partition_sizes: Count a member's contingency table by its confidences.
        fuzzy_reweighting: Reweight and predict by its confidences.
        rescale_label_priors: Start with equal weight in all classes.
        allow_marginal_skews: Let the reweighting change the total weight of a partition.
        use_subset_for_training: Fit each member on this share, and its factors on the rest.
        learning_rate: Shrinks each member's effect.
        smoothing: A pseudo-count. With 0, whatever is left automatic is as in RapidMiner.
        random_state: The seed. None takes a new one for each fit.
        partition_threshold: Of two classes, a member's hard vote is for the signal from this
            confidence on.
        signal: The class that ``partition_threshold`` refers to. None guesses it by its name.
    """

    __returns__ = Ada2BoostModel

    def __init__(
        self,
        base_learner: Learner | None = None,
        iterations: int | None = None,
        effort: str = "balanced",
        fuzzy_partition_sizes: bool | None = None,
        fuzzy_reweighting: bool | None = None,
        rescale_label_priors: bool = False,
        allow_marginal_skews: bool = True,
        use_subset_for_training: float | None = None,
        learning_rate: float | None = None,
        smoothing: float | None = None,
        random_state: int | None = 0,
        partition_threshold: float = 0.5,
        signal: str | None = None,
        preprocessors: Any = None,
    ) -> None:
        super().__init__(preprocessors)
        self.name = "Fuzzy Bayesian Boosting"
        self.base_learner = base_learner
        self.iterations = iterations
        self.effort = effort
        self.fuzzy_partition_sizes = fuzzy_partition_sizes
        self.fuzzy_reweighting = fuzzy_reweighting
        self.rescale_label_priors = rescale_label_priors
        self.allow_marginal_skews = allow_marginal_skews
        self.use_subset_for_training = use_subset_for_training
        self.learning_rate = learning_rate
        self.smoothing = smoothing
        self.random_state = random_state
        self.partition_threshold = partition_threshold
        self.signal = signal
        self.checked_options()

    @property
    def truncates_exactly(self) -> bool:
        """Whether ``model.truncated(k)`` is the model that a fit of k iterations gives."""
        same_rate = self.base_learner is not None or self.learning_rate is not None
        return self.iterations is not None and self.random_state is not None and same_rate

    def checked_options(self) -> Ada2Options:
        """The options for one fit. Raises ``InputError`` for one that is wrong or doesn't apply."""
        options = Ada2Options(
            iterations=self.iterations,
            effort=self.effort,
            rescale_label_priors=self.rescale_label_priors,
            learning_rate=self.learning_rate,
            smoothing=self.smoothing,
            seed=randbits(31) if self.random_state is None else self.random_state,
            fuzzy_partition_sizes=self.fuzzy_partition_sizes,
            fuzzy_reweighting=self.fuzzy_reweighting,
            partition_threshold=self.partition_threshold,
            allow_marginal_skews=self.allow_marginal_skews,
            use_subset_for_training=self.use_subset_for_training,
        )
        if self.base_learner is None:
            if refused := self._needing_base(options):
                raise InputError(
                    f"The built-in trees don't take {quoted(refused)}. "
                    "Give a base learner, or leave the default."
                )
        elif not isinstance(self.base_learner, Learner):
            raise InputError(
                f"The base learner must be an Orange learner, not {self.base_learner!r}."
            )
        return options

    def _needing_base(self, options: Ada2Options) -> list[str]:
        return options.needing_base()

    def _signal_index(self, target: DiscreteVariable) -> int:
        return signal_index(target, default_signal(target) if self.signal is None else self.signal)

    def fit_table(
        self, data: Table, progress: Progress, watch: Report | None = None
    ) -> Ada2BoostModel:
        """Fit on rows whose target is known. ``watch`` hears each point of the learning curve."""
        options, report = self.checked_options(), Reporter(progress, watch)
        events = training_events(data)
        ensemble: Any
        if self.base_learner is None:
            from ...core.trees.fit import fit_trees

            ensemble = fit_trees(events, options, report)
        else:
            totals = events.class_weights()
            ensemble = fit_ada2(
                working_set_of(data, events),
                totals / totals.sum(),
                OrangeBase(self.base_learner, report.heartbeat),
                options,
                self._signal_index(data.domain.class_var),
                report,
            )
        return model_of(data.domain, ensemble, events)


def model_of(domain: Domain, ensemble: Any, events: Labelled) -> Ada2BoostModel:
    """The model, with notes on the features that give the label of ``events`` away."""
    model = Ada2BoostModel(domain, ensemble)
    model.notes = giveaway_notes(events, [variable.name for variable in domain.attributes])
    return model

"""Boosting on working sets that are drawn anew, from more events than fit in memory."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from Orange.base import Learner
from Orange.data import Domain, Table

from ...core.boosting.ensemble import VALIDATION_SIZE, fit_ada2_on_draws
from ...core.boosting.loop import Report
from ...core.boosting.options import Ada2Options
from ...core.errors import InputError, check_count
from ...core.labelled import Labelled
from ...core.progress import Progress, silent
from ..tables import labelled_of, target_problem, training_events
from .learner import Ada2BoostLearner, Reporter, model_of
from .members import OrangeBase, working_set_of
from .model import Ada2BoostModel

if TYPE_CHECKING:
    from .draws import Draws

MOST_WORKING_SET_SIZE = 10_000_000
WORKING_SET_SIZE, NEW_SAMPLE_INTERVAL = 4000, 2
_TREES_VALIDATION_SIZE = 50_000
_PREPROCESSING_SAMPLE = 50_000
_PROBE_SIZE = 2000
_TREES_UNCHECKED, _MEMBERS_UNCHECKED = 200, 30


class ResamplingBoostLearner(Ada2BoostLearner):
    """VLDS-Ada²Boost, RapidMiner's Bayesian Boosting (SQL). Call it on an event source or a table.

    It takes the options of ``Ada2BoostLearner``, and these. None is chosen from the data.

    Args:
        working_set_size: The number of events that a member learns from.
        new_sample_interval: The number of members after which a new working set is drawn.
        fresh_estimates: Estimate the factors on a second working set that shares no event with
            the first. Only with a base learner.
        weighted_draws: Draw four times as many events, and keep them in proportion to their
            boosting weights. Only with a base learner.
        equal_classes: Train as if the classes were equally frequent.
        derived_domain: The domain of the source's sample after some steps, such as new features
            and preprocessing. Every draw from a source goes through the same steps.
    """

    accepts_sources = True

    def __init__(
        self,
        base_learner: Learner | None = None,
        iterations: int | None = None,
        working_set_size: int | None = None,
        new_sample_interval: int | None = None,
        fresh_estimates: bool = True,
        weighted_draws: bool = True,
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
        equal_classes: bool = False,
        derived_domain: Domain | None = None,
        preprocessors: Any = None,
    ) -> None:
        self.working_set_size = working_set_size
        self.new_sample_interval = new_sample_interval
        self.fresh_estimates = fresh_estimates
        self.weighted_draws = weighted_draws
        self.equal_classes = equal_classes
        self.derived_domain = derived_domain
        super().__init__(
            base_learner,
            iterations,
            effort,
            fuzzy_partition_sizes,
            fuzzy_reweighting,
            rescale_label_priors,
            allow_marginal_skews,
            use_subset_for_training,
            learning_rate,
            smoothing,
            random_state,
            partition_threshold,
            signal,
            preprocessors,
        )
        self.name = "Bayesian Boosting (SQL)"

    def checked_options(self) -> Ada2Options:
        if self.working_set_size is not None:
            check_count("working_set_size", self.working_set_size, 10, MOST_WORKING_SET_SIZE)
        if self.new_sample_interval is not None:
            check_count("new_sample_interval", self.new_sample_interval)
        return super().checked_options()

    def _needing_base(self, options: Ada2Options) -> list[str]:
        off = [name for name in ("fresh_estimates", "weighted_draws") if not getattr(self, name)]
        return [*options.needing_base(), *off]

    def fit_table(
        self, data: Table, progress: Progress, watch: Report | None = None
    ) -> Ada2BoostModel:
        """Fit on draws from these rows, and from no others."""
        from .draws import Draws, TableSource

        own_draws = self.working_set_size or self.new_sample_interval or self.equal_classes
        if self.base_learner is None and not own_draws:
            # The built-in trees draw their working sets from a table by themselves.
            return super().fit_table(data, progress, watch)
        options, events = self.checked_options(), training_events(data)
        source = TableSource(data, events, options.seed)
        draws = Draws(source, data.domain, options.seed, self.equal_classes)
        return self._fit_draws(draws, options, Reporter(progress, watch))

    def fit_source(
        self, source: Any, progress: Progress = silent, watch: Report | None = None
    ) -> Ada2BoostModel:
        """Fit on draws from an ``EventSource``. Its validation events give the learning curve."""
        from .draws import Draws, repeatable

        options, report = self.checked_options(), Reporter(progress, watch)
        domain = source.prepare(report.heartbeat).domain
        if not domain.class_vars:
            raise InputError("The event source has no target. Choose one in Event Source.")
        if self.derived_domain is not None:
            domain = repeatable(self.derived_domain, domain)
        if problem := target_problem(domain):
            raise InputError(problem)
        original_domain = domain
        if any(self.active_preprocessors):
            size = min(_PREPROCESSING_SAMPLE, int(source.class_counts.sum()))
            sample = source.sample(size, options.seed).transform(domain)
            domain = self.preprocess(sample).domain
        draws = Draws(source, domain, options.seed, self.equal_classes)
        model = self._fit_draws(draws, options, report)
        model.original_domain, model.name = original_domain, self.name
        model.row_filter = source.row_filter
        progress(1)
        return model

    def _fit_draws(self, draws: "Draws", options: Ada2Options, report: Reporter) -> Ada2BoostModel:
        probe = draws.table(0, _PROBE_SIZE)
        events = training_events(probe)
        trees = self.base_learner is None
        validation = draws.validation(_TREES_VALIDATION_SIZE if trees else VALIDATION_SIZE)
        notes = []
        if validation is None:
            validation, report.held_out = probe, False
            if options.iterations is None:
                options = replace(
                    options, iterations=_TREES_UNCHECKED if trees else _MEMBERS_UNCHECKED
                )
                notes.append(
                    "Too few events are held out for validation to tell when to stop, so there "
                    f"are {options.iterations} iterations."
                )
        if trees:
            ensemble = self._fit_trees(draws, labelled_of(validation), options, report)
        else:
            ensemble = self._fit_members(draws, validation, events, options, report)
        groups = probe.ids if events.groups is None else events.groups
        model = model_of(probe.domain, ensemble, replace(events, groups=groups))
        model.notes = [*model.notes, *notes]
        model.validated = report.held_out
        model.trained_ids = draws.used_ids()
        model.events_used = len(model.trained_ids)
        return model

    def _fit_trees(
        self, draws: "Draws", validation: Labelled, options: Ada2Options, report: Reporter
    ) -> Any:
        from ...core.trees.fit import fit_trees_on_draws

        return fit_trees_on_draws(
            draws.events,
            validation,
            draws.available,
            options,
            self.working_set_size,
            self.new_sample_interval,
            report,
        )

    def _fit_members(
        self,
        draws: "Draws",
        validation: Table,
        probe: Labelled,
        options: Ada2Options,
        report: Reporter,
    ) -> Any:
        size = self.working_set_size or int(np.clip(draws.available // 2, 10, WORKING_SET_SIZE))
        totals = probe.class_weights()
        return fit_ada2_on_draws(
            lambda number: draws.working_set(
                number, size, self.fresh_estimates, self.weighted_draws
            ),
            lambda events: draws.note_use(events.rows),
            working_set_of(validation, labelled_of(validation)),
            totals / totals.sum(),
            OrangeBase(self.base_learner, report.heartbeat),
            replace(options, use_subset_for_training=options.use_subset_for_training or 1),
            self._signal_index(validation.domain.class_var),
            self.new_sample_interval or NEW_SAMPLE_INTERVAL,
            report,
        )

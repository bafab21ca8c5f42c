"""Fits a model per bin (Helf 2011, chapter 14)."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from Orange.base import Learner
from Orange.data import Domain, Table

from ...core.edges import check_bin_count
from ...core.errors import check_count, quoted
from ...core.executors import job_progress
from ...core.progress import Progress, part_of
from ...core.threads import thread_count, thread_limit
from ..stock import fit_any, trained_ids
from .base import WrappingLearner
from .bin_models import MIN_BIN_SIZE, SAMPLE_SIZE, BinFitter, FittedBin, class_totals, sample_of
from .combined_model import CombinedModel
from .discretization import Discretization, binned_variable
from .jobs import fitting_jobs
from .routing import By, Routing
from .source_bins import bin_sources, source_routing

_ALL = -1


def _fit_rows(shared: tuple[BinFitter, Table, np.ndarray], item: tuple[int, Any]) -> FittedBin:
    (fitter, data, bins), (number, threads) = shared, item
    with thread_limit(threads):
        if number != _ALL:
            return fitter.fit_table(data[np.flatnonzero(bins == number)], job_progress())
        return FittedBin(fit_any(fitter.learner, data, fitter.seed, job_progress(), keep_ids=False))


def _fit_events(shared: tuple[BinFitter, Sequence[Any]], item: tuple[int, Any]) -> FittedBin:
    (fitter, sources), (number, threads) = shared, item
    with thread_limit(threads):
        if number != _ALL:
            return fitter.fit_source(sources[number], job_progress())
        return FittedBin(fitter.fit_on_source(sources[_ALL], job_progress()))


class CombinedLearner(WrappingLearner):
    """Fits ``base_learner`` once per bin and once on all events. Call it on a table or a source.

    ``by`` is a ``Discretization`` or the name of a categorical column. With ``n_bins``, its
    column, which may then be numeric, is binned anew by equal frequency at each fit.
    A bin with fewer than ``min_bin_size`` events, or too few of a class, uses the overall model.
    ``equalize_shares`` shifts each bin's scores to the overall class ratio; by default it does
    unless the features alone decide the bin. ``executor`` is as for ``sweep``.
    """

    name = "Combined Model"
    accepts_sources = True

    def __init__(
        self,
        base_learner: Learner,
        by: By,
        *,
        n_bins: int | None = None,
        min_bin_size: int = MIN_BIN_SIZE,
        equalize_shares: bool | None = None,
        executor: Any = None,
        random_state: int = 0,
    ) -> None:
        super().__init__(base_learner, executor, random_state)
        check_count("The least size of a bin", min_bin_size, 1)
        if n_bins is not None:
            check_bin_count(n_bins)
        self.by, self.n_bins = by, n_bins
        self.min_bin_size, self.equalize_shares = min_bin_size, equalize_shares

    def bin_fitter(self, from_features: bool, weights: np.ndarray) -> BinFitter:
        """What fits the bins of events whose classes have these total weights."""
        wanted = not from_features if self.equalize_shares is None else self.equalize_shares
        overall = weights if wanted and len(weights) > 1 else None
        return BinFitter(self.base_learner, self.min_bin_size, overall, self.random_state)

    def columns(self, domain: Domain) -> list[Any]:
        """What ``by`` divides: for a bin column, the numeric column behind it."""
        if isinstance(self.by, Discretization):
            return self.by.variables(domain)
        if self.by not in domain:
            return [self.by]
        return [binned_variable(domain[self.by]) or domain[self.by]]

    def _bins(self, domain: Domain, sample: Callable[[], Table]) -> By:
        if self.n_bins is None:
            return self.by
        data, columns = sample(), self.columns(domain)
        return Discretization.joined(
            Discretization.equal_frequency(data, column, self.n_bins) for column in columns
        )

    def fit_table(self, data: Table, progress: Progress) -> CombinedModel:
        self.check_table(data)
        routing = Routing(self._bins(data.domain, lambda: data), data)
        _, weights = class_totals(data)
        bins = routing.bins_of(data)
        rows, columns = len(routing.labels) + 1, len(weights)
        cells = bins % rows * columns + (data.Y.astype(np.intp) if columns > 1 else 0)
        counts = np.bincount(cells, minlength=rows * columns).reshape(rows, columns)
        fitter = self.bin_fitter(routing.from_features, weights)
        return self._fit(data.domain, routing, counts, _fit_rows, (fitter, data, bins), progress)

    def fit_source(self, source: Any, progress: Progress) -> CombinedModel:
        """Fit each bin on the part of an ``EventSource`` that lies in it."""
        domain = source.prepare(part_of(progress, 0, 0)).domain
        self.check_domain(domain)
        by = self._bins(domain, lambda: sample_of(source, self.random_state))
        routing = source_routing(by, source, progress)
        sources, counts = bin_sources(routing, source, progress)
        fitter = self.bin_fitter(routing.from_features, source.class_weights)
        shared = fitter, [*sources, source]
        model = self._fit(domain, routing, counts, _fit_events, shared, progress)
        model.name, model.row_filter = self.name, source.row_filter
        ids = [trained_ids(member) for member in (model.overall, *model.members) if member]
        if known := [own for own in ids if own is not None]:
            model.trained_ids = np.unique(np.concatenate(known))
        if counts.sum() > SAMPLE_SIZE and not fitter.takes_sources:
            model.notes = [
                *model.notes,
                f"'{self.base_learner.name}' takes a table, so each model was fitted on up to "
                f"{SAMPLE_SIZE:,} events drawn from its bin. Bayesian Boosting (SQL) uses all.",
            ]
        return model

    def _fit(
        self,
        domain: Domain,
        routing: Routing,
        counts: np.ndarray,
        job: Callable[[Any, Any], FittedBin],
        shared: Any,
        progress: Progress,
    ) -> CombinedModel:
        total = counts.sum()
        sizes = dict(enumerate(counts[:-1].sum(axis=1)))
        whole = [number for number, size in sizes.items() if size == total]
        numbers = [_ALL, *sorted(sizes.keys() - whole, key=lambda n: (-sizes[n], n))]
        # The overall model is half of the work. Local fits share the cores by their size.
        cores = thread_count() if self.executor is None else 0
        work = total + sum(sizes[number] for number in numbers[1:])
        items = [(n, int(cores * sizes.get(n, total) // work) or None) for n in numbers]
        with fitting_jobs(self.executor_for(domain, total), shared) as run:
            fitted = {numbers[index]: result for index, result in run(job, items, progress)}
        fitted |= dict.fromkeys(whole, fitted[_ALL])
        bins = [fitted[number] for number in sizes]
        model = CombinedModel(domain, routing, fitted[_ALL].model, bins, counts)
        model.notes = [*getattr(model.overall, "notes", ()), *_notes(model)]
        return model


def _notes(model: CombinedModel) -> list[str]:
    notes = []
    labels = model.routing.labels
    if lacking := [label for label, reason in zip(labels, model.reasons, strict=True) if reason]:
        notes.append(
            f"{len(lacking):,} of {len(labels):,} bins are too small or lack a class, "
            f"and use the overall model: {quoted(lacking)}."
        )
    if unknown := model.counts[-1].sum():
        notes.append(
            f"{unknown:,} events have no value of '{model.routing.name}' "
            "and trained only the overall model."
        )
    return notes

"""Scores from the Evaluation Results of Test and Score or of Predictions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from Orange.base import Model
from Orange.data import Domain, Table
from Orange.evaluation import Results

from ...core.crossfit import standing_in
from ...core.errors import InputError
from ...events.groups import group_numbers
from ..stock import without_rows
from ..tables import target_problem
from .folds import FoldModels
from .scored import Scored, checked_signal, training_rows_in


def model_names(results: Results) -> list[str]:
    """The name of each model in the results."""
    if names := getattr(results, "learner_names", None):
        return list(names)
    if results.learners is not None:
        return [learner.name for learner in results.learners]
    count = 0 if results.probabilities is None else len(results.probabilities)
    return [f"Model {number + 1}" for number in range(count)]


def _tested_rows(results: Results) -> Table:
    """The rows in the order of the predictions. Results without data know only their class."""
    if results.domain is None or results.actual is None or not len(results.actual):
        raise InputError("The evaluation results are empty.")
    if problem := target_problem(results.domain):
        raise InputError(problem)
    if results.data is not None and results.row_indices is not None:
        return results.data[results.row_indices]
    domain = Domain([], results.domain.class_var)
    return Table.from_numpy(domain, np.empty((len(results.actual), 0)), results.actual)


def _fold_numbers(results: Results) -> np.ndarray:
    numbers = np.zeros(len(results.actual), int)
    for number, rows in enumerate(results.folds or ()):
        numbers[rows] = number
    return numbers


def _models(results: Results, index: int) -> Sequence[Model]:
    """One model's twin in every fold, if the results hold them."""
    models = results.models
    if models is None or models.shape != (len(results.folds or [...]), len(results.probabilities)):
        return []
    return [] if any(model is None for model in models[:, index]) else list(models[:, index])


def _leak(data: Table, fold_of: np.ndarray, models: Sequence[Model]) -> str | None:
    for fold, model in enumerate(models):
        if leak := training_rows_in(data.ids[fold_of == fold], model):
            return leak
    groups = group_numbers(data) if fold_of.any() else None
    if groups is not None:
        last_fold = np.zeros(groups.max() + 1, int)
        last_fold[groups] = fold_of
        if (last_fold[groups] != fold_of).any():
            return (
                "The folds part the rows of a group, so the scores are too good. "
                "Cross-validate by a fold column that keeps groups together."
            )
    return None


def scored_results(
    results: Results, index: int = 0, signal: str | None = None, *, with_model: bool = True
) -> Scored:
    """The scores of one of the evaluated models.

    With ``with_model``, the fold models that the results hold come along to score new events.
    """
    data = _tested_rows(results)
    if results.probabilities is None:
        raise InputError("The evaluation results hold no probabilities to cut on.")
    name, values = model_names(results)[index], results.probabilities[index]
    if results.failed and results.failed[index]:
        raise InputError(f"'{name}' failed in the evaluation: {results.failed[index]}")
    fold_of, models = _fold_numbers(results), _models(results, index)
    leak, notes = _leak(data, fold_of, models), []
    rows = np.asarray(np.arange(len(data)) if results.row_indices is None else results.row_indices)
    usable = ~np.isnan(data.Y + values.sum(axis=1))
    if not usable.all():
        notes.append(f"{np.count_nonzero(~usable):,} rows with no label or score were left out.")
        data, values, fold_of, rows = data[usable], values[usable], fold_of[usable], rows[usable]
    signal, classes = checked_signal(data, signal), data.domain.class_var.values
    repeats = rows if np.bincount(rows).max() > 1 else None
    scored = Scored(
        name, data, values, signal, classes, repeats=repeats, leak=leak, notes=(*notes,)
    )
    scored = replace(scored, out_of_fold=bool(fold_of.any()))
    if not (with_model and models):
        return scored
    if len(models) == 1:
        return replace(scored, model=models[0])
    sizes = np.bincount(fold_of, minlength=len(models))
    model = FoldModels(results.domain, [without_rows(member) for member in models], sizes)
    if results.data is None:
        return replace(scored, model=model)
    model.trained_ids = results.data.ids
    return replace(scored, model=model, factors=standing_in(model.lots_of(data), fold_of, sizes))

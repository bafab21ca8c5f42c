"""The one way to fit and to apply any learner, whether Orange's, another add-on's or ours."""

from collections.abc import Iterable
from copy import deepcopy
from inspect import signature
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from Orange.base import Learner, Model, SklLearner
from Orange.classification import MajorityLearner
from Orange.classification.rules import _RuleLearner
from Orange.data import Domain, Table
from Orange.modelling import Fitter
from Orange.preprocess import AdaptiveNormalize, Normalize, PreprocessorList
from Orange.tree import TreeModel
from scipy.sparse import issparse

from ..core.labelled import check_no_infinity
from ..core.progress import Progress, silent
from .base import SeparationLearner, SeparationModel
from .columns import raw_variables, require_columns, same_coding
from .tables import weights_of, with_known_target
from .wrapping import quiet_call

# Kept beside the stock models, not in them: ids mean nothing to the process that loads a model.
_stock_ids: WeakKeyDictionary[Model, np.ndarray] = WeakKeyDictionary()


def reweighted(data: Table, weights: np.ndarray | None) -> Table:
    """The same rows, not copied, with these weights or with none."""
    view = type(data).from_table_rows(data, slice(None))
    with view.unlocked_reference():
        view.W = np.empty((len(data), 0)) if weights is None else weights
    return view


def _normalizes(preprocessors: Iterable[Any]) -> bool:
    return any(
        _normalizes(step.preprocessors)
        if isinstance(step, PreprocessorList)
        else isinstance(step, Normalize | AdaptiveNormalize)
        for step in preprocessors
    )


def takes_weights(learner: Learner) -> bool:
    """Whether a resolved learner can use weights. Orange's Normalize crashes on them."""
    return bool(learner.supports_weights) and not _normalizes(learner.active_preprocessors)


def resolved(learner: Learner, domain: Domain) -> Learner:
    """The learner that does the work. The model widgets send a ``Fitter``, which only chooses."""
    return learner.get_learner(domain) if isinstance(learner, Fitter) else learner


def _for_one_fit(learner: Learner, seed: int) -> Learner:
    """The learner, seeded unless the user has done so, and safe to run beside its twin."""
    if isinstance(learner, _RuleLearner):  # It keeps the state of its search in itself.
        return deepcopy(learner)
    if isinstance(learner, SklLearner) and learner.params.get("random_state") is None:
        known = {*learner.params, *signature(learner.__wraps__.__init__).parameters}
        if "random_state" in known:
            learner = deepcopy(learner)
            learner.params["random_state"] = seed % 2**31
    return learner


def _drawn_by_weight(weights: np.ndarray, seed: int) -> np.ndarray:
    """As many rows as have weight, each as often as its weight asks, to within one."""
    bounds, size = np.cumsum(weights), np.count_nonzero(weights)
    drawn = (bounds * (size / bounds[-1]) + np.random.default_rng(seed).random()).astype(np.intp)
    return np.repeat(np.arange(len(weights)), np.diff(drawn, prepend=0))


def _as_wanted_by(learner: Learner, data: Table, seed: int) -> Table:
    weights = weights_of(data)
    if weights is None:
        return data
    if takes_weights(learner):
        return reweighted(data, weights / weights.mean())
    unweighted = reweighted(data, None)
    return unweighted if np.ptp(weights) == 0 else unweighted[_drawn_by_weight(weights, seed)]


def _has_one_class(data: Table) -> bool:
    classes = data.Y[data.W > 0] if data.has_weights() else data.Y
    return data.domain.has_discrete_class and classes.min() == classes.max()


def _strip_rows(model: Model) -> None:
    """Drop what Orange's models, and the models in them, remember of single training rows."""
    for name, part in list(vars(model).items()):
        if name in ("original_data", "instances"):
            setattr(model, name, None)
        for inner in part if isinstance(part, list | tuple) else [part]:
            if isinstance(inner, Model) and not isinstance(inner, SeparationModel):
                _strip_rows(inner)
    nodes = [model.root] if isinstance(model, TreeModel) else []
    while nodes:
        node = nodes.pop()
        node.subset = np.empty(0, np.int32)
        nodes.extend(filter(None, node.children))
    for rule in getattr(model, "rule_list", ()):
        rule.covered_examples = rule.parent_rule = None


def fit_any(
    learner: Learner,
    data: Any,
    seed: int = 0,
    progress: Progress = silent,
    *,
    keep_ids: bool = True,
) -> Model:
    """Fit any learner on a table, or one that ``accepts_sources`` on an event source.

    Weights are scaled to a mean of 1; a learner that can't use them gets a sample drawn by
    weight. Rows of one class give a constant model. ``seed`` fixes the sample, and a
    scikit-learn learner that has no seed of its own. Our models keep their ``notes`` and raise
    no warning. No model keeps training rows, beyond those that it predicts with.
    """
    if not isinstance(data, Table):
        return learner.fit_source(data, progress)
    known, notes = with_known_target(data, regression=True)
    worker = _for_one_fit(resolved(learner, data.domain), seed)
    rows = _as_wanted_by(worker, known, seed)
    if _has_one_class(rows):
        worker = MajorityLearner()
    if isinstance(worker, SeparationLearner):
        model = worker.fit_with(worker.fit_table, rows, progress)
        model.notes = [*notes, *model.notes]
        if not keep_ids:
            model.trained_ids = None
        return model
    progress(0)
    model = worker(rows)
    model.name = learner.name
    _strip_rows(model)
    if keep_ids:
        _stock_ids[model] = known.ids
    progress(1)
    return model


def without_rows(model: Model) -> Model:
    """The model or, if it is not ours, a copy that holds no training rows."""
    if isinstance(model, SeparationModel):
        return model
    tables = {id(part): None for part in vars(model).values() if isinstance(part, Table)}
    copy = deepcopy(model, tables)
    _strip_rows(copy)
    if (ids := trained_ids(model)) is not None:
        _stock_ids[copy] = ids
    return copy


def refuse_infinity(model: Model, data: Table) -> None:
    """Orange's models would crash on an infinite value, or score it without a word."""
    if isinstance(model, SeparationModel) or issparse(data.X) or not np.isinf(data.X).any():
        return
    needed = raw_variables(model.domain.attributes)
    used = [i for i, feature in enumerate(data.domain.attributes) if feature in needed]
    check_no_infinity(data.X[:, used], [data.domain[i].name for i in used])


def probabilities_of(model: Model, data: Table) -> np.ndarray:
    """One column per value of ``model.domain.class_var``, whatever target the data has.

    Data that lacks a column is refused, where Orange would fill in missing values.
    """
    ours, domain = model.domain, data.domain
    if not isinstance(model, SeparationModel):
        require_columns(ours.attributes, domain)
    if not len(data):
        return np.empty((0, len(ours.class_var.values)))
    if domain is not ours and domain == ours and not same_coding(domain.variables, ours.variables):
        data = data.transform(ours)
    elif domain.class_vars and not same_coding(domain.class_vars, ours.class_vars):
        data = data.transform(Domain(domain.attributes, None, domain.metas + domain.class_vars))
    return np.asarray(quiet_call(model, data, Model.Probs), float)


def trained_ids(model: Model) -> np.ndarray | None:
    """The ids of the rows that trained a model, or None if it was saved or doesn't say."""
    if isinstance(model, SeparationModel):
        return model.trained_ids
    rows = getattr(model, "original_data", None)
    return _stock_ids.get(model) if rows is None else rows.ids

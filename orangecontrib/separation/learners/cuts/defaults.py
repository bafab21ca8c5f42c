"""The columns that a user would most likely pick."""

from typing import Any

import numpy as np
from Orange.data import Domain, Table

from ..binning.discretization import binned_variable

_SCORE_WORDS = ("gammaness", "hadronness", "score", "prediction", "proba", "confidence", "bdt")
_AXIS_WORDS = ("energy", "zenith")


def first_domain(*given: Any) -> Domain:
    """The domain of the first of these tables or results that has one; else an empty one."""
    domains = (getattr(one, "domain", None) for one in given)
    return next((domain for domain in domains if domain is not None), Domain([]))


def numeric_columns(domain: Domain) -> list[str]:
    """The columns that could hold a score or a weight, metas first."""
    return [v.name for v in domain.metas + domain.attributes if v.is_continuous and not v.is_time]


def categorical_columns(domain: Domain) -> list[str]:
    """The columns whose values could be bins, metas first."""
    return [variable.name for variable in domain.metas + domain.attributes if variable.is_discrete]


def _containing(words: tuple[str, ...], names: list[str]) -> list[str]:
    return [name for word in words for name in names if word in name.lower()]


def likely_score_columns(data: Table, signal: str) -> list[str]:
    """The columns that look like scores for ``signal``, the likeliest first.

    These are the ones named as scores or as Predictions names them. Failing that, they are
    the only numeric column, or the metas between 0 and 1.
    """
    names = numeric_columns(data.domain)
    named = [name for name in names if name.endswith(f" ({signal})")]
    named += _containing(_SCORE_WORDS, names)
    if named or len(names) == 1:
        return list(dict.fromkeys(named or names))
    metas = [name for name in names if data.domain.index(name) < 0]
    return [name for name in metas if _is_fraction(data[:1000].get_column(name))]


def _is_fraction(values: np.ndarray) -> bool:
    return not ((values < 0) | (values > 1)).any() and bool((values % 1 > 0).any())


def bin_column(domain: Domain) -> str | None:
    """The meta that Discretize by Binning added, if there is just one."""
    names = [meta.name for meta in domain.metas if binned_variable(meta) is not None]
    return names[0] if len(names) == 1 else None


def likely_axis(domain: Domain) -> str | None:
    """The column along which to show a measure: the bins, the energy or the zenith angle."""
    return bin_column(domain) or next(iter(_containing(_AXIS_WORDS, numeric_columns(domain))), None)

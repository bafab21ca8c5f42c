"""What an observation would show after a cut: its purity and its significance."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import rel_entr

from .errors import InputError


def li_ma_significance(n_on: ArrayLike, n_off: ArrayLike, alpha: ArrayLike) -> Any:
    """The significance of an excess in standard deviations (Li and Ma 1983, equation 17).

    ``alpha`` is the exposure of the on region divided by that of the off region. A deficit
    is negative. Numbers give a float, and arrays an array.
    """
    on, off, alpha = (np.asarray(value, float) for value in (n_on, n_off, alpha))
    if not all((np.isfinite(count) & (count >= 0)).all() for count in (on, off)):
        raise InputError("The counts n_on and n_off must be finite and not negative.")
    if not (np.isfinite(alpha) & (alpha > 0)).all():
        raise InputError("alpha, the ratio of on to off exposure, must be positive.")
    expected_off = (on + off) / (1 + alpha)
    statistic = 2 * (rel_entr(on, alpha * expected_off) + rel_entr(off, expected_off))
    significance = np.sign(on - alpha * off) * np.sqrt(np.maximum(statistic, 0))
    return significance if significance.ndim else float(significance)


@dataclass(frozen=True)
class Observation:
    """The events in the on region before the cut.

    ``signal_rate`` signal events arrive per hour, each among ``class_ratio`` background
    events. ``alpha`` is the exposure of the on region divided by that of the off region.
    """

    class_ratio: float = 1000.0
    signal_rate: float = 300.0
    hours: float = 10.0
    alpha: float = 0.2

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value < np.inf:
                raise InputError(f"The {name.replace('_', ' ')} must be positive, not {value}.")

    def precision(self, recall: float, background: float) -> float:
        """The share of signal among the events that pass (Helf 2011, ch. 4)."""
        return recall / (recall + self.class_ratio * background) if recall else 0.0

    def significance(self, recall: float, background: float) -> float:
        """Li and Ma's significance of the expected counts."""
        n_signal = self.signal_rate * self.hours
        n_background = n_signal * self.class_ratio * background
        n_on = n_signal * recall + n_background
        return li_ma_significance(n_on, n_background / self.alpha, self.alpha)

"""Numbers that stand for a missing value, such as ATLAS's -999."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from Orange.data import ContinuousVariable
from Orange.preprocess.transformation import Transformation

from ..core.errors import InputError
from ..core.stored import Stored


def parse_numbers(text: str) -> list[float]:
    """The numbers in a list such as ``-999, -1``."""
    try:
        return [float(word) for word in re.split(r"[,;\s]+", text.replace("−", "-")) if word]
    except ValueError:
        raise InputError(f"Missing values are numbers, such as -999, -1; not '{text}'.") from None


class DeclaredMissing(Stored, Transformation):
    """Turns the numbers into NaN. It is part of a feature, so a model does the same to new data."""

    transient = ("_target_domain",)

    def __init__(self, variable: ContinuousVariable, numbers: Sequence[float]) -> None:
        super().__init__(variable)
        self.numbers = tuple(sorted(numbers))

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        Transformation.__init__(self, self.variable)

    def transform(self, c: np.ndarray) -> np.ndarray:
        single = np.array(self.numbers, np.float32)  # A column may hold them in single precision.
        return np.where(np.isin(c, [*self.numbers, *single]), np.nan, c)

    def __eq__(self, other: object) -> bool:
        return super().__eq__(other) and self.numbers == other.numbers  # type: ignore[attr-defined]

    def __hash__(self) -> int:
        return hash((super().__hash__(), self.numbers))

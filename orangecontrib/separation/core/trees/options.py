"""What the user may set for the built-in trees. The rest is chosen from the data."""

from dataclasses import dataclass
from numbers import Integral, Real

from ..errors import InputError, quoted

EFFORTS = ("fast", "balanced", "thorough")
MOST_ITERATIONS = 100_000


@dataclass(frozen=True)
class TreeOptions:
    """None means "chosen from the data".

    With ``iterations`` and ``learning_rate`` both given, the first k members of a fit are
    those of a fit of k members. ``smoothing`` is added to the hessian of every leaf.
    """

    iterations: int | None = None
    effort: str = "balanced"
    rescale_label_priors: bool = False
    learning_rate: float | None = None
    smoothing: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.effort not in EFFORTS:
            raise InputError(f"The effort must be one of {quoted(EFFORTS)}, not {self.effort!r}.")
        iterations, rate, smoothing = self.iterations, self.learning_rate, self.smoothing
        if iterations is not None and not (
            isinstance(iterations, Integral) and 1 <= int(iterations) <= MOST_ITERATIONS
        ):
            raise InputError(
                f"The number of iterations must be a whole number from 1 to {MOST_ITERATIONS:,}, "
                f"not {iterations!r}."
            )
        if rate is not None and not (isinstance(rate, Real) and 0 < float(rate) <= 1):
            raise InputError(f"The learning rate must be above 0 and at most 1, not {rate!r}.")
        if smoothing is not None and not (
            isinstance(smoothing, Real) and 0 <= float(smoothing) < float("inf")
        ):
            raise InputError(f"The smoothing must be 0 or more, not {smoothing!r}.")

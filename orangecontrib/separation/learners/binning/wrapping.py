"""What the learners share that fit a base learner many times."""

from copy import copy, deepcopy
from numbers import Integral
from typing import Any, Self

from Orange.base import Learner
from Orange.data import Domain

from ...core.errors import InputError
from ..base import SeparationLearner
from ..stock import resolved


def check_count(what: str, value: object, least: int) -> None:
    """Refuse a setting that is not a whole number of at least ``least``."""
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {value!r}.")


class WrappingLearner(SeparationLearner):
    """Runs the fits of ``base_learner`` on ``executor``."""

    supports_regression = True

    def __init__(self, base_learner: Learner, executor: Any, random_state: int) -> None:
        super().__init__()
        if not isinstance(base_learner, Learner):
            raise InputError(
                f"Give an Orange learner, such as TreeLearner(), not {base_learner!r}."
            )
        check_count("The seed", random_state, 0)
        self.base_learner, self.executor, self.random_state = base_learner, executor, random_state

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Test and Score copies its learners. The copy uses the same executor."""
        twin = copy(self)
        twin.__dict__.update(
            deepcopy({**vars(self), "executor": None}, memo), executor=self.executor
        )
        return twin

    def __reduce_ex__(self, protocol: Any) -> Any:
        """A learner that travels to a worker runs its own fits there."""
        rebuild, arguments, state, *rest = super().__reduce_ex__(protocol)
        return rebuild, arguments, {**state, "executor": None}, *rest

    def incompatibility_reason(self, domain: Domain) -> str | None:
        if reason := super().incompatibility_reason(domain):
            return reason
        reason = resolved(self.base_learner, domain).incompatibility_reason(domain)
        return reason and f"The learner '{self.base_learner.name}' can't use this data: {reason}"

    def check_domain(self, domain: Domain) -> None:
        """Refuse a target that the base learner can't learn."""
        if reason := self.incompatibility_reason(domain):
            raise InputError(reason)

"""What the learners share that fit a base learner many times."""

from copy import copy, deepcopy
from typing import Any, Self

from Orange.base import Learner, SklLearner
from Orange.data import Domain, Table

from ...core.errors import InputError, check_count
from ..base import SeparationLearner
from ..stock import resolved
from ..tables import training_events, weights_of
from .jobs import FEW_ROWS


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

    def executor_for(self, domain: Domain, rows: int) -> Any:
        """The chosen executor, or "serial" where threads would only be in each other's way."""
        base = resolved(self.base_learner, domain)
        in_python = type(base).__module__.startswith("Orange.") and not isinstance(base, SklLearner)
        small = in_python and rows <= FEW_ROWS
        return "serial" if self.executor is None and small else self.executor

    def check_table(self, data: Table) -> None:
        """Refuse, before any fit, a table from which nothing can be learnt."""
        self.check_domain(data.domain)
        if data.domain.has_discrete_class or not data.domain.attributes:
            training_events(data)
        weights_of(data)

    def check_domain(self, domain: Domain) -> None:
        """Refuse a target that the base learner can't learn."""
        if reason := self.incompatibility_reason(domain):
            raise InputError(reason)

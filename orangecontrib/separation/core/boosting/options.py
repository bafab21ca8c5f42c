"""The options of Ada²Boost with a base learner, and what they are when left automatic."""

from dataclasses import dataclass, fields, replace
from numbers import Integral, Real

from ..errors import InputError
from ..trees.options import TreeOptions

#: For each effort, the most members, and how many may pass without improvement.
STOPPING = {"fast": (50, 5), "balanced": (300, 10), "thorough": (1000, 30)}
SMOOTHING = 1.0
TRAINING_SHARE = 0.7


def check_count(name: str, value: object, least: int = 1) -> None:
    """Refuse what is neither None nor a whole number from ``least`` on."""
    if value is not None and not (isinstance(value, Integral) and int(value) >= least):
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def _check_share(name: str, value: object) -> None:
    if value is not None and not (isinstance(value, Real) and 0 < float(value) <= 1):
        raise InputError(f"{name} must be above 0 and at most 1, not {value!r}.")


@dataclass(frozen=True)
class Ada2Options(TreeOptions):
    """The options of the built-in trees, and those that need a base learner. None is automatic."""

    fuzzy_partition_sizes: bool | None = None
    fuzzy_reweighting: bool | None = None
    partition_threshold: float = 0.5
    allow_marginal_skews: bool = True
    use_subset_for_training: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("random_state", self.seed, 0)
        _check_share("partition_threshold", self.partition_threshold)
        _check_share("use_subset_for_training", self.use_subset_for_training)

    def needing_base(self) -> list[str]:
        """The options that are set, but mean nothing to the built-in trees."""
        own = fields(self)[len(fields(TreeOptions)) :]
        return [field.name for field in own if getattr(self, field.name) != field.default]

    def with_defaults(self) -> "Ada2Options":
        """Settle the options that don't depend on the base learner.

        A fuzzy option follows the other: confidences in the update, but not in the table that
        it rests on, make the odds diverge. Without smoothing, what is left is as in RapidMiner.
        """
        sizes, reweighting = self.fuzzy_partition_sizes, self.fuzzy_reweighting
        exact = self.smoothing == 0
        if sizes is None and reweighting is None and (exact or self.partition_threshold != 0.5):
            sizes = False
        return replace(
            self,
            fuzzy_partition_sizes=reweighting if sizes is None else sizes,
            fuzzy_reweighting=sizes if reweighting is None else reweighting,
            use_subset_for_training=self.use_subset_for_training or (1 if exact else None),
            learning_rate=self.learning_rate or 1,
            smoothing=SMOOTHING if self.smoothing is None else self.smoothing,
        )

    def suited_to(self, coarse: bool, memorises: bool) -> "Ada2Options":
        """Settle the rest by the first member.

        Hard votes boost a ``coarse`` member, such as a stump, fastest, but would throw away the
        ranking of a finer one. Only a coarse member that doesn't memorise gets all rows.
        """
        fuzzy = self.fuzzy_reweighting is None and not coarse
        share = 1 if coarse and not memorises else TRAINING_SHARE
        return replace(
            self,
            fuzzy_partition_sizes=self.fuzzy_partition_sizes or fuzzy,
            fuzzy_reweighting=self.fuzzy_reweighting or fuzzy,
            use_subset_for_training=self.use_subset_for_training or share,
        )

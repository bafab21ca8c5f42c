"""The options of Ada²Boost with a base learner, and what they are when left automatic."""

from dataclasses import dataclass, fields, replace
from numbers import Real

from ..errors import InputError, check_count
from ..trees.options import TreeOptions

#: For each effort, the most members, and how many may pass without improvement.
STOPPING = {"fast": (50, 9), "balanced": (200, 12), "thorough": (1000, 30)}
MOST_FINE_MEMBERS = {"fast": 12, "balanced": 30, "thorough": 200}
SMOOTHING = 1.0
TRAINING_SHARE = 0.7
_RATE_ON_SUBSETS, _RATE_ON_FRESH_EVENTS = 0.5, 0.3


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
            learning_rate=self.learning_rate or (1 if exact else None),
            smoothing=SMOOTHING if self.smoothing is None else self.smoothing,
        )

    def suited_to(self, coarse: bool, memorises: bool, fresh: bool) -> "Ada2Options":
        """Settle the rest by what the first members are like.

        Hard votes boost a ``coarse`` member, such as a stump, fastest, but would throw away the
        ranking of a finer one. Only a coarse member that doesn't memorise gets all rows. One that
        memorises is noisy, so short steps do better: they average over more members.
        """
        fuzzy = self.fuzzy_reweighting is None and not coarse
        rate = _RATE_ON_SUBSETS if self.use_subset_for_training is None else 1
        rate = _RATE_ON_FRESH_EVENTS if fresh else rate
        share = 1 if coarse and not memorises else TRAINING_SHARE
        return replace(
            self,
            fuzzy_partition_sizes=self.fuzzy_partition_sizes or fuzzy,
            fuzzy_reweighting=self.fuzzy_reweighting or fuzzy,
            use_subset_for_training=self.use_subset_for_training or share,
            learning_rate=self.learning_rate or (rate if memorises else 1),
        )

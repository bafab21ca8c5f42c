"""The settings of a fit, chosen from the effort and the size of the data."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .encoder import TreeEncoder
from .options import TreeOptions

#: A table with fewer events is tried on folds, and then fitted on all of its events.
SMALL = 50_000
_HIGHEST_RATE = 0.7


class Effort(NamedTuple):
    """The most that an effort level spends, in events and members."""

    sample: int
    pool: int
    pool_per_member: int
    working_set: int
    columns: int
    bins: int
    members: int
    members_if_small: int
    rows_per_category: int
    #: Rows in which to look for categorical features that interact.
    rows_for_pairs: int


EFFORTS = {
    "fast": Effort(8_000, 250_000, 2_200, 20_000, 32, 32, 60, 150, 300, 0),
    "balanced": Effort(20_000, 1_000_000, 14_000, 70_000, 32, 64, 160, 800, 1_500, 60_000),
    "thorough": Effort(40_000, 4_000_000, 50_000, 200_000, 48, 128, 1_000, 2_500, 6_000, 200_000),
}


@dataclass(frozen=True)
class Recipe:
    """How trees are grown and weighed. Gains and ridges are in units of an event's noise."""

    members: int
    rate: float
    #: Events per tree, and the least chance of one as a share of the mean |residual|.
    working_set: int
    floor: float
    leaves: int
    #: Columns on offer per tree, bins per column, and the power of their merit in that draw.
    columns: int
    bins: int
    greed: float
    #: The spread of the random factors on the columns' gains.
    luck: float = 0.0
    least_gain: float = 0.0
    #: The ridge on leaf values: a fixed part, and a part that fades with the residuals.
    ridge: float = 1.0
    fading_ridge: float = 0.0
    #: Whether steps get longer once less than half of the residuals is left.
    hurry: bool = False
    #: The root mean square of a tree's step in log-odds, for ``Pace``. With 0, the rate and the
    #: number of leaves are fixed.
    stride: float = 0.0
    patience: int = 40

    def rate_cap(self, rate: float) -> float:
        """The highest rate that ``Pace`` may make of ``rate``."""
        return min(_HIGHEST_RATE, 1.4 * rate)

    def rate_at(self, left: float) -> float:
        """The learning rate when the share ``left`` of the first absolute residuals is left."""
        if not self.hurry:
            return self.rate
        return min(_HIGHEST_RATE, self.rate * max(1, 0.5 / (left + 1e-9)))

    def ridge_at(self, left: float) -> float:
        """Residuals that stay large mean a noisy table, on which small leaves are wrong."""
        return self.ridge + self.fading_ridge * min(left, 1) ** 4

    def members_at_once(self, outputs: int) -> int:
        """Trees that grow side by side see the same residuals, which short steps can afford."""
        return 1 if outputs > 1 else 4 if self.rate <= 0.06 else 2


def planned_members(options: TreeOptions) -> int:
    """The members to prepare a large table for. With a given rate, any number gets the same."""
    return (not options.learning_rate and options.iterations) or EFFORTS[options.effort].members


def pool_size(options: TreeOptions, X: np.ndarray, n_classes: int) -> int:
    """How many events to code: what the members can use, in less memory than the table's."""
    effort, members = EFFORTS[options.effort], planned_members(options)
    outputs = n_classes if n_classes > 2 else 1
    bytes_per_event = 1.25 * X.shape[1] + 40 + 12 * outputs
    by_memory = max(200_000, 0.8 * 8 * X.size / bytes_per_event)
    return int(min(effort.pool, max(30, members) * effort.pool_per_member, by_memory))


def pilot_recipe(n_events: int, n_columns: int) -> Recipe:
    """A few milliseconds of boosting, to compare two sets of columns."""
    return Recipe(
        members=20,
        rate=0.3,
        working_set=min(5_000, int(0.7 * n_events) + 8),
        floor=0.5,
        leaves=int(np.clip(n_events // 100, 8, 48)),
        columns=min(24, max(4, n_columns // 2 + 2)),
        bins=32,
        greed=0.5,
        fading_ridge=10,
    )


def choose_recipe(
    options: TreeOptions, counts: np.ndarray, encoder: TreeEncoder, *, small: bool
) -> Recipe:
    """The recipe for a pool with ``counts`` events of each class."""
    effort, n_events = EFFORTS[options.effort], int(counts.sum())
    # What limits the model is the rarer class: this is n·p·(1 − p).
    evidence = float((counts * (1 - counts / n_events)).mean())
    if small:
        members = options.iterations or effort.members_if_small
        recipe = Recipe(
            members=members,
            rate=min(0.3, 20 / members),
            working_set=int(0.6 * n_events) + 8,
            floor=1.0,
            leaves=int(np.clip(evidence / 64, 16, 64)),
            columns=int(np.clip(0.35 * encoder.n_columns, 4, 32)),
            bins=16 if n_events < 2_000 else 32,
            greed=0.0 if encoder.n_columns < 100 else 0.5,
            luck=0.5,
            fading_ridge=10,
        )
    else:
        members = options.iterations or effort.members
        oblique = len(encoder.projections) > 0
        recipe = Recipe(
            members=members,
            rate=min(0.5, max(9.5 / members, min(max(0.1, 25 / members), evidence**0.5 / 1250))),
            working_set=int(min(effort.working_set, n_events / 4, 2_000 + 6 * evidence)),
            floor=0.1,
            leaves=int(np.clip(evidence / 64, 16, 256)),
            columns=min(effort.columns, max(4, encoder.n_columns * 3 // (3 + 2 * oblique))),
            bins=effort.bins,
            greed=0.5,
            least_gain=1.5,
            fading_ridge=min(300, 30 + evidence / 30),
            stride=max(0.012, 4.5 / members),
            hurry=True,
        )
    if options.learning_rate:
        members = options.iterations or max(members, min(5_000, int(25 / options.learning_rate)))
        recipe = replace(recipe, members=members, rate=options.learning_rate, hurry=False, stride=0)
    if options.smoothing is not None:
        recipe = replace(recipe, ridge=options.smoothing, fading_ridge=0)
    return recipe

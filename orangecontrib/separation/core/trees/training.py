"""One run of the boosting loop with the built-in trees."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..boosting.loop import Report, Round, boost
from .encoder import TreeEncoder
from .forest import TreeSequence
from .members import TreeFitter
from .newton import NewtonRule
from .pool import Pool
from .recipe import Recipe


@dataclass(frozen=True)
class Design:
    """An encoder, and how much each of its columns tells about the class by itself."""

    encoder: TreeEncoder
    merit: np.ndarray


def train(
    design: Design,
    recipe: Recipe,
    priors: np.ndarray,
    provide: Callable[[], Pool],
    held_out: Pool | None,
    *,
    seed: int,
    members: int | None = None,
    interval: int | None = None,
    report: Report | None = None,
) -> tuple[TreeSequence, list[Round]]:
    """Fit exactly ``members`` members or, without it, as many as help on the held-out events."""
    rule = NewtonRule(recipe, priors, design.merit, held_out)
    curve = boost(
        provide,
        TreeFitter(recipe, design.encoder.levels, np.random.default_rng(seed)),
        rule,
        members=members or recipe.members,
        interval=interval,
        patience=None if members else recipe.patience,
        report=report,
    )
    return rule.sequence(), curve


def best_size(curves: list[list[Round]]) -> int:
    """The number of members at which the curves' held-out losses have the least sum."""
    longest = max(curves, key=len)
    losses = [np.array([point.loss for point in curve], float) for curve in curves]
    total = sum(np.pad(loss, (0, len(longest) - len(loss)), "edge") for loss in losses)
    return longest[int(np.argmin(total))].members

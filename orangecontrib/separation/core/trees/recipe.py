"""The settings of a fit, chosen from the effort and the size of the data."""

from dataclasses import dataclass, replace

import numpy as np

from .encoder import TreeEncoder
from .options import TreeOptions

TUNE: dict = {}


@dataclass(frozen=True)
class Recipe:
    members: int
    rate: float
    working_set: int
    leaves: int
    columns: int
    bins: int = 64
    at_once: int = 2
    floor: float = 0.1
    luck: float = 0.0
    split_penalty: float = 1.0
    least_hessian: float = 1.0
    least_gain: float = 0.0
    penalty: float = 1.0
    doubt: float = 0.0
    greed: float = 0.5
    curiosity: float = 0.1
    decay: float = 0.0
    hurry: float = 0.0
    cap_noise: bool = False
    adapt: float = 0.0
    adapt2: float = 3.0
    patience: int = 40
    longest: float = 4.0
    tolerance: float = 0.0

    def rate_at(self, member: int, left: float) -> float:
        rate = self.rate * (1 - self.decay * member / self.members)
        return min(max(0.5, rate), rate * max(1, self.hurry / (left + 1e-9)))


PILOT = Recipe(members=16, rate=0.4, working_set=5_000, leaves=32, columns=24, bins=32)
POOL = {"fast": 65_536, "balanced": 1_000_000, "thorough": 4_000_000}
_WORKING_SET = {"fast": 12_000, "balanced": 80_000, "thorough": 120_000}
_MEMBERS = {"fast": 100, "balanced": 300, "thorough": 1000}
SMALL = 50_000


def choose_recipe(options: TreeOptions, n: int, encoder: TreeEncoder, n_classes: int) -> Recipe:
    n_columns, oblique = encoder.n_columns, len(encoder.projections) > 0
    if n < SMALL:
        T = options.iterations or {"fast": 150, "balanced": 800, "thorough": 2500}[options.effort]
        recipe = Recipe(
            members=T,
            rate=min(0.5, 20 / T),
            working_set=int(n * TUNE.get("share", 0.6)) + 8,
            leaves=int(np.clip(n // 100, 8, 48)),
            columns=int(np.clip(n_columns * TUNE.get("col", 0.3), 4, 32)),
            bins=32,
            floor=1.0,
            at_once=4,
        )
    else:
        T = options.iterations or _MEMBERS[options.effort]
        m = min(_WORKING_SET[options.effort], n // 3)
        recipe = Recipe(
            members=T,
            rate=min(0.5, max(8 / T, min(25 / T, n**0.5 / 2500))),
            working_set=m,
            leaves=int(np.clip(min(n // 256, m // 100), 8, 256)),
            columns=min(32, max(4, n_columns // (1 + oblique))),
            hurry=0.5,
        )
    if n_classes > 2:
        recipe = replace(recipe, at_once=1)
    if options.learning_rate:
        recipe = replace(recipe, rate=options.learning_rate, decay=0, hurry=0)
    if options.smoothing is not None:
        recipe = replace(recipe, penalty=options.smoothing)
    return replace(
        recipe,
        **{k: v(recipe) if callable(v) else v for k, v in TUNE.items() if hasattr(recipe, k)},
    )

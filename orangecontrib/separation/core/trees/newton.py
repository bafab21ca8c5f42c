"""The update rule of the built-in trees: Newton steps on the logistic or softmax loss."""

import numpy as np

from ..threads import parallel_ranges
from .forest import Tree, TreeSequence
from .leaves import leaf_values
from .members import TreeTask
from .passes import UNIT, advance, judge
from .pool import Pool
from .recipe import Recipe
from .routing import MOST_LEAVES, add_trees

#: Fewer blocks than this are not worth a thread.
_BLOCKS_PER_THREAD = 100


def _base_scores(priors: np.ndarray) -> np.ndarray:
    """The scores of a model without members."""
    logs = np.log(priors)
    return (np.diff(logs) if len(priors) == 2 else logs).astype(np.float32)


class NewtonRule:
    """Keeps a score per event. A tree's splits come from a working set, its values from all."""

    def __init__(
        self, recipe: Recipe, priors: np.ndarray, merit: np.ndarray, held_out: Pool | None
    ) -> None:
        base = _base_scores(priors)
        self._recipe, self._base, self._held_out = recipe, base, held_out
        self._trees: list[Tree] = []
        self._merit = np.tile(merit / merit.max(), (len(base), 1))
        self._splits = np.zeros((len(base), MOST_LEAVES, 3), np.int32)
        self._no_values = np.zeros((0, MOST_LEAVES), np.float32)
        self._no_trees = np.zeros(len(base), np.int64)
        self._judged = 0
        self._first_noise = 0.0
        self._leaves = float(recipe.leaves)
        if held_out:
            self._held_scores = self.sequence().scores(held_out.codes)
            self._held_residuals = np.empty_like(self._held_scores)

    @property
    def size(self) -> int:
        return len(self._trees) // len(self._base)

    def sequence(self) -> TreeSequence:
        """All members so far."""
        return TreeSequence.of(self._base, self._trees)

    def adopt(self, working_set: Pool) -> None:
        self._pool, trees = working_set, self.sequence()
        codes = working_set.codes
        parts = parallel_ranges(
            lambda a, b: trees.scores(codes[a:b]), len(codes), 16 if self.size else len(codes)
        )
        self._scores = np.concatenate(parts)
        self._residuals = np.empty_like(self._scores)
        self._leaf_of = np.zeros(self._scores.shape, np.uint8)
        self._weight = float(working_set.weights.sum(dtype=float))
        self._settle(np.zeros((len(self._base), MOST_LEAVES), np.float32))

    def task(self, most: int) -> TreeTask:
        recipe = self._recipe
        merit = (
            self._merit / self._merit.mean(1, keepdims=True) + recipe.curiosity
        ) ** recipe.greed
        members = min(most, recipe.at_once)
        return TreeTask(
            self._pool, self._residuals, self._pull, self._weight, merit, members, int(self._leaves)
        )

    def update(self, task: TreeTask, fitted: list[tuple[np.ndarray, np.ndarray]]) -> None:
        outputs, values, recipe = len(self._base), self._no_values, self._recipe
        for first in range(0, len(fitted), outputs):
            member = fitted[first : first + outputs]
            for output, (splits, _) in enumerate(member):
                self._splits[output, : len(splits)] = splits
            sums = self._advance(values, np.array([len(splits) for splits, _ in member]))
            values = np.empty((outputs, MOST_LEAVES), np.float32)
            rate = recipe.rate_at(self.size, self._pull.sum() / self._first_pull)
            for output, (splits, offered) in enumerate(member):
                tree = Tree(
                    splits, values[output, : len(splits)], np.empty(len(splits), np.float32)
                )
                noise = self._squares[output] / max(sums[output, :, 1].sum(), 1e-9)
                self._first_noise = self._first_noise or noise
                noise = min(noise, self._first_noise) if recipe.cap_noise else self._first_noise
                leaf_values(
                    splits, sums[output], rate, recipe.penalty * noise + 1e-6,
                    recipe.doubt * noise, recipe.longest, tree.values, tree.gains,
                )  # fmt: skip
                self._trees.append(tree)
                self._credit(self._merit[output], tree, offered, noise)
        self._settle(values)

    def validation(self) -> tuple[float, float] | None:
        if (held_out := self._held_out) is None:
            return None
        new = TreeSequence.of(self._base, self._trees[self._judged :])
        self._judged = len(self._trees)
        add_trees(held_out.codes, new.splits, new.values, new.starts, self._held_scores)
        return judge(self._held_scores, held_out.labels, held_out.weights, self._held_residuals)

    def _credit(self, merit: np.ndarray, tree: Tree, offered: np.ndarray, noise: float) -> None:
        """Move the merit of the columns on offer towards their share of the tree's gain."""
        gains = np.bincount(tree.splits[:, 0], tree.gains, len(merit))[offered]
        before = merit[offered]
        merit[offered] = 0.7 * before + 0.3 * before.sum() * gains / (gains.sum() + 1e-30)
        recipe = self._recipe
        if recipe.adapt:
            share = np.count_nonzero(tree.gains > recipe.adapt * noise)
            self._leaves = min(
                recipe.leaves, max(8, 0.7 * self._leaves + 0.3 * share * recipe.adapt2)
            )

    def _settle(self, values: np.ndarray) -> None:
        """Finish the last member, and total the residuals."""
        self._pull, self._squares = self._advance(values, self._no_trees)[:, 0].T
        if not self.size:
            self._first_pull = self._pull.sum()

    def _advance(self, values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        pool = self._pool
        state = (
            pool.codes,
            pool.labels,
            pool.weights,
            self._scores,
            self._residuals,
            self._leaf_of,
        )
        parts = parallel_ranges(
            lambda start, stop: advance(*state, values, self._splits, sizes, start, stop),
            len(pool.codes),
            _BLOCKS_PER_THREAD,
        )
        return sum(parts[1:], parts[0]) / UNIT

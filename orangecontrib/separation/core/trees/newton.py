"""The update rule of the built-in trees: Newton steps on the logistic or softmax loss."""

import numpy as np

from ..threads import parallel_ranges
from .forest import Tree, TreeSequence
from .leaves import leaf_values, side_sums
from .members import Grown, TreeTask
from .pace import Pace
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
        self._recipe, self._base, self._held_out = recipe, _base_scores(priors), held_out
        self._outputs = len(self._base)
        self._trees: list[Tree] = []
        self._merit = np.tile(merit / merit.max(), (self._outputs, 1))
        self._splits = np.zeros((self._outputs, MOST_LEAVES, 3), np.int32)
        self._paces = [Pace(recipe) for _ in range(self._outputs)]
        self._judged = 0
        if held_out:
            self._held_scores = self.sequence().scores(held_out.codes)

    @property
    def size(self) -> int:
        return len(self._trees) // self._outputs

    def sequence(self) -> TreeSequence:
        """All members so far."""
        return TreeSequence.of(self._base, self._trees)

    def adopt(self, working_set: Pool) -> None:
        self._pool, trees, codes = working_set, self.sequence(), working_set.codes
        self._scores = np.concatenate(
            parallel_ranges(lambda a, b: trees.scores(codes[a:b]), len(codes), _BLOCKS_PER_THREAD)
        )
        self._residuals = np.empty_like(self._scores)
        self._leaves = np.zeros(self._scores.shape, np.uint8)
        self._weight = float(working_set.weights.sum(dtype=float))
        self._settle(np.zeros((self._outputs, MOST_LEAVES), np.float32))
        if not self.size:
            self._first_pull = max(self._pull.sum(), 1e-9)
            self._noise = _event_noise(working_set)

    def task(self, most: int) -> TreeTask:
        recipe = self._recipe
        chances = (self._merit / self._merit.mean(1, keepdims=True) + 0.1) ** recipe.greed
        members = min(most, recipe.members_at_once(self._outputs))
        leaves = [pace.leaves for pace in self._paces]
        state = (self._pool, self._residuals, self._pull, self._weight)
        return TreeTask(*state, chances, leaves, members)

    def update(self, task: TreeTask, fitted: list[Grown]) -> None:
        left = self._pull.sum() / self._first_pull
        rate, ridge = self._recipe.rate_at(left), self._recipe.ridge_at(left) * self._noise + 1e-6
        values = np.zeros((0, MOST_LEAVES), np.float32)
        for first in range(0, len(fitted), self._outputs):
            member = fitted[first : first + self._outputs]
            for output, grown in enumerate(member):
                self._splits[output, : len(grown.splits)] = grown.splits
            sums = self._advance(values, np.array([len(grown.splits) for grown in member]))
            values = np.empty((self._outputs, MOST_LEAVES), np.float32)
            for output, grown in enumerate(member):
                splits, size = grown.splits, len(grown.splits)
                sides = side_sums(splits, sums[output])
                rates = self._paces[output].rates(grown, sides, rate, self._noise)
                tree = Tree(splits, values[output, :size], np.empty(size, np.float32))
                leaf_values(splits, sides, rates, ridge, tree.values, tree.gains)
                self._trees.append(tree)
                if self._recipe.greed:
                    _credit(self._merit[output], tree, grown.offered)
        self._settle(values)

    def validation(self) -> tuple[float, float] | None:
        if (held_out := self._held_out) is None:
            return None
        new = TreeSequence.of(self._base, self._trees[self._judged :])
        self._judged = len(self._trees)
        add_trees(held_out.codes, new.splits, new.values, new.starts, self._held_scores)
        return judge(self._held_scores, held_out.labels, held_out.weights)

    def _settle(self, values: np.ndarray) -> None:
        """Finish the last member, and total the absolute residuals."""
        self._pull = self._advance(values, np.zeros(self._outputs, np.int64))[:, 0, 0]

    def _advance(self, values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        pool = self._pool
        state = (pool.codes, pool.labels, pool.weights, self._scores, self._residuals, self._leaves)
        parts = parallel_ranges(
            lambda start, stop: advance(*state, values, self._splits, sizes, start, stop),
            len(pool.codes),
            _BLOCKS_PER_THREAD,
        )
        return sum(parts[1:], parts[0]) / UNIT


def _event_noise(pool: Pool) -> float:
    """The variance of a sum of gradients per unit of hessian: the weight of a typical event.

    The classes may weigh differently, and which of them makes the noise differs from leaf to
    leaf. This is the geometric mean over the classes.
    """
    step = pool.size // 20_000 | 1
    y, weights = pool.y[::step], pool.weights.ravel()[: pool.size : step].astype(float)
    totals, squares = np.bincount(y, weights), np.bincount(y, weights**2)
    return float(np.exp(np.log(squares[totals > 0] / totals[totals > 0]).mean()))


def _credit(merit: np.ndarray, tree: Tree, offered: np.ndarray) -> None:
    """Move the merit of the columns on offer towards their share of the tree's gain."""
    gains = np.bincount(tree.splits[:, 0], tree.gains, len(merit))[offered]
    if total := gains.sum():
        before = merit[offered]
        merit[offered] = 0.7 * before + gains * (0.3 * before.sum() / total)

"""The one search loop, for features and for edges: both are subsets of numbered candidates."""

import math
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, field

#: Ascending numbers of candidates.
Subset = tuple[int, ...]
#: Yields the subsets of a round, and is sent their fitness in the same order.
Strategy = Generator[list[Subset], list[float], None]
#: Yields each subset with its fitness, in any order. A higher fitness is better.
Evaluate = Callable[[Sequence[Subset]], Iterable[tuple[Subset, float]]]

# Sums of the same numbers in another order differ in their last bits, and are still a tie.
_DIGITS = 12


class Stopped(BaseException):
    """Raised during an evaluation to end the search with the best subset so far."""


def rank(subset: Subset, fitness: float) -> tuple[float, int]:
    """What subsets are compared by: the fitness, and in a tie the smaller set."""
    return float(f"{fitness:.{_DIGITS}g}"), -len(subset)


@dataclass(frozen=True)
class Trial:
    """A subset that the search scored."""

    round: int
    subset: Subset
    fitness: float


@dataclass
class Search:
    """All trials in the order of their rounds, and whether the search was stopped early."""

    trials: list[Trial] = field(default_factory=list)
    stopped: bool = False

    @property
    def best(self) -> Trial:
        """The fittest trial; of equals the smallest, and of those the earliest."""
        return self.ranking()[0]

    def ranking(self) -> list[Trial]:
        """The trials from the best to the worst."""
        return sorted(self.trials, key=lambda t: rank(t.subset, t.fitness), reverse=True)


def search(
    strategy: Strategy, evaluate: Evaluate, report: Callable[[Search], object] | None = None
) -> Search:
    """Score the subsets that ``strategy`` asks for, each once. ``report`` hears every round."""
    result = Search()
    known: dict[Subset, float] = {}

    def play(wanted: list[Subset]) -> list[float]:
        if new := [subset for subset in dict.fromkeys(wanted) if subset not in known]:
            number = result.trials[-1].round + 1 if result.trials else 0
            try:
                for subset, fitness in evaluate(new):
                    known[subset] = -math.inf if math.isnan(fitness) else fitness
            finally:
                result.trials += [Trial(number, s, known[s]) for s in new if s in known]
            if report:
                report(result)
        return [known[subset] for subset in wanted]

    try:
        wanted = next(strategy)
        while True:
            wanted = strategy.send(play(wanted))
    except StopIteration:
        pass
    except Stopped:
        result.stopped = True
    return result

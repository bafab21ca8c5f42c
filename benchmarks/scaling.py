"""How the time and the memory of a fit grow with the rows, the features and the classes.

python -m benchmarks.scaling [--save]
"""

import tracemalloc

import numpy as np
from Orange.data import Table

from . import datasets, report
from .peers import ours

#: Rows, features and classes. The first shape grows tenfold in each way; two more are small.
SHAPES = (
    (300_000, 100, 2),
    (3_000_000, 100, 2),
    (300_000, 1_000, 2),
    (300_000, 100, 10),
    (300_000, 12, 2),
    (30_000, 100, 2),
)


def simulated(rows: int, features: int, classes: int) -> Table:
    """The class is the noisy largest of some curved functions of the first ten features."""
    random = np.random.default_rng(0)
    X = random.standard_normal((rows, features))
    terms = np.column_stack([X[:, :10], X[:, :5] * X[:, 5:10], np.abs(X[:, :5])])
    scores = terms @ random.normal(0, 0.4, (20, classes)) + random.gumbel(size=(rows, classes))
    return datasets.table_of(X, scores.argmax(1))


def measure(shape: tuple[int, int, int]) -> list[str]:
    data, fit = simulated(*shape), ours()
    seconds = report.best_timed(lambda: fit(data))[1]
    tracemalloc.start()  # It sees the arrays of NumPy and of numba.
    fit(data)
    added = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    megabytes = (f"{size / 1e6:,.0f} MB" for size in (data.X.nbytes, added))
    return [*(f"{count:,}" for count in shape), report.duration(seconds), *megabytes]


def main() -> None:
    ours(iterations=2)(simulated(60_000, 12, 2))  # loads the compiled code
    header = ("Rows", "Features", "Classes", "Fit time", "Table", "Memory added")
    report.publish("scaling", report.table(header, map(measure, SHAPES)))


if __name__ == "__main__":
    main()

"""The edges between the codes of a column."""

import numpy as np

MOST_EDGES = 255


def edges_of(ordered: np.ndarray, most: int) -> np.ndarray:
    """Up to ``most`` edges between sorted values, with about equal counts between them."""
    steps = np.flatnonzero(ordered[1:] != ordered[:-1])
    if len(steps) > most:
        # A frequent value fills one bin, and leaves the others to the rest.
        counts = np.diff(steps, prepend=-1)
        filled = np.cumsum(np.minimum(counts, len(ordered) // (2 * most) + 1))
        even = np.linspace(-1, 1, most + 2)[1:-1]
        denser_in_tails = (1 + 0.3 * even + 0.7 * np.sin(even * np.pi / 2)) / 2
        steps = steps[np.unique(np.searchsorted(filled, denser_in_tails * filled[-1]))]
    low, high = ordered[steps], ordered[steps + 1]
    middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)


def numeric_bins(values: np.ndarray) -> tuple[np.ndarray, int, float | None]:
    """From sorted values: the edges, the code for missing, and the "off" value of a flag."""
    known = values[: np.searchsorted(values, np.nan)]
    if not len(known):
        return known, 0, None
    if len(known) < len(values):
        return np.concatenate([[-np.inf], edges_of(known, MOST_EDGES - 1)]), 0, None
    edges, median = edges_of(known, MOST_EDGES), known[len(known) // 2]
    return edges, int(np.searchsorted(edges, median)), median if len(edges) == 1 else None

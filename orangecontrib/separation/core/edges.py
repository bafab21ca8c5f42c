"""The inner edges of bins. Bins are [low, high), and the outer two are open-ended."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np

from .errors import InputError, check_count

MAX_BINS = 10_000
# Up to this many, comparing with each edge is faster than a binary search.
_FEW_EDGES = 32
RADIANS_PER_UNIT = {"degrees": np.pi / 180, "radians": 1.0}


def check_bin_count(n_bins: object) -> None:
    """Refuse a number of bins that makes no sense."""
    check_count("The number of bins", n_bins, 1, MAX_BINS)


def ordered_edges(edges: Iterable[object]) -> tuple[float, ...]:
    """The edges as ascending numbers, each once."""
    if isinstance(edges, str) or not isinstance(edges, Iterable):
        raise InputError(f"Give the edges as a list of numbers, not as {edges!r}.")
    numbers = set()
    for edge in edges:
        try:
            number = float(edge)  # type: ignore[arg-type]
        except (TypeError, ValueError):
            raise InputError(f"The edge '{edge}' is not a number.") from None
        if not np.isfinite(number):
            raise InputError(
                f"The edge '{edge}' is missing or infinite. Give only the inner edges: "
                "the outer bins are open-ended."
            )
        numbers.add(number + 0.0)  # Adding zero turns -0.0 into 0.0.
    check_bin_count(len(numbers) + 1)
    return tuple(sorted(numbers))


def parse_edges(text: str) -> tuple[float, ...]:
    """Typed edges, apart by commas, spaces or semicolons.

    Beside another separator, a comma between digits may be a decimal comma, and is refused.
    """
    separator = r"[;\s]+" if re.search(r"[;\s]", text.strip()) else ","
    words = [word.strip(", ") for word in re.split(separator, text.replace("−", "-"))]
    if unclear := [word for word in words if "," in word]:
        raise InputError(
            f"The edge '{unclear[0]}' is not a number. Use a decimal point, "
            "and a space between edges."
        )
    return ordered_edges(filter(None, words))


def value_range(values: np.ndarray) -> tuple[float, float]:
    """The lowest and the highest finite value; (inf, -inf) if there is none."""
    is_finite = np.isfinite(values)
    finite = values if is_finite.all() else values[is_finite]
    return (float(finite.min()), float(finite.max())) if len(finite) else (np.inf, -np.inf)


def check_varies(low: float, high: float, column: str) -> None:
    """Refuse a column whose range leaves nothing to divide."""
    if low > high:
        raise InputError(f"The column '{column}' has no known value. Choose another column.")
    if low == high:
        raise InputError(
            f"The column '{column}' is constant, so all events fall into one bin. "
            "Choose another column."
        )


def equal_width_edges(low: float, high: float, n_bins: int) -> np.ndarray:
    """Edges that divide the range into bins of one width."""
    return np.linspace(low, high, n_bins + 1)[1:-1]


def secant_edges(low: float, high: float, n_bins: int, unit: str) -> np.ndarray:
    """Angles that divide the range of 1/cos² into bins of one width."""
    if unit not in RADIANS_PER_UNIT:
        raise InputError(f"An angle is in 'degrees' or in 'radians', not in {unit!r}.")
    scale = RADIANS_PER_UNIT[unit]
    if low < 0 or high * scale >= np.pi / 2:
        raise InputError(
            f"1/cos² needs angles from 0 to below {np.pi / 2 / scale:.4g} {unit}, but the values "
            f"run from {low:.4g} to {high:.4g}. Check the column and its unit."
        )
    # 1/cos² is 1 + tan², and the tangent keeps its precision at small angles.
    squares = equal_width_edges(np.tan(low * scale) ** 2, np.tan(high * scale) ** 2, n_bins)
    return np.arctan(np.sqrt(squares)) / scale


def equal_frequency_edges(values: np.ndarray, n_bins: int) -> np.ndarray:
    """Edges that put as many events into each bin as tied values allow, and leave none empty."""
    finite = np.sort(values[np.isfinite(values)])
    below, part = np.divmod(np.arange(1, n_bins) * (len(finite) - 1), n_bins)
    quantiles = finite[below] + part / n_bins * (finite[below + 1] - finite[below])
    second_lowest = finite[np.searchsorted(finite, finite[0], "right")]
    edges = np.where(quantiles > finite[0], quantiles, second_lowest)
    return edges[np.unique(np.searchsorted(finite, edges), return_index=True)[1]]


def bin_numbers(values: np.ndarray, edges: Sequence[float]) -> np.ndarray:
    """Each value's bin, and -1 for a missing value."""
    if len(edges) > _FEW_EDGES:
        numbers = np.searchsorted(np.asarray(edges, float), values, side="right")
    else:
        passed = sum(
            ((values >= edge).view(np.int8) for edge in edges), np.zeros(len(values), "i1")
        )
        numbers = passed.astype(np.intp)
    numbers[np.isnan(values)] = -1
    return numbers


def edge_texts(edges: Sequence[float]) -> list[str]:
    """The edges with four digits, or with as many as tell them apart."""
    for digits in range(4, 18):
        texts = [f"{float(f'{edge:.{digits}g}'):.{max(digits, 9)}g}" for edge in edges]
        if len(set(texts)) == len(texts):
            break
    return texts


def bin_labels(edges: Sequence[float], show: Callable[[float], str] | None = None) -> list[str]:
    """A name for each bin, as Orange writes them. ``show`` is used if it tells the edges apart."""
    if not edges:
        return ["all"]
    texts = [show(edge) for edge in edges] if show else []
    if len(set(texts)) < len(edges):
        texts = edge_texts(edges)
    return [f"< {texts[0]}", *(f"{a} - {b}" for a, b in pairwise(texts)), f"≥ {texts[-1]}"]

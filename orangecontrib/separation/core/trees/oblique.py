"""Oblique columns: directions along which the classes differ in mean or in spread."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from .encoder import TreeEncoder

_MOST_CONTRASTS = 10
#: Normal scores are multiples of 1/_GRID. Their sums are then exact, so BLAS gives the same
#: bits in any order, on any number of threads.
_GRID = 64
_ROWS_FOR_RANGE = 4096

_Moments = tuple[np.ndarray, np.ndarray]


def normal_scores(codes: np.ndarray) -> np.ndarray:
    """For each column of ``codes[column, row]``, each code's rank as a normal score within ±3."""
    counts = np.array([np.bincount(column, minlength=256) for column in codes])
    ranks = (np.cumsum(counts, 1) - counts / 2) / codes.shape[1]
    return np.round(np.clip(ndtri(ranks), -3, 3) * _GRID) / _GRID


def _moments(Z: np.ndarray) -> _Moments:
    """Mean and covariance, drawn towards the identity as far as the rows are few."""
    n_inputs, n_rows = Z.shape
    mean = Z.sum(1) / n_rows
    ridge = 1e-3 + 0.5 * n_inputs / (n_inputs + n_rows)
    return mean, Z @ Z.T / n_rows - np.outer(mean, mean) + ridge * np.eye(n_inputs)


def _spread_directions(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The generalised eigenvectors of two covariances as rows, the most telling first."""
    whiten = np.linalg.inv(np.linalg.cholesky(second))
    ratios, vectors = np.linalg.eigh(whiten @ first @ whiten.T)
    return (vectors.T @ whiten)[np.argsort(-np.abs(np.log(ratios)))]


def _scaled(directions: np.ndarray, Z: np.ndarray) -> np.ndarray:
    """Rows of ``projections`` that spread nearly all of the events ``Z`` over the codes."""
    projected = np.sort(np.einsum("oi,in->on", directions, Z))
    tail = Z.shape[1] // 500
    low, high = projected[:, tail], projected[:, -1 - tail]
    scale, none = 254 / (high - low + 1e-6), np.zeros(len(low))
    return np.column_stack([directions * scale[:, None], -scale * (low + high) / 2, none, none])


def _quadratic(
    spread: np.ndarray, inside: _Moments, outside: _Moments, Z: np.ndarray
) -> np.ndarray:
    """The log-likelihood ratio of two normal distributions; sets the curvatures of ``spread``.

    Along those directions the classes have their own variances, and elsewhere a common one.
    """
    directions, offsets = spread[:, :-3], spread[:, -3]
    (mean, covariance), (other_mean, other_covariance) = inside, outside
    linear = np.linalg.solve((covariance + other_covariance) / 2, mean - other_mean)
    centre, other_centre = directions @ mean + offsets, directions @ other_mean + offsets
    variance, other_variance = (
        np.einsum("oi,ij,oj->o", directions, matrix, directions)
        for matrix in (covariance, other_covariance)
    )
    common = 2 * (centre - other_centre) / (variance + other_variance)
    linear += (centre / variance - other_centre / other_variance - common) @ directions
    spread[:, -2] = (1 / other_variance - 1 / variance) / 2
    squares = (np.einsum("oi,in->on", directions, Z) + offsets[:, None]) ** 2
    ratio = np.einsum("i,in->n", linear, Z) + np.einsum("o,on->n", spread[:, -2], squares)
    ratio.sort()
    low, middle, high = ratio[[len(ratio) // 10, len(ratio) // 2, -1 - len(ratio) // 10]]
    return np.array([[*linear, -middle, 0, (high - low) / 2 + 1e-6]])


def _projections(
    Z: np.ndarray, y: np.ndarray, most: int, triples: int, random: np.random.Generator
) -> np.ndarray:
    n_inputs, counts = len(Z), np.bincount(y)
    classes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    contrasts = classes[: _MOST_CONTRASTS if len(classes) > 2 else 1]
    few, found = Z[:, :: 1 + len(y) // _ROWS_FOR_RANGE].copy(), []
    for contrast in contrasts:
        inside, outside = (_moments(Z.compress((y == contrast) == side, 1)) for side in (1, 0))
        spread = _spread_directions(inside[1], outside[1])[: -(-most // len(contrasts))]
        spread = _scaled(spread, few)
        found += [spread, _quadratic(spread, inside, outside, few)]
        others = [np.linalg.solve(inside[1] + outside[1], inside[0] - outside[0])[None]]
        for _ in range(min(-(-triples // len(contrasts)), math.comb(n_inputs, 3) - 1)):
            chosen = random.choice(n_inputs, 3, replace=False)
            among = np.ix_(chosen, chosen)
            others.append(np.zeros((3, n_inputs)))
            others[-1][:, chosen] = _spread_directions(inside[1][among], outside[1][among])
        found.append(_scaled(np.vstack(others), few))
    return np.vstack(found)


def with_oblique_columns(
    encoder: TreeEncoder,
    inputs: np.ndarray,
    codes: np.ndarray,
    y: np.ndarray,
    *,
    most: int,
    triples: int,
    random: np.random.Generator,
) -> TreeEncoder:
    """Add the linear and quadratic discriminants, and eigenvectors of the classes' covariances.

    ``codes[input, row]`` is a sample of the columns ``inputs``. Up to ``most`` eigenvectors are
    for all inputs together, and three for each of ``triples`` random triples of them.
    """
    normal = normal_scores(codes)
    Z = np.array([scores.take(column) for scores, column in zip(normal, codes, strict=True)])
    projections = _projections(Z, y, most, triples, random)

    variances = np.einsum("in,in->i", Z, Z) / len(y)
    shares = projections[:, :-3] ** 2 * variances
    shares /= shares.sum(1, keepdims=True) + 1e-30
    curved = projections[:, -2] != 0
    shares[projections[:, -1] > 0] += shares[curved].sum(0) / max(1, curved.sum()) / 4
    shares /= shares.sum(1, keepdims=True) + 1e-30
    slots = np.full(encoder.n_columns, -1)
    slots[inputs] = np.arange(len(inputs))
    slot = slots[encoder.origins[:, 0].astype(int)]
    features, parts = encoder.origins[slot >= 0, 1:].T
    parts = shares[:, slot[slot >= 0]] * parts
    direction, source = np.nonzero(parts)
    origins = np.column_stack([encoder.n_columns + direction, features[source], parts[parts > 0]])
    return replace(
        encoder,
        levels=np.concatenate([encoder.levels, np.full(len(projections), 256)]),
        origins=np.vstack([encoder.origins, origins]),
        inputs=inputs,
        normal=normal.astype(np.float32),
        projections=np.ascontiguousarray(projections, np.float32),
    )

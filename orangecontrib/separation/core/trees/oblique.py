"""Oblique columns: directions along which the classes differ in mean or in spread."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from .encoder import TreeEncoder

_MOST_CONTRASTS = 10
#: Normal scores are multiples of 1/_GRID. Their sums are then exact, so BLAS gives the same
#: bits in any order, on any number of threads.
_GRID = 64
_ROWS_FOR_RANGE = 4096


def normal_scores(codes: np.ndarray) -> np.ndarray:
    """For each column of ``codes[column, row]``, each code's rank as a normal score within ±3."""
    counts = np.array([np.bincount(column, minlength=256) for column in codes])
    ranks = (np.cumsum(counts, 1) - counts / 2) / codes.shape[1]
    return np.round(np.clip(ndtri(ranks), -3, 3) * _GRID) / _GRID


def _moments(Z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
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


def _directions(
    Z: np.ndarray, y: np.ndarray, most: int, triples: int, random: np.random.Generator
) -> np.ndarray:
    n_inputs, counts = len(Z), np.bincount(y)
    classes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    contrasts = classes[: _MOST_CONTRASTS if len(classes) > 2 else 1]
    found = []
    for contrast in contrasts:
        (mean, inside), (other_mean, outside) = (
            _moments(Z.compress((y == contrast) == side, 1)) for side in (True, False)
        )
        found.append(np.linalg.solve(inside + outside, mean - other_mean)[None])
        found.append(_spread_directions(inside, outside)[: -(-most // len(contrasts))])
        for _ in range(-(-triples // len(contrasts)) if n_inputs > 3 else 0):
            chosen = random.choice(n_inputs, 3, replace=False)
            among = np.ix_(chosen, chosen)
            found.append(np.zeros((3, n_inputs)))
            found[-1][:, chosen] = _spread_directions(inside[among], outside[among])
    directions = np.vstack(found)
    return directions[directions.any(1)]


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
    """Add Fisher's discriminant and generalised eigenvectors of the classes' covariances.

    ``codes[input, row]`` is a sample of the columns ``inputs``. Up to ``most`` eigenvectors are
    for all inputs together, and three for each of ``triples`` random triples of them.
    """
    normal = normal_scores(codes)
    Z = np.array([scores.take(column) for scores, column in zip(normal, codes, strict=True)])
    directions = _directions(Z, y, most, triples, random)
    projected = np.sort(
        np.einsum("oi,in->on", directions, Z[:, :: 1 + len(y) // _ROWS_FOR_RANGE].copy())
    )
    tail = projected.shape[1] // 500
    low, high = projected[:, tail], projected[:, -1 - tail]
    scale = 254 / (high - low + 1e-6)
    projections = np.column_stack([directions * scale[:, None], 1 - low * scale])

    shares = (directions * Z.std(1)) ** 2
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
        levels=np.concatenate([encoder.levels, np.full(len(directions), 256)]),
        origins=np.vstack([encoder.origins, origins]),
        inputs=inputs,
        normal=normal.astype(np.float32),
        projections=np.ascontiguousarray(projections, np.float32),
    )

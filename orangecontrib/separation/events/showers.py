"""Simulated image parameters of air showers, for tutorials, tests and benchmarks.

This is a toy, with no shower physics in it. It imitates what makes the real task hard: classes
that overlap, parameters that scale with the image's size, and the drift of Helf (2011), ch. 14,
in which gamma images shrink a little with 1/cos²(zenith) while hadron images grow.
"""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from ..core.errors import InputError
from ..core.threads import parallel_map

FEATURES = (
    "size",
    "length",
    "width",
    "dist",
    "alpha",
    "concentration",
    "core_concentration",
    "asymmetry",
    "m3_long",
    "m3_trans",
    "time_gradient",
    "time_rms",
)
ZENITH_RANGE = (5.0, 50.0)
_BLOCK = 1 << 14


def simulate_showers(n: int, seed: int = 0) -> Table:
    """``n`` simulated events, about half gammas and half hadrons, in random order.

    The meta ``zenith`` is in degrees and has the same distribution in both classes. With one
    seed, a smaller table is the start of a larger one.
    """
    if n < 0 or seed < 0:
        raise InputError("The number of showers and the seed can't be negative.")
    X, y, zenith = np.empty((n, len(FEATURES))), np.empty(n), np.empty((n, 1), object)

    def fill(start: int) -> None:
        rows, count = slice(start, start + _BLOCK), min(_BLOCK, n - start)
        random = np.random.default_rng([seed, start // _BLOCK])
        hadron = random.random(_BLOCK) < 0.5
        angle = random.uniform(*ZENITH_RANGE, _BLOCK)
        X[rows] = _images(hadron, angle, random).T[:count]
        y[rows], zenith[rows, 0] = hadron[:count], angle[:count]

    parallel_map(fill, range(0, n, _BLOCK))
    domain = Domain(
        [ContinuousVariable(name) for name in FEATURES],
        DiscreteVariable("class", ("gamma", "hadron")),
        [ContinuousVariable("zenith")],
    )
    table = Table.from_numpy(domain, X, y, zenith)
    table.name = "Simulated showers"
    table.attributes["Description"] = "Simulated toy events. They are no telescope's data."
    return table


def _images(hadron: np.ndarray, zenith: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The parameters in ``FEATURES``, one row each."""
    noise = iter(random.standard_normal((16, len(hadron))))
    depth = np.sqrt((1 / np.cos(np.radians(zenith)) ** 2 - 1) / 1.42)  # 0.07 to 1
    brightness = random.gamma(2.5, 0.4, len(hadron))
    impact = 1 / (1 + np.exp(-0.9 * next(noise) - 0.3 * (brightness - 1)))
    # How unlike a gamma a shower is. Faint hadrons, and some bright ones, look like gammas.
    roughness = hadron * (0.45 + 0.55 * np.tanh(brightness)) * np.exp(0.4 * next(noise))
    drift = roughness * (depth - 0.36)

    stretch = next(noise) * (1 + 0.25 * roughness) + 2.6 * drift
    spread = 0.55 * stretch + 0.8 * next(noise) + 0.7 * roughness + 0.5 * drift
    length = 22 * np.exp(0.3 * brightness + 0.9 * impact**2 - 0.12 * depth + 0.2 * stretch)
    width = 9 * np.exp(0.28 * brightness - 0.2 * impact - 0.1 * depth + 0.16 * spread)
    size = 60 * np.exp(1.5 * brightness + 0.3 * depth + 0.15 * next(noise))
    dist = 40 + 300 * impact * (1 - 0.15 * depth) * np.exp(0.1 * next(noise))

    pointing = (6 + 36 * width / length) * (1 + 1.5 * roughness) * next(noise)
    alpha = 90 - np.abs(np.abs(pointing) % 180 - 90)
    compactness = 0.6 - 0.75 * np.log(length * width / 250) + 0.22 * next(noise) - 0.9 * drift
    concentration = 1 / (1 + np.exp(-compactness))
    core = compactness + 0.4 * np.sin(5 * impact) + 0.2 * next(noise) - 0.3 * roughness
    core_concentration = concentration / (1 + np.exp(-core))

    tail = np.tanh(4 * (impact - 0.4)) * (1 - 0.9 * roughness) + 0.7 * next(noise)
    asymmetry = 0.45 * length * (tail + 0.5 * next(noise))
    m3_long = 0.5 * length * np.arcsinh(tail + 0.4 * next(noise))
    m3_trans = 0.4 * width * next(noise) * (1 + 0.35 * roughness)
    time_gradient = 30 * (impact - 0.35) * (1 - 0.3 * roughness) + 4 * next(noise) - 11 * drift
    time_rms = np.hypot(0.003 * length * time_gradient, 0.8) * np.exp(
        0.2 * next(noise) + 0.2 * roughness * np.cos(3 * brightness)
    )
    shape = [size, length, width, dist, alpha, concentration, core_concentration]
    return np.array([*shape, asymmetry, m3_long, m3_trans, time_gradient, time_rms])

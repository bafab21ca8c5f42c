"""The defaults on the MAGIC table, beside CatBoost and a random forest, and their calibration.

python -m benchmarks.magic [--save]
"""

import numpy as np
from Orange.data import Table
from sklearn.metrics import log_loss

from orangecontrib.separation import choose_threshold

from . import datasets, report
from .peers import auc, catboost, cross_validated, lightgbm, ours, random_forest

SEEDS = (0, 1, 2)
LEARNERS = {
    "Ours": ours,
    "CatBoost": catboost,
    "LightGBM": lightgbm,
    "Random forest": random_forest,
}


def separation(data: Table, name: str) -> list[str]:
    is_gamma, figures = data.Y == 0, []
    for seed in SEEDS:
        probabilities, seconds = cross_validated(LEARNERS[name](random_state=seed), data)
        scores = probabilities[:, 0]
        kept = np.mean(scores[~is_gamma] >= choose_threshold(scores, is_gamma, 0.7))
        figures.append((auc(data.Y, probabilities), kept, seconds))
    area, kept, seconds = np.mean(figures, 0)
    return [name, f"{area:.4f}", f"{kept * 100:.2f} %", report.duration(seconds)]


def calibration(data: Table, title: str, signal: int) -> list[str]:
    cells = [title, f"{np.mean(signal == data.Y) * 100:.2f} %"]
    for fit in (ours(), lightgbm()):
        probabilities, _ = cross_validated(fit, data)
        cells += [
            f"{probabilities[:, signal].mean() * 100:.2f} %",
            f"{log_loss(data.Y, probabilities):.4f}",
        ]
    return cells


def with_a_tenth_signal(data: Table, signal: int) -> Table:
    background = np.flatnonzero(signal != data.Y)
    kept = np.random.default_rng(0).choice(
        np.flatnonzero(signal == data.Y), len(background) // 9, replace=False
    )
    return data[np.concatenate([background, kept])]


def main() -> None:
    magic = datasets.magic()
    ours(iterations=2)(magic)  # loads the compiled code
    header = ("Learner", "AUC", "Background kept at 70 % recall", "Time per fit")
    report.publish("magic", report.table(header, [separation(magic, name) for name in LEARNERS]))
    rows = [
        calibration(with_a_tenth_signal(magic, 0), "MAGIC, gammas thinned", 0),
        calibration(with_a_tenth_signal(datasets.showers(200_000), 0), "Showers, thinned", 0),
        calibration(datasets.telescope_tables()["HTRU2"], "HTRU2", 1),
    ]
    header = ("Table", "Signal", "Our mean score", "Log loss", "LightGBM's mean", "Log loss")
    report.publish("calibration", report.table(header, rows))


if __name__ == "__main__":
    main()

"""The defaults on small public tables, beside the defaults of a random forest and of LightGBM.

python -m benchmarks.tables [--save]
"""

import numpy as np

from . import datasets, report
from .peers import auc, cross_validated, lightgbm, ours, random_forest

KEEL = (
    "bupa", "ionosphere", "saheart", "wdbc", "australian", "pima", "mammographic", "vehicle",
    "german", "vowel", "contraceptive", "segment", "splice", "spambase", "banana", "phoneme",
    "satimage", "ring", "twonorm",
)  # fmt: skip


def main() -> None:
    tables = {name: datasets.keel(f"balanced/raw/{name}") for name in KEEL}
    tables |= datasets.telescope_tables()
    rows, leads = [], []
    for name, data in sorted(tables.items(), key=lambda item: len(item[1])):
        areas = [
            auc(data.Y, cross_validated(fit, data)[0])
            for fit in (ours(), random_forest(random_state=0), lightgbm())
        ]
        leads.append(areas[0] - max(areas[1:]))
        size = f"{len(data):,} × {data.X.shape[1]}", len(data.domain.class_var.values)
        rows.append([name, *size, *(f"{area:.4f}" for area in areas), f"{leads[-1]:+.4f}"])
    header = ("Table", "Size", "Classes", "Ours", "Random forest", "LightGBM", "Lead")
    summary = f"The mean lead is {np.mean(leads):+.4f}, and the least {min(leads):+.4f}."
    report.publish("tables", report.table(header, rows), summary)


if __name__ == "__main__":
    main()

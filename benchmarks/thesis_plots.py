"""The plots and table rows of the thesis's experiments."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

_AXES = {"iterations": "Members", "n_bins": "Bins", "Size": "Training events"}


@dataclass(frozen=True)
class Panel:
    """``summary`` is by learner and by one parameter, as ``summarize_sweep`` gives it."""

    title: str
    summary: pd.DataFrame

    HEADER: ClassVar = ["Experiment", "Learner", "First AUC", "Best AUC", "Last AUC"]

    @property
    def across(self) -> str:
        return self.summary.columns[1]

    def lines(self) -> Any:
        return self.summary.groupby("Learner", sort=False, observed=True)

    def rows(self) -> list[list[str]]:
        """For each learner the first, the best and the last point, with where they lie."""
        rows = []
        for name, points in self.lines():
            chosen = (points.iloc[at] for at in (0, points["mean"].argmax(), -1))
            cells = [f"{point['mean']:.3f} ({point[self.across]:,.0f})" for point in chosen]
            rows.append(["" if rows else self.title, name, *cells])
        return rows


def draw(panels: list[Panel], path: Path) -> None:
    """Save the panels, two to a row, as a small PNG."""
    rows = len(panels) // 2
    figure = Figure((9, 3.3 * rows), dpi=96, layout="constrained")
    for panel, axes in zip(panels, figure.subplots(rows, 2).flat, strict=True):
        for name, points in panel.lines():
            style = {"marker": "o", "markersize": 3, "capsize": 2, "label": name}
            axes.errorbar(points[panel.across], points["mean"], points["error"], **style)
        axes.set(title=panel.title, xlabel=_AXES[panel.across], ylabel="AUC", xscale="log")
        ticks = panel.summary[panel.across].unique()
        axes.set_xticks(ticks, [f"{tick:,.0f}" for tick in ticks])
        axes.minorticks_off()
        axes.grid(alpha=0.25)
        axes.legend(fontsize="small")
    figure.savefig(picture := io.BytesIO())
    path.parent.mkdir(exist_ok=True)
    Image.open(picture).convert("RGB").quantize(128, dither=Image.Dither.NONE).save(path)

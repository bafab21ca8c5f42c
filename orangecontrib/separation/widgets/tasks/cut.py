"""What Recall Chooser does in the background."""

from collections.abc import Callable
from math import isnan
from typing import NamedTuple

from Orange.base import Model

from ...learners.cuts.choosing import Choice, choose_cut
from ...learners.cuts.scored import Scored
from ..plots.roc import Outline
from ..plots.scores import Histograms
from .job import Job


class Chosen(NamedTuple):
    """The cut with its model, and what the plots need. Without background there is no outline."""

    choice: Choice
    model: Model | None
    histograms: Histograms
    outline: Outline | None


def run_choice(
    scoring: Callable[..., Scored],
    signal: str | None,
    weights: str | None,
    recall: float,
    by: str | None,
    job: Job,
) -> Chosen:
    """Get the scores, show them, and choose the cut."""
    scored = scoring(progress=job)
    job.show(scored)
    scored = scored.retold(signal, weights)
    choice = choose_cut(scored, recall, by)
    outline = None if isnan(choice.kept.background.value) else Outline.of(scored)
    return Chosen(choice, choice.model(), Histograms.of(scored), outline)

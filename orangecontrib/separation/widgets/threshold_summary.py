"""How a Threshold is summed up on a widget's signals. Importing this registers it."""

from html import escape

from orangewidget.utils.signals import PartialSummary, summarize

from ..learners.cuts.threshold import Threshold


@summarize.register
def _summarize(threshold: Threshold) -> PartialSummary:
    cuts = threshold.per_bin
    short = f"{threshold.overall:.3g}" if cuts is None else f"{len(cuts)} cuts"
    return PartialSummary(short, escape(str(threshold)))

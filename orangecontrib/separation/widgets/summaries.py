"""How the canvas sums up the add-on's signals. Importing this registers the summaries."""

from html import escape

from orangewidget.utils.signals import PartialSummary, summarize

from ..events.source import EventSource
from ..learners.binning.discretization import Discretization
from ..learners.cuts.threshold import Threshold

_MOST_CHARACTERS = 400


def described(discretization: Discretization) -> str:
    """The columns and their edges, a line each, cut short where they are many."""
    text = "\n".join(map(str, discretization.parts))
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…"


@summarize.register
def _summarize_discretization(discretization: Discretization) -> PartialSummary:
    details = escape(described(discretization)).replace("\n", "<br/>")
    count = discretization.n_edges
    return PartialSummary(f"{count:,} edge{'s' * (count != 1)}", details)


@summarize.register
def _summarize_threshold(threshold: Threshold) -> PartialSummary:
    cuts = threshold.per_bin
    short = f"{threshold.overall:.3g}" if cuts is None else f"{len(cuts)} cuts"
    return PartialSummary(short, escape(str(threshold)))


@summarize.register
def _summarize_source(source: EventSource) -> PartialSummary:
    """Tells only what is known already, since it runs on the GUI thread."""
    settings, opened = source.settings, source.last_opened
    lines = [f"<b>{escape(settings.name)}</b>", escape(settings.location)]
    if settings.row_filter:
        lines.append(f"Filter: {escape(settings.row_filter)}")
    if opened is None:
        return PartialSummary(escape(settings.name), "<br/>".join(lines))
    target = opened.roles.target
    lines.append(f"{opened.index.n_events:,} events, {len(opened.roles.features)} features")
    lines.append(f"Target: {escape(target)}" if target else "No target")
    return PartialSummary(opened.index.n_events, "<br/>".join(lines))

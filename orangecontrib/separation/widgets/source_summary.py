"""The summary that the canvas shows for an Event Source signal. Importing registers it."""

from html import escape

from orangewidget.utils.signals import PartialSummary, summarize

from ..events.source import EventSource


@summarize.register
def summarize_source(source: EventSource) -> PartialSummary:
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

"""Files and databases in, chunks and samples out. Nothing here imports Qt."""

EXPORTS = {
    "EventSource": "events.source",
    "import_events": "events.store",
    "mark_groups": "events.groups",
    "read_events": "events.reading",
    "simulate_showers": "events.showers",
}

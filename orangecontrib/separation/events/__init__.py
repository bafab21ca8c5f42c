"""Files and databases in, chunks and samples out. Nothing here imports Qt."""

EXPORTS = {
    "DeclaredMissing": "events.missing",
    "EventSource": "events.source",
    "delete_event_set": "events.event_sets",
    "import_events": "events.store",
    "mark_groups": "events.groups",
    "read_events": "events.reading",
    "save_password": "events.passwords",
    "simulate_showers": "events.showers",
}

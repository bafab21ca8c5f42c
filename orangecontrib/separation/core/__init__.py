"""Arrays in, arrays out. Nothing here imports Orange or Qt."""

EXPORTS = {
    "InputError": "core.errors",
    "SeparationWarning": "core.errors",
}

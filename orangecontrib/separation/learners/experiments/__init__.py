"""Parameter sweeps."""

EXPORTS: dict[str, str] = {}

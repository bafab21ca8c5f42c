"""Cuts on a score, and the measures that judge them."""

EXPORTS: dict[str, str] = {}

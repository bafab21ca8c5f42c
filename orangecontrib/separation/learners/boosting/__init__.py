"""Boosting as Orange learners and models."""

EXPORTS: dict[str, str] = {}

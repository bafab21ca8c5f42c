"""The thesis's base learners: C4.5, the stump, 1R and PRISM."""

EXPORTS: dict[str, str] = {}

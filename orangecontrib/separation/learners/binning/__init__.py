"""Discretizations, a model per bin, and the search for edges and features."""

EXPORTS: dict[str, str] = {
    "Discretization": "learners.binning.discretization",
    "Routing": "learners.binning.routing",
}

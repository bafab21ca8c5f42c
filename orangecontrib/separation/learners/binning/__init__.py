"""Discretizations, a model per bin, and the search for edges and features."""

EXPORTS: dict[str, str] = {
    "Discretization": "learners.binning.discretization",
    "CombinedLearner": "learners.binning.combined",
    "CombinedModel": "learners.binning.combined_model",
    "SelectionLearner": "learners.binning.selection",
    "select_edges": "learners.binning.selection",
    "select_features": "learners.binning.selection",
    "ReducedModel": "learners.binning.search_spaces",
    "Selection": "learners.binning.selection_result",
    "Routing": "learners.binning.routing",
}

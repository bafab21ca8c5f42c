"""Cuts on a score, and the measures that judge them."""

EXPORTS: dict[str, str] = {
    "choose_threshold": "core.threshold",
    "li_ma_significance": "core.significance",
    "Observation": "core.significance",
    "RocCurve": "core.measures",
    "FoldModels": "learners.cuts.folds",
    "Scored": "learners.cuts.scored",
    "scored_results": "learners.cuts.results",
    "Threshold": "learners.cuts.threshold",
    "ThresholdModel": "learners.cuts.threshold",
    "RecallLearner": "learners.cuts.choosing",
    "choose_cut": "learners.cuts.choosing",
    "apply_threshold": "learners.cuts.applying",
    "apply_to_files": "learners.cuts.streaming",
    "separation_performance": "learners.cuts.performance",
}

"""Boosting as Orange learners and models."""

EXPORTS = {
    "Ada2BoostLearner": "learners.boosting.learner",
    "Ada2BoostModel": "learners.boosting.model",
    "Ada2Ensemble": "core.boosting.ensemble",
    "Factors": "core.boosting.factors",
    "ResamplingBoostLearner": "learners.boosting.resampling",
    "Round": "core.boosting.loop",
    "Voting": "core.boosting.factors",
    "feature_importances": "learners.boosting.importances",
}

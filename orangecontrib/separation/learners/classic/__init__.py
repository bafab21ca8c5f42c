"""The thesis's base learners: C4.5, the stump, 1R and PRISM."""

EXPORTS: dict[str, str] = {
    "C45Learner": "learners.classic.trees",
    "StumpLearner": "learners.classic.trees",
    "DecisionTreeModel": "learners.classic.trees",
    "DecisionTree": "core.classic.tree",
    "OneRLearner": "learners.classic.rules",
    "PrismLearner": "learners.classic.rules",
    "RulesModel": "learners.classic.rules",
    "RuleList": "core.classic.rules",
    "FeatureBins": "core.classic.rules",
}

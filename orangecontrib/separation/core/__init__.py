"""Arrays in, arrays out. Nothing here imports Orange or Qt."""

EXPORTS = {
    "Ada2BoostClassifier": "core.estimator",
    "InputError": "core.errors",
    "TreeEncoder": "core.trees.encoder",
    "TreeEnsemble": "core.trees.ensemble",
    "TreeSequence": "core.trees.forest",
    "SeparationWarning": "core.errors",
}

"""Judging models as the field does."""

from ..flow import Flow

NUMBER = 7


def build() -> Flow:
    flow = Flow(
        "Judge Models by Efficiency and Significance",
        "Compare three classifiers on events of the MAGIC telescope by the signal that they keep "
        "at a given background, by Q factor and by significance, overall and by image size. "
        "Data: R. Bock, MAGIC Gamma Telescope, UCI Machine Learning Repository, CC BY 4.0.",
    )
    events = flow.file("magic.csv", at=(60, 330), title="MAGIC events")
    learners = (
        flow.add("Fuzzy Bayesian Boosting", at=(240, 20), learner_name="Boosting"),
        flow.add("Random Forest", at=(240, 130), n_estimators=20, use_random_state=True),
        flow.add("Naive Bayes", at=(240, 240)),
    )
    test = flow.add("Test and Score", at=(460, 330), n_folds=1)
    performance = flow.add("Separation Performance", at=(680, 330), bin_column="fSize")
    scores = flow.add("Data Table", at=(900, 330), title="Scores")

    flow.link(events, test)
    for learner in learners:
        flow.link(learner, test, "Learner")
    flow.link(test, performance, "Evaluation Results")
    flow.link(performance, scores, "Scores", "Data")

    flow.note(
        "1. Three folds give every event a score from models that have not seen it.", (360, 410)
    )
    flow.note(
        "2. Models with a similar AUC can differ widely at 1 % background. Enter your own class "
        "ratio and exposure, and see under Per Bin how hard small images are.",
        (570, 160),
        width=250,
        height=125,
    )
    flow.note("3. Every measure comes with its standard error.", (820, 410), width=170)
    return flow

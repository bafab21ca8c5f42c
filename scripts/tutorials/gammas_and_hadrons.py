"""The main job: boost, compare with a random forest, choose the cut, apply it."""

from ..flow import Flow

NUMBER = 1


def build() -> Flow:
    flow = Flow(
        "Separate Gammas from Hadrons",
        "Train Fuzzy Bayesian Boosting on simulated events of the MAGIC telescope, compare it with "
        "a random forest, choose the cut that keeps 70 % of the gammas, and apply it to new "
        "events. Data: R. Bock, MAGIC Gamma Telescope, UCI Machine Learning Repository, CC BY 4.0.",
    )
    events = flow.file("magic.csv", at=(60, 260), title="MAGIC events")
    split = flow.add("Data Sampler", at=(220, 260), sampleSizePercentage=80, stratify=True)
    forest = flow.add("Random Forest", at=(420, 40), n_estimators=50, use_random_state=True)
    boosting = flow.add("Fuzzy Bayesian Boosting", at=(420, 190))
    compare = flow.add("Test and Score", at=(660, 90), n_folds=1)
    chooser = flow.add("Recall Chooser", at=(660, 280))
    apply = flow.add("Apply Threshold", at=(860, 380))

    flow.link(events, split)
    for sink in (boosting, compare, chooser):
        flow.link(split, sink, "Data Sample", "Data")
    flow.link(boosting, compare, "Learner")
    flow.link(forest, compare, "Learner")
    flow.link(boosting, chooser, "Learner")
    flow.link(chooser, apply, "Threshold")
    flow.link(chooser, apply, "Model")
    flow.link(split, apply, "Remaining Data", "Data")

    flow.note("1. 19,020 gamma and hadron showers. A fifth is set aside as new events.", (20, 110))
    return flow

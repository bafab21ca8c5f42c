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
    events = flow.file("magic.csv", at=(70, 350), title="MAGIC events")
    split = flow.add("Data Sampler", at=(200, 350), sampleSizePercentage=80, stratify=True)
    forest = flow.add("Random Forest", at=(400, 70), n_estimators=50, use_random_state=True)
    boosting = flow.add("Fuzzy Bayesian Boosting", at=(490, 260))
    compare = flow.add("Test and Score", at=(690, 110), n_folds=1)
    chooser = flow.add("Recall Chooser", at=(690, 370))
    apply = flow.add("Apply Threshold", at=(880, 470))

    flow.link(events, split)
    for sink in (boosting, compare, chooser):
        flow.link(split, sink, "Data Sample", "Data")
    flow.link(boosting, compare, "Learner")
    flow.link(forest, compare, "Learner")
    flow.link(boosting, chooser, "Learner")
    flow.link(chooser, apply, "Threshold")
    flow.link(split, apply, "Remaining Data", "Data")

    flow.note(
        "1. Showers of gamma rays (the signal) and hadrons (the background). "
        "A fifth is set aside as new events.",
        at=(20, 200),
        width=230,
    )
    flow.note(
        "2. Boosting chooses its own settings. Test and Score compares it with a random forest: "
        "look at the AUC.",
        at=(760, 60),
        width=240,
    )
    flow.note(
        "3. The cut that keeps 70 % of the gammas, chosen on scores of events that the model "
        "has not seen.",
        at=(760, 270),
        width=240,
    )
    flow.note(
        "4. The new events get a score and a verdict. Double-click any widget to see its result.",
        at=(560, 505),
        width=240,
        height=70,
    )
    return flow

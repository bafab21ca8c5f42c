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
    # The layout fits the window in which Orange first opens.
    events = flow.file("magic.csv", at=(60, 310), title="MAGIC events")
    split = flow.add("Data Sampler", at=(175, 310), sampleSizePercentage=80, stratify=True)
    forest = flow.add("Random Forest", at=(250, 50), n_estimators=50, use_random_state=True)
    boosting = flow.add("Fuzzy Bayesian Boosting", at=(370, 230))
    compare = flow.add("Test and Score", at=(470, 70), n_folds=1)
    chooser = flow.add("Recall Chooser", at=(500, 330))
    apply = flow.add("Apply Threshold", at=(620, 470))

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
        at=(10, 160),
        width=200,
    )
    flow.note(
        "2. Boosting chooses its own settings. Test and Score compares it with a random forest: "
        "look at the AUC.",
        at=(535, 20),
        width=150,
        height=130,
    )
    flow.note(
        "3. The cut that keeps 70 % of the gammas, chosen on scores of events that the model "
        "has not seen.",
        at=(510, 200),
        width=175,
        height=100,
    )
    flow.note(
        "4. The new events get a score and a verdict. Double-click any widget to see its result.",
        at=(250, 465),
        width=240,
        height=70,
    )
    return flow

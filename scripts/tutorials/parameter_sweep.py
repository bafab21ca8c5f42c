"""A small sweep: iterations and training size for two boosted learners."""

from orangecontrib.separation.widgets.owc45tree import STUMP

from ..flow import Flow

NUMBER = 8


def build() -> Flow:
    flow = Flow(
        "Sweep Parameters",
        "See how the number of iterations and the training size change the AUC of boosted trees "
        "and boosted stumps, beside a random forest. "
        "Data: R. Bock, MAGIC Gamma Telescope, UCI Machine Learning Repository, CC BY 4.0.",
    )
    events = flow.file("magic.csv", at=(220, 60), title="MAGIC events")
    stump = flow.add("C4.5 Tree", at=(60, 200), title="Stump", method=STUMP)
    boosting = "Fuzzy Bayesian Boosting"
    stumps = flow.add(boosting, (220, 200), "Boosted stumps", learner_name="Boosted stumps")
    trees = flow.add(
        boosting, (220, 330), "Boosted trees", learner_name="Boosted trees", learning_rate=0.1
    )
    forest = flow.add("Random Forest", at=(220, 460), n_estimators=30, use_random_state=True)
    sweep = flow.add(
        "Parameter Sweep",
        at=(480, 260),
        parameters=[["iterations", "3, 10, 30, 100"]],
        sizes="1000, 4000",
        folds=3,
    )
    results = flow.add("Data Table", at=(680, 260), title="Results")

    flow.link(events, sweep)
    flow.link(stump, stumps, "Learner")
    for learner in (trees, stumps, forest):
        flow.link(learner, sweep, "Learner", "Learners")
    flow.link(sweep, results, "Results", "Data")

    flow.note("1. Three learners. With a fixed rate, one fit serves all iterations.", (0, 320), 160)
    flow.note(
        "2. Open the sweep to see its jobs and its plot. The forest has no iterations, so it is "
        "a dashed line. 'Run on' sends the same jobs to a cluster.",
        (420, 350),
        width=240,
        height=120,
    )
    flow.note("3. One row per setting, size and fold.", (620, 150), width=160, height=60)
    return flow

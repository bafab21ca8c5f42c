"""The four fuzzy variants, with stumps and with C4.5 (Helf 2011, ch. 12)."""

from ..flow import Flow

NUMBER = 2
VARIANTS = {
    "plain": ("Off", "Off"),
    "sizes": ("On", "Off"),
    "reweighting": ("Off", "On"),
    "both": ("On", "On"),
}


def build() -> Flow:
    flow = Flow(
        "Compare the Fuzzy Variants of Ada²Boost",
        "Boost stumps and C4.5 trees with hard votes, with fuzzy partition sizes, with fuzzy "
        "reweighting and with both, as in chapter 12 of M. Helf's thesis (TU Dortmund, 2011). "
        "Data: R. Bock, MAGIC Gamma Telescope, UCI Machine Learning Repository, CC BY 4.0.",
    )
    events = flow.file("magic.csv", at=(60, 350), title="MAGIC events")
    sample = flow.add("Data Sampler", at=(220, 350), sampleSizePercentage=30, stratify=True)
    test = flow.add("Test and Score", at=(900, 350), n_folds=1)
    flow.link(events, sample)
    flow.link(sample, test, "Data Sample", "Data")

    for name, method, iterations, top in (("Stump", 1, 50, 10), ("C4.5", 0, 25, 420)):
        base = flow.add("C4.5 Tree", (300, top + 126), name, method=method)
        for place, (variant, (sizes, reweighting)) in enumerate(VARIANTS.items()):
            title = f"{name}, {variant}"
            boosting = flow.add(
                "Fuzzy Bayesian Boosting",
                (560, top + 84 * place),
                title,
                learner_name=title,
                iterations=iterations,
                fuzzy_partition_sizes=sizes,
                fuzzy_reweighting=reweighting,
                learning_rate=1.0,
                use_subset_for_training=1.0,
            )
            flow.link(base, boosting, "Learner")
            flow.link(boosting, test, "Learner")

    flow.note("1. Any learner can be the base. Here: 50 stumps, and 25 C4.5 trees.", (40, 100), 190)
    flow.note(
        "2. Fuzzy variants use a member's confidences in place of its hard votes. As in the "
        "thesis, each member learns from all rows and takes a full step.",
        (40, 480),
        width=200,
        height=150,
    )
    flow.note(
        "3. Compare the AUC: confidences hurt the stumps, but not the trees. Left on Automatic, "
        "the widget chooses accordingly.",
        (830, 440),
        width=190,
        height=140,
    )
    return flow
